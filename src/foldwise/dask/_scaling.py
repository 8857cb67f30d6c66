"""A column range for each chunk, merged, and each chunk scaled by the result."""

from __future__ import annotations

from functools import partial, reduce
from math import isnan
from operator import or_
from typing import Any

import numpy as np
from dask.delayed import Delayed
from numpy.typing import DTypeLike

from foldwise._inputs.arrays import Array
from foldwise._scaling import span as in_memory
from foldwise._scaling.mapping import Limits, as_limits
from foldwise._scaling.span import ColumnRange, check_width, side_by_side, some_columns
from foldwise._threads import threads
from foldwise.dask import _private
from foldwise.dask._chunks import (
    Collection,
    Input,
    Place,
    is_frame,
    map_chunks,
    merge_columns,
    shape_of,
)


def column_range(X: Collection) -> Delayed:
    """`foldwise.column_range` of a Dask array or data frame.

    Parameters
    ----------
    X : Dask array or data frame of shape (n_rows, n_columns)
        Numbers. Missing values are skipped.

    Returns
    -------
    Delayed
        It computes to the `ColumnRange` of the whole table, however that is cut.

    Examples
    --------
    >>> import dask.array as da
    >>> import foldwise.dask as fwd
    >>> X = da.from_array([[1.0, 10], [3, 30], [2, 50]], chunks=2)
    >>> fwd.column_range(X).compute().max
    array([ 3., 50.])
    """
    in_memory.column_range(_without_rows(X))  # Refuses a wrong dtype now.
    axes = (0,) if is_frame(X) else (0, 1)
    ranges = map_chunks("column-range", _find_range, [Input("X", X, axes)])
    return merge_columns(ranges, partial(reduce, or_), side_by_side)


def scale(
    X: Collection,
    span: ColumnRange | Delayed,
    *,
    feature_range: Limits = (0, 1),
    clip: bool = False,
    dtype: DTypeLike | None = None,
) -> Collection:
    """`span.scale(X)` as a collection like `X`, with its chunks, index and column names.

    Parameters
    ----------
    X : Dask array or data frame of shape (n_rows, n_columns)
        If both it and the range have column names, they must be the same.
    span : ColumnRange or Delayed
        The range to scale by. A Delayed one is found again on every compute.
    feature_range : (low, high), default=(0, 1)
        What each column's minimum and maximum become.
    clip : bool, default=False
        Whether to keep values beyond the range within `feature_range`.
    dtype : float dtype, optional
        That of the result. By default it is that of `X` if `X` holds floats, and else float64.

    Returns
    -------
    Dask array or data frame

    Examples
    --------
    >>> import dask.array as da
    >>> import foldwise.dask as fwd
    >>> X = da.from_array([[1.0, 10], [3, 30], [2, 50]], chunks=2)
    >>> fwd.scale(X, fwd.column_range(X)).compute()
    array([[0. , 0. ],
           [1. , 0.5],
           [0.5, 1. ]])
    """
    if not isinstance(span, ColumnRange | Delayed):
        raise TypeError(f"span must be a ColumnRange or a Delayed one, got {type(span).__name__}.")
    sample = _without_rows(X)
    # Every chunk gets the sample's dtype, even a partition whose columns were read as another.
    dtype = in_memory.column_range(sample).scale(sample, dtype=dtype).dtype
    options = {"feature_range": as_limits(feature_range), "clip": clip, "dtype": dtype}
    width = shape_of(X, "X")[1]
    if isnan(width):
        raise ValueError("The number of columns of X is unknown. Call X.compute_chunk_sizes().")
    if isinstance(span, ColumnRange):
        _check_span(span, width)
    if is_frame(X):
        work = partial(_scale_partition, options)
        return X.map_partitions(work, span, meta=sample.astype(dtype), token="scale")
    work = partial(_scale_block, options, width)
    return map_chunks("scale", work, [Input("X", X, (0, 1))], span, dtype)


def _without_rows(X: Collection) -> Any:
    if len(shape := shape_of(X, "X")) != 2:
        raise ValueError(
            f"X must have rows and columns, but has shape {shape}. For one column, pass "
            f"{'X.to_frame()' if is_frame(X) else 'X[:, None]'}."
        )
    return _private.without_rows(X) if is_frame(X) else np.empty((0, 1), X.dtype)


def _find_range(place: object, shared: None, X: Any) -> ColumnRange:
    return in_memory.column_range(X)


def _check_span(span: object, width: int) -> None:
    if not isinstance(span, ColumnRange):
        raise TypeError(f"span must compute to a ColumnRange, got {type(span).__name__}.")
    check_width(width, span)


def _scale_block(
    options: dict[str, Any], width: int, place: Place, span: ColumnRange, X: Array
) -> Array:
    _check_span(span, width)
    return some_columns(span, place.starts[1], X.shape[1]).scale(X, **options)


def _scale_partition(options: dict[str, Any], X: Any, span: ColumnRange) -> Any:
    import pandas as pd

    _check_span(span, X.shape[1])
    with threads(1):
        return pd.DataFrame(span.scale(X, **options), X.index, X.columns, copy=False)
