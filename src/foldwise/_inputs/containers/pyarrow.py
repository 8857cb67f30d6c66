"""Arrow's tables, record batches, arrays and chunked arrays."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import exact_array, unboxed
from foldwise._inputs.containers._frame import Frame
from foldwise._inputs.containers._interface import Array, Container


class _Column(Container):
    def array(self) -> Array:
        column = self.source
        return np.fromiter(column.to_pylist(), object) if column.null_count else np.asarray(column)

    def is_categorical(self) -> bool:
        return hasattr(self.source.type, "index_type")

    def category_order(self) -> Array | None:
        if not (self.is_categorical() and self.source.type.ordered):
            return None
        chunks = getattr(self.source, "chunks", [self.source])
        orders = [unboxed(np.asarray(chunk.dictionary.drop_null())) for chunk in chunks]
        return max(orders, key=len, default=exact_array([]))

    def take(self, rows: Array) -> Any:
        return self.source.take(rows)


class _Table(Frame):
    def column_names(self) -> list[Any]:
        return list(self.source.schema.names)

    def column(self, position: int) -> Any:
        return self.source.column(position)

    def take(self, rows: Array) -> Any:
        return self.source.take(rows)

    def with_values(self, values: Array, rows: Array) -> Any:
        return self.source.from_arrays(list(values.T), self.column_names())


ADAPTERS = {"Table": _Table, "RecordBatch": _Table, "Array": _Column, "ChunkedArray": _Column}
