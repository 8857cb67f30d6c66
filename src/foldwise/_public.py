"""What the public names share: parameter text in their docstrings, and their names in pickles."""

import re
from collections.abc import Callable
from inspect import cleandoc
from pkgutil import resolve_name
from textwrap import indent
from typing import Any, TypeVar

T = TypeVar("T")


def shared_text(**texts: str) -> Callable[[T], T]:
    """A decorator that replaces each docstring line `$name` with the text of that name."""

    def fill(line: re.Match[str]) -> str:
        return indent(cleandoc(texts[line["name"]]), line["margin"])

    def decorate(documented: T) -> T:
        if documented.__doc__:  # `python -OO` strips docstrings.
            pattern = r"(?m)^(?P<margin> *)\$(?P<name>\w+)$"
            documented.__doc__ = re.sub(pattern, fill, documented.__doc__)
        return documented

    return decorate


class PublicName:
    """Stands for a class in `__reduce__`, so that a pickle survives a move of its private module.

    Changing the class's `__module__` would do that too, but `inspect.getsource` needs the true one.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *args: Any) -> Any:
        return resolve_name(self._name)(*args)

    def __reduce__(self) -> tuple[Any, ...]:
        return resolve_name, (self._name,)
