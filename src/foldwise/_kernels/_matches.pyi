from typing import Any

from numpy.typing import NDArray

def count(truth: NDArray[Any], pred: NDArray[Any]) -> int | None: ...
