"""Fast model evaluation: shuffle rows into folds, count confusion matrices and scale columns."""

from importlib import import_module
from typing import TYPE_CHECKING

from foldwise._backend import patch, unpatch
from foldwise._confusion.build import confusion, confusion_by
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise._confusion.stack import ConfusionStack
from foldwise._evaluate.result import Evaluation
from foldwise._folds import Folds, assign_folds, permutation, split
from foldwise._scaling import ColumnRange, column_range, scaled_folds
from foldwise._scores.thresholds import confusion_at_thresholds
from foldwise._threads import threads

__all__ = [
    "ColumnRange",
    "ConfusionMatrix",
    "ConfusionStack",
    "Evaluation",
    "Folds",
    "assign_folds",
    "column_range",
    "confusion",
    "confusion_at_thresholds",
    "confusion_by",
    "evaluate",
    "patch",
    "permutation",
    "scaled_folds",
    "split",
    "threads",
    "unpatch",
]

# These need scikit-learn, which takes a second to import, so they load on first use.
if TYPE_CHECKING:
    from foldwise._evaluate.run import evaluate
else:

    def __getattr__(name):
        if name == "evaluate":
            return import_module("foldwise._evaluate.run").evaluate
        if name in ("metrics", "model_selection", "preprocessing"):
            return import_module(f"foldwise.{name}")
        raise AttributeError(f"module 'foldwise' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
