"""scikit-learn's min-max scaling, on foldwise's kernels."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import preprocessing
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise._compat.delegate import ARRAY_API, INVALID, hand_over, wants_array_api
from foldwise._compat.private import (
    check_added_parameters,
    enable_set_output,
    forget_fit,
    wrap_output,
)
from foldwise._inputs.arrays import Array, is_array_like, is_sparse
from foldwise._inputs.caller import warn
from foldwise._inputs.numeric.frames import has_distinct_text_names, text_names
from foldwise._inputs.numeric.tables import FLOAT_DTYPES, Table, as_table
from foldwise._scaling import fitted
from foldwise._scaling.bounds import finite_bounds, first_empty
from foldwise._scaling.mapping import (
    Limits,
    as_limits,
    map_by_own_bounds,
    map_into,
    map_to_new,
    transposed,
)

__all__ = ["MinMaxScaler", "minmax_scale"]

_Theirs = preprocessing.MinMaxScaler
_BOOLEAN = (bool, np.bool)
_NAMELESS = (np.ndarray, list)


# The wrapper for `set_output` costs as much as a small call, so `transform` does its job.
class MinMaxScaler(preprocessing.MinMaxScaler, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """Scale each column so that its training values run from one end of a range to the other.

    The training minimum and maximum land exactly on the ends, whatever the column's unit and
    offset. A constant column is shifted to the lower end. NaN, nulls and masked entries are
    skipped in fitting and come out as NaN. A call that fails changes neither the scaler nor `X`.

    Parameters
    ----------
    feature_range : tuple (low, high), default=(0, 1)
        The two ends, both finite.
    copy : bool, default=True
        If False, a writable NumPy array of floats is overwritten with the result. Anything else,
        data frames included, is left alone.
    clip : bool, default=False
        Move results that fall outside `feature_range` to its nearer end.

    Attributes
    ----------
    data_min_, data_max_, data_range_ : ndarray of shape (n_features,)
        Each column's lowest and highest value so far, and their difference.
    scale_, min_ : ndarray of shape (n_features,)
        `transform` is `X * scale_ + min_`, without the rounding errors of that formula. If you
        change either attribute, the formula is applied as it stands.
    n_samples_seen_ : int
        The rows fitted so far, with or without missing values.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features,)
        Set only by a data frame whose column names are all strings.

    Examples
    --------
    >>> from foldwise.preprocessing import MinMaxScaler
    >>> MinMaxScaler().fit([[1, 40], [6, 0]]).transform([[6, 10]]).tolist()
    [[1.0, 0.25]]
    """

    def fit(self, X: Any, y: object = None) -> Self:
        """Forget earlier data, and find the range of each column of `X`. `y` is ignored."""
        before = self.__dict__.copy()
        try:
            forget_fit(self)
            return self.partial_fit(X, y)
        except BaseException:
            self.__dict__.clear()
            self.__dict__.update(before)
            raise

    def partial_fit(self, X: Any, y: object = None) -> Self:
        """Widen the ranges by the rows of `X`, one batch of a larger table. `y` is ignored."""
        is_first = not hasattr(self, "n_samples_seen_")
        if is_first and not _are_valid(self.feature_range, self.copy, self.clip):
            hand_over(_Theirs.partial_fit, INVALID, self, X, y)
            return self
        if type(X) is not np.ndarray and wants_array_api(X):
            hand_over(_Theirs.partial_fit, ARRAY_API, self, X, y)
            return self
        if is_first:
            check_added_parameters(self, _Theirs)
        limits = as_limits(self.feature_range)
        table = _read(X) if is_first else _read_like_fitted(self, X)
        bounds, dtype = finite_bounds(table), table.float_dtype
        if not is_first:
            bounds, dtype = fitted.with_earlier(self, bounds, dtype)
        _warn_if_empty(table, first_empty(bounds))
        if is_first:
            _check_names(self, X, reset=True)
            self.n_features_in_ = table.shape[1]
        fitted.record(self, table, bounds, dtype, limits)
        self.n_samples_seen_: int = table.shape[0] + (0 if is_first else self.n_samples_seen_)
        return self

    def transform(self, X: Any) -> Any:
        """Scale `X`. Floats keep their dtype, and everything else becomes float64."""
        if type(X) is not np.ndarray and wants_array_api(X):
            return hand_over(_Theirs.transform, ARRAY_API, self, X)
        if not hasattr(self, "scale_"):
            check_is_fitted(self)
        table = _read_like_fitted(self, X)
        clip = as_limits(self.feature_range) if self.clip else None
        result = _map(table, fitted.plan_of(self, table.shape[1], False), clip, self.copy)
        return wrap_output(self, result, X)

    def inverse_transform(self, X: Any) -> Any:
        """Turn scaled values back into the data's units. Nothing is clipped."""
        if wants_array_api(X):
            return hand_over(_Theirs.inverse_transform, ARRAY_API, self, X)
        if not hasattr(self, "scale_"):
            check_is_fitted(self)
        table = _read(X)
        return _map(table, fitted.plan_of(self, table.shape[1], True), None, self.copy)


enable_set_output(MinMaxScaler)


def minmax_scale(
    X: Any, feature_range: Limits = (0, 1), *, axis: int = 0, copy: bool = True
) -> Any:
    """Scale each column or row of `X` to `feature_range`, as `MinMaxScaler` would.

    Every row influences the result, so scaling before a split leaks test data into training.
    `foldwise.scaled_folds` and a `MinMaxScaler` in a pipeline do not.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features) or (n_samples,)
    feature_range : tuple (low, high), default=(0, 1)
    axis : {0, 1}, default=0
        0 scales each column, and 1 each row.
    copy : bool, default=True
        If False, a writable NumPy array of floats is overwritten with the result.

    Returns
    -------
    ndarray of the shape of `X`
    """
    is_valid = (
        _are_valid(feature_range, copy, False)
        and (type(axis) is int or isinstance(axis, Integral))
        and axis in (0, 1)
        and is_array_like(X)
        and not is_sparse(X)
    )
    if not is_valid or wants_array_api(X):
        reason = ARRAY_API if is_valid else INVALID
        return hand_over(preprocessing.minmax_scale, reason, X, feature_range, axis=axis, copy=copy)
    limits = as_limits(feature_range)
    table = _read(X, allow_vector=True)
    is_vector = table.shape[1] == 1 and np.ndim(X[:1] if isinstance(X, list | tuple) else X) == 1
    if axis == 1:
        table = transposed(table)
    result, empty_column = map_by_own_bounds(table, limits, None if copy else _own_cells(table))
    _warn_if_empty(table, empty_column)
    result = result.T if axis == 1 else result
    return result[:, 0] if is_vector else result


def _are_valid(feature_range: object, copy: object, clip: object) -> bool:
    return (
        isinstance(feature_range, tuple)
        and isinstance(copy, _BOOLEAN)
        and isinstance(clip, _BOOLEAN)
    )


def _read(X: Any, allow_vector: bool = False) -> Table:
    table = as_table(X, "X", allow_times=True, allow_vector=allow_vector)
    if 0 in table.shape:
        lacking = "feature(s)" if table.shape[0] else "sample(s)"
        raise ValueError(
            f"Found array with 0 {lacking} (shape={table.shape}) while a minimum of 1 is "
            "required. X is empty."
        )
    return table


def _read_like_fitted(scaler: Any, X: Any) -> Table:
    _check_names(scaler, X, False)
    table = _read(X)
    width = table.shape[1]
    if width != getattr(scaler, "n_features_in_", width):
        raise ValueError(
            f"X has {width} features, but {type(scaler).__name__} is expecting "
            f"{scaler.n_features_in_} features as input."
        )
    if table.matrix is None:
        fitted.check_time_units(scaler, table)
    return table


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
    validate_data(scaler, X, reset=reset, skip_check_array=True, ensure_2d=False)


def _warn_if_empty(table: Table, column: int | None) -> None:
    if column is not None:
        warn(
            f"All-NaN slice encountered. {table.describe(column)} has no values to scale by.",
            RuntimeWarning,
        )


def _map(table: Table, plan: Array, clip: Limits | None, copy: bool) -> Array:
    out = None if copy else _own_cells(table)
    return map_to_new(table, plan, clip) if out is None else map_into(table, plan, clip, out)


def _own_cells(table: Table) -> Array | None:
    """The array that `copy=False` overwrites. A frame's may be shared with other frames."""
    if isinstance(table.source, np.ndarray) and not np.ma.is_masked(table.source):
        cells = table.parts[0]
        if isinstance(cells, np.ndarray) and cells.dtype in FLOAT_DTYPES and cells.flags.writeable:
            return cells
    return None
