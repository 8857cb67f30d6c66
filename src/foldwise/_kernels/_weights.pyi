import numpy as np
from numpy.typing import NDArray

def total_size(weights: NDArray[np.float64]) -> float: ...
