"""What a fitted `MinMaxScaler` holds: scikit-learn's attributes, and their exact range."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import preprocessing

from foldwise._compat.delegate import ARRAY_API, INVALID, hand_over, wants_array_api
from foldwise._inputs.arrays import Array, clean, is_array_like, is_sparse
from foldwise._inputs.numeric.tables import FLOAT64, FLOAT_DTYPES, as_table
from foldwise._kernels import _plans
from foldwise._scaling.bounds import HIGH, LOW, find_bounds, finite_bounds, first_empty, merged
from foldwise._scaling.mapping import as_limits
from foldwise._scaling.noise import TINY, noise_columns, warn_of_noise, without_noise
from foldwise._scaling.own_bounds import map_by_own_bounds, transposed
from foldwise.preprocessing._face import (
    BOOLEAN,
    mapped,
    not_broadcastable,
    own_cells,
    read,
    read_like_fitted,
    record_columns,
    warn_if_empty,
)


class _Exact(NamedTuple):
    """The range behind a scaler's rounded attributes.

    The scaler keeps it as the plain tuple `_exact_range`, which unpickles without foldwise. So the
    order of the fields is a stored format, and a new field goes last, with a default.
    """

    fingerprint: bytes  # Of `scale_` and `min_`. Once a user changes those, the range is not used.
    bounds: Array
    tiny: float
    low: float
    high: float
    time_units: list[str]
    noise: Sequence[int] = ()  # 0.1.0 stored no such field, and took no column for noise.


_NOTHING = _Exact(b"", np.empty((0, 4)), 0, 0, 1, [])


def are_valid(feature_range: object, copy: object, clip: object) -> bool:
    return (
        isinstance(feature_range, tuple) and isinstance(copy, BOOLEAN) and isinstance(clip, BOOLEAN)
    )


def add_batch(scaler: Any, X: Any, is_first: bool) -> None:
    """Fit one batch. Everything that can fail, warnings included, comes before any change."""
    low, high = as_limits(scaler.feature_range)
    exact = _NOTHING if is_first else _Exact(*getattr(scaler, "_exact_range", _NOTHING))
    table = read(X) if is_first else read_like_fitted(scaler, X, exact.time_units)
    bounds, dtype = finite_bounds(table), table.float_dtype
    if not is_first:
        ends = np.array([scaler.data_min_, scaler.data_max_])
        earlier = find_bounds(as_table(ends, "data_min_ and data_max_"))
        is_current = np.array_equal(exact.bounds[:, [LOW, HIGH]], earlier[:, [LOW, HIGH]])
        bounds = merged(bounds, exact.bounds if is_current else earlier)
        dtype = np.promote_types(dtype, ends.dtype if ends.dtype in FLOAT_DTYPES else FLOAT64)
    warn_if_empty(table, first_empty(bounds))
    tiny = TINY[dtype.itemsize]
    rows = _plans.describe(bounds, tiny, low, high)
    if noise := noise_columns(bounds, tiny):
        warn_of_noise(noise, table.describe)
        rows[:2] = _plans.describe(without_noise(bounds, noise), tiny, low, high)[:2]
    if dtype.itemsize < 8:
        with np.errstate(all="ignore"):
            rows = rows.astype(dtype)
    if is_first:
        record_columns(scaler, X, table)
    # Indexing the rows is quicker than unpacking them, which shows in a small call.
    scaler.scale_, scaler.min_ = slopes, offsets = rows[0], rows[1]
    scaler.data_min_, scaler.data_max_, scaler.data_range_ = rows[2], rows[3], rows[4]
    scaler.n_samples_seen_ = table.shape[0] + (0 if is_first else scaler.n_samples_seen_)
    fingerprint = slopes.tobytes() + offsets.tobytes()
    scaler._exact_range = (fingerprint, bounds, tiny, low, high, table.time_units(), noise)


def transformed(scaler: Any, X: Any, inverse: bool) -> Array:
    """`X` under the scaler's map or its inverse, for which one fitted column suits any width."""
    stored = getattr(scaler, "_exact_range", _NOTHING)
    if len(stored) < len(_NOTHING):  # Otherwise a named tuple would only slow down a small call.
        stored = _Exact(*stored)
    fingerprint, bounds, tiny, low, high, time_units, noise = stored
    table = read(X) if inverse else read_like_fitted(scaler, X, time_units)
    slopes, offsets = np.asarray(scaler.scale_), np.asarray(scaler.min_)
    if fingerprint == slopes.tobytes() + offsets.tobytes():
        plan = _plans.plan(without_noise(bounds, noise), tiny, low, high, inverse)
    else:
        slopes, offsets = (clean(row, FLOAT64) for row in np.broadcast_arrays(slopes, offsets))
        plan = _plans.linear_plan(slopes, offsets, inverse)
    if len(plan) != table.shape[1]:
        if len(plan) != 1:
            raise not_broadcastable(scaler, table.shape[1], len(plan))
        plan = plan.repeat(table.shape[1], axis=0)
    clip = as_limits(scaler.feature_range) if scaler.clip and not inverse else None
    return mapped(table, plan, clip, scaler.copy)


def minmax_scale(
    X: ArrayLike, feature_range: tuple[float, float] = (0, 1), *, axis: int = 0, copy: bool = True
) -> NDArray[Any]:
    """Scale each column or row of `X` to `feature_range`, as `MinMaxScaler` would.

    Every row influences the result, so scaling before a split leaks test data into training.
    `foldwise.scaled_folds` and a `MinMaxScaler` in a pipeline do not.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features) or (n_samples,)
        The numbers to scale. NaN, nulls and masked entries are skipped, and come out as NaN.
    feature_range : tuple (low, high), default (0, 1)
        Where the minimum and the maximum land.
    axis : {0, 1}, default 0
        0 scales each column, and 1 each row.
    copy : bool, default True
        If False, a writable NumPy array of floats is overwritten with the result.

    Returns
    -------
    ndarray of the shape of `X`

    Examples
    --------
    >>> from foldwise.preprocessing import minmax_scale
    >>> minmax_scale([10, 15, 30]).tolist()
    [0.0, 0.25, 1.0]
    """
    is_valid = (
        are_valid(feature_range, copy, False)
        and (type(axis) is int or isinstance(axis, Integral))
        and axis in (0, 1)
        and is_array_like(X)
        and not is_sparse(X)
    )
    if not is_valid or wants_array_api(X):
        reason = ARRAY_API if is_valid else INVALID
        theirs: Array = hand_over(
            preprocessing, "minmax_scale", reason, X, feature_range, axis=axis, copy=copy
        )
        return theirs
    limits = as_limits(feature_range)
    table = read(X, allow_vector=True)
    is_vector = table.is_vector()
    if axis == 1:
        table = transposed(table)
    result, empty_column = map_by_own_bounds(table, limits, None if copy else own_cells(table))
    warn_if_empty(table, empty_column)
    result = result.T if axis == 1 else result
    return result[:, 0] if is_vector else result
