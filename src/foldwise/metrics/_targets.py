"""Reads a pair of targets by scikit-learn's rules, and counts them."""

from math import prod
from typing import Any

import numpy as np

from foldwise._confusion.counting import Outcomes, count_outcomes
from foldwise._confusion.multilabel import Indicators
from foldwise._inputs.arrays import Array, check_same_length, is_sparse
from foldwise._inputs.labels.column import (
    Labels,
    UnsupportedTarget,
    check_words,
    read_column,
    unsupported,
)
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.labels.indicators import Coded, as_coded
from foldwise._inputs.numeric.weights import as_weights
from foldwise._kernels import _counting, _formulas

MULTILABEL = "multilabel-indicator"

Columns = tuple[Labels, Labels, Array | None]


def outcomes_or_indicators(
    y_true: Any, y_pred: Any, sample_weight: Any, by_equality: bool = False
) -> Outcomes | Indicators:
    if sample_weight is None and (found := _counting.at_once(y_true, y_pred)):
        outcomes = _formulas.outcomes_of(found[1])
        return Outcomes(found[0], outcomes, outcomes)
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
    n_rows = truth.shape[0]
    if pred.shape[0] != n_rows or (sample_weight is not None and _differs(sample_weight, n_rows)):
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
        raise unsupported(MULTILABEL, "only one of y_true and y_pred is a matrix.")
    if truth.shape != pred.shape:
        raise ValueError(
            "Multi-label binary indicator input with different numbers of labels: y_true has "
            f"{truth.shape[1]} and y_pred has {pred.shape[1]}."
        )
    if by_equality and not (truth.is_usual() and pred.is_usual()):
        differs = truth.matrix != pred.matrix
        differs = differs if is_sparse(differs) else np.asarray(differs)
        return Indicators(differs > differs, differs, weights)
    return Indicators(truth.indicator(), pred.indicator(), weights)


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
                raise ValueError(f"{mix}: {str(error).partition(': ')[2]}") from None


def _differs(sample_weight: Any, n_rows: int) -> bool:
    return getattr(sample_weight, "shape", None) != (n_rows,)


def _read(obj: Any, name: str) -> Labels | Coded:
    if is_sparse(obj):
        if obj.ndim == 1 or obj.shape[1] == 1:
            raise TypeError(
                f"Sparse input is only supported when targets are of multilabel type, but {name} "
                f"has shape {obj.shape}."
            )
        return as_coded(obj, name)
    column = read_column(obj, name, any_shape=True)
    if column.words is not None:
        check_words(column)
    if len(column.shape) == 1 or (len(column.shape) == 2 and prod(column.shape[1:]) == 1):
        return column
    return as_coded(column.values(), name)


def _kind(obj: Any, name: str) -> str:
    try:
        target = _read(obj, name)
        if not isinstance(target, Labels):
            return MULTILABEL
        return "binary" if len(encode(target, name).classes) <= 2 else "multiclass"
    except UnsupportedTarget as error:
        return error.kind


def _one_label_a_row() -> ValueError:
    return unsupported(MULTILABEL, "this metric needs one label for each row of y_true and y_pred.")
