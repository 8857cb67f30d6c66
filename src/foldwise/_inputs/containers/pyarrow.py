"""Arrow's tables and arrays, and through them any object that can export itself to Arrow."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from foldwise._inputs.arrays import Array, as_array_with_gaps, exact_array, side_by_side, unboxed
from foldwise._inputs.containers import Container, Frame, container
from foldwise._inputs.numeric.numbers import from_arrow
from foldwise._inputs.numeric.parts import Column, as_column, number_dtype

# A reader gives its batches only once, but one call may look at an argument several times.
_drained: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


class _Column(Container):
    """An array, or a chunked one."""

    def _is(self, *type_classes: str) -> bool:
        return type(self.source.type).__name__ in type_classes

    def _chunks(self) -> list[Any]:
        return list(getattr(self.source, "chunks", [self.source]))

    def _decoded(self) -> Any:
        """Without a dictionary. It may hide a null, beside which NumPy would round integers."""
        import pyarrow as pa

        column = self.source
        if not self.is_categorical():
            return column
        value_type = _gatherable(column.type.value_type)
        return column.cast(pa.dictionary(column.type.index_type, value_type)).cast(value_type)

    def array(self) -> Array:
        column = self._decoded()
        if column.null_count:
            return np.fromiter(column.to_pylist(), object, len(column))
        if (fields := self.columns()) is not None:
            arrays = [as_array_with_gaps(field, self.name) for field in fields]
            return side_by_side(arrays, len(column))
        return np.asarray(column)

    def take(self, rows: Array) -> Any:
        own_type = self.source.type
        return self.source.cast(_gatherable(own_type)).take(rows).cast(own_type)

    def column_names(self) -> list[Any] | None:
        return [field.name for field in self.source.type] if self._is("StructType") else None

    def columns(self) -> list[Any] | None:
        return self.source.flatten() if self._is("StructType") else None

    def is_categorical(self) -> bool:
        return self._is("DictionaryType")

    def category_order(self) -> Array | None:
        if not (self.is_categorical() and self.source.type.ordered):
            return None
        dictionaries = [chunk.dictionary for chunk in self._chunks()]
        if not dictionaries:
            return exact_array([])
        longest = max(dictionaries, key=len)
        for other in dictionaries:
            if not other.equals(longest) and not _is_within(other, longest):
                raise ValueError(
                    f"The chunks of an ordered Arrow dictionary disagree on the order of its "
                    f"categories in {self.name}. Give them all one dictionary."
                )
        return unboxed(np.asarray(longest.drop_null()))

    def text(self) -> Any:
        import pyarrow as pa

        column = self.source
        if column.null_count or str(column.type) not in ("string", "large_string", "string_view"):
            return None
        return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])

    @cached_property
    def _one_chunk(self) -> Any:
        """A dictionary column without nulls as one array, or else None."""
        import pyarrow as pa

        column = self.source
        if not self.is_categorical() or column.null_count:
            return None
        chunks = self._chunks()
        if any(chunk.dictionary.null_count for chunk in chunks):
            return None
        if len(chunks) == 1:
            return chunks[0]
        # The joint dictionary may be too long for the type of the chunks' own indices.
        joint_type = pa.dictionary(pa.int32(), _gatherable(column.type.value_type))
        return column.cast(joint_type).combine_chunks()

    def entries(self) -> Array | None:
        return None if self._one_chunk is None else self._one_chunk.indices.to_numpy()

    def dictionary(self) -> Any:
        return self._one_chunk.dictionary

    def number_column(self) -> Array | Column:
        import pyarrow as pa

        column = self._decoded()
        if (dtype := number_dtype(column.type)) is None:
            dtype = np.asarray(column[:0]).dtype
            return Column(column, dtype, lambda cells: as_column(np.asarray(cells)))
        if dtype.kind == "b" or column.null_count or getattr(column, "num_chunks", 1) != 1:
            return Column(column, dtype, lambda cells: _copy_numbers(pa.table([cells], [""])))
        return as_column(np.asarray(column))

    def matrix_of_lists(self) -> Array | None:
        import pyarrow.compute as pc

        column = self.source
        if not self._is("ListType", "LargeListType", "FixedSizeListType") or column.null_count:
            return None
        lengths = np.asarray(pc.list_value_length(column))
        if not len(lengths) or lengths.min() != lengths.max():
            return None
        return _Column(pc.list_flatten(column), self.name).array().reshape(len(column), lengths[0])


def _gatherable(arrow_type: Any) -> Any:
    """pyarrow cannot gather rows of string views, which is how polars exports its text."""
    import pyarrow as pa

    return pa.large_string() if arrow_type == pa.string_view() else arrow_type


def _is_within(short: Any, long: Any) -> bool:
    """Whether `long` has all the items of `short`, in the same order."""
    remaining = iter(long.to_pylist())
    return all(item in remaining for item in short.drop_null().to_pylist())


def _copy_numbers(table: Any) -> Array:
    # Exporting a chunk costs ten times as much as appending it to its neighbours.
    is_chunked = hasattr(table, "to_reader") and len(next(table.to_reader(), table)) < len(table)
    return from_arrow(table.combine_chunks() if is_chunked else table)


class _Table(Frame):
    """A table or a record batch."""

    def column_names(self) -> list[Any]:
        return list(self.source.schema.names)

    def column(self, position: int) -> Any:
        return self.source.column(position)

    def take(self, rows: Array) -> Any:
        schema = self.source.schema
        if all(_gatherable(kind) == kind for kind in set(schema.types)):
            return self.source.take(rows)
        columns = [_Column(column, self.name).take(rows) for column in self.columns()]
        return self.source.from_arrays(columns, schema=schema)

    def with_values(self, values: Array, rows: Array) -> Any:
        return self.source.from_arrays(list(values.T), self.column_names())

    def column_types(self) -> list[Any]:
        return list(self.source.schema.types)

    def select(self, first: int, stop: int) -> Self:
        return type(self)(self.source.select(range(first, stop)), self.name)

    def copy_numbers(self) -> Array:
        return _copy_numbers(self.source)


def from_stream(obj: Any, name: str) -> Container:
    """An object that only exports itself to Arrow, as a column, or a table if it has fields."""
    try:
        import pyarrow as pa
    except ImportError as error:
        raise TypeError(f"{name} can only be read through Arrow. Install pyarrow.") from error

    is_reader = isinstance(obj, Iterator)
    if is_reader and obj in _drained:
        return container(_drained[obj], name)
    data = pa.chunked_array(obj) if hasattr(obj, "__arrow_c_stream__") else pa.array(obj)
    if pa.types.is_struct(data.type):
        data = pa.table(data.flatten(), [field.name for field in data.type])
    if is_reader:
        _drained[obj] = data
    return container(data, name)


ADAPTERS = {"Table": _Table, "RecordBatch": _Table, "Array": _Column, "ChunkedArray": _Column}
