from typing import Any

import numpy as np
from numpy.typing import NDArray

def factorize(column: Any) -> tuple[list[str], NDArray[np.int32]]: ...
