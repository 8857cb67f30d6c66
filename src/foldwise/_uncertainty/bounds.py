"""From how much each part of the data moves a metric, to bounds and p-values.

A *unit* is an independent part of the data: a group, or else a row. A *slot* is one of the values
that a call returns, such as a class's rate or a key's entry in a stack. Every kind of metric is
reduced to an `Influence`, so the statistics here are written once. docs/uncertainty.md explains
them, and benchmarks/honesty.py measures them.
"""

from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._tuning.uncertainty import EVIDENCE_POWER, FEW_HOLDERS


class Unseen(NamedTuple):
    """What a row that the sample happened to miss could do. Each array is (slots, classes)."""

    fall: Array  # How far one more row of the class could lower the metric,
    rise: Array  # and how far it could raise it.
    arrival: Array  # How a whole group of the class's typical rows could move it.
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


def effective_count(total: Any, squares: Any) -> Any:
    """How many equal parts are as informative as parts with this sum and sum of squares (Kish)."""
    return ratio(total * total, squares)


def ratio(above: Any, below: Any) -> Any:
    """`above / below`, and zero where `below` is zero."""
    return above / np.where(below == 0, inf, below)


def arrival(drift: Array, holders: Array, unit_rows: float) -> Array:
    """How a missed group that is all of one class could move a metric, if one row does by `drift`.

    A class that few groups hold may be far commoner than it looks, and many metrics depend on that.
    """
    return np.asarray(drift * (unit_rows - 1) * np.minimum(FEW_HOLDERS / (1 + holders), 1) ** 2)


def jeffreys(hits: Array, misses: Array, level: float) -> tuple[Array, Array]:
    """Jeffreys' bounds for a share, widened to hold the estimate. They are NaN without rows."""
    tail = (1 - level) / 2
    with np.errstate(invalid="ignore"):
        share = hits / (hits + misses)
    low = 1 - _beta_top(misses + 0.5, hits + 0.5, tail)
    high = _beta_top(hits + 0.5, misses + 0.5, tail)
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


@np.errstate(all="ignore")
def bounds(influence: Influence, level: float) -> tuple[Array, Array]:
    """The low and the high bound in each slot."""
    from scipy.special import ndtr, stdtrit

    value, (least, most) = influence.value, influence.limits
    variance, carriers = _spread(influence, influence.moves)
    fall, rise = _imagined_steps(influence, carriers, is_paired=False)
    tail, span = (1 - level) / 2, most - least
    if not influence.counts_rows or span == inf:
        # Student's t enters as a smaller tail, which keeps the skew of the quantiles below.
        tail = ndtr(stdtrit(_freedom(influence, carriers), tail))
    corrected = np.clip(value + influence.correction, least, most)
    lower, upper = np.minimum(value, corrected), np.maximum(value, corrected)
    if span < inf:
        variance = variance / span**2
        low = most - span * _beta_reach((most - lower) / span, variance, fall / span, tail)
        high = least + span * _beta_reach((upper - least) / span, variance, rise / span, tail)
    elif most == inf:
        low, high = _gamma_bounds(lower, upper, variance, rise, tail)
    else:
        high, low = most - np.array(_gamma_bounds(most - upper, most - lower, variance, fall, tail))
    return np.minimum(low, value), np.maximum(high, value)


@np.errstate(all="ignore")
def paired(
    first: Influence, second: Influence, level: float, is_delong: bool
) -> tuple[Array, Array, Array]:
    """The low and the high bound of the second value minus the first, and the p-value."""
    from scipy.special import stdtr, stdtrit

    difference = second.value - first.value
    moves = second.moves - first.moves
    variance, carriers = _spread(first, moves)
    # Where few units or none tell the models apart, one that the sample missed might.
    steps = np.array([_imagined_steps(one, carriers, is_paired=True) for one in (first, second)])
    step = steps.max(axis=1).min(axis=0)
    freedom = np.minimum(_freedom(first, carriers), _freedom(second, carriers))
    if is_delong:
        step, freedom = step * (variance == 0), inf
    # If no row does, the 95% bounds lie three rows from zero, as by the rule of three.
    error = np.sqrt(variance + (3 / 1.96 * step) ** 2)
    if not is_delong:
        error += _skew_allowance(first, moves, variance, difference)
    reach = stdtrit(freedom, (1 + level) / 2) * error
    p_value = 2 * stdtr(freedom, -ratio(np.abs(difference), error))
    span = first.limits[1] - first.limits[0]
    return np.maximum(difference - reach, -span), np.minimum(difference + reach, span), p_value


def _skew_allowance(influence: Influence, moves: Array, variance: Array, difference: Array) -> Any:
    """What the standard error gains if the leader fails badly on a few units, and may on others.

    A sample that is short of such units understates the variance just when it overstates the lead.
    The allowance moves the 95% bounds by the skewness term of the Cornish-Fisher expansion of
    Student's statistic. It is zero if the long tail of the moves favours the leader.
    """
    lean = _total(influence, moves * moves * moves) / variance
    return np.fmax(-np.sign(difference) * lean * (2 * 1.96**2 + 1) / (6 * 1.96), 0)


def _beta_reach(share: Array, variance: Array, step: Array, tail: Any) -> Any:
    """The high bound of a share: a quantile of the Beta law with its mean and variance.

    Both first gain an imagined unit. That is `step`, or one as large as the variance shows the real
    ones to be. For a plain count of rows, the result is close to Clopper and Pearson's bound.
    """
    step = np.maximum(step, ratio((1 - share) * variance, share * (1 - share) + variance))
    mean, variance = share + step, variance + step**2
    size = mean * (1 - mean) / variance - 1
    return np.fmin(_beta_top(size * mean, size * (1 - mean), tail), 1)  # NaN if no law fits.


def _beta_top(a: Array, b: Array, tail: Any) -> Any:
    """The value that a Beta law exceeds with probability `tail`."""
    from scipy.special import betainccinv, ndtri

    # Where SciPy's search begins to fail, the law has long been normal.
    is_normal = np.minimum(a, b) > 1e9
    normal = (a - ndtri(tail) * np.sqrt(a * b / (a + b))) / (a + b)
    return np.where(is_normal, normal, betainccinv(np.where(is_normal, np.nan, a), b, tail))


def _gamma_bounds(
    lower: Array, upper: Array, variance: Array, step: Array, tail: Any
) -> tuple[Array, Array]:
    """As `_beta_reach`, for both bounds of a loss that can be any amount from zero up."""
    from scipy.special import gammainccinv, gammaincinv

    is_constant = variance < 1e-9 * step**2  # Equal losses vary by rounding alone.
    shape = lower**2 / np.where(is_constant, step**2, variance)
    low = lower * gammaincinv(shape, tail) / shape
    step = np.maximum(step, ratio(variance, upper))
    mean = upper + step
    shape = mean**2 / (variance + step**2)
    high = mean * gammainccinv(shape, tail) / shape
    return np.nan_to_num(low), np.where(np.isnan(high), inf, high)


def _total(influence: Influence, terms: Array) -> Array:
    """The sum of the units' terms in each slot."""
    terms = terms if influence.repeats is None else terms * influence.repeats
    if influence.slots is None:
        return np.atleast_1d(terms.sum())
    return np.bincount(influence.slots, terms, len(influence.value))


def _spread(influence: Influence, moves: Array) -> tuple[Array, Array]:
    """The variance, and the effective number of units that carry it."""
    squares = moves * moves
    variance = _total(influence, squares)
    squares *= 1 / variance if influence.slots is None else (1 / variance)[influence.slots]
    carriers = np.nan_to_num(ratio(1, _total(influence, np.square(squares, out=squares))))
    # A move is NaN if the metric is undefined without that unit, so nothing limits the variance.
    return np.where(np.isnan(variance), inf, variance), carriers


def _freedom(influence: Influence, carriers: Array) -> Any:
    """Student's degrees of freedom: the fewest that the units, the classes or the moves allow."""
    fall, rise, _, rows, holders = influence.unseen
    # Welch and Satterthwaite's rule, for the variances that the classes' sizes would lead to.
    parts = ratio(((fall + rise) * rows) ** 2, holders)
    parts = ratio(parts, parts.sum(axis=1, keepdims=True))
    by_classes = 1 / (parts**2 / np.maximum(holders - 1, 1)).sum(axis=1)
    by_moves = np.where(carriers > 0, 3 * carriers, inf)  # Of normal moves, a third are carriers.
    return np.maximum(np.fmin(np.fmin(by_moves, by_classes), influence.n_units - 1), 1)


def _imagined_steps(influence: Influence, carriers: Array, is_paired: bool) -> list[Array]:
    """How far one unit that the sample missed could lower the metric, and how far raise it.

    Without evidence, a whole group could go wrong together. As more units carry the variance, it
    comes to show how rows hang together, and the imagined unit shrinks to one row. For a pair of
    models that row then shrinks too, since they may differ by far less than a whole row's worth.
    """
    fall, rise, arrivals, rows, holders = influence.unseen
    evidence = 1 + np.minimum(carriers[:, np.newaxis], np.maximum(holders - 1, 0))
    least_rows, arrivals = (1 / evidence, 0 * arrivals) if is_paired else (1, arrivals)
    of_one_class = np.maximum(ratio(rows, holders) / evidence**EVIDENCE_POWER, least_rows)
    of_all_classes = ratio(1, influence.n_units * (1 + carriers) ** EVIDENCE_POWER)
    return [
        np.maximum(
            np.maximum(step * of_one_class, sign * arrivals).max(axis=1),
            (step * rows).sum(axis=1) * of_all_classes,
        )
        for step, sign in ((fall, -1), (rise, 1))
    ]
