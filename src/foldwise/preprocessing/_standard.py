"""What a fitted `StandardScaler` holds: scikit-learn's attributes, and the exact mean behind them.

Far from zero, rounding a mean to float64 can move it by much of a standard deviation. So the scaler
keeps the tuple `_exact_mean`: the bytes of `mean_`, what rounding left out of it, and the units of
columns of dates. That is plain data, which unpickles without foldwise. Once a user changes `mean_`,
the bytes no longer match, and the new mean is used as it stands.
"""

from numbers import Number
from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, clean
from foldwise._inputs.numeric.tables import FLOAT64
from foldwise._inputs.numeric.weights import as_weights
from foldwise._kernels import _moments, _plans
from foldwise._scaling.moments import check_moments, find_moments, moments_from
from foldwise.preprocessing._face import (
    BOOLEAN,
    mapped,
    not_broadcastable,
    read,
    read_like_fitted,
    record_columns,
    warn_if_empty,
)

_EPS = float(np.finfo(np.float64).eps)
_NOTHING: tuple[bytes, None, list[str]] = (b"", None, [])


def are_valid(copy: object, with_mean: object, with_std: object) -> bool:
    return (
        isinstance(copy, BOOLEAN)
        and isinstance(with_mean, BOOLEAN)
        and isinstance(with_std, BOOLEAN)
    )


def add_batch(scaler: Any, X: Any, sample_weight: Any, is_first: bool) -> None:
    """Fit one batch. Everything that can fail, warnings included, comes before any change."""
    fingerprint, tails, time_units = getattr(scaler, "_exact_mean", _NOTHING)
    table = read(X) if is_first else read_like_fitted(scaler, X, time_units)
    weights = None if sample_weight is None else _as_weights(sample_weight, table.shape[0])
    only_counts = not (scaler.with_mean or scaler.with_std)
    moments = find_moments(table, None if only_counts else weights)
    if not is_first:
        _moments.merge(moments, _earlier(scaler, table.shape[1], fingerprint, tails))
    check_moments(moments, table, scaler.with_std)
    # Integers carry no rounding noise, so any spread among them is real.
    rows, is_even = _moments.describe(moments, _EPS if table.dtype.kind == "f" else 0)
    # Indexing the rows is quicker than unpacking them, which shows in a small call.
    seen, means, tails, variances, scales = rows[0], rows[1], rows[2], rows[3], rows[4]
    if only_counts:
        seen = seen.astype(np.int64 if weights is None else table.float_dtype)
    elif not (seen[0] if is_even else seen.all()):
        warn_if_empty(table, int((seen == 0).argmax()))
    if is_first:
        record_columns(scaler, X, table)
    scaler.n_samples_seen_ = seen[0] if is_even else seen
    scaler.mean_ = None if only_counts else means
    scaler.var_, scaler.scale_ = (variances, scales) if scaler.with_std else (None, None)
    scaler._exact_mean = (means.tobytes(), tails, table.time_units())


def transformed(scaler: Any, X: Any, copy: bool | None, inverse: bool) -> Array:
    """`X` under the scaler's map or its inverse, for which one fitted column suits any width."""
    fingerprint, tails, time_units = getattr(scaler, "_exact_mean", _NOTHING)
    table = read(X) if inverse else read_like_fitted(scaler, X, time_units)
    width = table.shape[1]
    means = _row(scaler, "mean_", width) if scaler.with_mean else None
    scales = _row(scaler, "scale_", width) if scaler.with_std else None
    if means is None or means.tobytes() != fingerprint:
        tails = None
    plan = _plans.standard_plan(width, means, tails, scales, inverse)
    return mapped(table, plan, None, scaler.copy if copy is None else copy)


def _as_weights(sample_weight: Any, n_rows: int) -> Array | None:
    if isinstance(sample_weight, Number):
        sample_weight = np.broadcast_to(np.array(sample_weight), n_rows)
    return as_weights(sample_weight, n_rows)


def _earlier(scaler: Any, width: int, fingerprint: bytes, tails: Array | None) -> Array:
    """The moments of the batches so far, from the attributes, which anyone may have set."""
    zeros = np.zeros(width)
    means = _row(scaler, "mean_", width) if scaler.with_mean or scaler.with_std else zeros
    variances = _row(scaler, "var_", width) if scaler.with_std else zeros
    if tails is None or means.tobytes() != fingerprint:
        tails = zeros
    return moments_from(_row(scaler, "n_samples_seen_", width), means, tails, variances)


def _row(scaler: Any, attribute: str, width: int) -> Array:
    """A fitted attribute as one float64 for each column, whatever a user has put there."""
    values = getattr(scaler, attribute)
    if values is None:
        raise ValueError(
            f"{type(scaler).__name__} has no {attribute}, because with_mean or with_std was False "
            "when it was fitted. Call fit again."
        )
    row = clean(values, FLOAT64)
    if row.shape == (width,):
        return row
    if row.size not in (1, width) or row.size != row.shape[-1]:
        raise not_broadcastable(scaler, width, row.size)
    return np.resize(row, width)
