"""Runs the counting kernel over columns of labels."""

from collections.abc import Callable
from math import isqrt, prod
from typing import NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import UnknownEntry, with_guessed_classes
from foldwise._inputs.labels.limits import MAX_CELLS, MAX_CLASSES, TooManyClasses
from foldwise._inputs.numeric.weights import sum_dtype, weight_block
from foldwise._kernels import _counting, _formulas
from foldwise._threads import reduce_chunks
from foldwise._tuning.labels import (
    LABEL_GRAIN,
    OUTCOME_MATRIX_CLASSES,
    SPARE_CELLS,
    SPARE_GROUPED_CLASSES,
)

# The fewest rows of a chunk of weights. It fixes the order of float sums, so it is not for tuning.
_SUMMED_ROWS = 400_000
_MAX_BLOCK_ROWS = 2**23  # It bounds the memory of a block that has to be converted.


class Matrices(NamedTuple):
    classes: Array
    counts: Array  # (groups, classes, classes)
    seen: Array  # Non-zero for the cells that hold a row, even one of zero weight.
    groups: Array | None = None


class Outcomes(NamedTuple):
    classes: Array
    counts: Array  # (4, classes)
    seen: Array


def count_matrices(
    truth: Labels,
    pred: Labels,
    weights: Array | None,
    groups: Labels | None = None,
    limit: int = MAX_CLASSES,
) -> Matrices:
    """A matrix of the classes that occur or that a class axis names, for each group that occurs."""
    spare_cells = min(max(4 * truth.size, 4096), SPARE_CELLS)
    spare = min(isqrt(spare_cells) if groups is None else SPARE_GROUPED_CLASSES, limit)

    def count(number: Callable[..., list[Labels]]) -> Matrices:
        pair = number([truth, pred], spare, limit)
        classes, slices, keys = pair[0].classes, None, None
        if groups is not None:
            cells = len(classes) ** 2
            try:
                (slices,) = number([groups], spare_cells // cells, MAX_CELLS // cells)
            except TooManyClasses:
                raise TooManyClasses(
                    f"groups holds over {MAX_CELLS // cells:,} values, and that many matrices of "
                    f"{len(classes):,} classes would pass the limit of 2**30 cells. Were ids or "
                    "scores passed as groups?"
                ) from None
            keys = slices.classes
        counts, seen = _add_up(pair[0], pair[1], weights, slices, per_class=False)
        if slices is not None and not slices.is_exact:
            (used,) = np.einsum("gij->g", seen).nonzero()
            if len(used) < len(counts):
                keys, counts = slices.classes[used], counts.take(used, axis=0)
                seen = counts if weights is None else seen.take(used, axis=0)
        if not pair[0].is_exact and len(used := classes_in_use(seen)) < len(classes):
            classes, counts = classes[used], rearranged(counts, used)
            seen = counts if weights is None else rearranged(seen, used)
        return Matrices(classes, counts, seen, keys)

    return with_guessed_classes(count)


def count_outcomes(truth: Labels, pred: Labels, weights: Array | None) -> Outcomes:
    """The four outcomes of each class that occurs, in memory linear in the classes."""
    spare = min(max(truth.size, 1024), SPARE_CELLS // 4)

    def count(number: Callable[..., list[Labels]]) -> Outcomes:
        pair = number([truth, pred], spare, MAX_CELLS // 4)
        classes = pair[0].classes
        per_class = len(classes) > OUTCOME_MATRIX_CLASSES or len(classes) ** 2 > 4 * truth.size
        (counts,), (seen,) = _add_up(pair[0], pair[1], weights, None, per_class)
        if per_class:
            _formulas.add_true_negatives(counts)
        else:
            counts = _formulas.outcomes_of(counts)
            seen = counts if weights is None else _formulas.outcomes_of(seen.astype(np.int64))
        if not pair[0].is_exact:
            (used,) = (seen[0] | seen[1] | seen[2]).nonzero()
            if len(used) < len(classes):
                return Outcomes(classes[used], counts.take(used, axis=1), seen.take(used, axis=1))
        return Outcomes(classes, counts, seen)

    return with_guessed_classes(count)


def classes_in_use(seen: Array) -> Array:
    """The positions of the classes that have a row or a prediction in any matrix of a stack."""
    # Over a short last axis, einsum is several times faster than sum. It adds booleans with "or".
    matrix = seen[0] if len(seen) == 1 else np.einsum("gij->ij", seen)
    used: Array = matrix.diagonal().nonzero()[0]
    if len(used) == len(matrix):
        return used
    # Only the classes that were never predicted rightly need a search, and usually they are few.
    is_used: Array = matrix.diagonal() != 0
    rest = ~is_used if 4 * len(used) > 3 * len(matrix) else slice(None)
    is_used[rest] = np.add.reduce(matrix[rest], 1) | np.add.reduce(matrix[:, rest], 0)
    return is_used.nonzero()[0]


def rearranged(counts: Array, positions: Array) -> Array:
    """Matrices of the classes at `positions`, where -1 stands for a class with no rows.

    The result is `counts` itself if nothing moves.
    """
    listed, (n_matrices, _, width) = positions.tolist(), counts.shape
    check_cells(n_matrices, len(listed))
    if -1 in listed:  # That position picks the last row and column, so zeros are put there.
        padded = np.zeros((n_matrices, width + 1, width + 1), counts.dtype)
        padded[:, :width, :width] = counts
        counts = padded
    elif listed and listed == list(range(listed[0], listed[-1] + 1)):
        kept = slice(listed[0], listed[-1] + 1)
        return counts if len(listed) == width else counts[:, kept, kept].copy()
    return counts.take(positions, 1).take(positions, 2)


def check_cells(n_matrices: int, n_classes: int) -> None:
    if n_matrices * n_classes**2 > MAX_CELLS:
        raise TooManyClasses(
            f"Counting {n_classes:,} classes takes {n_matrices * n_classes**2:,} cells, but the "
            "limit is 2**30 cells. Were ids or scores passed as labels?"
        )


def _add_up(
    truth: Labels, pred: Labels, weights: Array | None, groups: Labels | None, per_class: bool
) -> tuple[Array, Array]:
    width = len(truth.classes)
    shape = 1 if groups is None else len(groups.classes), 4 if per_class else width, width
    is_small = truth.size < min(truth.grain, pred.grain, _SUMMED_ROWS)
    grain = (
        truth.size if is_small else _rows_per_chunk(truth, pred, prod(shape), weights is not None)
    )
    step = min(2 * grain, _MAX_BLOCK_ROWS)

    def add_chunk(start: int, stop: int) -> tuple[Array, Array]:
        counts = np.zeros(shape, sum_dtype(weights))
        seen: Array = counts if weights is None else np.zeros(shape, bool)
        for first in range(start, stop, step):
            last = min(first + step, stop)
            if not _counting.add_pairs(
                counts,
                seen,
                truth.block(first, last),
                pred.block(first, last),
                truth.base,
                None if weights is None else weight_block(weights, first, last),
                None if groups is None else groups.block(first, last),
                0 if groups is None else groups.base,
                per_class,
                pred.base,
            ):
                raise UnknownEntry(f"{truth.name} or {pred.name}")
        return counts, seen

    def merge(left: tuple[Array, Array], right: tuple[Array, Array]) -> tuple[Array, Array]:
        np.add(left[0], right[0], out=left[0])
        if weights is not None:
            np.logical_or(left[1], right[1], out=left[1])
        return left

    return reduce_chunks(add_chunk, merge, truth.size, grain)


def _rows_per_chunk(truth: Labels, pred: Labels, n_cells: int, weighted: bool) -> int:
    """The grain of the counting. If that leaves threads idle, costly columns are stored first."""
    if truth.size < 4 * max(n_cells, _SUMMED_ROWS if weighted else 0):
        for column in truth, pred:
            if column.grain < LABEL_GRAIN:
                column.store()
    grain = _SUMMED_ROWS if weighted else min(truth.grain, pred.grain)
    are_bytes = all(not c.is_computed and c.entries.itemsize == 1 for c in (truth, pred))
    if are_bytes and n_cells <= 4 and not weighted:
        grain *= 4  # Two classes of one byte are counted that much faster.
    # Each chunk clears and merges its own counts, so it needs the work of several rows for a cell.
    return max(grain, 4 * n_cells * min(grain, _SUMMED_ROWS) // _SUMMED_ROWS)
