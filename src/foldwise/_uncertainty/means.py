"""How each unit moves a mean loss, and the metrics that are made from one."""

from dataclasses import replace
from math import inf

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._losses.sums import Losses
from foldwise._uncertainty.bounds import Influence, Unseen, ratio
from foldwise._uncertainty.units import Units

AMOUNTS = ("mse", "rmse", "mae", "r2")
LOSSES = {"log_loss": "log", "brier": "brier"}


def loss_influence(metric: str, losses: Array, units: Units, most: float = 1) -> Influence:
    """The influence on log loss or the Brier loss, whose worst value for a row is `most`."""
    mean, pulls = _pulls(losses, units)
    fall, rise, limit = imagined_losses(metric, np.array([mean]), most)
    return _influence(mean, pulls, fall[0], rise[0], units, (0, limit))


def imagined_losses(metric: str, means: Array, most: float = 1) -> tuple[Array, Array, float]:
    """How far below and above the mean an imagined row's loss is, and the metric's upper limit."""
    if metric == "brier":
        return means, (most - means) * 0.5, most
    return means, np.full_like(means, 2.0), inf


def amount_influence(metric: str, truth: Array, pred: Array, units: Units) -> Influence:
    """The influence on the mean of a metric over the columns of (rows, outputs) amounts."""
    outputs = [_of_output(metric, *pair, units) for pair in zip(truth.T, pred.T, strict=True)]
    value, step = np.mean([(value, step) for value, _, step in outputs], axis=0)
    pulls = sum(pulls for _, pulls, _ in outputs) / len(outputs)
    return _influence(value, pulls, step, step, units, (-inf, 1) if metric == "r2" else (0, inf))


def _of_output(metric: str, truth: Array, pred: Array, units: Units) -> tuple[float, Array, float]:
    """The value, the units' pulls, and how far an imagined row's loss is from the mean."""

    def errors_of(guess: Array) -> tuple[float, Array]:
        loss = "absolute" if metric == "mae" else "squared"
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
    unseen = np.reshape([fall / (rows + 1), rise / (rows + 1), rows, holders], (4, 1, 1))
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
