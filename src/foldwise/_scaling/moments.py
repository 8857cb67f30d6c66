"""The weight, mean and variance of each column, as an array with one row of four sums for each.

With `d = x - origin`, a row holds the origin and the sums of `w`, `w * d` and `w * d**2`. The
origin lies at the mean, so the sums merge without cancellation however large the offset.
"""

import numpy as np

from foldwise._inputs.arrays import Array, clean
from foldwise._inputs.numeric.tables import FLOAT64, Table
from foldwise._kernels import _moments
from foldwise._scaling.bounds import finite_bounds
from foldwise._scaling.reduction import reduce_columns
from foldwise._tuning.scaling import MOMENTS_UNTILED_CELLS


def find_moments(table: Table, weights: Array | None = None) -> Array:
    """The moments of each column. NaN is skipped, and sums that overflow are kept."""
    if table.matrix is not None and table.matrix.size <= MOMENTS_UNTILED_CELLS:
        return _moments.find(table.matrix, None if weights is None else clean(weights, FLOAT64))

    def find(block: Array, rows: slice) -> Array:
        return _moments.find(block, None if weights is None else clean(weights[rows], FLOAT64))

    return reduce_columns(table, find, _moments.merge, _moments.empty(table.shape[1]))


def check_moments(moments: Array, table: Table, needs_variance: bool) -> None:
    """Refuse the infinity or the overflow that left sums which are not finite."""
    if _moments.are_finite(moments):
        return
    finite_bounds(table)
    is_finite = np.isfinite(moments if needs_variance else moments[:, :-1]).all(axis=1)
    if not is_finite.all():
        raise ValueError(
            f"{table.describe(int(is_finite.argmin()))} cannot be scaled: its variance is too "
            "large for float64. Divide it by a constant first, or use MinMaxScaler."
        )


def moments_from(weights: Array, means: Array, tails: Array, variances: Array) -> Array:
    """The moments of columns whose exact means are `means + tails`, and NaN if they have none."""
    sums = means, weights, weights * tails, weights * (variances + tails * tails)
    moments = np.column_stack(sums)
    moments[weights == 0] = 0
    return moments


def variances_of(moments: Array) -> Array:
    """Each column's variance, which is exactly 0 for a constant one."""
    _, _, _, variances, _ = _moments.describe(moments, 0)[0]
    return np.asarray(variances)
