"""Folds with the same spread of a numeric target, which follow from the order of its values."""

from typing import Any, NamedTuple

import numpy as np

from foldwise._folds.balancing import LabelSets
from foldwise._folds.clock import read_ordered
from foldwise._folds.indices import new_ids
from foldwise._folds.shuffling import check_row_limit, shuffle
from foldwise._inputs.arrays import Array
from foldwise._kernels import _shuffling

_MOST_HALVINGS = 6  # With groups, the finest bins hold a 64th of the rows. This fixes the folds.


class Ranking(NamedTuple):
    rows: Array  # From the lowest value to the highest, as uint32. Equal values are in row order.
    ties: Array | None  # How many rows each distinct value has, or None if each has one.


def read_ranking(stratify: Any) -> Ranking:
    """A stable arg-sort, done as a sort of values, which is several times faster.

    Each word holds the leading bits of a value above the number of its row. The few values that
    differ only in their other bits are put right by a second sort, which is quick on ordered data.
    """
    values, _ = read_ordered(stratify, "stratify")
    if values.dtype.kind == "O":
        values = np.unique(values, return_inverse=True)[1]
    check_row_limit(len(values))
    with np.errstate(over="ignore"):  # Adding zero makes -0.0 equal to 0.0 in its bits too.
        words = np.add(values, 0.0, dtype=np.float64, casting="unsafe").view(np.int64)
    row_mask = (1 << len(values).bit_length()) - 1
    words ^= (words >> 63) & (2**63 - 1)  # Negative floats then sort as integers too.
    words &= ~row_mask
    words |= np.arange(len(values), dtype=np.uint32)
    words.sort()
    words &= row_mask
    rows, ordered = words.astype(np.uint32), values.take(words)
    if (ordered[1:] < ordered[:-1]).any():
        order = ordered.argsort(kind="stable")
        rows, ordered = rows.take(order), ordered.take(order)
    is_new = ordered[1:] != ordered[:-1]
    if is_new.all():
        return Ranking(rows, None)
    return Ranking(rows, np.diff(np.flatnonzero(is_new), prepend=-1, append=len(rows) - 1))


def ranked_rows(ranking: Ranking, draws: _shuffling.Draws) -> Array:
    """The ranking's own rows, once those of equal value are shuffled."""
    if ranking.ties is not None:
        shuffle(ranking.rows, draws, ranking.ties)
    return ranking.rows


def quantile_ids(ranking: Ranking, n_folds: int, draws: _shuffling.Draws) -> Array:
    """Deal each run of `n_folds` neighbouring values to the folds in a random order."""
    rows = ranked_rows(ranking, draws)
    ids, n_runs = new_ids(len(rows), n_folds), -(-len(rows) // n_folds)
    deck = np.tile(np.arange(n_folds, dtype=ids.dtype), n_runs)
    shuffle(deck, draws, np.full(n_runs, n_folds, np.int64))
    ids[rows] = deck[: len(rows)]
    return ids


def quantile_labels(ranking: Ranking, groups_per_part: float) -> LabelSets:
    """Label each row with its half of the values, its quarter, its eighth and so on.

    Groups cannot be dealt, so they are balanced in these labels instead. The wide bins keep the
    misses of the narrow ones from adding up, and bins too narrow for the groups are left out.
    """
    rows, n_rows = ranking.rows, len(ranking.rows)
    n_levels = min(int(groups_per_part).bit_length() + 1, _MOST_HALVINGS)
    ties = np.ones(n_rows, np.int64) if ranking.ties is None else ranking.ties
    bins = np.empty(n_rows, np.uint8)  # Equal values share the bin of their middle rank.
    bins[rows] = (((2 * ties.cumsum() - ties) << n_levels - 1) // n_rows).repeat(ties)
    # The bins are numbered as in a binary heap, where halving a number gives the wider bin.
    lookup = np.arange(1 << n_levels, 2 << n_levels)[:, None] >> np.arange(n_levels)
    codes = (lookup - 2).astype(np.int32).take(bins, axis=0).ravel()
    return LabelSets(np.full(n_rows, n_levels, np.int64), codes, np.arange((2 << n_levels) - 2))
