"""Reads the two targets of `confusion`, and refuses those that it would count as something else."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, is_sparse
from foldwise._inputs.containers import column_names, row_names
from foldwise._inputs.labels.column import Labels, read_column
from foldwise._inputs.labels.limits import MAX_CLASSES, check_first_rows
from foldwise._inputs.labels.names import check_names, check_same_columns
from foldwise._inputs.labels.winners import read_with_class_axis

# A mask of fewer rows may well have a single 1 in each by chance.
ONE_HOT_ROWS = 10


def read_targets(
    y_true: Any,
    y_pred: Any,
    classes: Array | None,
    ignored: Array | None,
    class_axis: int | None,
) -> tuple[Labels, Labels, Array | None]:
    """The true and the predicted labels, of one shape, and the classes if they are known."""
    given = {"y_true": y_true, "y_pred": y_pred}
    if class_axis is None:
        for name, target in given.items():
            if type(target) is not np.ndarray:
                _check_not_multilabel(target, name)
            if ignored is None:
                check_first_rows(target, name, MAX_CLASSES)
        truth = read_column(y_true, "y_true", any_shape=True)
        pred = read_column(y_pred, "y_pred", any_shape=True)
    else:
        truth, pred, on_axis = read_with_class_axis(y_true, y_pred, class_axis, classes, ignored)
        if type(y_true) is not np.ndarray or type(y_pred) is not np.ndarray:
            _check_axis_names(given, (truth, pred), class_axis, on_axis, classes is not None)
        classes = on_axis
    check_shape("y_pred", pred.shape, truth)
    return truth, pred, classes


def check_shape(name: str, shape: tuple[int, ...], truth: Labels) -> None:
    if shape != truth.shape and {shape, truth.shape} != {(truth.size,), (truth.size, 1)}:
        raise shapes_differ(name, shape, truth.shape)


def shapes_differ(name: str, shape: tuple[int, ...], true_shape: tuple[int, ...]) -> ValueError:
    hint = ""
    if name == "y_pred":
        hint = " For one-hot rows or scores, pass class_axis."
    elif len(true_shape) == 2 and shape == true_shape[:1]:
        hint = " For multilabel rows, use confusion_by_label."
    return ValueError(
        f"{name} has shape {shape}, but y_true has shape {true_shape}: each label needs one entry "
        f"in both.{hint}"
    )


def _is_one_hot(array: Array) -> bool:
    """Whether `array` has two or more columns, and each row holds a single 1 among zeros."""
    if array.ndim != 2 or array.shape[1] < 2 or array.dtype.kind not in "biuf":
        return False
    # Blocks double in size, so that a mask is told apart after a row or two.
    start, n_rows = 0, 1
    while start < len(array):
        rows = array[start : start + n_rows]
        if np.count_nonzero(rows) != len(rows) or not (rows == 1).any(axis=1).all():
            return False
        start, n_rows = start + n_rows, min(2 * n_rows, 1 + 2**20 // array.shape[1])
    return True


def check_not_one_hot(truth: Labels, pred: Labels) -> None:
    is_tall = len(truth.shape) == 2 and truth.shape[0] >= ONE_HOT_ROWS and truth.shape[1] > 1
    if is_tall and _is_one_hot(truth.values()) and _is_one_hot(pred.values()):
        raise one_hot_error()


def one_hot_error() -> ValueError:
    return ValueError(
        "Every row of y_true and y_pred holds exactly one 1, so they look one-hot. To count each "
        "row's class, pass class_axis=1. To count every cell, as for a mask, pass y_true.ravel() "
        "and y_pred.ravel(). For a matrix for each column, use confusion_by_label."
    )


def _check_not_multilabel(target: Any, name: str) -> None:
    if is_sparse(target):
        raise TypeError(
            f"Sparse data was passed for {name}, but dense data is required. For multilabel rows, "
            "use confusion_by_label."
        )
    if len(column_names(target) or ()) > 1:
        raise ValueError(
            f"{name} is a data frame of several columns. For multilabel rows, use "
            "confusion_by_label. For one-hot rows or scores, pass class_axis=1. To count every "
            f"cell, as for a mask, pass {name}.to_numpy().ravel()."
        )


def _check_axis_names(
    given: dict[str, Any], read: tuple[Labels, Labels], axis: int, classes: Any, are_listed: bool
) -> None:
    """Refuse data frames whose names along the class axis contradict what position j means."""
    names = {}
    for (name, target), column in zip(given.items(), read, strict=True):
        if not column.is_computed:  # It holds labels, and has no class axis.
            _check_not_multilabel(target, name)
        elif len(columns := column_names(target) or []) > 1:
            names[name] = columns if axis % 2 else row_names(target)
    check_same_columns(names.get("y_pred"), names.get("y_true"))
    # Between two class axes, and without `labels`, there is no label for a name to contradict.
    if are_listed or not (read[0].is_computed and read[1].is_computed):
        meaning = "labels" if are_listed else "the classes that they stand for without labels"
        for name, along_axis in names.items():
            check_names(along_axis, list(classes), f"The classes of {name}", meaning)
