"""Multilabel targets: one row per sample and one column per label, dense or sparse."""

from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, as_array, is_sparse, unboxed
from foldwise._inputs.labels.column import GRAIN, Labels, unsupported
from foldwise._threads import for_chunks


class Coded(NamedTuple):
    """A 2-D array, or a CSR matrix without duplicates, that holds only `low` and `high`."""

    name: str
    matrix: Any
    low: int
    high: int
    stores_absent: bool = False  # It is sparse, yet it stores an entry that is not above zero.

    @property
    def shape(self) -> Any:
        return self.matrix.shape

    def is_usual(self) -> bool:
        return (self.low, self.high) in ((0, 0), (0, 1), (1, 1), (-1, 1), (-1, -1))

    def indicator(self) -> Any:
        """The matrix, if above zero is sure to mean present. A sparse one stores nothing else."""
        if not self.is_usual() and self.low not in (0, self.high):
            cause = f"{self.low} and {self.high}, and either could mean present"
            raise _not_an_indicator(self.name, cause)
        return self.matrix > 0 if self.stores_absent else self.matrix


def as_coded(obj: Any, name: str) -> Coded:
    if not is_sparse(obj):
        matrix = unboxed(as_array(obj, name))
        _check_shape(matrix.shape, name)
        return Coded(name, matrix, *_two_values(matrix, name, has_zeros=False))
    _check_shape(shape := obj.shape, name)
    matrix = obj.tocsr()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    values = matrix.data[: matrix.indptr[-1]]
    has_zeros = len(values) < shape[0] * shape[1]
    low, high = _two_values(values, name, has_zeros)
    stores_absent = low < 0 or (low == 0 and np.count_nonzero(values) < len(values))
    return Coded(name, matrix, min(low, 0) if has_zeros else low, high, bool(stores_absent))


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or not shape[1]:
        raise unsupported("unknown", f"{name} has shape {shape}.")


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
        keys = column.block(start, stop)
        if (has_zeros and least) or ((keys != least) & (keys != high)).any():
            raise _not_an_indicator(name, "more than two values")

    for_chunks(check_two_values, column.size, GRAIN)
    return low, high


def _not_an_indicator(name: str, cause: str) -> ValueError:
    return unsupported(
        "multiclass-multioutput", f"{name} has {cause}. A multilabel target holds 0 and 1."
    )
