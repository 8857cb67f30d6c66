"""The kernels refuse arrays and indices that would take them out of bounds."""

import numpy as np
import pytest

from foldwise._kernels import _bounds, _mapping, _moments, _plans

X = np.arange(6.0).reshape(3, 2)
BOUNDS = _bounds.find(X)
PLAN = _plans.plan(BOUNDS, 0, 0, 1)
IDS = np.array([0, 1, 2], np.uint8)


@pytest.mark.parametrize(
    ("kernel", "arguments", "error"),
    [
        (_bounds.find, (X.astype(">f8"),), TypeError),
        (_bounds.find, (X.astype("f2"),), TypeError),
        (_bounds.find, (X.astype(object),), TypeError),
        (_bounds.find, (X[0],), ValueError),
        (_bounds.find, (np.zeros((2, 2, 3)),), ValueError),
        (_bounds.find, (X, IDS), ValueError),
        (_bounds.find, (X, IDS, -1), ValueError),
        (_bounds.find, (X, IDS[:2], 3), ValueError),
        (_bounds.find, (X, IDS.astype("i1"), 3), TypeError),
        (_bounds.find, (X, IDS, 2), IndexError),
        (_bounds.find, (np.zeros((3, 1, 2)), IDS, 2), IndexError),
        (_bounds.merge, (_bounds.empty(2), BOUNDS, 1), IndexError),
        (_bounds.merge, (_bounds.empty(2), BOUNDS, -1), IndexError),
        (_bounds.merge, (_bounds.empty(2, 3), _bounds.empty(2, 2)), ValueError),
        (_bounds.has_infinity, (np.zeros(5),), ValueError),
        (_bounds.count_empty, (np.zeros(5),), ValueError),
        (_moments.find, (X.astype("f2"),), TypeError),
        (_moments.find, (X, np.ones(2)), ValueError),
        (_moments.merge, (_moments.empty(2), _moments.empty(2), 1), IndexError),
        (_moments.merge, (_moments.empty(2), np.zeros((2, 3))), ValueError),
        (_moments.describe, (np.zeros((2, 3)), 0), ValueError),
        (_plans.faint_columns, (np.zeros(5), 0, 0), ValueError),
        (_plans.standard_plan, (2, np.ones(2), None, np.ones(1), False), ValueError),
        (_plans.plan, (np.zeros(5), 0, 0, 1), ValueError),
        (_plans.linear_plan, (np.ones(2), np.ones(1)), ValueError),
        (_mapping.apply, (X, PLAN[:1], X.copy()), ValueError),
        (_mapping.apply, (X, PLAN, np.empty((4, 2))), ValueError),
        (_mapping.apply, (X, PLAN, np.empty((3, 1))), ValueError),
        (_mapping.apply, (X, PLAN, np.empty((3, 2), int)), TypeError),
        (_mapping.apply, (X, PLAN, np.broadcast_to(0.0, (3, 2))), ValueError),
        (_mapping.apply, (X, PLAN, X.copy(), None, np.array([0, 1])), ValueError),
        (_mapping.apply, (X, PLAN, X.copy(), None, np.array([0, 1, 3])), IndexError),
        (_mapping.apply, (X, PLAN, X.copy(), None, np.array([0, -1, 2])), IndexError),
    ],
)
def test_refused(kernel, arguments, error):
    with pytest.raises(error):
        kernel(*arguments)
