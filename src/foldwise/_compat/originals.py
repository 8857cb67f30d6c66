"""Finds scikit-learn's own code, under whatever other libraries have put in its place.

Loggers such as MLflow's autolog replace a metric or a method with a wrapper, and tests replace it
with a mock. Those are not ours to change, and calling one from foldwise would run it twice.
"""

import sys
from collections.abc import Iterator
from functools import partial, partialmethod
from types import FunctionType, ModuleType
from typing import Any

# The code that the patch has displaced, by its module or class and its name. An entry stays after
# `unpatch()`, for calls that are still under way.
unpatched: dict[tuple[ModuleType | type, str], FunctionType] = {}


def find_own(owner: ModuleType | type, name: str) -> Any:
    """scikit-learn's function or class `owner.name`, or None if nothing leads to it any more."""
    for candidate in _holders_of(owner, name):
        while not _is_own(candidate, name) and (inner := _wrapped_by(candidate)) is not None:
            candidate = inner
        if _is_own(candidate, name):
            return candidate
    return None


def _holders_of(owner: ModuleType | type, name: str) -> Iterator[Any]:
    """What stands under this name, and then in the modules that define or use a module's name."""
    if isinstance(owner, type):
        yield next((vars(base)[name] for base in owner.__mro__ if name in vars(base)), None)
        return
    yield getattr(owner, name, None)
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith(f"{owner.__name__}._"):
            yield getattr(module, name, None)


def _is_own(candidate: object, name: str) -> bool:
    # `functools.wraps` copies `__module__`, but a function's globals show where it was written.
    if type(candidate) is FunctionType:
        home = candidate.__globals__.get("__name__", "")
    elif isinstance(candidate, type):
        home = candidate.__module__
    else:
        return False
    return bool(home.startswith("sklearn.") and candidate.__name__ == name)


def _wrapped_by(wrapper: object) -> Any:
    if isinstance(wrapper, partial | partialmethod):
        return wrapper.func
    return getattr(wrapper, "__wrapped__", None)
