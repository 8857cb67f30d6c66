from typing import Any

from numpy.typing import NDArray

def pack(
    scores: NDArray[Any],
    is_positive: NDArray[Any],
    words: NDArray[Any],
    upper: int,
    lower: int,
    n_lower: int,
) -> None: ...
def direction(words: NDArray[Any], shift: int) -> int: ...
def pairs(words: NDArray[Any]) -> tuple[int, int]: ...
def distinct(words: NDArray[Any]) -> int: ...
def count_ties(
    words: NDArray[Any],
    below_zero: bool,
    scores: NDArray[Any],
    positives: NDArray[Any],
    negatives: NDArray[Any],
) -> None: ...
