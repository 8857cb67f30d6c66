"""The native metrics by name, over outcomes with any leading batch axes."""

from collections.abc import Callable
from math import nan
from typing import Any

from foldwise._confusion import formulas
from foldwise._confusion.formulas import AVERAGES, MACRO, MICRO, Rate
from foldwise._inputs.arrays import Array
from foldwise._kernels import score

RATES = {
    "precision": formulas.PRECISION,
    "recall": formulas.RECALL,
    "specificity": formulas.SPECIFICITY,
    "false_positive_rate": formulas.FALSE_POSITIVE_RATE,
    "false_negative_rate": formulas.FALSE_NEGATIVE_RATE,
    "f1": formulas.F1,
    "jaccard": formulas.JACCARD,
}


def rate(formula: Rate, average: str | None, outcomes: Array) -> Any:
    """An undefined rate is NaN for its class, and counts as the worst score in an average."""
    if average not in AVERAGES:
        raise ValueError(f"average must be one of {[*AVERAGES]}, got {average!r}.")
    undefined = nan if average is None else formula.worst
    return score.rate(outcomes, formula.terms, AVERAGES[average], undefined, True)[0]


def accuracy(outcomes: Array) -> Any:
    return score.rate(outcomes, formulas.RECALL.terms, MICRO, nan, True)[0]


def error_rate(outcomes: Array) -> Any:
    return score.rate(outcomes, formulas.FALSE_NEGATIVE_RATE.terms, MICRO, nan, True)[0]


def balanced_accuracy(outcomes: Array) -> Any:
    return score.rate(outcomes, formulas.RECALL.terms, MACRO, nan, True)[0]


OVERALL: dict[str, Callable[[Array], Any]] = {
    "accuracy": accuracy,
    "error_rate": error_rate,
    "balanced_accuracy": balanced_accuracy,
    "mcc": score.mcc,
    "kappa": score.kappa,
}
