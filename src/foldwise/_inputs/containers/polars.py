"""polars' frames and series."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import exact_array
from foldwise._inputs.containers._frame import Frame
from foldwise._inputs.containers._interface import Array, Container


class _Series(Container):
    def _type_name(self) -> str:
        return type(self.source.dtype).__name__

    def array(self) -> Array:
        # np.asarray would get the same array, several times more slowly.
        return (
            np.fromiter(self.source, object) if self.source.has_nulls() else self.source.to_numpy()
        )

    def is_categorical(self) -> bool:
        return self._type_name() in ("Categorical", "Enum")

    def category_order(self) -> Array | None:
        is_enum = self._type_name() == "Enum"
        return exact_array(self.source.dtype.categories.to_list()) if is_enum else None

    def take(self, rows: Array) -> Any:
        return self.source[rows]


class _DataFrame(Frame):
    def column_names(self) -> list[Any]:
        return list(self.source.columns)

    def column(self, position: int) -> Any:
        return self.source.to_series(position)

    def take(self, rows: Array) -> Any:
        return self.source[rows]

    def with_values(self, values: Array, rows: Array) -> Any:
        import polars as pl

        return pl.from_numpy(values, self.source.columns, orient="row")


ADAPTERS = {"DataFrame": _DataFrame, "Series": _Series}
