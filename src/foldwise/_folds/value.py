"""Folds: which fold each row is tested in."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foldwise._folds.groups import check_groups_are_whole
from foldwise._folds.indices import Split, new_ids, train_and_test
from foldwise._folds.shuffling import as_count
from foldwise._folds.texts import documented
from foldwise._inputs.arrays import Array, as_array, row_count, unboxed
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import tally
from foldwise._public import PublicName

_MOST_SHOWN = 20  # Folds in an HTML listing.


class Splitter(ABC):
    """A sequence of `(train, test)` row numbers, built on demand from a small id for each row."""

    __slots__ = ("_ids", "_n_folds")
    _ids: Array
    _n_folds: int

    @abstractmethod
    def _fold(self, fold: int) -> Split: ...

    def __len__(self) -> int:
        return self._n_folds

    def __getitem__(self, fold: int) -> Split:
        if not -self._n_folds <= index(fold) < self._n_folds:
            raise IndexError(f"There is no fold {fold} among {self._n_folds} folds.")
        return self._fold(index(fold) % self._n_folds)

    def __iter__(self) -> Iterator[Split]:
        return map(self._fold, range(self._n_folds))

    @documented
    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds, which `len` also gives.

        Parameters
        ----------
        $unused_data

        Returns
        -------
        int
            How many splits iteration gives.

        Examples
        --------
        >>> import foldwise as fw
        >>> fw.assign_folds(10, 3).get_n_splits()
        3
        """
        return self._n_folds

    def _check_rows(self, X: Any, y: Any, groups: Any) -> None:
        for name, data in (("X", X), ("y", y), ("groups", groups)):
            if data is not None and (n_rows := row_count(data, name)) != len(self._ids):
                raise ValueError(
                    f"{name} has {n_rows} rows, but these folds were made for {len(self._ids)}."
                )

    def _repr_html_(self) -> str:
        lines = "".join(
            f"<tr><th>{fold}</th><td>{len(train):,}</td><td>{len(test):,}</td></tr>"
            for fold, (train, test) in zip(range(_MOST_SHOWN), self, strict=False)
        )
        return (
            f"<table><caption>{self._n_folds:,} folds of {len(self._ids):,} rows</caption>"
            f"<tr><th>fold</th><th>training rows</th><th>test rows</th></tr>{lines}</table>"
        )


class Folds(Splitter):
    """An assignment of rows to folds, kept as one small id per row.

    Indexing and iteration give `(train, test)` arrays of sorted row numbers, built on demand. It
    serves as `cv=` anywhere in scikit-learn. `assign_folds` makes one.

    Parameters
    ----------
    ids : array-like of int
        The fold that tests each row, from 0 to `n_folds - 1`. It is copied.
    n_folds : int
        At least 2. Every fold must have a row.

    Examples
    --------
    >>> import foldwise as fw
    >>> folds = fw.Folds([0, 1, 1, 0, 2], 3)
    >>> folds[1]
    (array([0, 3, 4]), array([1, 2]))
    """

    __slots__ = ()

    def __new__(cls, ids: ArrayLike, n_folds: int) -> Folds:
        n_folds = as_count(n_folds, "n_folds", 2)
        copy = checked_ids(ids, "ids", n_folds)
        sizes = tally(Labels("ids", copy), 0, n_folds)
        if not sizes.all():
            raise ValueError(f"ids gives no row to fold {sizes.argmin()} of {n_folds}.")
        return adopt(copy, n_folds, cls)

    @property
    def ids(self) -> NDArray[Any]:
        """Each row's fold, read-only: uint8 up to 256 folds, and int32 beyond."""
        return self._ids.view()

    def _fold(self, fold: int) -> Split:
        return train_and_test(self._ids, fold)

    @documented
    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Iterate over the folds, once the data is seen to suit them.

        Parameters
        ----------
        X, y : array-like, optional
            Data, which must have as many rows as the folds.
        groups : array-like, optional
            Each row's group. One that lies in several folds is refused.

        Returns
        -------
        $splits

        Examples
        --------
        >>> import foldwise as fw
        >>> next(fw.Folds([0, 1, 1, 0], 2).split(groups=["a", "b", "b", "c"]))
        (array([1, 2]), array([0, 3]))
        """
        self._check_rows(X, y, groups)
        if groups is not None:
            check_groups_are_whole(self._ids, groups)
        return iter(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Folds):
            return NotImplemented
        return np.array_equal(self._ids, other._ids)

    def __hash__(self) -> int:
        return hash(self._ids.tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        kind = PublicName("foldwise:Folds") if type(self) is Folds else type(self)
        return kind, (self._ids, self._n_folds)

    def __repr__(self) -> str:
        return f"Folds({spelled(self._ids)}, n_folds={self._n_folds})"


def spelled(ids: Array) -> str:
    return np.array2string(ids, separator=", ", threshold=20)


def adopt(ids: Array, n_folds: int, cls: type[Folds] = Folds) -> Folds:
    """Folds over valid ids that nobody else holds."""
    ids.flags.writeable = False
    folds = object.__new__(cls)
    folds._ids, folds._n_folds = ids, n_folds
    return folds


def checked_ids(obj: Any, name: str, n_ids: int) -> Array:
    """A copy of integers from 0 to `n_ids - 1`, in the dtype of fold ids."""
    given = unboxed(as_array(obj, name))
    if given.ndim != 1:
        raise ValueError(f"{name} must hold one fold per row, got an array of shape {given.shape}.")
    if len(given) < n_ids:
        raise ValueError(f"{name} has {len(given)} rows, too few for {n_ids} folds.")
    if given.dtype.kind not in "biu":
        raise TypeError(f"{name} must be integers, got dtype {given.dtype}.")
    if given.min() < 0 or int(given.max()) >= n_ids:
        row = np.argmax((given < 0) | (given >= n_ids))
        raise ValueError(f"{name} must lie from 0 to {n_ids - 1}, got {given[row]} at row {row}.")
    ids = new_ids(len(given), n_ids)
    ids[:] = given
    return ids
