from typing import Any

import numpy as np
from numpy.typing import NDArray

def from_list(items: list[Any] | tuple[Any, ...]) -> NDArray[Any] | None: ...
def from_objects(block: NDArray[Any]) -> NDArray[np.float64] | None: ...
