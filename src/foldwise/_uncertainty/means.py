"""How each unit moves a mean loss, and the metrics that are made from one."""

from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._losses.sums import Loss, Losses
from foldwise._tuning.uncertainty import MISSED_GROUP_LOSS
from foldwise._uncertainty.bounds import Influence, Unseen, arrival, bounds, ratio
from foldwise._uncertainty.findings import Finding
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


def of_amounts(metric: str, models: list[list[Losses]], units: Units) -> Finding:
    """The mean of a metric over the outputs, given each model's squared errors on each."""
    finding = Finding([_amount_influence(metric, outputs, units) for outputs in models])
    if metric == "rmse" and len(models) == len(models[0]) == 1:
        squared = _amount_influence("mse", models[0], units)
        return finding._replace(exact_bounds=lambda level: np.sqrt(bounds(squared, level)))
    return finding


def _amount_influence(metric: str, outputs: list[Losses], units: Units) -> Influence:
    values, pulls, steps = zip(*(_of_output(metric, one, units) for one in outputs), strict=True)
    value, step = sum(values) / len(outputs), sum(steps) / len(outputs)
    limits = (-inf, 1) if metric == "r2" else (0, inf)
    return _influence(value, np.mean(pulls, axis=0), step, step, units, limits)


def _of_output(metric: str, errors: Losses, units: Units) -> tuple[float, Any, float]:
    """The value, the units' pulls, and how far an imagined row's loss is from the mean."""
    if metric == "mae":
        errors = errors._replace(loss="absolute")

    def errors_of_the_mean() -> tuple[float, Array]:
        # Distances from the lowest are exact for a constant, and for integers of any size.
        truth = np.asarray(errors.truth)
        wide: type = np.float64 if truth.dtype.kind == "f" else np.uint64
        distances = np.subtract(truth, truth.min(), dtype=wide, casting="unsafe").astype(np.float64)
        mean = np.broadcast_to(np.average(distances, weights=units.weights), len(truth))
        return _pulls(Losses(errors.loss, distances, mean).each_row(), units)

    mean, pulls = _pulls(errors.each_row(), units)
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
    with np.errstate(divide="ignore", invalid="ignore"):
        moves = pulls / np.sqrt(1 - units.sizes / units.sizes.sum())
    # The losses of groups have a long tail, so a missed group may well be worse than those seen.
    loss = 1 - value if limits[0] == -inf else value
    worse = 0 if units.codes is None else MISSED_GROUP_LOSS * ratio(np.nansum(moves**2), loss)
    worse = -worse if limits[0] == -inf else worse
    unseen = np.reshape([fall / (rows + 1), rise / (rows + 1), worse, rows, holders], (5, 1, 1))
    return Influence(
        np.array([value]),
        moves,
        Unseen(*unseen),
        holders,
        limits=limits,
        counts_rows=units.counts_rows,
    )
