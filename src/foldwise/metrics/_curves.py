"""scikit-learn's curves over the thresholds of a binary classifier."""

import warnings
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import metrics as theirs
from sklearn.exceptions import UndefinedMetricWarning

from foldwise._confusion import curves
from foldwise._confusion.thresholds import Sweep, read_binary, sweep
from foldwise._delegate import ARRAY_API, INVALID, hand_over, wants_array_api
from foldwise._inputs.arrays import Array, is_array_like, is_sparse
from foldwise._sklearn_private import deprecate_positional_args


@deprecate_positional_args(version="1.11")  # type: ignore[untyped-decorator]
def confusion_matrix_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[Array, Array, Array, Array, Array]:
    """Count the four outcomes of predicting positive where `y_score >= threshold`.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        Two classes, or more if `pos_label` picks one to set against the rest.
    y_score : array-like of shape (n_rows,)
        Finite numbers, higher for the positive class. They are ranked in their own dtype.
    pos_label : number, bool or str, optional
        The positive class. It is 1 by default if the labels are 0 and 1, or -1 and 1.
    sample_weight : array-like of shape (n_rows,), optional
        What each row counts for. A row of weight zero gives no threshold.

    Returns
    -------
    tns, fps, fns, tps : float64 arrays of shape (n_thresholds,)
        True negatives, false positives, false negatives and true positives.
    thresholds : array of shape (n_thresholds,)
        The distinct scores, highest first.

    See Also
    --------
    foldwise.confusion_at_thresholds : The same counts, with every metric as a method.
    """
    if reason := _reason_to_hand_over(y_true, y_score, pos_label, sample_weight):
        function = theirs.confusion_matrix_at_thresholds
        return _hand_over(function, reason, y_true, y_score, pos_label, sample_weight)
    counts, _ = _sweep(y_true, y_score, pos_label, sample_weight)
    return *curves.four_counts(counts), counts.thresholds


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """Trace the true positive rate against the false positive rate as the threshold falls.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight
        As in `confusion_matrix_at_thresholds`.
    drop_intermediate : bool, default True
        Leave out points midway along a straight line, which changes neither plot nor area.

    Returns
    -------
    fpr, tpr : float64 arrays
        Both rise from 0 to 1. The rate of an absent class is NaN, with a warning.
    thresholds : float64 array
        Descending from infinity, where nothing is predicted positive.
    """
    arguments = y_true, y_score, pos_label, sample_weight
    if reason := _reason_to_hand_over(*arguments, drop_intermediate):
        return _hand_over(theirs.roc_curve, reason, *arguments, drop_intermediate=drop_intermediate)
    counts, _ = _sweep(*arguments)
    warn_of_undefined_rates(counts, stacklevel=3)
    return curves.roc_points(counts, drop_intermediate)


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Trace precision against recall as the threshold rises.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight
        As in `confusion_matrix_at_thresholds`.
    drop_intermediate : bool, default False
        Keep only the first and last of consecutive points with the same recall.

    Returns
    -------
    precision, recall : float64 arrays of shape (n_thresholds + 1,)
        They end at precision 1 and recall 0, a point that has no threshold. Without positive
        rows, recall is 1 at every threshold, with a warning.
    thresholds : array of shape (n_thresholds,)
        The distinct scores, lowest first.
    """
    arguments = y_true, y_score, pos_label, sample_weight
    if reason := _reason_to_hand_over(*arguments, drop_intermediate):
        function = theirs.precision_recall_curve
        return _hand_over(function, reason, *arguments, drop_intermediate=drop_intermediate)
    counts, _ = _sweep(*arguments)
    warn_of_undefined_recall(counts, stacklevel=3)
    return curves.precision_recall_points(counts, drop_intermediate)


def det_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Trace the trade-off between false positives and false negatives as the threshold rises.

    Parameters
    ----------
    y_true, y_score, pos_label, sample_weight
        As in `confusion_matrix_at_thresholds`, but `y_true` must hold exactly two classes.
    drop_intermediate : bool, default False
        Keep only the first and last of consecutive points with the same false negative rate.

    Returns
    -------
    fpr, fnr, thresholds : float64 arrays
        From the highest threshold without false negatives to the lowest without false positives,
        which may be infinity.
    """
    arguments = y_true, y_score, pos_label, sample_weight
    if reason := _reason_to_hand_over(*arguments, drop_intermediate):
        return _hand_over(theirs.det_curve, reason, *arguments, drop_intermediate=drop_intermediate)
    counts, n_classes = _sweep(*arguments)
    if n_classes != 2:
        found = "Only one class is" if n_classes == 1 else f"{n_classes} classes are"
        raise ValueError(
            f"{found} present in y_true. Detection error tradeoff curve is not defined in that "
            "case."
        )
    return curves.det_points(counts, drop_intermediate)


def reason_to_hand_over(y_true: Any, y_score: Any, weights: Any, valid_options: bool) -> str | None:
    valid_weights = weights is None or is_dense(weights)
    if not (valid_options and valid_weights and is_dense(y_true) and is_dense(y_score)):
        return INVALID
    return ARRAY_API if wants_array_api(y_true, y_score, weights) else None


def is_dense(obj: object) -> bool:
    return type(obj) is np.ndarray or (is_array_like(obj) and not is_sparse(obj))


def is_label(obj: object) -> bool:
    return isinstance(obj, (int, str, np.bool, Real))


def warn_of_undefined_rates(counts: Sweep, stacklevel: int) -> None:
    for totals, rows, rate in (counts.fps, "negative", "false"), (counts.tps, "positive", "true"):
        if totals[-1] <= 0:
            message = f"No {rows} samples in y_true, {rate} positive value should be meaningless"
            warnings.warn(message, UndefinedMetricWarning, stacklevel=stacklevel)


def warn_of_undefined_recall(counts: Sweep, stacklevel: int) -> None:
    if counts.tps[-1] == 0:
        message = "No positive class found in y_true, recall is set to one for all thresholds."
        warnings.warn(message, stacklevel=stacklevel)


def _reason_to_hand_over(
    y_true: Any, y_score: Any, pos_label: Any, weights: Any, drop_intermediate: Any = False
) -> str | None:
    valid = isinstance(drop_intermediate, (bool, np.bool)) and (
        pos_label is None or is_label(pos_label)
    )
    return reason_to_hand_over(y_true, y_score, weights, valid)


def _hand_over(
    function: Any, reason: str, y_true: Any, y_score: Any, pos_label: Any, weights: Any, **rest: Any
) -> tuple[Any, ...]:
    arrays: tuple[Any, ...] = hand_over(
        function, reason, y_true, y_score, pos_label=pos_label, sample_weight=weights, **rest
    )
    return arrays


def _sweep(y_true: Any, y_score: Any, pos_label: Any, sample_weight: Any) -> tuple[Sweep, int]:
    """The counts, and the number of classes."""
    truth, scores, weights = read_binary(y_true, y_score, sample_weight)
    if pos_label is None and len(truth.classes) > 2:
        raise ValueError(
            f"multiclass format is not supported: y_true has {len(truth.classes)} classes. Pass "
            "pos_label to set one against the rest."
        )
    return sweep(truth.rows_of(truth.position(pos_label)), scores, weights), len(truth.classes)
