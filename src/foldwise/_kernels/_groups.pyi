from typing import Self

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

def fill_lightest(sizes: NDArray[np.int64], n_folds: int) -> NDArray[np.int32]: ...

@disjoint_base
class Placer:
    def __new__(
        cls,
        sizes: NDArray[np.int64],
        labels: NDArray[np.int32],
        n_classes: int,
        n_folds: int,
    ) -> Self: ...
    def place(self, order: NDArray[np.int64]) -> NDArray[np.int32]: ...

@disjoint_base
class ByShares(Placer): ...

@disjoint_base
class ByDeviation(Placer):
    def unevenness(self) -> NDArray[np.float64]: ...
