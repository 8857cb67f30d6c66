"""Counts of labels and scores, min-max scaling and folds over Dask collections, all lazy."""

from foldwise.dask._confusion import confusion, confusion_by
from foldwise.dask._folds import fold_ids, fold_ids_by_key
from foldwise.dask._scaling import column_range, scale
from foldwise.dask._scores import score_counts, score_counts_by

__all__ = [
    "column_range",
    "confusion",
    "confusion_by",
    "fold_ids",
    "fold_ids_by_key",
    "scale",
    "score_counts",
    "score_counts_by",
]
