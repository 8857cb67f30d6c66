"""The splitters that draw a fresh test set each time, and `train_test_split`.

`self` may be a plain scikit-learn instance under `patch()`, so the methods call only functions.
"""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn import model_selection as sk

from foldwise._compat.delegate import ARRAY_API, INVALID, hand_over, wants_array_api
from foldwise._compat.private import default_test_size
from foldwise._folds.holdout import StratifiedHoldout, cut, grouped_holdout
from foldwise._folds.indices import Split
from foldwise._folds.shuffling import as_indices, shuffled_indices, shuffled_rows
from foldwise._folds.take import shared_length, take_parts
from foldwise._inputs.arrays import is_array_like, is_sparse
from foldwise._inputs.labels.strata import read_strata
from foldwise._inputs.seeds import Seed, as_draws, is_seed
from foldwise.model_selection._splitter import PublicSplitter, documented, unless_customised
from foldwise.model_selection._targets import (
    count_rows,
    holdout_sizes,
    read_finite_groups,
    require_labels,
    warn_if_given,
)


@documented
class ShuffleSplit(PublicSplitter, sk.ShuffleSplit):  # type: ignore[misc]
    """Draws `n_splits` independent pairs of training and test rows. Test sets may overlap.

    Parameters
    ----------
    $holdout

    Examples
    --------
    >>> from foldwise.model_selection import ShuffleSplit
    >>> cv = ShuffleSplit(3, test_size=2, random_state=0)
    >>> [test.tolist() for _, test in cv.split(range(6))]
    [[5, 2], [1, 3], [3, 5]]
    """

    @unless_customised(sk.ShuffleSplit)
    @documented
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Iterate over the pairs, each as row numbers in random order.

        Parameters
        ----------
        $plain_data

        Returns
        -------
        $splits

        Examples
        --------
        >>> from foldwise.model_selection import ShuffleSplit
        >>> next(ShuffleSplit(random_state=0).split(range(4)))
        (array([3, 1, 0]), array([2]))
        """
        warn_if_given(groups, self)
        return _plain_splits(self, X, y, groups)


@documented
class StratifiedShuffleSplit(PublicSplitter, sk.StratifiedShuffleSplit):  # type: ignore[misc]
    """As `ShuffleSplit`, but both sets keep the classes' proportions.

    Every class needs two rows. If `y` has several columns, each distinct row is a class.

    Parameters
    ----------
    $holdout

    Examples
    --------
    >>> from foldwise.model_selection import StratifiedShuffleSplit
    >>> cv = StratifiedShuffleSplit(3, test_size=2, random_state=0)
    >>> [test.tolist() for _, test in cv.split(range(6), list("aaabbb"))]
    [[0, 4], [2, 5], [2, 5]]
    """

    @unless_customised(sk.StratifiedShuffleSplit)
    @documented
    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        """Iterate over the pairs, each as row numbers in random order.

        Parameters
        ----------
        $stratified_data

        Returns
        -------
        $splits

        Examples
        --------
        >>> from foldwise.model_selection import StratifiedShuffleSplit
        >>> cv = StratifiedShuffleSplit(test_size=2, random_state=0)
        >>> next(cv.split(range(4), [0, 0, 1, 1]))
        (array([1, 2]), array([3, 0]))
        """
        warn_if_given(groups, self)
        require_labels(y)
        return _stratified_splits(self, X, y, groups)


@documented
class GroupShuffleSplit(PublicSplitter, sk.GroupShuffleSplit):  # type: ignore[misc]
    """As `ShuffleSplit`, but it draws whole groups.

    Parameters
    ----------
    n_splits : int, default=5
        The number of pairs.
    test_size, train_size : float or int, optional
        A fraction of the groups, or a count of them. One that is left out takes the remaining
        groups. If both are, a fifth is tested.
    $seed

    Examples
    --------
    >>> from foldwise.model_selection import GroupShuffleSplit
    >>> cv = GroupShuffleSplit(2, test_size=1, random_state=1)
    >>> [test.tolist() for _, test in cv.split(range(6), groups=list("aaabbc"))]
    [[0, 1, 2], [3, 4]]
    """

    @unless_customised(sk.GroupShuffleSplit)
    @documented
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Iterate over the pairs, each as sorted row numbers.

        Parameters
        ----------
        $grouped_data

        Returns
        -------
        $splits

        Examples
        --------
        >>> from foldwise.model_selection import GroupShuffleSplit
        >>> next(GroupShuffleSplit(random_state=0).split(range(4), groups=[7, 8, 7, 8]))
        (array([0, 2]), array([1, 3]))
        """
        if X is not None:  # scikit-learn does without it here.
            count_rows(X, y, groups)
        members = read_finite_groups(groups)
        sizes, draws = _sizes(self, len(members.counts)), as_draws(self.random_state)
        for _ in range(self.n_splits):
            yield grouped_holdout(members, *sizes, draws)


@documented
def train_test_split(
    *arrays: Any,
    test_size: float | None = None,
    train_size: float | None = None,
    random_state: Seed = None,
    shuffle: bool = True,
    stratify: Any = None,
) -> list[Any]:
    """Split arrays into a training and a test part. `foldwise.split` makes more parts.

    Parameters
    ----------
    $arrays
    test_size, train_size : float or int, optional
        A fraction of the rows, or a count. One that is left out takes the remaining rows. If both
        are, a quarter is tested. Two fractions that sum to 1 use every row.
    $random_state
    shuffle : bool, default=True
        If false, the first rows are for training and the next for testing.
    stratify : array-like, optional
        Each row's class, whose proportions both parts keep. It needs `shuffle`.

    Returns
    -------
    list
        The first array's training and test parts, then the second array's, and so on.

    Examples
    --------
    >>> from foldwise.model_selection import train_test_split
    >>> train_test_split(list("abcd"), random_state=0)
    [['d', 'b', 'a'], ['c']]
    """
    is_valid = (
        _is_size(test_size)
        and _is_size(train_size)
        and is_seed(random_state)
        and isinstance(shuffle, bool | np.bool)
        and (stratify is None or (is_array_like(stratify) and not is_sparse(stratify)))
    )
    if not is_valid or wants_array_api(*arrays, stratify):
        return hand_over(  # type: ignore[no-any-return]
            sk,
            "train_test_split",
            ARRAY_API if is_valid else INVALID,
            *arrays,
            test_size=test_size,
            train_size=train_size,
            random_state=random_state,
            shuffle=shuffle,
            stratify=stratify,
        )
    n_rows = shared_length(arrays, stratify=stratify)
    n_train, n_test = holdout_sizes(n_rows, train_size, test_size, 0.25)
    if not shuffle:
        if stratify is not None:
            raise ValueError(
                "Stratified train/test split is not implemented for shuffle=False. Leave out "
                "one of stratify and shuffle."
            )
        return take_parts(arrays, [range(n_train), range(n_train, n_train + n_test)])
    draws = as_draws(random_state)
    if stratify is None:
        return take_parts(arrays, cut(shuffled_rows(n_rows, draws), n_train, n_test))
    holdout = StratifiedHoldout(read_strata(stratify, "stratify"), n_train, n_test)
    return take_parts(arrays, holdout.draw(draws))


train_test_split.__test__ = False  # type: ignore[attr-defined]  # Keeps pytest from collecting it.


def _is_size(size: Any) -> bool:
    if size is None:
        return True
    if isinstance(size, Integral):
        return int(size) >= 1
    return isinstance(size, Real) and 0 < float(size) < 1


def _sizes(cv: Any, n_rows: int) -> tuple[int, int]:
    return holdout_sizes(n_rows, cv.train_size, cv.test_size, default_test_size(cv))


def _plain_splits(cv: Any, X: Any, y: Any, groups: Any) -> Iterator[Split]:
    n_rows = count_rows(X, y, groups)
    (n_train, n_test), draws = _sizes(cv, n_rows), as_draws(cv.random_state)
    for _ in range(cv.n_splits):
        yield cut(shuffled_indices(n_rows, draws), n_train, n_test)


def _stratified_splits(cv: Any, X: Any, y: Any, groups: Any) -> Iterator[Split]:
    sizes = _sizes(cv, count_rows(X, y, groups))
    holdout, draws = StratifiedHoldout(read_strata(y, "y"), *sizes), as_draws(cv.random_state)
    for _ in range(cv.n_splits):
        train, test = holdout.draw(draws)
        yield as_indices(train), as_indices(test)
