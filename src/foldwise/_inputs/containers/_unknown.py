"""Containers of libraries that have no adapter, which are read by the protocols they offer."""

from collections.abc import Callable
from typing import Any

from foldwise._inputs.containers import Container
from foldwise._inputs.containers.narwhals import from_native
from foldwise._inputs.containers.pyarrow import from_stream


def adapter(kind: type) -> Callable[[Any, str], Container]:
    if hasattr(kind, "columns") or hasattr(kind, "__narwhals_dataframe__"):
        return lambda obj, name: from_native(obj, name) or _by_protocol(kind)(obj, name)
    return _by_protocol(kind)


def _by_protocol(kind: type) -> Callable[[Any, str], Container]:
    is_arrow = hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__")
    return from_stream if is_arrow and not hasattr(kind, "__array__") else Container
