"""Fast model evaluation: shuffle rows into folds, count confusion matrices and scale columns."""

from foldwise._backend import patch, unpatch
from foldwise._confusion.build import confusion, confusion_by
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise._confusion.stack import ConfusionStack
from foldwise._confusion.thresholds import confusion_at_thresholds
from foldwise._folds import Folds, assign_folds, permutation, split
from foldwise._scaling import ColumnRange, column_range, scaled_folds
from foldwise._threads import threads

__all__ = [
    "ColumnRange",
    "ConfusionMatrix",
    "ConfusionStack",
    "Folds",
    "assign_folds",
    "column_range",
    "confusion",
    "confusion_at_thresholds",
    "confusion_by",
    "patch",
    "permutation",
    "scaled_folds",
    "split",
    "threads",
    "unpatch",
]
