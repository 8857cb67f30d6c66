"""What every metric does at its edge: checking its parameters."""

from collections.abc import Callable
from functools import wraps
from math import isnan
from numbers import Real
from typing import Any, ParamSpec, TypeVar

import numpy as np
import sklearn.metrics

from foldwise._compat.delegate import ARRAY_API, INVALID, hand_over, wants_array_api
from foldwise._compat.private import InvalidParameterError
from foldwise._compat.versions import differing_names
from foldwise._inputs.arrays import is_array_like, is_sparse

P = ParamSpec("P")
R = TypeVar("R")
Check = Callable[[Any], bool]


def like_sklearn(**checks: Check) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Hand a call to scikit-learn's function of the same name if it is not ours to make.

    `checks` says what each parameter may be. Those that it leaves out are dense arrays. Only the
    arguments that were passed are checked, which keeps a small call cheap. Where the installed
    scikit-learn's function differs from ours, it cannot answer for us, and nothing is handed over.
    """

    def decorate(ours: Callable[P, R]) -> Callable[P, R]:
        has_twin = ours.__name__ not in differing_names()
        code = ours.__code__
        positional = code.co_varnames[: code.co_argcount]
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        by_name = dict.fromkeys(names, dense) | checks

        def first_invalid(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
            given = (*zip(positional, args, strict=False), *kwargs.items())
            return next((n for n, value in given if n in by_name and not by_name[n](value)), None)

        @wraps(ours)
        def checked(*args: P.args, **kwargs: P.kwargs) -> R:
            is_plain = len(args) == 2 and type(args[0]) is type(args[1]) is np.ndarray
            for name in kwargs:
                value = kwargs[name]
                if name not in by_name or not by_name[name](value) or _may_be_tensor(value):
                    is_plain = False
            if is_plain:
                return ours(*args, **kwargs)
            invalid = first_invalid(args, kwargs)
            if has_twin and (invalid or wants_array_api(*args, *kwargs.values())):
                reason = INVALID if invalid else ARRAY_API
                result: R = hand_over(sklearn.metrics, ours.__name__, reason, *args, **kwargs)
                return result
            if invalid:
                raise InvalidParameterError(
                    f"The {invalid!r} parameter of {ours.__name__} cannot take this value. "
                    f"See help({ours.__name__}) for those that it can."
                )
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
