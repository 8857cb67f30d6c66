"""Many confusion matrices over the same labels, as one value."""

from collections.abc import Iterator
from operator import iadd
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from foldwise._confusion import display
from foldwise._confusion.counts import Counts, checked_counts, distinct_labels, frozen, same_items
from foldwise._confusion.intervals import Metric
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.classes import position_of
from foldwise._inputs.labels.column import read_column
from foldwise._inputs.labels.encoding import encode
from foldwise._kernels import _formulas
from foldwise._threads import reduce_chunks

if TYPE_CHECKING:
    import pandas as pd

_GRAIN_CELLS = 2**16


class ConfusionStack(Counts[Array]):
    """One confusion matrix for each of `keys`: slices of the data, folds or thresholds.

    It has the metrics of `ConfusionMatrix`, with a leading axis in the order of `keys`. Like a
    dict, it is indexed by key and iterates over its keys.
    """

    __module__ = "foldwise"
    __slots__ = ("_keys",)

    def __init__(self, counts: Any, labels: Any, keys: Any, weighted: bool = False) -> None:
        classes, own_keys = distinct_labels(labels), np.array(read_column(keys, "keys").values())
        if len(encode(own_keys, "keys", strict=False).classes) < len(own_keys):
            raise ValueError("keys lists a key more than once.")
        shape = len(own_keys), len(classes), len(classes)
        tables, weighted = checked_counts(counts, shape, weighted)
        self._keep(tables, classes, weighted)
        self._keys = frozen(own_keys)

    @classmethod
    def _adopt(cls, counts: Array, labels: Array, keys: Array, weighted: bool = False) -> Self:
        """Wrap arrays that nobody else will change, without checks or copies."""
        stack = cls.__new__(cls)
        stack._keep(counts, labels, weighted)
        stack._keys = frozen(keys)
        return stack

    @property
    def keys(self) -> Array:
        """What each matrix stands for."""
        return self._keys

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._keys)

    def __contains__(self, key: object) -> bool:
        return position_of(self._keys, key) >= 0

    def __getitem__(self, key: Any) -> ConfusionMatrix:
        position = position_of(self._keys, key)
        if position < 0:
            raise KeyError(key)
        return self._matrix(position)

    def items(self) -> Iterator[tuple[Any, ConfusionMatrix]]:
        """Each key with its matrix."""
        return zip(self._keys, map(self._matrix, range(len(self))), strict=True)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConfusionStack):
            return NotImplemented
        return same_items(self._keys, other._keys) and self._has_same_counts(other)

    def __hash__(self) -> int:
        return hash((self._counts.shape, tuple(self._counts[:1].ravel().tolist())))

    def __reduce__(self) -> tuple[Any, ...]:
        return ConfusionStack, (self._counts, self._labels, self._keys, self._weighted)

    def __repr__(self) -> str:
        return display.as_text(self._table())

    def _repr_html_(self) -> str:
        return display.as_html(self._table())

    def to_frame(self) -> "pd.DataFrame":
        """The counts as a pandas data frame, indexed by key and true label."""
        import pandas as pd

        keys = self._keys.astype(np.float32) if self._keys.dtype == np.float16 else self._keys
        index = pd.MultiIndex.from_product([keys, self._labels], names=["key", "true"])
        rows = self._counts.reshape(len(index), len(self._labels))
        return pd.DataFrame(rows, index, pd.Index(self._labels, name="predicted"), copy=True)

    def _matrix(self, position: int) -> ConfusionMatrix:
        return ConfusionMatrix._adopt(self._counts[position].copy(), self._labels, self._weighted)

    def _table(self) -> display.Table:
        return display.stack_table(self._keys, len(self._labels), self._matrix)

    def _score(self, metric: Metric) -> Any:
        def score_chunk(start: int, stop: int) -> list[Array]:
            return [np.ascontiguousarray(metric(_formulas.outcomes_of(self._counts[start:stop])))]

        grain = 1 + _GRAIN_CELLS // max(len(self._labels) ** 2, 1)
        return np.concatenate(reduce_chunks(score_chunk, iadd, len(self), grain))

    def _bounds(self, bounds_of: Metric) -> tuple[Any, Any]:
        bounds = [bounds_of(table) for table in self._counts]
        return np.array([low for low, _ in bounds]), np.array([high for _, high in bounds])
