import numpy as np
from numpy.typing import NDArray

def by_score(
    is_roc: bool,
    offsets: NDArray[np.int64],
    positives: NDArray[np.float64],
    negatives: NDArray[np.float64],
    row_weight: float,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
def add_by_row(
    pulls: NDArray[np.float64],
    positions: NDArray[np.int64],
    is_positive: NDArray[np.bool],
    weights: NDArray[np.float64] | None,
    groups: NDArray[np.int32] | None,
    sums: NDArray[np.float64],
    negative_factor: float = 1,
    positive_factor: float = 1,
) -> float: ...
