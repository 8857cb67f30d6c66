"""The four outcomes of a class, and each rate as one weighted sum of them over another."""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array

TP, FN, FP, TN = range(4)

# The `rate` kernel's numbers for the ways to average.
PER_CLASS, MICRO, MACRO, WEIGHTED = range(4)
AVERAGES = {None: PER_CLASS, "micro": MICRO, "macro": MACRO, "weighted": WEIGHTED}


def with_true_negatives(others: Array, total: Any) -> Array:
    """All four outcomes, from the first three and the total of the rows that each class judged."""
    return np.concatenate([others, [total - (others[TP] + others[FN] + others[FP])]])


def as_matrices(outcomes: Array) -> Array:
    """Outcomes of shape (4, n) as n confusion matrices, each with the negative class first."""
    return np.ascontiguousarray(outcomes[[TN, FP, FN, TP]].T).reshape(-1, 2, 2)


class Rate(NamedTuple):
    """`terms` weighs the outcomes in the numerator, and then in the denominator."""

    terms: tuple[float, ...]
    worst: float = 0.0


def _rate(above: dict[int, float], below: dict[int, float], worst: float = 0.0) -> Rate:
    return Rate(tuple(side.get(row, 0.0) for side in (above, below) for row in range(4)), worst)


def f_beta(beta: float) -> Rate:
    squared = float(beta) * float(beta)
    if squared == inf:
        return RECALL
    return _rate({TP: 1 + squared}, {TP: 1 + squared, FN: squared, FP: 1})


PRECISION = _rate({TP: 1}, {TP: 1, FP: 1})
RECALL = _rate({TP: 1}, {TP: 1, FN: 1})
SPECIFICITY = _rate({TN: 1}, {TN: 1, FP: 1})
NEGATIVE_PREDICTIVE_VALUE = _rate({TN: 1}, {TN: 1, FN: 1})
FALSE_POSITIVE_RATE = _rate({FP: 1}, {TN: 1, FP: 1}, worst=1.0)
FALSE_NEGATIVE_RATE = _rate({FN: 1}, {TP: 1, FN: 1}, worst=1.0)
JACCARD = _rate({TP: 1}, {TP: 1, FN: 1, FP: 1})
F1 = f_beta(1)
