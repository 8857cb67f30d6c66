"""A data frame as matrices from left to right.

Visiting a column costs as much as copying tens of thousands of cells. So tall columns are viewed
one by one, and shorter ones are copied in bands of neighbours.
"""

from functools import partial
from itertools import groupby, pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, as_array_with_gaps
from foldwise._inputs.containers import Frame, container
from foldwise._inputs.numeric.numbers import is_long_integer
from foldwise._inputs.numeric.parts import Band, Column, Part, as_column, number_dtype
from foldwise._tuning.containers import (
    FRAME_BAND_CELLS,
    FRAME_LONE_BAND_CELLS,
    FRAME_LONG_INTEGER_ROWS,
    FRAME_NARROWEST_BAND,
    FRAME_TALL_ROWS,
)


class Parts(NamedTuple):
    """A frame's columns, and the dtypes that they had."""

    parts: list[Part]
    dtypes: set[np.dtype[Any]]
    held_as: np.dtype[Any] | None = None  # The common dtype of NumPy's own columns.
    is_copy: bool = False  # The one part was made for us, and shares no memory with the frame.


def split_frame(frame: Frame) -> Parts:
    """The frame's columns, in the pieces that are quickest to read."""
    types = frame.column_types()
    dtype_of = {kind: number_dtype(kind) for kind in set(types)}
    held_as = frame.common_dtype(set(dtype_of))
    if held_as is not None and len(dtype_of) == 1 and (matrix := frame.matrix()) is not None:
        return Parts([matrix], {held_as}, held_as)

    dtypes = {dtype for dtype in dtype_of.values() if dtype is not None}
    parts: list[Part]
    if not (dtypes and 0 < frame.shape[0] <= FRAME_TALL_ROWS):
        parts = [*_columns(frame)]
    elif any(dtype is None for dtype in dtype_of.values()):
        parts = _bands_between_others(frame, [dtype_of[kind] is not None for kind in types])
    elif fits_float := _columns_that_fit_float(frame, dtypes):
        parts = _bands_between_others(frame, fits_float)
    else:
        parts = _bands(frame, 0, len(types))
        # A lone copy is made at once, because it can then become the result.
        if len(parts) == 1 and isinstance(band := parts[0], Band):
            block = band.copy()
            if block.ndim == 2:
                return Parts([block], dtypes, held_as, is_copy=True)
            parts = [band._replace(copy=lambda: block)]
    dtypes |= {part.dtype for part in parts if not isinstance(part, Band)}
    return Parts(parts, dtypes, held_as)


def _columns_that_fit_float(frame: Frame, dtypes: set[np.dtype[Any]]) -> list[bool] | None:
    """A flag for each column of a large frame, if its first rows show some with long integers.

    A band can hold those only as pairs, which are several times slower than a view of the column.
    """
    n_rows, n_columns = frame.shape
    is_large = n_rows >= FRAME_LONG_INTEGER_ROWS and n_rows * n_columns > FRAME_LONE_BAND_CELLS
    if not (is_large and any(map(is_long_integer, dtypes))):
        return None
    block = type(frame)(frame.source[:8], frame.name).copy_numbers()
    if block.ndim == 2:
        return None
    return [not tail for tail in np.nansum(np.abs(block[..., 1]), axis=0).tolist()]


def _bands_between_others(frame: Frame, is_number: list[bool]) -> list[Part]:
    """Bands for the runs of plain numbers, so that one odd column does not slow all the rest."""
    parts: list[Part] = []
    stop = 0
    for are_numbers, run in groupby(is_number):
        first, stop = stop, stop + len(list(run))
        if are_numbers and stop - first >= FRAME_NARROWEST_BAND:
            parts += _bands(frame, first, stop)
        else:
            parts += [_column(frame.column(position)) for position in range(first, stop)]
    return parts


def _bands(frame: Frame, first: int, stop: int) -> list[Part]:
    n_rows, n_columns = frame.shape
    if stop - first == n_columns and n_rows * n_columns <= FRAME_LONE_BAND_CELLS:
        return [Band(frame.copy_numbers, partial(_columns, frame), frame.shape)]

    def band(left: int, right: int) -> Band:
        select = partial(frame.select, left, right)  # Put off, since it may copy the columns.
        return Band(
            lambda: select().copy_numbers(), lambda: _columns(select()), (n_rows, right - left)
        )

    n_bands = ceil(n_rows * (stop - first) / FRAME_BAND_CELLS)
    edges = [first + (stop - first) * edge // n_bands for edge in range(n_bands + 1)]
    return [band(left, right) for left, right in pairwise(edges)]


def _columns(frame: Frame) -> list[Array | Column]:
    return [_column(column) for column in frame.columns()]


def _column(column: Any) -> Array | Column:
    if (part := container(column).number_column()) is not None:
        return part
    values = as_array_with_gaps(column, "A column")
    return Column(values, values.dtype, as_column)


def text_names(source: Any) -> tuple[str, ...] | None:
    """A data frame's column names, if they are all strings."""
    names = container(source).column_names()
    if names and (has_distinct_text_names(source) or set(map(type, names)) == {str}):
        return tuple(names)
    return None


def has_distinct_text_names(source: Any) -> bool:
    """Whether its library allows no others, so that thousands of names need no check."""
    frame = container(source)
    return isinstance(frame, Frame) and frame.has_distinct_text_names
