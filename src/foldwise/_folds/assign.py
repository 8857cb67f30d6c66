"""One call for plain, stratified and grouped folds."""

from typing import Any

import numpy as np

from foldwise._folds.groups import balanced_ids, read_groups
from foldwise._folds.rows import check_class_sizes, check_enough, plain_ids, stratified_ids
from foldwise._folds.shuffling import as_count
from foldwise._folds.value import Folds, adopt
from foldwise._inputs.arrays import row_count
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.seeds import Seed, as_draws


def assign_folds(
    n_rows: int,
    n_folds: int = 5,
    *,
    stratify: Any = None,
    groups: Any = None,
    shuffle: bool = True,
    random_state: Seed = None,
) -> Folds:
    """Assign each of `n_rows` rows to one of `n_folds` folds.

    Without `groups`, the folds are those of `KFold` or `StratifiedKFold` for the same seed.

    Parameters
    ----------
    n_rows : int
        The number of rows, below 2**32.
    n_folds : int
        At least 2, and at most the number of rows or groups.
    stratify : array-like, optional
        Each row's class. Every fold gets an even share of each class, as far as groups allow.
    groups : array-like, optional
        Each row's group. A group stays in one fold, and the folds' row counts are kept close.
        Balance comes first, so a few groups of very unequal sizes may fall alike for every seed.
    shuffle : bool
        Whether to assign at random.
    random_state : int, RandomState or Generator, optional
        The source of randomness. By default, the one that `np.random.seed` seeds.

    Examples
    --------
    >>> import foldwise as fw
    >>> fw.assign_folds(6, 3, stratify=list("aaabbb"), random_state=0)
    Folds([2, 1, 0, 2, 0, 1], n_folds=3)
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

    classes = None
    if stratify is not None:
        classes = encode(stratify, "stratify")
        check_class_sizes(classes, "stratify", n_folds, "n_folds")
    if groups is not None:
        members = read_groups(groups)
        check_enough(len(members.counts), "groups", n_folds, "n_folds")
        ids = balanced_ids(members, classes, np.ones(n_folds), draws)
    elif classes is not None:
        ids = stratified_ids(classes, n_folds, draws)
    else:
        ids = plain_ids(n_rows, n_folds, draws)
    return adopt(ids, n_folds)
