"""One call for plain, stratified and grouped folds."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from foldwise._folds.balancing import LabelSets, share_out
from foldwise._folds.groups import balanced_ids, read_groups
from foldwise._folds.quantiles import Ranking, quantile_ids, quantile_labels
from foldwise._folds.rows import check_class_sizes, check_enough, plain_ids, stratified_ids
from foldwise._folds.shuffling import as_count
from foldwise._folds.stratify import Balance, read_stratify
from foldwise._folds.texts import documented
from foldwise._folds.value import Folds, adopt
from foldwise._inputs.arrays import Array, row_count
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.seeds import Seed, as_draws
from foldwise._kernels import _shuffling


@documented
def assign_folds(
    n_rows: int,
    n_folds: int = 5,
    *,
    stratify: ArrayLike | None = None,
    balance: Balance = "classes",
    groups: ArrayLike | None = None,
    shuffle: bool = True,
    random_state: Seed = None,
) -> Folds:
    """Assign each of `n_rows` rows to one of `n_folds` folds.

    Without `groups`, fold sizes differ by at most one row, and plain folds or those for classes
    are the ones of `KFold` or `StratifiedKFold` for the same seed.

    Parameters
    ----------
    n_rows : int
        The number of rows, below 2**32.
    n_folds : int, default=5
        At least 2, and at most the number of rows or groups.
    stratify : array-like or sparse matrix, optional
        What every fold gets an even share of, as far as groups allow.
    $balance
    groups : array-like, optional
        Each row's group. A group stays in one fold, and the folds' row counts are kept close.
        Balance comes first, so a few groups of very unequal sizes may fall alike for every seed.
    shuffle : bool, default=True
        Whether to assign at random. Labels and quantiles have no natural order to fall back on,
        so without it they get the folds of the seed 0.
    $random_state

    Returns
    -------
    Folds
        A splitter that tests each row once.

    Examples
    --------
    >>> import foldwise as fw
    >>> fw.assign_folds(6, 3, stratify=list("aaabbb"), random_state=0)
    Folds([2, 1, 0, 2, 0, 1], n_folds=3)
    >>> prices = [9.5, 1.2, 7.0, 2.4, 30.0, 6.1]
    >>> fw.assign_folds(6, 2, stratify=prices, balance="quantiles", random_state=0)
    Folds([0, 1, 1, 0, 1, 0], n_folds=2)
    """
    n_rows, n_folds = as_count(n_rows, "n_rows", 0), as_count(n_folds, "n_folds", 2)
    if not isinstance(shuffle, bool | np.bool):
        raise TypeError(f"shuffle must be True or False, got {shuffle!r}.")
    if not shuffle and random_state is not None:
        raise ValueError("random_state has no effect since shuffle is False. Leave it out.")
    for name, column in (("stratify", stratify), ("groups", groups)):
        if column is not None and (length := row_count(column, name)) != n_rows:
            raise ValueError(f"{name} has {length} rows, but n_rows is {n_rows}.")
    check_enough(n_rows, "samples", n_folds, "n_folds")
    draws = as_draws(random_state) if shuffle else None

    strata = read_stratify(stratify, balance)
    if isinstance(strata, Labels):
        try:
            check_class_sizes(strata, "stratify", n_folds, "n_folds")
        except ValueError as error:
            error.add_note('If stratify holds amounts, such as prices, pass balance="quantiles".')
            raise
    members = None if groups is None else read_groups(groups)
    if members is not None:
        check_enough(len(members.counts), "groups", n_folds, "n_folds")

    if isinstance(strata, LabelSets | Ranking):
        ids = _spread_ids(strata, members, n_rows, n_folds, draws or as_draws(0))
    elif members is not None:
        ids = balanced_ids(members, strata, n_folds, draws)
    elif strata is not None:
        ids = stratified_ids(strata, n_folds, draws)
    else:
        ids = plain_ids(n_rows, n_folds, draws)
    return adopt(ids, n_folds)


def _spread_ids(
    strata: LabelSets | Ranking,
    groups: Labels | None,
    n_rows: int,
    n_folds: int,
    draws: _shuffling.Draws,
) -> Array:
    """The folds for label sets or quantiles."""
    shares = np.full(n_folds, 1 / n_folds)
    if groups is None:
        if isinstance(strata, Ranking):
            return quantile_ids(strata, n_folds, draws)
        sizes = n_rows // n_folds + (draws.permutation(n_folds) < n_rows % n_folds)
        return share_out(strata, None, shares, sizes, draws)[0]
    if isinstance(strata, Ranking):
        bins = quantile_labels(strata, len(groups.counts) / n_folds)
        return share_out(bins, groups, shares, shares * n_rows, draws)[0]
    return share_out(strata, groups, shares, shares * n_rows, draws, cover=True)[0]
