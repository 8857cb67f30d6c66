"""The keys of a stack, and what makes a value with keys behave like a dict."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from foldwise._confusion.immutable import frozen, same_items
from foldwise._confusion.orders import Order, merged_order, order_of, sorting
from foldwise._inputs.arrays import Array, exact_array
from foldwise._inputs.labels.classes import as_time, joined
from foldwise._inputs.labels.column import read_column
from foldwise._inputs.labels.encoding import encode

if TYPE_CHECKING:
    import pandas as pd

Member = TypeVar("Member")


@dataclass(frozen=True, eq=False)
class Keys:
    """Distinct keys, held as one array for each column. With several columns, a key is a tuple.

    `names` and `orders` have an item for each column, or are empty. Equality ignores them.
    """

    columns: tuple[Array, ...]
    names: tuple[Any, ...] = ()
    orders: tuple[Order, ...] = ()

    @classmethod
    def checked(cls, keys: Any, name: str = "keys") -> Keys:
        """A copy of the keys that a user listed, in their order. None may repeat."""
        if isinstance(keys, list | tuple) and keys and isinstance(keys[0], tuple):
            keys = np.fromiter(keys, object, len(keys))
        values = np.array(read_column(keys, name).values())
        listed = cls(split_tuples(values))
        distinct, codes = distinct_keys(listed.columns, (), name)
        if len(distinct) < len(values):
            repeated = distinct.values[np.bincount(codes).argmax()]
            raise ValueError(f"{name} lists {repeated} more than once.")
        return listed if len(listed.columns) > 1 else cls((values,), (), (order_of(keys),))

    @cached_property
    def values(self) -> Array:
        """The keys as one read-only vector."""
        if len(self.columns) == 1:
            return frozen(self.columns[0])
        # Python has no type for NumPy's finest dates, which `tolist` would turn into integers.
        parts = (list(part) if part.dtype.kind in "mM" else part.tolist() for part in self.columns)
        return frozen(np.fromiter(zip(*parts, strict=True), object, len(self)))

    def __len__(self) -> int:
        return len(self.columns[0])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Keys)
            and len(self) == len(other)
            and (not self or len(self.columns) == len(other.columns))
            and all(map(same_items, self.columns, other.columns))
        )

    def position(self, key: Any) -> int:
        """Where `key` stands, or -1.

        It is a binary search, one column after the other. A dict would take seconds to build for
        a stack of millions of thresholds, whose sorting is a single pass.
        """
        parts = (key,) if len(self.columns) == 1 else key
        if not isinstance(parts, tuple) or len(parts) != len(self.columns):
            return -1
        ranked, low, high = self._sorting.data, 0, len(self)
        try:
            for column, part in zip(self.columns, parts, strict=True):
                if column.dtype.kind in "mM":
                    item_at: Any = column.__getitem__
                    part = column.dtype.type(part) if isinstance(part, str) else as_time(part)
                else:  # Python compares integers with floats exactly, and NumPy does not.
                    item_at = column.item
                    is_boxed = isinstance(part, np.generic) and column.dtype.kind != "O"
                    part = part.item() if is_boxed else part
                low = bisect_left(ranked, part, low, high, key=item_at)
                if low == high or item_at(ranked[low]) != part:
                    return -1
                if len(parts) > 1:
                    high = bisect_right(ranked, part, low, high, key=item_at)
        except (TypeError, ValueError):  # What cannot be compared with the keys is none of them.
            return -1
        return ranked[low]

    def union(self, other: Keys) -> tuple[Keys, Array, Array]:
        """The keys of a sum of two stacks, and where the keys of each stand among them.

        Keys that are the same in both keep their order. Others are sorted, or follow their
        ordered categories.
        """
        if not self or not other:
            return self or other, np.arange(len(self)), np.arange(len(other))
        if len(self.columns) != len(other.columns):
            raise ValueError(
                f"The keys of one stack have {len(self.columns)} column(s), and those of the "
                f"other have {len(other.columns)}. Group both by the same columns."
            )
        if any(
            name != counterpart and name in other.names
            for name, counterpart in zip(self.names, other.names, strict=False)
        ):
            raise ValueError(
                f"One stack is grouped by {list(self.names)} and the other by "
                f"{list(other.names)}. Pass the columns of groups in the same order."
            )
        where = "the keys of the two stacks"
        orders = self.orders or other.orders
        if self.orders and other.orders:
            pairs = zip(self.orders, other.orders, strict=True)
            orders = tuple(merged_order(left, right, where) for left, right in pairs)
        if self == other:
            columns, codes = self.columns, np.tile(np.arange(len(self)), 2)
        else:
            together = [
                joined(pair, where) for pair in zip(self.columns, other.columns, strict=True)
            ]
            distinct, codes = distinct_keys(together, orders, where)
            columns, codes = distinct.columns, codes.astype(np.intp)
        keys = Keys(columns, self.names or other.names, orders)
        return keys, codes[: len(self)], codes[len(self) :]

    def state(self) -> dict[str, Any]:
        """What a pickle must hold beside `values`, for `with_state`. It is empty for plain keys."""
        state = {"key_names": self.names, "key_orders": self.orders if any(self.orders) else ()}
        return {name: value for name, value in state.items() if value}

    def with_state(self, state: dict[str, Any]) -> Keys:
        """These keys with the names and orders in a pickle's state, which may hold other items."""
        names, orders = state.get("key_names", ()), state.get("key_orders", ())
        # Without a single tuple, `values` could not show how many columns there were.
        columns = self.columns if self else self.columns[:1] * max(len(names), len(orders), 1)
        return Keys(columns, names, orders)

    def headings(self) -> list[Any]:
        """What to call each column in a listing or a report."""
        if len(self.columns) == 1:
            return ["key"]
        return list(self.names) or [f"key_{place}" for place in range(len(self.columns))]

    def to_index(self, **inner: Array) -> pd.Index:
        """A pandas index with a level for each column, in which each key repeats for `inner`."""
        import pandas as pd

        names, levels, codes = self.headings(), [], []
        names += [f"{name}_" if name in names else name for name in inner]
        for column, order in zip_longest([*self.columns, *inner.values()], self.orders):
            distinct, column_codes = distinct_keys([column], [order or ()], "keys")
            (values,) = distinct.columns
            # pandas has no index of float16.
            level = pd.Index(
                values, "f4" if values.dtype.char == "e" else None, tupleize_cols=False
            )
            levels.append(pd.CategoricalIndex(level, level, ordered=True) if order else level)
            codes.append(column_codes.astype(np.int32))
        for place in range(len(self.columns), len(codes)):
            outer = [each.repeat(len(codes[place])) for each in codes[:place]]
            codes[: place + 1] = *outer, np.tile(codes[place], len(codes[0]))
        index = pd.MultiIndex(levels, codes, names=names, verify_integrity=False)
        return index if len(levels) > 1 else index.get_level_values(0)

    @cached_property
    def _sorting(self) -> Array:
        ranked = self.columns[-1].argsort(kind="stable")
        for column in self.columns[-2::-1]:
            ranked = ranked[column[ranked].argsort(kind="stable")]
        return ranked


class Keyed(ABC, Generic[Member]):
    """A value with a member for each key. Like a dict, it is indexed by key and yields its keys.

    A subclass has the slot `_keys`, and makes its members in `_value_at`.
    """

    __slots__ = ()
    _keys: Keys

    @abstractmethod
    def _value_at(self, position: int) -> Member:
        """The member of the key at this position."""

    @property
    def keys(self) -> Array:
        """What each member stands for. Groups of several columns give an array of tuples."""
        return self._keys.values

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.keys)

    def __contains__(self, key: object) -> bool:
        return self._keys.position(key) >= 0

    def __getitem__(self, key: Any) -> Member:
        position = self._keys.position(key)
        if position < 0:
            raise KeyError(key)
        return self._value_at(position)

    def items(self) -> Iterator[tuple[Any, Member]]:
        """Each key with its member.

        Returns
        -------
        iterator of (key, member)
            The pairs, in the order of `keys`.

        Examples
        --------
        >>> import foldwise as fw
        >>> stack = fw.confusion_by(["north", "north", "south"], [0, 1, 1], [0, 0, 1])
        >>> for key, matrix in stack.items():
        ...     print(key, matrix.accuracy())
        north 0.5
        south 1.0
        """
        return zip(self.keys, map(self._value_at, range(len(self))), strict=True)


def distinct_keys(columns: Sequence[Any], orders: Sequence[Order], name: str) -> tuple[Keys, Array]:
    """The distinct rows of some columns, sorted by the first and so on, and each row's code."""
    parts: list[Array] = []
    for column, order in zip(columns, orders or [()] * len(columns), strict=True):
        encoded = encode(column, name, strict=False)
        values, column_codes = encoded.classes, encoded.codes
        if order:
            ranked = sorting(values, order, name)
            values = values[ranked]
            column_codes = ranked.argsort().astype(column_codes.dtype).take(column_codes)
        if not parts:
            parts, codes = [values], column_codes
            continue
        # A row's code so far and its code in this column are the two digits of one number. Only
        # the numbers that occur get a new code, so codes never outgrow the number of rows.
        n_numbers = max(len(parts[0]) * len(values), 1)
        numbers = np.multiply(
            codes, len(values), dtype=np.min_scalar_type(n_numbers), casting="unsafe"
        )
        np.add(numbers, column_codes, out=numbers, dtype=numbers.dtype, casting="unsafe")
        encoded = encode(numbers, name)
        codes = encoded.codes
        earlier, latest = np.divmod(encoded.classes.astype(np.intp), max(len(values), 1))
        parts = [*(part[earlier] for part in parts), values[latest]]
    return Keys(tuple(parts), (), tuple(orders)), codes


def split_tuples(values: Array) -> tuple[Array, ...]:
    """A column for each place of tuples that are all of one length. Other values are one column."""
    if values.dtype.kind == "O" and all(isinstance(value, tuple) for value in values):
        lengths = set(map(len, values))
        if len(lengths) == 1 and min(lengths) > 1:
            columns = tuple(exact_array(part) for part in zip(*values, strict=True))
            # Tuples such as (1, None) and (2, "a") sort as wholes, but not place by place.
            if all(part.dtype.kind != "O" or _can_be_sorted(part) for part in columns):
                return columns
    return (values,)


def _can_be_sorted(objects: Array) -> bool:
    try:
        encode(objects, "keys", strict=False)
    except ValueError:
        return False
    return True
