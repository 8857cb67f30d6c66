"""Refuses labels with more classes than a matrix of counts can hold."""

from math import isqrt
from typing import Any

import numpy as np

from foldwise._inputs.arrays import is_sparse
from foldwise._inputs.containers import container, only_column
from foldwise._inputs.labels.column import read_column
from foldwise._tuning.labels import GUESS_ROWS

MAX_CELLS = 2**30
MAX_CLASSES = isqrt(MAX_CELLS)


class TooManyClasses(ValueError):
    pass


def check_class_limit(n_classes: int, limit: int) -> None:
    if n_classes > limit:
        raise TooManyClasses(
            f"The labels hold at least {n_classes:,} classes, and a matrix of counts may have at "
            "most 2**30 cells. Were ids or scores passed as labels?"
        )


def check_first_rows(obj: Any, name: str, limit: int) -> None:
    """Refuse too many distinct texts before all are hashed, which takes seconds for millions."""
    is_vector = getattr(obj, "ndim", 1) == 1 and hasattr(obj, "__len__") and not is_sparse(obj)
    if not (is_vector and len(obj) > 16 * limit and hasattr(obj, "__getitem__")):
        return
    column = container(only_column(obj, name), name)
    for n_rows in GUESS_ROWS, 2 * limit:
        head = read_column(column.take(np.arange(n_rows)), name, any_shape=True)
        n_used = 0 if head.dictionary is None else int(np.count_nonzero(np.bincount(head.codes)))
        check_class_limit(n_used, limit)
        if n_used < n_rows // 2:
            return
