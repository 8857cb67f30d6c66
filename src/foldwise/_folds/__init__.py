"""Shuffling rows into folds and parts."""

from foldwise._folds.assign import assign_folds
from foldwise._folds.by_key import fold_ids_by_key
from foldwise._folds.by_time import TimeFolds, time_folds
from foldwise._folds.parts import split
from foldwise._folds.shuffling import permutation
from foldwise._folds.value import Folds

__all__ = [
    "Folds",
    "TimeFolds",
    "assign_folds",
    "fold_ids_by_key",
    "permutation",
    "split",
    "time_folds",
]
