"""scikit-learn's curves over the thresholds of a binary classifier."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import UndefinedMetricWarning

from foldwise._compat.private import deprecate_positional_args
from foldwise._inputs.caller import warn
from foldwise._inputs.labels.truth import positive_rows
from foldwise._public import shared_text
from foldwise._scores import curves
from foldwise._scores.counting import Rows, Sweep, sweep
from foldwise._scores.thresholds import read_binary
from foldwise.metrics._face import boolean, dense_or_none, like_sklearn, one_label

_curve = like_sklearn(pos_label=one_label, sample_weight=dense_or_none, drop_intermediate=boolean)
_documented = shared_text(
    rows="""
    y_true : array-like of shape (n_rows,)
        Two classes, or more if `pos_label` picks one to set against the rest.
    y_score : array-like of shape (n_rows,)
        Finite numbers, higher for the positive class. They are ranked in their own dtype.
    pos_label : number, bool or str, optional
        The positive class. It is 1 by default if the labels are 0 and 1, or -1 and 1.
    sample_weight : array-like of shape (n_rows,), optional
        What each row counts for. A row of weight zero gives no threshold.
    """
)


@deprecate_positional_args(version="1.11")  # type: ignore[untyped-decorator]
@like_sklearn(pos_label=one_label, sample_weight=dense_or_none)
@_documented
def confusion_matrix_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Count the four outcomes of predicting positive where `y_score >= threshold`.

    Parameters
    ----------
    $rows

    Returns
    -------
    tns, fps, fns, tps : float64 arrays of shape (n_thresholds,)
        True negatives, false positives, false negatives and true positives.
    thresholds : array of shape (n_thresholds,)
        The distinct scores, highest first.

    See Also
    --------
    foldwise.confusion_at_thresholds : The same counts, with every metric as a method.

    Examples
    --------
    >>> from foldwise.metrics import confusion_matrix_at_thresholds
    >>> tns, fps, fns, tps, thresholds = confusion_matrix_at_thresholds([0, 1, 1], [0.5, 0.4, 0.9])
    >>> fps, tps, thresholds
    (array([0., 1., 1.]), array([1., 1., 2.]), array([0.9, 0.5, 0.4]))
    """
    counts, _ = _sweep(y_true, y_score, pos_label, sample_weight)
    return *counts.outcomes(0, len(counts.thresholds)), counts.thresholds


@_curve
@_documented
def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Trace the true positive rate against the false positive rate as the threshold falls.

    Parameters
    ----------
    $rows
    drop_intermediate : bool, default True
        Leave out points midway along a straight line, which changes neither plot nor area.

    Returns
    -------
    fpr, tpr : float64 arrays
        Both rise from 0 to 1. The rate of an absent class is NaN, with a warning.
    thresholds : float64 array
        Descending from infinity, where nothing is predicted positive.

    Examples
    --------
    >>> from foldwise.metrics import roc_curve
    >>> fpr, tpr, thresholds = roc_curve([0, 1, 0, 1], [0.1, 0.4, 0.5, 0.9])
    >>> fpr, tpr
    (array([0. , 0. , 0.5, 0.5, 1. ]), array([0. , 0.5, 0.5, 1. , 1. ]))
    """
    counts, _ = _sweep(y_true, y_score, pos_label, sample_weight)
    warn_of_undefined_rates(counts.fps[-1], counts.tps[-1])
    return curves.roc_points(counts, drop_intermediate)


@_curve
@_documented
def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Trace precision against recall as the threshold rises.

    Parameters
    ----------
    $rows
    drop_intermediate : bool, default False
        Keep only the first and last of consecutive points with the same recall.

    Returns
    -------
    precision, recall : float64 arrays of shape (n_thresholds + 1,)
        They end at precision 1 and recall 0, a point that has no threshold. Without positive
        rows, recall is 1 at every threshold, with a warning.
    thresholds : array of shape (n_thresholds,)
        The distinct scores, lowest first.

    Examples
    --------
    >>> from foldwise.metrics import precision_recall_curve
    >>> precision, recall, thresholds = precision_recall_curve([0, 1, 0, 1], [0.1, 0.4, 0.5, 0.9])
    >>> precision.round(2), recall
    (array([0.5 , 0.67, 0.5 , 1.  , 1.  ]), array([1. , 1. , 0.5, 0.5, 0. ]))
    """
    counts, _ = _sweep(y_true, y_score, pos_label, sample_weight)
    warn_of_undefined_recall(counts.tps[-1])
    return curves.precision_recall_points(counts, drop_intermediate)


@_curve
@_documented
def det_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Trace the trade-off between false positives and false negatives as the threshold rises.

    Unlike the other curves, it needs exactly two classes.

    Parameters
    ----------
    $rows
    drop_intermediate : bool, default False
        Keep only the first and last of consecutive points with the same false negative rate.

    Returns
    -------
    fpr, fnr, thresholds : float64 arrays
        From the highest threshold without false negatives to the lowest without false positives,
        which may be infinity.

    Examples
    --------
    >>> from foldwise.metrics import det_curve
    >>> det_curve([0, 1, 0, 1], [0.1, 0.4, 0.5, 0.9])
    (array([0.5, 0.5, 0. ]), array([0. , 0.5, 0.5]), array([0.4, 0.5, 0.9]))
    """
    counts, n_classes = _sweep(y_true, y_score, pos_label, sample_weight)
    if n_classes != 2:
        found = "Only one class is" if n_classes == 1 else f"{n_classes} classes are"
        raise ValueError(
            f"{found} present in y_true. Detection error tradeoff curve is not defined in that "
            "case."
        )
    return curves.det_points(counts, drop_intermediate)


def warn_of_undefined_rates(negatives: float, positives: float) -> None:
    for total, rows, rate in (negatives, "negative", "false"), (positives, "positive", "true"):
        if total <= 0:
            message = f"No {rows} samples in y_true, {rate} positive value should be meaningless"
            warn(message, UndefinedMetricWarning)


def warn_of_undefined_recall(positives: float) -> None:
    if positives == 0:
        warn("No positive class found in y_true, recall is set to one for all thresholds.")


def _sweep(y_true: Any, y_score: Any, pos_label: Any, sample_weight: Any) -> tuple[Sweep, int]:
    """The counts, and the number of classes."""
    truth, scores, weights = read_binary(y_true, y_score, sample_weight)
    if pos_label is None and len(truth.classes) > 2:
        raise ValueError(
            f"multiclass format is not supported: y_true has {len(truth.classes)} classes. Pass "
            "pos_label to set one against the rest."
        )
    return sweep(Rows(positive_rows(truth, pos_label), scores, weights)), len(truth.classes)
