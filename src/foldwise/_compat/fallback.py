"""Lets a module of ours stand in for the whole of scikit-learn's module of the same name."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def other_names(module_name: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which gives scikit-learn's own object for a name that we lack."""

    def __getattr__(name: str) -> Any:
        theirs = import_module(module_name.replace("foldwise", "sklearn", 1))
        if name.startswith("_") or not hasattr(theirs, name):
            raise AttributeError(f"module {module_name!r} has no attribute {name!r}")
        return getattr(theirs, name)

    return __getattr__
