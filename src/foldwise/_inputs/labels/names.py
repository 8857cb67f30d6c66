"""Compares the names of a data frame's columns with what their positions would mean."""

from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array


def positions_by_name(
    names: Sequence[Any],
    wanted: Sequence[Any],
    subject: str,
    other: str = "labels",
    *,
    defaults: bool = True,
) -> Array | None:
    """Where each wanted item stands among equally many names, or None if positions should hold.

    Positions hold if the names are the wanted ones in order, or have nothing to do with them.
    Raises ValueError if they match in part, or if it takes a guess to say which order is meant.
    With `defaults`, the names 0, 1, 2... may be a frame's default ones, and so need not match.
    """
    found = _found(names, wanted)
    n_found = np.count_nonzero(found >= 0)
    is_in_place = found == np.arange(len(found))
    may_be_default = defaults and (_counts_up(names) or (other != "labels" and _counts_up(wanted)))
    if is_in_place.all() or (n_found < len(found) and may_be_default):
        return None
    if _is_permutation(found) and not may_be_default:
        return found
    if not n_found:
        # Names such as "p_dog" and "p_cat" show that the order is wrong, but no more than that.
        guesses = (_found(a, b) for a in _stems(names) for b in _stems(wanted))
        if not any(_is_permutation(guess) and (np.diff(guess) < 0).any() for guess in guesses):
            return None
    raise ValueError(
        f"{subject} are named {_listed(names)}, which contradicts {other}: {_listed(wanted)}. "
        "Give both the same names in the same order or, to go by position, pass an array."
    )


def reordered_names(names: Sequence[Any] | None, wanted: Sequence[Any] | None) -> Array | None:
    """Where each wanted name stands, if `names` are surely the same names in another order.

    This is the part of `positions_by_name` that cannot spoil a program which goes by position.
    """
    if names is None or wanted is None or len(names) != len(wanted) or names == wanted:
        return None
    found = _found(names, wanted)
    is_sure = _is_permutation(found) and not _counts_up(names) and not _counts_up(wanted)
    return found if is_sure else None


def _found(names: Sequence[Any], wanted: Sequence[Any]) -> Array:
    """Each wanted item's position among the names, or -1. Some frames hold names only as text."""
    by_value = {name: position for position, name in enumerate(names)}
    by_text = {str(name): position for position, name in enumerate(names)}
    found = [
        place if _same(names[place], item) else by_value.get(item, by_text.get(str(item), -1))
        for place, item in enumerate(wanted)
    ]
    return np.array(found, np.intp)


def _same(left: Any, right: Any) -> bool:
    return left is right or (left == right) is True or str(left) == str(right)


def _is_permutation(found: Array) -> bool:
    return np.array_equal(np.sort(found), np.arange(len(found)))


def _counts_up(names: Sequence[Any]) -> bool:
    return [str(name) for name in names] == [str(place) for place in range(len(names))]


def _stems(names: Sequence[Any]) -> list[list[str]]:
    """The names as text, and again without the start and the end that they all share."""
    texts = [str(name) for name in names]
    start = len(commonprefix(texts))
    end = len(commonprefix([text[start:][::-1] for text in texts]))
    return [texts, [text[start : len(text) - end] for text in texts]]


def _listed(names: Sequence[Any]) -> str:
    return f"[{', '.join(map(str, names[:8]))}{', ...' * (len(names) > 8)}]"
