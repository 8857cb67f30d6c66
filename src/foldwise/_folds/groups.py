"""Fold ids that keep each group's rows together."""

from math import ceil
from typing import Any

import numpy as np

from foldwise._folds.indices import new_ids, rows_by_class
from foldwise._folds.shuffling import shuffle, shuffled_rows
from foldwise._folds.take import take_rows
from foldwise._inputs.arrays import Array, is_missing
from foldwise._inputs.encoding import Encoded, encode
from foldwise._inputs.labels import GRAIN
from foldwise._kernels import balance
from foldwise._kernels import encode as encode_kernel
from foldwise._kernels import shuffle as shuffle_kernel
from foldwise._threads import for_chunks


def read_groups(groups: Any, missing_kinds: str = "") -> Encoded:
    """Missing values form one group if the dtype's kind is in `missing_kinds`, or are refused."""
    if groups is None:
        raise ValueError("The 'groups' parameter should not be None: pass each row's group.")
    encoded = encode(groups, "groups", strict=False, missing_is_label=bool(missing_kinds))
    has_missing = missing_kinds and len(encoded.classes) and is_missing(encoded.classes[-1])
    if has_missing and np.asarray(encoded.classes[0]).dtype.kind not in missing_kinds:
        return read_groups(groups)  # This names the row.
    return encoded


def ids_by_row(groups: Encoded, fold_of_group: Array, n_folds: int) -> Array:
    ids, table = new_ids(len(groups.codes), n_folds), fold_of_group.astype(np.int32, copy=False)

    def look_up(start: int, stop: int) -> None:
        encode_kernel.recode(groups.codes[start:stop], 0, table, ids[start:stop])

    for_chunks(look_up, len(ids), GRAIN)
    return ids


def balanced_ids(
    groups: Encoded, classes: Encoded | None, shares: Array, stream: shuffle_kernel.Stream | None
) -> Array:
    """Place the largest groups first, so that the small ones can even out the folds.

    Without classes or a stream, equal shares give GroupKFold's folds.
    """
    n_groups = len(groups.counts)
    order = shuffled_rows(n_groups, stream) if stream else np.arange(n_groups)[::-1]
    order = order[_descending(groups.counts[order])].astype(np.int64, copy=False)
    if stream:
        # Groups of distinct sizes would land alike for every seed. So neighbours in size trade
        # places, one round of the folds at a time, except in the last round.
        round_size = ceil(shares.sum() / shares.min())
        n_rounds = max(n_groups // round_size - 1, 0)
        shuffle(order[: n_rounds * round_size], stream, np.full(n_rounds, round_size))
    placer = balance.ByShares(groups.counts, *_labels_by_group(groups, classes), shares)
    return ids_by_row(groups, placer.place(order), len(shares))


def least_deviation_ids(
    groups: Encoded, classes: Encoded, n_folds: int, stream: shuffle_kernel.Stream | None
) -> Array:
    """StratifiedGroupKFold's folds: the groups with the most uneven classes are placed first."""
    n_groups = len(groups.counts)
    labels, n_classes = _labels_by_group(groups, classes)
    placer = balance.ByDeviation(groups.counts, labels, n_classes, np.ones(n_folds))
    order = shuffled_rows(n_groups, stream) if stream else np.arange(n_groups)
    order = order[np.argsort(-placer.unevenness()[order], kind="stable")]
    return ids_by_row(groups, placer.place(order.astype(np.int64, copy=False)), n_folds)


def _descending(sizes: Array) -> Array:
    """A stable order, for which NumPy has a linear sort if the keys are narrow."""
    shortfall: Array = sizes.max() - sizes
    return shortfall.astype(np.min_scalar_type(shortfall.max())).argsort(kind="stable")


def _labels_by_group(groups: Encoded, classes: Encoded | None) -> tuple[Array | None, int]:
    if classes is None:
        return None, 1
    labels = take_rows(classes.codes, rows_by_class(groups))
    return labels.astype(np.int32, copy=False), len(classes.counts)
