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


def finite_moments(table: Table, weights: Array | None, earlier: Array | None = None) -> Array:
    """As `find_moments`, merged with `earlier` ones. An infinity or an overflow is refused."""
    moments = find_moments(table, weights)
    if earlier is not None:
        _moments.merge(moments, earlier)
    if not _moments.are_finite(moments):
        finite_bounds(table)
        column = int(np.isfinite(moments).all(axis=1).argmin())
        raise ValueError(
            f"{table.describe(column)} cannot be scaled: its variance is too large for float64. "
            "Divide it by a constant first, or use MinMaxScaler."
        )
    return moments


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
