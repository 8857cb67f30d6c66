"""Multilabel targets: one row per sample and one column per label, dense or sparse."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, as_array, is_sparse, unboxed
from foldwise._inputs.labels.column import Labels, UnsupportedTarget
from foldwise._threads import for_chunks

# The lowest and highest value of a matrix in which it is plain that above zero means present.
USUAL_BOUNDS = (0, 0), (0, 1), (1, 1), (-1, 1), (-1, -1)


def as_indicator(obj: Any, name: str) -> Any:
    """A 2-D array in which above zero means present, or a CSR matrix that stores only what is."""
    return indicator_of(*read_two_valued(obj, name), name)


def read_two_valued(obj: Any, name: str) -> tuple[Any, tuple[int, int]]:
    """A 2-D array or a CSR matrix without duplicates, and the only two values that it may hold."""
    if not is_sparse(obj):
        matrix = unboxed(as_array(obj, name))
        _check_shape(matrix.shape, name)
        return matrix, _two_values(matrix, name, has_zeros=False)
    _check_shape(shape := obj.shape, name)
    matrix = obj.tocsr()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    values = matrix.data[: matrix.indptr[-1]]
    has_zeros = len(values) < shape[0] * shape[1]
    low, high = _two_values(values, name, has_zeros)
    return matrix, (min(low, 0) if has_zeros else low, high)


def indicator_of(matrix: Any, bounds: tuple[int, int], name: str) -> Any:
    """What `read_two_valued` gave as an indicator, unless either value could mean present."""
    low, high = bounds
    if bounds not in USUAL_BOUNDS and low not in (0, high):
        raise _not_an_indicator(name, f"{low} and {high}, and either could mean present")
    if isinstance(matrix, np.ndarray):
        return matrix
    stored = matrix.data[: matrix.indptr[-1]]
    return matrix > 0 if low < 0 or np.count_nonzero(stored) < len(stored) else matrix


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or not shape[1]:
        raise UnsupportedTarget("unknown", f"{name} has shape {shape}.")


def _two_values(values: Array, name: str, has_zeros: bool) -> tuple[int, int]:
    """The lowest and highest of `values`. With `has_zeros`, zero must be one of the two in all."""
    if values.dtype.kind == "b" or not values.size:
        return 0, 1
    if values.dtype.kind not in "iuf":
        raise _not_an_indicator(name, f"dtype {values.dtype}")
    column = Labels(
        name, values.T if values.flags.f_contiguous and values.dtype.kind != "f" else values
    )
    low, high = column.bounds()
    if low in (0, 1) and high <= 1:
        return low, high
    least = min(low, 0) if has_zeros else low

    def check_two_values(start: int, stop: int) -> None:
        entries = column.block(start, stop)
        if (has_zeros and least) or ((entries != least) & (entries != high)).any():
            raise _not_an_indicator(name, "more than two values")

    for_chunks(check_two_values, column.size, column.grain)
    return low, high


def _not_an_indicator(name: str, cause: str) -> ValueError:
    return UnsupportedTarget(
        "multiclass-multioutput", f"{name} has {cause}. A multilabel target holds 0 and 1."
    )
