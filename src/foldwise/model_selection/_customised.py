"""Sends a split to scikit-learn's own code when that is what the caller has asked for."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeVar, cast

from foldwise._compat.delegate import ARRAY_API, hand_over, wants_array_api
from foldwise._compat.private import overrides_split_hooks
from foldwise._folds.indices import Split

Method = TypeVar("Method", bound=Callable[..., Iterator[Split]])


def unless_customised(base: Any) -> Callable[[Method], Method]:
    """Use `base.split` for array API input, and for subclasses that override what it calls."""

    def decorate(ours: Method) -> Method:
        @wraps(ours)
        def split(self: Any, *args: Any, **kwargs: Any) -> Any:
            if overrides_split_hooks(self.__class__, base):
                return hand_over(base, "split", "a subclass overrides a step", self, *args, **kwargs)
            if wants_array_api(*args, *kwargs.values()):
                return hand_over(base, "split", ARRAY_API, self, *args, **kwargs)
            return ours(self, *args, **kwargs)

        return cast(Method, split)

    return decorate
