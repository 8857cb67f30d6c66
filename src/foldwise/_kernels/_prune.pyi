from typing import Any

import numpy as np
from numpy.typing import NDArray

def in_use(tables: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]: ...
def pick(
    tables: NDArray[Any], groups: NDArray[np.intp], classes: NDArray[np.intp]
) -> NDArray[Any]: ...
