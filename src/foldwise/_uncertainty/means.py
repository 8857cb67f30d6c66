"""How each unit moves a mean loss, and the metrics that are made from one."""

from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._losses.sums import Loss, Losses
from foldwise._uncertainty.bounds import Influence, Unseen, arrival, ratio
from foldwise._uncertainty.units import Units

AMOUNTS = ("mse", "rmse", "mae", "r2")
LOSSES: dict[str, Loss] = {"log_loss": "log", "brier": "brier"}

_EPS = np.finfo(np.float64).eps


def loss_influence(
    metric: str, losses: Array, codes: Array, units: Units, most: float = 1
) -> Influence:
    """The influence on log loss or the Brier loss, from each row's loss and class."""
    mean, pulls = _pulls(losses, units)
    excess, limits = loss_range(metric, mean, most)
    influence = _influence(mean, pulls, mean, excess, units, limits)
    if units.codes is None:
        return influence
    sizes, holders = units.holders(codes)
    drift = ratio(np.bincount(codes, units.weighted(losses - mean)), sizes) / units.effective_rows
    by_class = np.broadcast_arrays(0, 0, arrival(drift, holders, units.typical_rows), 0, holders)
    unseen = np.concatenate([influence.unseen, np.array(by_class)[:, np.newaxis]], axis=2)
    return replace(influence, unseen=Unseen(*unseen))


def loss_range(metric: str, mean: Any, most: float = 1) -> tuple[Any, tuple[float, float]]:
    """By how much an imagined row's loss exceeds the mean, and the limits of the metric.

    That row is as sure as a typical one, but wrong. `most` is a row's worst Brier loss.
    """
    if metric == "brier":
        return most * (1 - np.sqrt(mean / most)) ** 2, (0, most)
    return np.maximum(-np.log(-np.expm1(-np.maximum(mean, _EPS))), mean), (0, inf)


def amount_influence(metric: str, truth: Array, pred: Array, units: Units) -> Influence:
    """The influence on the mean of a metric over the columns of (rows, outputs) amounts."""
    outputs = [_of_output(metric, *pair, units) for pair in zip(truth.T, pred.T, strict=True)]
    value, step = np.mean([(value, step) for value, _, step in outputs], axis=0)
    pulls = sum(pulls for _, pulls, _ in outputs) / len(outputs)
    return _influence(value, pulls, step, step, units, (-inf, 1) if metric == "r2" else (0, inf))


def _of_output(metric: str, truth: Array, pred: Array, units: Units) -> tuple[float, Array, float]:
    """The value, the units' pulls, and how far an imagined row's loss is from the mean."""

    def errors_of(guess: Array) -> tuple[float, Array]:
        loss: Loss = "absolute" if metric == "mae" else "squared"
        return _pulls(Losses(loss, truth, guess).each_row(), units)

    def errors_of_the_mean() -> tuple[float, Array]:
        offset = truth - np.float64(truth[0])  # This keeps the mean of a constant exact.
        mean = truth[0] + np.average(offset, weights=units.weights)
        return errors_of(np.broadcast_to(mean, len(truth)))

    mean, pulls = errors_of(pred)
    if metric == "r2":
        baseline, baseline_pulls = errors_of_the_mean()
        if not baseline:  # As in `r2_score`. NaN moves leave such a value unbounded.
            return float(mean == 0), np.full_like(pulls, np.nan), 1
        share = mean / baseline
        return 1 - share, (share * baseline_pulls - pulls) / baseline, share or 1
    # A perfect model's errors have no scale of their own, so they borrow that of the target.
    step = mean or errors_of_the_mean()[0] or 1
    if metric != "rmse":
        return mean, pulls, step
    root = mean**0.5
    return root, ratio(pulls, 2 * root), root / 2 or (step * units.effective_rows) ** 0.5


def _pulls(losses: Array, units: Units) -> tuple[float, Array]:
    total = units.sizes.sum()
    mean = float(units.weighted(losses).sum() / total)
    return mean, units.sums(losses - mean) / total


def _influence(
    value: float, pulls: Array, fall: float, rise: float, units: Units, limits: tuple[float, float]
) -> Influence:
    rows, holders = units.effective_rows, units.effective_units
    unseen = np.reshape([fall / (rows + 1), rise / (rows + 1), 0, rows, holders], (5, 1, 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        moves = pulls / np.sqrt(1 - units.sizes / units.sizes.sum())
    return Influence(
        np.array([value]),
        moves,
        Unseen(*unseen),
        holders,
        limits=limits,
        counts_rows=units.counts_rows,
    )
