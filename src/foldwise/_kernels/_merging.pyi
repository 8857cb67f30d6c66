from typing import Any

from numpy.typing import NDArray

def mark_runs(
    offsets: NDArray[Any],
    scores: NDArray[Any],
    landmarks: NDArray[Any],
    max_size: int,
    levels: NDArray[Any],
    marks: NDArray[Any],
) -> None: ...
def sum_runs(marks: NDArray[Any], weights: NDArray[Any], sums: NDArray[Any]) -> None: ...
