"""The metrics of tiers, with a value for each segment and how far merging may have moved it."""

from typing import Literal, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, clean
from foldwise._kernels import _tiers
from foldwise._losses import total_of_counts
from foldwise._scores.tiers import Tiers, sums_between

# An answer that merged scores could have moved by more than this is refused.
TOLERANCE = 0.001


class Measure(NamedTuple):
    """Values that are NaN where they are undefined, and how far each may be from the exact one."""

    values: Array
    doubt: Array | float = 0.0

    def is_sure(self) -> Array:
        return np.asarray(~np.greater(self.doubt, TOLERANCE))


def ratio(above: Array, below: Array) -> Array:
    """The quotient, or NaN where `below` is zero."""
    quotient: Array = above / np.where(below == 0, np.nan, below)
    return quotient


def roc_auc_with_bounds(tiers: Tiers) -> Array:
    """Three rows: the area, and the least and the most that it was before any merging."""
    offsets, _, positives, negatives, _ = tiers
    return _tiers.roc_areas(offsets, positives, negatives, tiers.is_merged())


def roc_auc(tiers: Tiers) -> Measure:
    return _bounded(roc_auc_with_bounds(tiers), tiers)


def average_precision(tiers: Tiers) -> Measure:
    offsets, _, positives, negatives, _ = tiers
    found = _tiers.average_precisions(offsets, positives, negatives, tiers.is_merged())
    return _bounded(found, tiers)


def _bounded(with_bounds: Array, tiers: Tiers) -> Measure:
    values = with_bounds[0].copy()
    return Measure(values, 0.0 if tiers.merged is None else abs(with_bounds - values).max(axis=0))


def are_probabilities(tiers: Tiers) -> Array:
    """Whether all the scores of each segment lie from 0 to 1."""
    starts, stops = tiers.offsets[:-1], tiers.offsets[1:]
    is_empty: Array = starts == stops
    if tiers.scores.dtype.kind in "mM" or not len(tiers.scores):
        return is_empty
    highest, lowest = tiers.highest.take(starts, mode="clip"), tiers.scores[stops - 1]
    return np.asarray(is_empty | ((lowest >= 0) & (highest <= 1)))


def as_probabilities(tiers: Tiers) -> tuple[Array, Tiers]:
    """Which segments hold probabilities, and the tiers with the others' left out."""
    is_kept = are_probabilities(tiers)
    if is_kept.all():
        return is_kept, tiers
    offsets, *columns, merged = tiers
    sizes = np.diff(offsets)
    rows = is_kept.repeat(sizes)
    scores, positives, negatives = (column[rows] for column in columns)
    merged = merged and merged._replace(highest=merged.highest[rows])
    return is_kept, Tiers(
        np.append(0, (sizes * is_kept).cumsum()), scores, positives, negatives, merged
    )


def loss_sums(loss: Literal["log", "brier"], tiers: Tiers) -> Array:
    offsets, scores, positives, negatives, merged = tiers
    if merged is not None:
        return merged.log_losses if loss == "log" else merged.brier_losses
    if not len(scores):
        return np.zeros(tiers.n_segments)
    if tiers.n_segments == 1:
        return np.array([total_of_counts(loss, scores, positives, negatives)])
    return np.asarray(total_of_counts(loss, scores, positives, negatives, offsets))


def mean_loss(loss: Literal["log", "brier"], tiers: Tiers) -> Measure:
    return Measure(ratio(loss_sums(loss, tiers), np.add(*tiers.totals())))


class Strays(NamedTuple):
    """By segment and by bin, what merged tiers leave open.

    A tier counts in the bin of its lowest score, and at the middle of its scores.
    """

    slack: Array  # How far a bin's sum of scores may be off.
    positives: Array  # The rows of a tier that reaches into the next bin.
    negatives: Array


class Bins(NamedTuple):
    """Sums by segment and by bin of scores, lowest bin first."""

    scores: Array
    positives: Array
    rows: Array
    strays: Strays | None

    def calibration(self) -> Measure:
        """The mean score and the share of positive rows, on a leading axis."""
        values = ratio(np.array([self.scores, self.positives]), self.rows)
        if self.strays is None:
            return Measure(values)
        (_, shares), (slack, *leaving) = values, self.strays
        staying, staying_positives = (
            self.rows - sum(leaving),
            self.positives - self.strays.positives,
        )
        # A bin may lose its own strays, and gain those of the bin below.
        up, down = (rows + np.pad(rows[:, :-1], [(0, 0), (1, 0)]) for rows in leaving)
        doubts = [
            ratio(staying_positives + up, staying + up) - shares,
            shares - ratio(staying_positives, staying + down),
            ratio(slack + (up + down) / self.rows.shape[1], staying + up + down),
            ratio(up + down, self.rows.sum(axis=1, keepdims=True)),
            (staying <= 0) & (up + down > 0),  # Even whether the bin has rows is unknown.
        ]
        return Measure(values, np.fmax.reduce(doubts))

    def calibration_error(self) -> Measure:
        total = self.rows.sum(axis=1)
        values = ratio(np.abs(self.positives - self.scores).sum(axis=1), total)
        if self.strays is None:
            return Measure(values)
        # A row that changes bins takes its |label - score| out of one sum and into another. That
        # distance is taken at the bins' edge, and twice the slack covers the rest of it.
        slack, positives, negatives = self.strays
        upper_edges = np.linspace(0, 1, self.rows.shape[1] + 1)[1:]
        moved = positives * (1 - upper_edges) + negatives * upper_edges + 2 * slack
        return Measure(values, ratio((2 * moved + slack).sum(axis=1), total))


def binned(tiers: Tiers, n_bins: int) -> Bins:
    """A score on an edge belongs to the lower bin, as in scikit-learn's `calibration_curve`."""
    _, scores, positives, negatives, merged = tiers
    inner_edges = np.arange(n_bins - 1, 0, -1) * (1 / n_bins)  # These are np.linspace's numbers.
    starts = tiers.cuts(lambda found: found > inner_edges, n_bins - 1)
    edges = np.concatenate([starts.ravel(), [len(scores)]])

    def sums(values: Array) -> Array:
        floats = clean(values, np.float32 if values.dtype.char in "ef" else np.float64)
        found = _tiers.score_sums(edges, positives, negatives, floats)
        return found.reshape(3, *starts.shape)[..., ::-1]

    total, positive, rows = sums(scores)
    strays = None
    if merged is not None and len(scores):
        at_most, _, _ = sums(merged.highest)
        first = np.minimum(starts[:, ::-1], len(scores) - 1)
        is_cut = (merged.highest[first] > np.append(inner_edges[::-1], 1)) & (rows != 0)
        strays = Strays((at_most - total) / 2, positives[first] * is_cut, negatives[first] * is_cut)
        total = (at_most + total) / 2
    return Bins(total, positive, rows.astype(positives.dtype), strays)


def matrices(tiers: Tiers, thresholds: Array) -> Measure:
    """The counts of `score >= threshold`, by segment and by threshold.

    Thresholds descend along their last axis. An axis before it gives each segment its own.
    """
    _, scores, positives, negatives, merged = tiers
    starts = tiers.cuts(lambda found: found >= thresholds, thresholds.shape[-1])
    edges = np.append(starts, len(scores))
    counts = np.empty((tiers.n_segments, thresholds.shape[-1], 2, 2), positives.dtype)
    for label, weights in enumerate((negatives, positives)):
        between = sums_between(weights, edges).reshape(starts.shape)
        counts[..., label, 0] = between[:, :0:-1].cumsum(axis=1)[:, ::-1]
        counts[..., label, 1] = between[:, :-1].cumsum(axis=1)
    if merged is None:
        return Measure(counts)

    # The first tier that was not flagged may hold scores on both sides of the threshold.
    first = np.minimum(starts[:, 1:], len(scores) - 1)
    is_cut = (starts[:, 1:] < tiers.offsets[1:, np.newaxis]) & (merged.highest[first] >= thresholds)
    doubts = []
    for label, weights in enumerate((negatives, positives)):
        flagged = counts.copy()
        flagged[..., label, :] += (weights[first] * is_cut)[..., np.newaxis] * [-1, 1]
        for axis in -1, -2:  # The rates by true class, and those by predicted class.
            rates = [ratio(c, c.sum(axis=axis, keepdims=True)) for c in (counts, flagged)]
            moved = np.where(np.isnan(rates[0]) != np.isnan(rates[1]), 1, abs(rates[0] - rates[1]))
            doubts.append(np.fmax.reduce(moved, axis=(-1, -2)))
    return Measure(counts, np.fmax.reduce(doubts))


def summary(tiers: Tiers) -> dict[str, Array]:
    """The columns of a report, with NaN for an answer that its method would refuse."""
    positives, negatives = tiers.totals()
    found = {"roc_auc": roc_auc(tiers), "average_precision": average_precision(tiers)}
    has_losses, safe = as_probabilities(tiers)
    of_probabilities = {
        "log_loss": mean_loss("log", safe),
        "brier": mean_loss("brier", safe),
        "calibration_error": binned(safe, 10).calibration_error(),
    }
    columns = {"rows": positives + negatives, "positives": positives}
    for name, measure in (found | of_probabilities).items():
        is_given = measure.is_sure() & (has_losses | (name in found))
        columns[name] = np.where(is_given, measure.values, np.nan)
    if tiers.merged is not None:
        _, columns["roc_auc_low"], columns["roc_auc_high"] = roc_auc_with_bounds(tiers)
    return columns
