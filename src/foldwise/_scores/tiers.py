"""The arrays behind `ScoreCounts` and `ScoreStack`, and the ways to read parts of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._tuning.scores import SEARCH_PROBES


class Merged(NamedTuple):
    """What is kept beside the tiers once `max_size` has merged some of their scores."""

    highest: Array  # Each tier's highest score. `Tiers.scores` has its lowest.
    levels: Array  # How coarsely each segment was merged, as the merging kernel numbers it.
    log_losses: Array  # Each segment's sum, taken before the merging.
    brier_losses: Array


class Tiers(NamedTuple):
    """The weight of each class at each distinct score, in a segment for each key of a stack.

    Segment i runs from `offsets[i]` to `offsets[i + 1]`, with its highest score first. A single
    `ScoreCounts` has one segment, so that every formula is written once.
    """

    offsets: Array
    scores: Array
    positives: Array
    negatives: Array
    merged: Merged | None = None

    @property
    def n_segments(self) -> int:
        return len(self.offsets) - 1

    @property
    def highest(self) -> Array:
        return self.scores if self.merged is None else self.merged.highest

    def is_merged(self) -> Array | None:
        """Whether each tier holds several scores, or None if none does."""
        return None if self.merged is None else np.asarray(self.merged.highest != self.scores)

    def segment(self, position: int) -> "Tiers":
        """A copy of one segment, which does not keep the others alive."""
        one, rows = slice(position, position + 1), slice(*self.offsets[position : position + 2])
        merged = None
        if self.merged is not None and self.merged.levels[position]:
            highest, *by_segment = self.merged
            merged = Merged(highest[rows].copy(), *(values[one].copy() for values in by_segment))
        columns = self.scores, self.positives, self.negatives
        scores, positives, negatives = (column[rows].copy() for column in columns)
        return Tiers(np.array([0, len(scores)]), scores, positives, negatives, merged)

    def totals(self) -> tuple[Array, Array]:
        """The weight of each segment's positive rows, and that of its negative rows."""
        return sums_between(self.positives, self.offsets), sums_between(
            self.negatives, self.offsets
        )

    def cuts(self, is_before: Callable[[Array], Array], n_cuts: int) -> Array:
        """For each segment, its start and then the first tier that is past each of some cuts.

        `is_before` is given scores whose last two axes are segments and cuts. This searches all of
        them at once, where NumPy's own search would first convert every score to the cuts' dtype.
        Each round fixes some bits of the answers, by trying every value that those may have.
        """
        starts, stops = self.offsets[:-1, np.newaxis], self.offsets[1:, np.newaxis]
        found = starts.repeat(n_cuts, axis=1)
        n_bits = max((SEARCH_PROBES // (found.size + 1)).bit_length(), 1)
        digits = np.arange(1, 1 << n_bits).reshape(-1, 1, 1)
        for shift in reversed(range(0, int((stops - starts).max(initial=0)).bit_length(), n_bits)):
            further = found + (digits << shift)
            is_inside = is_before(self.scores.take(further - 1, mode="clip")) & (further <= stops)
            found += is_inside.sum(axis=0) << shift
        return np.concatenate([starts, found], axis=1)


def reduce_between(reduce: np.ufunc, values: Array, edges: Array, empty: float) -> Array:
    """Reduce each range between `edges`, which ascend from 0 to `len(values)`."""
    results = np.full(len(edges) - 1, empty, values.dtype)
    has_items = edges[1:] > edges[:-1]
    results[has_items] = reduce.reduceat(values, edges[:-1][has_items])
    return results


def sums_between(values: Array, edges: Array) -> Array:
    return reduce_between(np.add, values, edges, 0)
