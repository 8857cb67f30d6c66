"""Intervals from `ScoreCounts` and `ScoreStack`, whose rows are taken to be independent."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._losses.sums import Losses
from foldwise._scores.tiers import Tiers
from foldwise._tuning.uncertainty import MIN_CLASS_ROWS
from foldwise._uncertainty import refusals
from foldwise._uncertainty.areas import AREAS, tiers_influence
from foldwise._uncertainty.bounds import Influence, Unseen, bounds, ratio
from foldwise._uncertainty.means import LOSSES, loss_range
from foldwise._uncertainty.scores import INSTEAD_OF_AN_AREA


def score_interval(counts: Any, metric: str, level: float) -> tuple[Any, Any]:
    """The bounds for a `ScoreCounts`, or for each key of a `ScoreStack`."""
    if metric not in AREAS and metric not in LOSSES:
        raise ValueError(f"metric must be one of {[*AREAS, *LOSSES]}, got {metric!r}.")
    refusals.check_level(level)
    tiers: Tiers = counts._tiers
    value = getattr(counts, metric)()  # This refuses what merging has blurred.
    values = np.atleast_1d(value)
    is_void = np.isnan(values)
    if metric in LOSSES:
        influence = _loss_influence(metric, tiers, values)
    else:
        is_small = np.array(tiers.totals()[::-1]) < MIN_CLASS_ROWS
        if not np.ndim(value) and is_small.any():
            small = np.asarray(counts.labels)[is_small[:, 0]]
            raise refusals.small_classes(small, MIN_CLASS_ROWS, INSTEAD_OF_AN_AREA)
        influence, is_void = tiers_influence(metric, tiers), is_void | is_small.any(axis=0)
    low, high = np.where(is_void, np.nan, bounds(influence, level))
    low, high = np.minimum(low, values), np.maximum(high, values)
    return (low, high) if np.ndim(value) else (low.item(), high.item())


def _loss_influence(metric: str, tiers: Tiers, means: Array) -> Influence:
    """Rows whose scores were merged count at the worse end of their range, which errs wide."""
    slots = np.arange(len(means)).repeat(np.diff(tiers.offsets))
    losses = np.zeros((2, len(slots)))
    for side, scores in enumerate([tiers.highest, tiers.scores] if len(slots) else []):
        truth = np.broadcast_to(bool(side), len(slots))
        Losses(LOSSES[metric], truth, scores).total(out=losses[side])
    rows = np.add(*tiers.totals(), dtype=np.float64)
    excess, limits = loss_range(metric, means)
    unseen = np.array([means / (rows + 1), excess / (rows + 1), 0 * rows, rows, rows])
    return Influence(
        means,
        ((losses - means[slots]) * ratio(1, np.sqrt(rows * (rows - 1)))[slots]).ravel(),
        Unseen(*unseen[..., np.newaxis]),
        rows,
        slots=np.tile(slots, 2),
        repeats=np.concatenate([tiers.negatives, tiers.positives], dtype=np.float64),
        limits=limits,
        counts_rows=True,
    )
