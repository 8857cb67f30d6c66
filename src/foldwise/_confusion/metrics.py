"""The native metrics by name, over outcomes with any leading batch axes."""

from collections.abc import Callable
from math import nan
from typing import Any

import numpy as np

from foldwise._confusion import formulas
from foldwise._confusion.formulas import AVERAGES, MACRO, MICRO, Rate
from foldwise._inputs.arrays import Array
from foldwise._kernels import _formulas

SHARE_AXES = {"true": 1, "pred": 0, "all": None}
RATES = {
    "precision": formulas.PRECISION,
    "recall": formulas.RECALL,
    "specificity": formulas.SPECIFICITY,
    "negative_predictive_value": formulas.NEGATIVE_PREDICTIVE_VALUE,
    "false_positive_rate": formulas.FALSE_POSITIVE_RATE,
    "false_negative_rate": formulas.FALSE_NEGATIVE_RATE,
    "f1": formulas.F1,
    "jaccard": formulas.JACCARD,
}


def rate(formula: Rate, average: str | None, outcomes: Array) -> Any:
    """An undefined rate is NaN for its class, and counts as the worst value in an average."""
    if average not in AVERAGES:
        raise ValueError(f"average must be one of {[*AVERAGES]}, got {average!r}.")
    undefined = nan if average is None else formula.worst
    return _formulas.rate(outcomes, formula.terms, AVERAGES[average], undefined, True)[0]


def accuracy(outcomes: Array) -> Any:
    return _formulas.rate(outcomes, formulas.RECALL.terms, MICRO, nan, True)[0]


def error_rate(outcomes: Array) -> Any:
    return _formulas.rate(outcomes, formulas.FALSE_NEGATIVE_RATE.terms, MICRO, nan, True)[0]


def balanced_accuracy(outcomes: Array) -> Any:
    return _formulas.rate(outcomes, formulas.RECALL.terms, MACRO, nan, True)[0]


def shares(matrix: Array, of: str, undefined: float) -> Array:
    """Each cell divided by the total of its "true" class, its "pred" class, or "all" cells."""
    totals = matrix.sum(axis=SHARE_AXES[of], keepdims=True)
    out: Array = np.divide(matrix, totals, out=np.full(matrix.shape, undefined), where=totals != 0)
    return out


def distance_kappa(rows: Array, columns: Array, shares: Array, *, squared: bool) -> float:
    """Kappa where an error costs the distance between the classes, from a matrix's cells.

    The cost expected by chance follows from the two margins, so no matrix of costs is needed.
    """
    if min(rows.min(), columns.min()) == (last := max(rows.max(), columns.max())):
        return nan
    truth, pred = (np.bincount(side, shares, last + 1) for side in (rows, columns))
    distances = np.abs(rows - columns, dtype=np.float64)
    if squared:
        # Measuring positions from the commonest class keeps the three terms small, so that little
        # is lost when they are subtracted.
        places = np.arange(last + 1.0) - truth.argmax()
        observed = (shares * distances**2).sum()
        expected = ((truth + pred) * places**2).sum()
        expected -= 2 * (truth * places).sum() * (pred * places).sum()
    else:
        # The distance of two classes is the number of gaps that lie between them.
        # So each gap adds the chance that one rater is below it and the other above.
        observed = (shares * distances).sum()
        expected = sum(
            (below.cumsum()[:-1] * above[:0:-1].cumsum()[::-1]).sum()
            for below, above in ((truth, pred), (pred, truth))
        )
    return float(1 - observed / expected) if expected else nan


OVERALL: dict[str, Callable[[Array], Any]] = {
    "accuracy": accuracy,
    "error_rate": error_rate,
    "balanced_accuracy": balanced_accuracy,
    "mcc": _formulas.mcc,
    "kappa": _formulas.kappa,
}
