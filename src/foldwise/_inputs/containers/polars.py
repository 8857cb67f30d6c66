"""polars' frames and series."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from foldwise._inputs.arrays import Array, exact_array, may_be_rounded
from foldwise._inputs.containers import Container, Frame
from foldwise._inputs.numeric.numbers import as_pairs, from_arrow, has_large
from foldwise._inputs.numeric.parts import Column, as_column, number_dtype
from foldwise._tuning.containers import POLARS_ENTRIES_ROWS, POLARS_EXPORT_ROWS

# Beside other columns or with nulls, polars turns these into something that is no NumPy number.
_UNLIKE_NUMPY = ("Boolean", "Null", "UInt64")
_SIGNED = {"Int8", "Int16", "Int32", "Int64"}

# An Enum's categories and their array. Batches share them, and comparing beats converting.
_last_order: list[tuple[Any, Array]] = []


class _Series(Container):
    @cached_property
    def _dtype(self) -> Any:
        """Asked for as seldom as can be, since polars copies an Enum's categories each time."""
        return self.source.dtype

    @property
    def _type_name(self) -> str:
        return type(self._dtype).__name__

    def _starts_with_text(self) -> bool:
        """Whether it is free of nulls, and holds strings, categories or objects like them."""
        column = self.source
        return len(column) > 0 and not column.has_nulls() and isinstance(column.item(0), str)

    @cached_property
    def _physical(self) -> Any:
        return self.source.to_physical()

    def array(self) -> Array:
        if self._starts_with_text():
            return np.asarray(self.source.to_numpy())
        # Integers would become floats beside nulls or other fields, and NumPy has no Int128.
        if self.source.has_nulls() or self._type_name in ("Int128", "UInt128"):
            return np.fromiter(self.source.to_list(), object, len(self.source))
        if self._type_name == "Struct":
            return _DataFrame(self.source.struct.unnest(), self.name).array()
        return np.asarray(self.source.to_numpy())

    def take(self, rows: Array) -> Any:
        return self.source[rows]

    def column_names(self) -> list[Any] | None:
        return list(self.source.struct.fields) if self._type_name == "Struct" else None

    def columns(self) -> list[Any] | None:
        is_struct = self._type_name == "Struct"
        return self.source.struct.unnest().get_columns() if is_struct else None

    def is_categorical(self) -> bool:
        return self._type_name in ("Categorical", "Enum")

    def category_order(self) -> Array | None:
        if self._type_name != "Enum":
            return None
        categories = self._dtype.categories
        for known, order in _last_order[:]:
            if known.equals(categories):
                return order
        order = exact_array(categories.to_list())
        order.flags.writeable = False
        _last_order[:] = [(categories, order)]
        return order

    def text(self) -> Any:
        import polars as pl

        if not self._starts_with_text():
            return None
        column = self.source.alias("")  # A name with a NUL in it could not be exported.
        if len(column) >= POLARS_ENTRIES_ROWS:
            return column if self._physical.dtype == pl.String else None
        try:
            return column.cast(pl.String)
        except pl.exceptions.ComputeError:  # They are Python objects.
            return None

    def entries(self) -> Array | None:
        if not (self._starts_with_text() and self._physical.dtype.is_integer()):
            return None
        return np.asarray(self._physical.to_numpy())

    def dictionary(self) -> Any:
        # A Categorical has none of its own, but shares one with every such column in the process.
        # An Enum's is worth fetching if it is short, as narrow entries show.
        is_short = number_dtype(type(self._physical.dtype).__name__) in (np.uint8, np.uint16)
        return self._dtype.categories if is_short and self._type_name == "Enum" else None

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

    @cached_property
    def _types(self) -> list[type]:
        return list(map(type, self.source.dtypes))

    @cached_property
    def _type_names(self) -> set[str]:
        return {kind.__name__ for kind in set(self._types)}

    def array(self) -> Array:
        names = self._type_names
        # Where no NumPy integer holds every column, polars fails or rounds.
        if names & {"Int128", "UInt128"} or ("UInt64" in names and names & _SIGNED):
            return super().array()
        matrix: Array = self.source.to_numpy()
        has_integers = not names.isdisjoint(("Int64", "UInt64"))
        return super().array() if has_integers and may_be_rounded(matrix) else matrix

    def column_types(self) -> list[Any]:
        can_export = "\0" not in "".join(self.source.columns)  # Names are exported as C strings.
        return self._types if can_export else []

    def _of_columns(self, positions: Iterable[int]) -> Any:
        return type(self.source)([self.column(position) for position in positions])

    def select(self, first: int, stop: int) -> Self:
        return type(self)(self._of_columns(range(first, stop)), self.name)

    def copy_numbers(self) -> Array:
        # Exporting costs as much for each column as copying hundreds of its cells.
        if self.shape[0] >= POLARS_EXPORT_ROWS or not self._type_names.isdisjoint(_UNLIKE_NUMPY):
            return from_arrow(self.source.clone())  # Exporting joins a frame's chunks in place.
        block: Array = self.source.to_numpy(writable=True)
        if "Int64" in self._type_names and block.dtype.kind == "f" and has_large(block):
            positions = [j for j, kind in enumerate(self._types) if kind.__name__ == "Int64"]
            block = as_pairs(block)
            block[:, positions] = as_pairs(from_arrow(self._of_columns(positions)))
        return block


class _LazyFrame(Container):
    def remedy(self) -> str:
        return f"{self.name} is a lazy polars frame. Call .collect() first."


ADAPTERS = {"DataFrame": _DataFrame, "Series": _Series, "LazyFrame": _LazyFrame}
