"""Runs the counting kernel over columns of labels."""

from math import isqrt, prod
from typing import NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.classes import positions_in
from foldwise._inputs.labels.codebook import Codebook, TooManyClasses, codebook
from foldwise._inputs.labels.column import GRAIN, Labels
from foldwise._inputs.labels.encoding import encode, out_of_range
from foldwise._inputs.numeric.weights import sum_dtype, weight_block
from foldwise._kernels import _counting, _formulas, _prune
from foldwise._threads import reduce_chunks

MAX_CELLS = 2**30
MAX_CLASSES = isqrt(MAX_CELLS)

# Up to this many classes, one table is faster to fill than three counts for each class.
_TABLE_CLASSES = 128
_FEW_ROWS, _FEW_CLASSES = 2**14, 64
_SPARE_CELLS = 2**21
_MAX_STEP = 2**23


class Tables(NamedTuple):
    classes: Array
    counts: Array  # (groups, classes, classes)
    seen: Array  # Non-zero for the cells that hold a row, even one of zero weight.
    groups: Array | None = None


class Outcomes(NamedTuple):
    classes: Array
    counts: Array  # (4, classes)
    seen: Array


class _WrongGuess(Exception):
    pass


def count_tables(
    truth: Labels,
    pred: Labels,
    weights: Array | None,
    groups: Labels | None = None,
    limit: int = MAX_CLASSES,
) -> Tables:
    """A table of the classes that occur, for each group that occurs."""
    spare_cells = min(max(4 * truth.size, 4096), _SPARE_CELLS)
    for guess in (True, False):
        book = codebook([truth, pred], min(isqrt(spare_cells), limit), limit, guess)
        if weights is None and groups is None and (found := _at_once(book, truth.size)):
            table = found[1][np.newaxis].copy()  # A view could not be frozen.
            return Tables(book.classes_of(found[0]), table, table)
        group_book = None
        if groups is not None:
            if book.width > _TABLE_CLASSES // 4:  # Each group would multiply the unused cells.
                book = codebook([truth, pred], 0, limit, guess=False)
            cells = book.width**2
            spare = max(spare_cells // cells, 1)
            try:
                group_book = codebook([groups], spare, MAX_CELLS // cells, guess)
            except TooManyClasses:
                raise TooManyClasses(
                    f"groups holds over {MAX_CELLS // cells:,} values, and that many tables of "
                    f"{book.width:,} classes would pass the limit of 2**30 cells. Were ids or "
                    "scores passed as groups?"
                ) from None
        try:
            counts, seen = _add_up(truth, pred, weights, book, group_book, per_class=False)
        except _WrongGuess:
            continue
        if book.tight and (group_book is None or group_book.tight):
            used, used_groups = np.arange(book.width), np.arange(len(counts))
        else:
            used, used_groups = _prune.in_use(seen)
        if len(used) < book.width or len(used_groups) < len(counts):
            counts = _prune.pick(counts, used_groups, used)
            seen = counts if weights is None else _prune.pick(seen, used_groups, used)
        keys = None if group_book is None else group_book.classes_of(used_groups)
        return Tables(book.classes_of(used), counts, seen, keys)
    raise out_of_range(truth)


def count_outcomes(truth: Labels, pred: Labels, weights: Array | None) -> Outcomes:
    """The four outcomes of each class that occurs, in memory linear in the classes."""
    spare = min(max(truth.size, 1024), _SPARE_CELLS // 4)
    for guess in (True, False):
        book = codebook([truth, pred], spare, MAX_CELLS // 4, guess)
        if weights is None and (found := _at_once(book, truth.size)):
            counts = _formulas.outcomes_of(found[1])
            return Outcomes(book.classes_of(found[0]), counts, counts)
        per_class = book.width > _TABLE_CLASSES or book.width**2 > 4 * truth.size
        try:
            (counts,), (seen,) = _add_up(truth, pred, weights, book, None, per_class)
        except _WrongGuess:
            continue
        if per_class:
            _formulas.add_true_negatives(counts)
        else:
            counts = _formulas.outcomes_of(counts)
            seen = counts if weights is None else _formulas.outcomes_of(seen.astype(np.int64))
        (used,) = (seen[0] | seen[1] | seen[2]).nonzero()
        if len(used) < book.width:
            counts, seen = counts.take(used, axis=1), seen.take(used, axis=1)
        return Outcomes(book.classes_of(used), counts, seen)
    raise out_of_range(truth)


def positions_among(labels: Array, column: Labels) -> Array:
    """Each row's position in `labels`, or -1."""
    classes, codes, _ = encode(column, column.name)
    return positions_in(labels, classes, f"labels and {column.name}").astype(np.int32)[codes]


def rearranged(counts: Array, positions: Array) -> Array:
    """Tables of the classes at `positions`, where -1 stands for a class with no rows."""
    check_cells(len(counts), len(positions))
    return _prune.pick(counts, np.arange(len(counts)), positions)


def check_cells(n_tables: int, n_classes: int) -> None:
    if n_tables * n_classes**2 > MAX_CELLS:
        raise TooManyClasses(
            f"{n_tables:,} table(s) of {n_classes:,} classes would pass the limit of 2**30 cells. "
            "Were ids or scores passed as labels?"
        )


def _at_once(book: Codebook, n_rows: int) -> tuple[Array, Array] | None:
    """The used codes and their table, if there are so few rows that setting up would show."""
    if book.base or n_rows > _FEW_ROWS or book.width > _FEW_CLASSES:
        return None
    read_truth, read_pred = book.readers
    found = _counting.at_once(read_truth(0, n_rows), read_pred(0, n_rows))
    return found if found and found[0][-1] < book.width else None


def _add_up(
    truth: Labels,
    pred: Labels,
    weights: Array | None,
    book: Codebook,
    group_book: Codebook | None,
    per_class: bool,
) -> tuple[Array, Array]:
    n_groups, group_base = (1, 0) if group_book is None else (group_book.width, group_book.base)
    shape = n_groups, 4 if per_class else book.width, book.width
    read_truth, read_pred = book.readers
    grain = min(truth.grain, pred.grain)
    if weights is None and truth.keys.itemsize == pred.keys.itemsize == 1 and prod(shape) <= 4:
        grain *= 4  # Two classes of one byte are counted that much faster.
    # Each chunk clears and merges its own counts, so it needs several rows for each cell.
    grain = max(grain, 4 * prod(shape) * grain // GRAIN)
    # A reader may hash all the classes again in each step, so steps grow with them.
    step = min(2 * grain, max(_MAX_STEP, min(2 * max(book.width, n_groups), MAX_CELLS // 2)))

    def add_chunk(start: int, stop: int) -> tuple[Array, Array]:
        counts = np.zeros(shape, sum_dtype(weights))
        seen: Array = counts if weights is None else np.zeros(shape, bool)
        for first in range(start, stop, step):
            last = min(first + step, stop)
            if not _counting.add_pairs(
                counts,
                seen,
                read_truth(first, last),
                read_pred(first, last),
                book.base,
                None if weights is None else weight_block(weights, first, last),
                None if group_book is None else group_book.readers[0](first, last),
                group_base,
                per_class,
            ):
                raise _WrongGuess
        return counts, seen

    def merge(left: tuple[Array, Array], right: tuple[Array, Array]) -> tuple[Array, Array]:
        np.add(left[0], right[0], out=left[0])
        if weights is not None:
            np.logical_or(left[1], right[1], out=left[1])
        return left

    return reduce_chunks(add_chunk, merge, truth.size, grain)
