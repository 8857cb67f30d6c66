"""Adds up the entries of batches, and merges neighbouring scores to stay within `max_size`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, clean
from foldwise._kernels import _merging
from foldwise._losses import Losses
from foldwise._scores.counting import Rows, count
from foldwise._scores.entries import Entries, Merged
from foldwise._scores.measures import as_probabilities, loss_sums
from foldwise._tuning.scores import BATCH_OVERHEAD_ENTRIES, BATCHES_GROWTH

# Thresholds, the edges of calibration bins and default scores are mostly hundredths, which the
# merging therefore keeps apart from their neighbours. Both kinds of float have their own.
_HUNDREDTHS = np.arange(101) / 100
_LANDMARKS = np.unique([_HUNDREDTHS, _HUNDREDTHS.astype(np.float32)])


class Batches(NamedTuple):
    """A sum of entries that is worked out only when it is read, or has grown severalfold.

    Sorting a running total again for each batch would take quadratic time. `terms` is either
    entries, or two earlier sums, each with the position of its segments in this one.
    """

    terms: "Entries | tuple[tuple[Batches, Array], tuple[Batches, Array]]"
    n_segments: int
    size: int  # The entries held by all terms.
    largest: int  # Those of the largest one.

    @classmethod
    def of(cls, entries: Entries) -> "Batches":
        size = len(entries.scores) + entries.n_segments + BATCH_OVERHEAD_ENTRIES
        return cls(entries, entries.n_segments, size, size)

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

    def total(self, max_size: int | None) -> Entries:
        if isinstance(self.terms, Entries):
            return self.terms
        parts, unread = [], [(self, np.arange(self.n_segments))]
        while unread:
            batches, positions = unread.pop()
            if isinstance(batches.terms, Entries):
                parts.append((batches.terms, positions))
            else:
                unread += [(term, positions[inner]) for term, inner in reversed(batches.terms)]
        return within(max_size, pooled(parts, self.n_segments))


def pooled(parts: Sequence[tuple[Entries, Array]], n_segments: int) -> Entries:
    """The sum of entries, each with the segment of the result to which each of its own belongs.

    If some were merged, neighbours may overlap until the result has been through `within`.
    """
    terms = [entries for entries, _ in parts]
    terms = [entries for entries in terms if len(entries.scores)] or terms[:1]
    groups = None
    if n_segments != 1:
        groups = np.concatenate([at.astype(np.int32).repeat(np.diff(e.offsets)) for e, at in parts])
    scores, positives, negatives = (
        np.concatenate([getattr(entries, name) for entries in terms])
        for name in ("scores", "positives", "negatives")
    )
    rows = Rows(None, scores, positives, groups, n_segments, negatives)
    if all(entries.merged is None for entries in terms):
        return count(rows)

    positions = np.empty(len(scores), np.int64)
    total = count(rows, positions)
    merged = Merged(total.scores.copy(), np.zeros(n_segments, np.uint8), *np.zeros((2, n_segments)))
    np.maximum.at(merged.highest, positions, np.concatenate([entries.highest for entries in terms]))
    for entries, at in parts:
        part = _as_merged(entries)
        np.maximum.at(merged.levels, at, part.levels)
        np.add.at(merged.log_losses, at, part.log_losses)
        np.add.at(merged.brier_losses, at, part.brier_losses)
    return total._replace(merged=merged)


def side_by_side(parts: Sequence[Entries]) -> Entries:
    """Entries that have the segments of all these, one after the other."""
    sizes = np.concatenate([[0], *(np.diff(entries.offsets) for entries in parts)])
    scores, positives, negatives = (
        np.concatenate([getattr(entries, name) for entries in parts])
        for name in ("scores", "positives", "negatives")
    )
    merged = None
    if any(entries.merged is not None for entries in parts):
        merged = Merged(*map(np.concatenate, zip(*map(_as_merged, parts), strict=True)))
    return Entries(sizes.cumsum(), scores, positives, negatives, merged)


def within(max_size: int | None, entries: Entries, rows: Rows | None = None) -> Entries:
    """`entries` with as little merging as leaves at most `max_size` in each segment.

    If they were just counted from `rows`, the losses are summed over those, in a third of the time.
    """
    offsets, scores, positives, negatives, merged = entries
    if max_size is None or (merged is None and np.diff(offsets).max(initial=0) <= max_size):
        return entries
    highest, levels, log_losses, brier_losses = _as_merged(entries, rows)
    levels, marks = levels.copy(), np.empty(len(scores), np.uint8)
    _merging.mark_runs(offsets, _as_floats(scores), _LANDMARKS, max_size, levels, marks)
    (starts,) = marks.view(bool).nonzero()
    highest = scores[starts] if merged is None else np.maximum.reduceat(highest, starts)
    lowest = scores[np.append(starts[1:], len(scores)) - 1]
    sums = np.empty(len(starts), positives.dtype), np.empty(len(starts), positives.dtype)
    for weights, out in zip((positives, negatives), sums, strict=True):
        _merging.sum_runs(marks, weights, out)
    merged = Merged(highest, levels, log_losses, brier_losses)
    return Entries(starts.searchsorted(offsets), lowest, *sums, merged)


def _as_merged(entries: Entries, rows: Rows | None = None) -> Merged:
    """What merged entries keep, also for those that are still exact."""
    if entries.merged is not None:
        return entries.merged
    has_losses, safe = as_probabilities(entries)  # The sums of any other segment are never read.

    def sums(loss: Literal["log", "brier"]) -> Array:
        if rows is None or rows.is_positive is None or has_losses.tolist() != [True]:
            return loss_sums(loss, safe)
        return np.array([Losses(loss, rows.is_positive, rows.scores).total(rows.weights).loss])

    levels = np.zeros(entries.n_segments, np.uint8)
    return Merged(entries.scores, levels, sums("log"), sums("brier"))


def _as_floats(scores: Array) -> Array:
    """The scores for the kernel. Those that round to one float merge at the first level."""
    if scores.dtype.kind in "mM":
        scores = scores.view(np.int64)
    with np.errstate(over="ignore"):
        return clean(scores, np.float32 if scores.dtype.char in "ef" else np.float64)
