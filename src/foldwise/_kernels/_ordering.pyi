from typing import Any

from numpy.typing import NDArray

COUNTING_SORT_BITS: int

def extent(scores: NDArray[Any]) -> tuple[int, int]: ...
def distances(scores: NDArray[Any], highest: int, out: NDArray[Any]) -> None: ...
def tag(
    tags: NDArray[Any],
    layout: Any,
    first_row: int,
    is_positive: NDArray[Any] | None,
    groups: NDArray[Any] | None,
) -> None: ...
def counting_sort(tags: NDArray[Any], layout: Any, out: NDArray[Any]) -> None: ...
def fetch(tags: NDArray[Any], layout: Any, scores: NDArray[Any], out: NDArray[Any]) -> None: ...
def distinct(tags: NDArray[Any], layout: Any, ordered: NDArray[Any]) -> int: ...
def count_ties(
    tags: NDArray[Any],
    layout: Any,
    ordered: NDArray[Any],
    n_rows: int,
    weights: NDArray[Any] | None,
    negative_weights: NDArray[Any] | None,
    scores: NDArray[Any],
    positives: NDArray[Any],
    negatives: NDArray[Any],
    first_tier: int,
    stops: NDArray[Any],
    positions: NDArray[Any] | None,
) -> None: ...
