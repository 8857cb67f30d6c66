"""What a fitted `MinMaxScaler` holds: scikit-learn's attributes, and the exact range behind them.

The attributes are rounded, so `_exact_range` keeps the bounds. It is plain data, which unpickles
without foldwise, and it counts only while the attributes have the values that were derived from it.
"""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, clean
from foldwise._inputs.numeric.tables import FLOAT64, FLOAT_DTYPES, Table, as_table
from foldwise._kernels import _plans
from foldwise._scaling.bounds import HIGH, LOW, find_bounds, merged
from foldwise._scaling.mapping import NOISE, Limits


def record(scaler: Any, table: Table, bounds: Array, dtype: np.dtype[Any], limits: Limits) -> None:
    """Set the attributes that follow from `bounds`, in `dtype`."""
    low, high = limits
    noise = NOISE[dtype.itemsize]
    rows = _plans.describe(bounds, noise, low, high)
    if dtype.itemsize < 8:
        with np.errstate(all="ignore"):
            rows = rows.astype(dtype)
    scaler.scale_ = slopes = rows[0]
    scaler.min_ = offsets = rows[1]
    scaler.data_min_, scaler.data_max_, scaler.data_range_ = rows[2], rows[3], rows[4]
    fingerprint = slopes.tobytes() + offsets.tobytes()
    scaler._exact_range = (fingerprint, bounds, noise, low, high, table.time_units())


def with_earlier(scaler: Any, bounds: Array, dtype: np.dtype[Any]) -> tuple[Array, np.dtype[Any]]:
    """The bounds and dtype of a new batch, merged with those of the batches before it."""
    ends = np.array([scaler.data_min_, scaler.data_max_])
    earlier = find_bounds(as_table(ends, "data_min_ and data_max_"))
    if state := getattr(scaler, "_exact_range", None):
        exact = state[1]
        if np.array_equal(exact[:, [LOW, HIGH]], earlier[:, [LOW, HIGH]]):
            earlier = exact
    dtype = np.promote_types(dtype, ends.dtype if ends.dtype in FLOAT_DTYPES else FLOAT64)
    return merged(bounds, earlier), dtype


def plan_of(scaler: Any, n_columns: int, inverse: bool) -> Array:
    """The scaler's map for a table of `n_columns`. A one-feature scaler fits any width."""
    slopes, offsets = np.asarray(scaler.scale_), np.asarray(scaler.min_)
    state = getattr(scaler, "_exact_range", None)
    if state and state[0] == slopes.tobytes() + offsets.tobytes():
        plan = _plans.plan(state[1], state[2], state[3], state[4], inverse)
    else:
        slopes, offsets = (clean(row, FLOAT64) for row in np.broadcast_arrays(slopes, offsets))
        plan = _plans.linear_plan(slopes, offsets, inverse)
    if len(plan) == n_columns:
        return plan
    if len(plan) != 1:
        raise ValueError(
            f"X has {n_columns} columns and could not be broadcast together with the "
            f"{len(plan)} that {type(scaler).__name__} was fitted on."
        )
    return plan.repeat(n_columns, axis=0)


def check_time_units(scaler: Any, table: Table) -> None:
    """Dates are read as ticks, which can be compared only with ticks of the same length."""
    if (units := table.time_units()) and (state := getattr(scaler, "_exact_range", None)):
        for column, (unit, fitted) in enumerate(zip(units, state[5], strict=False)):
            if unit != fitted:
                raise ValueError(
                    f"{table.describe(column)} has dtype {unit}, but {type(scaler).__name__} was "
                    f"fitted on {fitted}. Convert it with astype."
                )
