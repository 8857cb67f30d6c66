"""What foldwise asks of a container. An adapter overrides only what its library does otherwise.

A `Container` needs nothing beyond `array`. A `Frame` needs `column_names` and `column`, and `shape`
if its source has none. The other methods keep a container's own type when rows are given back, or
are quicker routes to the same values.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Self

import numpy as np

if TYPE_CHECKING:
    from foldwise._inputs.arrays import Array
    from foldwise._inputs.numeric.parts import Column


class Container:
    """A user's `source`, which errors call `name`. By default it is read as NumPy would read it."""

    def __init__(self, source: Any, name: str) -> None:
        self.source, self.name = source, name

    # Reading the values.

    def remedy(self) -> str | None:
        """If the values are not in main memory, a message that says what to do about it."""
        return None

    def check_in_memory(self) -> None:
        if (remedy := self.remedy()) is not None:
            raise TypeError(remedy)

    def inner(self) -> Any:
        """The object to read instead, if this one only wraps it, as a series wraps its values."""
        return None

    def array(self) -> Array:
        """The values, with integers exact, and with a null as an object that `is_missing`."""
        self.check_in_memory()
        if hasattr(self.source, "__dlpack__") and not hasattr(self.source, "__array__"):
            return np.from_dlpack(self.source)
        return np.asarray(self.source)

    def keeps_precision(self) -> bool:
        """Whether float32 and float16 values are scaled in their own precision, as arrays are."""
        return isinstance(getattr(self.source, "dtype", None), np.dtype)

    # Giving rows back.

    def take(self, rows: Array) -> Any:
        """These rows, which are int64 positions, in a container of the same kind."""
        self.check_in_memory()
        if hasattr(self.source, "iloc"):
            return self.source.take(rows)
        if hasattr(self.source, "__getitem__"):
            has_shape = hasattr(self.source, "shape")
            return self.source[rows] if has_shape else [self.source[row] for row in rows.tolist()]
        if not (array := self.array()).ndim:
            raise TypeError(f"Expected sequence or array-like, got {type(self.source)} to split.")
        return array[rows]

    def with_values(self, values: Array, rows: Array) -> Any:
        """A matrix that stands for these rows, as a frame with their names if this is a frame."""
        return values

    # Names and categories.

    def row_names(self) -> list[Any] | None:
        return None

    def column_names(self) -> list[Any] | None:
        return None

    def columns(self) -> list[Any] | None:
        return None

    def is_categorical(self) -> bool:
        return False

    def category_order(self) -> Array | None:
        """Every category from lowest to highest, if the column's type orders them."""
        return None

    # Quicker routes than `array`. Each gives None where it does not apply.

    def text(self) -> Any:
        """Strings without nulls, in an object that has `slice` and `__arrow_c_stream__`."""
        return None

    def entries(self) -> Array | None:
        """An integer or a date for each row, equal where the values are, if none is null."""
        return None

    def dictionary(self) -> Any:
        """The column of values that `entries` index, if they do."""
        return None

    def number_column(self) -> Array | Column | None:
        """A column as one of a table's parts, with NaN for a null."""
        return None

    def matrix_of_lists(self) -> Array | None:
        """A column that has equally many numbers in each cell, as a matrix."""
        return None

    def bfloat16_bits(self) -> Array | None:
        """A uint16 view of the values, if they are bfloat16."""
        return None


class Frame(Container, ABC):
    """Named columns, each of which is a container with a type of its own."""

    has_distinct_text_names = False  # Whether the library allows no other names.
    has_times_as_numbers = False  # Whether it converts dates to numbers where they stand together.

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape  # type: ignore[no-any-return]

    @abstractmethod
    def column_names(self) -> list[Any]: ...

    @abstractmethod
    def column(self, position: int) -> Any: ...

    def columns(self) -> list[Any]:
        return [self.column(position) for position in range(self.shape[1])]

    def inner(self) -> Any:
        return self.column(0) if self.shape[1] == 1 else None

    def array(self) -> Array:
        from foldwise._inputs.arrays import as_array_with_gaps, side_by_side

        columns = [as_array_with_gaps(column, self.name) for column in self.columns()]
        return side_by_side(columns, self.shape[0])

    # Quicker routes for a wide frame of numbers than visiting each column.

    def column_types(self) -> list[Any]:
        """Each column's type. A frame that lists them also has `select` and `copy_numbers`."""
        return []

    def select(self, first: int, stop: int) -> Self:
        """A frame of these columns."""
        raise NotImplementedError

    def copy_numbers(self) -> Array:
        """A frame of plain numbers as a new block for the kernels: see `numeric.numbers`."""
        raise NotImplementedError

    def common_dtype(self, types: set[Any]) -> np.dtype[Any] | None:
        """The dtype that holds columns of these types, if they are NumPy's own numbers."""
        return None

    def matrix(self) -> Array | None:
        """A frame of one NumPy dtype as a matrix, unless that takes a large copy."""
        return None
