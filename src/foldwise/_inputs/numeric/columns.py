"""One column of a pandas, polars or Arrow table, viewed in place or converted piece by piece."""

from functools import lru_cache
from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, is_instance
from foldwise._inputs.numeric.numbers import readable_block, rounded_columns, with_gaps
from foldwise._kernels import _arrow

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
        if is_instance(cells, "polars", "Series") and self.dtype.kind in "biuf":
            block, unfilled = _arrow.Export(cells.to_frame("")).read(0, 1)
            if not unfilled:
                return block
        values = self._with_nan_for_null(cells)
        if values.ndim != 1:
            raise ValueError("its cells are sequences")
        values = values[:, np.newaxis]
        if rounded_columns(values, [self.dtype]):
            return with_gaps(np.asarray(_drop_nulls(cells)), np.isnan(values))
        return readable_block(values)

    def _with_nan_for_null(self, cells: Any) -> Array:
        if is_instance(cells, "pandas.api.extensions", "ExtensionArray"):
            if self.dtype.kind in "biuf" and cells.isna().any():
                cells = cells.to_numpy(float, na_value=np.nan)
            elif self.dtype.kind == "O":
                cells = cells.to_numpy(object, na_value=np.nan)
        elif not is_instance(cells, "polars", "Series") and is_instance(
            cells.type, "pyarrow", "DictionaryType"
        ):
            cells = cells.cast(cells.type.value_type)  # NumPy would be given a value for a null.
        return np.asarray(cells)


@lru_cache(maxsize=64, typed=True)
def number_dtype(column_type: Any) -> np.dtype[Any] | None:
    """NumPy's counterpart of a library's plain number type."""
    return _NUMBERS_BY_NAME.get(str(column_type).lower().removesuffix("[pyarrow]"))


def pandas_column(column: Any) -> Array | Column:
    if column.dtype == object:  # It may hold pandas.NA.
        return Column(column.array, None)
    values = column.values  # Dates with a time zone come as NumPy's, in UTC.
    if isinstance(values, np.ndarray):
        return values[:, np.newaxis]
    return Column(values, number_dtype(values.dtype))


def polars_column(column: Any) -> Array | Column:
    dtype = number_dtype(column.dtype)
    if dtype is None and column.dtype.is_integer():  # NumPy has no 128-bit integers.
        return np.array(column.to_list(), object)[:, np.newaxis]
    if dtype is None or dtype.kind == "b" or column.n_chunks() > 1 or column.has_nulls():
        return Column(column, dtype)
    return np.asarray(column.to_numpy())[:, np.newaxis]


def arrow_column(column: Any) -> Array | Column:
    dtype, chunks = number_dtype(column.type), getattr(column, "chunks", [column])
    if dtype is None or dtype.kind == "b" or len(chunks) != 1 or column.null_count:
        return Column(column, dtype)
    return np.asarray(chunks[0].to_numpy())[:, np.newaxis]


def _drop_nulls(cells: Any) -> Any:
    if is_instance(cells, "polars", "Series"):
        return cells.drop_nulls()
    return cells.dropna() if hasattr(cells, "dropna") else cells.drop_null()
