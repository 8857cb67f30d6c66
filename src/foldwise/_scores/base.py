"""What `ScoreCounts` and `ScoreStack` hold, and how that adds up, compares and is stored."""

from __future__ import annotations

from numbers import Integral
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from foldwise._confusion.immutable import same_items
from foldwise._inputs.arrays import Array, exact_array
from foldwise._inputs.numeric.weights import MAX_INTEGER_TOTAL
from foldwise._scores.merging import Batches
from foldwise._scores.tiers import Merged, Tiers


class Traits(NamedTuple):
    """What is known of the counted rows beside their tiers. The names are part of pickles."""

    pos_label: Any = None  # None until a row or the user has said which it is.
    other_labels: tuple[Any, ...] = ()  # Two at most, which is enough to know that there are many.
    weighted: bool = False
    max_size: int | None = None
    independent: bool = True
    pos_label_given: bool = False  # Otherwise it is 1 because the labels need not name it.
    pos_label_seen: bool = False
    # Whether columns of scores were taken for the classes 0, 1, ... although no row has class 0.
    columns_guessed: bool = False

    def plus(self, other: Traits) -> Traits:
        pos_label = other.pos_label if self.pos_label is None else self.pos_label
        if other.pos_label is not None and other.pos_label != pos_label:
            raise ValueError(
                f"These counts have different positive labels, {self.pos_label!r} and "
                f"{other.pos_label!r}, so they cannot be added. Count both with one pos_label."
            )
        others = tuple(dict.fromkeys(self.other_labels + other.other_labels))[:2]
        given = self.pos_label_given or other.pos_label_given
        if len(others) > 1 and not given:
            raise ValueError(
                f"Between them these counts have the labels {others[0]}, {others[1]} and 1. Pass "
                "pos_label to set one against the rest, or ignore to leave one out."
            )
        sizes = [size for size in (self.max_size, other.max_size) if size is not None]
        weighted = self.weighted or other.weighted
        independent = self.independent and other.independent
        max_size, seen = min(sizes, default=None), self.pos_label_seen or other.pos_label_seen
        guessed = self.columns_guessed and other.columns_guessed
        return Traits(pos_label, others, weighted, max_size, independent, given, seen, guessed)

    def labels(self) -> Array:
        """The negative class and the positive one, or False and True if the first has no name."""
        positive = 1 if self.pos_label is None else self.pos_label
        if len(self.other_labels) == 1:
            (negative,) = self.other_labels
        elif not self.other_labels and isinstance(positive, int | float) and positive in (-1, 0, 1):
            negative = type(positive)(positive != 1)
        else:
            negative, positive = False, True
        return exact_array([negative, positive])


class Dtypes(NamedTuple):
    """Those of some tiers, which are known without working out a pending sum."""

    scores: np.dtype[Any]
    counts: np.dtype[Any]

    def plus(self, other: Dtypes | None) -> Dtypes:
        if other is None or other == self:
            return self
        if self.scores != other.scores and {self.scores.kind, other.scores.kind} & {"m", "M"}:
            raise ValueError(
                f"Scores of {self.scores} and of {other.scores} cannot be added. Give all batches "
                "one dtype."
            )
        return Dtypes(*map(np.promote_types, self, other))


class ScoreBase:
    """Tiers and their traits. Nothing here changes, except that a pending sum gets worked out."""

    __slots__ = ("_batches", "_dtypes", "_magnitude", "_traits")

    def _keep(self, tiers: Tiers, traits: Traits, magnitude: float | None = None) -> None:
        """`magnitude` is a bound on any sum of the counts, by which overflow is foreseen."""
        if magnitude is None:
            sides = tiers.positives, tiers.negatives
            magnitude = sum(np.abs(side).sum(dtype=np.float64) for side in sides)
        self._batches, self._traits, self._magnitude = Batches.of(tiers), traits, float(magnitude)
        dtypes = Dtypes(tiers.scores.dtype, tiers.positives.dtype)
        self._dtypes = dtypes if len(tiers.scores) else None

    @property
    def _tiers(self) -> Tiers:
        tiers = self._batches.total(self._traits.max_size)
        if tiers is not self._batches.terms:
            self._batches = Batches.of(tiers)
        return tiers

    @property
    def pos_label(self) -> Any:
        """The positive class."""
        return 1 if self._traits.pos_label is None else self._traits.pos_label

    @property
    def labels(self) -> Array:
        """The negative and the positive class, or False and True if the first is not one class."""
        return self._traits.labels()

    @property
    def weighted(self) -> bool:
        """Whether the counts are sums of sample weights, and not numbers of rows."""
        return self._traits.weighted

    @property
    def max_size(self) -> int | None:
        """The most scores that are kept, for each key of a stack, or None if there is no limit."""
        return self._traits.max_size

    @property
    def exact(self) -> bool:
        """Whether every distinct score is still kept, which is so until `max_size` is passed."""
        return self._tiers.merged is None

    def __radd__(self, other: Literal[0]) -> Self:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def _with_dependent_rows(self) -> Self:
        """A copy that refuses to give an interval."""
        marked = self.__copy__()
        marked._traits = self._traits._replace(independent=False)
        return marked

    def __copy__(self) -> Self:
        """A copy by `__reduce__` would work out a pending sum."""
        twin = type(self).__new__(type(self))
        twin._batches, twin._traits = self._batches, self._traits
        twin._dtypes, twin._magnitude = self._dtypes, self._magnitude
        return twin

    def _plus(self, other: ScoreBase, positions: tuple[Array, Array] | None = None) -> Self:
        traits = self._traits.plus(other._traits)
        dtypes = self._dtypes.plus(other._dtypes) if self._dtypes else other._dtypes
        magnitude = self._magnitude + other._magnitude
        if dtypes and magnitude > (MAX_INTEGER_TOTAL if dtypes.counts.kind == "i" else 1e308):
            raise OverflowError(f"The counts add up to more than {dtypes.counts} holds.")

        def batches_of(term: ScoreBase) -> Batches:
            if traits.max_size is not None and term.max_size is None and term.weighted:
                check_not_negative(term._tiers.positives, term._tiers.negatives)
            if dtypes and term._dtypes and term._dtypes.scores != dtypes.scores:
                return Batches.of(_with_scores_as(dtypes.scores, term._tiers))
            return term._batches

        total = self.__copy__()
        total._batches = batches_of(self).plus(batches_of(other), traits.max_size, positions)
        total._traits, total._dtypes, total._magnitude = traits, dtypes, magnitude
        return total

    def _has_same_counts(self, other: ScoreBase) -> bool:
        """The sums of losses that merged tiers keep are left out, as batches round them apart."""
        left, right = self._tiers, other._tiers
        compared = "offsets", "scores", "highest", "positives", "negatives"
        return (self.pos_label, self.weighted) == (other.pos_label, other.weighted) and all(
            same_items(getattr(left, name), getattr(right, name)) for name in compared
        )

    def _state(self) -> dict[str, Any]:
        """Plain values by name, for a pickle. Whole counts take their narrowest dtype."""
        offsets, scores, positives, negatives, merged = self._tiers
        counts = {"sizes": np.diff(offsets), "positives": positives, "negatives": negatives}
        state = {name: _narrowed(values) for name, values in counts.items()} | {"scores": scores}
        return state | self._traits._asdict() | (merged._asdict() if merged else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        offsets = np.append(0, state["sizes"].cumsum(dtype=np.int64))
        dtype = np.float64 if state["positives"].dtype.kind == "f" else np.int64
        positives, negatives = (np.array(state[name], dtype) for name in ("positives", "negatives"))
        merged = None
        if "highest" in state:
            merged = Merged(*(np.array(state[name]) for name in Merged._fields))
        tiers = Tiers(offsets, np.array(state["scores"]), positives, negatives, merged)
        self._keep(tiers, Traits(*(state[name] for name in Traits._fields)))


def checked_size(max_size: Any) -> int | None:
    if max_size is None:
        return None
    if not isinstance(max_size, Integral) or isinstance(max_size, bool):
        raise TypeError(f"max_size must be a whole number of scores or None, got {max_size!r}.")
    if max_size < 1:
        raise ValueError(f"max_size must be at least 1, got {max_size}.")
    return min(int(max_size), np.iinfo(np.intp).max)


def check_not_negative(*weights: Array) -> None:
    if any(side.min(initial=0) < 0 for side in weights):
        raise ValueError(
            "With max_size, sample_weight must not be negative: weights that cancel would hide how "
            "far the merging moved an answer. Count these rows without max_size."
        )


def _with_scores_as(dtype: np.dtype[Any], tiers: Tiers) -> Tiers:
    def converted(scores: Array) -> Array:
        result = scores.astype(dtype)
        with np.errstate(invalid="ignore"):
            is_unchanged = np.array_equal(result.astype(scores.dtype), scores)
        if not is_unchanged:
            raise ValueError(
                f"Some scores of {scores.dtype} would be rounded in a sum that needs {dtype}. Give "
                "all batches one dtype."
            )
        return result

    merged = tiers.merged and tiers.merged._replace(highest=converted(tiers.highest))
    return tiers._replace(scores=converted(tiers.scores), merged=merged)


def _narrowed(counts: Array) -> Array:
    if counts.dtype.kind == "f" or counts.min(initial=0) < 0:
        return counts
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))
