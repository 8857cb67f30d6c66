"""The standard library's other sequences, which are read as lists."""

from typing import Any

from foldwise._inputs.arrays import Array
from foldwise._inputs.containers import Container


class _Sequence(Container):
    def inner(self) -> list[Any]:
        return list(self.source)

    def take(self, rows: Array) -> list[Any]:
        items = self.inner()  # Indexing a deque takes time in proportion to its length.
        return [items[row] for row in rows.tolist()]


ADAPTERS = {"deque": _Sequence, "UserList": _Sequence}
