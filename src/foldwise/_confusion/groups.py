"""Reads the `groups` that cut rows into slices: one column or several, by row or by item."""

from math import prod
from typing import Any, NamedTuple

import numpy as np

from foldwise._confusion.keys import Keys, distinct_keys, split_tuples
from foldwise._confusion.orders import Order, order_of
from foldwise._inputs.arrays import Array
from foldwise._inputs.containers import column_names, columns_of
from foldwise._inputs.labels.column import Labels, read_column


class Groups(NamedTuple):
    """Columns that each have a value for every label, or for every item of the first axis."""

    columns: list[Labels]
    names: tuple[Any, ...]
    orders: tuple[Order, ...]
    shape: tuple[int, ...]  # That of the labels.

    def encoded(self) -> tuple[Keys, Array]:
        """The keys that occur, in order, and each label's position among them.

        The codes are uint8 or int32, in the shape of the labels. Those of an id for each item are
        a broadcast view, which takes no memory.
        """
        keys, codes = self._distinct()
        if len(codes) == prod(self.shape):
            return keys, codes.reshape(self.shape)
        return keys, np.broadcast_to(codes.reshape(-1, *[1] * len(self.shape[1:])), self.shape)

    def for_counting(self) -> tuple[Keys | None, Labels]:
        """The keys and a column of their codes, or else a column of integers that are the keys."""
        first = self.columns[0]
        is_plain = len(self.columns) == 1 and first.shape == self.shape and not any(self.orders)
        if is_plain and first.dictionary is None and first.entries.dtype.kind != "f":
            return None, first  # The kernel finds these as it counts, which saves two passes.
        keys, codes = self._distinct()
        column = Labels("groups", codes, np.arange(len(keys)))
        column.is_exact = True
        return keys, column.spread(self.shape) if len(codes) < prod(self.shape) else column

    def _distinct(self) -> tuple[Keys, Array]:
        keys, codes = distinct_keys(self.columns, self.orders, "groups")
        if len(keys.columns) > 1:
            return Keys(keys.columns, self.names, keys.orders), codes
        columns = split_tuples(keys.columns[0])
        return keys if len(columns) == 1 else Keys(columns), codes


def read_groups(groups: Any, shape: tuple[int, ...]) -> Groups:
    """Check `groups` against labels of this shape, which is without any class axis.

    It may be a column, a data frame, a list of tuples or a table, with one entry for each item of
    the labels' first axis. Or it has the shape of the labels.
    """
    names = tuple(column_names(groups) or ())
    if len(names) > 1:
        parts = columns_of(groups) or []
    elif _holds_rows(groups, shape):
        # As one array, the numbers among text would turn into text.
        parts = [[row[place] for row in groups] for place in range(len(groups[0]))]
    else:
        parts = [groups]
    columns = [read_column(part, "groups", any_shape=True) for part in parts]
    orders = tuple(map(order_of, parts))
    given = columns[0].shape
    if given not in (shape, shape[:1], (shape[0], 1)):
        # Beside labels of (videos, frames, ...), a table of (videos, frames) reads in two ways.
        if len(given) != 2 or given[0] != shape[0] or not given[1] or given == shape[:2]:
            raise ValueError(
                f"groups has shape {given}, but the labels have shape {shape}. It needs an entry "
                f"for each label, or for each of the {shape[0]:,} items of their first axis. To "
                "group by several columns, pass a data frame or a list of tuples."
            )
        columns, orders = [read_column(part, "groups") for part in columns[0].values().T], ()
    return Groups(columns, names, orders, shape)


def _holds_rows(groups: Any, shape: tuple[int, ...]) -> bool:
    """Whether `groups` lists rows of two or more values, rather than a group for each label."""
    # Beside labels of several axes, nested lists may well be in the labels' shape.
    kinds = tuple if len(shape) > 1 else tuple | list
    if not isinstance(groups, list | tuple) or not groups or not isinstance(groups[0], kinds):
        return False
    lengths = {len(row) if isinstance(row, kinds) else 0 for row in groups}
    return len(lengths) == 1 and min(lengths) > 1 and (len(groups), min(lengths)) != shape[:2]
