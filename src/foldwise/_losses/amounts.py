"""The true and predicted amounts of a regression, as two arrays of one shape."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import (
    Array,
    as_array,
    as_array_with_gaps,
    as_reals,
    check_same_length,
    unboxed,
    unnested,
)
from foldwise._inputs.containers import column_names
from foldwise._inputs.labels.names import reordering
from foldwise._inputs.numeric.weights import as_weights
from foldwise._losses.sums import check_finite


def as_amounts(y_true: Any, y_pred: Any) -> tuple[Array, Array]:
    """Two vectors, or two tables of several columns. Dates and durations become ticks of one unit.

    The values are checked for NaN and infinity later, as their losses are summed.
    """
    truth, predicted = as_rows(y_true, "y_true", "biufmM"), as_rows(y_pred, "y_pred", "biufmM")
    if truth.shape != predicted.shape:
        check_same_length(y_true=truth, y_pred=predicted)
        raise ValueError(
            "y_true and y_pred have different number of output "
            f"({truth[0].size}!={predicted[0].size})"
        )
    if truth.ndim == 2:
        order = reordering(column_names(y_pred), column_names(y_true))
        predicted = predicted if order is None else predicted[:, order]
    if truth.dtype.kind in "mM" or predicted.dtype.kind in "mM":
        return _ticks(truth, "y_true", predicted.dtype), _ticks(predicted, "y_pred", truth.dtype)
    return truth, predicted


def row_weights(sample_weight: Any, y_true: Any, y_pred: Array) -> Array | None:
    """The checked weights, once all three are known to have the same rows."""
    if sample_weight is None:
        return None
    n_rows = check_same_length(y_true=y_true, predictions=y_pred, sample_weight=sample_weight)
    return as_weights(sample_weight, n_rows)


def as_rows(obj: Any, name: str, kinds: str = "biuf") -> Array:
    """A vector, or a table of several columns, that is not empty and has one of these kinds."""
    array = obj if type(obj) is np.ndarray else as_array_with_gaps(obj, name)
    if array.dtype.kind not in kinds:
        if array.dtype.kind == "O":  # It may have nulls, or a list of scores in each cell.
            array = unboxed(as_array(unnested(obj, name), name))
        is_text = array.dtype.kind in "UST"  # scikit-learn reads numbers that came as text.
        array = as_reals(_parsed(array, name) if is_text else array, name, kinds)
    if array.ndim == 1 and array.size:
        return array
    check_same_length(**{name: array})  # It refuses a scalar.
    if array.ndim > 2:
        raise ValueError(
            f"Found array with dim {array.ndim}, while dim <= 2 is required of {name}."
        )
    if not array.size:
        lacking = "feature(s)" if len(array) else "sample(s)"
        raise ValueError(
            f"Found array with 0 {lacking} (shape={array.shape}) while a minimum of 1 is "
            f"required. {name} is empty."
        )
    return array[:, 0] if array.shape[1] == 1 else array


def _parsed(texts: Array, name: str) -> Array:
    try:
        return texts.astype(np.float64)
    except ValueError as error:
        raise ValueError(f"{name} must hold numbers: {error}") from error


def _ticks(values: Array, name: str, other: np.dtype[Any]) -> Array:
    """Times in the finer of two units. Beside plain numbers, they keep their own."""
    if values.dtype.kind not in "mM":
        return values
    check_finite(values, name)
    unit = np.promote_types(values.dtype, other if other.kind in "mM" else values.dtype)
    return values.astype(unit, casting="same_kind", copy=False).view(np.int64)
