"""From how much each part of the data moves a metric, to bounds and p-values.

A *unit* is an independent part of the data: a group, or else a row. A *slot* is one of the values
that a call returns, such as a class's rate or a key's entry in a stack. Every kind of metric is
reduced to an `Influence`, so the statistics here are written once. docs/uncertainty.md explains
them, and benchmarks/coverage.py measures them.
"""

from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._tuning.uncertainty import IMAGINED_SHARE


class Unseen(NamedTuple):
    """What a row that the sample happened to miss could do. Each array is (slots, classes)."""

    fall: Array  # How far one more row of the class could lower the metric,
    rise: Array  # and how far it could raise it.
    rows: Array  # The effective number of rows in the class,
    holders: Array  # and of units that hold them.


@dataclass(frozen=True)
class Influence:
    """A metric in each slot, and how the units move it."""

    value: Array
    moves: Array  # One for each unit, scaled so that their squares add up to the variance.
    unseen: Unseen
    n_units: Any  # The effective number of units, for each slot or for all.
    correction: Any = 0.0  # What the jackknife would add to the value to remove its bias.
    slots: Array | None = None  # The slot of each unit, if there are several.
    repeats: Array | None = None  # How many identical units each move stands for.
    limits: tuple[float, float] = (0.0, 1.0)
    counts_rows: bool = False  # The units are rows of equal weight.


class Spread(NamedTuple):
    variance: Array
    carriers: Array  # The effective number of units that the variance rests on.


def effective_count(total: Any, squares: Any) -> Any:
    """How many equal parts are as informative as parts with this sum and sum of squares (Kish)."""
    return ratio(total * total, squares)


def ratio(above: Any, below: Any) -> Any:
    """`above / below`, and zero where `below` is zero."""
    return above / np.where(below == 0, inf, below)


def jeffreys(hits: Array, misses: Array, level: float) -> tuple[Array, Array]:
    """Jeffreys' bounds for a share, widened to hold the estimate. They are NaN without rows."""
    from scipy.special import betaincinv

    tail = (1 - level) / 2
    with np.errstate(invalid="ignore"):
        share = hits / (hits + misses)
    low, high = (betaincinv(hits + 0.5, misses + 0.5, at) for at in (tail, 1 - tail))
    return np.minimum(low, share), np.maximum(high, share)


def mcnemar(only_first: float, only_second: float) -> float:
    """The two-sided mid-p of McNemar's test, from the rows that just one model gets right."""
    from scipy.special import betainc

    fewer, more = sorted((only_first, only_second))
    if fewer == more:
        return 1.0
    # Binomial tails with and without the observed count. Each is half of the mid-p.
    below = betainc(more + 1, fewer, 0.5) if fewer else 0.0
    return float(below + betainc(more, fewer + 1, 0.5))


def bounds(influence: Influence, level: float) -> tuple[Array, Array]:
    """The low and the high bound in each slot."""
    from scipy.special import ndtr

    value, (least, most) = influence.value, influence.limits
    spread = _spread(influence, influence.moves)
    is_bounded = most - least < inf
    # Student's t enters as a smaller tail, which keeps the skew of the Beta and Gamma quantiles.
    tail = (1 - level) / 2
    if not (influence.counts_rows and is_bounded):
        tail = ndtr(-_student(influence, spread, level))
    fall, rise = _imagined_steps(influence, spread.carriers)
    corrected = np.clip(value + influence.correction, least, most)
    lower, upper = np.minimum(value, corrected), np.maximum(value, corrected)
    with np.errstate(all="ignore"):
        low = most - _reach(most - lower, most - least, spread.variance, fall, tail, least, most)
        high = least + _reach(upper - least, most - least, spread.variance, rise, tail, least, most)
        if least == -inf:
            high = most - _near_gamma(most - upper, spread.variance, tail)
        if most == inf:
            low = least + _near_gamma(lower - least, spread.variance, tail)
    return np.minimum(np.maximum(low, least), value), np.maximum(np.minimum(high, most), value)


def _reach(
    distance: Array, span: float, variance: Array, step: Array, tail: Any, least: float, most: float
) -> Any:
    from scipy.special import betainccinv, gammainccinv

    if span == inf:
        step = np.maximum(step, ratio(variance, distance))
        mean, variance = distance + IMAGINED_SHARE * step, variance + IMAGINED_SHARE * step**2
        far = gammainccinv(mean**2 / variance, tail) * variance / mean
        return np.where(np.isnan(far), inf, far)
    share, variance, step = distance / span, variance / span**2, step / span
    step = np.maximum(step, ratio((1 - share) * variance, share * (1 - share) + variance))
    mean, variance = share + IMAGINED_SHARE * step, variance + IMAGINED_SHARE * step**2
    size = mean * (1 - mean) / variance - 1
    return span * np.where(size > 0, betainccinv(size * mean, size * (1 - mean), tail), 1)


def _near_gamma(distance: Array, variance: Array, tail: Any) -> Any:
    from scipy.special import gammaincinv

    near = gammaincinv(distance**2 / variance, tail) * variance / distance
    return np.where(variance == 0, distance, np.nan_to_num(near))


def paired(
    first: Influence, second: Influence, level: float, is_delong: bool
) -> tuple[Array, Array, Array]:
    """The low and the high bound of the second value minus the first, and the p-value."""
    from scipy.special import stdtr, stdtrit

    difference = second.value - first.value
    spread = _spread(first, second.moves - first.moves)
    freedom = inf if is_delong else _freedom(first, spread)
    # Where few units or none tell the models apart, one that was not seen might.
    step = np.max([_imagined_steps(model, spread.carriers) for model in (first, second)], (0, 1))
    fading = spread.variance == 0 if is_delong else (1 + spread.carriers) ** -2
    error = np.sqrt(spread.variance + 2.5 * fading * step**2)
    reach = stdtrit(freedom, (1 + level) / 2) * error
    p_value = 2 * stdtr(freedom, -ratio(np.abs(difference), error))
    span = first.limits[1] - first.limits[0]
    return np.maximum(difference - reach, -span), np.minimum(difference + reach, span), p_value


def _spread(influence: Influence, moves: Array) -> Spread:
    def total(terms: Array) -> Array:
        terms = terms if influence.repeats is None else terms * influence.repeats
        if influence.slots is None:
            return terms.sum(keepdims=True)
        return np.bincount(influence.slots, terms, len(influence.value))

    squares = moves * moves
    variance = total(squares)
    carriers = effective_count(variance, total(squares * squares))
    # A move is NaN if the metric is undefined without that unit, so nothing bounds the variance.
    is_unknown = np.isnan(variance)
    return Spread(np.where(is_unknown, inf, variance), np.where(is_unknown, 1, carriers))


def _freedom(influence: Influence, spread: Spread) -> Any:
    """Degrees of freedom. A third of normal moves carry their variance, hence the factor."""
    by_moves = np.where(spread.carriers > 0, 3 * spread.carriers, inf)
    return np.maximum(np.minimum(by_moves, influence.n_units - 1), 1)


def _student(influence: Influence, spread: Spread, level: float) -> Any:
    from scipy.special import stdtrit

    return stdtrit(_freedom(influence, spread), (1 + level) / 2)


def _imagined_steps(influence: Influence, carriers: Array) -> list[Array]:
    """How far the metric could fall, and rise, through one unit that the sample missed."""
    fall, rise, rows, holders = influence.unseen
    evidence = np.minimum(carriers[:, np.newaxis], np.maximum(holders - 1, 0))
    class_rows = np.maximum(ratio(rows, holders) / (1 + evidence) ** 2, 1)
    steps = []
    for by_row in fall, rise:
        whole_unit = ratio((by_row * rows).sum(axis=1), influence.n_units) / (1 + carriers) ** 2
        steps.append(np.maximum((by_row * class_rows).max(axis=1, initial=0), whole_unit))
    return steps
