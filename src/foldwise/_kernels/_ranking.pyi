from typing import Any

from numpy.typing import NDArray

def pack(
    scores: NDArray[Any],
    is_positive: NDArray[Any],
    weights: NDArray[Any] | None,
    words: NDArray[Any],
    moved_weights: NDArray[Any] | None,
    upper: int,
    lower: int,
    n_lower: int,
) -> bool: ...
def direction(words: NDArray[Any], by_score_alone: bool) -> int: ...
def deal(
    words: NDArray[Any],
    weights: NDArray[Any],
    low: int,
    dealt_words: NDArray[Any],
    dealt_weights: NDArray[Any],
) -> bool: ...
def tag(
    words: NDArray[Any], low: int, lost_bits: int, row_bits: int, first_row: int, tags: NDArray[Any]
) -> None: ...
def fetch(
    tags: NDArray[Any],
    row_bits: int,
    words: NDArray[Any],
    weights: NDArray[Any],
    fetched_words: NDArray[Any],
    fetched_weights: NDArray[Any],
) -> bool: ...
def pairs(words: NDArray[Any]) -> tuple[int, int]: ...
def distinct(words: NDArray[Any]) -> int: ...
def accumulate(
    words: NDArray[Any],
    weights: NDArray[Any] | None,
    below_zero: bool,
    thresholds: NDArray[Any],
    fps: NDArray[Any],
    tps: NDArray[Any],
) -> bool: ...
