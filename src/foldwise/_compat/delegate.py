"""The one door through which a call leaves foldwise for scikit-learn's own code."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from numpy import ndarray
from sklearn import get_config

ARRAY_API = "array API dispatch"
INVALID = "invalid parameters"

logger = logging.getLogger("foldwise")

# While `patch()` has replaced a scikit-learn function or method, its own code is kept here.
originals: dict[Callable[..., Any], Callable[..., Any]] = {}
# While a patched call is being counted, this collects the reasons for handing it over.
reasons: ContextVar[list[str] | None] = ContextVar("foldwise_reasons", default=None)


def hand_over(theirs: Callable[..., Any], reason: str, /, *args: Any, **kwargs: Any) -> Any:
    """Call scikit-learn's function or method `theirs`, and log that it was needed."""
    theirs = originals.get(theirs, theirs)
    logger.debug("%s was handed to scikit-learn: %s", theirs.__qualname__, reason)
    if (given := reasons.get()) is not None:
        given.append(reason)
    return theirs(*args, **kwargs)


@lru_cache(maxsize=64)
def _is_tensor_type(kind: type) -> bool:
    """Cached, because polars takes microseconds to say that it lacks an attribute."""
    return hasattr(kind, "__dlpack__")


def wants_array_api(*arrays: object) -> bool:
    """Whether scikit-learn was told to compute in the library that one of `arrays` belongs to."""
    for array in arrays:
        if array is None or isinstance(array, ndarray):
            continue
        kind: type = type(array)
        if _is_tensor_type(kind) and get_config()["array_api_dispatch"]:
            return True
    return False
