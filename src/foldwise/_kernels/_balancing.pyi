from typing import Self

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

def merge_rows(
    lengths: NDArray[np.int64],
    labels: NDArray[np.int32],
    n_labels: int,
    rows: NDArray[np.uint32],
    sizes: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.uint32]]: ...

@disjoint_base
class Balancer:
    def __new__(
        cls,
        sizes: NDArray[np.int64],
        lengths: NDArray[np.int64],
        labels: NDArray[np.int32],
        counts: NDArray[np.uint32],
        n_labels: int,
        shares: NDArray[np.float64],
        targets: NDArray[np.float64],
        seed: int,
    ) -> Self: ...
    @property
    def can_refine(self) -> bool: ...
    @property
    def parts(self) -> NDArray[np.int32]: ...
    @property
    def counts(self) -> NDArray[np.float64]: ...
    def ranks(self) -> NDArray[np.uint16]: ...
    def draw(self, order: NDArray[np.uint32]) -> None: ...
    def refine(self) -> None: ...
    def cover(self, lots: NDArray[np.uint32]) -> None: ...
