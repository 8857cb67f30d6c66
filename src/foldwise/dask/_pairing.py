"""Checks the shapes of the inputs of a count, and says along which axes their chunks pair."""

from math import isnan
from typing import Any

import numpy as np
from dask.base import is_dask_collection

from foldwise._confusion.targets import shapes_differ
from foldwise._inputs.labels.winners import check_class_axis
from foldwise.dask._chunks import Collection, Input, is_frame, shape_of

# Docstring text for the functions that count.
PAIRING = """
    Rows pair by position, never by index. Chunks may be empty and, if their lengths are known, be
    cut differently in each input. After a merge, sort, shuffle or other step that reorders rows,
    the inputs must be columns of one data frame, or come from one that has been persisted since.
"""
GROUPS = """
    groups : Dask array, series or data frame
        The slice of each label, or of each item of their first axis, such as an image. With several
        columns, each combination that occurs is a slice.
"""


def check_not_lazy(**options: Any) -> None:
    for name, value in options.items():
        if is_dask_collection(value):
            raise TypeError(f"{name} must be in memory. Pass {name}.compute().")


def paired(
    targets: dict[str, Collection],
    sample_weight: Collection | None,
    groups: Collection | None,
    class_axis: int | None = None,
) -> list[Input]:
    """`targets` holds `y_true` and then the model's output, under the name of its parameter."""
    named = targets | ({} if sample_weight is None else {"sample_weight": sample_weight})
    shapes = {name: shape_of(data, name) for name, data in named.items()}
    axes = {name: list(range(len(shape))) for name, shape in shapes.items()}
    if class_axis is not None:
        for name in _with_class_axis(targets, class_axis):
            del axes[name][class_axis]
    row_shapes = {name: [shapes[name][axis] for axis in axes[name]] for name in named}
    for name in named:
        if not _may_match(row_shapes[name], row_shapes["y_true"]):
            raise shapes_differ(name, shapes[name], shapes["y_true"])

    if groups is not None:
        named["groups"], shape = groups, shape_of(groups, "groups")
        is_by_label = _may_match(list(shape), row_shapes["y_true"])
        if not is_by_label and not _may_match([shape[0]], row_shapes["y_true"][:1]):
            raise shapes_differ("groups", shape, shapes["y_true"])
        axes["groups"] = list(range(len(shape))) if is_by_label else [0]
    n_axes = min(1 if is_frame(data) else len(axes[name]) for name, data in named.items())
    return [Input(name, data, tuple(axes[name][:n_axes])) for name, data in named.items()]


def _with_class_axis(targets: dict[str, Collection], class_axis: int) -> list[str]:
    """The names of the inputs that have the class axis among the axes that Dask knows of."""
    shapes = {name: shape_of(data, name) for name, data in targets.items()}
    widest = max(shapes.values(), key=len)
    holds_lists = len(widest) == 1 and any(data.dtype.kind == "O" for data in targets.values())
    if holds_lists:  # A column may hold a list of scores in each row.
        widest = (*widest, np.nan)
    check_class_axis(class_axis, widest)
    names = [name for name, shape in shapes.items() if len(shape) == len(widest)]
    if class_axis % len(widest) != 1 and (holds_lists or any(is_frame(targets[n]) for n in names)):
        raise ValueError("In a data frame or a column of lists, class_axis must be 1, the columns.")
    return names


def _may_match(left: list[Any], right: list[Any]) -> bool:
    if {len(left), len(right)} == {1, 2}:  # A vector matches a column.
        left, right = [*left, 1][:2], [*right, 1][:2]
    return len(left) == len(right) and all(
        a == b or isnan(a + b) for a, b in zip(left, right, strict=True)
    )
