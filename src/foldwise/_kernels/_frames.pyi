from typing import Any

import numpy as np
from numpy.typing import NDArray

def read(frame: Any) -> tuple[NDArray[np.float64], NDArray[np.float64] | None]: ...
