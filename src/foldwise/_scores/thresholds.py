"""The confusion counts of a binary classifier at every threshold of its scores."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foldwise._confusion.stack import ConfusionStack
from foldwise._inputs.arrays import Array, check_same_length
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.truth import (
    are_self_explanatory,
    as_truth,
    positive_code,
    positive_rows,
)
from foldwise._inputs.numeric.scores import as_score_weights, as_scores, one_per_row
from foldwise._inputs.numeric.weights import sum_dtype
from foldwise._scores.counting import Rows, sweep
from foldwise._threads import for_chunks
from foldwise._tuning.scores import THRESHOLD_GRAIN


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
    labels = _negative_and_positive(truth.classes, pos_label)
    counts = sweep(Rows(positive_rows(truth, pos_label), scores, weights), sum_dtype(weights))
    matrices = np.empty((len(counts.thresholds), 4), counts.fps.dtype)

    def fill(start: int, stop: int) -> None:
        for cell, outcome in enumerate(counts.outcomes(start, stop)):
            matrices[start:stop, cell] = outcome

    for_chunks(fill, len(matrices), THRESHOLD_GRAIN)
    return ConfusionStack._adopt(
        matrices.reshape(-1, 2, 2),
        labels,
        counts.thresholds,
        weights is not None,
        kind="thresholds",
    )


def read_binary(
    y_true: Any, y_score: Any, sample_weight: Any
) -> tuple[Labels, Array, Array | None]:
    """One label, one score and perhaps one weight for each row."""
    truth = as_truth(y_true)
    if not isinstance(truth, Labels):
        raise ValueError(
            f"multilabel-indicator format is not supported: y_true has shape {truth.shape}. "
            "Pass one column at a time, or use foldwise.score_counts_by_label."
        )
    scores = one_per_row(as_scores(y_score))
    n_rows = check_same_length(y_true=truth, y_score=scores, sample_weight=sample_weight)
    return truth, scores, as_score_weights(sample_weight, n_rows)


def _negative_and_positive(classes: Array, pos_label: Any) -> Array:
    """Both labels, even if one has no rows."""
    if len(classes) > 2:
        raise ValueError(
            f"y_true has {len(classes)} classes, but a threshold tells only two apart. To set one "
            "against the rest, pass y_true == label."
        )
    if len(classes) == 1:
        if not are_self_explanatory(classes):
            raise ValueError(
                f"y_true holds only {classes.tolist()}, so its two classes are unknown. Pass "
                "y_true == pos_label."
            )
        classes = np.array([-1 if -1 in (classes[0], pos_label) else 0, 1]).astype(classes.dtype)
    positive = positive_code(classes, pos_label)
    if positive is None:
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels {classes.tolist()}.")
    return classes[[1 - positive, positive]]
