from typing import Any

import numpy as np
from numpy.typing import NDArray

def bounds(entries: NDArray[Any]) -> tuple[int, int, int]: ...
def magnitude(values: NDArray[np.float64]) -> float: ...
