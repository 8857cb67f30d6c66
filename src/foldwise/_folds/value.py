"""Folds: which fold each row is tested in."""

from collections.abc import Iterator
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foldwise._folds.groups import check_groups_are_whole
from foldwise._folds.indices import Split, new_ids, splits, train_and_test
from foldwise._folds.shuffling import as_count
from foldwise._inputs.arrays import Array, as_array, row_count
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import tally


class Folds:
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

    __module__ = "foldwise"
    __slots__ = ("_ids", "_n_folds")
    _ids: Array
    _n_folds: int

    def __new__(cls, ids: ArrayLike, n_folds: int) -> "Folds":
        n_folds = as_count(n_folds, "n_folds", 2)
        return adopt(_checked_copy(as_array(ids, "ids"), n_folds), n_folds, cls)

    @property
    def ids(self) -> Array:
        """Each row's fold, read-only: uint8 up to 256 folds, and int32 beyond."""
        return self._ids.view()

    def __len__(self) -> int:
        return self._n_folds

    def __getitem__(self, fold: int) -> Split:
        if not -self._n_folds <= index(fold) < self._n_folds:
            raise IndexError(f"There is no fold {fold} among {self._n_folds} folds.")
        return train_and_test(self._ids, index(fold) % self._n_folds)

    def __iter__(self) -> Iterator[Split]:
        return splits(self._ids, self._n_folds)

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Iterate over `(train, test)` indices, once the data is seen to have as many rows."""
        for name, data in (("X", X), ("y", y), ("groups", groups)):
            if data is not None and (n_rows := row_count(data, name)) != len(self._ids):
                raise ValueError(
                    f"{name} has {n_rows} rows, but these folds were made for {len(self._ids)}."
                )
        if groups is not None:
            check_groups_are_whole(self._ids, groups)
        return iter(self)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds. The arguments are there for scikit-learn, and unused."""
        return self._n_folds

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Folds):
            return NotImplemented
        return np.array_equal(self._ids, other._ids)

    def __hash__(self) -> int:
        return hash(self._ids.tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._ids, self._n_folds)

    def __repr__(self) -> str:
        ids = np.array2string(self._ids, separator=", ", threshold=20)
        return f"Folds({ids}, n_folds={self._n_folds})"


def adopt(ids: Array, n_folds: int, cls: type[Folds] = Folds) -> Folds:
    """Folds over valid ids that nobody else holds."""
    ids.flags.writeable = False
    folds = object.__new__(cls)
    folds._ids, folds._n_folds = ids, n_folds
    return folds


def _checked_copy(given: Array, n_folds: int) -> Array:
    if given.ndim != 1:
        raise ValueError(f"ids must hold one fold per row, got an array of shape {given.shape}.")
    if len(given) < n_folds:
        raise ValueError(f"ids has {len(given)} rows, too few for {n_folds} folds.")
    if given.dtype.kind not in "biu":
        raise TypeError(f"ids must be integers, got dtype {given.dtype}.")
    if given.min() < 0 or int(given.max()) >= n_folds:
        row = np.argmax((given < 0) | (given >= n_folds))
        raise ValueError(f"ids must lie from 0 to {n_folds - 1}, got {given[row]} at row {row}.")
    ids = new_ids(len(given), n_folds)
    ids[:] = given
    sizes = tally(Labels("ids", ids), 0, n_folds)
    if not sizes.all():
        raise ValueError(f"ids gives no row to fold {sizes.argmin()} of {n_folds}.")
    return ids
