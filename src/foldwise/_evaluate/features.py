"""The rows of `X`, and of any other value with an entry for each row, that one fold needs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from foldwise._evaluate.splits import Splits
from foldwise._folds.take import take_parts
from foldwise._inputs.arrays import Array, as_array, is_sparse
from foldwise._inputs.containers import (
    bfloat16_bits,
    check_in_memory,
    column_names,
    columns_of,
    container,
    is_categorical,
)
from foldwise._inputs.numeric.tables import as_table
from foldwise._scaling import ColumnRange, range_of_rows, scale_rows, training_ranges


def readable(X: Any) -> Any:
    """`X` as it is, unless it is a tensor that an estimator could not turn into an array."""
    check_in_memory(X=X)
    is_unreadable = getattr(type(X), "requires_grad", None) and (
        X.requires_grad or bfloat16_bits(X, "X") is not None
    )
    return as_array(X, "X") if is_unreadable else X


def as_square(X: Any, scale: bool) -> Any:
    """`X` for an estimator that takes distances or a kernel between the rows."""
    if scale:
        raise ValueError("The estimator takes X as distances or a kernel. Pass scale=False.")
    matrix = X.tocsr() if is_sparse(X) else as_array(X, "X")
    if matrix.shape[1:] != matrix.shape[:1]:
        raise ValueError(f"X should be a square kernel matrix, but has shape {matrix.shape}.")
    return matrix


def with_ranges(X: Any, splits: Splits) -> tuple[Any, list[ColumnRange]]:
    """`X` in a form that is quick to scale, and the range of each fold's training rows."""
    try:
        for name, column in zip(column_names(X) or [], columns_of(X) or [], strict=True):
            if is_categorical(column):
                raise ValueError(f"Column {name!r} of X cannot be scaled: it holds categories.")
        table = as_table(X, "X")
        folds = splits.folds
        of_others = [] if folds is None else training_ranges(table, folds.ids, len(folds))
        spans = [
            of_others[fold]
            if of_others and fold not in splits.own_training_rows
            else range_of_rows(table, splits.training_rows(fold))
            for fold in range(len(splits.tests))
        ]
    except (TypeError, ValueError) as error:
        error.add_note("To give X to the estimator as it is, pass scale=False.")
        raise
    return table.parts[0] if isinstance(X, list | tuple) else X, spans


def scaled(X: Any, rows: Array, span: ColumnRange) -> Any:
    """These rows of `X`, scaled. A data frame stays one, with its names."""
    return container(X, "X").with_values(scale_rows(X, rows, span), rows)


def take(data: Any, rows: Array) -> Any:
    if (rows[1:] > rows[:-1]).all():  # The threaded gather needs rows that do not repeat.
        return take_parts((data,), [rows.astype(np.uint32)])[0]
    return container(data).take(rows.astype(np.int64))


def params_of_rows(params: Mapping[str, Any], rows: Array, n_rows: int) -> dict[str, Any]:
    """As in scikit-learn, a value has an entry for each row if it is as long as `X`."""

    def is_by_row(value: Any) -> bool:
        if hasattr(value, "shape"):
            return tuple(value.shape[:1]) == (n_rows,)
        is_sequence = hasattr(value, "__len__") and hasattr(value, "__getitem__")
        return is_sequence and not isinstance(value, str | bytes | Mapping) and len(value) == n_rows

    return {
        name: take(value, rows) if is_by_row(value) else value for name, value in params.items()
    }
