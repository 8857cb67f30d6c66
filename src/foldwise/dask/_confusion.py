"""A confusion matrix for each chunk, added up."""

from copy import deepcopy
from functools import partial
from math import isnan
from typing import Any

from dask.base import is_dask_collection
from dask.delayed import Delayed

from foldwise._confusion import build
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise.dask._chunks import Collection, Input, is_frame, map_chunks, merge_chunks, shape_of


def confusion(
    y_true: Collection,
    y_pred: Collection,
    *,
    labels: Any = None,
    sample_weight: Collection | None = None,
    ignore: Any = None,
    class_axis: int | None = None,
) -> Delayed:
    """`foldwise.confusion` of Dask collections, as a Delayed `ConfusionMatrix`.

    Rows are paired by position. Chunks may be empty, hold different classes and, if their lengths
    are known, be cut differently in each input.

    Parameters
    ----------
    y_true, y_pred, sample_weight
        Dask arrays, series or data frames.
    labels, ignore, class_axis
        As in `foldwise.confusion`, and in memory.
    """
    for name, value in ("labels", labels), ("ignore", ignore):
        if is_dask_collection(value):
            raise TypeError(f"{name} must be in memory. Pass {name}.compute().")
    nothing = build.confusion([], [], labels=labels, ignore=ignore)  # Refuses bad ones now.
    options = {
        "labels": None if labels is None else nothing.labels,
        "ignore": deepcopy(ignore),
        "class_axis": class_axis,
    }
    named = {"y_true": y_true, "y_pred": y_pred}
    if sample_weight is not None:
        named["sample_weight"] = sample_weight
    matrices = map_chunks("confusion", partial(_count, options), _paired(named, class_axis))
    return merge_chunks(matrices, sum)


def _count(options: dict[str, Any], place: object, shared: None, **chunks: Any) -> ConfusionMatrix:
    return build.confusion(**chunks, **options)


def _paired(named: dict[str, Collection], class_axis: int | None) -> list[Input]:
    shapes = {name: shape_of(data, name) for name, data in named.items()}
    axes = {name: list(range(len(shape))) for name, shape in shapes.items()}
    if class_axis is not None:
        widest = max(shapes["y_true"], shapes["y_pred"], key=len)
        build.check_class_axis(class_axis, widest)
        for name in "y_true", "y_pred":
            if len(shapes[name]) == len(widest):
                del axes[name][class_axis]
            if is_frame(named[name]) and axes[name] != [0]:
                raise ValueError(f"{name} is a data frame, so class_axis must be 1, its columns.")

    label_shapes = {name: [shapes[name][axis] for axis in axes[name]] for name in named}
    for name in named:
        if not _may_match(label_shapes[name], label_shapes["y_true"]):
            raise build.shapes_differ(name, shapes[name], shapes["y_true"])
    n_axes = min(1 if is_frame(data) else len(axes[name]) for name, data in named.items())
    return [Input(name, data, tuple(axes[name][:n_axes])) for name, data in named.items()]


def _may_match(left: list[Any], right: list[Any]) -> bool:
    if {len(left), len(right)} == {1, 2}:  # A vector matches a column.
        left, right = [*left, 1][:2], [*right, 1][:2]
    return len(left) == len(right) and all(
        a == b or isnan(a + b) for a, b in zip(left, right, strict=True)
    )
