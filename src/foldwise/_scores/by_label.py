"""Score counts from a column of scores for each class or label, each against the rest."""

from __future__ import annotations

from functools import partial
from operator import iadd
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foldwise._confusion.given import distinct_labels
from foldwise._confusion.immutable import same_items
from foldwise._confusion.keys import Keys
from foldwise._confusion.orders import Order, order_of, sorting
from foldwise._inputs.arrays import Array, is_sparse, unnested
from foldwise._inputs.containers import column_names
from foldwise._inputs.labels.classes import positions_in
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.indicators import as_indicator
from foldwise._inputs.labels.names import Names, are_default
from foldwise._inputs.labels.truth import are_self_explanatory
from foldwise._inputs.numeric.scores import check_finite
from foldwise._scores.base import Traits, checked_size
from foldwise._scores.build import documented
from foldwise._scores.merging import side_by_side
from foldwise._scores.rows import (
    Source,
    by_name,
    cells,
    marked_rows,
    mask_of,
    read_labels,
    read_numbers,
    read_weights,
)
from foldwise._scores.tiers import Tiers
from foldwise._scores.values import ScoreStack
from foldwise._threads import reduce_chunks, threads
from foldwise._tuning.scores import COLUMN_BY_COLUMN_ROWS, SORT_GRAIN


@documented
def score_counts_by_label(
    y_true: Any,
    y_score: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    ignore: Any = None,
    max_size: int | None = None,
    class_axis: int = -1,
) -> ScoreStack:
    """The `score_counts` of each class against the rest, or of each label of a multilabel target.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        A class for each row. Or one-hot or multilabel rows of 0 and 1, in the shape of `y_score`.
    y_score : array-like of shape (n_rows, n_labels)
        A column for each class or label. With more axes, such as those of images, each item along
        the others is a row. Columns of a data frame that are named after the classes, or after
        the columns of `y_true`, are taken by name.
    labels : array-like of shape (n_labels,), optional
        What each column stands for. By default, the sorted classes if there is one for each
        column, and otherwise the columns' names or numbers. Pass it if a batch may lack a class.
        Ordered categories that are not in sorted order need it, or named columns.
    $options
    class_axis : int, default -1
        The axis of `y_score` that holds its columns.

    Returns
    -------
    ScoreStack
        Its keys are the classes or labels, and its own labels are False and True. The mean of a
        metric is its macro average, and `total()` gives the micro averages.

    Examples
    --------
    >>> import foldwise as fw
    >>> scores = [[0.7, 0.2, 0.1], [0.3, 0.3, 0.4], [0.2, 0.5, 0.3], [0.1, 0.4, 0.5]]
    >>> stack = fw.score_counts_by_label(["cat", "dog", "dog", "fox"], scores)
    >>> stack.keys.tolist(), stack.roc_auc()
    (['cat', 'dog', 'fox'], array([1.  , 0.75, 1.  ]))
    """
    max_size, given = checked_size(max_size), read_numbers(unnested(y_score, "y_score"), "y_score")
    if given.ndim < 2 or not -given.ndim <= class_axis < given.ndim or not given.shape[class_axis]:
        raise ValueError(
            f"y_score needs a column for each class or label on axis {class_axis}, but has shape "
            f"{given.shape}. For one score a row, use score_counts."
        )
    scores = np.moveaxis(given, class_axis, -1)
    keys = None if labels is None else distinct_labels(labels)
    if keys is not None and len(keys) != scores.shape[-1]:
        raise ValueError(f"labels has {len(keys)} items, but y_score {scores.shape[-1]} columns.")
    has_columns = given.ndim == 2 and class_axis % 2
    true_names, names = (column_names(each) if has_columns else None for each in (y_true, y_score))

    dense = y_true.toarray() if is_sparse(y_true) else unnested(y_true, "y_true")
    truth, is_counted = read_labels(dense, ignore)
    is_guess = False
    if truth.shape == given.shape:
        keys = _labels_of_columns(true_names, names, scores.shape[-1]) if keys is None else keys
        found = by_name(true_names, list(keys), "y_true", "the labels")
        present, is_kept = (
            None if marks is None else np.moveaxis(marks, class_axis, -1)[..., found]
            for marks in _indicator(truth, is_counted)
        )
    else:
        if keys is None:
            found_classes = truth.classes[is_counted]
            keys = _classes_of_columns(found_classes, order_of(y_true), names, scores.shape[-1])
        if keys is None:
            keys, is_guess = np.arange(scores.shape[-1]), 0 not in truth.classes
        present, is_kept = _one_hot(truth, is_counted, keys, scores.shape)
    assert present is not None

    found = by_name(names, list(keys), "y_score", "the labels")
    kept_scores = kept_rows = None
    if is_kept is not None:
        as_given = is_kept if isinstance(found, slice) else is_kept[..., found.argsort()]
        kept_scores = partial(cells, np.moveaxis(as_given, -1, class_axis))
        kept_rows = partial(cells, np.asarray(is_kept.any(axis=-1)))
    check_finite(given, "y_score", kept_scores)
    weights, magnitude = read_weights(sample_weight, scores.shape[:-1], kept_rows, max_size)
    tiers = _count_columns(present, scores[..., found], weights, is_kept, max_size)
    traits = Traits(True, (False,), weights is not None, max_size, columns_guessed=is_guess)
    return ScoreStack._adopt(tiers, Keys.checked(keys), traits, magnitude * len(keys), True)


def _count_columns(
    present: Array,
    scores: Array,
    weights: Array | None,
    is_kept: Array | None,
    max_size: int | None,
) -> Tiers:
    """A segment for each item of the last axis, which only `weights` lacks."""
    n_columns = scores.shape[-1]

    def source(columns: int | slice, spread_weights: Array | None) -> Source:
        kept = None if is_kept is None else partial(cells, is_kept[..., columns])
        is_positive = partial(cells, present[..., columns])
        return Source(is_positive, kept, scores[..., columns], spread_weights)

    if scores.size < COLUMN_BY_COLUMN_ROWS * n_columns:
        spread = None if weights is None else np.broadcast_to(weights[..., None], scores.shape)
        groups = np.broadcast_to(np.arange(n_columns, dtype=np.int32), scores.shape)
        as_slices = source(slice(None), spread)._replace(groups=groups, n_groups=n_columns)
        return as_slices.tiers(max_size)

    def count_some(start: int, stop: int) -> list[Tiers]:
        with threads(1):  # The columns are what threads share here.
            return [source(column, weights).tiers(max_size) for column in range(start, stop)]

    grain = 1 + SORT_GRAIN * n_columns // scores.size
    return side_by_side(reduce_chunks(count_some, iadd, n_columns, grain))


def _indicator(truth: Labels, is_counted: Array) -> tuple[Array, Array | None]:
    """Which cells of a multilabel target are present and, unless all do, which of them count."""
    values = truth.classes[is_counted]
    if not are_self_explanatory(values):
        as_indicator(values[np.newaxis], "y_true")  # It takes 0 and 255, but not 1 and 2.
    is_present = is_counted.copy()
    is_present[is_counted] = values > 0

    def marks(is_marked: Array) -> Array:
        return marked_rows(mask_of(truth, is_marked), 0, truth.size).reshape(truth.shape)

    return marks(is_present), None if is_counted.all() else marks(is_counted)


def _one_hot(
    truth: Labels, is_counted: Array, keys: Array, shape: tuple[int, ...]
) -> tuple[Array, Array | None]:
    """As `_indicator`, for a class in each row."""
    if shape[-1] < 2 or [n for n in truth.shape if n != 1] != [n for n in shape[:-1] if n != 1]:
        raise ValueError(
            f"y_true has shape {truth.shape}, and y_score has {shape[-1]} column(s) of shape "
            f"{shape[:-1]}. y_true needs a class for each row of two or more columns, or a 0 or 1 "
            "for each score. If the columns are not on the last axis, pass class_axis."
        )
    columns = positions_in(keys, truth.classes, "labels and y_true")
    if len(strays := truth.classes[is_counted & (columns < 0)]):
        raise ValueError(
            f"y_true holds the label {strays[0]}, which has no column in y_score. Add it to "
            "labels, or leave out its rows with ignore."
        )
    present = np.zeros((len(keys), truth.size), bool)  # Each column lies in one piece.
    is_kept = None
    if truth.size:
        present[columns.take(truth.codes), np.arange(truth.size)] = True
    if not is_counted.all():
        is_kept = np.broadcast_to(is_counted.take(truth.codes).reshape(*shape[:-1], 1), shape)
    return present.T.reshape(shape), is_kept


def _labels_of_columns(true_names: Names, names: Names, n_columns: int) -> Array:
    given = [each for each in (true_names, names) if each and not are_default(each)]
    return Keys.checked(list(given[0])).values if given else np.arange(n_columns)


def _classes_of_columns(classes: Array, order: Order, names: Names, n_columns: int) -> Array | None:
    """The class of each column, or None if the classes are among the columns' numbers."""
    is_named = names is not None and not are_default(names)
    if len(classes) == n_columns:
        keys = classes
    elif names and is_named and set(classes.tolist()) <= set(names):
        keys = distinct_labels(names)
    elif classes.dtype.kind in "biuf" and ((classes >= 0) & (classes < n_columns)).all():
        keys = None
    else:
        raise ValueError(
            f"y_true has {len(classes)} classes, but y_score has {n_columns} columns. Pass labels, "
            "with the class of each column, and ignore for any label that has none."
        )
    if not order:
        return keys
    by_position = np.arange(n_columns) if keys is None else keys
    declared = by_position[sorting(by_position, order, "y_true")]
    if names and is_named and set(map(str, declared)) == set(map(str, names)):
        return declared
    if not same_items(declared, by_position):
        raise ValueError(
            "y_true has ordered categories, so the columns of y_score could follow their order or, "
            "as those of predict_proba do, the sorted one. Pass labels, with each column's class."
        )
    return keys
