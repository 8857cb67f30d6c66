"""The points of each curve and the area under it, from the counts at every threshold.

The functions that give points overwrite their counts, because allocating new arrays would take
longer than the arithmetic.
"""

from collections.abc import Callable

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._scores.counting import Sweep
from foldwise._scores.measures import roc_auc
from foldwise._scores.tiers import Tiers
from foldwise._threads import for_chunks
from foldwise._tuning.scores import THRESHOLD_GRAIN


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


def roc_area(tiers: Tiers, n_negative: float, n_positive: float, max_fpr: float) -> float:
    """The area up to `max_fpr`, rescaled as McClish does so that chance is 0.5 and the best 1."""
    _, _, positives, negatives, _ = tiers
    n_negative, n_positive = _or_nan(n_negative), _or_nan(n_positive)
    if n_negative > 0 > negatives.min():
        raise ValueError(
            "x is neither increasing nor decreasing: negative values of sample_weight turn the ROC "
            "curve back on itself."
        )
    if max_fpr == 1:
        return roc_auc(tiers).values.item() if n_negative > 0 < n_positive else np.nan
    if np.isnan(n_negative):
        raise ValueError(
            "At least 2 points are needed to compute area under curve, but sample_weight leaves "
            "the negative rows no weight."
        )
    fpr = negatives.cumsum() / n_negative
    last = min(int(fpr.searchsorted(max_fpr, "right")), len(fpr) - 1)
    rises, widths = positives[: last + 1] / n_positive, negatives[: last + 1] / n_negative
    # Of the tier that reaches past max_fpr, only the part before it counts.
    share = (max_fpr - (fpr[last - 1] if last else 0)) / widths[last] if widths[last] else 0
    rises[last] *= share
    widths[last] *= share
    area = float((widths * (rises.cumsum() - rises / 2)).sum())
    chance = max_fpr**2 / 2
    return (1 + (area - chance) / (max_fpr - chance)) / 2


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

    for_chunks(mark, len(inner), THRESHOLD_GRAIN)
    (kept,) = is_kept.nonzero()
    fps, tps = fps.take(kept), tps.take(kept)
    kept -= 1
    return Sweep(fps, tps, thresholds.take(kept[1:]))
