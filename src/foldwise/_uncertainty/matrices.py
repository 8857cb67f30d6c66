"""Intervals from confusion matrices, whose rows are taken to be independent."""

from typing import Any

import numpy as np

from foldwise._confusion import metrics
from foldwise._confusion.formulas import FN, TN, TP, Rate
from foldwise._inputs.arrays import Array
from foldwise._kernels import _formulas
from foldwise._tuning.uncertainty import MIN_CLASS_ROWS
from foldwise._uncertainty.bounds import bounds, jeffreys
from foldwise._uncertainty.choices import Choice, code_of
from foldwise._uncertainty.counts import overall_influence, summed_form
from foldwise._uncertainty.refusals import check_level
from foldwise._uncertainty.tallies import tally_matrices


def matrix_interval(
    counts: Array,
    classes: Array,
    metric: str,
    *,
    label: Any = None,
    average: str | None = None,
    level: float = 0.95,
    averaged: Array | None = None,
) -> tuple[Any, Any]:
    """The bounds for one matrix or a stack. `averaged` marks the classes that averages include."""
    choice = Choice(metric, label, average)
    choice.check()
    check_level(level)
    stack = counts if counts.ndim == 3 else counts[np.newaxis]
    outcomes = _formulas.outcomes_of(stack)
    if averaged is not None and (metric in metrics.OVERALL or averaged.all()):
        averaged = None

    if choice.is_by_class:
        outcomes = outcomes if averaged is None else outcomes * averaged
        outcomes = outcomes if label is None else outcomes[..., [code_of(classes, label)]]
        both = rate_bounds(metrics.RATES[metric], outcomes, level)
        both = both if label is None else both[..., 0]
    elif formula := choice.share_of_rows(with_other_names=averaged is None):
        both = rate_bounds(formula, outcomes.sum(axis=2, keepdims=True), level)[..., 0]
    else:
        rows = outcomes[:, TP] + outcomes[:, FN]
        is_seen: Any = outcomes[:, :TN].any(axis=1)
        if averaged is not None:
            is_seen &= averaged
        if counts.ndim == 2:
            choice.check_classes(classes, rows[0], is_seen[0], MIN_CLASS_ROWS)
        is_given = is_seen.any(axis=1) & ~choice.is_refused(rows, is_seen, MIN_CLASS_ROWS)
        both = np.full((2, len(stack)), np.nan)
        if is_given.any():
            tally = tally_matrices(stack if is_given.all() else stack[is_given])
            influence = overall_influence(summed_form(metric, average), tally, averaged)
            both[:, is_given] = bounds(influence, level)

    both = both if counts.ndim == 3 else both[:, 0]
    low, high = both.tolist() if both.ndim == 1 else both
    return low, high


def rate_bounds(formula: Rate, outcomes: Array, level: float) -> Array:
    """Jeffreys' bounds for the rate of each class, from (..., 4, classes) to (2, ..., classes).

    Each rate rises with the share of hits among the rows that it counts. For most it is that share,
    and F1 is a function of it. So the share's bounds are put through the rate's own formula.
    """
    above, below = np.reshape(formula.terms, (2, 4)) > 0
    is_miss = below & ~above
    hits, misses = (outcomes[..., kinds, :].sum(axis=-2) for kinds in (above, is_miss))
    shares = np.array(jeffreys(hits, misses, level))
    at_bounds = np.zeros((2, *outcomes.shape))
    at_bounds[..., above.argmax(), :], at_bounds[..., is_miss.argmax(), :] = shares, 1 - shares
    return np.asarray(metrics.rate(formula, None, at_bounds))
