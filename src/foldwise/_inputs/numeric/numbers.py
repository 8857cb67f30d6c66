"""Blocks of any dtype as blocks that the scaling kernels read, with no integer rounded.

Those are matrices of `KERNEL_DTYPES`, with NaN for a missing value. Where that cannot hold an
integer, a third axis carries a pair: the nearest float64 (the head) and what it leaves out (the
tail).
"""

from numbers import Integral
from typing import Any

import numpy as np

from foldwise._inputs.arrays import EXACT_IN_FLOAT, Array
from foldwise._kernels import _bounds, _frames, _numbers

KERNEL_DTYPES = frozenset(map(np.dtype, "bBhHiIlLqQfd"))


def is_readable(array: Any) -> bool:
    return type(array) is np.ndarray and array.dtype in KERNEL_DTYPES and array.flags.aligned


def readable_block(block: Array) -> Array:
    """The matrix `block`, which may be masked, as the kernels can read it."""
    if is_readable(block):
        return block
    values, missing = np.ma.getdata(block), np.ma.getmask(block)
    kind = values.dtype.kind
    if kind in "mM":
        values, missing = values.astype(np.int64), missing | np.isnat(values)
    if missing is not np.ma.nomask and missing.any():
        if kind in "biuf" and (kind == "f" or not has_large(values)):
            return np.where(missing, np.float64("nan"), values).astype(np.float64, copy=False)
        return _with_gaps(values[~missing], missing)
    if kind == "O":
        return _from_objects(values)
    if kind == "b":
        return values.astype(np.uint8)
    native = values.dtype.newbyteorder("=") if values.dtype.kind in "iuf" else None
    return values.astype(native if native in KERNEL_DTYPES else np.float64)


def _with_gaps(present: Array, missing: Any) -> Array:
    """A readable block with NaN where `missing` is true, and `present` in the other cells."""
    values = readable_block(present[:, np.newaxis])[:, 0]
    if values.dtype.kind in "iu" and has_large(values):
        values = as_pairs(values[:, np.newaxis])[:, 0]
    block = np.full(missing.shape + values.shape[1:], np.nan)
    block[~missing] = values
    return block


def as_pairs(block: Array) -> Array:
    """A readable block with the third axis."""
    if block.ndim == 3:
        return block
    pairs = np.empty((*block.shape, 2))
    pairs[..., 0], pairs[..., 1] = block, tails_of(block) if is_long_integer(block.dtype) else 0
    return pairs


def tails_of(integers: Array) -> Array:
    """What rounding these 64-bit integers to float64 leaves out."""
    # The upper and the lower bits each fit in a float64, so the error of their sum is exact.
    lower = integers & 2047
    return np.asarray(lower - (integers.astype(np.float64) - (integers - lower)))


def is_long_integer(dtype: np.dtype[Any] | None) -> bool:
    """Whether float64 may round values of this dtype."""
    return dtype is not None and dtype.kind in "iu" and dtype.itemsize == 8


def from_arrow(frame: Any) -> Array:
    """A frame of plain numbers that has `__arrow_c_stream__`, as a new readable block."""
    heads, tails = _frames.read(frame)
    if tails is None:
        return heads
    pairs = np.empty((*heads.shape, 2))
    pairs[..., 0], pairs[..., 1] = heads, tails
    return pairs


def exact_matrix(blocks: list[Array]) -> Array:
    """Readable blocks side by side, as Python numbers if no dtype holds them all."""
    if np.result_type(*{block.dtype for block in blocks}).kind in "iu":
        return np.hstack(blocks)
    heads, tails = np.moveaxis(np.hstack([as_pairs(block) for block in blocks]), -1, 0)
    if not (is_rounded := np.abs(tails) > 0).any():
        return np.asarray(heads)
    items: Array = heads.astype(object)
    pairs = zip(heads[is_rounded].tolist(), tails[is_rounded].tolist(), strict=True)
    items[is_rounded] = np.array([int(head) + int(tail) for head, tail in pairs], object)
    return items


def _is_large(values: Array) -> Any:
    return (values >= EXACT_IN_FLOAT) | (values <= -EXACT_IN_FLOAT)


def has_large(values: Array) -> bool:
    """Whether a value lies where float64 no longer holds every integer."""
    cells_in_line = readable_block(values.ravel("K")[:, np.newaxis])
    low, _, high, _ = _bounds.find(cells_in_line)[0].tolist()
    return bool(max(-low, high) >= EXACT_IN_FLOAT)


def _from_objects(items: Array) -> Array:
    if (plain := _numbers.from_objects(items)) is not None:
        return plain
    heads = items.astype(np.float64)
    large = _is_large(heads)
    if not large.any():
        return heads
    pairs = np.zeros((*heads.shape, 2))
    pairs[..., 0] = heads
    pairs[large, 1] = [
        int(item) - int(head) if isinstance(item, Integral) else 0
        for item, head in zip(items[large], heads[large], strict=True)
    ]
    return pairs
