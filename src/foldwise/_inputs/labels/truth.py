"""The true labels that scores are ranked against: one class at a time, against the rest."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.classes import position_of
from foldwise._inputs.labels.column import Labels, UnsupportedTarget, read_column
from foldwise._inputs.labels.encoding import classify
from foldwise._inputs.labels.indicators import as_indicator

_SELF_EXPLANATORY: tuple[list[int], ...] = ([], [0, 1], [-1, 1], [0], [-1], [1])


def as_truth(y_true: Any) -> Labels | Array:
    """A column of labels with its classes, or a multilabel target as a boolean array."""
    try:
        labels = read_column(y_true, "y_true", any_shape=True)
        if not labels.size:
            raise ValueError(f"Found array with 0 sample(s): y_true has shape {labels.shape}.")
        if labels.shape[1:] in ((), (1,)):
            return classify(labels)
        given = labels.values() if labels.dictionary is None else y_true
        return np.asarray(as_indicator(given, "y_true") > 0)
    except UnsupportedTarget as error:  # scikit-learn's curves word this refusal differently.
        raise ValueError(f"{error.kind} format is not supported: {error.detail}") from None


def positive_code(classes: Array, pos_label: Any) -> int | None:
    """Where `pos_label` is among the classes. Labels 0 and 1, or -1 and 1, need not name it."""
    if pos_label is None and not are_self_explanatory(classes):
        listed = ", ".join(map(repr, classes[:10].tolist())) + ", ..." * (len(classes) > 10)
        raise ValueError(
            f"y_true takes value in {{{listed}}} and pos_label is not specified: either make "
            "y_true take value in {0, 1} or {-1, 1} or pass pos_label explicitly."
        )
    code = position_of(classes, 1 if pos_label is None else pos_label)
    return None if code < 0 else code


def are_self_explanatory(classes: Array) -> bool:
    return classes.dtype.kind not in "mM" and classes[:3].tolist() in _SELF_EXPLANATORY


def positive_rows(truth: Labels, pos_label: Any) -> Array:
    """Whether each row belongs to the positive class, which need not have any."""
    code = positive_code(truth.classes, pos_label)
    return np.zeros(truth.size, bool) if code is None else truth.rows_of(code)
