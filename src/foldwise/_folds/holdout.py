"""Random training and test sets, drawn as scikit-learn's shuffle splitters draw them."""

import numpy as np

from foldwise._folds.groups import ids_by_row
from foldwise._folds.indices import Split, rows_by_class, rows_in
from foldwise._folds.parts import draw_from_classes
from foldwise._folds.shuffling import shuffle, shuffled_indices
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.column import Labels
from foldwise._kernels import _shuffling

_TRAIN, _TEST, _UNUSED = range(3)


def cut(permutation: Array, n_train: int, n_test: int) -> Split:
    return permutation[n_test : n_test + n_train], permutation[:n_test]


def grouped_holdout(groups: Labels, n_train: int, n_test: int, draws: _shuffling.Draws) -> Split:
    """Sorted rows. Here the sizes count groups."""
    train, test = cut(shuffled_indices(len(groups.counts), draws), n_train, n_test)
    sides = np.full(len(groups.counts), _UNUSED, np.int32)
    sides[train], sides[test] = _TRAIN, _TEST
    ids = ids_by_row(groups, sides, 3)
    return rows_in(ids, _TRAIN)[0], rows_in(ids, _TEST)[0]


class StratifiedHoldout:
    """Draws training and test rows that keep the proportions of the classes."""

    def __init__(self, classes: Labels, n_train: int, n_test: int) -> None:
        counts = classes.counts
        if counts.min() < 2:
            raise ValueError(
                "The least populated classes in y have only 1 member, which is too few to "
                "share between two sets. Classes with too few members are: "
                f"{classes.classes[counts < 2][:20].tolist()}"
            )
        for side, size in (("train_size", n_train), ("test_size", n_test)):
            if size < len(counts):
                raise ValueError(
                    f"The {side} = {size} should be greater or equal to the number of classes = "
                    f"{len(counts)}."
                )
        self._counts, self._rows = counts, rows_by_class(classes)
        self._n_train, self._n_test = n_train, n_test

    def draw(self, draws: _shuffling.Draws) -> list[Array]:
        matrix = np.empty((len(self._counts), 3), np.int64)
        n_left, left = len(self._rows), self._counts
        for side, size in ((_TRAIN, self._n_train), (_TEST, self._n_test)):
            matrix[:, side] = taken = _apportion(left, n_left, size, draws)
            n_left, left = n_left - size, left - taken
        matrix[:, _UNUSED] = left
        return draw_from_classes(self._rows.copy(), matrix, 2, draws)


def _apportion(counts: Array, total: int, n_draws: int, draws: _shuffling.Draws) -> Array:
    """Share out `n_draws` by the largest remainders, drawing lots among equal ones."""
    quotas = counts / total * n_draws  # Ties hang on the rounding of exactly this expression.
    whole = quotas.astype(np.int64)
    n_short = n_draws - int(whole.sum())
    if n_short > 0:
        keys = whole - quotas
        order = keys.argsort(kind="stable")
        keys = keys[order]
        # Every tie that gets a draw is shuffled, even if all of its members get one.
        n_tied = keys.searchsorted(keys[n_short - 1], "right")
        lengths = np.bincount(keys.searchsorted(keys[:n_tied]))
        shuffle(order[:n_tied], draws, lengths)
        whole[order[:n_short]] += 1
    return whole
