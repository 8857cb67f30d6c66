"""Pairs each row's true class with its column in a table of scores, and sums the rows' losses."""

from math import isfinite
from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, check_same_length
from foldwise._inputs.caller import warn
from foldwise._inputs.containers import column_names, only_column
from foldwise._inputs.labels.classes import positions_in
from foldwise._inputs.labels.column import Labels, as_labels
from foldwise._inputs.labels.encoding import classify
from foldwise._inputs.labels.indicators import as_indicator
from foldwise._inputs.labels.names import are_default, check_names, check_same_columns, reordering
from foldwise._losses import Losses, Total
from foldwise._losses.sums import Loss
from foldwise._public import shared_text

# scikit-learn's messages, which programs match, call `y_proba` by this name.
PROBABILITY_NAMES = ("y_true", "y_prob")

documented = shared_text(
    probabilities="""
    y_true : array-like of shape (n_rows,) or (n_rows, n_classes)
        Class labels, or a one-hot or multilabel matrix.
    y_proba : array-like of shape (n_rows, n_classes) or (n_rows,)
        A column of probabilities for each class, in sorted order, as from `predict_proba`. Columns
        of a data frame that are named after the classes may come in any order.
    """,
    sample_weight="""
    sample_weight : array-like of shape (n_rows,), optional
        What each row counts for.
    """,
    labels="""
    labels : array-like of shape (n_classes,), optional
        The sorted classes that the columns stand for, if `y_true` lacks some.
    """,
)

_MOST_SEEN = 32  # The kernel notes which classes occur, for up to this many.


def n_classes_of(scores: Array) -> int:
    return scores.shape[1] if scores.ndim == 2 else 2


def total_if_plain(
    loss: Loss, y_true: Any, y_score: Any, scores: Array, weights: Array | None, k: int = 1
) -> Total | None:
    """The total if the classes are 0, 1, 2 and so on, each with a row and a column. Else None.

    Searching for the classes would cost as much as the sum, so the kernel checks this guess as it
    goes. A wrong guess or any bad input ends it at once, and is left to the general route.
    """
    n_classes, y_true = n_classes_of(scores), only_column(y_true, "y_true")
    if type(y_true) is not np.ndarray or y_true.shape != scores.shape[:1]:
        return None
    if y_true.dtype.char not in "?bBhHiIlLqQfd" or n_classes > _MOST_SEEN:
        return None
    if (names := column_names(y_score)) and not are_default(names):
        return None
    total = Losses(loss, y_true, scores, None, 0, None, k).total(weights)
    return total if total.seen + 1 == 1 << n_classes and isfinite(total.loss) else None


def read_truth(y_true: Any, scores: Array) -> Labels | Array:
    """A column of labels with its sorted classes, or an indicator matrix as booleans."""
    labels = as_labels(y_true, "y_true", any_shape=True)
    if labels.shape[0] != len(scores):
        check_same_length(scores=scores, y_true=range(labels.shape[0]))
    if labels.shape[1:] in ((), (1,)):
        return classify(labels)
    return np.asarray(as_indicator(y_true, "y_true") > 0)


def columns_of_classes(truth: Labels, classes: Array, y_score: Any) -> Array | None:
    """The lookup from each code of `truth` to its column, which is -1 if `classes` lack its class.

    The columns stand for the sorted `classes`, unless a data frame names them in another order.
    """
    order = None
    names = column_names(y_score)
    if names and not (classes.dtype.kind in "biuf" and are_default(names)):
        wanted = classes.tolist()
        if (order := reordering(names, wanted)) is None:
            check_names(names, wanted, "The columns of the scores", "the sorted classes")
    if classes is truth.classes:
        return None if order is None else order.astype(np.int32)
    columns = positions_in(classes, truth.classes, "y_true and labels")
    return np.where(columns < 0, -1, columns if order is None else order[columns]).astype(np.int32)


def check_not_named(y_score: Any, others: Array) -> None:
    """Refuse a single column of the positive class's scores that is named after another class."""
    names = column_names(y_score)
    if names and not are_default(names) and str(names[0]) in map(str, others.tolist()):
        raise ValueError(
            f"The only column of the scores is named {names[0]!r}, but it is read as those of the "
            "positive class. Pass that class's column or, to go by position, an array."
        )


def total_of_indicators(
    loss: Loss, present: Array, scores: Array, weights: Array | None, y_true: Any, y_score: Any
) -> Total:
    """The total for a one-hot or multilabel truth, in which a row has any number of classes."""
    if present.shape[1] != n_classes_of(scores):
        raise ValueError(
            "y_true and y_prob contain different number of classes: "
            f"{present.shape[1]} vs {n_classes_of(scores)}."
        )
    names, true_names = column_names(y_score), column_names(y_true)
    if (order := reordering(true_names, names)) is None:
        check_same_columns(names, true_names)
    else:
        present = present[:, order]
    # The loss against any one class checks the probabilities, and adds up the weights.
    checked = Losses("log", np.zeros(len(scores), bool), scores, PROBABILITY_NAMES).total(weights)
    if scores.ndim == 1:
        scores = np.column_stack([1 - scores, scores])
    if loss == "brier":
        return checked._replace(loss=Losses("squared", present, scores).total(weights).loss.sum())
    (cells,) = present.ravel().nonzero()
    chosen = Losses("log", np.ones(len(cells), bool), scores.take(cells))
    cell_weights = None if weights is None else weights[cells // present.shape[1]]
    return checked._replace(loss=chosen.total(cell_weights).loss)


def warn_unless_normalised(total: Total) -> None:
    if not total.rows_sum_to_one:
        warn("The y_prob values do not sum to one. Make sure to pass probabilities.", UserWarning)
