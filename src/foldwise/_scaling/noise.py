"""Tells a column in small units from a column of rounding noise, which must not be stretched.

A range that is tiny beside the column's own values is noise, and the kernel makes the column
constant. Noise around zero, such as a null principal component, has no such values to compare with.
It is recognised by a negative value, a tiny range, and another column of ordinary size.
"""

from collections.abc import Callable, Sequence

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.caller import warn
from foldwise._inputs.numeric.tables import FLOAT_DTYPES
from foldwise._kernels import _plans
from foldwise._scaling.bounds import HIGH, LOW

# By item size: a range below this is tiny. It is the bound that scikit-learn uses.
TINY = {dtype.itemsize: 10 * float(np.finfo(dtype).eps) for dtype in FLOAT_DTYPES}
ORDINARY = 0.001  # A range of at least this shows that the table is not in small units throughout.

_MOST_NAMED = 10


def noise_columns(bounds: Array, tiny: float, n_ordinary: int | None = None) -> tuple[int, ...]:
    """The columns that are probably rounding noise around zero.

    If `bounds` covers only part of a table, `n_ordinary` counts the whole table's ordinary columns.
    """
    faint, n_here = _plans.faint_columns(bounds, tiny, ORDINARY)
    if not faint:
        return ()
    # In float16 a range can be tiny and ordinary at once, and a column is no evidence about itself.
    is_ordinary = bounds[faint, HIGH] - bounds[faint, LOW] >= ORDINARY
    has_other = is_ordinary < (n_here if n_ordinary is None else n_ordinary)
    return tuple(np.compress(has_other, faint).tolist())


def without_noise(bounds: Array, noise: Sequence[int]) -> Array:
    """The bounds, with each of these columns made constant at its minimum."""
    if not noise:
        return bounds
    flattened = bounds.copy()
    flattened[noise, HIGH:] = bounds[noise, :HIGH]
    return flattened


def warn_of_noise(noise: Sequence[int], describe: Callable[[int], str]) -> None:
    if noise:
        named = ", ".join(map(describe, noise[:_MOST_NAMED]))
        more = f" and {len(noise) - _MOST_NAMED} more" if len(noise) > _MOST_NAMED else ""
        warn(
            f"{named}{more}: a range this small, around zero and beside columns of ordinary size, "
            "is probably rounding noise, so it is taken as constant and not stretched. Drop such a "
            "column or, if its values are real, multiply it by a large constant.",
            UserWarning,
        )
