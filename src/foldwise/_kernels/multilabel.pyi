from typing import Any

import numpy as np
from numpy.typing import NDArray

def present_labels(flags: NDArray[np.bool]) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
def add_outcomes(
    truth: tuple[NDArray[np.int64], NDArray[np.int32]],
    pred: tuple[NDArray[np.int64], NDArray[np.int32]],
    weights: NDArray[Any] | None,
    by_label: NDArray[Any],
) -> NDArray[np.int64]: ...
