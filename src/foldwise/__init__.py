"""Fast model evaluation: folds, counts of labels and scores, honest intervals, and scaling."""

from importlib import import_module
from typing import TYPE_CHECKING

from foldwise._backend import patch, unpatch
from foldwise._confusion import (
    ConfusionMatrix,
    ConfusionStack,
    confusion,
    confusion_by,
    confusion_by_label,
)
from foldwise._evaluate.result import Evaluation
from foldwise._folds import (
    Folds,
    TimeFolds,
    assign_folds,
    fold_ids_by_key,
    permutation,
    split,
    time_folds,
)
from foldwise._scaling import ColumnRange, column_range, scaled_folds
from foldwise._scores import (
    ScoreCounts,
    ScoreStack,
    confusion_at_thresholds,
    score_counts,
    score_counts_by,
    score_counts_by_label,
)
from foldwise._threads import threads
from foldwise._uncertainty import Comparison, compare, interval

__all__ = [
    "ColumnRange",
    "Comparison",
    "ConfusionMatrix",
    "ConfusionStack",
    "Evaluation",
    "Folds",
    "ScoreCounts",
    "ScoreStack",
    "TimeFolds",
    "assign_folds",
    "column_range",
    "compare",
    "confusion",
    "confusion_at_thresholds",
    "confusion_by",
    "confusion_by_label",
    "evaluate",
    "fold_ids_by_key",
    "interval",
    "patch",
    "permutation",
    "scaled_folds",
    "score_counts",
    "score_counts_by",
    "score_counts_by_label",
    "split",
    "threads",
    "time_folds",
    "unpatch",
]

# These load on first use, since scikit-learn takes a second to import.
if TYPE_CHECKING:
    from foldwise._evaluate.run import evaluate

    __version__: str
else:

    def __getattr__(name):
        if name == "evaluate":
            return import_module("foldwise._evaluate.run").evaluate
        if name in ("metrics", "model_selection", "preprocessing"):
            return import_module(f"foldwise.{name}")
        if name == "__version__":
            return import_module("importlib.metadata").version("foldwise")
        raise AttributeError(f"module 'foldwise' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__, "__version__"})
