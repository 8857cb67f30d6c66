"""Folds for rows that lie in chunks, and never meet in one place.

Imagine the rows lined up class by class, each class in random order, and dealt round the folds.
A row's place in that line follows from its rank in its class, by a seeded permutation. So a chunk
needs to know nothing about the others but how many rows of each class they hold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from foldwise._folds.indices import new_ids
from foldwise._folds.rows import check_class_sizes, check_enough
from foldwise._inputs.arrays import Array, clean
from foldwise._inputs.labels.classes import joined, sort_classes
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.seeds import Seed, as_generator
from foldwise._kernels import _chunked


@dataclass(frozen=True)
class Tally:
    """The sorted classes of one chunk, and its number of rows in each."""

    classes: Array
    counts: Array


@dataclass(frozen=True)
class Layout:
    """An entry for each class of each chunk. Those of chunk i start at `edges[i]`."""

    edges: Array
    counts: Array  # The class's rows in this chunk,
    ranks: Array  # in earlier chunks,
    sizes: Array  # and in all.
    starts: Array  # The rows of all lower classes.


@dataclass(frozen=True)
class Dealer:
    """Tally every chunk, lay out the line from the tallies, then deal every chunk from it."""

    n_folds: int
    stratify: bool
    seed: int

    def tally(self, y: Any) -> Tally:
        labels = self._encode(y)
        return Tally(labels.classes, labels.counts)

    def lay_out(self, tallies: Sequence[Tally]) -> Layout:
        counts = np.concatenate([tally.counts for tally in tallies])
        check_enough(int(counts.sum()), "samples", self.n_folds, "n_folds")
        classes, codes = sort_classes(joined([tally.classes for tally in tallies], "y"), "y")
        edges = np.cumsum([0, *(len(tally.counts) for tally in tallies)])
        sizes, ranks = np.zeros(len(classes), np.int64), np.empty_like(counts)
        for first, last in pairwise(edges):
            ranks[first:last] = sizes[codes[first:last]]
            sizes[codes[first:last]] += counts[first:last]
        check_class_sizes(Labels.encoded("y", classes, codes, sizes), "y", self.n_folds, "n_folds")
        return Layout(edges, counts, ranks, sizes[codes], (sizes.cumsum() - sizes)[codes])

    def deal(self, y: Any, chunk: int, layout: Layout) -> Array | None:
        """The fold of each row, or None if this is not the chunk that was tallied."""
        labels = self._encode(y)
        codes, counts = labels.codes, labels.counts
        own = slice(layout.edges[chunk], layout.edges[chunk + 1])
        if not np.array_equal(counts, layout.counts[own]):
            return None
        ids, ranks = new_ids(len(codes), self.n_folds), layout.ranks[own].copy()
        sizes, starts = layout.sizes[own], layout.starts[own]
        in_range = _chunked.deal(clean(codes), sizes, starts, ranks, self.seed, self.n_folds, ids)
        return ids if in_range else None

    def _encode(self, y: Any) -> Labels:
        if self.stratify:
            return encode(y, "y")
        counts = np.array([len(y)] if len(y) else [], np.int64)
        return Labels.encoded(
            "y", np.zeros_like(counts), np.broadcast_to(np.uint8(0), len(y)), counts
        )


def draw_seed(random_state: Seed) -> int:
    # NumPy promises to keep the raw output only, and MT19937's words have 32 bits.
    high, low = as_generator(random_state).bit_generator.random_raw(2).tolist()
    return int(high << 32 ^ low) % 2**64
