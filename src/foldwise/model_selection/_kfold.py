"""The splitters that test every row once per round.

`self` may be a plain scikit-learn instance under `patch()`, so the methods call only functions.
"""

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
from foldwise.model_selection._customised import unless_customised
from foldwise.model_selection._targets import (
    count_rows,
    read_classes,
    read_finite_groups,
    require_labels,
    warn_if_given,
)


class KFold(sk.KFold):  # type: ignore[misc]
    """Cuts the rows into `n_splits` folds, and tests each in turn. Larger folds come first.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds, at least 2.
    shuffle : bool, default=False
        Whether rows go to folds at random, rather than in consecutive stretches.
    random_state : int, RandomState or Generator, optional
        The source of randomness if `shuffle` is set. An integer repeats the folds on every call.

    Examples
    --------
    >>> from foldwise.model_selection import KFold
    >>> [test.tolist() for _, test in KFold(2, shuffle=True, random_state=0).split(range(5))]
    [[0, 1, 2], [3, 4]]
    """

    @unless_customised(sk.KFold)
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield each fold's sorted `(train, test)` row numbers. Only the length of `X` matters."""
        warn_if_given(groups, self)
        return _plain_splits(self, X, y, groups)


class StratifiedKFold(sk.StratifiedKFold):  # type: ignore[misc]
    """As `KFold`, with the same parameters, but every fold gets an even share of each class.

    A class with fewer than `n_splits` rows gives a warning. If all are that small, it is an error.
    """

    @unless_customised(sk.StratifiedKFold)
    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        """Yield each fold's sorted `(train, test)` row numbers. `y` holds each row's class."""
        warn_if_given(groups, self)
        require_labels(y)
        return _stratified_splits(self, X, y, groups)


class GroupKFold(sk.GroupKFold):  # type: ignore[misc]
    """As `KFold`, with the same parameters, but each group's rows stay in one fold.

    Unshuffled folds are balanced in rows, and shuffled ones only in their number of groups.
    `foldwise.assign_folds` both shuffles groups and balances rows.
    """

    @unless_customised(sk.GroupKFold)
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield each fold's sorted `(train, test)` row numbers. `groups` is required."""
        _count_enough_rows(self, X, y, groups)
        members, n_folds = read_finite_groups(groups), self.n_splits
        check_enough(len(members.counts), "groups", n_folds, "n_splits")
        if self.shuffle:
            fold_of_group = plain_ids(len(members.counts), n_folds, _draws(self))
            ids = ids_by_row(members, fold_of_group, n_folds)
        else:
            ids = balanced_ids(members, None, n_folds, None)
        yield from splits(ids, n_folds)


class StratifiedGroupKFold(sk.StratifiedGroupKFold):  # type: ignore[misc]
    """Keeps each group in one fold, and each class as evenly spread as that allows.

    The parameters are those of `KFold`. No fold is left empty. Time grows with groups x folds x
    classes, which that of `foldwise.assign_folds` does not.
    """

    @unless_customised(sk.StratifiedGroupKFold)
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield each fold's sorted `(train, test)` row numbers. `y` and `groups` are required."""
        classes = _checked_classes(self, X, y, groups)
        members, n_folds = read_groups(groups, missing_kinds="biufmM"), self.n_splits
        check_enough(len(members.counts), "groups", n_folds, "n_splits")
        yield from splits(least_deviation_ids(members, classes, n_folds, _draws(self)), n_folds)


def _count_repeated_splits(self: Any, X: Any = None, y: Any = None, groups: Any = None) -> int:
    """The number of folds times the number of repeats."""
    return int(_one_round(self, None).get_n_splits(X, y, groups) * self.n_repeats)


class RepeatedKFold(sk.RepeatedKFold):  # type: ignore[misc]
    """Several rounds of shuffled `KFold`, each with new folds.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds in a round, at least 2.
    n_repeats : int, default=10
        The number of rounds.
    random_state : int, RandomState or Generator, optional
        The source of randomness. An integer repeats all rounds on every call.
    """

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield sorted `(train, test)` row numbers, round after round."""
        warn_if_given(groups, self)
        return _repeated_splits(self, X, y, groups)

    get_n_splits = _count_repeated_splits


class RepeatedStratifiedKFold(sk.RepeatedStratifiedKFold):  # type: ignore[misc]
    """Several rounds of shuffled `StratifiedKFold`, with the parameters of `RepeatedKFold`."""

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        """Yield sorted `(train, test)` row numbers, round after round. `y` holds the classes."""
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
