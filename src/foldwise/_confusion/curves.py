"""The points of each curve and the area under it, from the counts at every threshold."""

from operator import add

import numpy as np

from foldwise._confusion.ranking import GRAIN, rank
from foldwise._confusion.thresholds import FORMULA_GRAIN, Sweep
from foldwise._inputs.arrays import Array
from foldwise._kernels import rank as kernel
from foldwise._threads import reduce_chunks


def roc_points(counts: Sweep, drop_intermediate: bool) -> tuple[Array, Array, Array]:
    """The rates of a class without weight are NaN."""
    if drop_intermediate:
        counts = _keeping(counts, _bends(counts.fps[1:]) | _bends(counts.tps[1:]))
    return _shares(counts.fps), _shares(counts.tps), _from_infinity(counts.thresholds)


def precision_recall_points(counts: Sweep, drop_intermediate: bool) -> tuple[Array, Array, Array]:
    """By ascending threshold. Without positives, recall is 1."""
    if drop_intermediate:
        counts = _keeping(counts, _ends_a_level(counts.tps[1:]))
    fps, tps = counts.fps[:0:-1], counts.tps[:0:-1]
    precision, recall = np.empty(len(tps) + 1), np.empty(len(tps) + 1)
    _precision(fps, tps, out=precision[:-1])
    if tps[0]:
        np.divide(tps, tps[0], out=recall[:-1])
    else:
        recall[:-1] = 1
    precision[-1], recall[-1] = 1, 0
    return precision, recall, counts.thresholds[::-1]


def det_points(counts: Sweep, drop_intermediate: bool) -> tuple[Array, Array, Array]:
    """By ascending threshold, from the last without a miss to the first without a false alarm."""
    fps, tps, thresholds = counts.fps, counts.tps, _from_infinity(counts.thresholds)
    if drop_intermediate:
        kept = _with_both_ends(_ends_a_level(tps), len(tps))
        fps, tps, thresholds = fps[kept], tps[kept], thresholds[kept]
    span = slice(max(fps.searchsorted(0.0, "right") - 1, 0), tps.searchsorted(tps[-1]) + 1)
    misses = tps[-1] - tps[span][::-1]
    misses /= tps[-1]
    return fps[span][::-1] / fps[-1], misses, thresholds[span][::-1]


def concordance(is_positive: Array, scores: Array) -> float:
    """The unweighted ROC area, as the exact share of pairs that the positive row wins."""
    ranking = rank(is_positive, scores, None)
    upper, lower = ranking.from_zero.words, ranking.below_zero.words
    n_rows, positives, half_wins = _merge_pairs(_count_pairs(upper), _count_pairs(lower))
    return half_wins / (2 * positives * (n_rows - positives))


def roc_area(counts: Sweep, max_fpr: float) -> float:
    """The area up to `max_fpr`, rescaled as McClish does so that chance is 0.5 and the best 1."""
    fps, tps = counts.fps, counts.tps
    n_negative, n_positive = (total if total > 0 else np.nan for total in (fps[-1], tps[-1]))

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

    if not tps[-1]:  # Recall is then 1 from the first threshold on.
        return max(0.0, float(_precision(fps[1:2], tps[1:2])[0]))
    return max(0.0, reduce_chunks(steps, add, len(tps) - 1, FORMULA_GRAIN) / float(tps[-1]))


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
        return len(chunk), *kernel.pairs(chunk)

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


def _shares(totals: Array) -> Array:
    shares: Array = totals / (totals[-1] if totals[-1] > 0 else np.nan)
    return shares


def _from_infinity(thresholds: Array) -> Array:
    return np.concatenate(([np.inf], thresholds), dtype=np.float64, casting="unsafe")


def _bends(totals: Array) -> Array:
    """For each inner point, whether the steps before and after it differ."""
    steps = totals[1:] - totals[:-1]
    return np.asarray(steps[1:] != steps[:-1])


def _ends_a_level(totals: Array) -> Array:
    """For each inner point, whether it differs from either neighbour."""
    changes = totals[1:] != totals[:-1]
    return np.asarray(changes[1:] | changes[:-1])


def _with_both_ends(is_inner_kept: Array, n_points: int) -> Array:
    is_kept = np.ones(n_points, bool)
    is_kept[1:-1] = is_inner_kept
    return is_kept.nonzero()[0]


def _keeping(counts: Sweep, is_inner_kept: Array) -> Sweep:
    kept = _with_both_ends(is_inner_kept, len(counts.thresholds))
    slots = np.concatenate(([0], kept + 1))
    return Sweep(counts.fps[slots], counts.tps[slots], counts.thresholds[kept])
