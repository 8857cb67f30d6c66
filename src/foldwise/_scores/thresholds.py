"""The confusion counts of a binary classifier at every threshold of its scores."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from foldwise._confusion.stack import ConfusionStack
from foldwise._inputs.arrays import Array, check_same_length
from foldwise._inputs.labels.truth import Truth, as_truth
from foldwise._inputs.numeric.scores import as_score_weights, as_scores, one_per_row
from foldwise._inputs.numeric.weights import sum_dtype
from foldwise._kernels import _ranking
from foldwise._scores.ranking import rank
from foldwise._threads import for_chunks

# Small enough that a formula's temporaries stay in the cache.
FORMULA_GRAIN = 32_000


class Sweep(NamedTuple):
    """False and true positives as the threshold falls through the distinct scores.

    The counts have one item more than `thresholds`: they start at zero, above every score.
    """

    fps: Array
    tps: Array
    thresholds: Array

    def outcomes(self, start: int, stop: int) -> tuple[Array, Array, Array, Array]:
        """TN, FP, FN and TP at these thresholds."""
        fps, tps = self.fps[start + 1 : stop + 1], self.tps[start + 1 : stop + 1]
        return self.fps[-1] - fps, fps, self.tps[-1] - tps, tps


def confusion_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
) -> ConfusionStack:
    """The confusion matrix of predicting positive where `y_score >= threshold`, at each threshold.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        Two classes. For one class against the rest, pass `y_true == label`.
    y_score : array-like of shape (n_rows,)
        Finite numbers, higher for the positive class. They are ranked in their own dtype.
    pos_label : optional
        The positive class. It is 1 by default if the labels are 0 and 1, or -1 and 1.
    sample_weight : array-like of shape (n_rows,), optional
        What each row counts for. A row of weight zero gives no threshold.

    Returns
    -------
    ConfusionStack
        Its keys are the distinct scores, highest first, and its labels are the negative class
        and then the positive one.

    Examples
    --------
    >>> import foldwise as fw
    >>> stack = fw.confusion_at_thresholds([0, 1, 0, 1, 1], [0.1, 0.4, 0.5, 0.7, 0.9])
    >>> float(stack.keys[stack.f1(1).argmax()])
    0.4
    """
    truth, scores, weights = read_binary(y_true, y_score, sample_weight)
    labels, position = _negative_and_positive(truth, pos_label)
    counts = sweep(truth.rows_of(position), scores, weights, sum_dtype(weights))
    tables = np.empty((len(counts.thresholds), 4), counts.fps.dtype)

    def fill(start: int, stop: int) -> None:
        for cell, outcome in enumerate(counts.outcomes(start, stop)):
            tables[start:stop, cell] = outcome

    for_chunks(fill, len(tables), FORMULA_GRAIN)
    weighted = weights is not None
    return ConfusionStack._adopt(tables.reshape(-1, 2, 2), labels, counts.thresholds, weighted)


def sweep(
    is_positive: Array, scores: Array, weights: Array | None, dtype: type = np.float64
) -> Sweep:
    ranking = rank(is_positive, scores, weights)
    sides = ranking.from_zero, ranking.below_zero
    sizes = [_ranking.distinct(side.words) for side in sides]
    thresholds = np.empty(sum(sizes), ranking.score_dtype)
    fps: Array = np.empty(len(thresholds) + 1, dtype)
    tps = np.empty_like(fps)
    fps[0] = tps[0] = start = 0
    for side, size, below_zero in zip(sides, sizes, (False, True), strict=True):
        if size:
            stop = start + size
            _ranking.accumulate(
                side.words,
                None if side.weights is None else np.asarray(side.weights, dtype),
                below_zero,
                thresholds[start:stop],
                fps[start : stop + 1],
                tps[start : stop + 1],
            )
            start = stop
    return Sweep(fps, tps, ranking.restore(thresholds))


def read_binary(y_true: Any, y_score: Any, sample_weight: Any) -> tuple[Truth, Array, Array | None]:
    """One label, one score and perhaps one weight for each row."""
    truth = as_truth(y_true)
    if not isinstance(truth, Truth):
        raise ValueError(
            f"multilabel-indicator format is not supported: y_true has shape {truth.shape}. "
            "Pass one column at a time."
        )
    scores = one_per_row(as_scores(y_score))
    n_rows = check_same_length(y_true=truth.keys, y_score=scores, sample_weight=sample_weight)
    return truth, scores, as_score_weights(sample_weight, n_rows)


def _negative_and_positive(truth: Truth, pos_label: Any) -> tuple[Array, int | None]:
    """Both labels, even if one has no rows, and the positive one's position in `truth`."""
    classes = truth.classes
    if len(classes) > 2:
        raise ValueError(
            f"y_true has {len(classes)} classes, but a threshold tells only two apart. To set one "
            "against the rest, pass y_true == label."
        )
    position = truth.position(pos_label)
    if len(classes) == 1:
        if not truth.is_self_explanatory():
            raise ValueError(
                f"y_true holds only {classes.tolist()}, so its two classes are unknown. Pass "
                "y_true == pos_label."
            )
        classes = np.array([-1 if -1 in (classes[0], pos_label) else 0, 1]).astype(classes.dtype)
    positive = truth._replace(classes=classes).position(pos_label)
    if positive is None:
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels {classes.tolist()}.")
    return classes[[1 - positive, positive]], position
