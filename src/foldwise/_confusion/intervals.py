"""Credible intervals, drawn from the counts and so independent of the number of rows.

Resampling the rows would give a perfect sample an interval of no width. These draws come from the
cells' Dirichlet posterior instead, where the prior leaves room for errors that were not seen.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from foldwise._confusion.formulas import FN, TP
from foldwise._inputs.arrays import Array
from foldwise._kernels import count, score

N_DRAWS = 2000

_BATCH_ITEMS = 2**20
# Each piece takes a uniform share of the prior that is left: about e**-10 of it goes unplaced.
_PRIOR_PIECES = 10

Metric = Callable[[Array], Any]


def per_class_interval(
    metric: Metric, outcomes: Array, level: float, rng: np.random.Generator
) -> Array:
    """Bounds for each class against the rest, with Jeffreys' prior of 1/2 for each outcome."""
    step = _BATCH_ITEMS // (4 * N_DRAWS)
    bounds = np.empty((2, outcomes.shape[1]))
    for first in range(0, outcomes.shape[1], step):
        part = np.ascontiguousarray(outcomes[:, first : first + step])
        draws = rng.standard_gamma(part + 0.5, (N_DRAWS, *part.shape))
        bounds[:, first : first + step] = _bounds(metric(draws), metric(part), level)
    return bounds


def overall_interval(
    metric: Metric, table: Array, level: float, rng: np.random.Generator, over: str
) -> Array:
    """Bounds for a score of the whole table, with a prior that weighs one row in all.

    A prior of 1/2 for each cell would outweigh the real errors of a table with many classes.
    `over` says which classes the score is taken over: "all", "seen" or "true" ones.
    """
    outcomes = score.outcomes_of(table)
    used = np.flatnonzero(outcomes[:3].any(axis=0))
    if not len(used):
        return np.full(2, np.nan)
    (true,) = (outcomes[TP] + outcomes[FN])[used].nonzero()
    scored = {"all": slice(None), "seen": slice(len(used)), "true": true}[over]
    values = [
        metric(np.ascontiguousarray(draws[..., scored]))
        for draws in _draw_outcomes(table[np.ix_(used, used)], rng)
    ]
    return _bounds(np.concatenate(values), metric(outcomes), level)


def _draw_outcomes(table: Array, rng: np.random.Generator) -> Iterator[Array]:
    """Breaking the prior into pieces keeps the work linear in the cells that hold rows."""
    n_classes = max(len(table), 2)  # A lone class needs another to be mistaken for.
    cells = table.nonzero()
    n_items = len(cells[0]) + _PRIOR_PIECES
    step = max(1, _BATCH_ITEMS // (n_items + 4 * n_classes))
    for first in range(0, N_DRAWS, step):
        n_draws = min(step, N_DRAWS - first)
        left = rng.random((n_draws, _PRIOR_PIECES)).cumprod(axis=1)
        pieces = -np.diff(left, prepend=1) * rng.standard_exponential((n_draws, 1))
        weights = np.hstack([rng.standard_gamma(table[cells], (n_draws, len(cells[0]))), pieces])
        truth, pred = (
            np.hstack([np.tile(side, (n_draws, 1)), rng.integers(n_classes, size=pieces.shape)])
            for side in cells
        )
        draws = np.zeros((n_draws, 4, n_classes))
        seen, draw_ids = np.empty(draws.shape, bool), np.arange(n_draws).repeat(n_items)
        count.add_pairs(draws, seen, truth, pred, 0, weights, draw_ids, 0, True)
        score.add_true_negatives(draws)
        yield draws


def _bounds(values: Array, estimate: Any, level: float) -> Array:
    """Equal tails, stretched to hold the estimate. An undefined estimate has NaN bounds."""
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return np.array([np.minimum(low, estimate), np.maximum(high, estimate)])
