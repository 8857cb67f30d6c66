"""Fast model evaluation: shuffle rows into folds, count confusion matrices and scale columns."""

from importlib import import_module
from typing import TYPE_CHECKING

from foldwise._backend import patch, unpatch
from foldwise._evaluate.result import Evaluation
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
        if name == "__version__":
            return import_module("importlib.metadata").version("foldwise")
        if name.startswith("_"):
            raise AttributeError(f"module 'foldwise' has no attribute {name!r}")
        if name == "evaluate":
            return import_module("foldwise._evaluate.run").evaluate
        if name in ("metrics", "model_selection", "preprocessing"):
            return import_module(f"foldwise.{name}")
        for area in "_confusion", "_scores", "_uncertainty", "_folds", "_scaling":
            if name in getattr(package := import_module(f"foldwise.{area}"), "__all__", ()):
                return getattr(package, name)
        raise AttributeError(f"module 'foldwise' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
