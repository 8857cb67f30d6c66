"""What foldwise asks of a container. An adapter overrides only what its library does otherwise."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Container:
    """A user's `source`, which errors call `name`. By default it is read as NumPy would read it."""

    __slots__ = ("name", "source")

    def __init__(self, source: Any, name: str) -> None:
        self.source, self.name = source, name

    def remedy(self) -> str | None:
        """If the values are not in main memory, what the user should do about it."""
        return None

    def check_in_memory(self) -> None:
        if (remedy := self.remedy()) is not None:
            raise TypeError(remedy)

    def inner(self) -> Any:
        """The container of the values, if this one only adds names or an index to it."""
        return None

    def array(self) -> Array:
        """The values, with integers exact, and a null as an object that `is_missing`."""
        self.check_in_memory()
        if hasattr(self.source, "__dlpack__") and not hasattr(self.source, "__array__"):
            return np.from_dlpack(self.source)
        return np.asarray(self.source)

    def bfloat16_bits(self) -> Array | None:
        """A uint16 view of the values, if they are bfloat16."""
        return None

    def is_categorical(self) -> bool:
        return False

    def category_order(self) -> Array | None:
        """Every category from lowest to highest, if the column's type orders them."""
        return None

    def take(self, rows: Array) -> Any:
        """These rows, which are int64 positions, in a container of the same kind."""
        self.check_in_memory()
        if hasattr(self.source, "iloc"):
            return self.source.take(rows)
        if not hasattr(self.source, "__getitem__"):
            return self.array()[rows]
        if hasattr(self.source, "shape"):
            return self.source[rows]
        return [self.source[row] for row in rows.tolist()]

    def row_names(self) -> list[Any] | None:
        return None

    def column_names(self) -> list[Any] | None:
        return None

    def columns(self) -> list[Any] | None:
        return None

    def with_values(self, values: Array, rows: Array) -> Any:
        """A matrix that stands for these rows, as a frame with their names if this is a frame."""
        return values
