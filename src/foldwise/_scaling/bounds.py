"""One pass over a table for the bounds of its columns, in the layout of the `ranges` kernel."""

from threading import Lock

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.numeric.tables import TILE_CELLS, Table, Tile
from foldwise._kernels import _bounds

LOW, LOW_TAIL, HIGH, HIGH_TAIL = range(4)

_ROWS_PER_GROUP = 16  # In a tile, so that merging its bounds costs less than finding them.


def find_bounds(table: Table, ids: Array | None = None, n_groups: int = 0) -> Array:
    """The bounds of each column, for each group if `ids` gives each row's. Infinities are kept."""
    if table.matrix is not None and table.matrix.size <= 2 * TILE_CELLS:
        return _bounds.find(table.matrix, ids, n_groups)
    total, merging = _bounds.empty(table.shape[1], n_groups), Lock()

    def add(tile: Tile) -> None:
        tile_ids = None if ids is None else ids[tile.rows]
        bounds = _bounds.find(table.read(tile, tile.rows), tile_ids, n_groups)
        with merging:  # The order of merging does not change a bound.
            _bounds.merge(total, bounds, tile.first)

    table.for_tiles(add, table.shape[0], height=_ROWS_PER_GROUP * n_groups)
    return total


def finite_bounds(table: Table, ids: Array | None = None, n_groups: int = 0) -> Array:
    """As `find_bounds`, but an infinity is refused."""
    bounds = find_bounds(table, ids, n_groups)
    if _bounds.survey(bounds)[0]:
        infinite = (bounds[..., LOW] == -np.inf) | (bounds[..., HIGH] == np.inf)
        raise ValueError(
            f"Input {table.name} contains infinity or a value too large for {table.float_dtype!r}. "
            f"{table.describe(int(infinite.nonzero()[-1].min()))} cannot be scaled."
        )
    return bounds


def first_empty(bounds: Array) -> int | None:
    """The first column that has no value, if there is one."""
    return int(np.isinf(bounds[:, LOW]).argmax()) if _bounds.survey(bounds)[1] else None


def merged(left: Array, right: Array) -> Array:
    total = left.copy()
    _bounds.merge(total, right)
    return total
