"""Scales a table by its own bounds, by column or by row, for `minmax_scale`."""

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.numeric.numbers import exact_matrix, has_large
from foldwise._inputs.numeric.tables import Table, Tile, as_table
from foldwise._kernels import _bounds, _plans
from foldwise._scaling.bounds import finite_bounds, first_empty
from foldwise._scaling.mapping import Limits, map_block, map_into, map_to_new, result_for
from foldwise._scaling.noise import ORDINARY, TINY, noise_columns, warn_of_noise, without_noise
from foldwise._tuning.scaling import WHOLE_PLAN_COLUMNS


def map_by_own_bounds(table: Table, limits: Limits, out: Array | None) -> tuple[Array, int | None]:
    """The table scaled by its own range, and its first column without a value, if there is one."""
    tiny = TINY[table.float_dtype.itemsize]
    if out is None and table.shape[1] > max(table.shape[0], WHOLE_PLAN_COLUMNS):
        return _map_bands(table, limits, tiny)
    bounds = finite_bounds(table)
    noise = noise_columns(bounds, tiny)
    warn_of_noise(noise, table.describe)
    plan = _plans.plan(without_noise(bounds, noise), tiny, *limits)
    out = map_to_new(table, plan) if out is None else map_into(table, plan, None, out)
    return out, first_empty(bounds)


def transposed(table: Table) -> Table:
    """The table with its rows as columns, in one part. Only a data frame may be copied."""
    matrix = table.parts[0]
    if len(table.parts) > 1 or not isinstance(matrix, np.ndarray):
        matrix = _as_one_matrix(table)
    flipped = as_table(matrix.T, f"{table.name}.T", allow_times=True)
    flipped.float_dtype = table.float_dtype
    flipped.is_copy = table.is_copy or matrix is not table.parts[0]
    flipped.source = table.source if isinstance(table.source, np.ndarray) else None
    return flipped


def _map_bands(table: Table, limits: Limits, tiny: float) -> tuple[Array, int | None]:
    """Give each band its own plan, because one for many short columns can outgrow the table."""
    out = result_for(table, table.float_dtype)
    empty_columns: list[int] = []
    ordinary_counts: list[int] = []
    undecided: list[Tile] = []  # Whether their faint columns are noise depends on the other bands.

    def map_band(tile: Tile, block: Array, bounds: Array) -> None:
        # The check comes first, because `out` may be the table itself, and the error reads that.
        plan, band = _plans.plan(bounds, tiny, *limits), out[:, tile.columns]
        if _bounds.has_infinity(bounds) or map_block(block, plan, band):
            finite_bounds(table)

    def visit(tile: Tile) -> None:
        block = table.read(tile, tile.rows)
        bounds = _bounds.find(block)
        if (empty := first_empty(bounds)) is not None:
            empty_columns.append(tile.first + empty)
        faint, n_ordinary = _plans.faint_columns(bounds, tiny, ORDINARY)
        ordinary_counts.append(n_ordinary)
        if faint:
            undecided.append(tile)
        else:
            map_band(tile, block, bounds)

    table.for_tiles(visit, len(out), copies=True, height=len(out))
    all_noise, n_ordinary = [], sum(ordinary_counts)
    for tile in undecided:
        block = table.read(tile, tile.rows)
        bounds = _bounds.find(block)
        noise = noise_columns(bounds, tiny, n_ordinary)
        map_band(tile, block, without_noise(bounds, noise))
        all_noise += [tile.first + column for column in noise]
    warn_of_noise(sorted(all_noise), table.describe)
    return out, min(empty_columns, default=None)


def _as_one_matrix(table: Table) -> Array:
    every_row = slice(None)
    matrix = map_to_new(table, _plans.standard_plan(table.shape[1], None, None, None, False))
    if not has_large(matrix):
        return matrix
    return exact_matrix([table.read(Tile(p, 0, every_row), every_row) for p in table.unbanded()])
