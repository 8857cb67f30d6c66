"""Runs the multilabel kernel over indicator matrices."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import starmap
from operator import add
from typing import Any, NamedTuple, TypeVar

import numpy as np

from foldwise._confusion.formulas import FN, FP, TN, with_true_negatives
from foldwise._inputs.arrays import Array, block
from foldwise._inputs.numeric.weights import sum_dtype, weight_block
from foldwise._kernels import _multilabel
from foldwise._threads import reduce_chunks
from foldwise._tuning.confusion import MULTILABEL_SUM_ITEMS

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
            # The kernel fills the first three rows. The last adds up the weight of all rows.
            sums = np.zeros((4, self.truth.shape[1]), sum_dtype(self.weights))
            total = 0
            for truth, pred, weights in blocks:
                _multilabel.add_outcomes(truth, pred, weights, sums)
                total += len(truth[0]) - 1 if weights is None else weights.sum()
            sums[-1] = total
            return sums

        sums = self._add_up(count)
        outcomes = with_true_negatives(sums[:-1], sums[-1])
        if outcomes.dtype.kind == "f":
            # Where no row is a true negative, the subtraction leaves a rounding error for a zero.
            (unsure,) = (np.abs(outcomes[TN]) < 1e-9 * np.abs(sums[-1])).nonzero()
            if len(unsure):
                n_rows = Indicators(self.truth[:, unsure], self.pred[:, unsure], None).by_label()
                outcomes[TN, unsure[n_rows[TN] == 0]] = 0
        return outcomes

    def by_row(self) -> Array:
        """The unweighted outcomes of each row, of shape (4, rows)."""
        width = self.truth.shape[1]
        parts = self._add_up(
            lambda blocks: [
                _multilabel.row_outcomes(truth, pred, width) for truth, pred, _ in blocks
            ]
        )
        return with_true_negatives(np.concatenate(parts, axis=1), width)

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
        row_items = 4 + max(self.truth.size, self.pred.size) // max(n_rows, 1)
        step = 1 + MULTILABEL_SUM_ITEMS // row_items
        # Each chunk clears and merges its own outcomes, so it needs an entry for each of them.
        grain = max(step, 4 * width // row_items)
        total: T = reduce_chunks(lambda a, b: count(blocks(a, b)), add, n_rows, grain)
        return total


def _lists(matrix: Any, start: int, stop: int) -> Lists:
    if isinstance(matrix, np.ndarray):
        return _multilabel.present_labels(np.greater(matrix[start:stop], 0, order="C"))
    edges = block(matrix.indptr, start, stop + 1, np.int64)
    return edges, block(matrix.indices, edges[0], edges[-1], np.int32)
