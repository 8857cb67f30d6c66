"""What each unit adds to each class's four outcomes, kept only for the classes that it touches.

A unit *touches* a class if one of its rows truly has it or is predicted to. To every other class
it adds only true negatives. So the work is linear in the rows, however many classes there are.
"""

from typing import NamedTuple

import numpy as np

from foldwise._confusion.formulas import FN, FP, TN, TP
from foldwise._inputs.arrays import Array
from foldwise._kernels import _formulas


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
    return Tally(totals, totals, touches, np.ones(len(cells)), repeats, slots, True)
