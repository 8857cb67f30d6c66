import numpy as np
from numpy.typing import NDArray

def by_score(
    is_roc: bool,
    offsets: NDArray[np.int64],
    positives: NDArray[np.float64],
    negatives: NDArray[np.float64],
    row_weight: float,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
