"""The columns of pandas, polars and Arrow tables, viewed in place or converted piece by piece."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, is_instance
from foldwise._inputs.numbers import has_large, readable_block, with_gaps

# In a frame this small, visiting each column costs more than copying them all.
_FEW_ROWS, _FEW_CELLS = 1 << 14, 1 << 20

_NUMBERS_BY_NAME: dict[str, np.dtype[Any]] = {
    **{dtype.name: dtype for dtype in map(np.dtype, "?bBhHiIlLqQefd")},
    "boolean": np.dtype(bool),
    "float": np.dtype("f4"),
    "double": np.dtype("f8"),
}


class Column:
    """A column that NumPy cannot view, because it has nulls, chunks or an encoding."""

    def __init__(self, cells: Any, dtype: np.dtype[Any] | None) -> None:
        self._cells = cells
        self.dtype = np.asarray(cells[:0]).dtype if dtype is None else dtype
        self.shape = (len(cells), 1)

    def read(self, rows: slice) -> Array:
        """These rows as a one-column block for the kernels."""
        is_whole = rows.indices(self.shape[0])[:2] == (0, self.shape[0])
        cells = self._cells if is_whole else self._cells[rows]
        values = self._with_nan_for_null(cells)
        if values.ndim != 1:
            raise ValueError("its cells are sequences")
        values = values[:, np.newaxis]
        if _was_rounded(values, [self.dtype]):
            return with_gaps(np.asarray(_drop_nulls(cells)), np.isnan(values))
        return readable_block(values)

    def _with_nan_for_null(self, cells: Any) -> Array:
        if is_instance(cells, "pandas.api.extensions", "ExtensionArray"):
            if self.dtype.kind in "biuf" and cells.isna().any():
                cells = cells.to_numpy(float, na_value=np.nan)
            elif self.dtype.kind == "O":
                cells = cells.to_numpy(object, na_value=np.nan)
        elif is_instance(cells, "polars", "Series"):
            if self.dtype.kind in "biuf" and cells.has_nulls():  # Quicker than its own way.
                cells = cells.cast(float).set(cells.is_null(), np.nan)
        elif is_instance(cells.type, "pyarrow", "DictionaryType"):
            cells = cells.cast(cells.type.value_type)  # NumPy would be given a value for a null.
        return np.asarray(cells)


class Frame(NamedTuple):
    """A frame's columns as matrices from left to right, and the dtypes that they had."""

    parts: list[Array | Column]
    dtypes: set[np.dtype[Any]]
    held_as: np.dtype[Any] | None = None  # The common dtype of NumPy's own columns.


def split_frame(frame: Any) -> Frame | None:
    """The columns of `frame`, or None if it is no data frame."""
    if is_instance(frame, "pandas", "DataFrame"):
        return _split_pandas(frame)
    if is_instance(frame, "polars", "DataFrame"):
        copied = _copy_if_small(frame, set(map(type, frame.dtypes)), frame.to_numpy)
        return copied or _by_column(map(_polars_column, frame.get_columns()))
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
    names = column_names(source) or []
    return tuple(names) if set(map(type, names)) == {str} else None


@lru_cache(maxsize=64, typed=True)
def _number_dtype(column_type: Any) -> np.dtype[Any] | None:
    """NumPy's counterpart of a library's plain number type."""
    return _NUMBERS_BY_NAME.get(str(column_type).lower().removesuffix("[pyarrow]"))


def _was_rounded(values: Array, dtypes: Iterable[np.dtype[Any]]) -> bool:
    had_long_integers = any(dtype.kind in "iu" and dtype.itemsize == 8 for dtype in dtypes)
    return had_long_integers and values.dtype.kind == "f" and has_large(values)


def _copy_if_small(frame: Any, types: set[Any], copy: Callable[[], Array]) -> Frame | None:
    n_rows, n_columns = frame.shape
    if n_rows > _FEW_ROWS or not 0 < n_rows * n_columns <= _FEW_CELLS:
        return None
    # The libraries disagree on what uint64 and a signed type have in common.
    dtypes = [dtype for dtype in map(_number_dtype, types) if dtype is not None]
    if len(dtypes) < len(types) or (len(dtypes) > 1 and np.dtype(np.uint64) in dtypes):
        return None
    matrix = copy()
    return None if _was_rounded(matrix, dtypes) else Frame([matrix], set(dtypes))


def _by_column(columns: Iterable[Array | Column]) -> Frame:
    parts = [part if isinstance(part, Column) else part[:, np.newaxis] for part in columns]
    return Frame(parts, {part.dtype for part in parts})


def _split_pandas(frame: Any) -> Frame:
    types = set(frame.dtypes.tolist())
    if types and all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in types):
        common = np.result_type(*types)
        whole = _copy_if_small(frame, types, lambda: frame.to_numpy(common))
        if not whole and len(types) == 1 and _is_one_matrix(frame):
            whole = Frame([frame.to_numpy()], types)
    else:
        common = None
        whole = _copy_if_small(frame, types, lambda: frame.to_numpy(float, na_value=np.nan))
    split = whole or _by_column(_pandas_column(column) for _, column in frame.items())
    return Frame(split.parts, split.dtypes, common)


def _is_one_matrix(frame: Any) -> bool:
    """Whether `to_numpy` gives a view, as it then does for the first row too."""
    row = frame.iloc[:1]
    return bool(np.may_share_memory(row.to_numpy(), row.to_numpy()))


def _pandas_column(column: Any) -> Array | Column:
    if column.dtype == object:  # It may hold pandas.NA.
        return Column(column.array, None)
    values = column.values  # Dates with a time zone come as NumPy's, in UTC.
    return values if isinstance(values, np.ndarray) else Column(values, _number_dtype(values.dtype))


def _polars_column(column: Any) -> Array | Column:
    dtype = _number_dtype(column.dtype)
    if dtype is None and column.dtype.is_integer():  # NumPy has no 128-bit integers.
        return np.array(column.to_list(), object)
    if dtype is None or dtype.kind == "b" or column.n_chunks() > 1 or column.has_nulls():
        return Column(column, dtype)
    return np.asarray(column.to_numpy())


def _split_arrow(frame: Any) -> Frame:
    def copy() -> Array:
        is_table = is_instance(frame, "pyarrow", "Table")
        batch = frame.combine_chunks().to_batches()[0] if is_table else frame
        return np.asarray(batch.to_tensor(null_to_nan=True, row_major=False).to_numpy())

    types = set(frame.schema.types)
    copied = None if "bool" in map(str, types) else _copy_if_small(frame, types, copy)
    return copied or _by_column(map(_arrow_column, frame.columns))


def _arrow_column(column: Any) -> Array | Column:
    dtype, chunks = _number_dtype(column.type), getattr(column, "chunks", [column])
    if dtype is None or dtype.kind == "b" or len(chunks) != 1 or column.null_count:
        return Column(column, dtype)
    return np.asarray(chunks[0].to_numpy())


def _drop_nulls(cells: Any) -> Any:
    if is_instance(cells, "polars", "Series"):
        return cells.drop_nulls()
    return cells.dropna() if hasattr(cells, "dropna") else cells.drop_null()
