"""The confusion counts of a binary classifier at every threshold of its scores."""

from typing import Any, NamedTuple

import numpy as np

from foldwise._confusion.ranking import rank
from foldwise._inputs.arrays import Array, check_same_length
from foldwise._inputs.scores import as_score_weights, as_scores, one_per_row
from foldwise._inputs.truth import Truth, as_truth
from foldwise._kernels import rank as kernel


class Sweep(NamedTuple):
    """False and true positives as the threshold falls through the distinct scores.

    The counts have one item more than `thresholds`: they start at zero, above every score.
    """

    fps: Array
    tps: Array
    thresholds: Array


def sweep(
    is_positive: Array, scores: Array, weights: Array | None, dtype: type = np.float64
) -> Sweep:
    ranking = rank(is_positive, scores, weights)
    sides = slice(ranking.split), slice(ranking.split, None)
    sizes = [kernel.distinct(ranking.words[side]) for side in sides]
    thresholds = np.empty(sum(sizes), ranking.score_dtype)
    fps: Array = np.empty(len(thresholds) + 1, dtype)
    tps = np.empty_like(fps)
    fps[0] = tps[0] = start = 0
    for side, size, below_zero in zip(sides, sizes, (False, True), strict=True):
        if size:
            stop = start + size
            kernel.accumulate(
                ranking.words[side],
                None if weights is None else np.asarray(ranking.weights, dtype)[side],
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
    n_rows = check_same_length(y_true=truth.keys, y_score=scores)
    return truth, scores, as_score_weights(sample_weight, n_rows)
