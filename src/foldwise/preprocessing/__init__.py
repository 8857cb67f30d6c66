"""scikit-learn's min-max and standard scaling, on foldwise's kernels."""

# The classes are defined here because a pickled estimator names its class's module. They only
# choose between foldwise and scikit-learn, and the private modules do the work.

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import preprocessing
from sklearn.utils.validation import check_is_fitted

from foldwise._compat.delegate import ARRAY_API, INVALID, hand_over, wants_array_api
from foldwise._compat.fallback import other_names
from foldwise._compat.private import (
    check_added_parameters,
    enable_set_output,
    has_callbacks,
    wrap_output,
)
from foldwise._inputs.arrays import is_sparse
from foldwise._public import shared_text
from foldwise.preprocessing import _min_max, _standard
from foldwise.preprocessing._face import fit_afresh
from foldwise.preprocessing._min_max import minmax_scale

__all__ = ["MinMaxScaler", "StandardScaler", "minmax_scale"]
__getattr__ = other_names(__name__)

minmax_scale.__module__ = __name__  # A pickled `FunctionTransformer` then names this module.

_TheirMinMax, _TheirStandard = preprocessing.MinMaxScaler, preprocessing.StandardScaler

_documented = shared_text(
    X="""
    X : array-like or data frame of shape (n_samples, n_features)
        Numbers. NaN, nulls and masked entries are missing values, and an infinity is refused.
    """,
    y="""
    y : None
        Ignored. Pipelines pass it.
    """,
    sample_weight="""
    sample_weight : array-like of shape (n_samples,) or number, optional
        What each row counts for.
    """,
    copy="""
    copy : bool, optional
        Takes the place of the scaler's own `copy` for this call.
    """,
    returns_self="""
    Returns
    -------
    self
    """,
    returns_table="""
    Returns
    -------
    ndarray of shape (n_samples, n_features)
        Floats keep their dtype, and everything else becomes float64. A missing value is NaN.
    """,
    columns="""
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (n_features,)
        Set only by a data frame whose column names are all strings.
    """,
)


# The wrapper for `set_output` costs as much as a small call, so `transform` does its job.
@_documented
class MinMaxScaler(preprocessing.MinMaxScaler, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """Scale each column so that its training values run from one end of a range to the other.

    The training minimum and maximum land exactly on the ends, whatever the column's unit and
    offset. A constant column is shifted to the lower end. So is, with a warning, a column that
    looks like rounding noise around zero: it holds a negative value, its range is below ten machine
    epsilons, and another column's is 0.001 or more. Missing values are skipped in fitting. A call
    that fails changes neither the scaler nor `X`.

    Parameters
    ----------
    feature_range : tuple (low, high), default (0, 1)
        The two ends, both finite.
    copy : bool, default True
        If False, a writable NumPy array of floats is overwritten with the result. Anything else,
        data frames included, is left alone.
    clip : bool, default False
        Move results that fall outside `feature_range` to its nearer end.

    Attributes
    ----------
    data_min_, data_max_, data_range_ : ndarray of shape (n_features,)
        Each column's lowest and highest value so far, and their difference.
    scale_, min_ : ndarray of shape (n_features,)
        `transform` is `X * scale_ + min_`, without the rounding errors of that formula. If you
        change either attribute, the formula is applied as it stands.
    n_samples_seen_ : int
        The rows fitted so far, with or without missing values.
    $columns

    Examples
    --------
    >>> from foldwise.preprocessing import MinMaxScaler
    >>> MinMaxScaler().fit([[1, 40], [6, 0]]).transform([[6, 10]]).tolist()
    [[1.0, 0.25]]
    """

    @_documented
    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Forget earlier data, and find the range of each column.

        Parameters
        ----------
        $X
        $y

        $returns_self

        Examples
        --------
        >>> from foldwise.preprocessing import MinMaxScaler
        >>> MinMaxScaler().fit([[1.0], [6.0]]).data_range_
        array([5.])
        """
        return fit_afresh(self, X, y)

    @_documented
    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Widen the ranges by one batch of a larger table.

        Parameters
        ----------
        $X
        $y

        $returns_self

        Examples
        --------
        >>> from foldwise.preprocessing import MinMaxScaler
        >>> MinMaxScaler().partial_fit([[1.0]]).partial_fit([[6.0]]).data_range_
        array([5.])
        """
        is_first = not hasattr(self, "n_samples_seen_")
        if is_first and not _min_max.are_valid(self.feature_range, self.copy, self.clip):
            hand_over(_TheirMinMax, "partial_fit", INVALID, self, X, y)
        elif type(X) is not np.ndarray and wants_array_api(X):
            hand_over(_TheirMinMax, "partial_fit", ARRAY_API, self, X, y)
        else:
            if is_first:
                check_added_parameters(self, _TheirMinMax)
            _min_max.add_batch(self, X, is_first)
        return self

    @_documented
    def transform(self, X: ArrayLike) -> Any:
        """Scale `X` by the fitted ranges. `set_output` can ask for a data frame.

        Parameters
        ----------
        $X

        $returns_table

        Examples
        --------
        >>> from foldwise.preprocessing import MinMaxScaler
        >>> MinMaxScaler().fit([[0], [4]]).transform([[1], [8]]).tolist()
        [[0.25], [2.0]]
        """
        if type(X) is not np.ndarray and wants_array_api(X):
            return hand_over(_TheirMinMax, "transform", ARRAY_API, self, X)
        if not hasattr(self, "scale_"):
            check_is_fitted(self)
        return wrap_output(self, _min_max.transformed(self, X, False), X)

    @_documented
    def inverse_transform(self, X: ArrayLike) -> Any:
        """Turn scaled values back into the data's units. Nothing is clipped.

        Parameters
        ----------
        $X

        $returns_table

        Examples
        --------
        >>> from foldwise.preprocessing import MinMaxScaler
        >>> MinMaxScaler().fit([[0], [4]]).inverse_transform([[0.25]]).tolist()
        [[1.0]]
        """
        if wants_array_api(X):
            return hand_over(_TheirMinMax, "inverse_transform", ARRAY_API, self, X)
        if not hasattr(self, "scale_"):
            check_is_fitted(self)
        return _min_max.transformed(self, X, True)


@_documented
class StandardScaler(preprocessing.StandardScaler, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """Shift and scale each column so that its training values have mean 0 and variance 1.

    Sums are taken in float64 around each column's own mean, so a large offset costs no precision.
    A constant column is only shifted. Missing values are skipped in fitting. A call that fails
    changes neither the scaler nor `X`. Sparse input is handed to scikit-learn.

    Parameters
    ----------
    copy : bool, default True
        If False, a writable NumPy array of floats is overwritten with the result. Other dense
        input, data frames included, is left alone.
    with_mean : bool, default True
        Subtract each column's mean. Sparse input needs False.
    with_std : bool, default True
        Divide by each column's standard deviation.

    Attributes
    ----------
    mean_ : ndarray of shape (n_features,) or None
        Each column's mean so far. None if `with_mean` and `with_std` are both False.
    var_ : ndarray of shape (n_features,) or None
        Each column's variance, with no correction for degrees of freedom. None without `with_std`.
    scale_ : ndarray of shape (n_features,) or None
        The root of `var_`, or 1 for a constant column. `transform` is `(X - mean_) / scale_`, also
        if you change these attributes.
    n_samples_seen_ : number or ndarray of shape (n_features,)
        The rows or the weight fitted so far, by column if missing values make that differ.
    $columns

    Examples
    --------
    >>> from foldwise.preprocessing import StandardScaler
    >>> StandardScaler().fit([[0, 10], [2, 30]]).transform([[3, 15]]).tolist()
    [[2.0, -0.5]]
    """

    @_documented
    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Forget earlier data, and find the mean and variance of each column.

        Parameters
        ----------
        $X
        $y
        $sample_weight

        $returns_self

        Examples
        --------
        >>> from foldwise.preprocessing import StandardScaler
        >>> StandardScaler().fit([[0], [4]], sample_weight=[3, 1]).mean_
        array([1.])
        """
        return fit_afresh(self, X, y, sample_weight)

    @_documented
    def partial_fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Update the means and variances with one batch of a larger table.

        Parameters
        ----------
        $X
        $y
        $sample_weight

        $returns_self

        Examples
        --------
        >>> from foldwise.preprocessing import StandardScaler
        >>> StandardScaler().partial_fit([[0]]).partial_fit([[4]]).scale_
        array([2.])
        """
        is_first = not hasattr(self, "n_samples_seen_")
        if is_first and not _standard.are_valid(self.copy, self.with_mean, self.with_std):
            hand_over(_TheirStandard, "partial_fit", INVALID, self, X, y, sample_weight)
        elif reason := "callbacks" if has_callbacks(self) else _reason_to_hand_over(self, X):
            hand_over(_TheirStandard, "partial_fit", reason, self, X, y, sample_weight)
        else:
            if is_first:
                check_added_parameters(self, _TheirStandard)
            _standard.add_batch(self, X, sample_weight, is_first)
        return self

    @_documented
    def transform(self, X: ArrayLike, copy: bool | None = None) -> Any:
        """Subtract the fitted means, and divide by the scales. `set_output` can ask for a frame.

        Parameters
        ----------
        $X
        $copy

        $returns_table

        Examples
        --------
        >>> from foldwise.preprocessing import StandardScaler
        >>> StandardScaler().fit([[0], [4]]).transform([[1], [8]]).tolist()
        [[-0.5], [3.0]]
        """
        if type(X) is not np.ndarray and (reason := _reason_to_hand_over(self, X)):
            return hand_over(_TheirStandard, "transform", reason, self, X, copy)
        if not hasattr(self, "scale_"):
            check_is_fitted(self)
        return wrap_output(self, _standard.transformed(self, X, copy, False), X)

    @_documented
    def inverse_transform(self, X: ArrayLike, copy: bool | None = None) -> Any:
        """Turn standardised values back into the data's units.

        Parameters
        ----------
        $X
        $copy

        $returns_table

        Examples
        --------
        >>> from foldwise.preprocessing import StandardScaler
        >>> StandardScaler().fit([[0], [4]]).inverse_transform([[3.0]]).tolist()
        [[8.0]]
        """
        if reason := _reason_to_hand_over(self, X):
            return hand_over(_TheirStandard, "inverse_transform", reason, self, X, copy)
        if not hasattr(self, "scale_"):
            check_is_fitted(self)
        return _standard.transformed(self, X, copy, True)


enable_set_output(MinMaxScaler)
enable_set_output(StandardScaler)


def _reason_to_hand_over(scaler: Any, X: Any) -> str | None:
    if type(X) is np.ndarray:
        return None
    # A data frame has the accessor `sparse` if all its columns are, and the result must stay so.
    if is_sparse(X) or (not scaler.with_mean and hasattr(X, "sparse")):
        return "sparse input"
    return ARRAY_API if wants_array_api(X) else None
