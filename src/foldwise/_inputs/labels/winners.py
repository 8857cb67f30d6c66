"""One-hot rows, probabilities or logits, read as the class with the highest score."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, at, flat_rows, only_column
from foldwise._inputs.labels.column import GRAIN, Labels
from foldwise._kernels import _scan

_PIECE_ITEMS = 2**18
# From this many adjacent scores on, NumPy's search along a row beats comparing rows side by side.
_LONG_ROW = 24


class Winners(Labels):
    """Labels whose keys are worked out a block at a time, so that the scores are never copied."""

    __slots__ = ("grain", "is_ignored", "scores")

    def __init__(self, name: str, scores: Array, axis: int, classes: Array) -> None:
        if scores.dtype.kind not in "biuf":
            raise ValueError(f"{name} must hold numbers along class_axis, not {scores.dtype}.")
        self.is_ignored: Array | None = None
        self.scores = np.moveaxis(scores, axis, -1)
        self.grain = max(1, 4 * GRAIN // max(4, len(classes)))
        super().__init__(name, np.broadcast_to(np.int32(0), self.scores.shape[:-1]), classes)

    def block(self, start: int, stop: int) -> Array:
        positions = np.empty(stop - start, np.int32)
        step = max(1, _PIECE_ITEMS // self.scores.shape[-1])
        for first in range(start, stop, step):
            last = min(first + step, stop)
            table = flat_rows(self.scores, first, last, self.scores.ndim - 1)
            if not _find_winners(table, positions[first - start : last - start]):
                self._refuse_unless_ignored(first + np.flatnonzero(np.isnan(table).any(axis=1)))
        return positions

    def excusing(self, is_ignored: Array) -> Labels:
        self.is_ignored = is_ignored
        positions = self.block(0, self.size).reshape(self.shape)
        return Labels(self.name, positions, self.words).excusing(is_ignored)

    def _refuse_unless_ignored(self, rows: Array) -> None:
        for row in (rows if self.is_ignored is None else rows[~self.is_ignored[rows]])[:1]:
            raise ValueError(f"Input {self.name} contains NaN scores {at(row, self.shape)}.")


def unnested(obj: Any, name: str) -> Any:
    """A column with a list of scores in each cell as a matrix, and anything else unchanged."""
    column = only_column(obj)
    is_column = getattr(column, "ndim", 1) == 1 and hasattr(column, "__array__")
    if not (is_column and hasattr(column, "__getitem__")):
        return obj
    head = np.asarray(column[:1])
    if head.dtype != object or not any(isinstance(row, list | tuple | np.ndarray) for row in head):
        return obj
    try:
        return np.array(np.asarray(column).tolist())
    except ValueError as error:
        raise ValueError(f"Each row of {name} needs one score for every class.") from error


def _find_winners(table: Array, positions: Array) -> bool:
    is_readable = table.dtype in (np.bool, np.uint8, np.int64, np.float32, np.float64)
    has_long_rows = table.shape[1] >= _LONG_ROW and table.strides[1] == table.itemsize
    if is_readable and table.flags.aligned and not has_long_rows:
        return _scan.winners(table, positions)
    positions[:] = table.argmax(axis=1)  # A NaN beats every number.
    return not np.isnan(table[np.arange(len(table)), positions]).any()
