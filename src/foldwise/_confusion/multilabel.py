"""Runs the multilabel kernel over indicator matrices."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from foldwise._confusion.formulas import TN
from foldwise._inputs.arrays import Array, block, is_sparse
from foldwise._inputs.labels import GRAIN
from foldwise._inputs.weights import sum_dtype, weight_block
from foldwise._kernels import multilabel
from foldwise._threads import reduce_chunks


class Indicators(NamedTuple):
    truth: Any
    pred: Any
    weights: Array | None

    def by_label(self) -> Array:
        """The weighted outcomes of each column, of shape (4, labels)."""
        outcomes, totals = self._scan(lambda rows, weights: _total(rows.shape[1], weights))
        outcomes[TN] = sum(totals) - outcomes.sum(axis=0)
        return outcomes

    def by_row(self) -> Array:
        """The unweighted outcomes of each row, of shape (4, rows)."""
        return np.hstack(self._scan(lambda rows, weights: rows)[1])

    def right_and_wrong(self) -> tuple[Any, Any]:
        """The weight of the rows in which every label is right, and of the others."""

        def split(rows: Array, weights: Array | None) -> Array:
            is_wrong = (rows[1] | rows[2]) != 0
            if weights is None:
                n_wrong = np.count_nonzero(is_wrong)
                return np.array([len(is_wrong) - n_wrong, n_wrong])
            return np.array([(weights * ~is_wrong).sum(), (weights * is_wrong).sum()])

        right, wrong = np.sum(self._scan(split)[1], axis=0)
        return right, wrong

    def _scan(self, summarise: Callable[[Array, Array | None], Any]) -> tuple[Array, list[Any]]:
        n_rows, width = self.truth.shape

        def add_chunk(start: int, stop: int) -> tuple[Array, list[Any]]:
            outcomes, summaries = np.zeros((4, width), sum_dtype(self.weights)), []
            for first in range(start, stop, 2 * step):
                last = min(first + 2 * step, stop)
                weights = None if self.weights is None else weight_block(self.weights, first, last)
                truth, pred = _lists(self.truth, first, last), _lists(self.pred, first, last)
                rows = multilabel.add_outcomes(truth, pred, weights, outcomes)
                summaries.append(summarise(rows, weights))
            return outcomes, summaries

        def merge(left: tuple[Array, list[Any]], right: tuple[Array, list[Any]]) -> Any:
            return left[0] + right[0], left[1] + right[1]

        # A sparse matrix's size is its number of stored entries.
        row_items = 4 + max(self.truth.size, self.pred.size) // n_rows
        step = 1 + GRAIN // 2 // row_items
        return reduce_chunks(add_chunk, merge, n_rows, max(step, 4 * width // row_items))


def _total(n_rows: int, weights: Array | None) -> Any:
    return n_rows if weights is None else weights.sum()


def _lists(matrix: Any, start: int, stop: int) -> tuple[Array, Array]:
    if not is_sparse(matrix):
        return multilabel.present_labels(np.greater(matrix[start:stop], 0, order="C"))
    first, last = matrix.indptr[start], matrix.indptr[stop]
    ends = block(matrix.indptr, start + 1, stop + 1, np.int64) - first
    labels, is_present = block(matrix.indices, first, last, np.int32), matrix.data[first:last] > 0
    if np.count_nonzero(is_present) == len(labels):
        return ends, labels
    return np.append(0, is_present.cumsum())[ends], labels[is_present]
