"""The search for the threshold at which a metric is best, or a cost least."""

from collections.abc import Callable
from math import inf
from typing import Any, TypeAlias

import numpy as np

from foldwise._confusion import metrics
from foldwise._inputs.arrays import Array, as_array, as_reals
from foldwise._kernels import _formulas, _tiers
from foldwise._scores.measures import Measure, ratio
from foldwise._scores.tiers import Tiers, reduce_between
from foldwise._threads import for_chunks
from foldwise._tuning.scores import THRESHOLD_GRAIN

# From false positives, true positives, all negatives and all positives to a number of about 1 at
# most, which is higher for a better threshold.
Merit: TypeAlias = Callable[[Array, Array, Array, Array], Array]

# Merits that should be equal, such as three errors at 0.1 and one at 0.3, may differ by rounding.
_ROUNDING = 8 * np.finfo(float).eps


def merit_of_metric(name: str) -> Merit:
    if name not in metrics.RATES and name not in metrics.OVERALL:
        raise ValueError(
            f"metric must be one of {[*metrics.OVERALL, *metrics.RATES]}, got {name!r}."
        )
    rate = metrics.RATES.get(name)
    counts_errors = name == "error_rate" if rate is None else rate.worst == 1

    def merit(fps: Array, tps: Array, negatives: Array, positives: Array) -> Array:
        counts = np.stack([negatives - fps, fps, positives - tps, tps], axis=1).reshape(-1, 2, 2)
        outcomes = _formulas.outcomes_of(counts)
        if rate is None:
            values = metrics.OVERALL[name](outcomes)
        else:
            values = metrics.rate(rate, None, outcomes)[:, 1]
        return np.where(np.isnan(values), 0, 1 - values if counts_errors else values)

    return merit


def merit_of_costs(costs: Any) -> Merit:
    prices = as_reals(as_array(costs, "costs"), "costs").astype(np.float64)
    if prices.shape != (2,) or not (prices.min() >= 0 and 0 < prices.max() < inf):
        raise ValueError(
            "costs must be two finite numbers, neither negative and not both zero: the cost of a "
            f"false positive and that of a false negative. Got {costs!r}."
        )
    alarm, miss = prices / prices.max()

    def merit(fps: Array, tps: Array, negatives: Array, positives: Array) -> Array:
        # The unit is the cost of the better of flagging everybody and nobody, unless that is free.
        plain = np.sort(np.abs([alarm * negatives, miss * positives]), axis=0)
        unit = np.where(plain[0] > 0, plain[0], plain[1])
        return np.nan_to_num(ratio(-(alarm * fps + miss * (positives - tps)), unit), neginf=-inf)

    return merit


def best_tiers(tiers: Tiers, merit: Merit) -> Measure:
    """For each segment, the first tier at whose score `merit` is highest, or -1 to flag nobody."""
    offsets, is_merged = tiers.offsets, tiers.is_merged()
    tps, fps = tiers.positives.copy(), tiers.negatives.copy()
    _tiers.accumulate(offsets, tps, fps)
    sizes = np.diff(offsets)
    nobody = np.zeros(tiers.n_segments, tps.dtype)
    negatives, positives = nobody.copy(), nobody.copy()
    last = offsets[1:][sizes > 0] - 1
    negatives[sizes > 0], positives[sizes > 0] = fps[last], tps[last]
    merits = np.empty(len(tps))
    at_best = merits if is_merged is None else np.empty(len(tps))

    def judge(start: int, stop: int) -> None:
        at = slice(start, stop)
        first, final = offsets.searchsorted([start, stop - 1], "right") - 1
        lengths = np.diff(offsets[first : final + 2].clip(start, stop))
        totals = [side[first : final + 1].repeat(lengths) for side in (negatives, positives)]
        merits[at] = merit(fps[at], tps[at], *totals)
        if is_merged is not None:  # A threshold inside a tier might flag its positive rows alone.
            at_best[at] = merit(fps[at] - tiers.negatives[at] * is_merged[at], tps[at], *totals)

    if len(tps):
        for_chunks(judge, len(tps), THRESHOLD_GRAIN)
    unflagged = merit(nobody, nobody, negatives, positives)
    best = np.maximum(reduce_between(np.maximum, merits, offsets, -inf), unflagged)
    good_enough = best - _ROUNDING
    candidates = np.append(np.flatnonzero(merits >= good_enough.repeat(sizes)), -1)
    chosen = candidates[candidates[:-1].searchsorted(offsets[:-1])]
    doubt = reduce_between(np.maximum, at_best, offsets, -inf) - best
    return Measure(np.where(unflagged >= good_enough, -1, chosen), doubt)
