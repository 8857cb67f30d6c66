"""What the adapters of all data frames share."""

from abc import ABC, abstractmethod
from typing import Any

from foldwise._inputs.containers._interface import Container


class Frame(Container, ABC):
    """Named columns, each of which is a container with a type of its own."""

    __slots__ = ()

    @abstractmethod
    def column_names(self) -> list[Any]: ...

    @abstractmethod
    def column(self, position: int) -> Any: ...

    def columns(self) -> list[Any]:
        return [self.column(position) for position in range(self.source.shape[1])]

    def inner(self) -> Any:
        return self.column(0) if self.source.shape[1] == 1 else None
