"""The rows of each class at each score, as a value: for one set of rows, or for each key."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from foldwise._confusion import display
from foldwise._confusion.immutable import frozen
from foldwise._confusion.keys import Keyed, Keys
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise._confusion.stack import ConfusionStack
from foldwise._inputs.arrays import Array, as_array, as_reals, is_array_like
from foldwise._inputs.numeric.scores import check_finite
from foldwise._inputs.numeric.weights import MAX_INTEGER_TOTAL, total_size
from foldwise._public import PublicName
from foldwise._scores.base import ScoreBase, Traits
from foldwise._scores.counting import Rows, count
from foldwise._scores.merging import pooled, within
from foldwise._scores.methods import documented
from foldwise._scores.tiers import Tiers
from foldwise._scores.views import ScoreViews

if TYPE_CHECKING:
    import pandas as pd


class ScoreCounts(ScoreViews[float]):
    """The positive and the negative rows at each distinct score.

    Curves, areas, losses, calibration and the matrix at any threshold all follow from these. Values
    add up with `+` and `sum` to what one call on all their rows gives. `score_counts` makes one
    from rows, and the constructor from counts that you already have, such as a database's.

    Parameters
    ----------
    scores : array-like of shape (n_scores,)
        Finite numbers, in any order. The counts of a score that repeats are added.
    positives, negatives : array-like of shape (n_scores,)
        The rows of each class at each score. The positive label is 1.
    weighted : bool, default False
        Whether the counts are sums of sample weights. Fractional counts always are.

    Examples
    --------
    >>> import foldwise as fw
    >>> counts = fw.ScoreCounts([0.2, 0.5, 0.9], positives=[1, 3, 6], negatives=[7, 2, 1])
    >>> counts.roc_auc()
    0.845
    >>> (counts + fw.score_counts([1, 0], [0.9, 0.1])).scores
    array([0.9, 0.5, 0.2, 0.1])
    """

    __slots__ = ()

    def __init__(
        self, scores: ArrayLike, positives: ArrayLike, negatives: ArrayLike, weighted: bool = False
    ) -> None:
        values = as_reals(as_array(scores, "scores"), "scores", "biufmM")
        given = {"positives": positives, "negatives": negatives}
        sides = [as_reals(as_array(side, name), name) for name, side in given.items()]
        if values.ndim != 1 or any(side.shape != values.shape for side in sides):
            raise ValueError("scores, positives and negatives must be vectors of one length.")
        check_finite(values, "scores")
        if not all(np.isfinite(side).all() and (weighted or (side >= 0).all()) for side in sides):
            raise ValueError("Counts must be finite, and negative only if they are weighted.")
        floats = [side for side in sides if side.dtype.kind == "f"]
        weighted = bool(weighted) or any((side % 1).any() for side in floats)
        dtype = np.float64 if floats and weighted else np.int64
        if sum(map(total_size, sides)) > MAX_INTEGER_TOTAL and dtype is np.int64:
            raise OverflowError("The counts add up to more than int64 holds.")
        first, second = (side.astype(dtype) for side in sides)
        rows = Rows(None, values, first, negative_weights=second).where(
            (first != 0) | (second != 0)
        )
        traits = Traits(1 if len(values) else None, weighted=weighted)
        self._keep(count(rows), traits)

    @classmethod
    def _adopt(cls, tiers: Tiers, traits: Traits, magnitude: float | None = None) -> Self:
        """Wrap arrays that nobody else will change, without checks or copies."""
        counts = cls.__new__(cls)
        counts._keep(tiers, traits, magnitude)
        return counts

    @property
    def scores(self) -> Array:
        """The distinct scores, highest first. Merged neighbours stand under their lowest."""
        return _read_only(self._tiers.scores)

    @property
    def positives(self) -> Array:
        """The positive rows at each of `scores`: int64, or float64 for fractional weights."""
        return _read_only(self._tiers.positives)

    @property
    def negatives(self) -> Array:
        """The negative rows at each of `scores`."""
        return _read_only(self._tiers.negatives)

    def __add__(self, other: ScoreCounts) -> ScoreCounts:
        return self._plus(other) if isinstance(other, ScoreCounts) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return self._has_same_counts(other) if isinstance(other, ScoreCounts) else NotImplemented

    def __hash__(self) -> int:
        return hash((len(self.scores), *self.positives[:16].tolist()))

    def __reduce__(self) -> tuple[Any, ...]:
        make = PublicName("foldwise:ScoreCounts") if type(self) is ScoreCounts else type(self)
        return make, ((), (), ()), self._state()

    @documented
    def at(self, threshold: Any) -> Any:
        """The confusion matrix of predicting the positive class where `score >= threshold`.

        Parameters
        ----------
        threshold : number or array-like of shape (n_thresholds,)
            It is compared as NumPy would: Python's 0.7 is first rounded to the scores' own float.

        Returns
        -------
        ConfusionMatrix or ConfusionStack
            Over `labels`. Several thresholds give a stack that has them as its keys.

        $counts
        >>> counts.at(0.5).counts
        array([[2, 1],
               [1, 2]])
        >>> counts.at([0.3, 0.7]).precision(1)
        array([0.75, 1.  ])
        """
        thresholds, counts = self._matrices(threshold)
        if not thresholds.ndim:
            value: Any = ConfusionMatrix._adopt(counts[0, 0].copy(), self.labels, self.weighted)
        else:
            if len(np.unique(thresholds)) < len(thresholds):
                raise ValueError("threshold lists a value twice. Pass np.unique(threshold).")
            keys = Keys((thresholds.copy(),))
            value = ConfusionStack._adopt(
                counts[0].copy(), self.labels, keys, self.weighted, kind="thresholds"
            )
        return value if self._traits.independent else value._with_dependent_rows()

    def _by_key(self, values: Array) -> float:
        value: float = values[0] if values.dtype == object else values.item()
        return value

    def _of_bins(self, means: Array, shares: Array, rows: Array) -> tuple[Array, Array, Array]:
        return means[rows != 0], shares[rows != 0], rows[rows != 0]

    def _index(self) -> pd.Index | None:
        return None

    def _names(self) -> list[str] | None:
        return None

    def _listings(self) -> list[display.Listing]:
        texts = self._texts(self._tiers)
        size = f"scores: {len(self.scores):,}, {self._traits_text()}"
        return [display.Listing(f"Score counts ({size})", [list(texts), list(texts.values())], 0)]


class ScoreStack(ScoreViews[Array], Keyed[ScoreCounts]):
    """One `ScoreCounts` for each of `keys`: slices of the data, or classes against the rest.

    It has the metrics of `ScoreCounts`, with a leading axis in the order of `keys` and NaN where
    one is undefined. Like a dict, it is indexed by key and iterates over its keys. Stacks add up
    with `+` and `sum`, which match their keys. `score_counts_by` and `score_counts_by_label` make
    one from rows, and the constructor from values that you already have.

    Parameters
    ----------
    counts : mapping of key to ScoreCounts
        They must share their positive label. The least `max_size` among them holds for all.

    Examples
    --------
    >>> import foldwise as fw
    >>> y = [0, 1, 0, 1]
    >>> old, new = fw.score_counts(y, [1, 2, 3, 4]), fw.score_counts(y, [1, 3, 2, 4])
    >>> fw.ScoreStack({"old": old, "new": new}).roc_auc()
    array([0.75, 1.  ])
    """

    __slots__ = ("_by_label", "_keys")

    def __init__(self, counts: Mapping[Any, ScoreCounts]) -> None:
        if not isinstance(counts, Mapping) or not all(
            isinstance(value, ScoreCounts) for value in counts.values()
        ):
            raise TypeError("counts must be a mapping from each key to its ScoreCounts.")
        self._keys, self._by_label = Keys.checked(list(counts)), False
        if counts:
            whole = _stacked(list(counts.values()))
            self._keep(whole._tiers, whole._traits, whole._magnitude)
        else:
            self._keep(count(Rows(np.zeros(0, bool), np.zeros(0), n_groups=0)), Traits())

    @classmethod
    def _adopt(
        cls, tiers: Tiers, keys: Keys, traits: Traits, magnitude: float, by_label: bool = False
    ) -> Self:
        """Wrap arrays that nobody else will change, without checks or copies."""
        stack = cls.__new__(cls)
        stack._keep(tiers, traits, magnitude)
        stack._keys, stack._by_label = keys, by_label
        return stack

    def __copy__(self) -> Self:
        twin = super().__copy__()
        twin._keys, twin._by_label = self._keys, self._by_label
        return twin

    def __add__(self, other: ScoreStack) -> ScoreStack:
        if not isinstance(other, ScoreStack):
            return NotImplemented
        keys, left, right = self._keys.union(other._keys)
        by_label = self._by_label or other._by_label
        if by_label and {len(self), len(other)} - {0, len(keys)}:
            raise ValueError(
                "These stacks have scores for different classes or labels, so some would lack the "
                "other stack's rows. Pass the same labels for every batch."
            )
        total = self._plus(other, (left, right))
        total._keys, total._by_label = keys, by_label
        return total

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ScoreStack):
            return NotImplemented
        return self._keys == other._keys and self._has_same_counts(other)

    def __hash__(self) -> int:
        return hash((len(self), *self._tiers.positives[:16].tolist()))

    def __reduce__(self) -> tuple[Any, ...]:
        make = PublicName("foldwise:ScoreStack") if type(self) is ScoreStack else type(self)
        own = {"keys": self.keys, "by_label": self._by_label}
        return make, ({},), self._state() | self._keys.state() | own

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._keys, self._by_label = (
            Keys.checked(state["keys"]).with_state(state),
            state["by_label"],
        )

    def total(self) -> ScoreCounts:
        """The sum of all the keys' counts.

        Returns
        -------
        ScoreCounts
            For slices, the counts of all their rows. For `score_counts_by_label`, those of all
            pairs of a row and a label, whose areas are the micro averages.

        Examples
        --------
        >>> import foldwise as fw
        >>> stack = fw.score_counts_by(["a", "a", "b", "b"], [0, 1, 0, 1], [1, 2, 3, 4])
        >>> stack.roc_auc(), stack.total().roc_auc()
        (array([1., 1.]), 0.75)
        """
        tiers = pooled([(self._tiers, np.zeros(len(self), np.intp))], 1)
        total = ScoreCounts._adopt(within(self.max_size, tiers), self._traits, self._magnitude)
        return total._with_dependent_rows() if self._by_label else total

    def at(self, threshold: Any) -> ConfusionStack:
        """Each key's confusion matrix of predicting the positive class where `score >= threshold`.

        Parameters
        ----------
        threshold : number or mapping of key to number
            One for all keys, or one for each. It is compared as NumPy would: Python's 0.7 is first
            rounded to the scores' own float.

        Returns
        -------
        ConfusionStack
            With the same keys, over `labels`.

        Examples
        --------
        >>> import foldwise as fw
        >>> stack = fw.score_counts_by(["a", "a", "b", "b"], [0, 1, 0, 1], [0.1, 0.6, 0.7, 0.9])
        >>> stack.at(0.5).precision(1)
        array([1. , 0.5])
        >>> stack.at(dict(zip(stack.keys, stack.best_threshold("f1")))).precision(1)
        array([1., 1.])
        """
        if hasattr(threshold, "keys"):
            if missing := [key for key in self if key not in threshold]:
                raise ValueError(f"threshold has no item for the key {missing[0]}.")
            # A key without rows has NaN for its best threshold, and needs none.
            pairs = zip(self, np.diff(self._tiers.offsets), strict=True)
            _, counts = self._matrices([threshold[key] if n else inf for key, n in pairs], True)
        elif is_array_like(threshold) and as_array(threshold, "threshold").ndim:
            raise ValueError(
                "A list of thresholds could be one for each key, or several for all. For the "
                "first, pass dict(zip(stack.keys, thresholds)). For the second, use "
                "stack[key].at(thresholds)."
            )
        else:
            _, counts = self._matrices(threshold)
        stack = ConfusionStack._adopt(
            counts[:, 0].copy(),
            self.labels,
            self._keys,
            self.weighted,
            kind="labels" if self._by_label else "slices",
        )
        return stack if self._traits.independent else stack._with_dependent_rows()

    def _value_at(self, position: int) -> ScoreCounts:
        return ScoreCounts._adopt(self._tiers.segment(position), self._traits)

    def _by_key(self, values: Array) -> Array:
        return values

    def _index(self) -> pd.Index | None:
        return self._keys.to_index()

    def _names(self) -> list[str] | None:
        rows = zip(*self._keys.columns, strict=True)
        return [", ".join(map(display.label_text, parts)) for parts in rows]

    def _listings(self) -> list[display.Listing]:
        tiers = self._tiers
        headings = self._headings(tiers)

        def describe(position: int) -> list[str]:
            return list(self._texts(tiers.segment(position), headings).values())

        caption = f"Score stack (keys: {len(self):,}, {self._traits_text()})"
        return [display.keyed_listing(caption, self._keys, headings, describe)]


def _stacked(values: Sequence[ScoreBase]) -> ScoreBase:
    """A sum in which each value has a segment of its own. Halving keeps it from being quadratic."""
    if len(values) == 1:
        return values[0]
    half, positions = len(values) // 2, np.arange(len(values))
    left, right = _stacked(values[:half]), _stacked(values[half:])
    return left._plus(right, (positions[:half], positions[half:]))


def _read_only(array: Array) -> Array:
    if isinstance(array.base, np.ndarray):
        frozen(array.base)
    return frozen(array)
