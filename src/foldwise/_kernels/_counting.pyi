from typing import Any

import numpy as np
from numpy.typing import NDArray

def add_pairs(
    counts: NDArray[Any],
    seen: NDArray[np.bool] | None,
    truth: NDArray[Any],
    pred: NDArray[Any],
    true_base: int,
    weights: NDArray[Any] | None,
    groups: NDArray[Any] | None,
    group_base: int,
    per_class: bool,
    pred_base: int = 0,
) -> bool: ...
def count_short_vectors(
    truth: object, pred: object
) -> tuple[NDArray[np.int64], NDArray[np.int64]] | None: ...
