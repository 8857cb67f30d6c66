"""Runs the multilabel kernel over indicator matrices."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import starmap
from operator import add
from typing import Any, NamedTuple, TypeVar

import numpy as np

from foldwise._confusion.formulas import FN, FP, TN, TP
from foldwise._inputs.arrays import Array, block
from foldwise._inputs.labels.column import GRAIN
from foldwise._inputs.numeric.weights import sum_dtype, weight_block
from foldwise._kernels import _multilabel
from foldwise._threads import reduce_chunks

T = TypeVar("T")

Lists = tuple[Array, Array]
Blocks = Iterator[tuple[Lists, Lists, Array | None]]


class Indicators(NamedTuple):
    """Arrays in which above zero means present, or CSR matrices that store only what is."""

    truth: Any
    pred: Any
    weights: Array | None

    def by_label(self) -> Array:
        """The weighted outcomes of each column, of shape (4, labels)."""

        def count(blocks: Blocks) -> Array:
            outcomes, total = np.zeros((4, self.truth.shape[1]), sum_dtype(self.weights)), 0
            for truth, pred, weights in blocks:
                _multilabel.add_outcomes(truth, pred, weights, outcomes)
                total += len(truth[0]) - 1 if weights is None else weights.sum()
            outcomes[TN] = total
            return outcomes

        outcomes = self._add_up(count)
        outcomes[TN] -= outcomes[TP] + outcomes[FN] + outcomes[FP]
        return outcomes

    def by_row(self) -> Array:
        """The unweighted outcomes of each row, of shape (4, rows)."""
        n_rows, width = self.truth.shape
        parts = self._add_up(
            lambda blocks: [
                _multilabel.row_outcomes(truth, pred, width) for truth, pred, _ in blocks
            ]
        )
        outcomes = np.empty((4, n_rows), np.int64)
        np.concatenate(parts, axis=1, out=outcomes[:TN])
        outcomes[TN] = width - outcomes[TP] - outcomes[FN] - outcomes[FP]
        return outcomes

    def right_and_wrong(self, whole_rows: bool) -> Array:
        """The weight of the right and of the wrong labels, or rows: one label spoils a row."""
        width = self.truth.shape[1]
        per_row = 1 if whole_rows else width

        def split(truth: Lists, pred: Lists, weights: Array | None) -> Array:
            rows = _multilabel.row_outcomes(truth, pred, width)
            errors = rows[FN] + rows[FP]
            if weights is None:
                n_wrong = np.count_nonzero(errors) if whole_rows else errors.sum()
                return np.array([per_row * len(errors) - n_wrong, n_wrong])
            # Whole weights are known to fit in 64 bits once, but not once for each label.
            errors = errors != 0 if whole_rows else errors.astype(np.float64)
            return np.array([(weights * (per_row - errors)).sum(), (weights * errors).sum()])

        return self._add_up(lambda blocks: reduce(add, starmap(split, blocks)))

    def _add_up(self, count: Callable[[Blocks], T]) -> T:
        def blocks(start: int, stop: int) -> Blocks:
            for first in range(start, stop, 2 * step):
                last = min(first + 2 * step, stop)
                weights = None if self.weights is None else weight_block(self.weights, first, last)
                yield _lists(self.truth, first, last), _lists(self.pred, first, last), weights

        n_rows, width = self.truth.shape
        # A sparse matrix's size is its number of stored entries.
        row_items = 4 + max(self.truth.size, self.pred.size) // n_rows
        step = 1 + GRAIN // 2 // row_items
        grain = max(step, 4 * width // row_items)
        total: T = reduce_chunks(lambda a, b: count(blocks(a, b)), add, n_rows, grain)
        return total


def _lists(matrix: Any, start: int, stop: int) -> Lists:
    if isinstance(matrix, np.ndarray):
        return _multilabel.present_labels(np.greater(matrix[start:stop], 0, order="C"))
    edges = block(matrix.indptr, start, stop + 1, np.int64)
    return edges, block(matrix.indices, edges[0], edges[-1], np.int32)
