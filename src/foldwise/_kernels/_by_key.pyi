from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

TEXT: int
FLOAT: int
RATIO: int
INSTANT: int
DURATION: int
MONTHS: int
TUPLE: int

def digest_objects(
    keys: Sequence[Any] | NDArray[Any],
    simplified: Callable[[Any], Any],
    digests: NDArray[np.uint64],
) -> int: ...
def digest_floats(keys: NDArray[np.float64], digests: NDArray[np.uint64]) -> int: ...
def digest_padded(keys: NDArray[Any], digests: NDArray[np.uint64]) -> None: ...
def digest_text(column: Any, digests: NDArray[np.uint64]) -> None: ...
def digest_bytes(tag: int, data: bytes) -> int: ...
def digest_ticks(
    tag: int, ticks: NDArray[np.int64], step: int, digests: NDArray[np.uint64]
) -> int: ...
def digest_tuples(columns: list[NDArray[np.uint64]], digests: NDArray[np.uint64]) -> None: ...
def choose_folds(
    digests: NDArray[np.uint64], seed: int, n_folds: int, ids: NDArray[Any]
) -> None: ...
