"""The points of each curve and the area under it, from the counts at every threshold.

The functions that give points use up their counts, as fresh memory costs more than the arithmetic.
"""

from collections.abc import Callable
from operator import add

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._kernels import _ranking
from foldwise._scores.ranking import GRAIN, rank
from foldwise._scores.thresholds import FORMULA_GRAIN, Sweep
from foldwise._threads import for_chunks, reduce_chunks


def roc_points(counts: Sweep, drop_intermediate: bool) -> tuple[Array, Array, Array]:
    """The rates of a class without weight are NaN."""
    fps, tps, thresholds = _thinned(counts, _bends, 1) if drop_intermediate else counts
    for totals in fps, tps:
        totals /= _or_nan(totals[-1])
    return fps, tps, _from_infinity(thresholds)


def precision_recall_points(counts: Sweep, drop_intermediate: bool) -> tuple[Array, Array, Array]:
    """By ascending threshold. Without positives, recall is 1."""
    fps, tps, thresholds = _thinned(counts, _ends_a_level, 1) if drop_intermediate else counts
    precision, recall = np.empty_like(tps), fps
    _precision(fps[:0:-1], tps[:0:-1], out=precision[:-1])
    if tps[-1]:
        np.divide(tps[:0:-1], tps[-1], out=recall[:-1])
    else:
        recall[:-1] = 1
    precision[-1], recall[-1] = 1, 0
    return precision, recall, thresholds[::-1]


def det_points(counts: Sweep, drop_intermediate: bool) -> tuple[Array, Array, Array]:
    """By ascending threshold, from the last without a miss to the first without a false alarm."""
    fps, tps, thresholds = _thinned(counts, _ends_a_level, 0) if drop_intermediate else counts
    span = slice(max(fps.searchsorted(0.0, "right") - 1, 0), tps.searchsorted(tps[-1]) + 1)
    misses = tps[-1] - tps[span][::-1]
    misses /= tps[-1]
    return fps[span][::-1] / fps[-1], misses, _from_infinity(thresholds)[span][::-1]


def concordance(is_positive: Array, scores: Array) -> float:
    """The unweighted ROC area, as the exact share of pairs that the positive row wins."""
    ranking = rank(is_positive, scores, None)
    upper, lower = ranking.from_zero.words, ranking.below_zero.words
    n_rows, positives, half_wins = _merge_pairs(_count_pairs(upper), _count_pairs(lower))
    return half_wins / (2 * positives * (n_rows - positives))


def roc_area(counts: Sweep, max_fpr: float) -> float:
    """The area up to `max_fpr`, rescaled as McClish does so that chance is 0.5 and the best 1."""
    fps, tps = counts.fps, counts.tps
    n_negative, n_positive = _or_nan(fps[-1]), _or_nan(tps[-1])

    def trapezoids(start: int, stop: int) -> float:
        fpr, tpr = fps[start : stop + 1] / n_negative, tps[start : stop + 1] / n_positive
        widths = fpr[1:] - fpr[:-1]
        if widths.min() < 0:
            raise ValueError(
                "x is neither increasing nor decreasing: negative values of sample_weight turn "
                "the ROC curve back on itself."
            )
        return float((widths * (tpr[1:] + tpr[:-1])).sum()) / 2

    if max_fpr == 1:
        return float(reduce_chunks(trapezoids, add, len(fps) - 1, FORMULA_GRAIN))
    if np.isnan(n_negative):
        raise ValueError(
            "At least 2 points are needed to compute area under curve, but sample_weight leaves "
            "the negative rows no weight."
        )
    last = int((fps / n_negative).searchsorted(max_fpr, "right")) - 1
    area = reduce_chunks(trapezoids, add, last, FORMULA_GRAIN) if last else 0.0
    fpr, tpr = fps[last : last + 2] / n_negative, tps[last : last + 2] / n_positive
    area += float((max_fpr - fpr[0]) * (tpr[0] + np.interp(max_fpr, fpr, tpr))) / 2
    chance = max_fpr**2 / 2
    return (1 + (area - chance) / (max_fpr - chance)) / 2


def average_precision(counts: Sweep) -> float:
    """Precision at each threshold, weighted by the recall that the threshold gains."""
    fps, tps = counts.fps, counts.tps

    def steps(start: int, stop: int) -> float:
        reached = slice(start + 1, stop + 1)
        gains = tps[reached] - tps[start:stop]
        return float((gains * _precision(fps[reached], tps[reached])).sum())

    total = reduce_chunks(steps, add, len(tps) - 1, FORMULA_GRAIN)
    if not tps[-1]:  # Recall is then 1 from the first threshold on.
        return max(0.0, float(_precision(fps[1:2], tps[1:2])[0]))
    return max(0.0, total / float(tps[-1]))


def support(present: Array, weights: Array | None) -> Array:
    """The total weight of each label's positive rows."""
    if weights is None:
        return np.array([np.count_nonzero(column) for column in present.T])
    return np.array([(weights * column).sum(dtype=np.float64) for column in present.T])


def mean(areas: Array, weights: Array | None) -> float:
    """An undefined area does not spoil the mean if it has no weight."""
    if weights is None:
        return float(areas.mean())
    return float(np.average(np.where(weights == 0, 0, areas), weights=weights.astype(np.float64)))


def _count_pairs(words: Array) -> tuple[int, int, int]:
    def start_of_tie(row: int) -> int:
        return int(words.searchsorted(words[row] >> 1 << 1)) if 0 < row < len(words) else row

    def count_chunk(start: int, stop: int) -> tuple[int, int, int]:
        chunk = words[start_of_tie(start) : start_of_tie(stop)]
        return len(chunk), *_ranking.pairs(chunk)

    return reduce_chunks(count_chunk, _merge_pairs, len(words), GRAIN)


def _merge_pairs(above: tuple[int, int, int], below: tuple[int, int, int]) -> tuple[int, int, int]:
    """Each holds its rows, its positive rows and their half wins."""
    across = 2 * above[1] * (below[0] - below[1])
    return above[0] + below[0], above[1] + below[1], above[2] + below[2] + across


def _precision(fps: Array, tps: Array, out: Array | None = None) -> Array:
    predicted: Array = np.add(tps, fps, out=out)
    cancelled = predicted == 0
    np.divide(tps, predicted, out=predicted)
    predicted[cancelled] = 0
    return predicted


def _or_nan(total: float) -> float:
    return total if total > 0 else np.nan


def _from_infinity(thresholds: Array) -> Array:
    return np.concatenate(([np.inf], thresholds), dtype=np.float64, casting="unsafe")


def _bends(fps: Array, tps: Array) -> Array:
    """For each inner point, whether the steps before and after it differ."""
    across, up = fps[1:] - fps[:-1], tps[1:] - tps[:-1]
    return np.asarray((across[1:] != across[:-1]) | (up[1:] != up[:-1]))


def _ends_a_level(fps: Array, tps: Array) -> Array:
    """For each inner point, whether its true positives differ from either neighbour's."""
    changes = tps[1:] != tps[:-1]
    return np.asarray(changes[1:] | changes[:-1])


def _thinned(counts: Sweep, matters: Callable[[Array, Array], Array], first: int) -> Sweep:
    """Drop the points between the `first` and the last that do not matter."""
    fps, tps, thresholds = counts
    is_kept = np.ones(len(fps), bool)
    inner = is_kept[first + 1 : -1]

    def mark(start: int, stop: int) -> None:
        with_neighbours = slice(first + start, first + stop + 2)
        inner[start:stop] = matters(fps[with_neighbours], tps[with_neighbours])

    for_chunks(mark, len(inner), FORMULA_GRAIN)
    (kept,) = is_kept.nonzero()
    fps, tps = fps.take(kept), tps.take(kept)
    kept -= 1
    return Sweep(fps, tps, thresholds.take(kept[1:]))
