"""The two public calls."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from foldwise._public import shared_text
from foldwise._uncertainty.comparison import Comparison
from foldwise._uncertainty.sample import Sample

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_documented = shared_text(
    metric="""
        metric : str
            The name of a metric of `ConfusionMatrix`, such as "accuracy" or "f1", which takes
            labels. Or "roc_auc", "average_precision", "log_loss" or "brier", which take scores. Or
            "mse", "rmse", "mae" or "r2", which take amounts.
        y_true : array-like of shape (rows,) or (rows, columns)
            The true labels or amounts. Several columns are a multilabel target, or several outputs.
    """,
    options="""
        groups : array-like of shape (rows,), optional
            What each row belongs to, such as a patient or a session. Groups must be independent of
            each other, but the rows within one need not be. By default all rows are independent.
        sample_weight : array-like of shape (rows,), optional
            Sampling weights: how much of the population each row stands for. Only their ratios
            matter, so they are not numbers of repeated rows.
        level : float, default=0.95
            How often the bounds should hold the true value.
        label : optional
            The class that a rate is about, or that scores are for. A vector of scores needs it
            unless the labels are 0 and 1, or -1 and 1. For a multilabel target it is a column's
            position.
        average : {"macro", "weighted", "micro"}, optional
            How to average a rate over the classes. With neither this nor `label`, a rate has an
            entry for each class, in the order that `confusion` gives them. The areas of a table of
            scores set each class against the rest. They take "macro", which is their default, or
            "weighted".
    """,
    raises="""
        ValueError
            If the classes or groups are too few for an honest answer. The message names them, and
            what would work. An answer with an entry for each class holds NaN instead.
    """,
)


@_documented
def interval(
    metric: str,
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    level: float = 0.95,
    label: Any = None,
    average: str | None = None,
) -> tuple[Any, Any]:
    """Bounds for the value that a metric would have on unlimited data from the same source.

    They describe the model as it is, and not how another training run would turn out. Nothing is
    drawn at random, so the same call gives the same bounds.

    Parameters
    ----------
    $metric
    y_pred : array-like
        The model's labels, scores or amounts, as the metric needs. Scores are a vector for one
        class, or a table with a column for each class in sorted order.
    $options

    Returns
    -------
    low, high : float or ndarray
        The bounds, each shaped like the metric.

    Raises
    ------
    $raises

    Examples
    --------
    Four of twenty patients account for all the errors, so 200 rows say less than they seem to.

    >>> import numpy as np
    >>> import foldwise as fw
    >>> patients, truth = np.arange(200) // 10, np.arange(200) % 2
    >>> pred = np.where(patients < 4, 1 - truth, truth)
    >>> np.round(fw.interval("accuracy", truth, pred), 2)
    array([0.74, 0.85])
    >>> np.round(fw.interval("accuracy", truth, pred, groups=patients), 2)
    array([0.52, 0.96])
    """
    return Sample(y_true, groups, sample_weight).interval(metric, y_pred, label, average, level)


@_documented
def compare(
    metric: str,
    y_true: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    level: float = 0.95,
    label: Any = None,
    average: str | None = None,
) -> Comparison:
    """Find out which of two models is better, from their predictions for the same rows.

    The models are compared row by row, which is far more telling than whether their intervals
    overlap. For independent rows of equal weight, the p-value is DeLong's for "roc_auc" and
    McNemar's mid-p for "accuracy".

    Parameters
    ----------
    $metric
    first, second : array-like
        Each model's labels, scores or amounts, as the metric needs. Scores are a vector for one
        class, or a table with a column for each class in sorted order.
    $options

    Returns
    -------
    Comparison
        Both values, the bounds of their difference, and its p-value.

    Raises
    ------
    $raises

    Examples
    --------
    >>> import foldwise as fw
    >>> truth = ["spam"] * 100
    >>> old = ["ham"] * 7 + ["spam"] * 93
    >>> new = ["spam"] * 99 + ["ham"]
    >>> fw.compare("accuracy", truth, old, new)  # doctest: +NORMALIZE_WHITESPACE
    The second model is better: its accuracy is 0.99 against 0.93, and its true lead is likely
    between 0.0028 and 0.12 (95% confidence, p = 0.039).
    """
    sample = Sample(y_true, groups, sample_weight)
    return sample.compare(metric, first, second, label, average, level)
