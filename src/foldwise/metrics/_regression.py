"""scikit-learn's metrics of a regression's errors."""

from __future__ import annotations

from math import sqrt
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import UndefinedMetricWarning

from foldwise._inputs.arrays import Array
from foldwise._inputs.caller import warn
from foldwise._inputs.numeric.tables import as_table
from foldwise._kernels import _moments
from foldwise._losses import Losses, Total
from foldwise._losses.amounts import as_amounts, as_rows, row_weights
from foldwise._losses.sums import Loss, check_finite
from foldwise._public import shared_text
from foldwise._scaling.moments import find_moments, variances_of
from foldwise._threads import reduce_chunks
from foldwise.metrics._face import Check, boolean, dense, dense_or_none, like_sklearn, one_of

_documented = shared_text(
    amounts="""
    y_true : array-like of shape (n_rows,) or (n_rows, n_outputs)
        The true amounts.
    y_pred : array-like of the same shape
        The predicted amounts. If both are data frames with the same column names in another order,
        the columns are paired by name.
    sample_weight : array-like of shape (n_rows,), optional
        What each row counts for.
    """,
    multioutput="""
    multioutput : {"uniform_average", "raw_values"} or array-like, default "uniform_average"
        How several outputs give one number: their plain mean, or their mean with these weights.
        "raw_values" keeps them apart.
    """,
    returns="""
    Returns
    -------
    float, or an array of shape (n_outputs,) for "raw_values"
    """,
)


def _weights_or(*options: str | None) -> Check:
    is_option = one_of("raw_values", "uniform_average", *options)
    return lambda value: is_option(value) or dense(value)


@like_sklearn(sample_weight=dense_or_none, multioutput=_weights_or())
@_documented
def mean_squared_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: Literal["uniform_average", "raw_values"] | ArrayLike = "uniform_average",
) -> Any:
    """The mean of the squared errors (MSE), summed in float64.

    Parameters
    ----------
    $amounts
    $multioutput

    $returns

    Examples
    --------
    >>> from foldwise.metrics import mean_squared_error
    >>> mean_squared_error([10, 20], [11, 17])
    5.0
    """
    errors = _mean_errors("squared", y_true, y_pred, sample_weight)
    return _over_outputs(errors, multioutput, y_true, y_pred, sample_weight)


@like_sklearn(sample_weight=dense_or_none, multioutput=_weights_or())
@_documented
def root_mean_squared_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: Literal["uniform_average", "raw_values"] | ArrayLike = "uniform_average",
) -> Any:
    """The root of each output's mean squared error (RMSE), which is in the amounts' own unit.

    Parameters
    ----------
    $amounts
    $multioutput

    $returns

    Examples
    --------
    >>> from foldwise.metrics import root_mean_squared_error
    >>> root_mean_squared_error([10, 20], [11, 13])
    5.0
    """
    errors = _mean_errors("squared", y_true, y_pred, sample_weight)
    roots = sqrt(errors) if type(errors) is float and errors >= 0 else np.sqrt(errors)
    return _over_outputs(roots, multioutput, y_true, y_pred, sample_weight)


@like_sklearn(sample_weight=dense_or_none, multioutput=_weights_or())
@_documented
def mean_absolute_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: Literal["uniform_average", "raw_values"] | ArrayLike = "uniform_average",
) -> Any:
    """The mean of the absolute errors (MAE), summed in float64.

    Parameters
    ----------
    $amounts
    $multioutput

    $returns

    Examples
    --------
    >>> from foldwise.metrics import mean_absolute_error
    >>> mean_absolute_error([10, 20], [11, 17])
    2.0
    """
    errors = _mean_errors("absolute", y_true, y_pred, sample_weight)
    return _over_outputs(errors, multioutput, y_true, y_pred, sample_weight)


@like_sklearn(
    sample_weight=dense_or_none,
    multioutput=_weights_or("variance_weighted", None),
    force_finite=boolean,
)
@_documented
def r2_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    multioutput: str | ArrayLike | None = "uniform_average",
    force_finite: bool = True,
) -> Any:
    """The coefficient of determination: 1 minus the mean squared error over the true variance.

    It is 1 for a perfect model, 0 for one that always predicts the mean, and negative for a worse
    one. Both sums are taken in float64, and a large offset costs no precision. With fewer than two
    rows it is NaN, with a warning.

    Parameters
    ----------
    $amounts
    $multioutput
        "variance_weighted" weighs each output by its true variance, and None is the plain mean.
    force_finite : bool, default True
        For a constant `y_true`, give 1 to a perfect prediction and 0 to any other, in place of NaN
        and minus infinity.

    $returns

    Examples
    --------
    >>> from foldwise.metrics import r2_score
    >>> r2_score([0, 4], [1, 3])
    0.75
    """
    truth, predicted = as_amounts(y_true, y_pred)
    weights = row_weights(sample_weight, truth, predicted)
    errors, variances = _errors_and_variances(truth, predicted, weights)
    if len(truth) < 2:
        warn("R^2 score is not well-defined with less than two samples.", UndefinedMetricWarning)
        return np.nan
    if force_finite and not variances.all():
        scores = 1 - np.divide(errors, variances, (errors != 0) * 1.0, where=variances != 0)
    else:
        scores = 1 - errors / variances
    if isinstance(multioutput, str) and multioutput == "variance_weighted":
        return float(np.average(scores, weights=variances if variances.any() else None))
    return _over_outputs(scores, multioutput, y_true, y_pred, sample_weight)


def _mean_errors(loss: Loss, y_true: Any, y_pred: Any, sample_weight: Any) -> Any:
    """A float for one output, and an array for several."""
    truth, predicted = as_amounts(y_true, y_pred)
    weights = row_weights(sample_weight, truth, predicted)
    return Losses(loss, truth, predicted).total(weights).mean()


def _errors_and_variances(
    truth: Array, predicted: Array, weights: Array | None
) -> tuple[Array, Array]:
    """Each output's mean squared error and true variance, from a chunk while it is in the cache."""
    losses, columns = Losses("squared", truth, predicted), truth.reshape(len(truth), -1)

    def work(start: int, stop: int) -> tuple[Total, Array]:
        total = losses.of_rows(start, stop, weights, None)
        table = as_table(columns[start:stop], "y_true")
        return total, find_moments(table, None if weights is None else weights[start:stop])

    def merge(left: tuple[Total, Array], right: tuple[Total, Array]) -> tuple[Total, Array]:
        _moments.merge(left[1], right[1])
        return left[0].merge(right[0]), left[1]

    total, moments = reduce_chunks(work, merge, len(truth), losses.grain())
    return np.array(total.mean(), ndmin=1), variances_of(moments)


def _over_outputs(values: Any, multioutput: Any, *inputs: Any) -> Any:
    """The outputs' values as `multioutput` asks. The `inputs` decide the dtype of raw values."""
    if multioutput is None or (isinstance(multioutput, str) and multioutput == "uniform_average"):
        return values if type(values) is float else float(values.sum() / values.size)
    values = np.atleast_1d(values)
    if isinstance(multioutput, str):
        return _in_dtype_of(values, inputs)
    weights = as_rows(multioutput, "multioutput")
    check_finite(weights, "multioutput")
    if len(values) == 1:
        raise ValueError("Custom weights are useful only in multi-output cases.")
    if weights.shape != values.shape:
        raise ValueError(
            f"There must be equally many custom weights ({weights.size}) as outputs "
            f"({len(values)})."
        )
    return float(np.average(values, weights=weights))


def _in_dtype_of(values: Array, inputs: tuple[Any, ...]) -> Array:
    """`values` in the widest float type of `inputs`, as in scikit-learn, unless they overflow."""
    dtypes = [getattr(given, "dtype", None) for given in inputs]
    floats = [dtype for dtype in dtypes if isinstance(dtype, np.dtype) and dtype.kind == "f"]
    dtype = np.result_type(*floats or [values.dtype])
    overflows = np.isfinite(values) & (np.abs(values) > np.finfo(dtype).max)
    return values if overflows.any() else values.astype(dtype)
