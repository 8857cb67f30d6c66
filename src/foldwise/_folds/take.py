"""Chosen rows of any container, in a container of the same kind."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np

from foldwise._folds.shuffling import copied
from foldwise._inputs.arrays import Array, check_same_length, is_sparse
from foldwise._inputs.containers import container
from foldwise._kernels import _take
from foldwise._threads import for_chunks
from foldwise._tuning.folds import TAKE_GRAIN_BYTES, TAKE_LEAST_ROW_BYTES


def shared_length(arrays: tuple[Any, ...], **others: Any) -> int:
    if not arrays:
        raise ValueError("At least one array required as input.")
    named = {f"arrays[{position}]": array for position, array in enumerate(arrays)}
    if arrays[0] is None:
        raise TypeError("Expected sequence or array-like for arrays[0], got None.")
    return check_same_length(**named, **others)


def take_parts(arrays: tuple[Any, ...], parts: Sequence[Array | range]) -> list[Any]:
    """Each array's parts in turn. A part is a range, or a uint32 array of distinct rows."""
    return [take_rows(data, rows) for data in map(_indexable, arrays) for rows in parts]


def take_rows(data: Any, rows: Array | range) -> Any:
    if isinstance(rows, range):
        if type(data) is np.ndarray:
            return copied(data[rows.start : rows.stop], data.dtype)
        if type(data) is list:
            return data[rows.start : rows.stop]
        rows = np.arange(rows.start, rows.stop, dtype=np.uint32)
    if type(data) in (np.ndarray, np.memmap):
        return _take_from_array(np.asarray(data), rows)
    if type(data) is list:
        return _take.take_items(data, rows)
    return container(data, "arrays").take(rows.astype(np.int64))


def _indexable(data: Any) -> Any:
    if data is None:
        raise TypeError("None has no rows to split. Leave it out of the arrays.")
    if isinstance(data, Set):
        raise TypeError("A set has no order, so it has no rows to split. Pass a list.")
    if is_sparse(data):
        return data.tocsr()
    return list(data) if type(data) in (tuple, range) else data


def _take_from_array(array: Array, rows: Array) -> Array:
    has_references = array.dtype.hasobject
    if (has_references and array.dtype.kind != "O") or not array.size:
        return array[rows]
    if array.ndim > 2 and not array[0].flags.c_contiguous:
        return array[rows]
    result = np.empty((len(rows), *array.shape[1:]), array.dtype)
    source, out = array, result
    if array.ndim > 2:
        source, out = array.reshape(len(array), -1), result.reshape(len(rows), array[0].size)
    # Threads wait for each other where their chunks share a fresh huge page, so chunks are large.
    grain_bytes = min(max(result.nbytes // 8, TAKE_GRAIN_BYTES), 16 * TAKE_GRAIN_BYTES)
    grain = 1 + grain_bytes // max(array.nbytes // len(array), TAKE_LEAST_ROW_BYTES)

    if has_references:  # Counting references needs the interpreter's lock.
        _take.take(source, rows, out)
    elif source.ndim == 1 or source.shape[1] == 1 or source.strides[1] == source.itemsize:
        for_chunks(lambda a, b: _take.take(source, rows[a:b], out[a:b]), len(rows), grain)
    else:  # A row's items lie far apart, so it is the source that must be read in order.
        places = np.full(len(source), len(rows), np.uint32)
        _take.put(np.arange(len(rows), dtype=np.uint32), rows, places)
        for_chunks(lambda a, b: _take.put(source[a:b], places[a:b], out), len(source), grain)
    return result
