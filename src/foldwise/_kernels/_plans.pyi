import numpy as np
from numpy.typing import NDArray

def plan(
    bounds: NDArray[np.float64], noise: float, low: float, high: float, inverse: bool = False
) -> NDArray[np.float64]: ...
def linear_plan(
    slopes: NDArray[np.float64], offsets: NDArray[np.float64], inverse: bool = False
) -> NDArray[np.float64]: ...
def describe(
    bounds: NDArray[np.float64], noise: float, low: float, high: float
) -> NDArray[np.float64]: ...
