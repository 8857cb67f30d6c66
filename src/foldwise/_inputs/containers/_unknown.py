"""Containers of libraries that have no adapter, which are read by the protocols they offer."""

from collections.abc import Callable
from typing import Any

from foldwise._inputs.containers._interface import Container


def adapter(kind: type) -> Callable[[Any, str], Container]:
    return Container
