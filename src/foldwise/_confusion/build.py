"""Confusion matrices from labels, masks, scores or multilabel rows."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foldwise._confusion.base import PLAIN, Traits
from foldwise._confusion.counting import (
    Matrices,
    check_cells,
    classes_in_use,
    count_matrices,
    rearranged,
)
from foldwise._confusion.given import distinct_labels, ignored_codes, ignored_labels
from foldwise._confusion.groups import read_groups
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise._confusion.orders import merged_order, order_of, sorting
from foldwise._confusion.stack import ConfusionStack
from foldwise._confusion.targets import (
    check_not_one_hot,
    check_shape,
    read_targets,
)
from foldwise._inputs.arrays import Array, as_array, as_reals
from foldwise._inputs.labels.classes import joined, positions_in
from foldwise._inputs.labels.column import Labels, UnsupportedTarget, check_dictionary
from foldwise._inputs.labels.encoding import encode, positions_among
from foldwise._inputs.labels.limits import MAX_CLASSES
from foldwise._inputs.numeric.weights import sum_dtype, total_size
from foldwise._kernels import _counting
from foldwise._public import shared_text
from foldwise._tuning.confusion import IGNORED_STRAY_CLASSES

_documented = shared_text(
    parameters="""
    y_true, y_pred : array-like
        Labels of any equal shape: vectors, masks or grids of tokens. They pair by position. A data
        frame of several columns, or two one-hot tables, are refused without `class_axis`.
    labels : array-like, optional
        The classes, in order. Any other label is an error, unless it is in `ignore`. By default
        they are those that occur, sorted, or in their own order if they are ordered categories.
    sample_weight : array-like, optional
        What each row adds in place of one, in the shape of the labels.
    ignore : label or iterable of labels, optional
        Rows with such a true label are left out. To predict one is a miss for the true class, and
        nothing else: it gets a column of counts, but no rates and no part in averages.
    class_axis : int, optional
        The axis of one-hot rows, probabilities or logits, in the input that has one axis more, or
        in both if their shapes are equal. Position j on it means `labels[j]`, or else j. A data
        frame whose names contradict that is refused.
    """
)


@_documented
def confusion(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: Any = None,
    sample_weight: ArrayLike | None = None,
    ignore: Any = None,
    class_axis: int | None = None,
) -> ConfusionMatrix:
    """Count how often each true label was given each predicted label.

    Parameters
    ----------
    $parameters

    Returns
    -------
    ConfusionMatrix
        The counts, from which every metric of labels follows. Those of batches add up.

    See Also
    --------
    confusion_by : A matrix for each slice of the rows.
    confusion_by_label : A matrix for each column of multilabel rows.

    Examples
    --------
    >>> import foldwise as fw
    >>> matrix = fw.confusion(["cat", "cat", "dog", "dog"], ["cat", "dog", "dog", "dog"])
    >>> matrix.accuracy(), matrix.recall("cat")
    (0.75, 0.5)

    Logits, with a padded row:

    >>> logits = [[2.0, 0.1], [0.3, 1.5], [0.0, 0.0]]
    >>> fw.confusion([0, 0, -100], logits, class_axis=1, ignore=-100).counts
    array([[1, 1],
           [0, 0]])
    """
    matrix: ConfusionMatrix = count(None, y_true, y_pred, labels, sample_weight, ignore, class_axis)
    return matrix


@_documented
def confusion_by(
    groups: Any,
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: Any = None,
    sample_weight: ArrayLike | None = None,
    ignore: Any = None,
    class_axis: int | None = None,
) -> ConfusionStack:
    """One confusion matrix for each distinct value of `groups`, from one pass over the rows.

    Parameters
    ----------
    groups : array-like, data frame or list of tuples
        The slice of each label, in the labels' shape, or of each item of their first axis, such as
        an image. With several columns, each combination that occurs is a slice.
    $parameters

    Returns
    -------
    ConfusionStack
        Its keys are sorted, or in their own order if they are ordered categories. Those of several
        columns are tuples.

    Examples
    --------
    >>> import foldwise as fw
    >>> groups = [("old", "FR"), ("old", "FR"), ("new", "FR"), ("new", "DE")]
    >>> stack = fw.confusion_by(groups, [0, 1, 1, 0], [0, 0, 1, 0])
    >>> stack.keys.tolist()
    [('new', 'DE'), ('new', 'FR'), ('old', 'FR')]
    >>> stack["old", "FR"].accuracy()
    0.5

    One id for each of two masks:

    >>> masks = [[[0, 1], [1, 1]], [[0, 0], [1, 1]]]
    >>> fw.confusion_by(["a.png", "b.png"], masks, [masks[0], masks[0]]).jaccard(1).round(3)
    array([1.   , 0.667])
    """
    if groups is None:
        raise ValueError("groups is None. For one matrix of all the rows, use confusion.")
    stack: ConfusionStack = count(groups, y_true, y_pred, labels, sample_weight, ignore, class_axis)
    return stack


def count(
    groups: Any,
    y_true: Any,
    y_pred: Any,
    labels: Any = None,
    sample_weight: Any = None,
    ignore: Any = None,
    class_axis: int | None = None,
    is_whole: bool = True,
) -> Any:
    """A stack or, without `groups`, a matrix.

    Unless the input `is_whole`, it is a chunk of a larger one, which may look one-hot by chance.
    """
    classes = None if labels is None else distinct_labels(labels)
    ignored = None if ignore is None else ignored_labels(ignore)
    truth, pred, classes = read_targets(y_true, y_pred, classes, ignored, class_axis)
    if is_whole and class_axis is None:
        check_not_one_hot(truth, pred)
    if classes is None:
        order = merged_order(order_of(y_true), order_of(y_pred), "y_true and y_pred")
    else:
        check_cells(1, len(classes))
        order = order_of(labels) if labels is not None else ()
    weights = None
    if sample_weight is not None:
        weights = as_reals(as_array(sample_weight, "sample_weight"), "sample_weight")
        check_shape("sample_weight", weights.shape, truth)
    keys, slices = (
        (None, None) if groups is None else read_groups(groups, truth.shape).for_counting()
    )

    try:
        if ignored is None:
            counted = _count_rows(truth, pred, weights, slices)
        else:
            counted = _count_unignored_rows(truth, pred, weights, slices, classes, ignored)
    except UnsupportedTarget as error:
        remedy = "For one score in each row, use score_counts(y_true, y_score).at(0.5)."
        if class_axis is not None:
            remedy = f"An input with no class_axis, or one of length 1, holds labels. {remedy}"
        elif len(pred.shape) > 1:
            remedy = f"For a score for each class, pass class_axis. {remedy}"
        raise error.with_remedy_for_scores(remedy) from None
    if classes is not None:
        counted = _as_listed(counted, classes, ignored)
    elif order:
        ranked = sorting(counted.classes, order, "the categories and the labels")
        counted = _as_listed(counted, counted.classes[ranked], None)

    classes, counts, weighted, traits = counted.classes, counted.counts, weights is not None, PLAIN
    if order or ignored is not None:
        traits = Traits(() if ignored is None else ignored_codes(classes, ignored), order)
    counts.setflags(write=False)
    if counted.groups is None:
        return ConfusionMatrix._adopt(counts[0], classes, weighted, traits)
    own_keys = counted.groups if keys is None else keys
    return ConfusionStack._adopt(counts, classes, own_keys, weighted, traits)


def _count_rows(
    truth: Labels,
    pred: Labels,
    weights: Array | None,
    groups: Labels | None,
    limit: int = MAX_CLASSES,
) -> Matrices:
    if weights is None and groups is None and truth.dictionary is None and pred.dictionary is None:
        # On a short batch, guessing the classes would take longer than counting the rows.
        found = _counting.count_short_vectors(truth.entries, pred.entries)
        if found and truth.entries.dtype == pred.entries.dtype:
            classes, matrix = found
            counts = matrix[np.newaxis].copy()  # A view could not be made read-only.
            return Matrices(classes.astype(truth.entries.dtype), counts, counts)
    check_dictionary(truth)
    check_dictionary(pred)
    if weights is not None:
        total_size(weights)
    if truth.size:
        return count_matrices(truth, pred, weights, groups, limit)
    keys = None if groups is None else encode(groups, "groups").classes
    nothing = np.zeros((1 if keys is None else len(keys), 0, 0), sum_dtype(weights))
    return Matrices(np.empty(0, np.int64), nothing, nothing != 0, keys)


def _count_unignored_rows(
    truth: Labels,
    pred: Labels,
    weights: Array | None,
    groups: Labels | None,
    classes: Array | None,
    ignored: Array,
) -> Matrices:
    limit = MAX_CLASSES if classes is None else len(classes) + len(ignored) + IGNORED_STRAY_CLASSES
    try:
        # It is quickest to count every row and then clear the cells of the ignored ones.
        counted = _count_rows(truth, pred, weights, groups, min(limit, MAX_CLASSES))
    except ValueError:
        # The fault may lie in what pads the ignored rows, such as NaN. Any other is raised again.
        is_ignored = positions_among(ignored, truth, "ignore") >= 0
        if weights is not None:
            weights = np.where(is_ignored, weights.dtype.type(0), weights.ravel())
        pred = truth if is_ignored.all() else pred.with_rows_replaced(is_ignored)
        counted = _count_rows(truth, pred, weights, groups)
    rows = list(ignored_codes(counted.classes, ignored))
    counted.counts[:, rows] = counted.seen[:, rows] = 0
    used = classes_in_use(counted.seen)
    counts = rearranged(counted.counts, used)
    seen = counts if counted.seen.dtype != bool else rearranged(counted.seen, used)
    return Matrices(counted.classes[used], counts, seen, counted.groups)


def _as_listed(counted: Matrices, classes: Array, ignored: Array | None) -> Matrices:
    """The counts of `classes` in their order, and then of any other ignored class that occurs."""
    names = "labels and the data"
    (unlisted,) = (positions_in(classes, counted.classes, names) < 0).nonzero()
    if len(unlisted):
        extra = counted.classes[unlisted]
        strays = unlisted if ignored is None else np.delete(unlisted, ignored_codes(extra, ignored))
        if len(strays):
            name = "y_true" if counted.seen[:, strays[0]].any() else "y_pred"
            raise ValueError(
                f"{name} holds the label {counted.classes[strays[0]]}, which is not among the "
                f"classes {classes}. Add it to labels, or leave out rows by their true label with "
                "ignore."
            )
        classes = joined([classes, extra], names)
    counts = rearranged(counted.counts, positions_in(counted.classes, classes, names))
    return counted._replace(classes=classes, counts=counts)
