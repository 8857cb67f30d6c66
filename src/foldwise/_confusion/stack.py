"""Many confusion matrices over the same labels, as one value."""

from __future__ import annotations

from operator import iadd
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from foldwise._confusion import display
from foldwise._confusion.base import PLAIN, Traits, axis_of_sum, check_total
from foldwise._confusion.counting import check_cells
from foldwise._confusion.given import checked
from foldwise._confusion.keys import Keyed, Keys
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise._confusion.methods import Formula, MetricMethods
from foldwise._inputs.arrays import Array
from foldwise._public import PublicName
from foldwise._threads import reduce_chunks
from foldwise._tuning.confusion import STACK_GRAIN_CELLS

if TYPE_CHECKING:
    import pandas as pd

# What the keys stand for. The matrices of slices count different rows. Those of labels and of
# thresholds each count every row again.
Kind = Literal["slices", "labels", "thresholds"]


class ConfusionStack(MetricMethods[Array], Keyed[ConfusionMatrix], display.Printable):
    """One confusion matrix for each of `keys`: slices of the data, labels, folds or thresholds.

    It has the metrics of `ConfusionMatrix`, with a leading axis in the order of `keys`. Like a
    dict, it is indexed by key and iterates over its keys. Stacks add up with `+` and `sum`, which
    match their keys and their labels. `confusion_by` and `confusion_by_label` make one from
    labels, and the constructor from counts that you already have.

    Parameters
    ----------
    counts : array-like of shape (n_keys, n_classes, n_classes)
        A matrix for each key, with a row for each true class and a column for each predicted one.
    labels : array-like of shape (n_classes,)
        The class of each row and column.
    keys : array-like of shape (n_keys,)
        What each matrix stands for: distinct values, or tuples of them.
    weighted : bool, default False
        Whether the counts are sums of sample weights. Fractional counts always are.
    ignore : label or iterable of labels, optional
        Classes whose true rows were left out. Predicting one is a miss, and it has no rates.

    Examples
    --------
    >>> import foldwise as fw
    >>> stack = fw.ConfusionStack([[[3, 1], [0, 4]], [[2, 2], [2, 2]]], [0, 1], ["east", "west"])
    >>> stack.accuracy()
    array([0.875, 0.5  ])
    >>> (stack + fw.confusion_by(["west"], [1], [1]))["west"].recall(1)
    0.6
    """

    __slots__ = ("_keys", "_kind")

    def __init__(
        self,
        counts: ArrayLike,
        labels: Any,
        keys: Any,
        weighted: bool = False,
        *,
        ignore: Any = None,
    ) -> None:
        self._keys = Keys.checked(keys)
        self._kind: Kind = "slices"
        self._keep(*checked(counts, labels, weighted, ignore, (len(self._keys),)))

    @classmethod
    def _adopt(
        cls,
        counts: Array,
        labels: Array,
        keys: Keys | Array,
        weighted: bool = False,
        traits: Traits = PLAIN,
        kind: Kind = "slices",
    ) -> Self:
        """Wrap arrays that nobody else will change, without checks or copies."""
        stack = cls.__new__(cls)
        stack._keep(counts, labels, weighted, traits)
        stack._keys, stack._kind = keys if isinstance(keys, Keys) else Keys((keys,)), kind
        return stack

    def __add__(self, other: ConfusionStack) -> ConfusionStack:
        if not isinstance(other, ConfusionStack):
            return NotImplemented
        keys, *positions = self._keys.union(other._keys)
        # A stack from the constructor does not know what its keys stand for.
        kind = other._kind if self._kind == "slices" else self._kind
        if kind == "thresholds" and not {len(self), len(other)} <= {0, len(keys)}:
            raise ValueError(
                "These stacks have different thresholds, and neither says what its rows would give "
                "at the other's. Add the batches' score_counts, and then call at(thresholds)."
            )
        if kind == "labels" and not {len(self), len(other)} <= {0, len(keys)}:
            raise ValueError(
                "These multilabel stacks have different labels, so a label would lack the rows of "
                "the batch without its column. Give every batch a column for every label."
            )
        labels, weighted, traits = axis_of_sum(self, other)
        check_cells(len(keys), len(labels))
        parts = [
            (at, part._counts_for(labels))
            for at, part in zip(positions, (self, other), strict=True)
            if len(part._labels)
        ]
        dtype = np.result_type(np.int64, *(counts for _, counts in parts))
        if dtype.kind == "i":
            check_total(*(counts for _, counts in parts), axes=(0, 1, 2))
        total = np.zeros((len(keys), len(labels), len(labels)), dtype)
        for at, counts in parts:
            total[at] += counts
        return ConfusionStack._adopt(total, labels, keys, weighted, traits, kind)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConfusionStack):
            return NotImplemented
        return self._keys == other._keys and self._has_same_counts(other)

    def __hash__(self) -> int:
        return hash((self._counts.shape, tuple(self._counts[:1].ravel().tolist())))

    def __reduce__(self) -> tuple[Any, ...]:
        make = PublicName("foldwise:ConfusionStack") if type(self) is ConfusionStack else type(self)
        state = self._state() | self._keys.state()
        if self._kind != "slices":
            state["kind"] = self._kind
        return make, (self._counts, self._labels, self.keys, self._weighted), state or None

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._keys, self._kind = self._keys.with_state(state), state.get("kind", "slices")

    def total(self) -> ConfusionMatrix:
        """The sum of all the matrices.

        Returns
        -------
        ConfusionMatrix
            For slices, the matrix of all their rows. For `confusion_by_label`, that of all pairs
            of a row and a label, whose rates are the micro averages. Thresholds have no total.

        Examples
        --------
        >>> import foldwise as fw
        >>> stack = fw.confusion_by(["a", "a", "b", "b"], [0, 1, 1, 1], [0, 1, 1, 0])
        >>> stack.total().accuracy()
        0.75
        """
        if self._kind == "thresholds":
            raise ValueError(
                "A stack of thresholds has no total, because each of its matrices counts all the "
                "rows. Take the matrix at one threshold with stack[key]."
            )
        if self._counts.dtype.kind == "i":
            check_total(self._counts, axes=(0, 1, 2))
        traits = (
            self._traits._replace(independent=False) if self._kind == "labels" else self._traits
        )
        return ConfusionMatrix._adopt(self._counts.sum(0), self._labels, self._weighted, traits)

    def to_frame(self) -> pd.DataFrame:
        """The counts as a pandas data frame.

        Returns
        -------
        pandas.DataFrame
            A row for each key and true label, and a column for each predicted label. Groups of
            several columns give the index a level for each.

        Examples
        --------
        >>> import foldwise as fw
        >>> stack = fw.confusion_by(["a", "a", "b"], [0, 1, 1], [0, 0, 1])
        >>> stack.to_frame().loc["a", 1].tolist()
        [1, 0]
        """
        import pandas as pd

        index = self._keys.to_index(true=self._labels)
        rows = self._counts.reshape(len(index), len(self._labels))
        return pd.DataFrame(rows, index, pd.Index(self._labels, name="predicted"), copy=True)

    def report(self) -> pd.DataFrame:
        """The size and every rate of each class in each matrix, as a pandas data frame.

        Returns
        -------
        pandas.DataFrame
            The columns of `ConfusionMatrix.report`, indexed by key and label. Groups of several
            columns give the index a level for each, which `reset_index` turns into columns.

        Examples
        --------
        >>> import foldwise as fw
        >>> stack = fw.confusion_by(["a", "a", "b"], [1, 1, 1], [1, 0, 1])
        >>> stack.report().xs(1, level="label")["recall"].to_dict()
        {'a': 0.5, 'b': 1.0}
        """
        import pandas as pd

        labels, columns = self._report_columns()
        return pd.DataFrame(columns, self._keys.to_index(label=labels), copy=False)

    def _value_at(self, position: int) -> ConfusionMatrix:
        counts = self._counts[position].copy()  # A view would keep the whole stack alive.
        return ConfusionMatrix._adopt(counts, self._labels, self._weighted, self._traits)

    def _apply(self, formula: Formula) -> Any:
        def in_chunk(start: int, stop: int) -> list[Array]:
            return [np.ascontiguousarray(formula(self._counts[start:stop]))]

        grain = 1 + STACK_GRAIN_CELLS // max(len(self._labels) ** 2, 1)
        return np.concatenate(reduce_chunks(in_chunk, iadd, len(self), grain))

    def _listings(self) -> list[display.Listing]:
        return [display.stack_listing(self._keys, self, self._value_at)]
