"""Adds up the tiers of batches, and merges neighbouring scores to stay within `max_size`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, clean
from foldwise._kernels import _merging
from foldwise._losses import Losses
from foldwise._scores.counting import Rows, count
from foldwise._scores.measures import as_probabilities, loss_sums
from foldwise._scores.tiers import Merged, Tiers
from foldwise._tuning.scores import BATCH_OVERHEAD_TIERS, BATCHES_GROWTH

# Thresholds, the edges of calibration bins and default scores are mostly hundredths, which the
# merging therefore keeps apart from their neighbours. Both kinds of float have their own.
_HUNDREDTHS = np.arange(101) / 100
_LANDMARKS = np.unique([_HUNDREDTHS, _HUNDREDTHS.astype(np.float32)])


class Batches(NamedTuple):
    """A sum of tiers that is worked out only when it is read, or has grown severalfold.

    Sorting a running total again for each batch would take quadratic time. `terms` is either
    tiers, or two earlier sums, each with the position of its segments in this one.
    """

    terms: "Tiers | tuple[tuple[Batches, Array], tuple[Batches, Array]]"
    n_segments: int
    size: int  # The tiers held by all terms.
    largest: int  # Those of the largest one.

    @classmethod
    def of(cls, tiers: Tiers) -> "Batches":
        size = len(tiers.scores) + tiers.n_segments + BATCH_OVERHEAD_TIERS
        return cls(tiers, tiers.n_segments, size, size)

    def plus(
        self,
        other: "Batches",
        max_size: int | None,
        positions: tuple[Array, Array] | None = None,
    ) -> "Batches":
        """The sum. Unless the segments line up, `positions` says where those of each side go."""
        n_segments = self.n_segments
        left, right = positions or (np.arange(n_segments),) * 2
        if positions:
            n_segments = 1 + int(max(left.max(initial=-1), right.max(initial=-1)))
        size, largest = self.size + other.size + n_segments, max(self.largest, other.largest)
        both = Batches(((self, left), (other, right)), n_segments, size, largest)
        return both if size <= BATCHES_GROWTH * largest else Batches.of(both.total(max_size))

    def total(self, max_size: int | None) -> Tiers:
        if isinstance(self.terms, Tiers):
            return self.terms
        parts, unread = [], [(self, np.arange(self.n_segments))]
        while unread:
            batches, positions = unread.pop()
            if isinstance(batches.terms, Tiers):
                parts.append((batches.terms, positions))
            else:
                unread += [(term, positions[inner]) for term, inner in reversed(batches.terms)]
        return within(max_size, pooled(parts, self.n_segments))


def pooled(parts: Sequence[tuple[Tiers, Array]], n_segments: int) -> Tiers:
    """The sum of tiers, each with the segment of the result to which each of its own belongs.

    If some were merged, neighbours may overlap until the result has been through `within`.
    """
    terms = [tiers for tiers, _ in parts]
    terms = [tiers for tiers in terms if len(tiers.scores)] or terms[:1]
    groups = None
    if n_segments != 1:
        groups = np.concatenate([at.astype(np.int32).repeat(np.diff(e.offsets)) for e, at in parts])
    scores, positives, negatives = (
        np.concatenate([getattr(tiers, name) for tiers in terms])
        for name in ("scores", "positives", "negatives")
    )
    rows = Rows(None, scores, positives, groups, n_segments, negatives)
    if all(tiers.merged is None for tiers in terms):
        return count(rows)

    positions = np.empty(len(scores), np.int64)
    total = count(rows, positions)
    merged = Merged(total.scores.copy(), np.zeros(n_segments, np.uint8), *np.zeros((2, n_segments)))
    np.maximum.at(merged.highest, positions, np.concatenate([tiers.highest for tiers in terms]))
    for tiers, at in parts:
        part = _as_merged(tiers)
        np.maximum.at(merged.levels, at, part.levels)
        np.add.at(merged.log_losses, at, part.log_losses)
        np.add.at(merged.brier_losses, at, part.brier_losses)
    return total._replace(merged=merged)


def side_by_side(parts: Sequence[Tiers]) -> Tiers:
    """Tiers that have the segments of all these, one after the other."""
    sizes = np.concatenate([[0], *(np.diff(tiers.offsets) for tiers in parts)])
    scores, positives, negatives = (
        np.concatenate([getattr(tiers, name) for tiers in parts])
        for name in ("scores", "positives", "negatives")
    )
    merged = None
    if any(tiers.merged is not None for tiers in parts):
        merged = Merged(*map(np.concatenate, zip(*map(_as_merged, parts), strict=True)))
    return Tiers(sizes.cumsum(), scores, positives, negatives, merged)


def within(max_size: int | None, tiers: Tiers, rows: Rows | None = None) -> Tiers:
    """`tiers` with as little merging as leaves at most `max_size` in each segment.

    If they were just counted from `rows`, the losses are summed over those, in a third of the time.
    """
    offsets, scores, positives, negatives, merged = tiers
    if max_size is None or (merged is None and np.diff(offsets).max(initial=0) <= max_size):
        return tiers
    highest, levels, log_losses, brier_losses = _as_merged(tiers, rows)
    levels, marks = levels.copy(), np.empty(len(scores), np.uint8)
    _merging.mark_runs(offsets, _as_floats(scores), _LANDMARKS, max_size, levels, marks)
    (starts,) = marks.view(bool).nonzero()
    highest = scores[starts] if merged is None else np.maximum.reduceat(highest, starts)
    lowest = scores[np.append(starts[1:], len(scores)) - 1]
    sums = np.empty(len(starts), positives.dtype), np.empty(len(starts), positives.dtype)
    for weights, out in zip((positives, negatives), sums, strict=True):
        _merging.sum_runs(marks, weights, out)
    merged = Merged(highest, levels, log_losses, brier_losses)
    return Tiers(starts.searchsorted(offsets), lowest, *sums, merged)


def _as_merged(tiers: Tiers, rows: Rows | None = None) -> Merged:
    """What merged tiers keep, also for those that are still exact."""
    if tiers.merged is not None:
        return tiers.merged
    has_losses, safe = as_probabilities(tiers)  # The sums of any other segment are never read.

    def sums(loss: Literal["log", "brier"]) -> Array:
        if rows is None or rows.is_positive is None or has_losses.tolist() != [True]:
            return loss_sums(loss, safe)
        return np.array([Losses(loss, rows.is_positive, rows.scores).total(rows.weights).loss])

    levels = np.zeros(tiers.n_segments, np.uint8)
    return Merged(tiers.scores, levels, sums("log"), sums("brier"))


def _as_floats(scores: Array) -> Array:
    """The scores for the kernel. Those that round to one float merge at the first level."""
    if scores.dtype.kind in "mM":
        scores = scores.view(np.int64)
    with np.errstate(over="ignore"):
        return clean(scores, np.float32 if scores.dtype.char in "ef" else np.float64)
