from typing import Any

import numpy as np
from numpy.typing import NDArray

def tally(entries: NDArray[Any], base: int, counts: NDArray[np.int64]) -> None: ...
def recode(
    entries: NDArray[Any], base: int, lookup: NDArray[np.int32], out: NDArray[Any]
) -> None: ...
def bounds(entries: NDArray[Any]) -> tuple[int, int, int]: ...
