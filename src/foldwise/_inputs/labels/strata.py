"""What a split is stratified by: a column of classes, or the distinct rows of a table."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, as_array, is_missing, missing_value, shape_of
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import encode


def read_strata(y: Any, name: str, *, strict: bool = False) -> Labels:
    """One stratum per distinct value or, if `y` has two axes, per distinct row.

    `strict` refuses fractions, and reads one column as the vector that it holds.
    """
    shape = shape_of(y, name)
    if len(shape) == 2 and shape[1] != 1:
        return _sorted_as_text(_distinct_rows(as_array(y, name), name))
    strata = encode(y, name, strict=strict)
    refuse_infinity(strata.classes, name)
    if len(shape) == 2 and not strict:
        return _sorted_as_text(_with_classes(strata, strata.classes[:, None]))
    return strata


def _distinct_rows(table: Array, name: str) -> Labels:
    if not table.size:
        raise ValueError(f"{name} must be a column or a table of labels, got shape {table.shape}.")
    if table.dtype.kind in "fO":
        is_gap = table != table if table.dtype.kind == "f" else np.vectorize(is_missing)(table)
        if is_gap.any():
            raise missing_value(name, int(is_gap.argmax()), table.shape)
    if table.dtype.char in "OTg":  # The bytes of these are not their values.
        table = table.astype(object).astype(str)
    row_bytes = f"S{table[0].nbytes}"
    strata = encode(np.ascontiguousarray(table).view(row_bytes), name, strict=False)
    rows = strata.classes.astype(row_bytes).view(table.dtype).reshape(-1, table.shape[1])
    refuse_infinity(rows, name)
    return _with_classes(strata, rows)


def _with_classes(strata: Labels, classes: Array) -> Labels:
    return Labels.encoded(strata.name, classes, strata.codes, strata.counts)


def _sorted_as_text(strata: Labels) -> Labels:
    """scikit-learn orders rows by their joined text, and the order decides a seed's split."""
    rows = strata.classes if strata.classes.dtype.kind == "T" else strata.classes.astype(str)
    texts = [(" ".join(row), row) for row in rows.tolist()]
    order = np.array(sorted(range(len(texts)), key=texts.__getitem__), np.intp)
    ranks = order.argsort().astype(strata.codes.dtype)
    return Labels.encoded(
        strata.name, strata.classes[order], ranks.take(strata.codes), strata.counts[order]
    )


def refuse_infinity(values: Array, name: str) -> None:
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise ValueError(f"Input {name} contains infinity, which is no label.")
