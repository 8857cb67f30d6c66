import numpy as np
from numpy.typing import NDArray

def plan(
    bounds: NDArray[np.float64], tiny: float, low: float, high: float, inverse: bool = False
) -> NDArray[np.float64]: ...
def linear_plan(
    slopes: NDArray[np.float64], offsets: NDArray[np.float64], inverse: bool = False
) -> NDArray[np.float64]: ...
def standard_plan(
    n: int,
    means: NDArray[np.float64] | None,
    tails: NDArray[np.float64] | None,
    scales: NDArray[np.float64] | None,
    inverse: bool,
) -> NDArray[np.float64]: ...
def faint_columns(
    bounds: NDArray[np.float64], tiny: float, ordinary: float
) -> tuple[list[int], int]: ...
def describe(
    bounds: NDArray[np.float64], tiny: float, low: float, high: float
) -> NDArray[np.float64]: ...
