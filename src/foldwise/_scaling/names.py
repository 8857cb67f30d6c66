"""Finds columns whose names contradict their positions. Names may be of any type."""

from collections.abc import Hashable, Sequence
from typing import TypeAlias

Names: TypeAlias = tuple[Hashable, ...]


def are_text(names: Names) -> bool:
    return set(map(type, names)) == {str}


def is_reordering(given: Names, kept: Names) -> bool:
    """Whether these are the same names in another order. 2024 and "2024" are one name."""
    if len(given) != len(kept) or given == kept:
        return False
    left, right = _spelled(given), _spelled(kept)
    return left != right and sorted(left) == sorted(right)


def contradict(given: Names, kept: Names) -> bool:
    """Whether matching the columns by position would go against their names.

    Strings must be equal. Other names must not stand at two positions, unless one side has the
    names 0, 1, 2 and so on, which pandas gives to columns that have none.
    """
    if not given or not kept or given == kept:
        return False
    if are_text(given) and are_text(kept):
        return True
    if tuple(range(len(kept))) in (given, kept):
        return is_reordering(given, kept)
    left, right = _spelled(given), _spelled(kept)
    shared = set(left) & set(right)
    return any(a != b and (a in shared or b in shared) for a, b in zip(left, right, strict=True))


def misplaced(given: Names, kept: Names, owner: str, keeper: str) -> ValueError:
    """The error for names that differ, which says where they first do."""
    found, expected = next((a, b) for a, b in zip(given, kept, strict=True) if str(a) != str(b))
    return ValueError(
        f"{owner} has the column {found!r} where {keeper} has {expected!r}. Select the same "
        "columns in the same order, or pass an array to match them by position."
    )


def _spelled(names: Sequence[Hashable]) -> list[str]:
    return [str(int(n) if isinstance(n, float) and n.is_integer() else n) for n in names]
