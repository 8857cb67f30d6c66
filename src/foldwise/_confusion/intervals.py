"""Credible intervals, drawn from the counts and so independent of the number of rows.

Resampling the rows would give a perfect sample an interval of no width. These draws come from the
cells' Dirichlet posterior instead, where the prior leaves room for errors that were not seen.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from foldwise._confusion.formulas import FN, TP
from foldwise._inputs.arrays import Array
from foldwise._kernels import _counting, _formulas

N_DRAWS = 2000

_BATCH_ITEMS = 2**20
# Each piece takes a random share of the prior that is left, and under 2% of it goes unplaced.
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
    """Bounds for a score of the whole table, with a prior that weighs a row or two in all.

    A prior of 1/2 for each cell would outweigh the real errors of a table with many classes.
    `over` is "rows" or, for a plain mean over classes, says which: the "seen" or the "true" ones.
    """
    outcomes = _formulas.outcomes_of(table)
    used = np.flatnonzero(outcomes[:3].any(axis=0))
    if not len(used):
        return np.full(2, np.nan)
    support = (outcomes[TP] + outcomes[FN])[used]
    scored = np.flatnonzero(support) if over == "true" else slice(len(used))
    priors = [_Prior(1)]
    if over != "rows":
        # A mean over classes hangs on the smallest, whose few rows may all be right or all wrong.
        odds = (support > 0) / (support + 1.0) ** 2
        priors = [_Prior(2, odds / odds.sum(), is_right) for is_right in (False, True)]

    def bounds_under(prior: _Prior) -> Array:
        values = [
            metric(np.ascontiguousarray(draws if over == "rows" else draws[..., scored]))
            for draws in _draw_outcomes(table[np.ix_(used, used)], prior, rng)
        ]
        return _bounds(np.concatenate(values), metric(outcomes), level)

    bounds = np.array([bounds_under(prior) for prior in priors])
    return np.array([bounds.min(), bounds.max()])


class _Prior(NamedTuple):
    """Imagined rows: in any cell, or else from each class by `odds`, and all right or all wrong."""

    weight: float
    odds: Array | None = None
    is_right: bool = False

    def cells(self, n_classes: int, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        if self.odds is None:
            return rng.integers(n_classes, size=(2, *shape))
        truth = rng.choice(len(self.odds), shape, p=self.odds)
        misses = 0 if self.is_right else rng.integers(1, n_classes, shape)
        return np.array([truth, (truth + misses) % n_classes])


def _draw_outcomes(table: Array, prior: _Prior, rng: np.random.Generator) -> Iterator[Array]:
    """Breaking the prior into pieces keeps the work linear in the cells that hold rows."""
    n_classes = max(len(table), 2)  # A lone class needs another to be mistaken for.
    cells = table.nonzero()
    n_items = len(cells[0]) + _PRIOR_PIECES
    step = max(1, _BATCH_ITEMS // (n_items + 4 * n_classes))
    for first in range(0, N_DRAWS, step):
        n_draws = min(step, N_DRAWS - first)
        left = rng.power(prior.weight, (n_draws, _PRIOR_PIECES)).cumprod(axis=1)
        pieces = -np.diff(left, prepend=1) * rng.standard_gamma(prior.weight, (n_draws, 1))
        weights = np.hstack([rng.standard_gamma(table[cells], (n_draws, len(cells[0]))), pieces])
        truth, pred = (
            np.hstack([np.tile(real, (n_draws, 1)), imagined])
            for real, imagined in zip(cells, prior.cells(n_classes, pieces.shape, rng), strict=True)
        )
        draws = np.zeros((n_draws, 4, n_classes))
        seen, draw_ids = np.empty(draws.shape, bool), np.arange(n_draws).repeat(n_items)
        _counting.add_pairs(draws, seen, truth, pred, 0, weights, draw_ids, 0, True)
        _formulas.add_true_negatives(draws)
        yield draws


def _bounds(values: Array, estimate: Any, level: float) -> Array:
    """Equal tails, stretched to hold the estimate. An undefined estimate has NaN bounds."""
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return np.array([np.minimum(low, estimate), np.maximum(high, estimate)])
