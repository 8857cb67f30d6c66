"""One adapter for each kind of container, so that no other code needs to know a library.

An adapter module is named after the package that defines its containers. Its `ADAPTERS` maps their
class names to subclasses of `Container` or `Frame`. It is found by that name when the first such
object arrives, so a new container is one new file here, which costs nothing until it is used.

Only the names of an object's classes are consulted, never the library's module, because another
thread may be halfway through importing that.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise._inputs.containers._interface import Container as Container
from foldwise._inputs.containers._interface import Frame as Frame

if TYPE_CHECKING:
    from foldwise._inputs.arrays import Array


def container(obj: Any, name: str = "The input") -> Container:
    """`obj` behind its adapter. Errors about it call it `name`."""
    kind: type = type(obj)
    return _adapter(kind)(obj, name)


@lru_cache(maxsize=1024)
def _adapter(kind: type) -> Callable[[Any, str], Container]:
    for package, class_name in _lineage(kind):
        module = f"{__name__}.{package}"
        adapters = vars(import_module(module)).get("ADAPTERS", {}) if find_spec(module) else {}
        if class_name in adapters:
            return adapters[class_name]  # type: ignore[no-any-return]
    return import_module(f"{__name__}._unknown").adapter(kind)  # type: ignore[no-any-return]


def _lineage(kind: type) -> list[tuple[str, str]]:
    """The top-level package and the name of each class that `kind` is or derives from."""
    return [(str(base.__module__).partition(".")[0], base.__name__) for base in kind.__mro__]


def is_instance(obj: object, module: str, *class_names: str) -> bool:
    """`isinstance` for classes of an optional package, which this neither imports nor touches."""
    kind: type = type(obj)
    return _is_subclass(kind, module, class_names)


@lru_cache(maxsize=1024)
def _is_subclass(kind: type, module: str, class_names: tuple[str, ...]) -> bool:
    return any((module.partition(".")[0], name) in _lineage(kind) for name in class_names)


def only_column(obj: Any, name: str = "The input") -> Any:
    """The values of a series or of a one-column data frame; anything else unchanged."""
    while type(obj) is not np.ndarray and (inner := container(obj, name).inner()) is not None:
        obj = inner
    return obj


def category_order(obj: Any) -> Array | None:
    """Every category of an ordered column, from lowest to highest, or None for anything else."""
    return None if type(obj) is np.ndarray else container(only_column(obj)).category_order()


def is_categorical(column: Any) -> bool:
    """Whether a column's type says that it holds categories, ordered or not."""
    return container(only_column(column)).is_categorical()


def column_names(obj: Any) -> list[Any] | None:
    """The names of a data frame's columns, of any type, or None for anything else."""
    return None if type(obj) is np.ndarray else container(obj).column_names()


def row_names(obj: Any) -> list[Any] | None:
    """The index of a data frame or series that has one, or None for anything else."""
    return container(obj).row_names()


def columns_of(obj: Any) -> list[Any] | None:
    """A data frame's columns, each in its own container and dtype, or None for anything else."""
    return None if type(obj) is np.ndarray else container(obj).columns()


def bfloat16_bits(obj: Any, name: str) -> Array | None:
    """A uint16 view of bfloat16 numbers, or None for any others. They otherwise read as float32."""
    return container(obj, name).bfloat16_bits()


def check_in_memory(**named: Any) -> None:
    """Refuse a lazy collection, or a tensor on another device, and say what to do about it."""
    for name, obj in named.items():
        container(obj, name).check_in_memory()


def is_in_memory(obj: Any) -> bool:
    """Whether `obj` passes `check_in_memory`."""
    return type(obj) is np.ndarray or container(obj).remedy() is None
