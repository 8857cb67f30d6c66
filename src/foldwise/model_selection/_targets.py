"""The splitters' arguments, read as scikit-learn reads them."""

from math import ceil, floor
from typing import Any

import narwhals as nw
import numpy as np
from sklearn.utils.multiclass import type_of_target

from foldwise._folds.groups import read_groups
from foldwise._inputs.arrays import (
    Array,
    as_array,
    check_same_length,
    is_missing,
    missing_value,
    row_count,
)
from foldwise._inputs.caller import warn
from foldwise._inputs.encoding import Encoded, encode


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


def read_classes(y: Any) -> Encoded:
    try:
        return encode(y, "y")
    except ValueError as error:
        if str(error).startswith("continuous"):
            kind = "continuous"
        elif len(shape := np.shape(y)) == 2 and shape[1] > 1:
            kind = type_of_target(y)
        else:
            raise
        raise ValueError(
            f"Supported target types are: ('binary', 'multiclass'). Got {kind!r} instead. {error}"
        ) from None


def read_finite_groups(groups: Any) -> Encoded:
    """Groups in which NaN and infinity are refused, while NaT is a group like any other."""
    encoded = read_groups(groups, missing_kinds="mM")
    _refuse_infinity(encoded.classes, "groups")
    return encoded


def read_strata(y: Any, name: str) -> Encoded:
    """One stratum per distinct value or, if `y` has two axes, per distinct row."""
    if isinstance(y, list | tuple) and y and np.ndim(y[0]):
        y = as_array(y, name)
    shape: tuple[int, ...] = getattr(y, "shape", ())
    if len(shape) == 2 and shape[1] != 1:
        return _sorted_as_text(_distinct_rows(_exact_table(y, name), name))
    strata = encode(y, name, strict=False)
    _refuse_infinity(strata.classes, name)
    if len(shape) == 2:
        return _sorted_as_text(strata._replace(classes=strata.classes[:, None]))
    return strata


def _exact_table(y: Any, name: str) -> Array:
    table = as_array(y, name)
    if (
        hasattr(y, "columns")
        and table.dtype.kind == "f"
        and (np.abs(table) >= np.float64(2**53)).any()
    ):
        # A frame's integer columns may have been rounded to join its float ones.
        columns = nw.from_native(y, eager_only=True).iter_columns()
        return np.array([column.to_list() for column in columns], object).T
    return table


def _distinct_rows(table: Array, name: str) -> Encoded:
    if not table.size:
        raise ValueError(f"{name} must be a column or a table of labels, got shape {table.shape}.")
    if table.dtype.kind in "fO":
        is_gap = table != table if table.dtype.kind == "f" else np.vectorize(is_missing)(table)
        if is_gap.any():
            raise missing_value(name, int(is_gap.argmax()), table.shape)
    if table.dtype.char in "OTg":  # The bytes of these are not their values.
        table = table.astype(object).astype(str)
    row_bytes = f"S{table[0].nbytes}"
    strata = encode(np.ascontiguousarray(table).view(row_bytes), name, strict=False)
    rows = strata.classes.astype(row_bytes).view(table.dtype).reshape(-1, table.shape[1])
    _refuse_infinity(rows, name)
    return strata._replace(classes=rows)


def _sorted_as_text(strata: Encoded) -> Encoded:
    """scikit-learn orders rows by their joined text, and the order decides a seed's split."""
    rows = strata.classes if strata.classes.dtype.kind == "T" else strata.classes.astype(str)
    texts = [(" ".join(row), row) for row in rows.tolist()]
    order = np.array(sorted(range(len(texts)), key=texts.__getitem__), np.intp)
    ranks = order.argsort().astype(strata.codes.dtype)
    return Encoded(strata.classes[order], ranks.take(strata.codes), strata.counts[order])


def _refuse_infinity(values: Array, name: str) -> None:
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise ValueError(f"Input {name} contains infinity, which is no label.")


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
