"""The order that ordered categoricals give their values, and how several such orders combine."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from foldwise._confusion.immutable import same_items
from foldwise._inputs.arrays import Array
from foldwise._inputs.containers import category_order
from foldwise._inputs.labels.classes import joined, positions_in, sort_classes

# Lists of categories, each from first to last, that do not contradict each other. There is none
# for plain values. There are several only while they leave the order of some categories open, as
# [low, high] and [mid, high] do, so that a later batch can still decide it.
Order: TypeAlias = tuple[Array, ...]


def order_of(column: Any) -> Order:
    """The order of an ordered categorical, unused categories included. Other columns have none."""
    categories = category_order(column)
    return () if categories is None or not len(categories) else (categories,)


def merged_order(left: Order, right: Order, names: str) -> Order:
    """The order that obeys both. Raises ValueError, naming `names`, if they conflict."""
    lists = (*left, *(new for new in right if not any(same_items(new, old) for old in left)))
    if len(lists) < 2:
        return lists
    categories, is_decided = _in_sequence(lists, names)
    return (categories,) if is_decided else lists


def sorting(values: Array, order: Order, names: str) -> Array:
    """The positions that put distinct values in `order`. Those that it lacks come last."""
    categories = order[0] if len(order) == 1 else _in_sequence(order, names)[0]
    ranks = positions_in(categories, values, names)
    return np.where(ranks < 0, len(categories), ranks).argsort(kind="stable")


def _in_sequence(lists: Order, names: str) -> tuple[Array, bool]:
    """All categories in an order that obeys each list, and whether no other order would."""
    categories, codes = sort_classes(joined(lists, names), names)
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(categories)), ()))
    for listed in np.split(codes, np.cumsum([len(each) for each in lists[:-1]])):
        for earlier, later in pairwise(listed.tolist()):
            sorter.add(later, earlier)
    try:
        sorter.prepare()
    except CycleError:
        shown = " against ".join(map(str, lists))
        raise ValueError(
            f"The ordered categories of {names} conflict: {shown}. Give them the same categories "
            "in the same order."
        ) from None
    sequence: list[int] = []
    n_rounds = 0
    while ready := sorted(sorter.get_ready()):
        sequence += ready
        n_rounds += 1
        sorter.done(*ready)
    return categories[sequence], n_rounds == len(sequence)
