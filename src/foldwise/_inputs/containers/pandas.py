"""pandas' frames, series, indexes and extension arrays."""

import weakref
from functools import cached_property, partial
from math import prod
from typing import Any, Self

import numpy as np

from foldwise._inputs.arrays import Array, may_be_rounded, unboxed
from foldwise._inputs.containers import Container, Frame, container
from foldwise._inputs.numeric.numbers import as_pairs, has_large, is_long_integer, tails_of
from foldwise._inputs.numeric.parts import Column, as_column, number_dtype
from foldwise._tuning.containers import FRAME_LONE_BAND_CELLS, FRAME_TALL_ROWS

# Converted categories, by the id of their index while it lives. Batches of one column share it.
_orders: dict[int, Array] = {}


class _Pandas(Container):
    def take(self, rows: Array) -> Any:
        return self.source.take(rows)


class _Extension(_Pandas):
    def _has_nulls(self) -> bool:
        return bool(np.count_nonzero(self.source.isna()))

    def array(self) -> Array:
        return np.fromiter(self.source, object) if self._has_nulls() else np.asarray(self.source)

    def number_column(self) -> Array | Column | None:
        dtype = number_dtype(self.source.dtype)
        dtype = np.asarray(self.source[:0]).dtype if dtype is None else dtype
        return Column(self.source, dtype, partial(_with_nan_for_null, dtype))


def _with_nan_for_null(dtype: np.dtype[Any], cells: Any) -> Array:
    if dtype.kind == "O":
        return as_column(cells.to_numpy(object, na_value=np.nan))
    if dtype.kind not in "biuf" or not (is_null := np.asarray(cells.isna())).any():
        return as_column(np.asarray(cells))
    block = as_column(cells.to_numpy(float, na_value=np.nan))
    if is_long_integer(dtype) and has_large(block):
        block = as_pairs(block)
        block[~is_null, 0, 1] = tails_of(np.asarray(cells.dropna()))
    return block


class _Categorical(_Extension):
    def is_categorical(self) -> bool:
        return True

    def category_order(self) -> Array | None:
        if not self.source.ordered:
            return None
        categories = self.source.categories
        if (order := _orders.get(id(categories))) is None:
            order = _orders[id(categories)] = unboxed(np.array(categories))
            order.flags.writeable = False
            weakref.finalize(categories, _orders.pop, id(categories), None)
        return order

    def entries(self) -> Array | None:
        return None if self._has_nulls() else self.source.codes

    def dictionary(self) -> Any:
        return self.source.categories


class _Dates(_Extension):
    """With a time zone, NumPy is given an object for each row. Their instants are plain numbers."""

    def entries(self) -> Array | None:
        if self.source.tz is None or self._has_nulls():
            return None
        return np.asarray(self.source.tz_convert(None))

    def number_column(self) -> Array:
        dates = self.source if self.source.tz is None else self.source.tz_convert(None)
        return as_column(np.asarray(dates))


class _Periods(_Extension):
    def entries(self) -> Array | None:
        return None if self._has_nulls() else self.source.asi8


class _ArrowBacked(_Extension):
    """Read as the Arrow column behind it, except that dates stay the objects that pandas shows."""

    @cached_property
    def _arrow(self) -> Container:
        return container(self.source.__arrow_array__(), self.name)

    def inner(self) -> Any:
        return None if self.source.dtype.kind == "M" else self._arrow.source

    def entries(self) -> Array | None:
        is_plain = self._has_nulls() or np.asarray(self.source[:1]).dtype.kind == "M"
        return None if is_plain else self._arrow.array()

    def number_column(self) -> Array | Column | None:
        return self._arrow.number_column()


class _Index(_Pandas):
    def inner(self) -> Any:
        return self.source.values if isinstance(self.source.dtype, np.dtype) else self.source.array

    def number_column(self) -> Array | Column | None:
        # Objects go through pandas too, since only it knows that its NA means NaN.
        values = self.source.array if self.source.dtype == object else self.inner()
        is_plain = isinstance(values, np.ndarray)
        return as_column(values) if is_plain else container(values, self.name).number_column()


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

    def array(self) -> Array:
        matrix: Array = self.source.to_numpy()  # np.asarray takes far longer to give the same.
        has_integers = any(dtype.kind != "f" for dtype in set(self._types))
        return super().array() if has_integers and may_be_rounded(matrix) else matrix

    @cached_property
    def _types(self) -> list[Any]:
        return list(self.source.dtypes.tolist())

    def column_types(self) -> list[Any]:
        return self._types

    def select(self, first: int, stop: int) -> Self:
        return type(self)(self.source.iloc[:, first:stop], self.name)

    def common_dtype(self, types: set[Any]) -> np.dtype[Any] | None:
        is_numpy = all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in types)
        return np.result_type(*types) if types and is_numpy else None

    def matrix(self) -> Array | None:
        if self.shape[0] > FRAME_TALL_ROWS or prod(self.shape) > FRAME_LONE_BAND_CELLS:
            row = self.source.iloc[:1]  # If the whole frame gives a view, so does its first row.
            if not np.may_share_memory(row.to_numpy(), row.to_numpy()):
                return None
        return np.asarray(self.source.to_numpy())

    def copy_numbers(self) -> Array:
        frame, types = self.source, set(self._types)
        block: Array
        if (common := self.common_dtype(types)) is None:
            block = frame.to_numpy(float, copy=True, na_value=np.nan)
        else:
            block = frame.to_numpy(common, copy=True)
        long_types = [kind for kind in types if is_long_integer(number_dtype(kind))]
        if long_types and block.dtype.kind == "f" and has_large(block):
            block = as_pairs(block)
            for kind in long_types:
                positions = [j for j, other in enumerate(self._types) if other == kind]
                integers = frame.take(positions, axis=1).fillna(0).to_numpy(number_dtype(kind))
                block[:, positions, 1] = tails_of(integers)
        return block


ADAPTERS = {
    "DataFrame": _DataFrame,
    "Series": _Series,
    "Index": _Index,
    "Categorical": _Categorical,
    "DatetimeArray": _Dates,
    "PeriodArray": _Periods,
    "ArrowExtensionArray": _ArrowBacked,
    "ExtensionArray": _Extension,
}
