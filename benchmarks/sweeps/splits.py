"""Splitters over label types and class counts, and `train_test_split` over containers."""

from collections import deque
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import sklearn.model_selection  # noqa: F401
from scipy import sparse

import foldwise as fw
import foldwise.model_selection
from sweeps import Case

FLOOR = 2
SAME_GATHER = 1  # Data frames and sparse matrices pick their own rows.


def _iterate(name, params, data, library):
    deque(getattr(library.model_selection, name)(**params).split(*data), maxlen=0)


def _splitter(name, detail, *data, native=None, **params):
    return Case(f"{name}, {detail}", FLOOR, partial(_iterate, name, params, data), native)


def _holdout(detail, data, floor=FLOOR, **params):
    def call(library):
        return library.model_selection.train_test_split(data, random_state=0, **params)

    return Case(f"train_test_split, {detail}", floor, call)


def _native_folds(n_rows, **params):
    return lambda: deque(fw.assign_folds(n_rows, random_state=0, **params), maxlen=0)


def _columns(n_rows, rng):
    ten = rng.permutation(n_rows) % 10
    yield "10 classes", ten
    yield "bool", ten < 3
    yield "sorted", np.sort(ten)
    yield "one class at 99.9%", (np.arange(n_rows) < max(n_rows // 1000, 5)).astype(np.int8)
    if n_rows > 1_000_000:
        return
    names = np.array([f"class {label}" for label in range(10)])[ten]
    yield "float32", ten.astype(np.float32)
    yield "wide ids", ten * 10**15
    yield "list", ten.tolist()
    yield "U strings", names
    yield "many classes", rng.permutation(n_rows) % min(n_rows // 10, 1000)
    if n_rows <= 100_000:
        yield "object strings", names.astype(object)
        yield "pandas categorical", pd.Series(names, dtype="category")
        yield "polars strings", pl.Series(names)


def _containers(n_rows, rng):
    table = rng.random((n_rows, 20 if n_rows <= 1_000_000 else 4))
    yield "C order", table, FLOOR
    yield "F order", np.asfortranarray(table), FLOOR
    yield "every other column", table[:, ::2], FLOOR
    yield "float32", table.astype(np.float32), FLOOR
    yield "vector", table[:, 0].copy(), FLOOR
    yield "int16 vector", np.arange(n_rows).astype(np.int16), FLOOR
    if n_rows <= 1_000_000:
        yield "list", table[:, 0].tolist(), FLOOR
        yield "objects", table[:, 0].astype(object), FLOOR
        yield "pandas", pd.DataFrame(table), SAME_GATHER
        yield "polars", pl.DataFrame(table), SAME_GATHER
        yield "pyarrow", pa.table({"a": table[:, 0], "b": table[:, 1]}), SAME_GATHER
        yield "CSR", sparse.csr_array(table > 0.8), SAME_GATHER


def cases(n_rows):
    rng = np.random.default_rng(0)
    X, seeded = np.empty((n_rows, 0)), {"shuffle": True, "random_state": 0}
    yield _splitter("KFold", "in order", X)
    yield _splitter("KFold", "seeded", X, native=_native_folds(n_rows), **seeded)
    yield _splitter("KFold", "global state", X, shuffle=True)
    yield _splitter("KFold", "20 folds", X, n_splits=20, **seeded)
    yield _splitter("RepeatedKFold", "twice", X, n_repeats=2, random_state=0)
    yield _splitter("ShuffleSplit", "seeded", X, random_state=0)
    yield _splitter("ShuffleSplit", "global state", X)

    for detail, y in _columns(n_rows, rng):
        native = _native_folds(n_rows, stratify=y)
        yield _splitter("StratifiedKFold", detail, X, y, native=native, **seeded)
        yield _splitter("StratifiedShuffleSplit", detail, X, y, n_splits=3, random_state=0)
        yield _holdout(f"stratified, {detail}", X, stratify=y)
        if len(np.unique(y[:100_000])) >= 5:
            yield _splitter("GroupKFold", detail, X, None, y)
            yield _splitter("GroupKFold", f"shuffled, {detail}", X, None, y, **seeded)
            yield _splitter("GroupShuffleSplit", detail, X, None, y, random_state=0)

    y, groups = rng.integers(0, 3, n_rows), rng.integers(0, n_rows // 5, n_rows)
    yield _splitter("StratifiedKFold", "in order", X, y)
    yield _splitter("RepeatedStratifiedKFold", "twice", X, y, n_repeats=2, random_state=0)
    yield _splitter("GroupKFold", "small groups", X, None, groups)
    if n_rows <= 1_000_000:
        yield _splitter("StratifiedGroupKFold", "50 groups", X, y, groups % 50)
        yield _holdout("stratified by two columns", X, stratify=np.c_[y, groups % 2])

    for detail, data, floor in _containers(n_rows, rng):
        yield _holdout(detail, data, floor)
        if detail in ("C order", "F order", "vector"):
            yield _holdout(f"in order, {detail}", data, shuffle=False)
