"""Classifier scores in any container, checked and ranked exactly in their own dtype."""

from collections.abc import Callable
from typing import Any

import numpy as np

from foldwise._inputs.arrays import (
    Array,
    as_array,
    as_reals,
    clean,
    flat_rows,
    not_finite,
    unnested,
)
from foldwise._inputs.numeric.weights import as_weights
from foldwise._threads import for_chunks
from foldwise._tuning.scores import CHECK_GRAIN

_SIGN_BIT = np.uint64(1 << 63)


def as_scores(y_score: Any, name: str = "y_score") -> Array:
    """A vector or a table of finite numbers or dates."""
    scores = as_array(y_score, name)
    if scores.dtype.kind == "O":  # Each cell may hold a list of scores.
        scores = as_array(unnested(y_score, name), name)
    if scores.ndim not in (1, 2):
        raise ValueError(f"{name} should be a 1d array or a table, got shape {scores.shape}.")
    if not scores.size:
        raise ValueError(f"Found array with 0 sample(s): {name} has shape {scores.shape}.")
    scores = as_reals(scores, name, "biufmM")
    check_finite(scores, name)
    return scores


def one_per_row(scores: Array) -> Array:
    if scores.ndim == 1:
        return scores
    if scores.shape[1] != 1:
        raise ValueError(
            f"y should be a 1d array, got an array of shape {scores.shape} instead. y_score "
            "takes the positive class's scores only, such as predict_proba(X)[:, 1]. For a "
            "column for each class, there is foldwise.score_counts_by_label."
        )
    return scores[:, 0]


def as_score_weights(sample_weight: Any, n_rows: int) -> Array | None:
    """As `as_weights`, but threshold metrics also take a column of shape (n, 1)."""
    if sample_weight is None:
        return None
    weights = as_array(sample_weight, "sample_weight")
    return as_weights(weights[:, 0] if weights.shape[1:] == (1,) else weights, n_rows)


def check_probabilities(scores: Array) -> None:
    def check_rows(start: int, stop: int) -> None:
        totals = scores[start:stop].sum(axis=1)
        is_one = np.abs(totals - 1.0) <= 1e-8 + 1e-5 * np.abs(totals)
        if not is_one.all():
            row = int(is_one.argmin())
            raise ValueError(
                "Target scores need to be probabilities for multiclass roc_auc, i.e. they should "
                f"sum up to 1.0 over classes. Row {start + row} of y_score sums to {totals[row]}."
            )

    for_chunks(check_rows, len(scores), CHECK_GRAIN // scores.shape[1] + 1)


def sortable(scores: Array) -> tuple[Array, Callable[[Array], Array]]:
    """Signed 32- or 64-bit numbers in the same order as `scores`, and the way back."""
    dtype = scores.dtype if scores.dtype.isnative else scores.dtype.newbyteorder()
    if dtype.kind in "mM":
        return clean(scores).view(np.int64), lambda values: values.view(dtype)
    if dtype.kind == "u" and dtype.itemsize == 8:
        return (scores ^ _SIGN_BIT).view(np.int64), lambda values: values.view(dtype) ^ _SIGN_BIT
    if dtype.itemsize > 8:
        distinct, ranks = np.unique(clean(scores), return_inverse=True)
        return ranks, distinct.take
    wide = np.promote_types(dtype, np.float32 if dtype.kind == "f" else np.int32)
    return clean(scores, wide), lambda values: values.astype(dtype, copy=False)


def check_finite(
    scores: Array, name: str, is_kept: Callable[[int, int], Array] | None = None
) -> None:
    """Refuse NaN and infinity, in the cells that `is_kept(start, stop)` marks or else in all."""

    def check_cells(start: int, stop: int) -> None:
        is_fine = np.isfinite(flat_rows(scores, start, stop, scores.ndim))
        if is_kept is not None:
            is_fine |= ~is_kept(start, stop)
        if np.count_nonzero(is_fine) < len(is_fine):
            index = start + int(is_fine.argmin())
            raise not_finite(scores.flat[index], name, index, scores.shape)

    if scores.dtype.kind not in "fmM" or not scores.size:
        return
    # Other layouts must be copied to be read in C order, which only an error's message needs.
    if (
        scores.flags.c_contiguous
        or scores.ndim == 1
        or not np.isfinite([scores.min(), scores.max()]).all()
    ):
        for_chunks(check_cells, scores.size, CHECK_GRAIN)
