"""Turns any `cv` into folds that test each row once."""

from numbers import Integral
from typing import Any

import numpy as np

from foldwise._folds import Folds, assign_folds
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.seeds import Seed


def plan_folds(
    cv: Any, X: Any, y: Array, groups: Any, random_state: Seed
) -> tuple[Folds, dict[int, Array]]:
    """The folds, and the training rows of any fold that does not train on all the others."""
    if isinstance(cv, Integral):
        if int(cv) < 2:
            raise ValueError(f"cv must be at least 2 folds, got {cv}.")
        return assign_folds(
            len(y), int(cv), stratify=y, groups=groups, random_state=random_state
        ), {}
    is_iterable = hasattr(cv, "__iter__") and getattr(cv, "ndim", 2) > 1
    if isinstance(cv, str | bytes | type) or not (hasattr(cv, "split") or is_iterable):
        raise TypeError(
            f"cv must be a number of folds, a Folds or a splitter, got {cv!r:.80}. For an array of "
            "fold ids, pass Folds(ids, n_folds)."
        )
    own_training_rows: dict[int, Array] = {}
    if isinstance(cv, Folds):
        cv.split(X)
        folds = cv
    elif hasattr(cv, "split"):  # What the groups mean is then the splitter's business.
        return _from_splits(cv.split(X, y, groups), len(y))
    else:
        folds, own_training_rows = _from_splits(cv, len(y))
    if groups is not None:
        _check_groups_are_whole(folds, groups)
    return folds, own_training_rows


def _check_groups_are_whole(folds: Folds, groups: Any) -> None:
    names, codes, _ = encode(groups, "groups", strict=False)
    fold_of_group = np.empty(len(names), folds.ids.dtype)
    fold_of_group[codes] = folds.ids
    for row in np.flatnonzero(fold_of_group[codes] != folds.ids)[:1]:
        raise ValueError(
            f"cv puts the group {names[codes[row]]} in several folds. Pass groups to assign_folds."
        )


def _from_splits(splits: Any, n_rows: int) -> tuple[Folds, dict[int, Array]]:
    rows, ids = np.arange(n_rows), np.full(n_rows, -1, np.int32)
    own_training_rows, fold = {}, -1
    for fold, (train, test) in enumerate(splits):
        if not len(train) or not len(test):
            raise ValueError(f"cv leaves fold {fold} with no rows to train on or none to test.")
        train, test = rows[np.asarray(train)], rows[np.asarray(test)]  # These may be masks.
        for row in test[ids[test] >= 0][:1]:
            raise _not_once(f"row {row} in both fold {ids[row]} and fold {fold}")
        ids[test] = fold
        for row in train[ids[train] == fold][:1]:
            raise ValueError(f"cv both trains on and tests row {row} in fold {fold}: that leaks.")
        if not np.array_equal(train, np.flatnonzero(ids != fold)):
            own_training_rows[fold] = train
    if ids.min() < 0:
        raise _not_once(f"row {ids.argmin()} in no fold")
    return Folds(ids, fold + 1), own_training_rows


def _not_once(fault: str) -> ValueError:
    return ValueError(
        "cv must test each row exactly once, so that each has one prediction, but it tests "
        f"{fault}. For repeated or partial splits, use cross_validate."
    )
