"""Score counts from labels and scores, for all the rows or for each slice of them."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foldwise._confusion.groups import read_groups
from foldwise._inputs.arrays import Array, exact_array
from foldwise._inputs.containers import column_names
from foldwise._inputs.labels.classes import check_comparable
from foldwise._inputs.labels.truth import positive_code
from foldwise._inputs.numeric.scores import check_finite
from foldwise._public import shared_text
from foldwise._scores.base import Traits, checked_size
from foldwise._scores.rows import (
    Source,
    by_name,
    in_shape,
    mask_of,
    read_labels,
    read_numbers,
    read_weights,
)
from foldwise._scores.values import ScoreCounts, ScoreStack

documented = shared_text(
    rows="""
    y_true : array-like
        Labels of any shape: a vector, masks or a grid of tokens. There are two classes, or more if
        `pos_label` picks one to set against the rest. A batch may have one class, or no rows.
    y_score : array-like
        A finite number for each label, higher for the positive class. They are ranked in their own
        dtype. Losses and calibration need probabilities, and everything else also takes logits.
    pos_label : optional
        The positive class. It is 1 by default if the labels are 0 and 1, or -1 and 1.
    """,
    options="""
    sample_weight : array-like, optional
        What each row counts for, in place of one. A row of weight zero leaves no score.
    ignore : label or iterable of labels, optional
        Rows with such a true label are left out, whatever their scores and weights.
    max_size : int, optional
        Keep at most this many scores, for each key of a stack, by merging neighbours. Memory then
        stays fixed, and the result still does not depend on how the rows were cut into batches.
        An answer that the merging could have moved by more than 0.001 is refused. 2**18 suits
        most models. By default nothing is merged, and every answer is exact.
    """,
)


@documented
def score_counts(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
    ignore: Any = None,
    max_size: int | None = None,
) -> ScoreCounts:
    """Count the positive and the negative rows at each distinct score.

    Parameters
    ----------
    $rows
    $options

    Returns
    -------
    ScoreCounts
        It gives areas, losses, calibration, thresholds and plots, and adds up over batches.

    Examples
    --------
    >>> import foldwise as fw
    >>> batches = [([0, 0, 1], [0.1, 0.6, 0.4]), ([1, 1], [0.8, 0.9]), ([0], [0.2])]
    >>> sum(fw.score_counts(y, scores) for y, scores in batches)
    Score counts (scores: 6, positive: 1)
    rows  positives  ROC AUC  average precision  log loss  Brier
       6          3    0.889              0.917     0.415  0.137
    """
    source, traits, magnitude = _read(y_true, y_score, pos_label, sample_weight, ignore, max_size)
    return ScoreCounts._adopt(source.tiers(traits.max_size), traits, magnitude)


@documented
def score_counts_by(
    groups: Any,
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
    ignore: Any = None,
    max_size: int | None = None,
) -> ScoreStack:
    """The `score_counts` of each distinct value of `groups`, from one sort of all the rows.

    Parameters
    ----------
    groups : array-like or data frame
        A value for each label, or for each item of the labels' first axis, such as an id for each
        image. Several columns give keys that are tuples.
    $rows
    $options

    Returns
    -------
    ScoreStack
        Its keys are the distinct groups, sorted.

    Examples
    --------
    >>> import foldwise as fw
    >>> country = ["fr", "fr", "fr", "jp", "jp", "us"]
    >>> stack = fw.score_counts_by(country, [0, 1, 0, 0, 1, 1], [0.2, 0.4, 0.6, 0.1, 0.8, 0.9])
    >>> stack.roc_auc()
    array([0.5, 1. , nan])
    """
    source, traits, magnitude = _read(y_true, y_score, pos_label, sample_weight, ignore, max_size)
    keys, codes = read_groups(groups, source.scores.shape).encoded()
    tiers = source._replace(groups=codes, n_groups=len(keys)).tiers(traits.max_size)
    return ScoreStack._adopt(tiers, keys, traits, magnitude)


def _read(
    y_true: Any, y_score: Any, pos_label: Any, sample_weight: Any, ignore: Any, max_size: Any
) -> tuple[Source, Traits, float]:
    """The rows, what else is known of them, and a bound on any sum of their weights."""
    max_size = checked_size(max_size)
    labels, is_counted = read_labels(y_true, ignore)
    scores = read_numbers(y_score, "y_score")
    advice = (
        " For two classes, pass the positive one's scores, such as predict_proba(X)[:, 1]. For a "
        "column of scores for each class, use score_counts_by_label."
    )
    scores = in_shape(scores, "y_score", labels.shape, advice * (scores.ndim > len(labels.shape)))
    if scores.shape[1:2] > (1,) and (wanted := column_names(y_true)):
        scores = scores[:, by_name(column_names(y_score), wanted, "y_score", "those of y_true")]
    is_kept = None if is_counted.all() else mask_of(labels, is_counted)
    check_finite(scores, "y_score", is_kept)
    weights, magnitude = read_weights(sample_weight, labels.shape, is_kept, max_size)

    is_positive = np.zeros(len(is_counted), bool)
    classes = labels.classes[is_counted]
    code = positive_code(classes, pos_label)
    if code is not None:
        is_positive[np.flatnonzero(is_counted)[code]] = True
    others = _plain(labels.classes[is_counted & ~is_positive][:2])
    positive = _positive_label(classes, code, pos_label)
    if ignore is not None and code is None and pos_label is not None:
        _check_not_ignored(labels.classes, pos_label)
    if (names := column_names(y_score)) and len(names) == 1 and isinstance(names[0], str):
        _check_not_named_negative(names[0], others)
    given, seen = pos_label is not None, code is not None
    traits = Traits(positive, others, weights is not None, max_size, True, given, seen)
    return Source(mask_of(labels, is_positive), is_kept, scores, weights), traits, magnitude


def _check_not_named_negative(name: str, others: tuple[Any, ...]) -> None:
    if name in others:
        raise ValueError(
            f"The only column of y_score is named {name!r}, which is not the positive class. Pass "
            "that class's column or, to go by position, an array."
        )


def _check_not_ignored(classes: Array, pos_label: Any) -> None:
    if positive_code(classes, pos_label) is not None:
        raise ValueError(f"pos_label={pos_label!r} is in ignore, so no row would be positive.")


def _positive_label(classes: Array, code: int | None, pos_label: Any) -> Any:
    """The positive label as `y_true` has it, or would have it if this batch did not lack it."""
    if code is not None:
        return _plain(classes[code : code + 1])[0]
    if pos_label is None:
        return _plain(np.ones(1, classes.dtype))[0] if len(classes) else None
    if np.ndim(pos_label):
        raise ValueError(f"pos_label must be one label, got {pos_label!r}.")
    given = exact_array([pos_label])
    if classes.dtype.kind in "mM" and given.dtype.kind in "UO":
        given = given.astype(classes.dtype.kind)
    check_comparable([classes, given], "pos_label and y_true")
    return _plain(given)[0]


def _plain(labels: Array) -> tuple[Any, ...]:
    """As Python's own values, which dates cannot become without losing their finest units."""
    return tuple(labels if labels.dtype.kind in "mM" else labels.tolist())
