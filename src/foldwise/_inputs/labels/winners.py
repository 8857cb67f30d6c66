"""One-hot rows, probabilities or logits, read as the class with the highest score."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, at, clean, flat_rows, unnested
from foldwise._inputs.containers import bfloat16_bits
from foldwise._inputs.labels.classes import positions_in
from foldwise._inputs.labels.column import Labels, are_missing, read_column
from foldwise._inputs.labels.encoding import positions_among
from foldwise._inputs.labels.limits import MAX_CLASSES, check_class_limit
from foldwise._kernels import _winners
from foldwise._tuning.labels import LABEL_GRAIN, WINNER_GRAIN_SCORES

_COPIED_SCORES = 2**18  # It bounds the memory of scores that have to be converted or examined.
_KERNEL_DTYPES = {np.dtype(code) for code in ("?", "i1", "u1", "i4", "i8", "f2", "f4", "f8")}

# Given the numbers of some rows and their scores, it raises unless they are acceptable.
Check = Callable[[Array, Array], None]


def read_with_class_axis(
    y_true: Any, y_pred: Any, axis: int, classes: Array | None, ignored: Array | None = None
) -> tuple[Labels, Labels, Array | None]:
    """Two columns of labels and their classes, from inputs of which one or both hold scores.

    Position j on the axis means `classes[j]`, or else j. The scores are checked as they are read,
    except in rows whose true label is among the `ignored` ones. An input whose class axis has
    length one holds plain labels.
    """
    (truth, true_bits), (pred, pred_bits) = _read(y_true, "y_true"), _read(y_pred, "y_pred")
    shape = _shape_of_scores(truth.shape, pred.shape, axis)
    if shape[axis] == 1:
        truth = _plain(y_true, truth, true_bits, axis, len(shape))
        pred = _plain(y_pred, pred, pred_bits, axis, len(shape))
        return truth, pred, classes
    if not shape[axis]:
        raise ValueError("class_axis has length 0, but needs a score for each class.")
    check_class_limit(shape[axis], MAX_CLASSES)
    named = np.arange(shape[axis]) if classes is None else classes
    if len(named) != shape[axis]:
        raise ValueError(f"labels has {len(named)} classes, but class_axis has {shape[axis]}.")
    rows_shape = shape[:axis] + shape[axis:][1:]

    def as_labels(obj: Any, column: Labels, bits: bool, check: Check) -> Labels:
        if column.shape == shape:
            return _winners_of(column, bits, axis, named, check, single=check is check_truth)
        if classes is None and column.size and _holds_text_or_times(column):
            raise ValueError(
                f"{column.name} does not hold numbers, but position j on class_axis means the "
                "class j. Pass labels, with the class of each position."
            )
        return _plain(obj, column, bits, axis, len(shape))

    def check_truth(rows: Array, scores: Array) -> None:
        _refuse_nan("y_true", rows, scores, rows_shape)
        is_kept = np.ones(len(named), bool)
        if ignored is not None:
            is_kept = positions_in(ignored, named, "ignore and y_true") < 0
        _refuse_ties(rows, scores, rows_shape, is_kept)

    @cache
    def kept_rows() -> Array:
        assert ignored is not None
        return positions_among(ignored, true_labels, "ignore") < 0

    def check_pred(rows: Array, scores: Array) -> None:
        is_kept = slice(None) if ignored is None else kept_rows()[rows]
        _refuse_nan("y_pred", rows[is_kept], scores[is_kept], rows_shape)

    true_labels = as_labels(y_true, truth, true_bits, check_truth)
    return true_labels, as_labels(y_pred, pred, pred_bits, check_pred), named


def check_class_axis(axis: int, shape: tuple[int, ...]) -> None:
    if len(shape) < 2 or not -len(shape) <= axis < len(shape):
        raise ValueError(f"class_axis={axis} is not an axis of classes in the shape {shape}.")


def _read(obj: Any, name: str) -> tuple[Labels, bool]:
    """The input as a column of any shape, and whether its entries are the bits of bfloat16."""
    if type(obj) is not np.ndarray and (bits := bfloat16_bits(obj, name)) is not None and bits.ndim:
        return Labels(name, bits), True
    return read_column(unnested(obj, name), name, any_shape=True), False


def _plain(obj: Any, column: Labels, bits: bool, axis: int, n_axes: int) -> Labels:
    """An input that holds labels, without the class axis of length one that it may have."""
    column = read_column(obj, column.name, any_shape=True) if bits else column
    if len(column.shape) < n_axes:
        return column
    entries = column.entries.reshape(column.shape).squeeze(axis)
    return Labels(column.name, entries, column.dictionary)


def _holds_text_or_times(column: Labels) -> bool:
    values = column.entries if column.dictionary is None else column.dictionary
    if values.dtype.kind == "O":
        return all(isinstance(value, str) for value in values)
    return values.dtype.kind in "UmM"


def _shape_of_scores(true: tuple[int, ...], pred: tuple[int, ...], axis: int) -> tuple[int, ...]:
    shape = max(true, pred, key=len)
    fits = abs(len(true) - len(pred)) == 1
    if fits or len(true) == len(pred):
        check_class_axis(axis, shape)
    if len(true) == len(pred):
        shape, other = (true, pred) if true[axis] >= pred[axis] else (pred, true)
        fits = other in (shape, (*shape[:axis], 1, *shape[axis:][1:]))
    if not fits:
        raise ValueError(
            "With class_axis, y_true and y_pred must have equal shapes, or one must lack that axis "
            f"or have it with length one. Got {true} and {pred}."
        )
    return shape


def _winners_of(
    column: Labels, bits: bool, axis: int, classes: Array, check: Check, single: bool
) -> Labels:
    """Labels that are found a block at a time, so that the scores are never copied whole."""
    scores = np.moveaxis(column.values(), axis, -1)
    if scores.dtype.kind not in "biuf":
        if scores.dtype.kind == "O":
            column.refuse_values(are_missing(column.classes))
        raise ValueError(f"{column.name} must hold numbers along class_axis, not {scores.dtype}.")
    is_readable = scores.flags.aligned and (bits or scores.dtype in _KERNEL_DTYPES)
    step = max(1, _COPIED_SCORES // len(classes))

    def fill(start: int, stop: int, out: Array) -> None:
        if is_readable and _winners.find(scores, start, out, single):
            return
        # The scores must be converted, or some row needs a closer look.
        for first in range(start, stop, step):
            last = min(first + step, stop)
            table = _comparable(flat_rows(scores, first, last, scores.ndim - 1), bits)
            if not _winners.find(table, 0, out[first - start : last - start], single):
                check(np.arange(first, last), table)

    grain = min(1 + WINNER_GRAIN_SCORES // len(classes), LABEL_GRAIN)
    return Labels.computed(column.name, scores.shape[:-1], classes, fill, grain, is_exact=True)


def _comparable(table: Array, bits: bool) -> Array:
    """Scores in a dtype that both NumPy and the kernel compare, with each row's winners intact."""
    if bits:  # A bfloat16 is the upper half of a float32.
        return (table.astype(np.uint32) << 16).view(np.float32)
    if table.dtype.newbyteorder("=") in _KERNEL_DTYPES:
        return clean(table)
    if table.itemsize < 8:
        return table.astype(np.int64)
    # No dtype of the kernel's holds uint64 or long double, so NumPy marks their highest scores.
    return np.where(np.isnan(table), np.nan, table == table.max(axis=1, keepdims=True))


def _refuse_nan(name: str, rows: Array, scores: Array, shape: tuple[int, ...]) -> None:
    if (has_nan := np.isnan(scores).any(axis=1)).any():
        raise ValueError(f"Input {name} contains NaN scores {at(rows[has_nan.argmax()], shape)}.")


def _refuse_ties(rows: Array, scores: Array, shape: tuple[int, ...], is_kept: Array) -> None:
    """Refuse a true row with several winners, unless it is ignored whichever of them is right."""
    wins = scores == scores.max(axis=1, keepdims=True)
    is_tied = (wins.sum(axis=1) > 1) & wins[:, is_kept].any(axis=1)
    if not is_tied.any():
        return
    tied = is_tied.argmax()
    row, n_winners = scores[tied], wins[tied].sum()
    if not row.any():
        cause = "it is all zero. Leave out unlabelled rows, or give them a label to ignore"
        remedy = ". If a row may have any number of labels, use confusion_by_label"
    elif np.isin(row, (-1, 0, 1)).all() and row.max() == 1:
        cause, remedy = (
            f"it marks {n_winners} classes",
            ". For multilabel data, use confusion_by_label",
        )
    else:
        cause, remedy = f"{n_winners} classes tie for its highest score", ". Pass the true labels"
    raise ValueError(f"y_true has no single class {at(rows[tied], shape)}: {cause}{remedy}.")
