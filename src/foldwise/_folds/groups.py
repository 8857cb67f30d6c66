"""Fold ids that keep each group's rows together."""

from typing import Any

import numpy as np

from foldwise._folds.indices import rows_by_class
from foldwise._folds.shuffling import check_row_limit, shuffled_rows
from foldwise._folds.take import take_rows
from foldwise._inputs.arrays import Array, is_missing
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import encode, recoded
from foldwise._kernels import _groups, _shuffling


def read_groups(groups: Any, missing_kinds: str = "") -> Labels:
    """Missing values form one group if the dtype's kind is in `missing_kinds`, or are refused."""
    if groups is None:
        raise ValueError("The 'groups' parameter should not be None: pass each row's group.")
    encoded = encode(groups, "groups", strict=False, missing_is_label=bool(missing_kinds))
    has_missing = missing_kinds and len(encoded.classes) and is_missing(encoded.classes[-1])
    if has_missing and np.asarray(encoded.classes[0]).dtype.kind not in missing_kinds:
        return read_groups(groups)  # This raises an error that names the row.
    return encoded


def check_groups_are_whole(
    ids: Array, groups: Any, remedy: str = "Pass groups to assign_folds."
) -> None:
    """Refuse fold ids that part the rows of a group. `groups` may come from `read_groups`."""
    members = groups if isinstance(groups, Labels) else read_groups(groups)
    fold_of_group = np.empty(len(members.counts), ids.dtype)
    fold_of_group[members.codes] = ids
    if (is_apart := fold_of_group.take(members.codes) != ids).any():
        group = members.classes[members.codes[is_apart.argmax()]]
        raise ValueError(
            f"The folds put the group {group} in several folds, so its rows would be both trained "
            f"on and tested. {remedy}"
        )


def ids_by_row(groups: Labels, fold_of_group: Array, n_folds: int) -> Array:
    check_row_limit(groups.size)
    return recoded(groups, fold_of_group.astype(np.int32, copy=False), n_folds)


def balanced_ids(
    groups: Labels, classes: Labels | None, n_folds: int, draws: _shuffling.Draws | None
) -> Array:
    """Place the rarest classes and the largest groups first, so that the rest can even things out.

    Without classes or draws, these are GroupKFold's folds.
    """
    n_groups, weights = len(groups.counts), groups.counts / groups.size
    if classes is not None:
        labels = _labels_by_group(groups, classes)
        rarity, of_class = _rarest_classes(labels, groups.counts, classes.counts)
        weights = np.maximum(weights, of_class)
    if draws:  # Groups within a factor of two trade places, or every seed would give one result.
        weights *= 1 + shuffled_rows(n_groups, draws) / n_groups
    order = weights.argsort(kind="stable")[::-1].astype(np.int64)
    if classes is None:
        folds = np.empty(n_groups, np.int32)
        folds[order] = _groups.fill_lightest(groups.counts[order], n_folds)
    else:
        placer = _groups.ByShares(groups.counts, labels, len(classes.counts), n_folds)
        folds = placer.place(order[rarity[order].argsort(kind="stable")])
    return ids_by_row(groups, folds, n_folds)


def least_deviation_ids(
    groups: Labels, classes: Labels, n_folds: int, draws: _shuffling.Draws | None
) -> Array:
    """StratifiedGroupKFold's folds: the groups with the most uneven classes are placed first."""
    n_groups = len(groups.counts)
    labels = _labels_by_group(groups, classes)
    placer = _groups.ByDeviation(groups.counts, labels, len(classes.counts), n_folds)
    order = shuffled_rows(n_groups, draws) if draws else np.arange(n_groups)
    order = order[np.argsort(-placer.unevenness()[order], kind="stable")]
    return ids_by_row(groups, placer.place(order.astype(np.int64, copy=False)), n_folds)


def _rarest_classes(labels: Array, sizes: Array, class_sizes: Array) -> tuple[Array, Array]:
    """For each group, the rank by size of its rarest class, and its share of that class."""
    by_size, starts = class_sizes.argsort(kind="stable"), sizes.cumsum() - sizes
    ranks = by_size.argsort().astype(np.min_scalar_type(len(by_size))).take(labels)
    rarest = np.minimum.reduceat(ranks, starts)
    rows = np.add.reduceat(ranks == rarest.repeat(sizes), starts)
    return rarest, rows / class_sizes[by_size[rarest]]


def _labels_by_group(groups: Labels, classes: Labels) -> Array:
    labels: Array = take_rows(classes.codes, rows_by_class(groups))
    return labels.astype(np.int32, copy=False)
