"""What an evaluation keeps of its run, beside the predictions."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np

from foldwise._confusion.immutable import frozen, same_items
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.classes import positions_in
from foldwise._tuning.evaluate import TIME_PERIODS

Task = Literal["classes", "multilabel", "amounts"]


@dataclass(frozen=True, eq=False)
class Record:
    """Arrays but `classes` have an entry for each prediction. A pickle holds the fields by name."""

    task: Task
    rows: Array
    fold_ids: Array
    truth: Array
    groups: Array | None  # Codes, which keep no names of people or sites in a stored result.
    weights: Array | None
    classes: Array | None  # Those of `y`, or its labels. They are the columns of `scores`.
    scores: Array | None
    are_probabilities: bool
    positive: Any  # The positive one of two classes, or None.
    is_scaled: bool
    follows_time: bool = False
    time_ids: Array | None = None  # The periods that `time_folds` made from the times themselves.

    def __post_init__(self) -> None:
        for name, value in self.as_dict().items():
            if isinstance(value, np.ndarray):
                object.__setattr__(self, name, frozen(value))

    def as_dict(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def differences(self, other: "Record") -> list[str]:
        """The names of the fields that differ."""
        ours, theirs = self.as_dict(), other.as_dict()
        return [name for name in ours if not are_same(ours[name], theirs[name])]

    @cached_property
    def n_folds(self) -> int:
        return int(self.fold_ids.max()) + 1

    @cached_property
    def n_tested_rows(self) -> int:
        return int(np.count_nonzero(np.bincount(self.rows)))

    @cached_property
    def periods(self) -> Array | None:
        """Runs of time among the test rows, for folds in time without groups.

        Errors that are close in time tend to be alike, but the sums of long runs are nearly
        independent. This is the method of batch means. Without the times, runs are of consecutive
        rows, or are the folds themselves if the rows are seen not to be in the order of time.
        """
        if not self.follows_time or self.groups is not None:
            return None
        if self.time_ids is not None:
            return self.time_ids
        steps = np.diff(self.fold_ids[self.rows.argsort(kind="stable")].astype(np.int64))
        if (steps < 0).any() and (steps > 0).any():
            return self.fold_ids
        ids, sizes = self.fold_ids.astype(np.int64), np.bincount(self.fold_ids)
        per_fold = -(-TIME_PERIODS // self.n_folds)
        places = np.arange(len(ids)) - (sizes.cumsum() - sizes)[ids]  # Entries come fold by fold.
        periods: Array = ids * per_fold + places * per_fold // sizes[ids]
        return periods

    @property
    def units(self) -> Array | None:
        """What ties predictions to each other: a group, a period, or a row that is tested again."""
        if self.groups is not None:
            return self.groups
        return self.rows if self.n_tested_rows < len(self.rows) else self.periods


def in_columns(scores: Array, known: Array, classes: Array, is_probability: bool) -> Array:
    """Scores of the `known` classes, under `classes`. An unknown class gets the lowest there is."""
    scores = scores if scores.dtype.kind == "f" else scores.astype(np.float64)
    columns = positions_in(known, classes, "the estimator's classes and y")
    if np.array_equal(columns, np.arange(len(known))):
        return scores
    aligned = scores[:, columns]
    aligned[:, columns < 0] = 0 if is_probability else np.finfo(scores.dtype).min
    return aligned


def are_same(left: Any, right: Any) -> bool:
    """Whether two arrays or other values are equal, with NaN equal to itself."""
    if not isinstance(left, np.ndarray) or not isinstance(right, np.ndarray):
        return np.ndim(left) == np.ndim(right) and bool(left == right)
    if left.dtype.kind == right.dtype.kind == "f":
        return np.array_equal(left, right, equal_nan=True)
    return same_items(left, right)
