"""The splitters that draw a fresh test set each time, and `train_test_split`.

`self` may be a plain scikit-learn instance under `patch()`, so the methods call only functions.
"""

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
from foldwise.model_selection._customised import unless_customised
from foldwise.model_selection._targets import (
    count_rows,
    holdout_sizes,
    read_finite_groups,
    require_labels,
    warn_if_given,
)


class ShuffleSplit(sk.ShuffleSplit):  # type: ignore[misc]
    """Draws `n_splits` independent pairs of training and test rows. Test sets may overlap.

    Parameters
    ----------
    n_splits : int, default=10
        The number of pairs.
    test_size, train_size : float or int, optional
        A fraction of the rows, or a count. One that is left out takes the remaining rows. If both
        are, a tenth is tested.
    random_state : int, RandomState or Generator, optional
        The source of randomness. An integer repeats the pairs on every call.
    """

    @unless_customised(sk.ShuffleSplit)
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield `(train, test)` row numbers in random order. Only the length of `X` matters."""
        warn_if_given(groups, self)
        return _plain_splits(self, X, y, groups)


class StratifiedShuffleSplit(sk.StratifiedShuffleSplit):  # type: ignore[misc]
    """As `ShuffleSplit`, with the same parameters, but both sets keep the classes' proportions.

    Every class needs two rows. If `y` has several columns, each distinct row is a class.
    """

    @unless_customised(sk.StratifiedShuffleSplit)
    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        """Yield `(train, test)` row numbers in random order. `y` holds each row's class."""
        warn_if_given(groups, self)
        require_labels(y)
        return _stratified_splits(self, X, y, groups)


class GroupShuffleSplit(sk.GroupShuffleSplit):  # type: ignore[misc]
    """As `ShuffleSplit`, but it draws whole groups, and the sizes count groups.

    By default it makes 5 pairs, and tests a fifth of the groups.
    """

    @unless_customised(sk.GroupShuffleSplit)
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield sorted `(train, test)` row numbers. `groups` is required."""
        if X is not None:  # scikit-learn does without it here.
            count_rows(X, y, groups)
        members = read_finite_groups(groups)
        sizes, draws = _sizes(self, len(members.counts)), as_draws(self.random_state)
        for _ in range(self.n_splits):
            yield grouped_holdout(members, *sizes, draws)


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
    *arrays : arrays, data frames, sparse matrices or lists
        Data with equally many rows. The parts come in the same containers, sparse ones as CSR.
    test_size, train_size : float or int, optional
        A fraction of the rows, or a count. One that is left out takes the remaining rows. If both
        are, a quarter is tested. Two fractions that sum to 1 use every row.
    random_state : int, RandomState or Generator, optional
        The source of randomness. By default, the one that `np.random.seed` seeds.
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


train_test_split.__test__ = False  # type: ignore[attr-defined]  # Its name looks like a test's.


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
