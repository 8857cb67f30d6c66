from typing import Any

import numpy as np
from numpy.typing import NDArray

def apply(
    block: NDArray[Any],
    plan: NDArray[np.float64],
    out: NDArray[Any],
    limits: tuple[float, float] | None = None,
    rows: NDArray[np.int64] | None = None,
) -> bool: ...
