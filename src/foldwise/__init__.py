"""Fast model evaluation: shuffle rows into folds, count confusion matrices and scale columns."""

from foldwise._threads import threads

__all__ = [
    "threads",
]
