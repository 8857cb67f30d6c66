from typing import Any

import numpy as np
from numpy.typing import NDArray

def deal(
    codes: NDArray[Any],
    sizes: NDArray[np.int64],
    starts: NDArray[np.int64],
    ranks: NDArray[np.int64],
    seed: int,
    n_folds: int,
    ids: NDArray[Any],
) -> bool: ...
