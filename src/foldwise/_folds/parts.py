"""Splitting the rows once, into any number of parts."""

from __future__ import annotations

from collections.abc import Sequence
from math import isclose
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foldwise._folds.balancing import LabelSets, one_label_each, share_out
from foldwise._folds.groups import read_groups
from foldwise._folds.indices import rows_by_class, rows_in
from foldwise._folds.quantiles import Ranking, quantile_labels, ranked_rows
from foldwise._folds.shuffling import shuffle, shuffled_rows
from foldwise._folds.stratify import Balance, Strata, read_stratify
from foldwise._folds.take import shared_length, take_parts
from foldwise._folds.texts import documented
from foldwise._inputs.arrays import Array
from foldwise._inputs.caller import warn
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.seeds import Seed, as_draws
from foldwise._kernels import _shuffling

_MOST_NAMED = 10  # Classes in one warning.


@documented
def split(
    *arrays: Any,
    sizes: Sequence[float] = (0.7, 0.15, 0.15),
    stratify: ArrayLike | None = None,
    balance: Balance = "classes",
    groups: ArrayLike | None = None,
    random_state: Seed = None,
) -> list[Any]:
    """Split arrays at random into parts, such as training, validation and test sets.

    Every row lands in exactly one part, and each part's rows are in random order.

    Parameters
    ----------
    $arrays
    sizes : sequence of float or of int, default=(0.7, 0.15, 0.15)
        Two or more fractions that sum to 1, or row counts that sum to the number of rows.
    stratify : array-like or sparse matrix, optional
        What each part gets its share of. Without `groups`, it gets exactly its share of a class
        on average. Two parts miss that by under one row, and three by under two.
    $balance
    groups : array-like, optional
        Each row's group. A group stays in one part, so sizes and shares are met only as far as
        the groups allow. One that fits a part several times over lands there about as often as
        the part's share. A class or label with a group for each part reaches them all, as far as
        their sizes allow, which can take its smaller groups more often. A warning names any that a
        part lacks.
    $random_state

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
    shares, counts = _read_sizes(sizes, n_rows)
    draws = as_draws(random_state)
    strata = read_stratify(stratify, balance)
    if groups is not None:
        ids = _grouped_ids(read_groups(groups), strata, shares, draws)
        parts = _shuffled_parts(ids, len(counts), draws)
    elif isinstance(strata, LabelSets):
        ids, _ = share_out(strata, None, shares, counts, draws)
        parts = _shuffled_parts(ids, len(counts), draws)
    elif isinstance(strata, Ranking):
        # Runs of neighbouring values act as classes, each about large enough to reach every part.
        run = -(-n_rows // int(counts.min()))
        lengths = np.diff(np.arange(0, n_rows, run), append=n_rows)
        matrix = np.column_stack(_sample_evenly(lengths, counts, draws))
        parts = draw_from_classes(ranked_rows(strata, draws), matrix, len(counts), draws)
    elif strata is not None:
        matrix = _rounded_shares(strata.counts, counts, draws)
        parts = draw_from_classes(rows_by_class(strata), matrix, len(counts), draws)
    else:
        parts = np.split(shuffled_rows(n_rows, draws), counts.cumsum()[:-1])
    return take_parts(arrays, parts)


def _grouped_ids(groups: Labels, strata: Strata, shares: Array, draws: _shuffling.Draws) -> Array:
    if (n_groups := len(groups.counts)) < len(shares):
        raise ValueError(f"groups holds {n_groups} groups, too few for {len(shares)} parts.")
    targets = shares * groups.size
    if strata is None or isinstance(strata, Ranking):
        bins = None if strata is None else quantile_labels(strata, n_groups * shares.min())
        return share_out(bins, groups, shares, targets, draws)[0]
    sets = one_label_each(strata) if isinstance(strata, Labels) else strata
    ids, counts = share_out(sets, groups, shares, targets, draws, cover=True)
    lacking = np.flatnonzero(counts.any(axis=1) & ~counts.all(axis=1))
    if len(lacking):
        kind = "class" if isinstance(strata, Labels) else "the label in column"
        named = "; ".join(
            f"{kind} {sets.names[code]} is missing from parts {np.flatnonzero(counts[code] == 0)}"
            for code in lacking[:_MOST_NAMED]
        )
        more = f"; and {len(lacking) - _MOST_NAMED} more" if len(lacking) > _MOST_NAMED else ""
        warn(f"The groups are too few or too large to give every part every class: {named}{more}.")
    return ids


def _shuffled_parts(ids: Array, n_parts: int, draws: _shuffling.Draws) -> list[Array]:
    parts = [rows_in(ids, part)[0].astype(np.uint32) for part in range(n_parts)]
    for rows in parts:
        shuffle(rows, draws)
    return parts


def draw_from_classes(
    rows: Array, matrix: Array, n_parts: int, draws: _shuffling.Draws
) -> list[Array]:
    """Shuffle each class's run of `rows` in place, and cut it as its row of `matrix` says.

    Returns the first `n_parts` parts, each shuffled.
    """
    shuffle(rows, draws, matrix.sum(axis=1))
    part_of = np.empty(matrix.shape, np.min_scalar_type(matrix.shape[1]))
    part_of[:] = np.arange(matrix.shape[1])
    part_of = part_of.repeat(matrix.ravel())
    parts = [rows[part_of == part] for part in range(n_parts)]
    for part in parts:
        shuffle(part, draws)
    return parts


def _read_sizes(sizes: Sequence[float], n_rows: int) -> tuple[Array, Array]:
    """Each part's share of the rows, and its whole number of them."""
    if np.ndim(sizes) != 1 or len(sizes) < 2 or not all(isinstance(s, Real) for s in sizes):
        raise ValueError(f"sizes must be two or more numbers, got {sizes!r}.")
    if not all(size > 0 for size in sizes):
        raise ValueError(f"sizes must all be positive, got {sizes!r}.")
    if all(isinstance(size, Integral) for size in sizes):
        if sum(map(int, sizes)) != n_rows:
            raise ValueError(f"sizes as row counts must sum to the {n_rows} rows, got {sizes!r}.")
        return np.array(sizes, np.int64) / n_rows, np.array(sizes, np.int64)
    fractions = np.array(sizes, float)
    if not isclose(fractions.sum(), 1, rel_tol=1e-6):
        raise ValueError(f"sizes as fractions must sum to 1, got {sizes!r}.")
    shares = fractions / fractions.sum()
    exact = shares * n_rows
    counts: Array = exact.astype(np.int64)
    counts[np.argsort(counts - exact, kind="stable")[: n_rows - counts.sum()]] += 1
    if not counts.all():
        raise ValueError(f"With {n_rows} rows, sizes={sizes!r} leaves a part empty.")
    return shares, counts


def _rounded_shares(class_sizes: Array, part_sizes: Array, draws: _shuffling.Draws) -> Array:
    """Rows per class and part: proportional on average, and with both sets of totals exact."""
    lots = shuffled_rows(len(class_sizes), draws)
    order = lots[class_sizes[lots].argsort(kind="stable")]  # Classes of one size take turns.
    matrix = np.empty((len(class_sizes), len(part_sizes)), np.int64)
    matrix[order] = np.column_stack(_sample_evenly(class_sizes[order], part_sizes, draws))
    return matrix


def _sample_evenly(counts: Array, part_sizes: Array, draws: _shuffling.Draws) -> list[Array]:
    """Each part's rows per class, by systematic sampling.

    With the classes lined up, the first half of the parts takes rows at even steps from a random
    start. That gives each row the same chance, and each class its share to within a row. Each half
    is then divided in the same way.
    """
    if len(part_sizes) == 1:
        return [counts]
    ends = part_sizes.cumsum()
    total, start = int(ends[-1]), np.empty(1, np.uint32)
    middle = 1 + int(np.abs(2 * ends[:-1] - total).argmin())
    draws.draw(total - 1, start)
    taken = (counts.cumsum(dtype=np.uint64) * int(ends[middle - 1]) + start) // total
    first = np.diff(taken.astype(np.int64), prepend=0)
    return [
        *_sample_evenly(first, part_sizes[:middle], draws),
        *_sample_evenly(counts - first, part_sizes[middle:], draws),
    ]
