"""Each module yields, from `cases(n_rows)`, many kinds of input for one family of functions."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    """`call(library)` runs one function on one kind of input, in `sklearn` or in `foldwise`.

    `native()` does the same job through foldwise's own API, where it has one.
    `floor` is the least speed-up over scikit-learn that is acceptable. A call that scikit-learn
    lacks `has_twin=False`: its other side is the obvious way to do the job, and the patch is no
    way to reach it.
    """

    name: str
    floor: float
    call: Callable
    native: Callable | None = None
    has_twin: bool = True
