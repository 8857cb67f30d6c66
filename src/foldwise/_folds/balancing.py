"""Folds and parts for rows or groups that carry several labels at once."""

from typing import Any, NamedTuple

import numpy as np

from foldwise._folds.groups import ids_by_row
from foldwise._folds.indices import rows_by_class
from foldwise._folds.shuffling import shuffled_rows
from foldwise._inputs.arrays import Array, as_array, is_sparse
from foldwise._inputs.labels.codes import code_dtype
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.indicators import as_indicator
from foldwise._kernels import _balancing, _shuffling
from foldwise._threads import for_chunks
from foldwise._tuning.folds import INDICATOR_GRAIN


class LabelSets(NamedTuple):
    """The labels that each row carries, as a sparse row-major matrix stores them."""

    lengths: Array  # Each row's number of labels, as int64.
    codes: Array  # The labels' positions in `names`, row after row, as int32.
    names: Array


class _Items(NamedTuple):
    """The rows or the groups, whichever are shared out."""

    sizes: Array  # In rows.
    lengths: Array
    codes: Array
    counts: Array  # An item's rows with each of its labels.


def read_label_sets(stratify: Any) -> LabelSets:
    """The columns that are set in each row of a dense or sparse indicator matrix."""
    if not is_sparse(stratify):
        stratify = as_array(stratify, "stratify")
    if stratify.ndim != 2:
        raise ValueError(
            'With balance="labels", stratify must be a matrix with a column for each label, got '
            f"shape {stratify.shape}. For one class in each row, leave balance out."
        )
    matrix = as_indicator(stratify, "stratify")
    n_rows, n_labels = matrix.shape
    names = np.arange(n_labels)
    if is_sparse(matrix):
        codes = matrix.indices[: matrix.indptr[-1]].astype(np.int32)
        return LabelSets(np.diff(matrix.indptr).astype(np.int64), codes, names)
    lengths, found = np.empty(n_rows, np.int64), {}

    def list_labels(start: int, stop: int) -> None:
        cells = np.flatnonzero(matrix[start:stop] > 0)
        rows = cells // n_labels
        lengths[start:stop] = np.bincount(rows, minlength=stop - start)
        found[start] = (cells - rows * n_labels).astype(np.int32)

    for_chunks(list_labels, n_rows, 1 + INDICATOR_GRAIN // n_labels)
    return LabelSets(lengths, np.concatenate([found[start] for start in sorted(found)]), names)


def one_label_each(classes: Labels) -> LabelSets:
    return LabelSets(
        np.ones(classes.size, np.int64), classes.codes.astype(np.int32), classes.classes
    )


def share_out(
    sets: LabelSets | None,
    groups: Labels | None,
    shares: Array,
    targets: Array,
    draws: _shuffling.Draws,
    *,
    cover: bool = False,
) -> tuple[Array, Array]:
    """Each row's part, and a matrix of how many rows with each label each part got.

    A part aims for its `shares` of each label and its `targets` in rows, which it meets exactly if
    they are whole and there are no groups. With `cover`, it gets every label that it can.
    """
    items = _items(sets, groups)
    n_labels = 0 if sets is None else len(sets.names)
    part_at = shuffled_rows(len(shares), draws)  # The kernel breaks ties by position.
    halves = np.empty(2, np.uint32)  # Swap targets for the highest positions are random words.
    draws.draw(2**32 - 3, halves)
    seed = int(halves[0]) << 32 | int(halves[1])
    balancer = _balancing.Balancer(
        *items, n_labels, shares[part_at], targets[part_at].astype(float), seed
    )
    lots = shuffled_rows(len(items.sizes), draws)
    balancer.draw(lots.take(balancer.ranks().take(lots).argsort(kind="stable")))
    if n_labels and balancer.can_refine:
        balancer.refine()
    if cover:
        balancer.cover(lots)
    ids = part_at.astype(code_dtype(len(shares))).take(balancer.parts)
    counts = balancer.counts[:, part_at.argsort()]
    return ids if groups is None else ids_by_row(groups, ids, len(shares)), counts


def _items(sets: LabelSets | None, groups: Labels | None) -> _Items:
    if groups is None:
        assert sets is not None
        counts = np.ones(len(sets.codes), np.uint32)
        return _Items(np.ones_like(sets.lengths), sets.lengths, sets.codes, counts)
    sizes = groups.counts
    if sets is None:
        return _Items(sizes, np.zeros_like(sizes), np.empty(0, np.int32), np.empty(0, np.uint32))
    rows = rows_by_class(groups)
    return _Items(
        sizes, *_balancing.merge_rows(sets.lengths, sets.codes, len(sets.names), rows, sizes)
    )
