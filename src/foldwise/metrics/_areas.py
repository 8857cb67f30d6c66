"""scikit-learn's areas under the ROC and precision-recall curves."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import combinations
from math import isnan
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import UndefinedMetricWarning

from foldwise._inputs.arrays import Array, check_same_length
from foldwise._inputs.caller import warn
from foldwise._inputs.containers import column_names
from foldwise._inputs.labels.classes import positions_in
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.labels.names import are_default, reordering
from foldwise._inputs.labels.truth import as_truth, positive_code, positive_rows
from foldwise._inputs.numeric.scores import (
    as_score_weights,
    as_scores,
    check_probabilities,
    one_per_row,
)
from foldwise._public import shared_text
from foldwise._scores import curves, measures
from foldwise._scores.counting import Rows, count
from foldwise._scores.ranking import concordance
from foldwise.metrics._curves import warn_of_undefined_rates, warn_of_undefined_recall
from foldwise.metrics._face import dense_or_none, like_sklearn, number, one_label, one_of

Average: TypeAlias = Literal["micro", "macro", "weighted", "samples"] | None
BinaryMetric: TypeAlias = Callable[[Array, Array, Array | None], float]

_is_average = one_of("macro", "micro", "weighted", "samples", None)
_is_rate = number(lambda rate: 0 < rate <= 1)
_documented = shared_text(
    names="""
        A data frame whose columns are named exactly as the classes, or as the columns of `y_true`,
        is read by name.
    """,
    average="""
    average : {"macro", "weighted", "micro", "samples"} or None, default "macro"
        How several classes give one number: their plain mean, their mean by support, one area
        over all cells, or the mean of each row's area (multilabel only). None keeps them apart.
    """,
)


@like_sklearn(
    average=_is_average,
    sample_weight=dense_or_none,
    max_fpr=lambda value: value is None or _is_rate(value),
    multi_class=one_of("raise", "ovr", "ovo"),
    labels=dense_or_none,
)
@_documented
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: ArrayLike | None = None,
) -> Any:
    """The area under the ROC curve: how often a positive row outscores a negative one.

    A tie counts as half. With only one class present the area is NaN, with a warning.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        Class labels, or a multilabel table. Of two classes, the greater is positive.
    y_score : array-like of shape (n_rows,) or (n_rows, n_classes)
        For two classes, the positive one's scores. For more, probabilities that sum to 1, with
        columns in the classes' sorted order. For a multilabel table, scores of the same shape.
        $names
    $average
    sample_weight : array-like of shape (n_rows,), optional
        What each row counts for. Not available with "ovo".
    max_fpr : float in (0, 1], optional
        Stop at this false positive rate, and rescale so that chance still scores 0.5. Not
        available for more than two classes.
    multi_class : {"raise", "ovr", "ovo"}, default "raise"
        Set each class against the rest, or against each other class. More than two classes
        need this choice. "ovo" takes the "macro" and "weighted" averages only.
    labels : array-like of shape (n_classes,), optional
        The sorted classes that the columns stand for, if `y_true` lacks some.

    Returns
    -------
    float, or an array of shape (n_classes,) if `average` is None

    Examples
    --------
    >>> from foldwise.metrics import roc_auc_score
    >>> roc_auc_score([0, 1, 0, 1], [0.1, 0.4, 0.5, 0.9])
    0.75
    """
    truth, scores = as_truth(y_true), as_scores(y_score)
    is_multiclass = isinstance(truth, Labels) and max(truth.classes.shape + scores.shape[1:]) > 2
    if is_multiclass:
        _check_multiclass_options(average, sample_weight, max_fpr, multi_class)
    weights = _row_weights(truth, scores, sample_weight)
    metric = partial(_roc_auc, max_fpr=1.0 if max_fpr is None else float(max_fpr))
    if not isinstance(truth, Labels):
        scores = _by_label_name(scores, y_score, y_true)
        return _multilabel(metric, truth, scores, weights, average)
    if not is_multiclass:
        return metric(truth.rows_of(len(truth.classes) - 1), scores, weights)

    if scores.ndim != 2:
        raise _needs_a_column_per_class(scores)
    check_probabilities(scores)
    classes, columns = _columns_of_classes(truth.classes, labels, scores.shape[1])
    scores = _by_class_name(scores, y_score, classes)
    if multi_class == "ovr":
        return _multilabel(metric, _one_hot(truth, columns, scores), scores, weights, average)
    return _one_against_one(truth, columns, scores, average)


@like_sklearn(
    average=_is_average,
    pos_label=lambda value: value is not None and one_label(value),
    sample_weight=dense_or_none,
)
@_documented
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average = "macro",
    pos_label: float | str = 1,
    sample_weight: ArrayLike | None = None,
) -> Any:
    """The mean precision at the score of each positive row, without interpolation.

    Without positive rows it is 0, with a warning.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        Class labels, or a multilabel table.
    y_score : array-like of shape (n_rows,) or (n_rows, n_classes)
        For two classes, the positive one's scores. Otherwise one column for each class, in
        sorted order, or for each label. Each is set against the rest.
        $names
    $average
    pos_label : number, bool or str, default 1
        Which of two classes is positive.
    sample_weight : array-like of shape (n_rows,), optional
        What each row counts for.

    Returns
    -------
    float, or an array of shape (n_classes,) if `average` is None

    Examples
    --------
    >>> from foldwise.metrics import average_precision_score
    >>> round(average_precision_score([0, 1, 0, 1], [0.1, 0.4, 0.5, 0.9]), 3)
    0.833
    """
    truth, scores = as_truth(y_true), as_scores(y_score)
    weights = _row_weights(truth, scores, sample_weight)
    if isinstance(truth, Labels) and len(truth.classes) <= 2:
        if positive_code(truth.classes, pos_label) is None and len(truth.classes) == 2:
            raise ValueError(
                f"pos_label={pos_label} is not a valid label. It should be one of {truth.classes}"
            )
        return _average_precision(positive_rows(truth, pos_label), scores, weights)

    if pos_label != 1:
        target = "multiclass" if isinstance(truth, Labels) else "multilabel-indicator"
        raise ValueError(
            f"Parameter pos_label is fixed to 1 for {target} y_true. Do not set pos_label or set "
            "pos_label to 1."
        )
    if isinstance(truth, Labels):
        if scores.shape[1:] != truth.classes.shape:
            raise _needs_a_column_per_class(scores)
        scores = _by_class_name(scores, y_score, truth.classes)
        truth = _one_hot(truth, list(range(len(truth.classes))), scores)
    else:
        scores = _by_label_name(scores, y_score, y_true)
    return _multilabel(_average_precision, truth, scores, weights, average)


def _by_label_name(scores: Array, y_score: Any, y_true: Any) -> Array:
    """The columns in the order of `y_true`'s, if two data frames have the same names."""
    found = reordering(column_names(y_score), column_names(y_true))
    return scores if found is None else scores[:, found]


def _by_class_name(scores: Array, y_score: Any, classes: Array) -> Array:
    """The columns in the order of the sorted classes, if a data frame names them after those."""
    names = column_names(y_score)
    if names is None or are_default(names):
        return scores
    # The shared last name keeps the classes 0, 1, 2 from passing for a frame's default names.
    found = reordering([*names, None], [*classes, None])
    return scores if found is None else scores[:, found[:-1]]


def _row_weights(truth: Labels | Array, scores: Array, weights: Any) -> Array | None:
    """The checked weights, once all three are known to have the same rows."""
    n_rows = check_same_length(y_true=truth, y_score=scores, sample_weight=weights)
    return as_score_weights(weights, n_rows)


def _roc_auc(is_positive: Array, scores: Array, weights: Array | None, max_fpr: float) -> float:
    if not 0 < np.count_nonzero(is_positive) < len(is_positive):
        warn(
            "Only one class is present in y_true. ROC AUC score is not defined in that case.",
            UndefinedMetricWarning,
        )
        return np.nan
    if weights is None and max_fpr == 1:
        return concordance(is_positive, one_per_row(scores))
    tiers = count(Rows(is_positive, one_per_row(scores), weights).with_weight())
    totals = float(tiers.negatives.sum()), float(tiers.positives.sum())
    warn_of_undefined_rates(*totals)
    return curves.roc_area(tiers, *totals, max_fpr)


def _average_precision(is_positive: Array, scores: Array, weights: Array | None) -> float:
    tiers = count(Rows(is_positive, one_per_row(scores), weights).with_weight())
    area: float = measures.average_precision(tiers).values.item()
    if isnan(area):  # Recall then counts as 1 from the first threshold on.
        warn_of_undefined_recall(0)
        first = tiers.positives[:1], tiers.positives[:1] + tiers.negatives[:1]
        area = np.nan_to_num(measures.ratio(*first)).item()
    return max(0.0, area)


def _multilabel(
    metric: BinaryMetric, present: Array, scores: Array, weights: Array | None, average: Average
) -> Any:
    if scores.shape != present.shape:
        raise ValueError(
            f"y_score needs the shape of the multilabel y_true, {present.shape}, but has shape "
            f"{scores.shape}."
        )
    if average == "micro":
        cell_weights = None if weights is None else weights.astype(float).repeat(scores.shape[1])
        return metric(present.ravel(), scores.ravel(), cell_weights)
    if average == "samples":
        by_row = [metric(*row, None) for row in zip(present, scores, strict=True)]
        return curves.mean(np.array(by_row), weights)
    support = curves.support(present, weights) if average == "weighted" else None
    if support is not None and not support.sum():
        return 0
    by_label = [metric(*column, weights) for column in zip(present.T, scores.T, strict=True)]
    return np.array(by_label) if average is None else curves.mean(np.array(by_label), support)


def _one_hot(truth: Labels, columns: list[int], scores: Array) -> Array:
    present = np.zeros(scores.shape, bool, order="F")
    for position, column in enumerate(columns):
        present[:, column] = truth.rows_of(position)
    return present


def _one_against_one(truth: Labels, columns: list[int], scores: Array, average: Average) -> Any:
    """Hand and Till's mean over pairs of classes, each ranked by both of its columns."""
    tables = {
        column: scores.compress(truth.rows_of(position), axis=0)
        for position, column in enumerate(columns)
    }
    areas, sizes = [], []
    for first, second in combinations(columns, 2):
        is_first = np.repeat([True, False], [len(tables[first]), len(tables[second])])
        sizes.append(len(is_first))
        for column, is_positive in (first, is_first), (second, ~is_first):
            pair_scores = np.concatenate([tables[first][:, column], tables[second][:, column]])
            areas.append(concordance(is_positive, pair_scores))
    return np.average(areas, weights=np.repeat(sizes, 2) if average == "weighted" else None)


def _check_multiclass_options(
    average: Average, weights: Any, max_fpr: float | None, multi_class: str
) -> None:
    if max_fpr not in (None, 1):
        raise ValueError(
            "Partial AUC computation not available in multiclass setting, 'max_fpr' must be set "
            f"to `None`, received `max_fpr={max_fpr}` instead"
        )
    if multi_class == "raise":
        raise ValueError("multi_class must be in ('ovo', 'ovr') for more than two classes.")
    averages = ("micro", "macro", "weighted", None)[multi_class == "ovo" :]
    if average not in averages:
        raise ValueError(f"average must be one of {averages} for multiclass problems")
    if multi_class == "ovo" and average is None:
        raise NotImplementedError("average=None is not implemented for multi_class='ovo'.")
    if multi_class == "ovo" and weights is not None:
        raise ValueError(
            "sample_weight is not supported for multiclass one-vs-one ROC AUC, 'sample_weight' "
            "must be None in this case."
        )


def _columns_of_classes(classes: Array, labels: Any, n_columns: int) -> tuple[Array, list[int]]:
    """The class of each column of `y_score`, and the column of each class that `y_true` holds."""
    if labels is None:
        if len(classes) != n_columns:
            raise ValueError(
                "Number of classes in y_true not equal to the number of columns in 'y_score': "
                f"{len(classes)} and {n_columns}. If a class has no rows, name them all in labels."
            )
        return classes, list(range(n_columns))
    named = encode(labels, "labels")
    if len(named.classes) != len(named.codes):
        raise ValueError("Parameter 'labels' must be unique")
    if (named.codes[1:] < named.codes[:-1]).any():
        raise ValueError("Parameter 'labels' must be ordered, as the columns of y_score are.")
    if len(named.classes) != n_columns:
        raise ValueError(
            f"Number of given labels, {len(named.classes)}, not equal to the number of columns in "
            f"'y_score', {n_columns}"
        )
    columns = positions_in(named.classes, classes, "'y_true' and parameter 'labels'")
    if columns.min() < 0:
        stray = classes[columns.argmin()]
        raise ValueError(f"'y_true' contains labels not in parameter 'labels': {stray}")
    return named.classes, columns.tolist()


def _needs_a_column_per_class(scores: Array) -> ValueError:
    return ValueError(
        "`y_score` needs to be of shape `(n_samples, n_classes)`, since `y_true` contains "
        f"multiple classes. Got `y_score.shape={scores.shape}`."
    )
