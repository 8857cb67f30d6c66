"""How each unit moves the area under the ROC curve, or average precision."""

from typing import NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, clean
from foldwise._kernels import _pulls
from foldwise._uncertainty.bounds import Influence, Unseen, effective_count, ratio
from foldwise._uncertainty.units import Units

AREAS = ("roc_auc", "average_precision")


def counted_influence(metric: str, offsets: Array, positives: Array, negatives: Array) -> Influence:
    """The influence on each curve's area, from the independent rows at each distinct score."""
    counts = np.stack([negatives, positives], axis=1, dtype=np.float64)
    areas, pulls = _by_score(metric, offsets, positives, negatives, 1)
    slots = np.arange(len(areas)).repeat(np.diff(offsets))
    rows = np.stack([np.bincount(slots, side, len(areas)) for side in counts.T], axis=1)
    moves = pulls * _leverage_factor(ratio(1, rows))[slots]
    return Influence(
        areas,
        moves.ravel(),
        _unseen(metric, areas[:, np.newaxis], 1, rows, rows),
        rows.sum(axis=1),
        np.bincount(slots, (pulls * counts).sum(axis=1), len(areas)),
        slots.repeat(2),
        counts.ravel(),
        counts_rows=True,
    )


class Column(NamedTuple):
    """One class against the rest, with each model's scores for it."""

    is_positive: Array
    scores: list[Array]


def area_influences(
    metric: str, columns: list[Column], is_weighted: bool, units: Units, folds: list[Array | slice]
) -> list[Influence]:
    """Each model's influence on the mean area of the columns, each found within every fold."""
    # The weight of each fold's negatives and positives: (columns, folds, 2).
    sides = np.array([[_sides(column, units, rows) for rows in folds] for column in columns])
    shares = (sides > 0).all(axis=2) * 1.0
    if is_weighted:
        shares = ratio(shares * sides[..., 1], (shares * sides[..., 1]).sum(axis=0))
    else:
        shares = ratio(shares, shares.sum(axis=1, keepdims=True))
    shares = ratio(shares, shares.sum())

    n_models = len(columns[0].scores)
    values, corrections = np.zeros((2, n_models))
    moves = np.zeros((n_models, units.count))
    parts, unseen = [], []
    for column, own_shares, own_sides in zip(columns, shares, sides, strict=True):
        if not (share := own_shares.sum()):
            continue
        layout = _Layout(column.is_positive, units, folds, own_shares / share, own_sides)
        areas = np.empty(n_models)
        for model, scores in enumerate(column.scores):
            areas[model], pulls = layout.pulls(metric, scores)
            corrections[model] += share * pulls.sum()
            moves[model] += share * layout.moves(pulls)
        values += share * areas
        parts.append((column, areas))
        unseen.append(_unseen(metric, areas[:, np.newaxis], share, layout.rows, layout.holders))
    if not parts:
        values[:], unseen = np.nan, [Unseen(*np.zeros((4, n_models, 1)))]
    if is_weighted:  # A row also adds to the weight of its class.
        total = sides[..., 1].sum()
        for column, areas in parts:
            moves += np.outer(areas - values, units.sums(column.is_positive) / total)
    by_model = np.concatenate(unseen, axis=2).swapaxes(0, 1)
    return [
        Influence(
            np.clip(values[[model]], 0, 1),
            moves[model],
            Unseen(*by_model[model, :, np.newaxis]),
            units.effective_units,
            corrections[model],
            counts_rows=units.counts_rows,
        )
        for model in range(n_models)
    ]


class _Layout:
    """How one class and the rest lie among the folds and units, whatever the scores."""

    def __init__(
        self,
        is_positive: Array,
        units: Units,
        folds: list[Array | slice],
        shares: Array,
        sides: Array,
    ) -> None:
        self._is_positive, self._units = is_positive, units
        self._folds = [fold for fold in zip(folds, shares, sides, strict=True) if fold[1]]
        self._rarer_side = int(sides.sum(axis=0).argmin())
        side = is_positive.view(np.uint8)
        # Each row's part in its side of the area. Each side's parts add up to 1.
        parts = np.zeros(units.n_rows)
        for rows, share, weights in self._folds:
            parts[rows] = (share / weights).take(side[rows])
        parts = units.weighted(parts)
        self.rows = self.holders = 1 / np.bincount(side, parts * parts, 2)
        if units.codes is not None:
            self._cells = 2 * units.codes + side
            parts = np.bincount(self._cells, parts, 2 * units.count).reshape(-1, 2)
            self.holders = 1 / (parts * parts).sum(axis=0)
        self._factors = _leverage_factor(parts)

    def pulls(self, metric: str, scores: Array) -> tuple[float, Array]:
        """The mean area of the folds, and how hard each row pulls on it."""
        weights, pulls, areas = self._units.weights, np.zeros(len(scores)), []
        for rows, share, _ in self._folds:
            own_weights = None if weights is None else weights[rows]
            area, own_pulls = _by_row(metric, self._is_positive[rows], scores[rows], own_weights)
            pulls[rows] = share * own_pulls
            areas.append(area)
        mean = sum(share * area for (_, share, _), area in zip(self._folds, areas, strict=True))
        if len(areas) > 1:
            # Within a fold, the pulls of a side add up to nothing even if it has a single row. The
            # differences between folds show how such rows vary, and are put down to the rarer side.
            for (rows, share, sides), area in zip(self._folds, areas, strict=True):
                is_rarer = self._is_positive[rows] == self._rarer_side
                pulls[rows] += is_rarer * (share * (area - mean) / sides[self._rarer_side])
        return mean, self._units.weighted(pulls)

    def moves(self, pulls: Array) -> Array:
        if self._units.codes is None:
            return np.asarray(pulls * self._factors)
        sums = np.bincount(self._cells, pulls, self._factors.size).reshape(-1, 2)
        return np.asarray((sums * self._factors).sum(axis=1))


def _sides(column: Column, units: Units, rows: Array | slice) -> Array:
    weights = None if units.weights is None else units.weights[rows]
    return np.bincount(column.is_positive[rows], weights, 2)


def _by_row(
    metric: str, is_positive: Array, scores: Array, weights: Array | None
) -> tuple[float, Array]:
    distinct, positions = np.unique(scores, return_inverse=True)
    positions = len(distinct) - 1 - positions
    negatives, positives = (
        np.bincount(2 * positions + is_positive, weights, 2 * len(distinct)).reshape(-1, 2).T
    )
    offsets = np.array([0, len(distinct)])
    row_weight = 1 if weights is None else weights.mean()
    (area,), pulls = _by_score(metric, offsets, positives, negatives, row_weight)
    return area, pulls.ravel()[2 * positions + is_positive]


def _by_score(
    metric: str, offsets: Array, positives: Array, negatives: Array, row_weight: float
) -> tuple[Array, Array]:
    weights = clean(positives, np.float64), clean(negatives, np.float64)
    return _pulls.by_score(metric == "roc_auc", clean(offsets, np.int64), *weights, row_weight)


def _leverage_factor(parts: Array) -> Array:
    """What undoes a unit's own drag on the mean, given its part in it. DeLong's m - 1 is this.

    A unit that is all of its side shows nothing of the variance. `Unseen` stands in for it.
    """
    rest = 1 - parts
    return np.asarray(ratio(1, np.sqrt(np.where(rest < 1e-9, 0, rest))))


def _unseen(metric: str, areas: Array, share: float, rows: Array, holders: Array) -> Unseen:
    """An imagined row of either side is ranked at random, or else perfectly."""
    per_row = share / (rows + 1)
    fall, rise = areas * per_row, (1 - areas) * per_row
    if metric == "roc_auc":
        fall, rise = fall / 2, rise / 2
    return Unseen(*np.broadcast_arrays(fall, rise, rows, holders))
