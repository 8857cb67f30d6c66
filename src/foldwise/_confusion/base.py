"""What one confusion matrix and a stack of them share: their data, and how it adds and pickles."""

from __future__ import annotations

from copy import copy
from itertools import starmap, takewhile
from operator import eq
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from foldwise._confusion.counting import rearranged
from foldwise._confusion.immutable import frozen, same_items
from foldwise._confusion.orders import Order, merged_order, sorting
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.classes import joined, positions_in, sort_classes
from foldwise._inputs.numeric.weights import MAX_INTEGER_TOTAL
from foldwise._kernels import _formulas


class Traits(NamedTuple):
    """What counts do not show about their rows. A pickle holds those that are set, by name."""

    ignored: tuple[int, ...] = ()  # The codes of the classes whose true rows were left out.
    label_order: Order = ()
    independent: bool = True  # Whether an interval may take each counted row as new evidence.


PLAIN = Traits()


class ConfusionBase:
    """Counts whose last two axes are the true class and the predicted one."""

    __slots__ = ("_counts", "_labels", "_traits", "_weighted")

    def _keep(self, counts: Array, labels: Array, weighted: bool, traits: Traits) -> None:
        self._counts, self._labels = frozen(counts), frozen(labels)
        self._weighted, self._traits = weighted, traits

    @property
    def counts(self) -> NDArray[Any]:
        """The read-only counts: int64, or float64 for fractional weights."""
        return self._counts

    @property
    def labels(self) -> NDArray[Any]:
        """The class of each row and column."""
        return self._labels

    @property
    def weighted(self) -> bool:
        """Whether the counts are sums of sample weights, and not numbers of rows."""
        return self._weighted

    @property
    def ignored(self) -> NDArray[Any]:
        """Those of `labels` that `ignore` named: predicting one is a miss, and it has no rates."""
        return self._labels[list(self._traits.ignored)]

    def __radd__(self, other: Literal[0]) -> Self:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._traits = Traits(**{name: state[name] for name in Traits._fields if name in state})

    def _state(self) -> dict[str, Any]:
        traits = self._traits._asdict().items()
        return {name: value for name, value in traits if value != getattr(PLAIN, name)}

    def _with_dependent_rows(self) -> Self:
        """The same counts, marked as those of grouped or repeated rows, which have no interval."""
        marked = copy(self)
        marked._traits = self._traits._replace(independent=False)
        return marked

    def _outcomes(self, counts: Array, *, keep_ignored: bool = False) -> Array:
        """The four outcomes of each class, from this value's counts or some of its matrices.

        An ignored class has none. Its rates are then undefined, and averages pass over it.
        """
        outcomes: Array = _formulas.outcomes_of(counts)
        if self._traits.ignored and not keep_ignored:
            outcomes[..., list(self._traits.ignored)] = 0
        return outcomes

    def _has_same_counts(self, other: ConfusionBase) -> bool:
        # Whether a class is ignored changes a metric's value only if some row predicts it.
        disputed = list(set(self._traits.ignored) ^ set(other._traits.ignored))
        return (
            self._weighted == other._weighted
            and same_items(self._labels, other._labels)
            and np.array_equal(self._counts, other._counts)
            and not self._counts[..., disputed].any()
        )

    def _counts_for(self, labels: Array) -> Array:
        """The counts with a row and a column for each of `labels`, which include its own."""
        if same_items(labels, self._labels):
            return self._counts
        positions = positions_in(self._labels, labels, _BOTH)
        is_matrix = self._counts.ndim == 2
        counts: Array = rearranged(self._counts[None] if is_matrix else self._counts, positions)
        return counts[0] if is_matrix else counts


_BOTH = "the two matrices"


def axis_of_sum(left: ConfusionBase, right: ConfusionBase) -> tuple[Array, bool, Traits]:
    """The labels of a sum, whether it is weighted, and its traits."""
    order = merged_order(left._traits.label_order, right._traits.label_order, _BOTH)
    parts = [part for part in (left, right) if len(part.labels)] or [right]
    labels = _labels_of_sum(parts[0], parts[-1], order)
    ignored: set[int] = set()
    for part, other in (left, right), (right, left):
        if part._traits.ignored:
            ignored.update(positions_in(labels, part.ignored, _BOTH).tolist())
            _check_never_true(part.ignored, other)
    independent = left._traits.independent and right._traits.independent
    weighted = parts[0].weighted or parts[-1].weighted
    return labels, weighted, Traits(tuple(sorted(ignored)), order, independent)


def check_has_interval(independent: bool, weighted: bool) -> None:
    """Counts alone give an interval only if they are numbers of independent rows."""
    if not independent:
        raise ValueError(
            "These counts have no interval, because their rows are not independent: they come in "
            "groups, or are counted more than once. After evaluate, call result.interval. "
            "Otherwise, pass the rows and their groups to fw.interval."
        )
    if weighted:
        raise ValueError(
            "Weighted counts have no interval: sums of weights do not say how many rows they rest "
            "on. Pass the rows and their weights to fw.interval or, if each weight is a number of "
            "repeated rows, pass the counts to ConfusionMatrix or ScoreCounts."
        )


def check_total(*counts: Array, axes: tuple[int, ...] = (-2, -1)) -> None:
    """Refuse whole counts whose sum over `axes` would wrap around."""
    totals = sum(np.abs(part, dtype=np.float64).sum(axis=axes) for part in counts)
    if np.any(totals > MAX_INTEGER_TOTAL):
        raise OverflowError("The counts add up to more than int64 holds.")


def _labels_of_sum(left: ConfusionBase, right: ConfusionBase, order: Order) -> Array:
    """Labels that both have keep their order. Otherwise they are sorted, or follow `order`."""
    if same_items(left.labels, right.labels):
        return left.labels
    # Batches that were given the same `labels` differ only in the ignored classes that follow them.
    pairs = zip(left.labels.tolist(), right.labels.tolist(), strict=False)
    n_listed = sum(1 for _ in takewhile(bool, starmap(eq, pairs)))
    if any(set(range(n_listed, len(p.labels))) - set(p._traits.ignored) for p in (left, right)):
        n_listed = 0
    rest, _ = sort_classes(joined([left.labels[n_listed:], right.labels[n_listed:]], _BOTH), _BOTH)
    if order:
        rest = rest[sorting(rest, order, _BOTH)]
    return joined([left.labels[:n_listed], rest], _BOTH)


def _check_never_true(ignored: Array, other: ConfusionBase) -> None:
    codes = positions_in(other.labels, ignored, _BOTH)
    for code in codes[codes >= 0]:
        if other.counts[..., code, :].any():
            raise ValueError(
                f"The label {other.labels[code]} is ignored in one of the two matrices, but true "
                "for rows of the other. Count both with the same ignore."
            )
