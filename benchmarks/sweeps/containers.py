"""Containers and column types whose own conversion to NumPy is slow or inexact."""

from functools import partial
from importlib.util import find_spec

import numpy as np
import sklearn.metrics
import sklearn.model_selection
import sklearn.preprocessing  # noqa: F401 - Cases reach these through `library`.

import foldwise as fw
import foldwise.metrics
import foldwise.model_selection
import foldwise.preprocessing
from sweeps import Case

LABEL_FLOOR, FLOOR = 10, 2
MOST_ROWS = 1_000_000  # Beyond this, scikit-learn takes minutes to sort dates as objects.
MOST_CELLS = 10_000_000
STAMP = 17 * 10**17


def dated_groups(pd, pl, pa, n_rows):
    days = np.random.default_rng(0).integers(18_000, 18_365, n_rows).astype("M8[D]")
    plain = pd.Series(days.astype("M8[us]"))
    zoned = plain.dt.tz_localize("Europe/Paris")
    yield "plain dates", plain
    yield "zoned dates", zoned
    yield "periods", plain.dt.to_period("D")
    yield "pandas Arrow dates", pd.Series(pa.array(days), dtype=pd.ArrowDtype(pa.date32()))
    yield "pandas Arrow zoned dates", zoned.astype(pd.ArrowDtype(pa.array(zoned).type))
    yield "Arrow dates", pa.array(days)
    yield "chunked Arrow dates", pa.chunked_array(np.array_split(days, 3))
    yield "Arrow zoned dates", pa.array(zoned)
    yield "polars zoned dates", pl.Series(pa.array(zoned))


def unused_categories(pd, pl, pa):
    names = [f"item {i}" for i in range(1_000_000)]
    codes = np.random.default_rng(0).choice([7, 70_000, 700_000], 100)
    yield "pandas", pd.Series(pd.Categorical.from_codes(codes, names))
    yield "pandas, ordered", pd.Series(pd.Categorical.from_codes(codes, names, ordered=True))
    yield "pandas, integers", pd.Series(pd.Categorical.from_codes(codes, np.arange(len(names))))
    yield "polars", pl.Series([names[code] for code in codes], dtype=pl.Enum(names))
    yield "Arrow", pa.DictionaryArray.from_arrays(codes, names)


def frames(pd, pl, pa, n_rows):
    rng = np.random.default_rng(0)
    table = pa.table({f"x{j}": rng.random(n_rows) for j in range(10)})
    yield "Arrow in 10,000 chunks", pa.Table.from_batches(table.to_batches(n_rows // 10_000 or 1))
    width = min(2000, MOST_CELLS // n_rows)
    plain = {f"x{j}": rng.random(n_rows) for j in range(width)}
    stamps = {name: STAMP + rng.integers(0, 10**9, n_rows) for name in list(plain)[::2]}
    for library, make in ("pandas", pd.DataFrame), ("polars", pl.DataFrame), ("Arrow", pa.table):
        yield f"wide {library}", make(plain)
        yield f"wide {library}, one long integer", make({**plain, "x0": stamps["x0"]})
        yield f"wide {library}, half long integers", make(plain | stamps)
        yield f"wide {library}, a Null column", make({**plain, "x1": [None] * n_rows})


def tensors(torch, n_rows):
    values = torch.rand(n_rows, 10, generator=torch.Generator().manual_seed(0))
    yield "float32 tensor", values
    yield "float16 tensor", values.half()


def group_folds(groups, library):
    return list(library.model_selection.GroupKFold().split(groups, groups=groups))


def matrix(labels, library):
    return library.metrics.confusion_matrix(labels, labels)


def scale(X, library):
    return library.preprocessing.MinMaxScaler().fit_transform(X)


def cases(n_rows):
    if n_rows > MOST_ROWS:
        return
    if find_spec("torch"):
        import torch

        for kind, X in tensors(torch, n_rows):
            yield Case(f"MinMaxScaler, {kind}", FLOOR, partial(scale, X))
    if not all(map(find_spec, ["pandas", "polars", "pyarrow"])):
        return
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    for kind, groups in dated_groups(pd, pl, pa, n_rows):
        native = partial(fw.assign_folds, n_rows, 5, groups=groups)
        yield Case(f"GroupKFold, {kind}", FLOOR, partial(group_folds, groups), native)
    for kind, X in frames(pd, pl, pa, n_rows):
        yield Case(f"MinMaxScaler, {kind}", FLOOR, partial(scale, X))
    if n_rows == 100:
        for kind, labels in unused_categories(pd, pl, pa):
            name = f"confusion_matrix, a million unused categories, {kind}"
            native = partial(fw.confusion, labels, labels)
            yield Case(name, LABEL_FLOOR, partial(matrix, labels), native)
