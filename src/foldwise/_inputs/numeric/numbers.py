"""Blocks of any dtype as blocks that the scaling kernels read, with no integer rounded.

Those are matrices of `KERNEL_DTYPES`, with NaN for a missing value. Where that cannot hold an
integer, a third axis carries the nearest float64 and what it leaves out.
"""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from foldwise._inputs.arrays import EXACT_IN_FLOAT, Array
from foldwise._kernels import _bounds, _numbers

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
        return with_gaps(values[~missing], missing)
    if kind == "O":
        return _from_objects(values)
    if kind == "b":
        return values.astype(np.uint8)
    native = values.dtype.newbyteorder("=") if values.dtype.kind in "iuf" else None
    return values.astype(native if native in KERNEL_DTYPES else np.float64)


def with_gaps(present: Array, missing: Any) -> Array:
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
    pairs = np.zeros((*block.shape, 2))
    pairs[..., 0] = block
    if block.dtype.kind in "iu" and block.itemsize == 8:
        # Each part fits in 53 bits, so the error of their sum can be recovered.
        lower = block & 2047
        pairs[..., 1] = lower - (pairs[..., 0] - (block - lower))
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


def rounded_columns(matrix: Array, dtypes: Iterable[np.dtype[Any]]) -> list[int]:
    """The columns that may have lost digits when `matrix` was made from columns of these dtypes."""
    had_long_integers = any(dtype.kind in "iu" and dtype.itemsize == 8 for dtype in dtypes)
    if not (had_long_integers and matrix.dtype.kind == "f" and has_large(matrix)):
        return []
    return [int(j) for j in np.flatnonzero(_is_large(matrix).any(axis=0))]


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
