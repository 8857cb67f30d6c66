"""How each unit moves the area under the ROC curve, or average precision.

An area has two *sides*: the negative rows and the positive ones. Each is like a mean over its own
rows, so arrays here end in an axis of length two.
"""

from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, clean
from foldwise._kernels import _pulls
from foldwise._scores.counting import Rows, count
from foldwise._scores.tiers import Tiers, sums_between
from foldwise._threads import for_chunks
from foldwise._tuning.uncertainty import MODEL_THREAD_ROWS
from foldwise._uncertainty.bounds import Influence, Unseen, arrival, ratio
from foldwise._uncertainty.units import Units

AREAS = ("roc_auc", "average_precision")


class Column(NamedTuple):
    """One class against the rest, with each model's scores for it."""

    is_positive: Array
    scores: list[Array]


class FoldIds(NamedTuple):
    codes: Array | None = None
    n_folds: int = 1


def tiers_influence(metric: str, tiers: Tiers) -> Influence:
    """The influence on each segment's area, from the independent rows at each distinct score."""
    areas, pulls = _by_score(metric, tiers, 1)
    counts = np.stack([tiers.negatives, tiers.positives], axis=1, dtype=np.float64)
    slots = np.arange(len(areas)).repeat(np.diff(tiers.offsets))
    rows = np.stack(tiers.totals()[::-1], axis=1, dtype=np.float64)
    return Influence(
        areas,
        (pulls * _leverage_factor(ratio(1, rows))[slots]).ravel(),
        _unseen(metric, areas, 1, rows, rows, 1, rows),
        rows.sum(axis=1),
        sums_between((pulls * counts).ravel(), 2 * tiers.offsets),
        slots.repeat(2),
        counts.ravel(),
        counts_rows=True,
    )


def area_influences(
    metric: str, columns: list[Column], is_weighted: bool, units: Units, folds: FoldIds
) -> list[Influence]:
    """Each model's influence on the mean area of the columns, each found within every fold."""
    sides = np.array([_side_weights(column.is_positive, units, folds) for column in columns])
    shares = (sides > 0).all(axis=2) * 1.0  # Each column's and fold's share of the mean.
    if is_weighted:
        shares = ratio(shares * sides[..., 1], (shares * sides[..., 1]).sum(axis=0))
    else:
        shares = ratio(shares, shares.sum(axis=1, keepdims=True))
    shares = ratio(shares, shares.sum())

    n_models = len(columns[0].scores)
    areas, corrections = np.zeros((len(columns), n_models)), np.zeros(n_models)
    moves = np.zeros((n_models, units.count))
    unseen = [Unseen(*np.zeros((5, n_models, 1)))]

    def add_column(code: int) -> None:
        layout = _Layout(columns[code].is_positive, units, folds, shares[code], sides[code])

        def add_models(start: int, stop: int) -> None:
            for model in range(start, stop):
                area, pulls, positions = layout.pulls(metric, columns[code].scores[model])
                areas[code, model] = area
                corrections[model] += layout.add_moves(pulls, positions, moves[model])

        for_chunks(add_models, n_models, 1 + MODEL_THREAD_ROWS // units.n_rows)
        sizes = layout.rows, layout.holders, units.typical_rows, sides[code].sum(axis=0)
        unseen.append(_unseen(metric, areas[code], shares[code].sum(), *sizes))

    used = np.flatnonzero(shares.any(axis=1)).tolist()
    for code in used:
        add_column(code)
    values = (areas * shares.sum(axis=1, keepdims=True)).sum(axis=0)
    for code in used if is_weighted else []:  # A row also adds to the weight of its class.
        own = units.sums(columns[code].is_positive) / sides[..., 1].sum()
        moves += np.outer(areas[code] - values, own)
    values = np.clip(values, 0, 1) if len(used) else np.full(n_models, np.nan)
    every_unseen: Array = np.concatenate(unseen, axis=2)
    return [
        Influence(
            values[[model]],
            moves[model],
            Unseen(*every_unseen[:, [model]]),
            units.effective_units,
            corrections[model],
            counts_rows=units.counts_rows,
        )
        for model in range(n_models)
    ]


class _Layout:
    """How the two sides of a column lie among the folds and units, whatever the scores."""

    def __init__(
        self, is_positive: Array, units: Units, folds: FoldIds, shares: Array, sides: Array
    ) -> None:
        self._is_positive, self._units, self._folds = is_positive, units, folds
        self._shares, self._sides = shares, sides
        # A row's part in its side is its weight times this, so each side's parts add up to 1.
        per_weight = ratio((shares / shares.sum())[:, np.newaxis], sides)
        squares = sides
        if units.weights is not None:
            squares = _side_weights(is_positive, units, folds, units.weights**2)
        self.rows = self.holders = 1 / (per_weight**2 * squares).sum(axis=0)
        self._is_uniform = units.counts_rows and folds.codes is None
        parts = per_weight[0]
        if not self._is_uniform:
            fold_of_row = np.zeros(units.n_rows, np.int64) if folds.codes is None else folds.codes
            parts = self._by_unit(per_weight, fold_of_row)
        if units.codes is not None:
            self.holders = 1 / (parts * parts).sum(axis=0)
        self._factors = _leverage_factor(parts)

    def pulls(self, metric: str, scores: Array) -> tuple[float, Array, Array]:
        """The mean area of the folds, the pulls at each score, and each row's position there."""
        weights, positions = self._units.weights, np.empty(len(scores), np.int64)
        tiers = count(Rows(self._is_positive, scores, weights, *self._folds), positions)
        areas, pulls = _by_score(metric, tiers, 1 if weights is None else weights.mean())
        areas = np.nan_to_num(areas)
        mean = float((areas * self._shares).sum() / self._shares.sum())
        if self._shares[0] < 1:
            # Within a fold, the pulls of a side add up to nothing even if it has a single row. The
            # differences between folds show how such rows vary, and are put down to the rarer side.
            sizes, rarer = np.diff(tiers.offsets), self._sides.sum(axis=0).argmin()
            pulls[:, rarer] += ratio(areas - mean, self._sides[:, rarer]).repeat(sizes)
            pulls *= self._shares.repeat(sizes)[:, np.newaxis]
        return mean, pulls, positions

    def add_moves(self, pulls: Array, positions: Array, moves: Array) -> float:
        """Add each unit's move to `moves`, and return the sum of the rows' pulls."""
        if self._is_uniform:  # All the rows of a side have the same factor.
            rows = positions, self._is_positive, None, None
            return _pulls.add_by_row(pulls, *rows, moves, *self._factors)
        sums = self._by_unit(pulls, positions)
        scaled = sums * self._factors
        moves += scaled if scaled.ndim == 1 else scaled[:, 0] + scaled[:, 1]
        return float(sums.sum())

    def _by_unit(self, values: Array, positions: Array) -> Array:
        """The weighted sums of `values[position, side]`: by row, or else by group and side."""
        units = self._units
        sums = np.zeros(units.count if units.codes is None else (units.count, 2))
        _pulls.add_by_row(values, positions, self._is_positive, units.weights, units.codes, sums)
        return sums


def _side_weights(
    is_positive: Array, units: Units, folds: FoldIds, weights: Array | None = None
) -> Array:
    """The weight of each side in each fold."""
    weights = units.weights if weights is None else weights
    if weights is None and folds.codes is None:
        positives = np.count_nonzero(is_positive)
        return np.array([[len(is_positive) - positives, positives]], np.float64)
    cells = is_positive if folds.codes is None else 2 * folds.codes + is_positive
    return np.bincount(cells, weights, 2 * folds.n_folds).astype(np.float64).reshape(-1, 2)


def _by_score(metric: str, tiers: Tiers, row_weight: float) -> tuple[Array, Array]:
    sides = clean(tiers.positives, np.float64), clean(tiers.negatives, np.float64)
    return _pulls.by_score(metric == "roc_auc", clean(tiers.offsets), *sides, row_weight)


def _leverage_factor(parts: Array) -> Array:
    """What undoes a unit's own drag on a mean, given its part in it. It gives DeLong's m - 1.

    A unit that is all of its side shows nothing of the variance. `Unseen` stands in for it.
    """
    rest = 1 - parts
    return np.asarray(ratio(1, np.sqrt(np.where(rest < 1e-9, 0, rest))))


def _unseen(
    metric: str,
    areas: Array,
    share: Any,
    rows: Array,
    holders: Array,
    unit_rows: float,
    weights: Array,
) -> Unseen:
    """An imagined row of either side goes halfway to the worst rank, or halfway to the best."""
    areas, per_row = areas[:, np.newaxis], share / (rows + 1)
    fall, rise, arrivals = areas * per_row / 2, (1 - areas) * per_row / 2, np.zeros(2)
    if metric == "average_precision":
        # It rises with the share of positives, and where it is low, few rows come near the top.
        arrivals = arrival(areas * (1 - areas) * per_row * [-1, 1], holders, unit_rows)
        rise = rise * 2 * np.sqrt(areas)
        # Where negatives were sampled thinly, one more near the top outweighs many positives.
        negative, positive = np.moveaxis(ratio(weights, rows), -1, 0)
        excess = np.maximum(negative - positive, 0)
        arrivals[:, 0] -= share * areas[:, 0] * ratio(excess, excess + weights[..., 1])
    return Unseen(*np.broadcast_arrays(fall, rise, arrivals, rows, holders))
