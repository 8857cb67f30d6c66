"""Runs a plan of the `_mapping` kernel over a table, into a new array or the caller's."""

from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from foldwise._inputs.arrays import Array, clean
from foldwise._inputs.numeric.numbers import is_readable
from foldwise._inputs.numeric.tables import FLOAT_DTYPES, TILE_CELLS, Table, Tile, as_table
from foldwise._kernels import _mapping
from foldwise._scaling.bounds import finite_bounds

Limits = tuple[float, float]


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
    """The mapped table, in a new array with the table's memory order.

    If the table is itself a copy, made for this call, that copy is overwritten and returned.
    """
    if dtype is None:
        dtype = table.float_dtype
    matrix = table.matrix
    if matrix is not None and matrix.size <= TILE_CELLS and dtype.itemsize > 2:
        out = result_for(table, dtype) if table.is_copy else np.empty_like(matrix, dtype)
        if _mapping.apply(matrix, plan, out, clip):
            _refuse_infinity(table)
        return out
    return _map_tiles(table, plan, clip, result_for(table, dtype))


def map_rows(table: Table, plan: Array, rows: Array) -> Array:
    """These rows of the table, gathered and mapped in one step."""
    out = _new_result(table, len(rows), table.float_dtype)
    return _map_tiles(table, plan, None, out, clean(rows, np.int64))


def map_into(table: Table, plan: Array, clip: Limits | None, out: Array) -> Array:
    """Write the mapped table to `out`, which may overlap it. A failure writes nothing."""
    if not _can_write_in_place(table, out):
        out[...] = map_to_new(table, plan, clip, out.dtype.newbyteorder("="))
        return out
    finite_bounds(table)  # An infinity is refused before anything is written.
    _map_tiles(table, plan, clip, np.asarray(out))
    return out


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


def result_for(table: Table, dtype: np.dtype[Any]) -> Array:
    """Where the mapped table goes: over the table if it is our own copy, else in a new array."""
    if table.is_copy and table.matrix is not None and table.matrix.dtype == dtype:
        return table.matrix
    return _new_result(table, table.shape[0], dtype)


def _refuse_infinity(table: Table) -> None:
    """Name the column that holds one. A copy may have been overwritten, so it is made again."""
    finite_bounds(as_table(table.source, table.name) if table.is_copy else table)


def _new_result(table: Table, n_rows: int, dtype: np.dtype[Any]) -> Array:
    return np.empty((n_rows, table.shape[1]), dtype, "F" if table.is_column_major() else "C")


def _can_write_in_place(table: Table, out: Array) -> bool:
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
        if map_block(block, plan[tile.columns], out[tile.rows, tile.columns], clip, picks):
            _refuse_infinity(table)

    # A frame converts a run of rows, and scattered rows could span all of it in every tile.
    whole_columns = rows is not None and not all(isinstance(p, np.ndarray) for p in table.parts)
    height = len(out) if whole_columns else 1
    table.for_tiles(fill, len(out), copies=not is_readable(out), height=height)
    return out


def map_block(
    block: Array, plan: Array, out: Array, clip: Limits | None = None, rows: Array | None = None
) -> bool:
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
