"""A pandas, polars or Arrow table as matrices from left to right.

Visiting a column costs as much as copying tens of thousands of cells. So tall columns are viewed
one by one, and shorter ones are copied in bands.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise
from math import ceil, prod
from threading import Lock
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from foldwise._inputs.arrays import Array, has_nulls, is_instance
from foldwise._inputs.numeric.columns import (
    Column,
    arrow_column,
    number_dtype,
    pandas_column,
    polars_column,
)
from foldwise._inputs.numeric.numbers import as_pairs, readable_block, rounded_columns
from foldwise._kernels import _arrow

_TALL_ROWS = 1 << 16
_LIBRARY_BAND_CELLS = 3 << 20  # A larger copy would get fresh pages from the system each time.
_EXPORTED_BAND_CELLS = 1 << 19
# From these rows on, a polars column costs less to export than to convert: with nulls, or a cast.
_POLARS_NULL_ROWS, _POLARS_CAST_ROWS = 500, 2000

Dtypes = set[np.dtype[Any]]
# From `(first, stop)` to a copy of those columns, and the positions in it that may not be exact.
Copier = Callable[[int, int], tuple[Array, list[int]]]
ColumnAt = Callable[[int], Array | Column]


class Band(NamedTuple):
    """Neighbouring columns of numbers, which are copied together when they are read."""

    copy: Copier
    column_at: ColumnAt
    first: int
    shape: tuple[int, int]
    dtype: np.dtype[Any] = np.dtype(np.float64)

    def read(self, rows: slice) -> Array:
        """These rows as a block for the kernels."""
        matrix, inexact = self.copy(self.first, self.first + self.shape[1])
        if inexact:
            matrix = as_pairs(matrix)
        for j in inexact:
            column = self.column_at(self.first + j)
            block = column.read(slice(None)) if isinstance(column, Column) else column
            matrix[:, j : j + 1] = as_pairs(readable_block(block))
        return readable_block(matrix[rows])

    def loaded(self) -> "Band":
        """The band as it is now, whatever becomes of its frame."""
        block = self.read(slice(None))
        return self._replace(copy=lambda first, stop: (block, []))

    def columns(self) -> list[Array | Column]:
        return [self.column_at(self.first + j) for j in range(self.shape[1])]


Part: TypeAlias = Array | Column | Band


class Frame(NamedTuple):
    """A frame's columns, and the dtypes that they had."""

    parts: list[Part]
    dtypes: Dtypes
    held_as: np.dtype[Any] | None = None  # The common dtype of NumPy's own columns.
    is_copy: bool = False  # The one part was made for us, and shares no memory with the frame.


def split_frame(frame: Any) -> Frame | None:
    """The columns of `frame`, or None if it is no data frame."""
    if is_instance(frame, "pandas", "DataFrame"):
        return _split_pandas(frame)
    if is_instance(frame, "polars", "DataFrame"):
        return _split_polars(frame)
    if is_instance(frame, "pyarrow", "Table", "RecordBatch"):
        return _split_arrow(frame)
    return None


def column_names(source: Any) -> list[Any] | None:
    """The labels of a data frame's columns, or None for anything else."""
    if is_instance(source, "pandas", "DataFrame"):
        return list(source.columns.tolist())
    if is_instance(source, "polars", "DataFrame"):
        return list(source.columns)
    if is_instance(source, "pyarrow", "Table", "RecordBatch"):
        return list(source.schema.names)
    return None


def text_names(source: Any) -> tuple[str, ...] | None:
    """A data frame's column names, if they are all strings."""
    names = column_names(source)
    if names and (has_distinct_text_names(source) or set(map(type, names)) == {str}):
        return tuple(names)
    return None


def has_distinct_text_names(source: Any) -> bool:
    """Whether its library allows no others, so that thousands of names need no check."""
    return is_instance(source, "polars", "DataFrame")


def _dtypes_to_copy(frame: Any, types: set[Any]) -> Dtypes:
    """The dtypes of a frame that is read in bands, and none for any other."""
    dtypes = [dtype for dtype in map(number_dtype, types) if dtype is not None]
    return set(dtypes) if len(dtypes) == len(types) and 0 < len(frame) <= _TALL_ROWS else set()


def _exported(frame: Any, dtypes: Dtypes, column_at: ColumnAt) -> Frame:
    n_bands = ceil(prod(frame.shape) / _EXPORTED_BAND_CELLS)
    return _in_bands(frame, dtypes, n_bands, _arrow.Export(frame).read, column_at)


def _in_bands(frame: Any, dtypes: Dtypes, n_bands: int, copy: Copier, column_at: ColumnAt) -> Frame:
    n_rows, n_columns = frame.shape
    if n_bands == 1:
        matrix, inexact = copy(0, n_columns)
        if not inexact:
            return Frame([matrix], dtypes, None, matrix.flags.writeable)
    edges = [n_columns * band // n_bands for band in range(n_bands + 1)]
    return Frame([Band(copy, column_at, a, (n_rows, b - a)) for a, b in pairwise(edges)], dtypes)


def _by_column(columns: Iterable[Array | Column]) -> Frame:
    parts: list[Part] = list(columns)
    return Frame(parts, {part.dtype for part in parts})


def _split_pandas(frame: Any) -> Frame:
    def copy(first: int, stop: int) -> tuple[Array, list[int]]:
        with copying:  # Two threads in pandas would only fight for the interpreter lock.
            band = frame if stop - first == frame.shape[1] else frame.iloc[:, first:stop]
            if common is None:
                matrix = band.to_numpy(float, copy=True, na_value=np.nan)
            else:
                matrix = band.to_numpy(common, copy=True)
        return matrix, rounded_columns(matrix, dtypes)

    copying = Lock()
    types = set(frame.dtypes.tolist())
    is_numpy = types and all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in types)
    common = np.result_type(*types) if is_numpy else None
    n_bands = ceil(frame.size / _LIBRARY_BAND_CELLS)
    is_small = len(frame) <= _TALL_ROWS and n_bands == 1
    if is_numpy and len(types) == 1 and (is_small or _is_one_matrix(frame)):
        return Frame([frame.to_numpy()], types, common)
    if dtypes := _dtypes_to_copy(frame, types):
        split = _in_bands(frame, dtypes, n_bands, copy, lambda j: pandas_column(frame.iloc[:, j]))
    else:
        split = _by_column(pandas_column(column) for _, column in frame.items())
    return Frame(split.parts, split.dtypes, common, split.is_copy)


def _is_one_matrix(frame: Any) -> bool:
    """Whether `to_numpy` gives a view, as it then does for the first row too."""
    row = frame.iloc[:1]
    return bool(np.may_share_memory(row.to_numpy(), row.to_numpy()))


def _split_polars(frame: Any) -> Frame:
    def copy_whole(first: int, stop: int) -> tuple[Array, list[int]]:
        matrix = frame.to_numpy()  # A view would come read-only.
        if matrix.dtype == object:  # A Boolean column has nulls.
            matrix = matrix.astype(np.float64)
        return matrix, rounded_columns(matrix, dtypes)

    def column_at(position: int) -> Array | Column:
        return polars_column(frame.to_series(position))

    dtypes = _dtypes_to_copy(frame, set(map(type, frame.dtypes)))
    if dtypes and _suits_to_numpy(frame, dtypes):
        return _in_bands(frame, dtypes, 1, copy_whole, column_at)
    if dtypes and "\0" not in "".join(frame.columns):  # Names are exported as C strings.
        return _exported(frame.clone(), dtypes, column_at)  # Exporting rechunks a frame in place.
    return _by_column(map(polars_column, frame.get_columns()))


def _suits_to_numpy(frame: Any, dtypes: Dtypes) -> bool:
    """Whether polars copies the whole frame in less time than it takes to export it."""
    n_rows, n_columns = frame.shape
    # No NumPy type holds what polars makes of uint64 and a signed type.
    if len(dtypes) > 1 and (n_rows >= _POLARS_CAST_ROWS or np.dtype(np.uint64) in dtypes):
        return False
    if n_rows < _POLARS_NULL_ROWS:
        return True
    sample = map(frame.to_series, range(0, n_columns, 1 + n_columns // 8))
    return n_rows * n_columns <= _LIBRARY_BAND_CELLS and not any(map(has_nulls, sample))


def _split_arrow(frame: Any) -> Frame:
    if not (dtypes := _dtypes_to_copy(frame, set(frame.schema.types))):
        return _by_column(map(arrow_column, frame.columns))
    return _exported(frame, dtypes, lambda j: arrow_column(frame.column(j)))
