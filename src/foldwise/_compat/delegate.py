"""The one door through which a call leaves foldwise for scikit-learn's own code."""

import logging
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from numpy import ndarray
from sklearn import get_config

from foldwise._compat.originals import find_own, unpatched

ARRAY_API = "array API dispatch"
INVALID = "invalid parameters"

logger = logging.getLogger("foldwise")

# While a patched call is being counted, this collects the reasons for handing it over.
reasons: ContextVar[list[str] | None] = ContextVar("foldwise_reasons", default=None)


def hand_over(owner: Any, name: str, reason: str, /, *args: Any, **kwargs: Any) -> Any:
    """Call scikit-learn's own function or method of this name, and log that it was needed.

    `owner` is its module or class, and a method's instance comes first in `args`.
    """
    theirs = unpatched.get((owner, name)) or find_own(owner, name) or getattr(owner, name)
    called = f"{owner.__name__}.{name}" if isinstance(owner, type) else name
    logger.debug("%s was handed to scikit-learn: %s", called, reason)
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
