"""Scales each fold by the range of its training rows alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from foldwise._inputs.arrays import Array, clean
from foldwise._inputs.numeric.tables import Table, as_table
from foldwise._kernels import _bounds
from foldwise._scaling.bounds import finite_bounds, merged
from foldwise._scaling.mapping import Limits, as_limits, map_rows
from foldwise._scaling.noise import warn_of_noise
from foldwise._scaling.span import ColumnRange, check_width, from_bounds, plan_of


class FoldsLike(Protocol):
    """What scaling needs of `Folds`."""

    @property
    def ids(self) -> Array: ...
    def __len__(self) -> int: ...
    def __getitem__(self, fold: int, /) -> tuple[Array, Array]: ...


def scaled_folds(
    X: Any, folds: FoldsLike, *, feature_range: tuple[float, float] = (0, 1)
) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Yield `(X_train, X_test)` for each fold, both scaled by the range of its training rows.

    No test row influences a range, so test values can fall outside `feature_range`. The call
    itself checks `X` and finds every range in one pass. A fold's arrays are made when it is
    reached, with their rows in the order of `folds[i]`.

    Parameters
    ----------
    X : array-like or data frame of shape (n_rows, n_columns)
        The numbers to scale.
    folds : Folds
        The fold of each row, as `assign_folds` returns.
    feature_range : (low, high), default (0, 1)
        Where each column's training minimum and maximum land.

    Returns
    -------
    iterator of (ndarray, ndarray)
        The scaled training rows and test rows of each fold in turn.

    Examples
    --------
    >>> import foldwise as fw
    >>> folds = fw.Folds([0, 0, 1, 1], 2)
    >>> X_train, X_test = next(fw.scaled_folds([[0], [1], [2], [4]], folds))
    >>> X_train.tolist(), X_test.tolist()
    ([[0.0], [1.0]], [[-1.0], [-0.5]])
    """
    limits = as_limits(feature_range)
    if not hasattr(folds, "ids"):
        raise TypeError(f"folds must be a Folds, as assign_folds returns, got {type(folds)}.")
    table = as_table(X, "X")
    table.load_bands()
    spans = training_ranges(table, folds.ids, len(folds))

    def scaled(fold: int) -> tuple[Array, Array]:
        (train, test), plan = folds[fold], plan_of(spans[fold], limits)
        return map_rows(table, plan, train), map_rows(table, plan, test)

    return (scaled(fold) for fold in range(len(spans)))


def training_ranges(X: Any, ids: Array, n_folds: int) -> list[ColumnRange]:
    """For each fold, the range of the rows whose id is another's. `X` is read once."""
    table = as_table(X, "X")
    if len(ids) != table.shape[0]:
        raise ValueError(f"X has {table.shape[0]} rows, but the folds cover {len(ids)}.")
    ids = clean(ids, None if ids.dtype in (np.uint8, np.uint16) else np.uint32)
    by_fold, nothing = finite_bounds(table, ids, n_folds), _bounds.empty(table.shape[1])
    # Merging the folds before each one with those after it takes linear time in all.
    before = accumulate(by_fold[:-1], merged, initial=nothing)
    after = list(accumulate(by_fold[:0:-1], merged, initial=nothing))
    return _ranges(table, map(merged, before, reversed(after)))


def range_of_rows(X: Any, rows: Array) -> ColumnRange:
    """The range of `X[rows]`, for training rows that are not all of the other folds."""
    table = as_table(X, "X")
    is_chosen = np.zeros(table.shape[0], np.uint8)
    is_chosen[rows] = 1
    _, chosen = finite_bounds(table, is_chosen, 2)
    return _ranges(table, [chosen])[0]


def scale_rows(X: Any, rows: Array, span: ColumnRange, feature_range: Limits = (0, 1)) -> Array:
    """`span.scale(X[rows])`, without the copy in between. No index may be negative."""
    table = as_table(X, "X")
    check_width(table.shape[1], span)
    return map_rows(table, plan_of(span, as_limits(feature_range)), rows)


def _ranges(table: Table, all_bounds: Iterable[Array]) -> list[ColumnRange]:
    spans = [from_bounds(bounds, table.dtype) for bounds in all_bounds]
    warn_of_noise(sorted({column for span in spans for column in span._noise}), table.describe)
    return spans
