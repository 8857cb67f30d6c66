"""The one pass over a table's tiles, which the bounds and the moments of its columns share."""

from collections import defaultdict
from collections.abc import Callable
from threading import Lock

from foldwise._inputs.arrays import Array
from foldwise._inputs.numeric.tables import Table, Tile


def reduce_columns(
    table: Table,
    find: Callable[[Array, slice], Array],
    merge: Callable[[Array, Array, int], None],
    total: Array,
    height: int = 1,
) -> Array:
    """Call `merge(total, find(block, rows), first_column)` for each tile, and return `total`.

    Tiles are read on several threads, but a column's results are merged from the top down, so that
    sums have the same bits for any thread count. A tile is at least `height` rows high.
    """
    waiting: dict[tuple[int, int], tuple[Array, int]] = {}
    next_row: defaultdict[int, int] = defaultdict(int)
    merging = Lock()

    def add(tile: Tile) -> None:
        found, first = find(table.read(tile, tile.rows), tile.rows), tile.first
        with merging:
            waiting[first, tile.rows.start] = found, tile.rows.stop
            while (first, next_row[first]) in waiting:
                found, next_row[first] = waiting.pop((first, next_row[first]))
                merge(total, found, first)

    table.for_tiles(add, table.shape[0], height=height)
    return total
