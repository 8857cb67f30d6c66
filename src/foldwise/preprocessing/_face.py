"""What both scalers do at their edge: reading `X`, checking its names, and honouring `copy`.

`patch()` puts the scalers' public methods on scikit-learn's classes, which lack our helper
methods. So these are functions that take the scaler, and keep only plain data on it.
"""

from typing import Any, TypeVar

import numpy as np
from sklearn.utils.validation import validate_data

from foldwise._compat.private import forget_fit
from foldwise._inputs.arrays import Array
from foldwise._inputs.caller import warn
from foldwise._inputs.containers import column_names
from foldwise._inputs.numeric.frames import has_distinct_text_names, text_names
from foldwise._inputs.numeric.tables import FLOAT_DTYPES, Table, as_table
from foldwise._scaling.mapping import Limits, map_into, map_to_new
from foldwise._scaling.names import is_reordering, misplaced

Scaler = TypeVar("Scaler", bound=Any)

BOOLEAN = (bool, np.bool)

_NAMELESS = (np.ndarray, list)


def fit_afresh(scaler: Scaler, *batch: Any) -> Scaler:
    """Forget earlier data and call `partial_fit`. If that fails, the scaler stays as it was."""
    before = scaler.__dict__.copy()
    try:
        forget_fit(scaler)
        fitted: Scaler = scaler.partial_fit(*batch)
    except BaseException:
        scaler.__dict__.clear()
        scaler.__dict__.update(before)
        raise
    return fitted


def read(X: Any, allow_vector: bool = False) -> Table:
    table = as_table(X, "X", allow_times=True, allow_vector=allow_vector)
    if 0 in table.shape:
        lacking = "feature(s)" if table.shape[0] else "sample(s)"
        raise ValueError(
            f"Found array with 0 {lacking} (shape={table.shape}) while a minimum of 1 is "
            "required. X is empty."
        )
    return table


def read_like_fitted(scaler: Any, X: Any, time_units: list[str]) -> Table:
    """`X`, which must have the fitted names and width and, if it holds dates, these units."""
    _check_names(scaler, X, False)
    table = read(X)
    width = table.shape[1]
    if width != getattr(scaler, "n_features_in_", width):
        raise ValueError(
            f"X has {width} features, but {type(scaler).__name__} is expecting "
            f"{scaler.n_features_in_} features as input."
        )
    if time_units:  # Dates are read as ticks, which compare only with ticks of the same length.
        for column, (unit, fitted) in enumerate(zip(table.time_units(), time_units, strict=False)):
            if unit != fitted:
                raise ValueError(
                    f"{table.describe(column)} has dtype {unit}, but {type(scaler).__name__} was "
                    f"fitted on {fitted}. Convert it with astype."
                )
    return table


def record_columns(scaler: Any, X: Any, table: Table) -> None:
    """Note the width and the names of the first batch."""
    scaler.__dict__.pop("_other_names", None)
    _check_names(scaler, X, True)
    scaler.n_features_in_ = table.shape[1]


def warn_if_empty(table: Table, column: int | None) -> None:
    if column is not None:
        warn(
            f"All-NaN slice encountered. {table.describe(column)} has no values to scale by.",
            RuntimeWarning,
        )


def mapped(table: Table, plan: Array, clip: Limits | None, copy: bool) -> Array:
    out = None if copy else own_cells(table)
    return map_to_new(table, plan, clip) if out is None else map_into(table, plan, clip, out)


def own_cells(table: Table) -> Array | None:
    """The array that `copy=False` overwrites. A frame's may be shared with other frames."""
    if isinstance(table.source, np.ndarray) and not np.ma.is_masked(table.source):
        cells = table.parts[0]
        if isinstance(cells, np.ndarray) and cells.dtype in FLOAT_DTYPES and cells.flags.writeable:
            return cells
    return None


def not_broadcastable(scaler: Any, n_columns: int, n_fitted: int) -> ValueError:
    return ValueError(
        f"X has {n_columns} columns and could not be broadcast together with the "
        f"{n_fitted} that {type(scaler).__name__} was fitted on."
    )


def _check_names(scaler: Any, X: Any, reset: bool) -> None:
    """Record or compare feature names. All but the plain cases are left to scikit-learn."""
    known = getattr(scaler, "feature_names_in_", None)
    if known is None and type(X) in _NAMELESS:
        return
    if names := text_names(X):
        if reset and (has_distinct_text_names(X) or len(set(names)) == len(names)):
            scaler.feature_names_in_ = np.array(names, object)
            return
        if not reset and known is not None and np.asarray(known).tolist() == list(names):
            return
    given = names or tuple(column_names(X) or ())
    if known is not None or any(issubclass(kind, str) for kind in set(map(type, given))):
        validate_data(scaler, X, reset=reset, skip_check_array=True, ensure_2d=False)
    # scikit-learn ignores names that are not strings. Other such names go on matching by position,
    # as in a window of years that moves on, but the same names in another order are a mistake.
    if not reset:
        kept = getattr(scaler, "_other_names", ()) if known is None else tuple(known)
        if is_reordering(given, kept):
            raise misplaced(given, kept, "X", f"the fitted {type(scaler).__name__}")
    elif given and not names:
        scaler._other_names = given
