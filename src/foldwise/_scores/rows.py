"""Reads labels, scores and weights of any equal shape, and counts them a chunk at a time."""

from collections.abc import Callable
from math import nan, prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from foldwise._confusion.given import ignored_labels
from foldwise._inputs.arrays import (
    Array,
    as_array,
    as_array_with_gaps,
    as_reals,
    flat_rows,
    is_missing,
)
from foldwise._inputs.labels.classes import positions_in
from foldwise._inputs.labels.column import Labels, read_column
from foldwise._inputs.labels.encoding import classify
from foldwise._inputs.labels.names import check_names, reordering
from foldwise._inputs.numeric.weights import sum_dtype, total_size
from foldwise._scores.base import check_not_negative
from foldwise._scores.counting import Rows, count
from foldwise._scores.merging import Batches, within
from foldwise._scores.tiers import Tiers
from foldwise._threads import for_chunks, reduce_chunks, threads
from foldwise._tuning.scores import BOUNDED_CHUNK_ROWS, CHECK_GRAIN

# Gives a vector that marks some of the rows from `start` to `stop`, numbered in C order.
Mask: TypeAlias = Callable[[int, int], Array]


class Source(NamedTuple):
    """Checked rows that have not been copied. The arrays all have the shape of the scores."""

    is_positive: Mask
    is_kept: Mask | None
    scores: Array
    weights: Array | None
    groups: Array | None = None
    n_groups: int = 1

    def tiers(self, max_size: int | None) -> Tiers:
        size = self.scores.size
        if max_size is None or size < 2 * BOUNDED_CHUNK_ROWS:
            return self._count_rows(0, size, max_size)

        # The chunks are what threads share here, so the work on each must not start more.
        def count_chunk(start: int, stop: int) -> Batches:
            with threads(1):
                return Batches.of(self._count_rows(start, stop, max_size))

        def add(left: Batches, right: Batches) -> Batches:
            with threads(1):
                return left.plus(right, max_size)

        return reduce_chunks(count_chunk, add, size, BOUNDED_CHUNK_ROWS).total(max_size)

    def _count_rows(self, start: int, stop: int, max_size: int | None) -> Tiers:
        scores, weights, groups = (
            None if array is None else cells(array, start, stop)
            for array in (self.scores, self.weights, self.groups)
        )
        assert scores is not None
        rows = Rows(
            marked_rows(self.is_positive, start, stop), scores, weights, groups, self.n_groups
        )
        if self.is_kept is not None:
            rows = rows.where(marked_rows(self.is_kept, start, stop))
        rows = rows.with_weight()
        return within(max_size, count(rows), rows)


def cells(array: Array, start: int, stop: int) -> Array:
    return flat_rows(array, start, stop, array.ndim) if array.size else array.reshape(-1)


def read_numbers(obj: Any, name: str, kinds: str = "biufmM") -> Array:
    """Unchecked numbers. A null among floats is read as NaN, which an ignored row may hold."""
    array = as_array_with_gaps(obj, name)
    if array.dtype.kind != "O":
        return as_reals(array, name, kinds)
    items = [nan if is_missing(item) else item for item in array.flat]
    if all(isinstance(item, float | np.floating) for item in items):
        return np.array(items).reshape(array.shape)
    return as_reals(as_array(obj, name), name, kinds)


def read_labels(y_true: Any, ignore: Any) -> tuple[Labels, Array]:
    """The labels with their classes, and whether each class is kept."""
    labels = read_column(y_true, "y_true", any_shape=True)
    if not labels.size:
        return labels.with_dictionary(np.empty(0, np.int64), 0, is_exact=True), np.empty(0, bool)
    labels = classify(labels)
    if ignore is None:
        return labels, np.ones(len(labels.classes), bool)
    return labels, positions_in(ignored_labels(ignore), labels.classes, "ignore and y_true") < 0


def mask_of(labels: Labels, is_marked: Array) -> Mask:
    """The rows of the marked classes."""
    is_inverted = 2 * np.count_nonzero(is_marked) > len(is_marked)
    (codes,) = (is_marked != is_inverted).nonzero()

    def mask(start: int, stop: int) -> Array:
        if not len(codes):
            return np.full(stop - start, is_inverted)
        entries = labels.block(start, stop)
        if len(codes) > 1:
            return is_marked.take(entries.astype(np.intp) - labels.base)
        compare = np.not_equal if is_inverted else np.equal
        return np.asarray(compare(entries, entries.dtype.type(labels.base + int(codes[0]))))

    return mask


def read_weights(
    sample_weight: Any, shape: tuple[int, ...], is_kept: Mask | None, max_size: int | None
) -> tuple[Array | None, float]:
    """The weights in the labels' shape, and a bound on any sum of them. A batch's may all be 0."""
    if sample_weight is None:
        return None, float(prod(shape))
    weights = read_numbers(sample_weight, "sample_weight", "biuf")
    weights = in_shape(weights, "sample_weight", shape)
    if is_kept is not None:  # Whatever pads the ignored rows is not checked.
        is_counted = marked_rows(is_kept, 0, weights.size).reshape(shape)
        weights = np.where(is_counted, weights, sum_dtype(weights)(0))
    magnitude = total_size(weights)
    if max_size is not None:
        check_not_negative(weights)
    return weights, magnitude


def in_shape(array: Array, name: str, shape: tuple[int, ...], advice: str = "") -> Array:
    """`array` in the labels' shape, from which only axes of length one may set it apart."""
    if array.ndim == 0 or array.squeeze().shape != tuple(n for n in shape if n != 1):
        cause = "Found input variables with inconsistent numbers of samples: "
        raise ValueError(
            f"{cause * (array.shape[:1] != shape[:1])}{name} has shape {array.shape}, but "
            f"y_true has shape {shape}, and each label needs one entry in both.{advice}"
        )
    return array.reshape(shape)


def by_name(names: list[Any] | None, wanted: list[Any], name: str, other: str) -> Array | slice:
    """An index that puts columns with these names in the wanted order, or an error if none can."""
    found = reordering(names, wanted)
    if found is None:
        check_names(names, wanted, f"The columns of {name}", other)
    return slice(None) if found is None else found


def marked_rows(mask: Mask, start: int, stop: int) -> Array:
    """`mask(start, stop)`, on threads."""
    if stop - start < 2 * CHECK_GRAIN:
        return mask(start, stop)
    marks = np.empty(stop - start, bool)
    for_chunks(
        lambda a, b: np.copyto(marks[a:b], mask(start + a, start + b)), len(marks), CHECK_GRAIN
    )
    return marks
