"""The pieces in which a table's columns are held: arrays, or cells that are converted on demand."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.numeric.numbers import readable_block

_NUMBERS_BY_NAME: dict[str, np.dtype[Any]] = {
    **{dtype.name: dtype for dtype in map(np.dtype, "?bBhHiIlLqQfd")},
    "boolean": np.dtype(bool),
    "float": np.dtype("f4"),
    "double": np.dtype("f8"),
    "null": np.dtype("f8"),
}


@lru_cache(maxsize=64, typed=True)
def number_dtype(column_type: Any) -> np.dtype[Any] | None:
    """NumPy's counterpart of a plain number type, which every library names much alike."""
    if isinstance(column_type, np.dtype) and column_type == np.float16:
        return column_type  # Only NumPy's own, since the Arrow kernel does not read it.
    return _NUMBERS_BY_NAME.get(str(column_type).lower().removesuffix("[pyarrow]"))


class Column:
    """A column that NumPy cannot view, because it has nulls, chunks or an encoding.

    `convert` turns a slice of `cells` into a one-column matrix, or into a block for the kernels.
    """

    def __init__(self, cells: Any, dtype: np.dtype[Any], convert: Callable[[Any], Array]) -> None:
        self._cells, self._convert = cells, convert
        self.dtype, self.shape = dtype, (len(cells), 1)

    def read(self, rows: slice) -> Array:
        """These rows as a block for the kernels."""
        is_whole = rows.indices(self.shape[0])[:2] == (0, self.shape[0])
        return readable_block(self._convert(self._cells if is_whole else self._cells[rows]))


def as_column(values: Array) -> Array:
    """A vector as a one-column matrix."""
    if values.ndim != 1:
        raise ValueError("its cells are sequences")
    return values[:, np.newaxis]


class Band(NamedTuple):
    """Neighbouring columns of numbers, which are copied together when they are read."""

    copy: Callable[[], Array]
    columns: Callable[[], list[Array | Column]]
    shape: tuple[int, int]
    dtype: np.dtype[Any] = np.dtype(np.float64)

    def read(self, rows: slice) -> Array:
        """These rows as a block for the kernels."""
        return readable_block(self.copy()[rows])

    def loaded(self) -> "Band":
        """The band as it is now, whatever becomes of its frame."""
        block = self.read(slice(None))
        return self._replace(copy=lambda: block)


Part: TypeAlias = Array | Column | Band
