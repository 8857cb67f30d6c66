from typing import Any

from numpy.typing import NDArray

def of_amounts(
    loss_name: str,
    truth: NDArray[Any],
    predicted: NDArray[Any],
    is_transposed: bool,
    weights: NDArray[Any] | None,
    out: NDArray[Any] | None,
) -> tuple[Any, float]: ...
def of_scores(
    loss_name: str,
    truth: NDArray[Any],
    first: int,
    lookup: NDArray[Any] | None,
    scores: NDArray[Any],
    weights: NDArray[Any] | None,
    out: NDArray[Any] | None,
    eps: float,
    k: int,
) -> tuple[float, float, bool, int]: ...
