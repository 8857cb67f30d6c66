from typing import Any

import numpy as np
from numpy.typing import NDArray

def factorize(items: NDArray[Any], out: NDArray[np.int32]) -> NDArray[np.int32]: ...
def factorize_objects(items: NDArray[np.object_]) -> tuple[list[Any], NDArray[np.int32]]: ...
