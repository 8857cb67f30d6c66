"""scikit-learn's top-k accuracy."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import UndefinedMetricWarning

from foldwise._inputs.arrays import Array
from foldwise._inputs.caller import warn
from foldwise._inputs.labels.classes import as_classes, sort_classes
from foldwise._inputs.labels.column import Labels, UnsupportedTarget
from foldwise._inputs.numeric.numbers import has_large
from foldwise._losses import Losses, Total
from foldwise._losses.amounts import as_rows, row_weights
from foldwise._losses.sums import check_finite
from foldwise.metrics._face import boolean, dense_or_none, like_sklearn
from foldwise.metrics._score_columns import (
    check_not_named,
    columns_of_classes,
    documented,
    n_classes_of,
    read_truth,
    total_if_plain,
)


@like_sklearn(
    k=lambda value: isinstance(value, int | Integral) and int(value) >= 1,
    normalize=boolean,
    sample_weight=dense_or_none,
    labels=dense_or_none,
)
@documented
def top_k_accuracy_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """The share of rows whose true class is among the `k` with the highest scores.

    Of equal scores, the later column ranks higher.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        Class labels.
    y_score : array-like of shape (n_rows, n_classes) or (n_rows,)
        A column of probabilities or logits for each class, in sorted order. Columns of a data frame
        that are named after the classes may come in any order. Two classes take only a vector, of
        the greater one's scores, which wins above 0.5 if all lie from 0 to 1 and else above 0.
    k : int, default 2
        How many classes count as predicted.
    normalize : bool, default True
        If False, give the number of such rows in place of their share.
    $sample_weight
    $labels

    Returns
    -------
    float

    Examples
    --------
    >>> from foldwise.metrics import top_k_accuracy_score
    >>> top_k_accuracy_score([0, 2], [[3, 5, 1], [3, 5, 1]], labels=[0, 1, 2])
    0.5
    """
    scores = _exactly_ranked(as_rows(y_score, "y_score"))
    weights, n_classes = row_weights(sample_weight, y_true, scores), n_classes_of(scores)
    most, total = min(k, n_classes), None
    if labels is None and n_classes > 2:
        total = total_if_plain("top_k", y_true, y_score, scores, weights, most)
    total = total or _top_k_hits(y_true, y_score, scores, weights, labels, most)
    if k >= n_classes:
        warn(
            f"'k' ({k}) greater than or equal to 'n_classes' ({n_classes}) will result in a "
            "perfect score and is therefore meaningless.",
            UndefinedMetricWarning,
        )
    return float(total.mean() if normalize else total.loss)


def _exactly_ranked(scores: Array) -> Array:
    """A table of scores, or their ranks if rounding them to float64 could tie some."""
    is_long = scores.itemsize > 8 or (scores.dtype.kind in "iu" and has_large(scores))
    if scores.ndim == 1 or not is_long:
        return scores
    check_finite(scores, "y_score")
    return np.unique(scores, return_inverse=True)[1].reshape(scores.shape)


def _top_k_hits(
    y_true: Any, y_score: Any, scores: Array, weights: Array | None, labels: Any, k: int
) -> Total:
    try:
        truth = read_truth(y_true, scores)
        if not isinstance(truth, Labels):
            raise UnsupportedTarget("multilabel-indicator", "Pass one label for each row.")
    except UnsupportedTarget as error:
        raise ValueError(
            f"y type must be 'binary' or 'multiclass', got '{error.kind}' instead. {error.detail}"
        ) from None
    classes = _top_k_classes(truth, labels, scores)
    lookup = columns_of_classes(truth, classes, y_score if scores.ndim == 2 else None)
    if lookup is not None and (lookup < 0).any():
        raise ValueError("'y_true' contains labels not in parameter 'labels'.")
    if scores.ndim == 2:
        names = "y_true", "y_score"
        return Losses("top_k", truth, scores, names, truth.base, lookup, k).total(weights)
    check_not_named(y_score, classes[:1])
    low, high = scores.min(), scores.max()
    if not np.isfinite([low, high]).all():
        check_finite(scores, "y_score")
    # A row is a hit where "is of the greater class" differs from "is predicted to be the lesser".
    is_greater = truth.rows_of(len(truth.classes) - 1) == (lookup is None or lookup[-1] == 1)
    says_lesser = scores <= (0.5 if low >= 0 and high <= 1 else 0) if k == 1 else ~is_greater
    return Losses("absolute", is_greater, says_lesser).total(weights)


def _top_k_classes(truth: Labels, labels: Any, scores: Array) -> Array:
    """The classes that the columns stand for."""
    classes = truth.classes if labels is None else as_classes(labels, "labels")
    is_binary, n_columns = max(len(truth.classes), len(classes)) <= 2, n_classes_of(scores)
    if is_binary and scores.ndim == 2:
        raise ValueError(
            f"`y_true` is binary while y_score is 2d with {n_columns} classes. If `y_true` does "
            "not contain all the labels, `labels` must be provided."
        )
    if not is_binary and scores.ndim == 1:
        raise ValueError(
            "`y_score` needs to be of shape `(n_samples, n_classes)`, since `y_true` contains "
            f"multiple classes. Got `y_score.shape={scores.shape}`."
        )
    if labels is not None:
        distinct, positions = sort_classes(classes, "labels")
        if len(distinct) != len(classes):
            raise ValueError("Parameter 'labels' must be unique.")
        if (np.diff(positions) < 0).any():
            raise ValueError("Parameter 'labels' must be ordered.")
    if len(classes) != n_columns:
        counted = "classes in 'y_true'" if labels is None else "given labels"
        raise ValueError(
            f"Number of {counted} ({len(classes)}) not equal to the number of classes in 'y_score' "
            f"({n_columns}). labels must name the class of each column."
        )
    return classes
