"""Confusion matrices from labels, masks or scores."""

from typing import Any

import numpy as np

from foldwise._confusion.counting import MAX_CLASSES, Tables, check_cells, count_tables, rearranged
from foldwise._confusion.given import distinct_labels
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise._confusion.stack import ConfusionStack
from foldwise._inputs.arrays import Array, as_array, as_reals
from foldwise._inputs.labels.classes import as_classes, positions_in
from foldwise._inputs.labels.codebook import check_first_rows
from foldwise._inputs.labels.column import Labels, check_words, read_column
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.labels.winners import Winners, unnested
from foldwise._inputs.numeric.weights import sum_dtype, total_size
from foldwise._kernels import _prune

_STRAY_CLASSES = 256


def confusion(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    ignore: Any = None,
    class_axis: int | None = None,
) -> ConfusionMatrix:
    """Count how often each true label was given each predicted label.

    Parameters
    ----------
    y_true, y_pred
        Labels of any equal shape: vectors, masks or grids of tokens.
    labels
        The classes, in order. Any other label is an error. By default, those that occur, sorted.
    sample_weight
        What each row adds in place of one, in the shape of the labels.
    ignore
        A label, or a list of them. Rows with such a true label are left out.
    class_axis
        The axis of one-hot rows, probabilities or logits, in the input that has one axis more, or
        in both if their shapes are equal. Position j on it means `labels[j]`, or else j.
    """
    tables = _count(None, y_true, y_pred, labels, sample_weight, ignore, class_axis)
    tables.counts.flags.writeable = False
    return ConfusionMatrix._adopt(tables.counts[0], tables.classes, sample_weight is not None)


def confusion_by(
    groups: Any,
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    ignore: Any = None,
    class_axis: int | None = None,
) -> ConfusionStack:
    """One confusion matrix for each distinct value of `groups`, from one pass over the rows.

    `groups` has the shape of the labels. The other parameters are those of `confusion`.
    """
    slices = read_column(groups, "groups", any_shape=True)
    tables = _count(slices, y_true, y_pred, labels, sample_weight, ignore, class_axis)
    assert tables.groups is not None
    weighted = sample_weight is not None
    return ConfusionStack._adopt(tables.counts, tables.classes, tables.groups, weighted)


def _count(
    groups: Labels | None,
    y_true: Any,
    y_pred: Any,
    labels: Any,
    sample_weight: Any,
    ignore: Any,
    class_axis: int | None,
) -> Tables:
    classes = None if labels is None else distinct_labels(labels)
    if class_axis is not None:
        y_true, y_pred = unnested(y_true, "y_true"), unnested(y_pred, "y_pred")
    if ignore is None:
        check_first_rows(y_true, "y_true", MAX_CLASSES)
        check_first_rows(y_pred, "y_pred", MAX_CLASSES)
    truth = read_column(y_true, "y_true", any_shape=True)
    pred = read_column(y_pred, "y_pred", any_shape=True)
    if class_axis is not None:
        truth, pred, classes = _reduce_class_axis(truth, pred, class_axis, classes)
    if classes is not None:
        check_cells(1, len(classes))
    _check_shape("y_pred", pred.shape, truth)
    weights = None
    if sample_weight is not None:
        weights = as_reals(as_array(sample_weight, "sample_weight"), "sample_weight")
        _check_shape("sample_weight", weights.shape, truth)
    if groups is not None:
        _check_shape("groups", groups.shape, truth)
        groups = _as_slices(groups)

    if ignore is None:
        tables = _tables(truth, pred, weights, groups)
    else:
        ignored = as_classes(_listed(ignore), "ignore")
        try:
            # Counting every row and dropping the ignored cells is quickest, and mostly works.
            limit = MAX_CLASSES if classes is None else len(classes) + len(ignored) + _STRAY_CLASSES
            tables = _tables(truth, pred, weights, groups, min(limit, MAX_CLASSES))
        except ValueError:
            tables = _tables(truth, *_excusing(truth, ignored, pred, weights), groups)
        tables = _without_rows(tables, ignored)
    return tables if classes is None else _in_order(tables, classes)


def _as_slices(groups: Labels) -> Labels:
    if groups.words is None and groups.keys.dtype.kind != "f":
        return groups
    keys, codes, _ = encode(groups, "groups", strict=False)
    return Labels("groups", codes.reshape(groups.shape), keys)


def _tables(
    truth: Labels,
    pred: Labels,
    weights: Array | None,
    groups: Labels | None,
    limit: int = MAX_CLASSES,
) -> Tables:
    for column in (truth, pred):
        if column.words is not None:
            check_words(column)
    if weights is not None:
        total_size(weights)
    if truth.size:
        return count_tables(truth, pred, weights, groups, limit)
    nothing = np.zeros((int(groups is None), 0, 0), sum_dtype(weights))
    keys = None if groups is None else groups.values().flatten()
    return Tables(np.empty(0, np.int64), nothing, nothing, keys)


def _excusing(
    truth: Labels, ignored: Array, pred: Labels, weights: Array | None
) -> tuple[Labels, Array | None]:
    """The predictions and weights, without whatever pads the ignored rows."""
    classes, codes, _ = encode(truth, truth.name)
    is_ignored = (positions_in(ignored, classes, "ignore and y_true") >= 0)[codes]
    if weights is not None:
        weights = np.where(is_ignored, weights.dtype.type(0), weights.ravel())
    return truth if is_ignored.all() else pred.excusing(is_ignored), weights


def _reduce_class_axis(
    truth: Labels, pred: Labels, axis: int, classes: Array | None
) -> tuple[Labels, Labels, Array]:
    shape = max(truth.shape, pred.shape, key=len)
    if abs(len(truth.shape) - len(pred.shape)) != 1 and truth.shape != pred.shape:
        raise ValueError(
            "With class_axis, y_true and y_pred must have equal shapes, or one must have one axis "
            f"more. Got {truth.shape} and {pred.shape}."
        )
    check_class_axis(axis, shape)
    if shape[axis] < 2:
        raise ValueError(
            f"class_axis has length {shape[axis]}, but needs a score for each of at least two "
            "classes. Compare a single score with a threshold instead."
        )
    if classes is None:
        classes = np.arange(shape[axis])
    if len(classes) != shape[axis]:
        raise ValueError(f"labels has {len(classes)} classes, but class_axis has {shape[axis]}.")
    truth, pred = (
        Winners(column.name, column.values(), axis, classes) if column.shape == shape else column
        for column in (truth, pred)
    )
    return truth, pred, classes


def check_class_axis(axis: int, shape: tuple[int, ...]) -> None:
    if len(shape) < 2 or not -len(shape) <= axis < len(shape):
        raise ValueError(f"class_axis={axis} is not an axis of classes in the shape {shape}.")


def _check_shape(name: str, shape: tuple[int, ...], truth: Labels) -> None:
    if shape != truth.shape and {shape, truth.shape} != {(truth.size,), (truth.size, 1)}:
        raise shapes_differ(name, shape, truth.shape)


def shapes_differ(name: str, shape: tuple[int, ...], true_shape: tuple[int, ...]) -> ValueError:
    return ValueError(
        f"{name} has shape {shape}, but y_true has shape {true_shape}: each row needs one entry in "
        "both. For one-hot rows or scores, pass class_axis."
    )


def _listed(ignore: Any) -> Any:
    if isinstance(ignore, set | frozenset):
        return list(ignore)
    return ignore if np.ndim(ignore) else [np.asarray(ignore)[()]]


def _without_rows(tables: Tables, ignored: Array) -> Tables:
    (rows,) = (positions_in(ignored, tables.classes, "ignore and y_true") >= 0).nonzero()
    tables.counts[:, rows] = tables.seen[:, rows] = 0
    used, _ = _prune.in_use(tables.seen)
    counts = rearranged(tables.counts, used)
    seen = counts if tables.seen.dtype != bool else rearranged(tables.seen, used)
    return Tables(tables.classes[used], counts, seen, tables.groups)


def _in_order(tables: Tables, classes: Array) -> Tables:
    names = "labels and the data"
    (strays,) = (positions_in(classes, tables.classes, names) < 0).nonzero()
    if len(strays):
        name = "y_true" if tables.seen[:, strays[0]].any() else "y_pred"
        raise ValueError(
            f"{name} holds the label {tables.classes[strays[0]]}, which is not among the classes "
            f"{classes}. Add it to labels, or leave out rows by their true label with ignore."
        )
    counts = rearranged(tables.counts, positions_in(tables.classes, classes, names))
    return tables._replace(classes=classes, counts=counts)
