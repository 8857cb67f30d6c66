"""From one id per row to lists of rows."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from operator import sub
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from foldwise._folds.shuffling import check_row_limit
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.codes import code_dtype
from foldwise._inputs.labels.column import Labels
from foldwise._kernels import _rows
from foldwise._threads import for_chunks
from foldwise._tuning.folds import SELECT_GRAIN

Indices: TypeAlias = NDArray[np.int64]
Split: TypeAlias = tuple[Indices, Indices]


def new_ids(n_rows: int, n_folds: int) -> Array:
    check_row_limit(n_rows)
    return np.empty(n_rows, code_dtype(n_folds))


def splits(ids: Array, n_folds: int) -> Iterator[Split]:
    for fold in range(n_folds):
        yield train_and_test(ids, fold)


def train_and_test(ids: Array, fold: int) -> Split:
    train, test = rows_in(ids, fold, (True, False))
    return train, test


def rows_in(ids: Array, fold: int, sides: tuple[bool, ...] = (False,)) -> list[Indices]:
    """For each of `sides`, the rows outside `fold` if it is true, and else those inside."""
    n_rows = len(ids)
    if n_rows < 2 * SELECT_GRAIN:
        n_inside, lists = _rows.count(ids, fold), []
        for outside in sides:
            lists.append(np.empty(n_rows - n_inside if outside else n_inside, np.int64))
            _rows.select(ids, fold, outside, 0, lists[-1])
        return lists

    # Each chunk is several huge pages of output, so that threads seldom wait for the same one.
    n_chunks = max(2, n_rows // (4 * SELECT_GRAIN) & ~1)
    edges = [n_rows * chunk // n_chunks for chunk in range(n_chunks + 1)]
    inside = [0, *accumulate(_rows.count(ids[a:b], fold) for a, b in pairwise(edges))]
    offsets = [list(map(sub, edges, inside)) if outside else inside for outside in sides]
    lists = [np.empty(offset[-1], np.int64) for offset in offsets]

    def select_chunks(first: int, last: int) -> None:
        start, stop = edges[first], edges[last]
        for outside, offset, rows in zip(sides, offsets, lists, strict=True):
            _rows.select(ids[start:stop], fold, outside, start, rows[offset[first] : offset[last]])

    for_chunks(select_chunks, n_chunks, 1)
    return lists


def rows_by_class(column: Labels) -> Array:
    """The rows of the first class in order, then those of the second, and so on, as uint32."""
    check_row_limit(len(column.codes))
    rows = np.empty(len(column.codes), np.uint32)
    _rows.sort_rows(column.codes, column.counts.cumsum() - column.counts, rows)
    return rows
