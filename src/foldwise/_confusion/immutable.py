"""What values need of their arrays: that they cannot change, and that they compare exactly."""

import numpy as np

from foldwise._inputs.arrays import Array


def frozen(array: Array) -> Array:
    """Make `array` read-only, and return a view of it, which cannot be made writable again."""
    array.setflags(write=False)
    return array.view()


def same_items(left: Array, right: Array) -> bool:
    """Whether two arrays are equal, without NumPy's rounding of integers that meet floats."""
    if left.dtype.kind == right.dtype.kind:
        return left is right or np.array_equal(left, right)
    return bool(left.tolist() == right.tolist())
