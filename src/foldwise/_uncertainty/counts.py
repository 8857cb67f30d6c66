"""How each unit moves a metric of counts: the metric is computed again without that unit.

This is the jackknife. It would cost units times classes, but each metric is a function of a few
sums over the classes, and leaving out a unit changes little more than the terms of the classes
that it touches. The formulas themselves are those of `_confusion`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from foldwise._confusion import metrics
from foldwise._confusion.formulas import FN, FP, TN, TP, Rate
from foldwise._inputs.arrays import Array
from foldwise._kernels import _formulas
from foldwise._uncertainty.bounds import Influence, Unseen, arrival, effective_count, ratio
from foldwise._uncertainty.tallies import Tally, Touches


class Summed(NamedTuple):
    """A metric as `combine` of the sums, over the classes, of `terms` of their outcomes."""

    terms: Callable[[Array], Array]  # From (4, n) to (sums, n).
    combine: Callable[[Array], Array]  # From (sums, n) to (n,).
    limits: tuple[float, float] = (0.0, 1.0)


def summed_form(metric: str, average: str | None) -> Summed:
    if metric in ("mcc", "kappa"):
        of_sums = _formulas.mcc_of_sums if metric == "mcc" else _formulas.kappa_of_sums
        return Summed(_formulas.agreement_terms, lambda sums: of_sums(sums.T.copy()), (-1.0, 1.0))
    formula = metrics.RATES["recall" if metric == "balanced_accuracy" else metric]
    rates = partial(metrics.rate, formula, None)

    def pooled_terms(outcomes: Array) -> Array:
        return np.asarray(outcomes * outcomes[:TN].any(axis=0))

    def mean_terms(outcomes: Array) -> Array:
        support = outcomes[TP] + outcomes[FN]
        if average == "weighted":
            weights = support
        else:
            weights = (support + outcomes[FP] if average == "macro" else support) > 0
        values = rates(outcomes)
        values[np.isnan(values)] = formula.worst
        return np.array([weights * values, weights])

    if average == "micro":
        return Summed(pooled_terms, rates)
    return Summed(mean_terms, lambda sums: sums[0] / sums[1])


class _Sums:
    """The sums behind a metric, ready to have units taken out of them."""

    def __init__(
        self, form: Summed, tally: Tally, counted: Array | None, unit_weight: Array
    ) -> None:
        n_slots, _, n_classes = tally.totals.shape
        self._form, self._totals = form, _by_place(tally.totals)
        self._counted = None if counted is None else np.tile(counted, n_slots)
        self._terms = self._terms_of(self._totals, slice(None))
        # A class that a unit does not touch loses true negatives only. That effect is small, so it
        # is taken as linear in the unit's weight. It is exact for a unit of the typical weight.
        # A class with none to lose gains them instead, as it would from an imagined row.
        typical, held = unit_weight.repeat(n_classes), self._totals[TN]
        lost = np.where(held > 0, np.minimum(typical, held), -typical)
        fewer = self._totals.copy()
        fewer[TN] -= lost
        self._slopes = ratio(self._terms_of(fewer, slice(None)) - self._terms, lost)
        self._sums, self._slope_sums = (
            part.reshape(len(part), n_slots, n_classes).sum(axis=2)
            for part in (self._terms, self._slopes)
        )
        self.value = form.combine(self._sums)

    def without(self, touches: Touches, weights: Array, slots: Array) -> Array:
        """The metric without each unit in turn. A unit of negative weight is added instead."""
        units, places, outcomes = touches
        left = self._totals.take(places, axis=1)
        left -= outcomes
        changes = self._terms_of(np.maximum(left, 0, out=left), places)
        changes -= self._terms.take(places, axis=1)
        sums = self._sums.take(slots, axis=1)
        if self._slopes.any():
            changes -= self._slopes.take(places, axis=1) * weights[units]
            sums += self._slope_sums.take(slots, axis=1) * weights
        for total, change in zip(sums, changes, strict=True):
            total += np.bincount(units, change, len(weights))
        return self._form.combine(sums)

    def _terms_of(self, outcomes: Array, places: Any) -> Array:
        terms = self._form.terms(outcomes)
        return terms if self._counted is None else terms * self._counted[places]


@np.errstate(divide="ignore", invalid="ignore")
def overall_influence(form: Summed, tally: Tally, counted: Array | None = None) -> Influence:
    """The influence on one metric for all classes, or for those that `counted` marks."""
    n_slots = len(tally.totals)
    total, squares = (
        np.bincount(tally.slots, tally.repeats * tally.weights**power, n_slots) for power in (1, 2)
    )
    sums = _Sums(form, tally, counted, ratio(squares, total))
    pulls = sums.value[tally.slots] - sums.without(tally.touches, tally.weights, tally.slots)
    rest = 1 - tally.weights / total[tally.slots]

    support = tally.totals[:, TP] + tally.totals[:, FN]
    rows = effective_count(support, tally.squares[:, TP] + tally.squares[:, FN])
    changes = _with_one_more_row(sums, tally, ratio(support, rows)) - sums.value[:, np.newaxis]
    fall, rise, arrivals, holders = _imagined(changes, tally)
    # Past so many rows, the bias is nothing beside the rounding errors in this sum.
    correction = np.bincount(tally.slots, tally.repeats * pulls * rest, n_slots) * (total < 1e9)
    return Influence(
        sums.value,
        pulls * np.sqrt(rest),
        Unseen(fall, rise, arrivals, rows, holders),
        effective_count(total, squares),
        np.nan_to_num(correction),
        tally.slots,
        tally.repeats,
        form.limits,
        tally.counts_rows,
    )


@np.errstate(divide="ignore", invalid="ignore")
def class_influence(formula: Rate, tally: Tally) -> Influence:
    """The influence on the rate of each class, which is a slot of its own. The tally has one."""
    rates = partial(metrics.rate, formula, None)
    (totals,), (squares,), (units, codes, outcomes) = tally.totals, tally.squares, tally.touches
    n_classes, value = totals.shape[1], rates(totals)

    # All the units that do not touch a class become repeats of one, of their typical weight.
    weights, repeats = tally.weights[units], tally.repeats[units]
    n_others, others, others_squared = (
        (tally.repeats * tally.weights**power).sum()
        - np.bincount(codes, repeats * weights**power, n_classes)
        for power in (0, 1, 2)
    )
    lumps = np.zeros((4, n_classes))
    lumps[TN] = np.clip(ratio(others_squared, others), 0, totals[TN]) * (n_others > 0.5)
    outcomes = np.concatenate([outcomes, lumps], axis=1)
    codes = np.concatenate([codes, np.arange(n_classes)])
    repeats = np.concatenate([repeats, np.minimum(ratio(others, lumps[TN]), n_others)])

    is_counted = np.array(formula.terms[4:]) > 0
    counted, shares = totals[is_counted].sum(axis=0), outcomes[is_counted].sum(axis=0)
    holders = effective_count(counted, np.bincount(codes, repeats * shares**2, n_classes))
    rest = np.maximum(1 - shares / counted[codes], 0)
    pulls = value[codes] - rates(np.maximum(totals.take(codes, axis=1) - outcomes, 0))

    # An imagined row of each outcome weighs as much as a typical row of its true side.
    sides = [TP, FN], [TP, FN], [FP, TN], [FP, TN]
    typical = np.array(
        [ratio(squares[side].sum(axis=0), totals[side].sum(axis=0)) for side in sides]
    )
    typical = np.where(typical > 0, typical, typical.max(axis=0))
    changes = rates(totals + np.eye(4)[:, :, np.newaxis] * typical) - value
    rows = effective_count(counted, squares[is_counted].sum(axis=0))
    fall, rise, arrivals, _ = _imagined(changes[:, np.newaxis], tally)
    unseen = (column.reshape(-1, 1) for column in (fall, rise, arrivals, rows, holders))
    return Influence(
        value,
        pulls * np.sqrt(rest),
        Unseen(*unseen),
        holders,
        np.nan_to_num(np.bincount(codes, repeats * pulls * rest, n_classes)),
        codes,
        repeats,
        counts_rows=tally.counts_rows,
    )


def _with_one_more_row(sums: _Sums, tally: Tally, row_weights: Array) -> Array:
    """The metric with one more row of each class, predicted in three ways: (3, slots, classes).

    It is right, or mistaken for the other class with the fewest predictions, or for the one with
    the most. Which mistake does the most harm depends on the metric.
    """
    n_slots, n_classes = row_weights.shape
    predicted = tally.totals[:, TP] + tally.totals[:, FP]
    is_seen = tally.totals[:, :TN].any(axis=1)
    own = np.arange(row_weights.size)
    slots, weights = own // n_classes, -row_weights.ravel()
    places = [own, own, own]
    for sign in 1, -1:
        order = np.where(is_seen, sign * predicted, np.inf).argsort(kind="stable")
        extreme, runner_up = order[:, :1], order[:, min(1, n_classes - 1), np.newaxis]
        mistaken = np.where(np.arange(n_classes) == extreme, runner_up, extreme)
        places.append(slots * n_classes + mistaken.ravel())
    outcomes = np.eye(4)[:, [TP, FN, FN, FP, FP], np.newaxis] * weights
    units = np.array([0, 1, 2, 1, 2])[:, np.newaxis] * len(own) + own
    touches = Touches(units.ravel(), np.concatenate(places), outcomes.reshape(4, -1))
    values = sums.without(touches, np.tile(weights, 3), np.tile(slots, 3))
    return values.reshape(3, n_slots, n_classes)


def _imagined(changes: Array, tally: Tally) -> tuple[Array, Array, Array, Array]:
    """Each class's `fall`, `rise` and `arrival`, and the holders of its true rows.

    `changes` are what imagined rows do to the metric. The first is a hit and the second a miss.
    """
    changes = np.nan_to_num(changes)
    holders = support = tally.totals[:, TP] + tally.totals[:, FN]
    if not tally.counts_rows:
        units, places, outcomes = tally.touches
        squares = tally.repeats[units] * (outcomes[TP] + outcomes[FN]) ** 2
        holders = effective_count(support, np.bincount(places, squares, support.size))
    drift = ratio(tally.totals[:, TP] * changes[0] + tally.totals[:, FN] * changes[1], support)
    fall, rise = -changes.min(axis=0, initial=0), changes.max(axis=0, initial=0)
    return fall, rise, arrival(drift, holders, tally.unit_rows), holders


def _by_place(outcomes: Array) -> Array:
    return np.ascontiguousarray(outcomes.transpose(1, 0, 2)).reshape(4, -1)
