"""Runs a plan of the `scale` kernel over a table, into a new array or the caller's."""

from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from foldwise._inputs.arrays import Array, clean
from foldwise._inputs.numeric.numbers import exact_matrix, has_large, is_readable
from foldwise._inputs.numeric.tables import FLOAT_DTYPES, TILE_CELLS, Table, Tile, as_table
from foldwise._kernels import _bounds, _mapping, _plans
from foldwise._scaling.bounds import finite_bounds, first_empty

Limits = tuple[float, float]

# By item size: a range below this, both in itself and relative to its ends, is rounding noise.
NOISE = {dtype.itemsize: 10 * float(np.finfo(dtype).eps) for dtype in FLOAT_DTYPES}

_MANY_COLUMNS = 1 << 12


def as_limits(feature_range: Any) -> Limits:
    try:
        low, high = feature_range
        finite = isfinite(low) and isfinite(high)
    except (TypeError, ValueError) as error:
        raise type(error)(f"feature_range must be two numbers, got {feature_range!r}.") from None
    if not finite:
        raise ValueError(f"feature_range must be finite, got {feature_range!r}.")
    low, high = float(low), float(high)
    if low >= high:
        raise ValueError(
            "Minimum of desired feature range must be smaller than maximum, "
            f"but feature_range is {feature_range!r}."
        )
    return low, high


def map_to_new(
    table: Table, plan: Array, clip: Limits | None = None, dtype: np.dtype[Any] | None = None
) -> Array:
    """The mapped table, in a new array with the table's memory order. A copy is used up."""
    if dtype is None:
        dtype = table.float_dtype
    matrix = table.matrix
    if matrix is not None and matrix.size <= TILE_CELLS and dtype.itemsize > 2:
        out = _result_for(table, dtype) if table.is_copy else np.empty_like(matrix, dtype)
        if _mapping.apply(matrix, plan, out, clip):
            _refuse_infinity(table)
        return out
    return _map_tiles(table, plan, clip, _result_for(table, dtype))


def map_rows(table: Table, plan: Array, rows: Array) -> Array:
    """These rows of the table, gathered and mapped in one step."""
    out = _new_result(table, len(rows), table.float_dtype)
    return _map_tiles(table, plan, None, out, clean(rows, np.int64))


def map_into(table: Table, plan: Array, clip: Limits | None, out: Array) -> Array:
    """Write the mapped table to `out`, which may overlap it. A failure writes nothing."""
    if not _can_stream(table, out):
        out[...] = map_to_new(table, plan, clip, out.dtype.newbyteorder("="))
        return out
    finite_bounds(table)
    _map_tiles(table, plan, clip, np.asarray(out))
    return out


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


def map_by_own_bounds(table: Table, limits: Limits, out: Array | None) -> tuple[Array, int | None]:
    """The table scaled by its own range, and its first column without a value, if there is one."""
    noise, empty_columns = NOISE[table.float_dtype.itemsize], []
    if out is not None or table.shape[1] <= max(table.shape[0], _MANY_COLUMNS):
        bounds = finite_bounds(table)
        plan = _plans.plan(bounds, noise, *limits)
        out = map_to_new(table, plan) if out is None else map_into(table, plan, None, out)
        return out, first_empty(bounds)

    # The plan for many short columns can outgrow the table, so each band gets its own.
    out = _result_for(table, table.float_dtype)

    def fill(tile: Tile) -> None:
        block = table.read(tile, tile.rows)
        bounds = _bounds.find(block)
        has_infinity, n_empty = _bounds.survey(bounds)
        if has_infinity:
            finite_bounds(table)
        if n_empty:
            empty_columns.append(tile.first + (first_empty(bounds) or 0))
        _apply(block, _plans.plan(bounds, noise, *limits), out[:, tile.columns], None, None)

    table.for_tiles(fill, len(out), copies=True, height=len(out))
    return out, min(empty_columns, default=None)


def as_result_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    if np.dtype(dtype) not in FLOAT_DTYPES:
        raise TypeError(f"dtype must be float16, float32 or float64, got {np.dtype(dtype)}.")
    return np.dtype(dtype)


def check_out(out: object, table: Table, dtype: DTypeLike | None) -> None:
    if not isinstance(out, np.ndarray) or np.ma.isMaskedArray(out):
        raise TypeError(f"out must be a NumPy array without a mask, got {type(out).__name__}.")
    if out.dtype.kind != "f" or out.itemsize > 8:
        raise TypeError(f"out must hold float16, float32 or float64, got {out.dtype}.")
    if dtype is not None and np.dtype(dtype) != out.dtype:
        raise TypeError(f"out holds {out.dtype}, but dtype is {np.dtype(dtype)}.")
    if out.shape != table.shape:
        raise ValueError(f"out has shape {out.shape}, but {table.name} has shape {table.shape}.")
    if not out.flags.writeable:
        raise ValueError("out is read-only.")


def _as_one_matrix(table: Table) -> Array:
    width, every_row = table.shape[1], slice(None)
    matrix = map_to_new(table, _plans.linear_plan(np.ones(width), np.zeros(width)))
    if not has_large(matrix):
        return matrix
    return exact_matrix([table.read(Tile(p, 0, every_row), every_row) for p in table.unbanded()])


def _result_for(table: Table, dtype: np.dtype[Any]) -> Array:
    if table.is_copy and table.matrix is not None and table.matrix.dtype == dtype:
        return table.matrix
    return _new_result(table, table.shape[0], dtype)


def _refuse_infinity(table: Table) -> None:
    """Name the column that holds one. A copy may have been overwritten, so it is made again."""
    finite_bounds(as_table(table.source, table.name) if table.is_copy else table)


def _new_result(table: Table, n_rows: int, dtype: np.dtype[Any]) -> Array:
    return np.empty((n_rows, table.shape[1]), dtype, "F" if table.is_column_major() else "C")


def _can_stream(table: Table, out: Array) -> bool:
    """Whether writing a cell of `out` leaves every other cell, of it and of the table, alone."""
    (near, count), (far, _) = sorted(zip(map(abs, out.strides), out.shape, strict=True))
    if not out.flags.forc and (near < out.itemsize or (min(out.shape) > 1 and near * count > far)):
        return False
    for part in (parts := table.unbanded()):
        if not isinstance(part, np.ndarray):  # Its memory cannot be inspected.
            continue
        if np.may_share_memory(part, out):
            layouts = {(a.ctypes.data, a.shape, a.strides, a.itemsize) for a in (part, out)}
            return len(parts) == len(layouts) == 1
    return True


def _map_tiles(
    table: Table, plan: Array, clip: Limits | None, out: Array, rows: Array | None = None
) -> Array:
    def fill(tile: Tile) -> None:
        block, picks = _read(table, tile, rows)
        if _apply(block, plan[tile.columns], out[tile.rows, tile.columns], clip, picks):
            _refuse_infinity(table)

    # A frame converts a run of rows, and scattered rows could span all of it in every tile.
    whole_columns = rows is not None and not all(isinstance(p, np.ndarray) for p in table.parts)
    height = len(out) if whole_columns else 1
    table.for_tiles(fill, len(out), copies=not is_readable(out), height=height)
    return out


def _apply(block: Array, plan: Array, out: Array, clip: Limits | None, rows: Array | None) -> bool:
    """The kernel, for an `out` of any float dtype. Says whether it met an infinity."""
    if is_readable(out):
        return _mapping.apply(block, plan, out, clip, rows)
    result = np.empty_like(out, np.float64)
    met_infinity = _mapping.apply(block, plan, result, clip, rows)
    with np.errstate(all="ignore"):  # As in the kernel, whichever thread this is.
        out[...] = result
    return met_infinity


def _read(table: Table, tile: Tile, rows: Array | None) -> tuple[Array, Array | None]:
    """The tile's block, and the rows that the kernel is to gather from it, if any."""
    if rows is None:
        return table.read(tile, tile.rows), None
    if not isinstance(tile.part, np.ndarray) or is_readable(tile.part):
        return table.read(tile, slice(None)), rows[tile.rows]
    return table.read(tile, rows[tile.rows]), None
