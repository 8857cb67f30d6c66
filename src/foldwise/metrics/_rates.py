"""Precision, recall and the other rates that each class has."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from numpy.typing import ArrayLike, NDArray

from foldwise._inputs.arrays import is_array_like
from foldwise.metrics import _face
from foldwise.metrics._face import like_sklearn
from foldwise.metrics._label_text import documented
from foldwise.metrics._selection import (
    F1,
    JACCARD,
    KERNEL_AVERAGES,
    PRECISION,
    RECALL,
    SPECIFICITY,
    Selection,
    f_beta,
    select,
    support_of,
)
from foldwise.metrics._targets import outcomes_or_indicators

_CHECKS = {
    "y_true": is_array_like,
    "y_pred": is_array_like,
    "labels": _face.dense_or_none,
    "pos_label": _face.one_label,
    "average": _face.one_of(*KERNEL_AVERAGES),
    "sample_weight": _face.dense_or_none,
    "zero_division": _face.zero_division(nan=True),
}
_is_beta = _face.number(lambda beta: beta >= 0)


@documented
@like_sklearn(**_CHECKS)
def precision_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """TP / (TP + FP): the positive predictive value (PPV), or how often an alarm is right.

    Parameters
    ----------
    $targets
    $rate_options
    $zero_division

    $rate_returns

    Examples
    --------
    >>> from foldwise.metrics import precision_score
    >>> precision_score([0, 0, 1, 1], [1, 1, 1, 1])
    0.5
    """
    selection = _select(y_true, y_pred, labels, pos_label, average, sample_weight)
    return selection.rates(PRECISION, zero_division)


@documented
@like_sklearn(**_CHECKS)
def recall_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """TP / (TP + FN): sensitivity, or the share of a class's rows that were found.

    Parameters
    ----------
    $targets
    $rate_options
    $zero_division

    $rate_returns

    Examples
    --------
    >>> from foldwise.metrics import recall_score
    >>> recall_score([0, 0, 1, 1], [0, 1, 1, 1], average=None)
    array([0.5, 1. ])
    """
    selection = _select(y_true, y_pred, labels, pos_label, average, sample_weight)
    return selection.rates(RECALL, zero_division)


@documented
def specificity_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """TN / (TN + FP): the share of the other classes' rows that raised no alarm.

    Parameters
    ----------
    $targets
    $rate_options
    $zero_division

    $rate_returns

    Examples
    --------
    >>> from foldwise.metrics import specificity_score
    >>> specificity_score([0, 0, 1, 1], [0, 1, 1, 1])
    0.5
    """
    for name, value in {"average": average, "zero_division": zero_division}.items():
        if not _CHECKS[name](value):
            raise ValueError(f"{name}={value!r} is not valid: it takes what recall_score takes.")
    selection = _select(y_true, y_pred, labels, pos_label, average, sample_weight)
    return selection.rates(SPECIFICITY, zero_division)


@documented
@like_sklearn(**_CHECKS)
def f1_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """2 TP / (2 TP + FP + FN): the harmonic mean of precision and recall, or Dice coefficient.

    Parameters
    ----------
    $targets
    $rate_options
    $zero_division

    $rate_returns

    Examples
    --------
    >>> from foldwise.metrics import f1_score
    >>> f1_score([0, 0, 1, 1], [0, 1, 1, 1])
    0.8
    >>> round(f1_score(["a", "b", "c", "c"], ["a", "c", "c", "c"], average="macro"), 3)
    0.6
    """
    selection = _select(y_true, y_pred, labels, pos_label, average, sample_weight)
    return selection.rates(F1, zero_division)


@documented
@like_sklearn(**_CHECKS, beta=_is_beta)
def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """F-beta: a harmonic mean of precision and recall that favours one of them.

    Parameters
    ----------
    $targets
    beta : float
        How many times more recall matters than precision. 0 gives precision, and infinity recall.
    $rate_options
    $zero_division

    $rate_returns

    Examples
    --------
    >>> from foldwise.metrics import fbeta_score
    >>> round(fbeta_score([0, 0, 1, 1], [0, 1, 1, 1], beta=2), 3)
    0.909
    """
    selection = _select(y_true, y_pred, labels, pos_label, average, sample_weight)
    return selection.rates(f_beta(beta), zero_division)


@documented
@like_sklearn(**_CHECKS | {"zero_division": _face.zero_division(nan=False)})
def jaccard_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """TP / (TP + FP + FN): intersection over union (IoU).

    Parameters
    ----------
    $targets
    $rate_options
    zero_division : {"warn", 0, 1}, default "warn"
        The value for a class that is neither true nor predicted. "warn" gives 0 and a warning.

    $rate_returns

    Examples
    --------
    >>> from foldwise.metrics import jaccard_score
    >>> jaccard_score([0, 0, 1, 1], [0, 1, 1, 1], pos_label=0)
    0.5
    """
    selection = _select(y_true, y_pred, labels, pos_label, average, sample_weight)
    return selection.rates(JACCARD, zero_division)


@documented
@like_sklearn(
    **_CHECKS, beta=_is_beta, warn_for=lambda names: isinstance(names, list | tuple | set)
)
def precision_recall_fscore_support(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float = 1.0,
    labels: ArrayLike | None = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> tuple[Any, Any, Any, NDArray[Any] | None]:
    """Precision, recall, F-beta and the number of true rows, from one pass over the labels.

    Parameters
    ----------
    $targets
    beta : float, default 1
        How many times more recall matters than precision. 0 gives precision, and infinity recall.
    $labels
    $average
    warn_for : list, tuple or set of str
        Which of "precision", "recall" and "f-score" warn when they are undefined. By default, all.
    $sample_weight
    $zero_division

    Returns
    -------
    precision, recall, f_beta : float or ndarray
        One number each or, if `average` is None, one for each class.
    support : ndarray or None
        The true rows of each class, or None if the rates are averaged.

    Examples
    --------
    >>> from foldwise.metrics import precision_recall_fscore_support
    >>> precision, recall, f1, support = precision_recall_fscore_support([0, 1, 1], [0, 0, 1])
    >>> precision, support
    (array([0.5, 1. ]), array([1, 2]))
    """
    counted = outcomes_or_indicators(y_true, y_pred, sample_weight)
    selection = select(counted, labels, pos_label, average)
    precision, recall, f_score = (
        selection.rates(m if m.name in warn_for else m._replace(name=None), zero_division)
        for m in (PRECISION, RECALL, f_beta(beta))
    )
    support = None if average else support_of(selection, counted, sample_weight)
    return precision, recall, f_score, support


def _select(
    y_true: Any, y_pred: Any, labels: Any, pos_label: Any, average: str | None, sample_weight: Any
) -> Selection:
    return select(outcomes_or_indicators(y_true, y_pred, sample_weight), labels, pos_label, average)
