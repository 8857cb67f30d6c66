"""Confusion matrices, min-max scaling and folds over Dask arrays and data frames, all lazy."""

from foldwise.dask._confusion import confusion, confusion_by
from foldwise.dask._folds import fold_ids, fold_ids_by_key
from foldwise.dask._scaling import column_range, scale

__all__ = ["column_range", "confusion", "confusion_by", "fold_ids", "fold_ids_by_key", "scale"]
