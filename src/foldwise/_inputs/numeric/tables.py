"""Any two-dimensional table of numbers, cut into tiles that the scaling kernels read."""

from collections.abc import Callable
from math import ceil, prod
from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, as_array_with_gaps, from_list, is_sparse, row_count
from foldwise._inputs.containers import Frame, column_names, container
from foldwise._inputs.numeric.frames import split_frame
from foldwise._inputs.numeric.numbers import KERNEL_DTYPES, is_readable, readable_block
from foldwise._inputs.numeric.parts import Band, Part
from foldwise._threads import for_chunks
from foldwise._tuning.containers import COPIED_TILE_CELLS, TILE_LEAST_SHARED_CELLS, TILE_WIDEST
from foldwise._tuning.containers import TILE_CELLS as TILE_CELLS

FLOAT64 = np.dtype(np.float64)
FLOAT_DTYPES = frozenset(map(np.dtype, "efd"))


class Tile(NamedTuple):
    """Some rows of the columns from `first` on, which `part` holds."""

    part: Part
    first: int
    rows: slice

    @property
    def columns(self) -> slice:
        return slice(self.first, self.first + self.part.shape[1])


class Table:
    """A table whose `parts` hold its columns, as matrices from left to right.

    `dtype` is the plainest for its values, and `float_dtype` the one that it is scaled to.
    `matrix` is the whole table, if the kernels can read it as it stands. If it `is_copy`,
    it was made for this call alone, and the result may overwrite it.
    """

    __slots__ = ("dtype", "float_dtype", "is_copy", "matrix", "name", "parts", "shape", "source")

    def __init__(
        self,
        source: object,
        name: str,
        parts: list[Part],
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        float_dtype: np.dtype[Any],
        matrix: Array | None,
        is_copy: bool = False,
    ) -> None:
        self.source, self.name, self.parts, self.shape = source, name, parts, shape
        self.dtype, self.float_dtype, self.matrix = dtype, float_dtype, matrix
        self.is_copy = is_copy

    def is_vector(self) -> bool:
        """Whether the source had one dimension, which `allow_vector` read as one column."""
        held = container(self.source, self.name)
        if self.shape[1] != 1 or isinstance(held, Frame):
            return False
        first = self.source[:1] if isinstance(self.source, list | tuple) else self.source
        return held.number_column() is not None or as_numbers(first, self.name).ndim == 1

    def is_column_major(self) -> bool:
        return len(self.parts) != 1 or _is_column_major(self.parts[0])

    def load_bands(self) -> None:
        """Copy each band now and keep the copy, for a table that is read again and again."""
        self.parts = [part.loaded() if isinstance(part, Band) else part for part in self.parts]

    def unbanded(self) -> list[Part]:
        """The parts, with each band's own columns in its place."""
        nested = (part.columns() if isinstance(part, Band) else [part] for part in self.parts)
        return [part for parts in nested for part in parts]

    def for_tiles(
        self, work: Callable[[Tile], object], n_rows: int, *, copies: bool = False, height: int = 1
    ) -> None:
        """Call `work`, on several threads, for tiles that cover `n_rows` rows of every column.

        Tiles are small if `work` `copies` them, but at least `height` rows high.
        """
        if not n_rows:
            return
        tiles, first, effort = [], 0, 0
        for part in self.parts:
            n_cells = _tile_cells(part, copies)
            n_columns = part.shape[1]
            width = n_columns
            if isinstance(part, np.ndarray):  # Cut it so that a tile's cells lie close together.
                width = max(n_cells // n_rows, 1 if _is_column_major(part) else TILE_WIDEST)
                width = _evened(width, n_columns)
            step = max(_evened(max(n_cells // width, 1), n_rows), height)
            for left in range(0, n_columns, width):
                band = part[:, left : left + width] if isinstance(part, np.ndarray) else part
                for top in range(0, n_rows, step):
                    tiles.append(Tile(band, first + left, slice(top, top + step)))
            first += n_columns
            # A cell that must be converted counts as several, since it takes that much longer.
            effort += n_rows * n_columns * max(TILE_CELLS // n_cells, 1)

        def run(start: int, stop: int) -> None:
            for tile in tiles[start:stop]:
                work(tile)

        if n_rows * first < max(len(tiles) * TILE_LEAST_SHARED_CELLS, TILE_CELLS // 2):
            run(0, len(tiles))
        else:  # The grain is the number of tiles that make half of TILE_CELLS in effort.
            for_chunks(run, len(tiles), max(1, len(tiles) * TILE_CELLS // (2 * effort + 1)))

    def read(self, tile: Tile, rows: slice | Array) -> Array:
        """These rows of the tile's columns, for the kernels. Only an array takes a list."""
        part = tile.part
        try:
            if not isinstance(part, np.ndarray):
                assert isinstance(rows, slice)
                return part.read(rows)
            return readable_block(part[rows])
        except (TypeError, ValueError, OverflowError) as error:
            if isinstance(part, np.ndarray) and part.shape[1] > 1:
                for j in range(part.shape[1]):  # Find the column that is to blame.
                    self.read(Tile(part[:, j : j + 1], tile.first + j, tile.rows), rows)
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"{self.describe(tile.first)} cannot be scaled: {error}") from error

    def describe(self, column: int) -> str:
        names = column_names(self.source)
        return f"Column {names[column] if names else column!r} of {self.name}"

    def time_units(self) -> list[str]:
        """The dtype of each column, or "a number", if any holds dates or durations."""
        if self.matrix is not None or all(part.dtype.kind not in "mM" for part in self.parts):
            return []
        units = (p.dtype.name if p.dtype.kind in "mM" else "a number" for p in self.parts)
        pairs = zip(units, self.parts, strict=True)
        return [unit for unit, part in pairs for _ in range(part.shape[1])]


def as_table(
    obj: Any, name: str, *, allow_times: bool = False, allow_vector: bool = False
) -> Table:
    """`obj` as a table.

    With `allow_times` it may be all dates or durations, which are read as ticks. With
    `allow_vector` it may have one dimension, and is then one column.
    """
    if type(obj) is np.ndarray and obj.ndim == 2:
        dtype = obj.dtype
        if dtype in KERNEL_DTYPES and obj.flags.aligned:
            float_dtype = dtype if dtype.kind == "f" else FLOAT64
            return Table(obj, name, [obj], obj.shape, dtype, float_dtype, obj)
    if isinstance(obj, Table):
        return obj
    held = container(obj, name)
    parts: list[Part]
    if isinstance(held, Frame):
        parts, dtypes, held_as, is_copy = split_frame(held)
        shape, time_kinds = held.shape, "mMbiuf" if held.has_times_as_numbers else "mM"
    else:
        column = held.number_column() if allow_vector else None
        part = _as_matrix(obj, name, allow_vector) if column is None else column
        parts, dtypes, is_copy = [part], {part.dtype}, False
        held_as = part.dtype if held.keeps_precision() else None
        shape, time_kinds = (part.shape[0], part.shape[1]), "mM"
    float_dtype = held_as if held_as is not None and held_as in FLOAT_DTYPES else FLOAT64
    dtype = np.result_type(*map(_number_dtype, dtypes or {FLOAT64}))
    matrix: Any = parts[0] if len(parts) == 1 and is_readable(parts[0]) else None
    table = Table(obj, name, parts, shape, dtype, float_dtype, matrix, is_copy)
    kinds = {dtype.kind for dtype in dtypes}
    if not kinds.isdisjoint("cmM") and not (allow_times and kinds <= set(time_kinds)):
        raise _not_real(table)
    return table


def as_numbers(obj: Any, name: str) -> Array:
    """Anything but a data frame as an array of any shape. It keeps its mask and exact integers."""
    if is_sparse(obj):
        raise TypeError(
            f"Sparse data was passed for {name}, but dense data is required: min-max scaling does "
            "not support sparse input. Consider using MaxAbsScaler instead."
        )
    if isinstance(obj, np.ndarray) and np.ma.is_masked(obj):
        return np.ma.array(np.asarray(obj), mask=np.ma.getmask(obj))
    if isinstance(obj, list | tuple):
        return from_list(obj, name, "setting an array element with a sequence")
    return as_array_with_gaps(obj, name)


def _as_matrix(obj: Any, name: str, allow_vector: bool) -> Array:
    array = as_numbers(obj, name)
    if array.ndim <= 1 and allow_vector:
        return array.reshape(row_count(array, name), 1)
    if array.ndim > 2:
        raise ValueError(
            f"Found array with dim {array.ndim}, while dim <= 2 is required of {name}."
        )
    if array.ndim == 1 and hasattr(obj, "iloc"):
        raise ValueError(
            f"Expected a 2-dimensional container but got {type(obj)} instead. "
            f"Use {name}.to_frame() if it is one column."
        )
    if array.ndim < 2:
        raise ValueError(
            f"Expected 2D array, got {'1D' if array.ndim else 'scalar'} array instead. "
            f"Reshape your data: {name}.reshape(-1, 1) is a column, {name}.reshape(1, -1) a row."
        )
    return array


def _number_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind in "biu":
        return np.promote_types(dtype, dtype if dtype.kind == "i" else np.uint8)
    return dtype.newbyteorder("=") if dtype.kind == "f" and dtype.itemsize <= 8 else FLOAT64


def _not_real(table: Table) -> Exception:
    index = next(i for i, part in enumerate(table.parts) if part.dtype.kind in "cmM")
    column = table.describe(sum(part.shape[1] for part in table.parts[:index]))
    dtype = table.parts[index].dtype
    if dtype.kind == "c":
        return ValueError(f"Complex data not supported. {column} has dtype {dtype}.")
    return TypeError(
        f"{column} cannot be scaled: it has dtype {dtype}. Convert it to numbers in a fixed unit."
    )


def _evened(most: int, total: int) -> int:
    """The length of equal pieces of `total`, as few as with the length `most`."""
    return ceil(total / ceil(total / most)) if total else most


def _tile_cells(part: Part, copies: bool) -> int:
    if isinstance(part, Band):  # Reading any of its rows copies them all.
        return prod(part.shape)
    if not isinstance(part, np.ndarray):  # Each call to its library can take 100 microseconds.
        return 4 * COPIED_TILE_CELLS
    return TILE_CELLS if is_readable(part) and not copies else COPIED_TILE_CELLS


def _is_column_major(part: Part) -> bool:
    if not isinstance(part, np.ndarray):
        return True
    down, across = part.strides
    return 0 < abs(down) < abs(across)
