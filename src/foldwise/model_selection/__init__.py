"""scikit-learn's splitters under their own names, with the same indices for the same seed."""

from foldwise._compat.fallback import other_names
from foldwise.model_selection._holdout import (
    GroupShuffleSplit,
    ShuffleSplit,
    StratifiedShuffleSplit,
    train_test_split,
)
from foldwise.model_selection._kfold import (
    GroupKFold,
    KFold,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    StratifiedGroupKFold,
    StratifiedKFold,
)
from foldwise.model_selection._validation import cross_val_score, cross_validate

__all__ = [
    "GroupKFold",
    "GroupShuffleSplit",
    "KFold",
    "RepeatedKFold",
    "RepeatedStratifiedKFold",
    "ShuffleSplit",
    "StratifiedGroupKFold",
    "StratifiedKFold",
    "StratifiedShuffleSplit",
    "cross_val_score",
    "cross_validate",
    "train_test_split",
]

__getattr__ = other_names(__name__)

# A function is pickled by its module and name, which should survive a move among the private ones.
for _function in cross_val_score, cross_validate, train_test_split:
    _function.__module__ = __name__
