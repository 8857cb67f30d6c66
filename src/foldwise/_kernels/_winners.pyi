from typing import Any

from numpy.typing import NDArray

def find(scores: NDArray[Any], start: int, out: NDArray[Any], refuse_ties: bool) -> bool: ...
