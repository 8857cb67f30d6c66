"""The confusion matrix as a value."""

from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from foldwise._confusion import display
from foldwise._confusion.counting import rearranged
from foldwise._confusion.counts import (
    Counts,
    check_total,
    checked_counts,
    distinct_labels,
    same_items,
)
from foldwise._confusion.intervals import Metric
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.classes import joined, positions_in
from foldwise._inputs.labels.encoding import sort_words
from foldwise._kernels import _formulas

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class ConfusionMatrix(Counts[float]):
    """How often each true label (row) was given each predicted label (column).

    `confusion` makes one from labels. The constructor takes a table that you already have; set
    `weighted` if it holds sums of weights. Matrices add up, even if their classes differ.
    """

    __module__ = "foldwise"
    __slots__ = ()

    def __init__(self, counts: Any, labels: Any, weighted: bool = False) -> None:
        classes = distinct_labels(labels)
        table, weighted = checked_counts(counts, (len(classes), len(classes)), weighted)
        self._keep(table, classes, weighted)

    @classmethod
    def _adopt(cls, counts: Array, labels: Array, weighted: bool = False) -> Self:
        """Wrap arrays that nobody else will change, without checks or copies."""
        matrix = cls.__new__(cls)
        matrix._keep(counts, labels, weighted)
        return matrix

    def __add__(self, other: "ConfusionMatrix") -> "ConfusionMatrix":
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        if not len(self._labels) or not len(other._labels):
            return self if len(self._labels) else other
        labels, left, right = self._labels, self._counts, other._counts
        if not same_items(labels, other._labels):
            names = "the two matrices"
            labels, _ = sort_words(joined([labels, other._labels], names), names)
            left, right = self._counts_for(labels), other._counts_for(labels)
        weighted = self._weighted or other._weighted
        if left.dtype.kind == right.dtype.kind == "i":
            check_total(left, right)
        return ConfusionMatrix._adopt(left + right, labels, weighted)

    def __radd__(self, other: Literal[0]) -> Self:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        return self._has_same_counts(other)

    def __hash__(self) -> int:
        return hash((self._counts.shape, tuple(self._counts.diagonal().tolist())))

    def __reduce__(self) -> tuple[Any, ...]:
        return ConfusionMatrix, (self._counts, self._labels, self._weighted)

    def __repr__(self) -> str:
        return display.as_text(display.matrix_table(self))

    def _repr_html_(self) -> str:
        return display.as_html(display.matrix_table(self))

    def to_frame(self) -> "pd.DataFrame":
        """The counts as a pandas data frame, indexed by true label."""
        import pandas as pd

        index, columns = (pd.Index(self._labels, name=name) for name in ("true", "predicted"))
        return pd.DataFrame(self._counts, index, columns, copy=True)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the counts as a heat map, on `ax` or on a new figure. Needs the `plot` extra."""
        from foldwise._confusion.plot import heat_map

        return heat_map(self._counts, self._labels, ax)

    def _counts_for(self, labels: Array) -> Array:
        positions = positions_in(self._labels, labels, "the two matrices")
        table: Array = rearranged(self._counts[np.newaxis], positions)[0]
        return table

    def _score(self, metric: Metric) -> Any:
        return metric(_formulas.outcomes_of(self._counts))

    def _bounds(self, bounds_of: Metric) -> tuple[Any, Any]:
        bounds = bounds_of(self._counts)
        low, high = bounds.tolist() if bounds.ndim == 1 else bounds
        return low, high
