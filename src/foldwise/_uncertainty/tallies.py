"""What each unit adds to each class's four outcomes, kept only for the classes that it touches.

A unit *touches* a class if one of its rows truly has it or is predicted to. To every other class
it adds only true negatives. So the work is linear in the rows, however many classes there are.
"""

from math import prod
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from foldwise._confusion.formulas import FN, FP, TN, TP
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.encoding import encode
from foldwise._kernels import _counting, _formulas
from foldwise._threads import reduce_chunks
from foldwise._tuning.uncertainty import DENSE_PAIRS_PER_ROW, TALLY_SUM_ROWS
from foldwise._uncertainty.units import Units


class Touches(NamedTuple):
    units: Array
    places: Array  # The class, counted through all slots: slot * n_classes + code.
    outcomes: Array  # (4, touches)


class Tally(NamedTuple):
    """One model's predictions. Two models on the same rows share their units and touches."""

    totals: Array  # (slots, 4, classes): the outcomes of all units.
    squares: Array  # The same with each row's weight squared.
    touches: Touches
    weights: Array  # The total weight of each unit's rows.
    repeats: Array  # How many identical units each one stands for.
    slots: Array  # The matrix of a stack that each unit belongs to.
    unit_rows: float  # The rows in a typical unit.
    counts_rows: bool  # The units are rows of equal weight.


def tally_matrices(counts: Array) -> Tally:
    """Each cell of (slots, classes, classes) matrices is a unit, repeated as often as it counts."""
    n_classes = counts.shape[-1]
    cells = np.flatnonzero(counts != 0)
    true_places, pred = np.divmod(cells, n_classes)
    slots = true_places // n_classes
    pred_places = slots * n_classes + pred
    is_wrong = true_places != pred_places
    (wrong,) = is_wrong.nonzero()
    outcomes = np.zeros((4, len(cells) + len(wrong)))
    outcomes[TP, : len(cells)], outcomes[FN, : len(cells)] = ~is_wrong, is_wrong
    outcomes[FP, len(cells) :] = 1
    touches = Touches(
        np.concatenate([np.arange(len(cells)), wrong]),
        np.concatenate([true_places, pred_places[wrong]]),
        outcomes,
    )
    totals = _formulas.outcomes_of(counts).astype(np.float64)
    repeats = counts.ravel()[cells].astype(np.float64)
    return Tally(totals, totals, touches, np.ones(len(cells)), repeats, slots, 1, True)


class _Marks(NamedTuple):
    """The true positives, false negatives and false positives of some rows, one by one."""

    rows: Array
    codes: Array
    kinds: Array


def tally_labels(truth: Array, models: list[Array], n_classes: int, units: Units) -> list[Tally]:
    """A tally for each model, from codes."""
    repeats = None
    if units.codes is None and n_classes ** (len(models) + 1) < 2**62:
        # Rows with the same labels move a metric alike, so one of each kind will do.
        shape = (n_classes,) * (len(models) + 1)
        cells: Array = truth.astype(np.int64 if prod(shape) > 255 else np.uint8)
        for pred in models:
            cells *= n_classes
            np.add(cells, pred, out=cells, casting="unsafe")
        kinds = encode(cells, "y_true")
        truth, *models = np.unravel_index(kinds.classes, shape)
        units, repeats = units.one_of_each(kinds)
    if units.codes is not None and units.count * n_classes <= DENSE_PAIRS_PER_ROW * len(truth):
        tallies = _from_all_pairs(truth, models, n_classes, units)
    else:
        marks = [_marks_of_codes(truth, pred) for pred in models]
        tallies = _from_marks(marks, n_classes, units, repeats)
    for tally in tallies:
        _formulas.add_true_negatives(tally.totals)
        _formulas.add_true_negatives(tally.squares)
    return tallies


def tally_indicators(truth: Any, models: list[Any], units: Units) -> list[Tally]:
    """A tally for each model, from boolean CSR matrices with a column for each label."""
    marks = [_marks_of_indicators(truth, pred) for pred in models]
    tallies = _from_marks(marks, truth.shape[1], units, None)
    weights = units.weighted(np.ones(units.n_rows))
    for tally, own in zip(tallies, marks, strict=True):
        has_negatives = np.bincount(own.codes, minlength=truth.shape[1]) < units.n_rows
        for outcomes, total in (
            (tally.totals[0], weights.sum()),
            (tally.squares[0], (weights**2).sum()),
        ):
            outcomes[TN] = np.maximum(total - outcomes[:TN].sum(axis=0), 0) * has_negatives
    return tallies


def _marks_of_codes(truth: Array, pred: Array) -> _Marks:
    is_wrong = truth != pred
    (wrong,) = is_wrong.nonzero()
    return _Marks(
        np.concatenate([np.arange(len(truth)), wrong]),
        np.concatenate([truth, pred[wrong]], dtype=np.intp),
        np.concatenate([np.where(is_wrong, FN, TP), np.full(len(wrong), FP)]),
    )


def _marks_of_indicators(truth: Any, pred: Any) -> _Marks:
    either = (truth.astype(np.int8) + 2 * pred.astype(np.int8)).tocoo()
    kinds = np.array([TN, FN, FP, TP])[either.data]
    return _Marks(either.row.astype(np.intp), either.col.astype(np.intp), kinds)


def _from_marks(
    models: list[_Marks], n_classes: int, units: Units, repeats: Array | None
) -> list[Tally]:
    unit_of = np.arange(units.n_rows) if units.codes is None else units.codes.astype(np.int64)
    pairs = np.concatenate([unit_of[rows] * n_classes + codes for rows, codes, _ in models])
    if units.codes is None and len(models) == 1:
        positions = np.arange(len(pairs))
    else:
        pairs, positions = np.unique(pairs, return_inverse=True)
    tallies, first = [], 0
    for rows, codes, kinds in models:
        weights = np.ones(len(rows)) if units.weights is None else units.weights[rows]
        cells = kinds * len(pairs) + positions[first : first + len(rows)]
        first += len(rows)
        outcomes = _sums(cells, weights, (4, len(pairs)))
        repeated = weights if repeats is None else weights * repeats[rows]
        totals, squares = (
            _sums(kinds * n_classes + codes, terms, (1, 4, n_classes))
            for terms in (repeated, repeated * weights)
        )
        tallies.append(_tally(totals, squares, pairs, outcomes, units, repeats))
    return tallies


def _from_all_pairs(truth: Array, models: list[Array], n_classes: int, units: Units) -> list[Tally]:
    def count(pred: Array, weights: Array | None, groups: Array | None) -> Array:
        shape = 1 if groups is None else units.count, 4, n_classes

        def count_chunk(start: int, stop: int) -> Array:
            own_weights, own_groups = (a if a is None else a[start:stop] for a in (weights, groups))
            counts = np.zeros(shape, np.int64 if weights is None else np.float64)
            seen: Array = counts if weights is None else np.zeros(shape, bool)
            labels = truth[start:stop], pred[start:stop]
            if not _counting.add_pairs(counts, seen, *labels, 0, own_weights, own_groups, 0, True):
                raise IndexError("A code is out of range.")
            return counts

        counts = reduce_chunks(count_chunk, iadd, len(truth), max(TALLY_SUM_ROWS, 4 * prod(shape)))
        return np.ascontiguousarray(counts.transpose(1, 0, 2), np.float64)

    by_unit = [count(pred, units.weights, units.codes) for pred in models]
    pairs = np.flatnonzero(np.any([counts[:TN].any(axis=0) for counts in by_unit], axis=0))
    tallies = []
    for pred, counts in zip(models, by_unit, strict=True):
        totals = counts.sum(axis=1).reshape(1, 4, n_classes)
        squares = totals if units.weights is None else count(pred, units.weights**2, None)
        outcomes = counts.reshape(4, -1).take(pairs, axis=1)
        tallies.append(_tally(totals, squares.reshape(totals.shape), pairs, outcomes, units, None))
    return tallies


def _tally(
    totals: Array,
    squares: Array,
    pairs: Array,
    outcomes: Array,
    units: Units,
    repeats: Array | None,
) -> Tally:
    touches = Touches(*np.divmod(pairs, totals.shape[2]), outcomes)
    outcomes[TN] = np.maximum(units.sizes[touches.units] - outcomes[:TN].sum(axis=0), 0)
    repeats = np.ones(units.count) if repeats is None else repeats
    slots = np.zeros(units.count, np.intp)
    return Tally(
        totals, squares, touches, units.sizes, repeats, slots, units.typical_rows, units.counts_rows
    )


def _sums(cells: Array, weights: Array, shape: tuple[int, ...]) -> Array:
    sums = np.bincount(cells, weights, prod(shape))
    return sums.astype(np.float64, copy=False).reshape(shape)
