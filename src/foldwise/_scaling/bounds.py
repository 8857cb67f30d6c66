"""The lowest and highest value of each column, as an array with one row of four numbers for each.

Each bound is a float64 and the tail that rounding to it left out, so any integer is exact.
"""

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.numeric.tables import Table
from foldwise._kernels import _bounds
from foldwise._scaling.reduction import reduce_columns
from foldwise._tuning.scaling import BOUNDS_ROWS_PER_GROUP, BOUNDS_UNTILED_CELLS

LOW, LOW_TAIL, HIGH, HIGH_TAIL = range(4)


def find_bounds(table: Table, ids: Array | None = None, n_groups: int = 0) -> Array:
    """The bounds of each column, for each group if `ids` gives each row's. Infinities are kept."""
    if table.matrix is not None and table.matrix.size <= BOUNDS_UNTILED_CELLS:
        return _bounds.find(table.matrix, ids, n_groups)

    def find(block: Array, rows: slice) -> Array:
        return _bounds.find(block, None if ids is None else ids[rows], n_groups)

    total = _bounds.empty(table.shape[1], n_groups)
    return reduce_columns(table, find, _bounds.merge, total, BOUNDS_ROWS_PER_GROUP * n_groups)


def finite_bounds(table: Table, ids: Array | None = None, n_groups: int = 0) -> Array:
    """As `find_bounds`, but an infinity is refused."""
    bounds = find_bounds(table, ids, n_groups)
    if _bounds.has_infinity(bounds):
        infinite = (bounds[..., LOW] == -np.inf) | (bounds[..., HIGH] == np.inf)
        raise ValueError(
            f"Input {table.name} contains infinity or a value too large for {table.float_dtype!r}. "
            f"{table.describe(int(infinite.nonzero()[-1].min()))} cannot be scaled."
        )
    return bounds


def first_empty(bounds: Array) -> int | None:
    """The first column that has no value, if there is one."""
    return int(np.isinf(bounds[:, LOW]).argmax()) if _bounds.count_empty(bounds) else None


def merged(left: Array, right: Array) -> Array:
    total = left.copy()
    _bounds.merge(total, right)
    return total
