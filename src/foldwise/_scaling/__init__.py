"""Column ranges, and min-max scaling by them."""

from foldwise._scaling.by_fold import range_of_rows, scale_rows, scaled_folds, training_ranges
from foldwise._scaling.span import ColumnRange, column_range

__all__ = [
    "ColumnRange",
    "column_range",
    "range_of_rows",
    "scale_rows",
    "scaled_folds",
    "training_ranges",
]
