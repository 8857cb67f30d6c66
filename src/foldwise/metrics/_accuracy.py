"""Metrics that count right and wrong rows."""

from __future__ import annotations

from math import nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foldwise._confusion import metrics
from foldwise._confusion.formulas import FN, TP
from foldwise._confusion.multilabel import Indicators
from foldwise._inputs.arrays import Array, is_array_like
from foldwise._inputs.caller import warn
from foldwise.metrics._face import boolean, dense_or_none, like_sklearn
from foldwise.metrics._label_text import documented
from foldwise.metrics._matrices import warn_of_single_label
from foldwise.metrics._targets import class_outcomes, outcomes_or_indicators

_CHECKS = {"y_true": is_array_like, "y_pred": is_array_like, "sample_weight": dense_or_none}


@documented
@like_sklearn(**_CHECKS, normalize=boolean)
def accuracy_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The share of rows in which every label is right.

    Parameters
    ----------
    $targets
    normalize : bool, default True
        Whether to divide by the number of rows, or by their total weight.
    $sample_weight

    Returns
    -------
    float
        The share of right rows or, without `normalize`, their number.

    Examples
    --------
    >>> from foldwise.metrics import accuracy_score
    >>> accuracy_score(["cat", "dog", "dog", "dog"], ["cat", "cat", "dog", "dog"])
    0.75
    """
    outcomes = _outcomes(y_true, y_pred, sample_weight)
    return _share(metrics.accuracy(outcomes)) if normalize else float(outcomes[TP].sum())


@documented
@like_sklearn(**_CHECKS, normalize=boolean)
def zero_one_loss(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The share of rows in which any label is wrong: one minus the accuracy.

    Parameters
    ----------
    $targets
    normalize : bool, default True
        Whether to divide by the number of rows, or by their total weight.
    $sample_weight

    Returns
    -------
    float
        The share of wrong rows or, without `normalize`, their number.

    Examples
    --------
    >>> from foldwise.metrics import zero_one_loss
    >>> zero_one_loss([[1, 0], [1, 1]], [[1, 0], [0, 1]])
    0.5
    """
    outcomes = _outcomes(y_true, y_pred, sample_weight)
    return _share(metrics.error_rate(outcomes)) if normalize else float(outcomes[FN].sum())


@documented
@like_sklearn(**_CHECKS)
def hamming_loss(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The share of labels that are wrong, where a multilabel row has one for each column.

    Parameters
    ----------
    $targets
    $sample_weight

    Returns
    -------
    float
        From 0 to 1. With one label in each row, it equals `zero_one_loss`.

    Examples
    --------
    >>> from foldwise.metrics import hamming_loss
    >>> hamming_loss([[1, 0], [1, 1]], [[1, 0], [0, 1]])
    0.25
    """
    return _share(metrics.error_rate(_outcomes(y_true, y_pred, sample_weight, whole_rows=False)))


@documented
@like_sklearn(sample_weight=dense_or_none, adjusted=boolean)
def balanced_accuracy_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    adjusted: bool = False,
) -> float:
    """The mean recall of the true classes, in which a rare class counts as much as a common one.

    Parameters
    ----------
    $single_label_targets
    $sample_weight
    adjusted : bool, default False
        Rescale so that guessing gives 0, and not 1 / n_classes.

    Returns
    -------
    float
        It is 1 if every row is right.

    Examples
    --------
    >>> from foldwise.metrics import balanced_accuracy_score
    >>> balanced_accuracy_score([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    outcomes = class_outcomes(y_true, y_pred, sample_weight).counts
    n_classes = outcomes.shape[1]
    if n_classes == 1:
        warn_of_single_label()
    n_true = np.count_nonzero(outcomes[TP] + outcomes[FN])
    if n_true < n_classes:
        warn("y_pred contains classes not in y_true. They are left out of the mean recall.")
    value: float = metrics.balanced_accuracy(outcomes)
    if not adjusted:
        return value
    if n_true < 2:
        warn("Balanced accuracy cannot be adjusted with one class in y_true.", RuntimeWarning)
        return nan
    return float((value - 1 / n_true) / (1 - 1 / n_true))


def _outcomes(y_true: Any, y_pred: Any, sample_weight: Any, whole_rows: bool = True) -> Array:
    counted = outcomes_or_indicators(y_true, y_pred, sample_weight, by_equality=True)
    if isinstance(counted, Indicators):
        return _as_one_class(*counted.right_and_wrong(whole_rows).tolist())
    return counted.counts


def _as_one_class(right: float, wrong: float) -> Array:
    return np.array([[right], [wrong], [0], [0]])


def _share(value: float) -> float:
    if value != value:
        raise ZeroDivisionError("Weights sum to zero, can't be normalized: check sample_weight.")
    return value
