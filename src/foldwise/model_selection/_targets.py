"""The splitters' arguments, read as scikit-learn reads them."""

from math import ceil, floor
from typing import Any

import numpy as np
from sklearn.utils.multiclass import type_of_target

from foldwise._folds.groups import read_groups
from foldwise._inputs.arrays import check_same_length, row_count
from foldwise._inputs.caller import warn
from foldwise._inputs.labels.column import Labels, UnsupportedTarget
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.labels.strata import refuse_infinity


def count_rows(X: Any, y: Any, groups: Any) -> int:
    if y is not None or groups is not None:
        check_same_length(X=X, y=y, groups=groups)
    return row_count(X, "X")


def warn_if_given(groups: Any, splitter: object) -> None:
    if groups is not None:
        warn(
            f"The groups parameter is ignored by {type(splitter).__name__}, so a group's rows may "
            "be both trained on and tested."
        )


def require_labels(y: Any) -> None:
    if y is None:
        raise TypeError("y is None, but a stratified split needs each row's class.")


def read_classes(y: Any) -> Labels:
    try:
        return encode(y, "y")
    except ValueError as error:
        if isinstance(error, UnsupportedTarget):
            kind = error.kind
        elif len(shape := np.shape(y)) == 2 and shape[1] > 1:
            kind = type_of_target(y)
        else:
            raise
        raise ValueError(
            f"Supported target types are: ('binary', 'multiclass'). Got {kind!r} instead. {error}"
        ) from None


def read_finite_groups(groups: Any) -> Labels:
    """Groups in which NaN and infinity are refused, while NaT is a group like any other."""
    encoded = read_groups(groups, missing_kinds="mM")
    refuse_infinity(encoded.classes, "groups")
    return encoded


def holdout_sizes(n_rows: int, train_size: Any, test_size: Any, default: float) -> tuple[int, int]:
    """How many rows to train on and to test. A fraction rounds down for one, up for the other."""
    if test_size is None and train_size is None:
        test_size = default
    n_test = _size_in_rows(test_size, "test_size", n_rows, ceil)
    n_train = _size_in_rows(train_size, "train_size", n_rows, floor)
    if train_size is None:
        n_train = n_rows - n_test
    elif test_size is None:
        n_test = n_rows - n_train
    elif train_size < 1 and test_size < 1:
        total = train_size + test_size
        if abs(total - 1) < 1e-15:
            if n_train + n_test != n_rows:  # A product missed a whole number by a rounding error.
                n_test = max(round(test_size * n_rows), 1)
                n_train = n_rows - n_test
        elif total > 1:
            raise ValueError(
                f"The sum of test_size and train_size = {total}, but it may be 1 at most."
            )
    if n_train + n_test > n_rows:
        raise ValueError(
            f"The sum of train_size and test_size = {n_train + n_test}, but there are only "
            f"{n_rows} samples."
        )
    if n_train <= 0:
        raise ValueError(
            f"With n_samples={n_rows}, test_size={test_size} and train_size={train_size}, the "
            "resulting train set will be empty."
        )
    return n_train, n_test


def _size_in_rows(size: Any, name: str, n_rows: int, rounded: Any) -> int:
    if size is None:
        return 0
    kind = np.asarray(size).dtype.kind
    if kind not in "iuf":
        raise ValueError(f"Invalid value for {name}: {size!r} is neither a count nor a fraction.")
    if not 0 < size < (1 if kind == "f" else n_rows):
        raise ValueError(
            f"{name}={size} should be either positive and smaller than the number of samples "
            f"{n_rows} or a float in the (0, 1) range."
        )
    return int(rounded(size * n_rows) if kind == "f" else size)
