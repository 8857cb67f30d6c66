"""Splitting the rows once, into any number of parts."""

from collections.abc import Sequence
from math import isclose
from numbers import Integral, Real
from typing import Any

import numpy as np

from foldwise._folds.groups import balanced_ids, read_groups
from foldwise._folds.indices import rows_by_class, rows_in
from foldwise._folds.shuffling import shuffle, shuffled_rows
from foldwise._folds.take import shared_length, take_parts
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.strata import read_strata
from foldwise._inputs.seeds import Seed, as_draws
from foldwise._kernels import _shuffling


def split(
    *arrays: Any,
    sizes: Sequence[float] = (0.7, 0.15, 0.15),
    stratify: Any = None,
    groups: Any = None,
    random_state: Seed = None,
) -> list[Any]:
    """Split arrays at random into parts, such as training, validation and test sets.

    Every row lands in exactly one part, and each part's rows are in random order.

    Parameters
    ----------
    *arrays : arrays, data frames, sparse matrices or lists
        Data with equally many rows. The parts come in the same containers, sparse ones as CSR.
    sizes : sequence of float or of int
        Two or more fractions that sum to 1, or row counts that sum to the number of rows.
    stratify : array-like, optional
        Each row's class, or a table whose distinct rows are the classes. Without `groups`, each
        part gets exactly its share of a class on average. Two parts miss it by under one row,
        and three by under two.
    groups : array-like, optional
        Each row's group. A group stays in one part, so sizes and shares are met only as far as
        the groups allow.
    random_state : int, RandomState or Generator, optional
        The source of randomness. By default, the one that `np.random.seed` seeds.

    Returns
    -------
    list
        The first array's parts, then the second array's, and so on.

    Examples
    --------
    >>> import foldwise as fw
    >>> fw.split(list("abcdefgh"), sizes=(0.5, 0.25, 0.25), random_state=0)
    [['g', 'c', 'b', 'h'], ['d', 'a'], ['f', 'e']]
    """
    n_rows = shared_length(arrays, stratify=stratify, groups=groups)
    counts = _row_counts(sizes, n_rows)
    draws = as_draws(random_state)
    classes = None if stratify is None else read_strata(stratify, "stratify", strict=True)
    if groups is not None:
        members = read_groups(groups)
        if len(members.counts) < len(counts):
            raise ValueError(
                f"groups holds {len(members.counts)} groups, too few for {len(counts)} parts."
            )
        ids = balanced_ids(members, classes, counts.astype(float), draws)
        parts = [rows_in(ids, part)[0].astype(np.uint32) for part in range(len(counts))]
        for rows in parts:
            shuffle(rows, draws)
    elif classes is not None:
        table = _rounded_shares(classes.counts, counts, draws)
        parts = draw_from_classes(rows_by_class(classes), table, len(counts), draws)
    else:
        parts = np.split(shuffled_rows(n_rows, draws), counts.cumsum()[:-1])
    return take_parts(arrays, parts)


def draw_from_classes(
    rows: Array, table: Array, n_parts: int, draws: _shuffling.Draws
) -> list[Array]:
    """Shuffle each class's run of `rows` in place, and cut it as its row of `table` says.

    Returns the first `n_parts` parts, each shuffled.
    """
    shuffle(rows, draws, table.sum(axis=1))
    part_of = np.empty(table.shape, np.min_scalar_type(table.shape[1]))
    part_of[:] = np.arange(table.shape[1])
    part_of = part_of.repeat(table.ravel())
    parts = [rows[part_of == part] for part in range(n_parts)]
    for part in parts:
        shuffle(part, draws)
    return parts


def _row_counts(sizes: Sequence[float], n_rows: int) -> Array:
    if np.ndim(sizes) != 1 or len(sizes) < 2 or not all(isinstance(s, Real) for s in sizes):
        raise ValueError(f"sizes must be two or more numbers, got {sizes!r}.")
    if not all(size > 0 for size in sizes):
        raise ValueError(f"sizes must all be positive, got {sizes!r}.")
    if all(isinstance(size, Integral) for size in sizes):
        if sum(map(int, sizes)) != n_rows:
            raise ValueError(f"sizes as row counts must sum to the {n_rows} rows, got {sizes!r}.")
        return np.array(sizes, np.int64)
    fractions = np.array(sizes, float)
    if not isclose(fractions.sum(), 1, rel_tol=1e-6):
        raise ValueError(f"sizes as fractions must sum to 1, got {sizes!r}.")
    exact = fractions / fractions.sum() * n_rows
    counts: Array = exact.astype(np.int64)
    counts[np.argsort(counts - exact, kind="stable")[: n_rows - counts.sum()]] += 1
    if not counts.all():
        raise ValueError(f"With {n_rows} rows, sizes={sizes!r} leaves a part empty.")
    return counts


def _rounded_shares(class_sizes: Array, part_sizes: Array, draws: _shuffling.Draws) -> Array:
    """Rows per class and part: proportional on average, and with both sets of totals exact."""
    lots = shuffled_rows(len(class_sizes), draws)
    order = lots[class_sizes[lots].argsort(kind="stable")]  # Classes of one size take turns.
    table = np.empty((len(class_sizes), len(part_sizes)), np.int64)
    table[order] = np.column_stack(_halved(class_sizes[order], part_sizes, draws))
    return table


def _halved(counts: Array, part_sizes: Array, draws: _shuffling.Draws) -> list[Array]:
    """Sample the first parts' rows at even steps from a random start, and so on in each half."""
    if len(part_sizes) == 1:
        return [counts]
    ends = part_sizes.cumsum()
    total, start = int(ends[-1]), np.empty(1, np.uint32)
    middle = 1 + int(np.abs(2 * ends[:-1] - total).argmin())
    draws.draw(total - 1, start)
    taken = (counts.cumsum(dtype=np.uint64) * int(ends[middle - 1]) + start) // total
    first = np.diff(taken.astype(np.int64), prepend=0)
    return [
        *_halved(first, part_sizes[:middle], draws),
        *_halved(counts - first, part_sizes[middle:], draws),
    ]
