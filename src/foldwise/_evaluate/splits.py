"""Turns any `cv` into training and test rows, and refuses those that leak."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import TimeSeriesSplit
from sklearn.utils.metadata_routing import get_routing_for_object

from foldwise._evaluate.targets import Target
from foldwise._folds import Folds, TimeFolds, assign_folds
from foldwise._folds.groups import check_groups_are_whole
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.seeds import Seed

_HOW_TO_KEEP_GROUPS = (
    "Pass a number as cv, or a splitter that keeps groups whole, such as GroupKFold. Only "
    "time_folds and TimeSeriesSplit may cut them."
)


@dataclass(frozen=True)
class Splits:
    """Each fold's test rows. Its training rows are kept only if they are not all the others."""

    n_rows: int
    tests: list[Array]
    own_training_rows: dict[int, Array]
    folds: Folds | None  # None unless each row is tested exactly once.

    def training_rows(self, fold: int) -> Array:
        if fold in self.own_training_rows:
            return self.own_training_rows[fold]
        return _other_rows(self.tests[fold], self.n_rows)


def read_splits(
    cv: Any, X: Any, target: Target, groups: Labels | None, random_state: Seed
) -> Splits:
    n_rows = len(target.truth)
    if isinstance(cv, Integral):
        if int(cv) < 2:
            raise ValueError(f"cv must be at least 2 folds, got {cv}.")
        options = {"groups": groups, "random_state": random_state, **target.balancing()}
        return _from_folds(assign_folds(n_rows, int(cv), **options))
    is_iterable = hasattr(cv, "__iter__") and getattr(cv, "ndim", 2) > 1
    if isinstance(cv, str | bytes | type) or not (hasattr(cv, "split") or is_iterable):
        raise TypeError(
            f"cv must be a number of folds, a Folds or a splitter, got {cv!r:.80}. For an array of "
            "fold ids, pass Folds(ids, n_folds)."
        )
    if isinstance(cv, Folds):
        cv.split(X)  # This checks the number of rows.
        if groups is not None:
            check_groups_are_whole(cv.ids, groups)
        return _from_folds(cv)
    pairs = cv
    if hasattr(cv, "split"):
        # A splitter that ignores groups would warn of them. Its folds are checked instead.
        given = None if groups is None or ignores_groups(cv) else groups.values()
        pairs = cv.split(X, target.y, given)
    return from_pairs(pairs, n_rows, None if follows_time(cv) else groups)


def follows_time(cv: Any) -> bool:
    """Whether `cv` trains on the past and tests the future, where a group may come again."""
    return isinstance(cv, TimeFolds | TimeSeriesSplit)


def ignores_groups(cv: Any) -> bool:
    """Whether `cv` is known to ignore groups. Only its folds can tell for a user's own splitter."""
    if isinstance(cv, str) or not hasattr(cv, "split"):
        return True
    is_known = type(cv).__module__.partition(".")[0] in ("sklearn", "foldwise")
    return is_known and not asks_for_groups(cv)


def asks_for_groups(cv: Any) -> bool:
    """Whether scikit-learn's metadata routing would hand groups to the splitter `cv`."""
    return bool(get_routing_for_object(cv).consumes("split", ["groups"]))


def from_pairs(pairs: Iterable[tuple[Any, Any]], n_rows: int, groups: Labels | None) -> Splits:
    """Check each pair of training and test rows, which may be row numbers or masks."""
    rows, tests, own_training_rows = np.arange(n_rows), [], {}
    for fold, pair in enumerate(pairs):
        train, test = (rows[np.asarray(side)] if len(side) else rows[:0] for side in pair)
        if not len(train) or not len(test):
            raise ValueError(f"cv leaves fold {fold} with no rows to train on or none to test.")
        if (row := _first_shared(train, test, n_rows)) is not None:
            raise ValueError(f"cv both trains on and tests row {row} in fold {fold}: that leaks.")
        if groups is not None:
            code = _first_shared(groups.codes[train], groups.codes[test], len(groups.classes))
            if code is not None:
                raise ValueError(
                    f"cv puts the group {groups.classes[code]} in several folds or parts, so that "
                    f"fold {fold} both trains on and tests its rows. {_HOW_TO_KEEP_GROUPS}"
                )
        tests.append(test)
        if not np.array_equal(train, _other_rows(test, n_rows)):
            own_training_rows[fold] = train
    if not tests:
        raise ValueError("cv gives no folds. A generator of splits can be used only once.")
    return Splits(n_rows, tests, own_training_rows, _as_folds(tests, n_rows))


def _from_folds(folds: Folds) -> Splits:
    return Splits(len(folds.ids), [test for _, test in folds], {}, folds)


def _as_folds(tests: list[Array], n_rows: int) -> Folds | None:
    ids = np.full(n_rows, -1)
    for fold, test in enumerate(tests):
        ids[test] = fold
    is_once = sum(map(len, tests)) == n_rows and ids.min() >= 0
    return Folds(ids, len(tests)) if is_once else None


def _other_rows(rows: Array, n_rows: int) -> Array:
    is_other = np.ones(n_rows, bool)
    is_other[rows] = False
    return np.flatnonzero(is_other)


def _first_shared(left: Array, right: Array, bound: int) -> int | None:
    """The first number in `left` that is also in `right`. All lie from 0 up to `bound`."""
    is_in_right = np.zeros(bound, bool)
    is_in_right[right] = True
    is_shared = is_in_right[left]
    return int(left[is_shared.argmax()]) if is_shared.any() else None
