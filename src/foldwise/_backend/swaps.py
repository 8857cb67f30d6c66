"""Changes what scikit-learn's functions and classes do, while they stay the same objects.

Earlier imports, scorers and pickles all refer to those objects, so rebinding names would miss some
and break others.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache, partial, wraps
from inspect import signature
from types import CodeType, FunctionType
from typing import Any

import sklearn.metrics
import sklearn.model_selection
import sklearn.preprocessing

from foldwise import metrics, model_selection, preprocessing
from foldwise._backend.tally import observed
from foldwise._compat.delegate import originals

Undo = Callable[[], object]

_MODULES = {
    metrics: sklearn.metrics,
    model_selection: sklearn.model_selection,
    preprocessing: sklearn.preprocessing,
}
# Ours call scikit-learn's, which reach the patched splitters and metrics by themselves.
_DRIVERS = {"cross_val_score", "cross_validate"}

# A function accepts only code with as many closure variables as it has, hence the outer one.
_TRAMPOLINE = """
def enclose({closure}):
    def patched(*args, **kwargs):
        target = "target"
        return {result}
        [{closure}]
"""
_CALL = "target(*args, **kwargs)"
_LAZY_CALL = f"(split for split in {_CALL})"  # A splitter also warns while it is iterated.


def twins() -> Iterator[tuple[Any, Any]]:
    """Each of scikit-learn's functions and classes that the patch changes, with ours."""
    for ours, theirs in _MODULES.items():
        for name in ours.__all__:
            if name not in _DRIVERS and hasattr(theirs, name):
                yield getattr(theirs, name), getattr(ours, name)


def replace_all() -> Iterator[Undo]:
    """Make one replacement after another, and yield what undoes each."""
    for theirs, ours in twins():
        if isinstance(ours, type):
            for name, method in vars(ours).items():
                if isinstance(method, FunctionType) and not name.startswith("_"):
                    yield _replace_method(theirs, name, method)
        else:
            yield _replace_code(theirs, ours)


def _replace_code(theirs: FunctionType, ours: FunctionType) -> Undo:
    code = theirs.__code__
    own = FunctionType(code, theirs.__globals__, None, theirs.__defaults__, theirs.__closure__)
    own.__kwdefaults__, own.__qualname__ = theirs.__kwdefaults__, theirs.__qualname__
    originals[theirs] = own  # It stays after the undo, for calls that are still under way.
    theirs.__code__ = _trampoline(ours, ours.__name__, code.co_freevars)
    return partial(setattr, theirs, "__code__", code)


@cache
def _trampoline(ours: FunctionType, name: str, closure: tuple[str, ...] = ()) -> CodeType:
    """Code that calls `ours`, which it holds as a constant.

    It runs with scikit-learn's globals, so that filters on its modules still match our warnings.
    """
    result = _LAZY_CALL if name.endswith(".split") else _CALL
    source = _TRAMPOLINE.format(closure=", ".join(closure), result=result)
    code = compile(source, "<foldwise patch>", "exec")
    for _ in range(2):
        (code,) = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    target = observed(ours, name)
    constants = tuple(target if constant == "target" else constant for constant in code.co_consts)
    return code.replace(co_consts=constants, co_name=ours.__name__, co_qualname=name)


def _replace_method(owner: type, name: str, ours: FunctionType) -> Undo:
    theirs, is_inherited = getattr(owner, name), name not in vars(owner)
    setattr(owner, name, _stand_in(owner, name, theirs, ours))
    return partial(delattr, owner, name) if is_inherited else partial(setattr, owner, name, theirs)


@cache
def _stand_in(owner: type, name: str, theirs: FunctionType, ours: FunctionType) -> Any:
    """`ours` with the signature and documentation of `theirs`, which metadata routing reads."""
    qualified = f"{owner.__name__}.{name}"
    code, namespace = _trampoline(ours, qualified), vars(sys.modules[owner.__module__])
    method: Any = wraps(theirs)(FunctionType(code, namespace))
    method.__signature__ = signature(theirs)  # For readers that do not follow `__wrapped__`.
    method.__module__, method.__qualname__ = owner.__module__, qualified  # For pickle.
    originals[method] = theirs
    return method
