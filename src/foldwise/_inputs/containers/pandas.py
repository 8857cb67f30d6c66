"""pandas' frames, series, indexes and extension arrays."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import unboxed
from foldwise._inputs.containers._frame import Frame
from foldwise._inputs.containers._interface import Array, Container


class _Pandas(Container):
    def take(self, rows: Array) -> Any:
        return self.source.take(rows)


class _Extension(_Pandas):
    def array(self) -> Array:
        has_nulls = np.count_nonzero(self.source.isna())
        return np.fromiter(self.source, object) if has_nulls else np.asarray(self.source)


class _Categorical(_Extension):
    def is_categorical(self) -> bool:
        return True

    def category_order(self) -> Array | None:
        return unboxed(np.asarray(self.source.categories)) if self.source.ordered else None


class _ArrowBacked(_Extension):
    def _arrow(self) -> Container:
        from foldwise._inputs.containers import container

        return container(self.source.__arrow_array__(), self.name)

    def is_categorical(self) -> bool:
        return self._arrow().is_categorical()

    def category_order(self) -> Array | None:
        return self._arrow().category_order()


class _Index(_Pandas):
    def inner(self) -> Any:
        return self.source.values if isinstance(self.source.dtype, np.dtype) else self.source.array


class _Series(_Index):
    def row_names(self) -> list[Any]:
        return list(self.source.index.tolist())


class _DataFrame(_Pandas, Frame):
    def row_names(self) -> list[Any]:
        return list(self.source.index.tolist())

    def column_names(self) -> list[Any]:
        return list(self.source.columns.tolist())

    def column(self, position: int) -> Any:
        return self.source.iloc[:, position]

    def columns(self) -> list[Any]:
        return [column for _, column in self.source.items()]

    def with_values(self, values: Array, rows: Array) -> Any:
        import pandas as pd

        return pd.DataFrame(values, self.source.index[rows], self.source.columns, copy=False)


ADAPTERS = {
    "DataFrame": _DataFrame,
    "Series": _Series,
    "Index": _Index,
    "Categorical": _Categorical,
    "ArrowExtensionArray": _ArrowBacked,
    "ExtensionArray": _Extension,
}
