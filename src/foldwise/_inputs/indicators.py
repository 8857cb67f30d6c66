"""Multilabel targets: one row per sample and one column per label, dense or sparse."""

from typing import Any

from foldwise._inputs.arrays import Array, as_array, is_sparse, unboxed
from foldwise._inputs.labels import GRAIN, Labels, unsupported
from foldwise._threads import for_chunks


def as_indicator(obj: Any, name: str) -> Any:
    """A 2-D array or a CSR matrix without duplicates, where an entry above zero is present.

    It may hold zero and one positive number, or -1 and 1. Any other two values leave it open which
    means present, and are refused.
    """
    if not is_sparse(obj):
        matrix = unboxed(as_array(obj, name))
        _check_shape(matrix.shape, name)
        _check_values(matrix, name, has_zeros=False)
        return matrix
    _check_shape(obj.shape, name)
    matrix = obj.tocsr()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    _check_values(matrix.data, name, has_zeros=matrix.nnz < obj.shape[0] * obj.shape[1])
    return matrix


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or not shape[1]:
        raise unsupported("unknown", f"{name} has shape {shape}.")


def _check_values(values: Array, name: str, has_zeros: bool) -> None:
    if values.dtype.kind == "b" or not values.size:
        return
    if values.dtype.kind not in "iuf":
        raise _not_an_indicator(name, f"dtype {values.dtype}")
    column = Labels(
        name, values.T if values.flags.f_contiguous and values.dtype.kind != "f" else values
    )
    low, high = column.bounds()
    if has_zeros:
        low = min(low, 0)
    if low in (0, 1) and high <= 1:
        return

    def check_two_values(start: int, stop: int) -> None:
        keys = column.block(start, stop)
        if (has_zeros and low) or ((keys != low) & (keys != high)).any():
            raise _not_an_indicator(name, "more than two values")

    for_chunks(check_two_values, column.size, GRAIN)
    if low not in (0, high) and (low, high) != (-1, 1):
        raise _not_an_indicator(name, f"{low} and {high}, and either could mean present")


def _not_an_indicator(name: str, cause: str) -> ValueError:
    return unsupported(
        "multiclass-multioutput", f"{name} has {cause}. A multilabel target holds 0 and 1."
    )
