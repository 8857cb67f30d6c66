"""The columns of pandas, polars and Arrow tables, viewed in place or converted piece by piece."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, has_nulls, is_instance
from foldwise._inputs.numbers import has_large, readable_block, with_gaps

# In a frame this small, visiting each column costs more than copying them all.
_FEW_ROWS, _FEW_CELLS = 1 << 12, 1 << 20


class Column:
    """A column that NumPy cannot view, because it has nulls, chunks or an encoding."""

    def __init__(self, cells: Any) -> None:
        self._cells = cells
        self.dtype = np.asarray(cells[:0]).dtype
        self.shape = (len(cells), 1)

    def read(self, rows: slice) -> Array:
        """These rows as a one-column block for the kernels."""
        cells = self._cells[rows]
        from_pandas = is_instance(cells, "pandas.api.extensions", "ExtensionArray")
        if from_pandas and self.dtype.kind in "bf":
            values = cells.to_numpy(np.float64, na_value=np.nan)
        elif from_pandas and self.dtype.kind == "O":
            values = cells.to_numpy(object, na_value=np.nan)
        else:
            values = np.asarray(cells)
        if values.ndim != 1:
            raise ValueError("its cells are sequences")
        values = values[:, np.newaxis]
        if self.dtype.kind in "iu" and values.dtype.kind == "f" and has_large(values):
            return with_gaps(np.asarray(_drop_nulls(cells)), np.isnan(values))
        return readable_block(values)


def _drop_nulls(cells: Any) -> Any:
    if is_instance(cells, "polars", "Series"):
        return cells.drop_nulls()
    return cells.dropna() if hasattr(cells, "dropna") else cells.drop_null()


def split_frame(frame: Any) -> tuple[list[Array | Column], np.dtype[Any] | None] | None:
    """A frame's columns as matrices from left to right, or None if it is no frame.

    With them comes the dtype in which NumPy would hold the frame, if its columns are NumPy's.
    """
    if is_instance(frame, "pandas", "DataFrame"):
        return _split_pandas(frame)
    if is_instance(frame, "polars", "DataFrame"):
        return [_polars_column(column) for column in frame.get_columns()], None
    if is_instance(frame, "pyarrow", "Table", "RecordBatch"):
        return [_arrow_column(column) for column in frame.columns], None
    return None


def column_name(source: Any, index: int) -> object:
    """What the user calls this column: its label in a data frame, or else its position."""
    if is_instance(source, "pyarrow", "Table", "RecordBatch"):
        return source.column_names[index]
    if is_instance(source, "pandas", "DataFrame") or is_instance(source, "polars", "DataFrame"):
        return list(source.columns)[index]
    return index


def _split_pandas(frame: Any) -> tuple[list[Array | Column], np.dtype[Any] | None]:
    dtypes = set(frame.dtypes.tolist())
    common = None
    if dtypes and all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
        common = np.result_type(*dtypes)
        if len(frame) <= _FEW_ROWS and frame.size <= _FEW_CELLS:
            matrix = frame.to_numpy(common)
            if len(dtypes) == 1 or not has_large(matrix):
                return [matrix], common
        elif len(dtypes) == 1 and _is_one_matrix(frame):
            return [frame.to_numpy()], common
    return [_pandas_column(column) for _, column in frame.items()], common


def _is_one_matrix(frame: Any) -> bool:
    """Whether `to_numpy` gives a view, as it then does for the first row too."""
    row = frame.iloc[:1]
    return bool(np.may_share_memory(row.to_numpy(), row.to_numpy()))


def _pandas_column(column: Any) -> Array | Column:
    values = column.values  # Dates with a time zone come as NumPy's, in UTC.
    return values[:, np.newaxis] if isinstance(values, np.ndarray) else Column(values)


def _polars_column(column: Any) -> Array | Column:
    if is_instance(column.dtype, "polars", "Int128", "UInt128"):  # NumPy has no such dtype.
        return np.array(column.to_list(), object)[:, np.newaxis]
    is_number = column.dtype.is_float() or column.dtype.is_integer()
    return _view(column) if is_number and column.n_chunks() == 1 else Column(column)


def _arrow_column(column: Any) -> Array | Column:
    if getattr(column, "num_chunks", 0) == 1:
        column = column.chunk(0)
    is_plain = is_instance(column, "pyarrow", "FloatingPointArray", "IntegerArray")
    return _view(column) if is_plain else Column(column)


def _view(column: Any) -> Array | Column:
    return Column(column) if has_nulls(column) else column.to_numpy()[:, np.newaxis]
