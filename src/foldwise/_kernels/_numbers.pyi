from typing import Any

import numpy as np
from numpy.typing import NDArray

def from_lists(rows: list[Any]) -> NDArray[np.float64] | None: ...
def from_objects(block: NDArray[Any]) -> NDArray[np.float64] | None: ...
