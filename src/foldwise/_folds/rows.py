"""Fold ids for rows that are free to go anywhere."""

import numpy as np

from foldwise._folds.indices import new_ids
from foldwise._folds.shuffling import shuffle, unshuffle
from foldwise._inputs.arrays import Array
from foldwise._inputs.caller import warn
from foldwise._inputs.labels.column import Labels
from foldwise._kernels import _rows, _shuffling


def plain_ids(n_rows: int, n_folds: int, draws: _shuffling.Draws | None) -> Array:
    """KFold's folds: consecutive stretches of the rows, or of a permutation of them."""
    ids = new_ids(n_rows, n_folds)
    _rows.spread(ids, n_folds)
    if draws:
        unshuffle(ids, -(-n_rows // n_folds), draws)
    return ids


def stratified_ids(classes: Labels, n_folds: int, draws: _shuffling.Draws | None) -> Array:
    """StratifiedKFold's folds: each class, as it first appears, is dealt its share of each fold."""
    order = np.empty(len(classes.counts), np.int64)
    _rows.arrival_order(classes.codes, order)
    lengths = classes.counts[order]
    deck = new_ids(len(classes.codes), n_folds)
    _rows.spread(deck, n_folds, lengths)
    if draws:
        shuffle(deck, draws, lengths)
    cursors = np.empty_like(order)
    cursors[order] = lengths.cumsum() - lengths
    ids = np.empty_like(deck)
    _rows.deal(classes.codes, cursors, deck, ids)
    return ids


def check_enough(count: int, things: str, n_folds: int, folds_name: str) -> None:
    if n_folds > count:
        raise ValueError(
            f"Cannot have number of splits {folds_name}={n_folds} greater than the number of "
            f"{things}: {count}."
        )


def check_class_sizes(classes: Labels, name: str, n_folds: int, folds_name: str) -> None:
    rarest = classes.counts.argmin()
    if classes.counts[rarest] >= n_folds:
        return
    if classes.counts.max() < n_folds:
        raise ValueError(
            f"{folds_name}={n_folds} cannot be greater than the number of members in each class. "
            f"The largest class in {name} has {classes.counts.max()}."
        )
    warn(
        f"The least populated class in {name} has only {classes.counts[rarest]} members, which is "
        f"less than {folds_name}={n_folds}. Some test folds will have no row of class "
        f"{classes.classes[rarest]}."
    )
