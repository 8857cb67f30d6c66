"""Metrics that set the predictions against chance."""

from __future__ import annotations

from math import inf, isnan, nan
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import UndefinedMetricWarning

from foldwise._confusion import formulas, metrics
from foldwise._confusion.counting import count_matrices, count_outcomes
from foldwise._confusion.formulas import FN, FP, TN, TP
from foldwise._confusion.multilabel import Indicators
from foldwise._confusion.orders import merged_order, order_of
from foldwise._inputs.arrays import Array
from foldwise._inputs.caller import warn
from foldwise._inputs.labels.classes import positions_in
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import encode, positions_among
from foldwise._inputs.labels.limits import TooManyClasses
from foldwise._kernels import _counting, _formulas
from foldwise._tuning.confusion import KAPPA_MATRIX_CLASSES
from foldwise.metrics._face import dense_or_none, like_sklearn, number, one_of
from foldwise.metrics._label_text import documented
from foldwise.metrics._matrices import listed_classes, matrix_of, slots_of, warn_of_single_label
from foldwise.metrics._targets import (
    MULTILABEL,
    class_outcomes,
    naming_mixed_kinds,
    outcomes_or_indicators,
    read_columns,
)

_NONE_LISTED = "At least one label in `labels` must be present in `y1`."
_is_ratio_fill = number(lambda value: value == 1 or isnan(value))


@documented
@like_sklearn(sample_weight=dense_or_none)
def matthews_corrcoef(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Matthews' correlation coefficient (MCC) of truth and prediction.

    Parameters
    ----------
    $single_label_targets
    $sample_weight

    Returns
    -------
    float
        From -1 to 1. It is 0 for guesses, and also if either side never varies.

    Examples
    --------
    >>> from foldwise.metrics import matthews_corrcoef
    >>> round(matthews_corrcoef([0, 0, 1, 1], [0, 1, 1, 1]), 3)
    0.577
    """
    outcomes = class_outcomes(y_true, y_pred, sample_weight).counts
    if outcomes.shape[1] == 1:
        warn_of_single_label()
    return float(_formulas.mcc(outcomes))


@documented
@like_sklearn(
    labels=dense_or_none,
    weights=one_of("linear", "quadratic", None),
    sample_weight=dense_or_none,
    replace_undefined_by=number(lambda value: not abs(value) > 1),
)
def cohen_kappa_score(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    weights: str | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float = nan,
) -> float:
    """Cohen's kappa: how much more two raters agree than chance would have them.

    Parameters
    ----------
    y1, y2 : array-like of shape (n_rows,)
        The label that each rater gave to each row.
    labels : array-like, optional
        The classes, in order. Rows with any other label are dropped. By default, those that occur,
        sorted. With `weights`, ordered categoricals give all their categories, in their own order.
    weights : {"linear", "quadratic"}, optional
        Let a disagreement cost the distance between the two classes in `labels`, or its square.
        By default, each costs the same.
    $sample_weight
    replace_undefined_by : float, default nan
        The result if chance alone would make no error, as with a single class.

    Returns
    -------
    float
        1 for full agreement, and 0 for no more than chance.

    Examples
    --------
    >>> from foldwise.metrics import cohen_kappa_score
    >>> cohen_kappa_score([0, 0, 1, 1], [0, 1, 1, 1])
    0.5
    >>> round(cohen_kappa_score([1, 2, 3, 3], [1, 3, 3, 3], weights="quadratic"), 3)
    0.833
    """
    if labels is None and weights is not None:
        labels = _scale_of(y1, y2)
    if labels is None and weights is None:
        outcomes = class_outcomes(y1, y2, sample_weight).counts
        n_classes, total = outcomes.shape[1], outcomes[:, 0].sum()
        kappa = _formulas.kappa(outcomes)
    else:
        with naming_mixed_kinds(y1, y2):
            rows, columns, amounts, n_classes = _cells(y1, y2, labels, sample_weight)
        total = amounts.sum()
        kappa = _kappa_of_cells(rows, columns, amounts, weights) if total else nan
    if n_classes == 1:
        warn_of_single_label()
    if not isnan(kappa):
        return float(kappa)
    cause = (
        "`y1`, `y2` and `labels` have only one label in common."
        if total
        else "`y2` contains no labels that are present in both `y1` and `labels`."
    )
    warn(f"{cause} Kappa is undefined: it is {replace_undefined_by}.", UndefinedMetricWarning)
    return replace_undefined_by


@documented
@like_sklearn(
    labels=dense_or_none,
    sample_weight=dense_or_none,
    replace_undefined_by=lambda value: isinstance(value, dict) or _is_ratio_fill(value),
)
def class_likelihood_ratios(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float | dict[str, float] = nan,
) -> tuple[float, float]:
    """By what factor a positive and a negative prediction change the odds of the positive class.

    Parameters
    ----------
    $single_label_targets
    labels : array-like of shape (2,), optional
        The negative class and then the positive one. By default, the greater is positive.
    $sample_weight
    replace_undefined_by : nan, 1.0 or dict, default nan
        The value of a ratio that would divide by zero. A dict has one for "LR+" and one for "LR-".

    Returns
    -------
    positive, negative : float
        LR+ is sensitivity / (1 - specificity), and LR- is (1 - sensitivity) / specificity.

    Examples
    --------
    >>> from foldwise.metrics import class_likelihood_ratios
    >>> class_likelihood_ratios([0, 0, 1, 1, 1, 1], [0, 1, 1, 1, 1, 0])
    (1.5, 0.5)
    """
    counted = outcomes_or_indicators(y_true, y_pred, sample_weight)
    if isinstance(counted, Indicators) or len(counted.classes) > 2:
        kind = MULTILABEL if isinstance(counted, Indicators) else "multiclass"
        raise ValueError(
            "class_likelihood_ratios only supports binary classification problems, "
            f"got targets of type: {kind}"
        )
    fills = _ratio_fills(replace_undefined_by)
    outcomes = counted.counts
    if labels is not None:
        outcomes = _formulas.outcomes_of(matrix_of(y_true, y_pred, labels, sample_weight))
    if outcomes.shape[1] != 2:
        raise ValueError("Likelihood ratios need two classes: name both of them in labels.")

    positive = outcomes[:, 1].tolist()
    if not positive[TP] + positive[FN]:
        _warn_of_ratio("No samples of the positive class are present in `y_true`.")
    if not positive[FP]:
        cause = "" if positive[TP] else "No samples were predicted for the positive class and "
        verdict = "ill-defined and set to" if positive[TP] else "set to"
        _warn_of_ratio(f"{cause}`positive_likelihood_ratio` is {verdict} `np.nan`.")
    if not positive[TN]:
        _warn_of_ratio("`negative_likelihood_ratio` is ill-defined and set to `np.nan`.")

    def ratio(above: formulas.Rate, below: formulas.Rate) -> float:
        return float(
            metrics.rate(above, None, outcomes)[1] / metrics.rate(below, None, outcomes)[1]
        )

    return (
        ratio(formulas.RECALL, formulas.FALSE_POSITIVE_RATE) if positive[FP] else fills[0],
        ratio(formulas.FALSE_NEGATIVE_RATE, formulas.SPECIFICITY) if positive[TN] else fills[1],
    )


def _scale_of(y1: Any, y2: Any) -> Array | None:
    """All the categories of ordered raters, from first to last, or None if neither is ordered."""
    order = merged_order(order_of(y1), order_of(y2), "y1 and y2")
    if len(order) > 1:
        raise ValueError(
            f"The ordered categories of y1 and y2, {order[0]} and {order[1]}, do not make one "
            "scale. Pass all of them, in order, as labels."
        )
    if not order:
        return None
    for name, rater in ("y1", y1), ("y2", y2):
        if not order_of(rater):
            classes = encode(rater, name).classes
            is_off_scale = positions_in(order[0], classes, f"{name} and the categories") < 0
            if is_off_scale.any():
                raise ValueError(
                    f"{name} holds {classes[is_off_scale][0]}, which has no place among the "
                    f"ordered categories {order[0]}. Pass all the classes, in order, as labels."
                )
    return order[0]


def _cells(y1: Any, y2: Any, labels: Any, sample_weight: Any) -> tuple[Array, Array, Array, int]:
    """The row, column and amount of the matrix's cells, which may repeat, and its width."""
    wanted = None if labels is None else listed_classes(labels)
    if sample_weight is None and (found := _counting.count_short_vectors(y1, y2)):
        return _matrix_cells(*found, found[1], wanted)
    first, second, weights = read_columns(y1, y2, sample_weight)
    try:
        counted = count_matrices(first, second, weights, limit=KAPPA_MATRIX_CLASSES)
    except TooManyClasses:  # Each row is then a cell of its own, and no matrix is built.
        wanted = count_outcomes(first, second, None).classes if wanted is None else wanted
        amounts = np.ones(first.size) if weights is None else weights.astype(np.float64)
        rows, columns = positions_among(wanted, first), positions_among(wanted, second)
        return _listed_cells(rows, columns, amounts, len(wanted))
    return _matrix_cells(counted.classes, counted.counts[0], counted.seen[0], wanted)


def _matrix_cells(
    classes: Array, matrix: Array, seen: Array, wanted: Array | None
) -> tuple[Array, Array, Array, int]:
    rows, columns = seen.nonzero()
    if wanted is None:
        return rows, columns, matrix[rows, columns], len(classes)
    slots = slots_of(wanted, classes, "labels and y1", _NONE_LISTED)
    return _listed_cells(slots[rows], slots[columns], matrix[rows, columns], len(wanted))


def _listed_cells(
    rows: Array, columns: Array, amounts: Array, n_classes: int
) -> tuple[Array, Array, Array, int]:
    if rows.max() < 0:
        raise ValueError(_NONE_LISTED)
    is_listed = (rows | columns) >= 0
    return rows[is_listed], columns[is_listed], amounts[is_listed], n_classes


def _kappa_of_cells(rows: Array, columns: Array, amounts: Array, weights: str | None) -> Any:
    if weights is None:
        counted = count_outcomes(Labels("y1", rows), Labels("y2", columns), amounts)
        return _formulas.kappa(counted.counts)
    shares = amounts / amounts.sum()
    return metrics.distance_kappa(rows, columns, shares, squared=weights == "quadratic")


def _ratio_fills(given: Any) -> tuple[float, float]:
    if not isinstance(given, dict):
        return float(given), float(given)
    for key, low, high in (("LR+", 1, inf), ("LR-", 0, 1)):
        if not isinstance(given.get(key), Real) or given[key] < low or given[key] > high:
            raise ValueError(
                "The dictionary passed as `replace_undefined_by` needs to be in the form "
                f"{{'LR+': at least 1, 'LR-': from 0 to 1}}, where either may be NaN. Got {given}."
            )
    return float(given["LR+"]), float(given["LR-"])


def _warn_of_ratio(cause: str) -> None:
    warn(
        f"{cause} Use the `replace_undefined_by` param to set another value.",
        UndefinedMetricWarning,
    )
