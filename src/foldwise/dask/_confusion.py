"""A confusion matrix or stack for each chunk, added up."""

from __future__ import annotations

from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from dask.delayed import Delayed, delayed

from foldwise._confusion.build import count
from foldwise._confusion.given import ignored_labels
from foldwise._confusion.targets import ONE_HOT_ROWS, one_hot_error
from foldwise._inputs.arrays import Array
from foldwise._public import shared_text
from foldwise.dask._chunks import Collection, Place, is_frame, map_chunks, merge_chunks, shape_of
from foldwise.dask._pairing import GROUPS, PAIRING, check_not_lazy, paired

_documented = shared_text(
    pairing=PAIRING,
    groups=GROUPS,
    parameters="""
    y_true, y_pred : Dask array, series or data frame
        Labels of any equal shape. Each chunk may hold different classes.
    labels : array-like, optional
        The classes, in order, and in memory. By default, those that occur in any chunk.
    sample_weight : Dask array or series, optional
        What each row adds in place of one, in the shape of the labels.
    ignore : label or iterable of labels, optional
        Rows with such a true label are left out, and to predict one is a miss.
    class_axis : int, optional
        The axis of one-hot rows, probabilities or logits. It is 1 for a data frame of them, or a
        series with a list of them in each row. Position j on it means `labels[j]`, or else j.
    """,
)


@_documented
def confusion(
    y_true: Collection,
    y_pred: Collection,
    *,
    labels: Any = None,
    sample_weight: Collection | None = None,
    ignore: Any = None,
    class_axis: int | None = None,
) -> Delayed:
    """`foldwise.confusion` of Dask collections.

    $pairing

    Parameters
    ----------
    $parameters

    Returns
    -------
    Delayed
        It computes to a `ConfusionMatrix`.

    Examples
    --------
    >>> import dask.array as da
    >>> import foldwise.dask as fwd
    >>> truth, predicted = da.from_array([0, 0, 1, 1], 2), da.from_array([0, 1, 1, 1], 3)
    >>> fwd.confusion(truth, predicted).compute().accuracy()
    0.75
    """
    return _counted(None, y_true, y_pred, labels, sample_weight, ignore, class_axis)


@_documented
def confusion_by(
    groups: Collection,
    y_true: Collection,
    y_pred: Collection,
    *,
    labels: Any = None,
    sample_weight: Collection | None = None,
    ignore: Any = None,
    class_axis: int | None = None,
) -> Delayed:
    """`foldwise.confusion_by` of Dask collections: a matrix for each slice, without a shuffle.

    $pairing

    Parameters
    ----------
    $groups
    $parameters

    Returns
    -------
    Delayed
        It computes to a `ConfusionStack`.

    Examples
    --------
    >>> import dask.array as da
    >>> import foldwise.dask as fwd
    >>> site = da.from_array(["north", "south", "north", "south"], 2)
    >>> truth, predicted = da.from_array([0, 0, 1, 1], 2), da.from_array([0, 1, 1, 1], 2)
    >>> fwd.confusion_by(site, truth, predicted).compute()["south"].accuracy()
    0.5
    """
    if groups is None:
        raise ValueError("groups is None. For one matrix of all the rows, use confusion.")
    return _counted(groups, y_true, y_pred, labels, sample_weight, ignore, class_axis)


def _counted(
    groups: Collection | None,
    y_true: Collection,
    y_pred: Collection,
    labels: Any,
    sample_weight: Collection | None,
    ignore: Any,
    class_axis: int | None,
) -> Delayed:
    check_not_lazy(labels=labels, ignore=ignore)
    ignore = None if ignore is None else ignored_labels(ignore)
    options = {"labels": deepcopy(labels), "ignore": ignore}
    count(None, [], [], **options)  # This refuses bad ones now.
    inputs = paired({"y_true": y_true, "y_pred": y_pred}, sample_weight, groups, class_axis)
    for name, y in ("y_true", y_true), ("y_pred", y_pred):
        if class_axis is None and is_frame(y) and shape_of(y, name)[1:] > (1,):
            raise ValueError(
                f"{name} is a data frame of several columns. For one-hot rows or scores, pass "
                "class_axis=1. For multilabel rows, count each column in turn."
            )
    work = partial(_count_chunk, options | {"class_axis": class_axis})
    may_be_one_hot = class_axis is None and all(
        not is_frame(y) and y.ndim == 2 and y.shape[1] != 1 and y.dtype.kind in "biuf"
        for y in (y_true, y_pred)
    )
    if not may_be_one_hot:
        return merge_chunks(map_chunks("confusion", work, inputs), sum)
    blocks = map_chunks("confusion", partial(_count_table_chunk, work), inputs)
    counts: Delayed = delayed(_unless_one_hot, pure=True)(merge_chunks(blocks, _add_tables))
    return counts


def _count_chunk(
    options: dict[str, Any], place: Place, shared: None, groups: Any = None, **chunks: Any
) -> Any:
    has_no_lists = chunks["y_true"].shape == chunks["y_pred"].shape == (0,)
    if has_no_lists and options["class_axis"] is not None:
        # An empty column of score lists does not show how many classes there are.
        chunks, options = chunks | {"y_true": [], "y_pred": []}, options | {"class_axis": None}
    return count(groups, **chunks, **options, is_whole=False)


class _TableCounts(NamedTuple):
    """The counts of some chunks of two tables, and what tells whether the whole is one-hot.

    Chunks may part the columns, so a chunk can only say which of its rows hold a 1. Each row must
    be named once: `surplus` is the number and the sum of the rows that were named, less those of
    all rows, for each table. It is NaN once a row is seen to hold more than a single 1.
    """

    counts: Any
    n_rows: int
    surplus: Array


def _count_table_chunk(work: Any, place: Place, shared: None, **chunks: Any) -> _TableCounts:
    n_rows = 0 if any(place.numbers[1:]) else len(chunks["y_true"])
    named = [_rows_with_a_one(chunks[name]) for name in ("y_true", "y_pred")]
    surplus = np.subtract(named, [n_rows, n_rows * (n_rows - 1) // 2])
    return _TableCounts(work(place, shared, **chunks), n_rows, surplus)


def _rows_with_a_one(table: Array) -> tuple[float, float]:
    """The number and the sum of the rows that hold a 1, or NaN if any holds more than that."""
    if np.count_nonzero(table[:1]) <= 1 and (n_set := np.count_nonzero(table)) <= len(table):
        rows = np.flatnonzero((table == 1).any(axis=1))
        if len(rows) == n_set:
            return len(rows), int(rows.sum())
    return np.nan, np.nan


def _add_tables(parts: list[_TableCounts]) -> _TableCounts:
    return _TableCounts(*map(sum, zip(*parts, strict=True)))  # type: ignore[arg-type]


def _unless_one_hot(whole: _TableCounts) -> Any:
    if whole.n_rows >= ONE_HOT_ROWS and (whole.surplus == 0).all():
        raise one_hot_error()
    return whole.counts
