from typing import Any

from numpy.typing import NDArray

def roc_areas(
    offsets: NDArray[Any],
    positives: NDArray[Any],
    negatives: NDArray[Any],
    is_merged: NDArray[Any] | None,
) -> NDArray[Any]: ...
def average_precisions(
    offsets: NDArray[Any],
    positives: NDArray[Any],
    negatives: NDArray[Any],
    is_merged: NDArray[Any] | None,
) -> NDArray[Any]: ...
def score_sums(
    offsets: NDArray[Any], positives: NDArray[Any], negatives: NDArray[Any], scores: NDArray[Any]
) -> NDArray[Any]: ...
def accumulate(offsets: NDArray[Any], positives: NDArray[Any], negatives: NDArray[Any]) -> None: ...
