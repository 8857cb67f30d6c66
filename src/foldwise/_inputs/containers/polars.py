"""polars' frames and series."""

from typing import Any, Self

import numpy as np

from foldwise._inputs.arrays import Array, exact_array
from foldwise._inputs.containers import Container, Frame
from foldwise._inputs.numeric.numbers import from_arrow
from foldwise._inputs.numeric.parts import Column, as_column, number_dtype
from foldwise._tuning.containers import POLARS_ENTRIES_ROWS


class _Series(Container):
    def __init__(self, source: Any, name: str) -> None:
        super().__init__(source, name)
        self._dtype: Any = source.dtype  # polars copies an Enum's categories each time it is asked.
        self._type_name = type(self._dtype).__name__

    def array(self) -> Array:
        # NumPy would get floats for integers beside nulls or other fields, and has no Int128.
        if self.source.has_nulls() or self._type_name in ("Struct", "Int128", "UInt128"):
            return np.fromiter(self.source.to_list(), object, len(self.source))
        return np.asarray(self.source.to_numpy())

    def take(self, rows: Array) -> Any:
        return self.source.gather(rows)

    def column_names(self) -> list[Any] | None:
        return list(self.source.struct.fields) if self._type_name == "Struct" else None

    def columns(self) -> list[Any] | None:
        is_struct = self._type_name == "Struct"
        return self.source.struct.unnest().get_columns() if is_struct else None

    def is_categorical(self) -> bool:
        return self._type_name in ("Categorical", "Enum")

    def category_order(self) -> Array | None:
        return exact_array(self._dtype.categories.to_list()) if self._type_name == "Enum" else None

    def text(self) -> Any:
        column = self.source
        is_short = self.is_categorical() and len(column) < POLARS_ENTRIES_ROWS
        if not (self._type_name == "String" or is_short) or column.has_nulls():
            return None
        column = column.alias("")  # A name with a NUL in it could not be exported.
        return column.cast(str) if is_short else column

    def entries(self) -> Array | None:
        if not self.is_categorical() or self.source.has_nulls():
            return None
        return np.asarray(self.source.to_physical().to_numpy())

    def dictionary(self) -> Any:
        # A Categorical has none of its own: it shares one with every such column in the process.
        return self._dtype.categories if self._type_name == "Enum" else None

    def number_column(self) -> Array | Column | None:
        column, dtype = self.source, number_dtype(self._type_name)
        if dtype is not None:
            is_plain = self._dtype.is_numeric() and not column.has_nulls()
            if is_plain and column.n_chunks() == 1:
                return as_column(column.to_numpy())
            return Column(column, dtype, lambda cells: from_arrow(cells.to_frame("")))
        if self._dtype.is_nested() or self._dtype.is_integer():
            return None
        dtype = column[:0].to_numpy().dtype
        return Column(column, dtype, lambda cells: as_column(cells.to_numpy()))

    def matrix_of_lists(self) -> Array | None:
        column = self.source
        if self._type_name != "List" or column.has_nulls() or not len(column):
            return None
        lengths = column.list.len()
        if not 0 < lengths.min() == lengths.max():
            return None
        return _Series(column.explode(), self.name).array().reshape(len(column), -1)


class _DataFrame(Frame):
    has_distinct_text_names = has_times_as_numbers = True

    def column_names(self) -> list[Any]:
        return list(self.source.columns)

    def column(self, position: int) -> Any:
        return self.source.to_series(position)

    def take(self, rows: Array) -> Any:
        return self.source[rows]

    def with_values(self, values: Array, rows: Array) -> Any:
        import polars as pl

        return pl.from_numpy(values, self.source.columns, orient="row")

    def array(self) -> Array:
        # polars would round integers that stand beside nulls or beside columns of another type.
        types = {kind.__name__ for kind in set(map(type, self.source.dtypes))}
        return np.asarray(self.source) if types in ({"Float32"}, {"Float64"}) else super().array()

    def column_types(self) -> list[Any]:
        can_export = "\0" not in "".join(self.source.columns)  # Names are exported as C strings.
        return list(map(type, self.source.dtypes)) if can_export else []

    def select(self, first: int, stop: int) -> Self:
        columns = [self.column(position) for position in range(first, stop)]
        return type(self)(type(self.source)(columns), self.name)

    def copy_numbers(self) -> Array:
        return from_arrow(self.source.clone())  # Exporting joins a frame's chunks in place.


class _LazyFrame(Container):
    def remedy(self) -> str:
        return f"{self.name} is a lazy polars frame. Call .collect() first."


ADAPTERS = {"DataFrame": _DataFrame, "Series": _Series, "LazyFrame": _LazyFrame}
