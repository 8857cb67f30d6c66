"""scikit-learn's losses of a classifier's probabilities."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from foldwise._inputs.arrays import Array
from foldwise._inputs.caller import warn
from foldwise._inputs.containers import column_names
from foldwise._inputs.labels.classes import as_classes, position_of, sort_classes
from foldwise._inputs.labels.column import Labels
from foldwise._losses import Losses, Total
from foldwise._losses.amounts import as_rows, row_weights
from foldwise._losses.sums import Loss
from foldwise.metrics._face import boolean, dense, dense_or_none, like_sklearn, one_label, one_of
from foldwise.metrics._score_columns import (
    PROBABILITY_NAMES,
    check_not_named,
    columns_of_classes,
    documented,
    n_classes_of,
    read_truth,
    total_if_plain,
    total_of_indicators,
    warn_unless_normalised,
)

_is_auto = one_of("auto")


@like_sklearn(
    y_proba=dense_or_none,
    normalize=boolean,
    sample_weight=dense_or_none,
    labels=dense_or_none,
    y_pred=lambda value: isinstance(value, str) or dense(value),
)
@documented
def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike | None = None,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    y_pred: ArrayLike | str = "deprecated",
) -> float:
    """The mean of minus the natural logarithm of each row's probability for its true class.

    This is also called cross-entropy. Probabilities are clipped one machine epsilon of their dtype
    away from 0 and 1, so a certain mistake costs 36 in float64 and 16 in float32.

    Parameters
    ----------
    $probabilities
        A vector holds the probabilities of the greater of two classes.
    normalize : bool, default True
        If False, give the sum in place of the mean.
    $sample_weight
    $labels
    y_pred : array-like, optional
        The earlier name of `y_proba`, which gives a FutureWarning as in scikit-learn 1.9.

    Returns
    -------
    float

    Examples
    --------
    >>> from foldwise.metrics import log_loss
    >>> round(log_loss(["cat", "dog"], [[0.5, 0.5], [0.0, 1.0]]), 4)
    0.3466
    """
    if not (isinstance(y_pred, str) and y_pred == "deprecated"):
        if y_proba is not None:
            raise ValueError(
                "Cannot use both `y_pred` and `y_proba`. `y_pred` is deprecated, "
                "use `y_proba` instead."
            )
        warn(
            "`y_pred` was renamed to `y_proba` in version 1.9 and will be removed in 1.11. Use "
            "`y_proba` instead.",
            FutureWarning,
        )
        y_proba = y_pred
    if y_proba is None:
        raise ValueError("log_loss needs y_proba, the predicted probabilities.")
    total = _by_class("log", y_true, y_proba, as_rows(y_proba, "y_proba"), sample_weight, labels)
    return float(total.mean() if normalize else total.loss)


@like_sklearn(
    sample_weight=dense_or_none,
    pos_label=one_label,
    labels=dense_or_none,
    scale_by_half=lambda value: boolean(value) or _is_auto(value),
)
@documented
def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: float | str | None = None,
    labels: ArrayLike | None = None,
    scale_by_half: bool | Literal["auto"] = "auto",
) -> float:
    """The mean squared distance between each row's probabilities and its one-hot truth.

    Parameters
    ----------
    $probabilities
        A vector holds the probabilities of `pos_label`.
    $sample_weight
    pos_label : number, bool or str, optional
        The class that a vector of probabilities is for. By default it is 1 if the labels are 0 and
        1 or -1 and 1, and the greater of other numbers. Text labels need it.
    $labels
    scale_by_half : bool or "auto", default "auto"
        Halve the result, so that it runs from 0 to 1 and not to 2. "auto" does so for two classes.

    Returns
    -------
    float

    Examples
    --------
    >>> from foldwise.metrics import brier_score_loss
    >>> brier_score_loss([0, 1], [0.5, 1.0])
    0.125
    """
    scores = as_rows(y_proba, "y_proba")
    if scores.ndim == 1:
        mean = 2 * _binary_brier(y_true, y_proba, scores, sample_weight, pos_label).mean()
    else:
        mean = _by_class("brier", y_true, y_proba, scores, sample_weight, labels).mean()
    halves = n_classes_of(scores) == 2 if isinstance(scale_by_half, str) else scale_by_half
    return float(mean / 2 if halves else mean)


def _by_class(
    loss: Loss, y_true: Any, y_proba: Any, scores: Array, sample_weight: Any, labels: Any
) -> Total:
    """The total of a loss whose probabilities stand for the sorted classes."""
    weights = row_weights(sample_weight, y_true, scores)
    total = None
    if labels is None:
        total = total_if_plain(loss, y_true, y_proba, scores, weights)
    if total is None:
        truth = read_truth(y_true, scores)
        if isinstance(truth, Labels):
            lookup = _probability_columns(truth, labels, y_proba, scores)
            total = Losses(loss, truth, scores, PROBABILITY_NAMES, truth.base, lookup).total(
                weights
            )
        elif labels is None:
            total = total_of_indicators(loss, truth, scores, weights, y_true, y_proba)
        else:
            raise ValueError("labels cannot be given when y_true is an indicator matrix.")
    warn_unless_normalised(total)
    return total


def _probability_columns(truth: Labels, labels: Any, y_proba: Any, scores: Array) -> Array | None:
    classes, n_columns = truth.classes, n_classes_of(scores)
    if labels is None and len(classes) == 1:
        raise ValueError(
            f"y_true contains only one label ({classes[0]}). Please provide the list of all "
            "expected class labels explicitly through the labels argument."
        )
    if labels is None and len(classes) != n_columns:
        raise ValueError(
            f"y_true and y_prob contain different number of classes: {len(classes)} vs "
            f"{n_columns}. Please provide the true labels explicitly through the labels argument. "
            f"Classes found in y_true: {classes}"
        )
    if labels is not None:
        given = as_classes(labels, "labels")
        classes, positions = sort_classes(given, "labels")
        is_sorted = np.array_equal(positions, np.arange(len(given)))
        if not is_sorted and column_names(y_proba) != given.tolist():
            warn(
                f"Labels passed were {labels}. But this function assumes labels are ordered "
                f"lexicographically. Pass the ordered labels={classes.tolist()} and ensure that "
                "the columns of y_prob correspond to this ordering.",
                UserWarning,
            )
    fits = scores.ndim == 2 and len(classes) == n_columns
    lookup = columns_of_classes(truth, classes, y_proba if fits else None)
    if lookup is not None and (lookup < 0).any():
        raise ValueError(
            f"y_true contains values {set(truth.classes[lookup < 0].tolist())} not belonging to "
            f"the passed labels {labels}."
        )
    if len(classes) < 2:
        raise ValueError(f"The labels array needs to contain at least two labels, got {classes}.")
    if len(classes) != n_columns:
        raise ValueError(
            "The number of classes in labels is different from that in y_prob. Classes found in "
            f"labels: {classes}"
        )
    if scores.ndim == 1:
        check_not_named(y_proba, classes[:1])
    return lookup


def _binary_brier(
    y_true: Any, y_proba: Any, scores: Array, sample_weight: Any, pos_label: Any
) -> Total:
    weights = row_weights(sample_weight, y_true, scores)
    total = (
        total_if_plain("brier", y_true, y_proba, scores, weights)
        if pos_label in (None, 1)
        else None
    )
    if total is not None:
        return total
    truth = read_truth(y_true, scores)
    if not isinstance(truth, Labels) or len(classes := truth.classes) > 2:
        kind = "multiclass" if isinstance(truth, Labels) else "multilabel-indicator"
        raise ValueError(
            f"The type of the target inferred from y_true is {kind} but should be binary according "
            "to the shape of y_prob."
        )
    if pos_label is not None:
        positive = position_of(classes, pos_label)
    elif isinstance(classes[0], str):
        raise ValueError(
            f"y_true takes value in {{{', '.join(map(repr, classes.tolist()))}}} and pos_label is "
            "not specified: either make y_true take value in {0, 1} or {-1, 1} or pass pos_label "
            "explicitly."
        )
    else:
        positive = -1 if classes.tolist() in ([0], [-1]) else len(classes) - 1
    if positive < 0 and len(classes) == 2:
        raise ValueError(
            f"pos_label={pos_label!r} is not a valid label. It should be one of {classes.tolist()}."
        )
    is_positive = np.arange(len(classes)) == positive
    check_not_named(y_proba, classes[~is_positive])
    lookup = is_positive.astype(np.int32)
    return Losses("brier", truth, scores, PROBABILITY_NAMES, truth.base, lookup).total(weights)
