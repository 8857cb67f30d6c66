"""A confusion matrix for each column of multilabel rows."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foldwise._confusion.formulas import as_matrices
from foldwise._confusion.keys import Keys
from foldwise._confusion.multilabel import Indicators
from foldwise._confusion.stack import ConfusionStack
from foldwise._inputs.arrays import Array, as_array, as_reals, is_sparse, unnested
from foldwise._inputs.containers import column_names
from foldwise._inputs.labels.column import UnsupportedTarget
from foldwise._inputs.labels.indicators import as_indicator
from foldwise._inputs.labels.names import are_default, check_names, check_same_columns, reordering
from foldwise._inputs.numeric.weights import total_size


def confusion_by_label(
    y_true: Any, y_pred: Any, *, labels: Any = None, sample_weight: ArrayLike | None = None
) -> ConfusionStack:
    """One 2 x 2 confusion matrix for each label of rows that may have any number of labels.

    Parameters
    ----------
    y_true, y_pred : array-like, data frame or sparse matrix of shape (n_rows, n_labels)
        1 or True where a row has the column's label, and otherwise 0, False or -1. Two data frames
        with the same names in another order are matched by name. One column may also hold a list
        of such marks in each row.
    labels : array-like of shape (n_labels,), optional
        The label of each column. By default, a data frame's names, or else 0, 1, 2...
    sample_weight : array-like of shape (n_rows,), optional
        What each row adds in place of one.

    Returns
    -------
    ConfusionStack
        Its keys are the labels, and each matrix has the classes 0 (absent) and 1 (present). So
        `stack.f1(1)` has each label's F1, and `stack.total().f1(1)` is their micro average. Stacks
        of batches add up, if they have the same labels in any order.

    Examples
    --------
    >>> import foldwise as fw
    >>> y_true, y_pred = [[1, 0], [1, 1], [0, 1]], [[1, 0], [0, 1], [0, 1]]
    >>> stack = fw.confusion_by_label(y_true, y_pred, labels=["news", "sport"])
    >>> stack.recall(1)
    array([0.5, 1. ])
    >>> stack["news"].counts
    array([[1, 0],
           [1, 1]])
    """
    y_true, y_pred = unnested(y_true, "y_true"), unnested(y_pred, "y_pred")
    truth, pred = _indicator(y_true, "y_true"), _indicator(y_pred, "y_pred")
    if truth.shape != pred.shape:
        raise ValueError(f"y_pred has shape {pred.shape}, but y_true has shape {truth.shape}.")
    true_names, pred_names = column_names(y_true), column_names(y_pred)
    if (columns := reordering(pred_names, true_names)) is not None:
        pred, pred_names = pred[:, columns], true_names
    check_same_columns(pred_names, true_names)
    keys = _keys(labels, {"y_true": true_names, "y_pred": pred_names}, truth.shape[1])

    weights = None
    if sample_weight is not None:
        weights = as_reals(as_array(sample_weight, "sample_weight"), "sample_weight")
        if weights.shape != truth.shape[:1]:
            raise ValueError(
                f"sample_weight has shape {weights.shape}, but needs one weight for each of the "
                f"{truth.shape[0]:,} rows."
            )
        total_size(weights)
    counts = as_matrices(Indicators(truth, pred, weights).by_label())
    return ConfusionStack._adopt(counts, np.arange(2), keys, weights is not None, kind="labels")


def _indicator(target: Any, name: str) -> Any:
    matrix = target if is_sparse(target) else as_array(target, name)
    if matrix.ndim == 1 and column_names(target):
        matrix = matrix[:, np.newaxis]
    if matrix.ndim != 2:
        raise ValueError(
            f"{name} has shape {matrix.shape}, but multilabel rows need a column for each label. "
            "For one label in each row, use confusion."
        )
    try:
        return as_indicator(matrix, name)
    except UnsupportedTarget as error:
        remedy = "For scores, use score_counts_by_label, or compare them with a threshold."
        raise error.with_remedy_for_scores(remedy) from None


def _keys(labels: Any, names: dict[str, list[Any] | None], n_columns: int) -> Keys | Array:
    if labels is None:
        named = [each for each in names.values() if each and not are_default(each)]
        return Keys.checked(named[0], "The data frame") if named else np.arange(n_columns)
    keys = Keys.checked(labels, "labels")
    if len(keys) != n_columns:
        raise ValueError(f"labels has {len(keys):,} labels, but there are {n_columns:,} columns.")
    for name, columns in names.items():
        check_names(columns, list(keys.values), f"The columns of {name}", "labels")
    return keys
