"""What every metric does at its edge: checking its parameters."""

from collections.abc import Callable
from functools import wraps
from math import isnan
from numbers import Real
from typing import Any, ParamSpec, TypeVar

import numpy as np
import sklearn.metrics

from foldwise._compat.delegate import ARRAY_API, INVALID, hand_over, wants_array_api
from foldwise._inputs.arrays import is_array_like, is_sparse

P = ParamSpec("P")
R = TypeVar("R")
Check = Callable[[Any], bool]


def like_sklearn(**checks: Check) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Hand a call to scikit-learn's function of the same name if it is not ours to make.

    `checks` says what each parameter may be. Those that it leaves out are dense arrays. Only the
    arguments that were passed are checked, which keeps a small call cheap.
    """

    def decorate(ours: Callable[P, R]) -> Callable[P, R]:
        theirs = getattr(sklearn.metrics, ours.__name__)
        code = ours.__code__
        positional = code.co_varnames[: code.co_argcount]
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        by_name = dict.fromkeys(names, dense) | checks

        def objection(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
            for name, value in (*zip(positional, args, strict=False), *kwargs.items()):
                if name not in by_name or not by_name[name](value):
                    return INVALID
            return ARRAY_API if wants_array_api(*args, *kwargs.values()) else None

        @wraps(ours)
        def checked(*args: P.args, **kwargs: P.kwargs) -> R:
            is_plain = len(args) == 2 and type(args[0]) is type(args[1]) is np.ndarray
            for name in kwargs:
                value = kwargs[name]
                if name not in by_name or not by_name[name](value) or _may_be_tensor(value):
                    is_plain = False
            if not is_plain and (reason := objection(args, kwargs)):
                result: R = hand_over(theirs, reason, *args, **kwargs)
                return result
            return ours(*args, **kwargs)

        return checked

    return decorate


def _may_be_tensor(value: Any) -> bool:
    return type(value) is not np.ndarray and hasattr(value, "__dlpack__")


def dense(value: Any) -> bool:
    return isinstance(value, np.ndarray) or (is_array_like(value) and not is_sparse(value))


def dense_or_none(value: Any) -> bool:
    return value is None or dense(value)


def boolean(value: Any) -> bool:
    return isinstance(value, bool | np.bool)


def one_label(value: Any) -> bool:
    return value is None or isinstance(value, int | str | np.bool | Real)


def one_of(*options: str | None) -> Check:
    return lambda value: (value is None or isinstance(value, str)) and value in options


def number(accepts: Callable[[Any], bool]) -> Check:
    return lambda value: isinstance(value, float | int | Real) and accepts(value)


def zero_division(*, nan: bool) -> Check:
    is_fill = number(lambda value: value in (0, 1) or (nan and isnan(value)))
    return lambda value: value == "warn" if isinstance(value, str) else is_fill(value)
