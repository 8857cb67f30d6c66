"""Sample weights of any dtype, checked so that no sum of them can wrap or overflow."""

from math import isfinite
from operator import add
from typing import Any

import numpy as np

from foldwise._inputs.arrays import (
    Array,
    as_array,
    as_reals,
    check_same_length,
    clean,
    flat_rows,
    not_finite,
)
from foldwise._kernels import _weights
from foldwise._threads import reduce_chunks
from foldwise._tuning.containers import WEIGHT_SUM_CHUNK

# A little under 2**63, because the total is itself rounded.
MAX_INTEGER_TOTAL = 9.22e18


def as_weights(sample_weight: Any, n_rows: int) -> Array | None:
    """One finite weight for each row, not all of them zero."""
    if sample_weight is None:
        return None
    weights = as_array(sample_weight, "sample_weight")
    if weights.ndim != 1 or getattr(sample_weight, "ndim", 1) != 1:
        raise ValueError(
            "Sample weights must be 1D array or scalar, and a scalar weighs nothing here: "
            f"sample_weight needs shape ({n_rows},), not {np.shape(sample_weight)}."
        )
    if len(weights) != n_rows:
        check_same_length(labels=range(n_rows), sample_weight=weights)
    weights = as_reals(weights, "sample_weight")
    if not total_size(weights):
        raise ValueError("Sample weights must contain at least one non-zero number.")
    return weights


def sum_dtype(weights: Array | None) -> type[np.int64] | type[np.float64]:
    """The type in which these weights add up without loss."""
    return np.float64 if weights is not None and weights.dtype.kind == "f" else np.int64


def weight_block(weights: Array, start: int, stop: int, dtype: type | None = None) -> Array:
    return clean(flat_rows(weights, start, stop, weights.ndim), dtype or sum_dtype(weights))


def total_size(weights: Array) -> float:
    """The sum of the absolute weights. Raises unless it is finite and fits `sum_dtype`."""

    def chunk_size(start: int, stop: int) -> float:
        size = _weights.total_size(weight_block(weights, start, stop, np.float64))
        if not isfinite(size):
            _refuse_non_finite(weights, start, stop)
        return size

    total = reduce_chunks(chunk_size, add, weights.size, WEIGHT_SUM_CHUNK) if weights.size else 0.0
    if not isfinite(total) or (total > MAX_INTEGER_TOTAL and weights.dtype.kind != "f"):
        raise OverflowError(
            f"sample_weight adds up to more than {np.dtype(sum_dtype(weights))} holds. "
            "Divide it by a constant, which changes no metric."
        )
    return total


def _refuse_non_finite(weights: Array, start: int, stop: int) -> None:
    is_finite = np.isfinite(weight_block(weights, start, stop))
    if is_finite.all():
        return
    index = start + int(is_finite.argmin())
    raise not_finite(weights.flat[index], "sample_weight", index, weights.shape)
