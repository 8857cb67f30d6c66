from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Lists: TypeAlias = tuple[NDArray[np.int64], NDArray[np.int32]]

def present_labels(flags: NDArray[np.bool]) -> _Lists: ...
def add_outcomes(
    truth: _Lists, pred: _Lists, weights: NDArray[Any] | None, by_label: NDArray[Any]
) -> None: ...
def row_outcomes(truth: _Lists, pred: _Lists, width: int) -> NDArray[np.int64]: ...
