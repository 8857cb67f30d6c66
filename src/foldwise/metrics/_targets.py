"""Reads a pair of targets by scikit-learn's rules, and counts them."""

from math import prod
from typing import Any

import numpy as np

from foldwise._confusion.counting import Outcomes, count_outcomes
from foldwise._confusion.matches import count_matches
from foldwise._confusion.multilabel import Indicators
from foldwise._inputs.arrays import Array, check_same_length, is_sparse
from foldwise._inputs.containers import column_names, only_column
from foldwise._inputs.labels.column import Labels, UnsupportedTarget, as_labels
from foldwise._inputs.labels.encoding import classify
from foldwise._inputs.labels.indicators import USUAL_BOUNDS, indicator_of, read_two_valued
from foldwise._inputs.labels.names import reordering
from foldwise._inputs.numeric.weights import as_weights
from foldwise._kernels import _counting, _formulas

MULTILABEL = "multilabel-indicator"
_ONE_CLASS = np.zeros(1, np.int64)

Columns = tuple[Labels, Labels, Array | None]


def outcomes_or_indicators(
    y_true: Any, y_pred: Any, sample_weight: Any, by_equality: bool = False
) -> Outcomes | Indicators:
    """With `by_equality` only right and wrong rows matter, so all may count as of one class."""
    if sample_weight is None:
        found = _counting.count_short_vectors(y_true, y_pred)
        if not found:
            y_true, y_pred = only_column(y_true, "y_true"), only_column(y_pred, "y_pred")
            found = _counting.count_short_vectors(y_true, y_pred)
        if found:
            outcomes = _formulas.outcomes_of(found[1])
            return Outcomes(found[0], outcomes, outcomes)
        if by_equality and (matches := count_matches(y_true, y_pred)):
            outcomes = np.array([[matches[0]], [matches[1]], [0], [0]])
            return Outcomes(_ONE_CLASS, outcomes, outcomes)
    with naming_mixed_kinds(y_true, y_pred):
        targets = read_targets(y_true, y_pred, sample_weight, by_equality)
        return targets if isinstance(targets, Indicators) else count_outcomes(*targets)


def class_outcomes(y_true: Any, y_pred: Any, sample_weight: Any) -> Outcomes:
    counted = outcomes_or_indicators(y_true, y_pred, sample_weight)
    if isinstance(counted, Indicators):
        raise _one_label_a_row()
    return counted


def read_columns(y_true: Any, y_pred: Any, sample_weight: Any) -> Columns:
    targets = read_targets(y_true, y_pred, sample_weight)
    if isinstance(targets, Indicators):
        raise _one_label_a_row()
    return targets


def read_targets(
    y_true: Any, y_pred: Any, sample_weight: Any, by_equality: bool = False
) -> Columns | Indicators:
    """With `by_equality`, only right and wrong matter, so no value need mean present."""
    truth, pred = _read(y_true, "y_true"), _read(y_pred, "y_pred")
    n_rows = _row_count(truth)
    if _row_count(pred) != n_rows or (
        sample_weight is not None and _differs(sample_weight, n_rows)
    ):
        check_same_length(y_true=y_true, y_pred=y_pred, sample_weight=sample_weight)
    if not n_rows:
        raise ValueError(
            "Found empty input array (e.g., `y_true` or `y_pred`) while a minimum of 1 sample is "
            "required."
        )
    weights = as_weights(sample_weight, n_rows)
    if isinstance(truth, Labels) and isinstance(pred, Labels):
        return truth, pred, weights
    if isinstance(truth, Labels) or isinstance(pred, Labels):
        raise UnsupportedTarget(MULTILABEL, "only one of y_true and y_pred is a matrix.")
    (true_matrix, true_bounds), (pred_matrix, pred_bounds) = truth, pred
    if true_matrix.shape != pred_matrix.shape:
        raise ValueError(
            "Multi-label binary indicator input with different numbers of labels: y_true has "
            f"{true_matrix.shape[1]} and y_pred has {pred_matrix.shape[1]}."
        )
    if (columns := reordering(column_names(y_pred), column_names(y_true))) is not None:
        pred_matrix = pred_matrix[:, columns]
    if by_equality and not (true_bounds in USUAL_BOUNDS and pred_bounds in USUAL_BOUNDS):
        differs = true_matrix != pred_matrix
        differs = differs if is_sparse(differs) else np.asarray(differs)
        return Indicators(differs > differs, differs, weights)
    return Indicators(
        indicator_of(true_matrix, true_bounds, "y_true"),
        indicator_of(pred_matrix, pred_bounds, "y_pred"),
        weights,
    )


class naming_mixed_kinds:
    """Say so if a target is refused while the other is of another kind."""

    def __init__(self, y_true: Any, y_pred: Any) -> None:
        self._y_true, self._y_pred = y_true, y_pred

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, UnsupportedTarget):
            kinds = _kind(self._y_true, "y_true"), _kind(self._y_pred, "y_pred")
            if kinds[0] != kinds[1]:
                mix = f"Classification metrics can't handle a mix of {' and '.join(kinds)} targets"
                raise ValueError(f"{mix}: {error.detail}") from None


def _row_count(target: Labels | tuple[Any, Any]) -> int:
    return (target if isinstance(target, Labels) else target[0]).shape[0]


def _differs(sample_weight: Any, n_rows: int) -> bool:
    return getattr(sample_weight, "shape", None) != (n_rows,)


def _read(obj: Any, name: str) -> Labels | tuple[Any, tuple[int, int]]:
    """A column of labels, or a matrix and its two values."""
    if is_sparse(obj):
        if obj.ndim == 1 or obj.shape[1] == 1:
            raise TypeError(
                f"Sparse input is only supported when targets are of multilabel type, but {name} "
                f"has shape {obj.shape}."
            )
        return read_two_valued(obj, name)
    column = as_labels(obj, name, any_shape=True)
    if len(column.shape) == 1 or (len(column.shape) == 2 and prod(column.shape[1:]) == 1):
        return column
    return read_two_valued(column.values(), name)


def _kind(obj: Any, name: str) -> str:
    try:
        target = _read(obj, name)
        if not isinstance(target, Labels):
            return MULTILABEL
        return "binary" if not target.size or len(classify(target).classes) <= 2 else "multiclass"
    except UnsupportedTarget as error:
        return error.kind


def _one_label_a_row() -> ValueError:
    return UnsupportedTarget(
        MULTILABEL, "this metric needs one label for each row of y_true and y_pred."
    )
