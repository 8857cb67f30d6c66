"""The splitters that test every row once per round.

`self` may be a plain scikit-learn instance under `patch()`, so the methods call only functions.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sklearn import model_selection as sk
from sklearn.utils import check_random_state

from foldwise._compat.delegate import wants_array_api
from foldwise._folds.groups import balanced_ids, ids_by_row, least_deviation_ids, read_groups
from foldwise._folds.indices import Split, splits
from foldwise._folds.rows import check_class_sizes, check_enough, plain_ids, stratified_ids
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.seeds import as_draws
from foldwise._kernels import _shuffling
from foldwise.model_selection._splitter import PublicSplitter, documented, unless_customised
from foldwise.model_selection._targets import (
    count_rows,
    read_classes,
    read_finite_groups,
    require_labels,
    warn_if_given,
)


@documented
class KFold(PublicSplitter, sk.KFold):  # type: ignore[misc]
    """Cuts the rows into `n_splits` folds, and tests each in turn. Larger folds come first.

    Unshuffled folds are consecutive stretches of rows.

    Parameters
    ----------
    $k_fold

    Examples
    --------
    >>> from foldwise.model_selection import KFold
    >>> cv = KFold(2, shuffle=True, random_state=0)
    >>> [test.tolist() for _, test in cv.split(range(5))]
    [[0, 1, 2], [3, 4]]
    """

    @unless_customised(sk.KFold)
    @documented
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Iterate over the folds, each as sorted row numbers.

        Parameters
        ----------
        $plain_data

        Returns
        -------
        $splits

        Examples
        --------
        >>> from foldwise.model_selection import KFold
        >>> next(KFold(2).split(range(4)))
        (array([2, 3]), array([0, 1]))
        """
        warn_if_given(groups, self)
        return _plain_splits(self, X, y, groups)


@documented
class StratifiedKFold(PublicSplitter, sk.StratifiedKFold):  # type: ignore[misc]
    """As `KFold`, but every fold gets an even share of each class.

    A class with fewer than `n_splits` rows gives a warning. If all are that small, it is an error.

    Parameters
    ----------
    $k_fold

    Examples
    --------
    >>> from foldwise.model_selection import StratifiedKFold
    >>> cv = StratifiedKFold(2, shuffle=True, random_state=0)
    >>> [test.tolist() for _, test in cv.split(range(6), list("aaaabb"))]
    [[2, 3, 4], [0, 1, 5]]
    """

    @unless_customised(sk.StratifiedKFold)
    @documented
    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        """Iterate over the folds, each as sorted row numbers.

        Parameters
        ----------
        $stratified_data

        Returns
        -------
        $splits

        Examples
        --------
        >>> from foldwise.model_selection import StratifiedKFold
        >>> next(StratifiedKFold(2).split(range(4), [0, 0, 1, 1]))
        (array([1, 3]), array([0, 2]))
        """
        warn_if_given(groups, self)
        require_labels(y)
        return _stratified_splits(self, X, y, groups)


@documented
class GroupKFold(PublicSplitter, sk.GroupKFold):  # type: ignore[misc]
    """As `KFold`, but each group's rows stay in one fold.

    Unshuffled folds are balanced in rows, and shuffled ones only in their number of groups.
    `foldwise.assign_folds` both shuffles groups and balances rows.

    Parameters
    ----------
    $k_fold

    Examples
    --------
    >>> from foldwise.model_selection import GroupKFold
    >>> cv = GroupKFold(2)
    >>> [test.tolist() for _, test in cv.split(range(6), groups=list("aaabbc"))]
    [[0, 1, 2], [3, 4, 5]]
    """

    @unless_customised(sk.GroupKFold)
    @documented
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Iterate over the folds, each as sorted row numbers.

        Parameters
        ----------
        $grouped_data

        Returns
        -------
        $splits

        Examples
        --------
        >>> from foldwise.model_selection import GroupKFold
        >>> next(GroupKFold(2).split(range(4), groups=[7, 8, 7, 8]))
        (array([0, 2]), array([1, 3]))
        """
        _count_enough_rows(self, X, y, groups)
        members, n_folds = read_finite_groups(groups), self.n_splits
        check_enough(len(members.counts), "groups", n_folds, "n_splits")
        if self.shuffle:
            fold_of_group = plain_ids(len(members.counts), n_folds, _draws(self))
            ids = ids_by_row(members, fold_of_group, n_folds)
        else:
            ids = balanced_ids(members, None, n_folds, None)
        yield from splits(ids, n_folds)


@documented
class StratifiedGroupKFold(PublicSplitter, sk.StratifiedGroupKFold):  # type: ignore[misc]
    """Keeps each group in one fold, and each class as evenly spread as that allows.

    No fold is left empty. Time grows with groups x folds x classes, which that of
    `foldwise.assign_folds` does not.

    Parameters
    ----------
    $k_fold

    Examples
    --------
    >>> from foldwise.model_selection import StratifiedGroupKFold
    >>> cv = StratifiedGroupKFold(2)
    >>> [test.tolist() for _, test in cv.split(range(6), [0, 0, 0, 0, 1, 1], list("aabbcd"))]
    [[0, 1, 4], [2, 3, 5]]
    """

    @unless_customised(sk.StratifiedGroupKFold)
    @documented
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Iterate over the folds, each as sorted row numbers.

        Parameters
        ----------
        $stratified_grouped_data

        Returns
        -------
        $splits

        Examples
        --------
        >>> from foldwise.model_selection import StratifiedGroupKFold
        >>> next(StratifiedGroupKFold(2).split(range(4), [0, 1, 0, 1], [7, 7, 8, 8]))
        (array([2, 3]), array([0, 1]))
        """
        classes = _checked_classes(self, X, y, groups)
        members, n_folds = read_groups(groups, missing_kinds="biufmM"), self.n_splits
        check_enough(len(members.counts), "groups", n_folds, "n_splits")
        yield from splits(least_deviation_ids(members, classes, n_folds, _draws(self)), n_folds)


@documented
def _count_repeated_splits(self: Any, X: Any = None, y: Any = None, groups: Any = None) -> int:
    """The number of splits in all rounds.

    Parameters
    ----------
    $unused_data

    Returns
    -------
    int
        The number of folds times the number of repeats.

    Examples
    --------
    >>> from foldwise.model_selection import RepeatedKFold
    >>> RepeatedKFold(n_splits=5, n_repeats=3).get_n_splits()
    15
    """
    return int(_one_round(self, None).get_n_splits(X, y, groups) * self.n_repeats)


@documented
class RepeatedKFold(PublicSplitter, sk.RepeatedKFold):  # type: ignore[misc]
    """Several rounds of shuffled `KFold`, each with new folds.

    Parameters
    ----------
    $repeats

    Examples
    --------
    >>> from foldwise.model_selection import RepeatedKFold
    >>> cv = RepeatedKFold(n_splits=2, n_repeats=2, random_state=0)
    >>> [test.tolist() for _, test in cv.split(range(4))]
    [[2, 3], [0, 1], [0, 2], [1, 3]]
    """

    @documented
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Iterate over the folds, round after round, each as sorted row numbers.

        Parameters
        ----------
        $plain_data

        Returns
        -------
        $splits

        Examples
        --------
        >>> from foldwise.model_selection import RepeatedKFold
        >>> next(RepeatedKFold(n_splits=2, random_state=0).split(range(4)))
        (array([0, 1]), array([2, 3]))
        """
        warn_if_given(groups, self)
        return _repeated_splits(self, X, y, groups)

    get_n_splits = _count_repeated_splits


@documented
class RepeatedStratifiedKFold(PublicSplitter, sk.RepeatedStratifiedKFold):  # type: ignore[misc]
    """Several rounds of shuffled `StratifiedKFold`, each with new folds.

    Parameters
    ----------
    $repeats

    Examples
    --------
    >>> from foldwise.model_selection import RepeatedStratifiedKFold
    >>> cv = RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0)
    >>> [test.tolist() for _, test in cv.split(range(4), [0, 0, 1, 1])]
    [[1, 2], [0, 3], [0, 3], [1, 2]]
    """

    @documented
    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        """Iterate over the folds, round after round, each as sorted row numbers.

        Parameters
        ----------
        $stratified_data

        Returns
        -------
        $splits

        Examples
        --------
        >>> from foldwise.model_selection import RepeatedStratifiedKFold
        >>> cv = RepeatedStratifiedKFold(n_splits=2, random_state=0)
        >>> next(cv.split(range(4), [0, 0, 1, 1]))
        (array([0, 3]), array([1, 2]))
        """
        warn_if_given(groups, self)
        require_labels(y)
        return _repeated_splits(self, X, y, groups)

    get_n_splits = _count_repeated_splits


def _plain_splits(cv: Any, X: Any, y: Any, groups: Any, n_rounds: int = 1) -> Iterator[Split]:
    n_rows, draws = _count_enough_rows(cv, X, y, groups), _draws(cv)
    for _ in range(n_rounds):
        yield from splits(plain_ids(n_rows, cv.n_splits, draws), cv.n_splits)


def _stratified_splits(cv: Any, X: Any, y: Any, groups: Any, n_rounds: int = 1) -> Iterator[Split]:
    classes, draws = _checked_classes(cv, X, y, groups), _draws(cv)
    for _ in range(n_rounds):
        yield from splits(stratified_ids(classes, cv.n_splits, draws), cv.n_splits)


_NATIVE_ROUNDS = {sk.KFold: _plain_splits, sk.StratifiedKFold: _stratified_splits}


def _repeated_splits(repeated: Any, X: Any, y: Any, groups: Any) -> Iterator[Split]:
    rounds = _NATIVE_ROUNDS.get(repeated.cv)
    if rounds and not wants_array_api(y):
        cv = _one_round(repeated, repeated.random_state)
        yield from rounds(cv, X, y, groups, repeated.n_repeats)
        return
    random_state = check_random_state(repeated.random_state)
    for _ in range(repeated.n_repeats):  # A subclass may repeat a splitter of its own.
        yield from _one_round(repeated, random_state).split(X, y, groups)


def _one_round(repeated: Any, random_state: Any) -> Any:
    return repeated.cv(shuffle=True, random_state=random_state, **repeated.cvargs)


def _draws(cv: Any) -> _shuffling.Draws | None:
    return as_draws(cv.random_state) if cv.shuffle else None


def _count_enough_rows(cv: Any, X: Any, y: Any, groups: Any) -> int:
    n_rows = count_rows(X, y, groups)
    check_enough(n_rows, "samples", cv.n_splits, "n_splits")
    return n_rows


def _checked_classes(cv: Any, X: Any, y: Any, groups: Any) -> Labels:
    _count_enough_rows(cv, X, y, groups)
    classes = read_classes(y)
    check_class_sizes(classes, "y", cv.n_splits, "n_splits")
    return classes
