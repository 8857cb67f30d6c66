"""The two metrics that return counts."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foldwise._confusion.counting import Outcomes, check_cells, count_matrices, rearranged
from foldwise._confusion.formulas import TP, as_matrices, with_true_negatives
from foldwise._confusion.metrics import SHARE_AXES, shares
from foldwise._confusion.multilabel import Indicators
from foldwise._inputs.arrays import Array, is_array_like
from foldwise._inputs.caller import warn
from foldwise._inputs.labels.classes import as_classes, positions_in
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import positions_among
from foldwise._inputs.labels.limits import MAX_CLASSES, TooManyClasses, check_first_rows
from foldwise._inputs.numeric.weights import MAX_INTEGER_TOTAL, sum_dtype, total_size
from foldwise._kernels import _counting
from foldwise._tuning.confusion import UNLISTED_CLASSES
from foldwise.metrics._face import boolean, dense_or_none, like_sklearn, one_of
from foldwise.metrics._label_text import documented
from foldwise.metrics._targets import naming_mixed_kinds, outcomes_or_indicators, read_columns

_NONE_LISTED = "At least one label specified must be in y_true."


@documented
@like_sklearn(
    labels=dense_or_none, sample_weight=dense_or_none, normalize=one_of(*SHARE_AXES, None)
)
def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    normalize: str | None = None,
) -> NDArray[Any]:
    """Count how often each true label was given each predicted label.

    Parameters
    ----------
    $single_label_targets
    labels : array-like, optional
        The classes, in order. Rows with any other label are dropped. By default, those that occur,
        sorted.
    $sample_weight
    normalize : {"true", "pred", "all"}, optional
        Divide by the total of each true class, of each predicted class, or of all rows.

    Returns
    -------
    ndarray of shape (n_classes, n_classes)
        Cell (i, j) counts the rows of class i that were predicted as class j.

    Examples
    --------
    >>> from foldwise.metrics import confusion_matrix
    >>> confusion_matrix(["cat", "dog", "dog", "dog"], ["cat", "cat", "dog", "dog"])
    array([[1, 0],
           [1, 2]])
    """
    matrix = matrix_of(y_true, y_pred, labels, sample_weight)
    return matrix if normalize is None else shares(matrix, normalize, undefined=0.0)


@documented
@like_sklearn(
    y_true=is_array_like,
    y_pred=is_array_like,
    sample_weight=dense_or_none,
    labels=dense_or_none,
    samplewise=boolean,
)
def multilabel_confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    samplewise: bool = False,
) -> NDArray[Any]:
    """A 2 x 2 confusion matrix for each class or label, against all the others.

    Parameters
    ----------
    $targets
    $sample_weight
    $labels
    samplewise : bool, default False
        Give a matrix for each multilabel row instead, which counts its labels.

    Returns
    -------
    ndarray of shape (n_classes, 2, 2) or (n_rows, 2, 2)
        Each matrix is `[[TN, FP], [FN, TP]]`.

    Examples
    --------
    >>> from foldwise.metrics import multilabel_confusion_matrix
    >>> multilabel_confusion_matrix([[1, 0], [1, 1]], [[1, 0], [0, 1]]).tolist()
    [[[0, 0], [1, 1]], [[1, 0], [0, 1]]]
    """
    counted = outcomes_or_indicators(y_true, y_pred, sample_weight)
    outcomes = chosen_outcomes(counted, labels, samplewise)
    if not samplewise:
        outcomes = outcomes.astype(count_dtype(counted, sample_weight), copy=False)
    return as_matrices(outcomes)


def matrix_of(y_true: Any, y_pred: Any, labels: Any, sample_weight: Any) -> Array:
    wanted = None if labels is None else listed_classes(labels)
    if sample_weight is None and (found := _counting.count_short_vectors(y_true, y_pred)):
        classes, matrix = found
        seen = matrix
    else:
        with naming_mixed_kinds(y_true, y_pred):
            classes, matrix, seen = _count_matrix(y_true, y_pred, wanted, sample_weight)
    if wanted is not None:
        slots = slots_of(wanted, classes, "labels and y_true", _NONE_LISTED)
        (listed,) = (slots >= 0).nonzero()
        if not np.count_nonzero(seen.take(listed, axis=0)):
            raise ValueError(f"{_NONE_LISTED} Got {wanted}.")
        positions = np.full(len(wanted), -1)
        positions[slots[listed]] = listed
        matrix = rearranged(matrix[np.newaxis], positions)[0]
    if len(matrix) == 1:
        warn_of_single_label()
    return matrix


def listed_classes(labels: Any) -> Array:
    wanted = as_classes(labels, "labels")
    if not len(wanted):
        raise ValueError("'labels' should contain at least one label.")
    return wanted


def slots_of(wanted: Array, classes: Array, names: str, none_listed: str) -> Array:
    """Where each class is among the wanted ones, or -1."""
    try:
        return positions_in(wanted, classes, names)
    except ValueError as mismatch:
        raise ValueError(f"{none_listed} {mismatch}") from None


def warn_of_single_label() -> None:
    warn("A single label was found in 'y_true' and 'y_pred'. Pass `labels` to count every class.")


def chosen_outcomes(counted: Outcomes | Indicators, labels: Any, samplewise: bool) -> Array:
    """The outcomes, of shape (4, n), of the classes in `labels` or else of each row."""
    if isinstance(counted, Indicators):
        columns = None if labels is None else _label_columns(labels, counted.truth.shape[1])
        if samplewise:
            return _row_outcomes(counted, columns)
        return counted.by_label() if columns is None else counted.by_label().take(columns, axis=1)
    if samplewise:
        raise ValueError(
            "Samplewise metrics are not available outside of multilabel classification."
        )
    if labels is None:
        return counted.counts
    wanted = as_classes(labels, "labels")
    return outcomes_at(counted, positions_in(counted.classes, wanted, "labels and y_true"))


def outcomes_at(counted: Outcomes, positions: Array | list[int]) -> Array:
    """Position -1 is a class that no row has, so that every row is a true negative."""
    outcomes = counted.counts
    if -1 in positions:
        absent = with_true_negatives(np.zeros((3, 1), outcomes.dtype), outcomes[:, 0].sum())
        outcomes = np.hstack([outcomes, absent])
    return outcomes.take(positions, axis=1)


def count_dtype(counted: Outcomes | Indicators, sample_weight: Any) -> type:
    """scikit-learn's counts by class are floats if weighted, and also if no row is right."""
    has_hit = isinstance(counted, Indicators) or np.count_nonzero(counted.counts[TP])
    return np.int64 if sample_weight is None and has_hit else np.float64


def _count_matrix(
    y_true: Any, y_pred: Any, wanted: Array | None, sample_weight: Any
) -> tuple[Array, Array, Array]:
    if wanted is None:
        check_first_rows(y_true, "y_true", MAX_CLASSES)
        check_first_rows(y_pred, "y_pred", MAX_CLASSES)
    truth, pred, weights = read_columns(y_true, y_pred, sample_weight)
    if wanted is None:
        counted = count_matrices(truth, pred, weights)
        return counted.classes, counted.counts[0], counted.seen[0]
    check_cells(1, len(wanted))
    try:
        counted = count_matrices(truth, pred, weights, limit=max(UNLISTED_CLASSES, len(wanted)))
        return counted.classes, counted.counts[0], counted.seen[0]
    except TooManyClasses:
        truth, pred = (Labels(side.name, positions_among(wanted, side)) for side in (truth, pred))
    counted = count_matrices(truth, pred, weights)
    first = int(counted.classes[0] < 0)
    seen = counted.seen[0, first:]
    return wanted[counted.classes[first:]], counted.counts[0, first:, first:].copy(), seen


def _label_columns(labels: Any, width: int) -> Array:
    columns = as_classes(labels, "labels")
    rule = "All labels must be in [0, n labels) for multilabel targets."
    if columns.dtype.kind not in "biuf" or (columns % 1).any():
        raise ValueError(f"{rule} Got labels that are not positions: {columns}.")
    if columns.max(initial=0) >= width:
        raise ValueError(f"{rule} Got {columns.max()} > {width - 1}.")
    if columns.min(initial=0) < 0:
        raise ValueError(f"{rule} Got {columns.min()} < 0.")
    return columns.astype(np.intp)


def _row_outcomes(targets: Indicators, columns: Array | None) -> Array:
    truth, pred, weights = targets
    if columns is not None:
        truth, pred = truth[:, columns], pred[:, columns]
    outcomes = Indicators(truth, pred, None).by_row()
    if weights is None:
        return outcomes
    fits = total_size(weights) * truth.shape[1] <= MAX_INTEGER_TOTAL
    weighted: Array = outcomes * weights.astype(sum_dtype(weights) if fits else np.float64)
    return weighted
