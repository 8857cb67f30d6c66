"""Compares the names of a data frame's columns with what their positions would mean."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array

Names = Sequence[Any] | None

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,19}")
_NAMED_VALUES = {"False": False, "false": False, "True": True, "true": True}


def check_names(names: Names, wanted: Names, subject: str, other: str) -> None:
    """Refuse names that contradict the items that stand at their positions in `wanted`.

    Names that have nothing to do with the wanted items contradict nothing. Nor do 0, 1, 2..., a
    frame's default names, unless the wanted items are those same numbers in another order.
    """
    if names is None or wanted is None or len(names) != len(wanted):
        return
    if are_default(names) and not _is_permutation(_found(names, wanted)):
        return
    if contradict(names, wanted):
        raise contradiction(names, wanted, subject, other)


def check_same_columns(names: Names, true_names: Names) -> None:
    """As `check_names`, for the columns of two frames, of which either may have default names."""
    if true_names is not None and are_default(true_names):
        check_names(true_names, names, "The columns of y_true", "those of the prediction")
    else:
        check_names(names, true_names, "The columns of the prediction", "those of y_true")


def contradict(names: Sequence[Any], wanted: Sequence[Any]) -> bool:
    """Whether two equally long lists of names have some in common, and yet differ."""
    found = _found(names, wanted)
    if not len(found) or (found >= 0).any():
        return bool((found != np.arange(len(found))).any())
    # "p_dog" and "p_cat" contradict "cat" and "dog" too.
    guesses = (_found(left, right) for left in _stems(names) for right in _stems(wanted))
    return any(_is_permutation(guess) and (np.diff(guess) < 0).any() for guess in guesses)


def contradiction(
    names: Sequence[Any], wanted: Sequence[Any], subject: str, other: str
) -> Exception:
    return ValueError(
        f"{subject} are named {_listed(names)}, which contradicts {other}, {_listed(wanted)}. "
        "Give both the same names in the same order or, to go by position, pass an array."
    )


def reordering(names: Names, wanted: Names) -> Array | None:
    """Where each wanted name stands, if `names` are surely the same names in another order.

    Following such names cannot spoil a program that rightly goes by position.
    """
    if names is None or wanted is None or len(names) != len(wanted) or names == wanted:
        return None
    found = _found(names, wanted)
    is_sure = _is_permutation(found) and not are_default(names) and not are_default(wanted)
    return found if is_sure else None


def are_default(names: Sequence[Any]) -> bool:
    """Whether these are the names that pandas or polars give to the columns of an array."""
    for place, name in enumerate(names):
        text = f"column_{place}"
        if not (isinstance(name, str) and name == text) and _plain(name) != place:
            return False
    return True


def _plain(name: Any) -> Any:
    """A name in a form that equals the label it stands for, even if the frame holds only text."""
    if isinstance(name, np.generic) and name.dtype.kind not in "mM":
        name = name.item()
    if isinstance(name, str):
        return _NAMED_VALUES.get(name, int(name) if _INTEGER.fullmatch(name) else name)
    return name if name is not None and (name == name) is True else str(name)


def _found(names: Sequence[Any], wanted: Sequence[Any]) -> Array:
    """Each wanted item's position among the names, or -1. One that repeats prefers its own."""
    plain = [_plain(name) for name in names]
    positions = {name: position for position, name in enumerate(plain)}
    items = enumerate(map(_plain, wanted))
    return np.array([at if plain[at] == item else positions.get(item, -1) for at, item in items])


def _is_permutation(found: Array) -> bool:
    return np.array_equal(np.sort(found), np.arange(len(found)))


def _stems(names: Sequence[Any]) -> list[list[str]]:
    """The names in lower case, and again without the start and the end that they all share."""
    texts = [str(name).casefold() for name in names]
    start = _shared_length(texts)
    end = _shared_length([text[start:][::-1] for text in texts])
    return [texts, [text[start : len(text) - end] for text in texts]]


def _shared_length(texts: list[str]) -> int:
    """How many characters all the texts start with alike. The first and last in order decide."""
    first, last = min(texts), max(texts)
    return next((place for place, letter in enumerate(first) if letter != last[place]), len(first))


def _listed(names: Sequence[Any]) -> str:
    return f"[{', '.join(map(str, names[:8]))}{', ...' * (len(names) > 8)}]"
