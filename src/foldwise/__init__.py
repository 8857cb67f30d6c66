"""Fast model evaluation: shuffle rows into folds, count confusion matrices and scale columns."""

from foldwise._confusion.build import confusion, confusion_by
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise._confusion.stack import ConfusionStack
from foldwise._confusion.thresholds import confusion_at_thresholds
from foldwise._scaling import ColumnRange, column_range, scaled_folds
from foldwise._threads import threads

__all__ = [
    "ColumnRange",
    "ConfusionMatrix",
    "ConfusionStack",
    "column_range",
    "confusion",
    "confusion_at_thresholds",
    "confusion_by",
    "scaled_folds",
    "threads",
]
