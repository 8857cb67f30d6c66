"""Counts right and wrong rows by comparing them, which needs no list of classes."""

from operator import add
from typing import Any

import numpy as np

from foldwise._inputs.labels.column import Labels
from foldwise._kernels import _matches
from foldwise._threads import reduce_chunks
from foldwise._tuning.labels import MATCHING_GRAIN_BYTES

_COMPARABLE_KINDS = {"UU", *(left + right for left in "biuf" for right in "biuf")}


def count_matches(truth: Any, pred: Any) -> tuple[int, int] | None:
    """The right and the wrong rows of two plain vectors. None if the input needs a closer look."""
    if not (
        type(truth) is type(pred) is np.ndarray
        and (kinds := truth.dtype.kind + pred.dtype.kind) in _COMPARABLE_KINDS
        and truth.shape == pred.shape == (truth.size,)
        and truth.size
    ):
        return None

    def in_chunk(start: int, stop: int) -> float:
        if "f" not in kinds:  # Any integer or text is a label, but a float must be whole.
            return int(np.count_nonzero(truth[start:stop] == pred[start:stop]))
        n_equal = _matches.count(*(Labels("", side).block(start, stop) for side in (truth, pred)))
        return np.nan if n_equal is None else n_equal

    n_right = reduce_chunks(
        in_chunk, add, truth.size, 1 + MATCHING_GRAIN_BYTES // (truth.itemsize + 1)
    )
    return (n_right, truth.size - n_right) if isinstance(n_right, int) else None
