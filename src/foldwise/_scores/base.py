"""What `ScoreCounts` and `ScoreStack` hold, and how that adds up, compares and is stored."""

from __future__ import annotations

from copy import copy
from numbers import Integral
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from foldwise._confusion.immutable import same_items
from foldwise._inputs.arrays import Array, exact_array
from foldwise._inputs.numeric.weights import MAX_INTEGER_TOTAL
from foldwise._scores.entries import Entries, Merged
from foldwise._scores.merging import Batches


class Traits(NamedTuple):
    """What is known of the counted rows beside their entries. The names are part of pickles."""

    pos_label: Any = None  # None until a row or the user has said which it is.
    other_labels: tuple[Any, ...] = ()  # Two at most, which is enough to know that there are many.
    weighted: bool = False
    max_size: int | None = None
    independent: bool = True

    def plus(self, other: Traits) -> Traits:
        pos_label = other.pos_label if self.pos_label is None else self.pos_label
        if other.pos_label is not None and other.pos_label != pos_label:
            raise ValueError(
                f"These counts have different positive labels, {self.pos_label!r} and "
                f"{other.pos_label!r}, so they cannot be added. Count both with one pos_label."
            )
        others = tuple(dict.fromkeys(self.other_labels + other.other_labels))[:2]
        sizes = [size for size in (self.max_size, other.max_size) if size is not None]
        weighted = self.weighted or other.weighted
        independent = self.independent and other.independent
        return Traits(pos_label, others, weighted, min(sizes, default=None), independent)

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


class ScoreBase:
    """Entries and their traits. Nothing here changes, except that a pending sum gets worked out."""

    __slots__ = ("_batches", "_dtype", "_magnitude", "_traits")

    def _keep(self, entries: Entries, traits: Traits, magnitude: float | None = None) -> None:
        """`magnitude` is a bound on any sum of the counts, by which overflow is foreseen."""
        if magnitude is None:
            magnitude = sum(np.abs(side).sum(dtype=np.float64) for side in entries[2:4])
        self._batches, self._traits, self._magnitude = Batches.of(entries), traits, float(magnitude)
        # The dtypes of the scores and of the counts, which are known without working out a sum.
        self._dtype = (
            (entries.scores.dtype, entries.positives.dtype) if len(entries.scores) else None
        )

    @property
    def _entries(self) -> Entries:
        entries = self._batches.total(self._traits.max_size)
        if entries is not self._batches.terms:
            self._batches = Batches.of(entries)
        return entries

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
        return self._entries.merged is None

    def __radd__(self, other: Literal[0]) -> Self:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def _with_dependent_rows(self) -> Self:
        """A copy that refuses to give an interval."""
        marked = copy(self)
        marked._traits = self._traits._replace(independent=False)
        return marked

    def __copy__(self) -> Self:
        twin = type(self).__new__(type(self))
        for name in (
            name for base in type(self).__mro__ for name in vars(base).get("__slots__", ())
        ):
            setattr(twin, name, getattr(self, name))
        if hasattr(self, "__dict__"):
            vars(twin).update(vars(self))
        return twin

    def _plus(self, other: ScoreBase, positions: tuple[Array, Array] | None = None) -> Self:
        traits = self._traits.plus(other._traits)
        dtype = _dtypes_of_sum(self._dtype, other._dtype)
        magnitude = self._magnitude + other._magnitude
        if dtype is not None and magnitude > (MAX_INTEGER_TOTAL if dtype[1] == np.int64 else 1e308):
            raise OverflowError(f"The counts add up to more than {dtype[1]} holds.")
        terms = []
        for term in self, other:
            if traits.max_size is not None and term.max_size is None and term.weighted:
                check_not_negative(term._entries.positives, term._entries.negatives)
            if term._dtype is None or dtype is None or term._dtype[0] == dtype[0]:
                terms.append(term._batches)
            else:
                terms.append(Batches.of(_with_scores_as(dtype[0], term._entries)))
        total = copy(self)
        total._batches = terms[0].plus(terms[1], traits.max_size, positions)
        total._traits, total._dtype, total._magnitude = traits, dtype, magnitude
        return total

    def _has_same_counts(self, other: ScoreBase) -> bool:
        """The sums of losses that merged entries keep are left out, as batches round them apart."""
        left, right = self._entries, other._entries
        return (
            (self.pos_label, self.weighted) == (other.pos_label, other.weighted)
            and all(map(same_items, left[:4], right[:4]))
            and same_items(left.highest, right.highest)
        )

    def _state(self) -> dict[str, Any]:
        """Plain values by name, for a pickle. Whole counts take their narrowest dtype."""
        offsets, scores, positives, negatives, merged = self._entries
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
        entries = Entries(offsets, np.array(state["scores"]), positives, negatives, merged)
        self._keep(entries, Traits(*(state[name] for name in Traits._fields)))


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


def _dtypes_of_sum(left: tuple[Any, Any] | None, right: tuple[Any, Any] | None) -> Any:
    if left is None or right is None or left == right:
        return left or right
    (scores, counts), (other_scores, other_counts) = left, right
    if scores != other_scores and {scores.kind, other_scores.kind} & {"m", "M"}:
        raise ValueError(
            f"Scores of {scores} and of {other_scores} cannot be added. Give all batches one dtype."
        )
    return np.promote_types(scores, other_scores), np.promote_types(counts, other_counts)


def _with_scores_as(dtype: np.dtype[Any], entries: Entries) -> Entries:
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

    merged = entries.merged and entries.merged._replace(highest=converted(entries.highest))
    return entries._replace(scores=converted(entries.scores), merged=merged)


def _narrowed(counts: Array) -> Array:
    if counts.dtype.kind == "f" or counts.min(initial=0) < 0:
        return counts
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))
