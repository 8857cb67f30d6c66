"""Checks the classes and counts that a user gives, and copies them."""

from collections.abc import Iterable
from enum import Enum
from typing import Any

import numpy as np

from foldwise._confusion.base import Traits, check_total
from foldwise._confusion.orders import order_of
from foldwise._inputs.arrays import Array, as_array, unboxed
from foldwise._inputs.containers import column_names, row_names
from foldwise._inputs.labels.classes import as_classes, positions_in
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.labels.names import check_names, contradict, contradiction


def distinct_labels(labels: Any) -> Array:
    """A copy of the user's list of classes, in which none may repeat."""
    classes = np.array(as_classes(labels, "labels"))
    if classes.dtype.kind in "biuU" and len(set(classes.tolist())) == len(classes):
        return classes  # Other kinds may hold a fraction or a gap, which `encode` refuses.
    found = encode(classes, "labels")
    if len(found.classes) < len(classes):
        raise ValueError(f"labels lists {found.classes[found.counts.argmax()]} more than once.")
    return classes


def ignored_labels(ignore: Any) -> Array:
    """The labels in `ignore`, which is one label or any iterable of them."""
    if hasattr(ignore, "__array__"):  # NumPy's scalars and tensors too, which may have no axis.
        listed = ignore if np.ndim(ignore) else np.reshape(as_array(ignore, "ignore"), 1)
    else:
        is_one = isinstance(ignore, str | bytes | Enum) or not isinstance(ignore, Iterable)
        listed = [_as_label(item) for item in ([ignore] if is_one else ignore)]
    return np.array(as_classes(listed, "ignore"))


def _as_label(item: Any) -> Any:
    """A member of an enum that cannot be sorted is never a label, so it stands for its value."""
    return item.value if isinstance(item, Enum) and item.__lt__(item) is NotImplemented else item  # type: ignore[operator]


def ignored_codes(classes: Array, ignored: Array) -> tuple[int, ...]:
    """The positions of the ignored ones among `classes`."""
    if ignored.dtype.kind == "O" and classes.dtype.kind != "O" and classes.size:
        for label in ignored:
            if isinstance(label, Enum) and label != label.value:
                raise ValueError(f"ignore holds {label}, but the labels are plain. Pass its value.")
    return tuple(np.flatnonzero(positions_in(ignored, classes, "ignore and y_true") >= 0).tolist())


def checked(
    counts: Any, labels: Any, weighted: bool, ignore: Any, leading: tuple[int, ...] = ()
) -> tuple[Array, Array, bool, Traits]:
    """A constructor's arguments as counts, classes, whether they are weighted, and traits."""
    classes = distinct_labels(labels)
    shape = *leading, len(classes), len(classes)
    given = unboxed(as_array(counts, "counts"))
    if given.shape != shape:
        raise ValueError(f"counts must have shape {shape} to match the labels, got {given.shape}.")
    if given.dtype.kind not in "biuf" or not np.isfinite(given).all():
        raise ValueError("counts must hold finite numbers.")
    if not weighted and (given < 0).any():
        raise ValueError("counts must not be negative, unless they are sums of weights.")
    is_fractional = given.dtype.kind == "f" and (weighted or bool((given % 1).any()))
    if not is_fractional:
        check_total(given)
    frames = counts if leading and isinstance(counts, list | tuple) else [counts]
    for frame in frames:
        _check_cross_tabulation(frame, classes)
    ignored = () if ignore is None else ignored_codes(classes, ignored_labels(ignore))
    if given[..., list(ignored), :].any():
        raise ValueError("counts must have no true rows for a label in ignore.")
    own = np.array(given, np.float64 if is_fractional else np.int64, order="C")
    return own, classes, bool(weighted) or is_fractional, Traits(ignored, order_of(labels))


def _check_cross_tabulation(frame: Any, classes: Array) -> None:
    columns = column_names(frame)
    if columns is None:
        return
    rows = row_names(frame)
    # A class that is only true and another that is only predicted also give a square frame.
    if rows is not None and contradict(columns, rows):
        raise contradiction(columns, rows, "The columns of counts", "its rows")
    check_names(rows, list(classes), "The rows of counts", "labels")
    check_names(columns, list(classes), "The columns of counts", "labels")
