from typing import Any, final

import numpy as np
from numpy.typing import NDArray

@final
class Export:
    def __new__(cls, frame: Any) -> Export: ...
    def read(self, first: int, stop: int) -> tuple[NDArray[np.float64], list[int]]: ...
