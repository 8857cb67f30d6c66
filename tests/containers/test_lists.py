"""Lists are read as NumPy reads them, except that no value changes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise._inputs.arrays import as_array
from foldwise._kernels import _numbers

edges = st.sampled_from([2**53, 2**53 + 1, -(2**53) - 1, 2**63 - 1, -(2**63), 2**63, 2**70])
numbers = st.one_of(st.integers(-9, 9), edges, st.floats(allow_nan=False), st.booleans())


@given(st.lists(st.lists(numbers, min_size=2, max_size=2), min_size=1, max_size=3))
def test_no_number_changes(rows):
    assert as_array(rows, "X").tolist() == rows
    assert as_array(tuple(rows[0]), "y").tolist() == rows[0]


@pytest.mark.parametrize(
    "items",
    [
        [],
        [[]],
        [1, 2],
        [1, 2.0],
        [True, False],
        [True, 2],
        [True, 0.5],
        [[1], (2,)],
        [[1], [0.5]],
        [[[1]]],
    ],
)
def test_plain_lists_get_numpys_dtype_and_shape(items):
    array, expected = as_array(items, "y"), np.array(items)
    assert (array.dtype, array.shape) == (expected.dtype, expected.shape)


@pytest.mark.parametrize(
    "items",
    [[[1], [1, 2]], [[1], "a"], [[1], 1], [1, [1]], [["1"]], [0.5, 2**53 + 1], [2**63], "1"],
)
def test_the_kernel_declines_anything_else(items):
    assert _numbers.from_list(items) is None


def test_the_mask_of_a_row_is_not_dropped():
    with pytest.raises(ValueError, match=r"missing value at index \(1, 0\)"):
        as_array([np.arange(2), np.ma.array([-9999, 1], mask=[True, False])], "y_score")
