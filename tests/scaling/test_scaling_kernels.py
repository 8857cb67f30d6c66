"""The kernels refuse arrays and indices that would take them out of bounds."""

import numpy as np
import pytest

from foldwise._kernels import cells, plans, ranges, scale

X = np.arange(6.0).reshape(3, 2)
BOUNDS = ranges.find(X)
PLAN = plans.plan(BOUNDS, 0, 0, 1)
IDS = np.array([0, 1, 2], np.uint8)


@pytest.mark.parametrize(
    ("kernel", "arguments", "error"),
    [
        (ranges.find, (X.astype(">f8"),), TypeError),
        (ranges.find, (X.astype("f2"),), TypeError),
        (ranges.find, (X.astype(object),), TypeError),
        (ranges.find, (X[0],), ValueError),
        (ranges.find, (np.zeros((2, 2, 3)),), ValueError),
        (ranges.find, (X, IDS), ValueError),
        (ranges.find, (X, IDS, -1), ValueError),
        (ranges.find, (X, IDS[:2], 3), ValueError),
        (ranges.find, (X, IDS.astype("i1"), 3), TypeError),
        (ranges.find, (X, IDS, 2), IndexError),
        (ranges.find, (np.zeros((3, 1, 2)), IDS, 2), IndexError),
        (ranges.merge, (ranges.empty(2), BOUNDS, 1), IndexError),
        (ranges.merge, (ranges.empty(2), BOUNDS, -1), IndexError),
        (ranges.merge, (ranges.empty(2, 3), ranges.empty(2, 2)), ValueError),
        (ranges.survey, (np.zeros(5),), ValueError),
        (plans.plan, (np.zeros(5), 0, 0, 1), ValueError),
        (plans.linear_plan, (np.ones(2), np.ones(1)), ValueError),
        (scale.apply, (X, PLAN[:1], X.copy()), ValueError),
        (scale.apply, (X, PLAN, np.empty((4, 2))), ValueError),
        (scale.apply, (X, PLAN, np.empty((3, 1))), ValueError),
        (scale.apply, (X, PLAN, np.empty((3, 2), int)), TypeError),
        (scale.apply, (X, PLAN, np.broadcast_to(0.0, (3, 2))), ValueError),
        (scale.apply, (X, PLAN, X.copy(), None, np.array([0, 1])), ValueError),
        (scale.apply, (X, PLAN, X.copy(), None, np.array([0, 1, 3])), IndexError),
        (scale.apply, (X, PLAN, X.copy(), None, np.array([0, -1, 2])), IndexError),
    ],
)
def test_refused(kernel, arguments, error):
    with pytest.raises(error):
        kernel(*arguments)


@pytest.mark.parametrize("rows", [[], [1], [[1], [1, 2]], [[1], "a"], [["1"]], [[2**53 + 1]]])
def test_lists_that_are_not_plain_matrices_are_declined(rows):
    assert cells.from_lists(rows) is None
