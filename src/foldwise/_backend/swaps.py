"""Changes what scikit-learn's functions and methods do, while they stay the same objects.

Earlier imports, scorers, pickles and other libraries' wrappers all refer to those objects, so
rebinding names would miss some and break others. Instead each function's `__code__` is exchanged
for a trampoline: a few instructions that pass the call on to foldwise.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache, partial, wraps
from inspect import signature
from types import CodeType, FunctionType, ModuleType
from typing import Any

import sklearn.metrics
import sklearn.model_selection
import sklearn.preprocessing

from foldwise import metrics, model_selection, preprocessing
from foldwise._backend.tally import observed
from foldwise._compat.delegate import hand_over
from foldwise._compat.originals import find_own, unpatched
from foldwise._compat.versions import differing_names, installed_version
from foldwise._inputs.containers import is_in_memory

Undo = Callable[[], object]

# The names that the latest patch did not change, each with the reason.
left_alone: dict[str, str] = {}

_MODULES = {
    metrics: sklearn.metrics,
    model_selection: sklearn.model_selection,
    preprocessing: sklearn.preprocessing,
}
# Names that the patch passes over. The two drivers call scikit-learn's, which reach the patched
# splitters and metrics by themselves.
WITHOUT_TWIN = {"cross_val_score", "cross_validate", "specificity_score"}
_HIDDEN = "another library has replaced it"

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


def twins() -> Iterator[tuple[ModuleType, Any, Any]]:
    """Each of scikit-learn's functions and classes that the patch changes: its module, it, ours."""
    differing = differing_names()
    for ours, theirs in _MODULES.items():
        for name in sorted(set(ours.__all__) - WITHOUT_TWIN):
            if name in differing:
                left_alone[name] = f"in {installed_version()}, {differing[name]}"
            elif (own := find_own(theirs, name)) is None:
                left_alone[name] = _HIDDEN
            else:
                yield theirs, own, getattr(ours, name)


def replace_all() -> Iterator[Undo]:
    """Make one replacement after another, and yield what undoes each."""
    left_alone.clear()
    for module, theirs, ours in twins():
        if isinstance(ours, type):
            yield from _replace_methods(theirs, ours)
        else:
            yield _replace_code(module, theirs, ours)


def _replace_methods(theirs: type, ours: type) -> Iterator[Undo]:
    for name, method in vars(ours).items():
        if name.startswith("_") or not isinstance(method, FunctionType):
            continue
        own = find_own(theirs, name)
        is_shared = any(find_own(base, name) is own for base in theirs.__bases__)
        if own is None or (is_shared and getattr(theirs, name) is not own):
            left_alone[f"{theirs.__name__}.{name}"] = _HIDDEN
            continue
        if is_shared:  # Other classes inherit that function too, so this one gets its own.
            own = _forwarder(theirs, name, own)
            setattr(theirs, name, own)
            yield partial(_remove_method, theirs, name, own)
        yield _replace_code(theirs, own, method)


def _replace_code(owner: ModuleType | type, theirs: Any, ours: Callable[..., Any]) -> Undo:
    code, name = theirs.__code__, theirs.__name__
    own = FunctionType(code, theirs.__globals__, name, theirs.__defaults__, theirs.__closure__)
    own.__kwdefaults__, own.__qualname__ = theirs.__kwdefaults__, theirs.__qualname__
    unpatched[owner, name] = own
    # `inspect`, and so metadata routing, reads these in preference to the trampoline's code.
    described = {"__wrapped__": own, "__signature__": _signature_of(theirs)}
    added = {key: value for key, value in described.items() if key not in vars(theirs)}
    vars(theirs).update(added)
    called = f"{owner.__name__}.{name}" if isinstance(owner, type) else name
    theirs.__code__ = _trampoline(_or_theirs(owner, name, ours), called, code.co_freevars)

    def undo() -> None:
        theirs.__code__ = code
        for key in added:
            delattr(theirs, key)

    return undo


# joblib's workers patch for each batch of tasks, so what is slow to make is made once.
_signature_of = cache(signature)


@cache
def _trampoline(ours: Callable[..., Any], name: str, closure: tuple[str, ...]) -> CodeType:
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
    return code.replace(co_consts=constants, co_name=name.rpartition(".")[2], co_qualname=name)


@cache
def _forwarder(owner: type, name: str, inherited: FunctionType) -> Any:
    """A method of `owner` that looks like the one that it inherits, and only calls it."""

    def forward(*args: Any, **kwargs: Any) -> Any:
        return inherited(*args, **kwargs)

    namespace = vars(sys.modules[owner.__module__])
    method = FunctionType(forward.__code__, namespace, closure=forward.__closure__)
    wraps(inherited)(method)
    method.__module__, method.__qualname__ = owner.__module__, f"{owner.__name__}.{name}"
    return method


def _remove_method(owner: type, name: str, method: FunctionType) -> None:
    if vars(owner).get(name) is method:  # A wrapper that was put on it since then stays.
        delattr(owner, name)


@cache
def _or_theirs(owner: ModuleType | type, name: str, ours: Callable[..., Any]) -> Callable[..., Any]:
    """`ours`, except for calls that it would refuse although they worked without the patch."""
    known = signature(ours).parameters.keys()
    has_more_keywords = "params" in _signature_of(find_own(owner, name)).parameters.keys() - known

    def call(*args: Any, **kwargs: Any) -> Any:
        if not all(map(is_in_memory, (*args, *kwargs.values()))):
            return hand_over(owner, name, "data that is lazy or on a device", *args, **kwargs)
        if has_more_keywords and not kwargs.keys() <= known:
            return hand_over(owner, name, "parameters for callbacks", *args, **kwargs)
        return ours(*args, **kwargs)

    return call
