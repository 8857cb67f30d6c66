"""Splitters over label types and class counts, and `train_test_split` over containers."""

from collections import deque
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import sklearn.model_selection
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


def _versus(name, ours, other, floor=1):
    """A call that scikit-learn lacks, beside the obvious line for the same job."""
    return Case(name, floor, lambda library: (ours if library is fw else other)(), has_twin=False)


def _by_key(detail, keys):
    """The baseline does less, since polars does not keep its hashes from version to version."""
    series = pl.Series(keys)
    return _versus(
        f"fold_ids_by_key, {detail}", lambda: fw.fold_ids_by_key(keys), lambda: series.hash() % 5
    )


def _by_time(detail, times):
    """Distinct times without a gap, for which `TimeSeriesSplit` of the sorted rows does the job."""

    def by_sorting():
        order = np.argsort(np.asarray(times), kind="stable")
        splits = sklearn.model_selection.TimeSeriesSplit().split(order)
        deque(((order[train], order[test]) for train, test in splits), maxlen=0)

    return _versus(
        f"time_folds, {detail}", lambda: deque(fw.time_folds(times), maxlen=0), by_sorting
    )


def _by_day(detail, days, gap):
    """`TimeSeriesSplit` would part equal times and count the gap in rows, so masks are used."""

    def by_masks():
        starts = np.sort(days)[np.arange(1, 6) * len(days) // 6]
        for start, stop in pairwise([*starts, days.max() + 1]):
            np.flatnonzero(days < start - gap), np.flatnonzero((days >= start) & (days < stop))

    return _versus(
        f"time_folds, {detail}", lambda: deque(fw.time_folds(days, gap=gap), maxlen=0), by_masks
    )


def _by_quantile(detail, y, groups=None):
    def by_bins():
        bins = np.quantile(y, np.linspace(0, 1, 11)[1:-1]).searchsorted(y)
        name = "StratifiedKFold" if groups is None else "StratifiedGroupKFold"
        _iterate(name, {"shuffle": True}, (y, bins, groups), sklearn)

    ours = _native_folds(len(y), stratify=y, balance="quantiles", groups=groups)
    return _versus(f"balance=quantiles, {detail}", ours, by_bins, FLOOR)


def _by_label(detail, Y, dense, groups=None):
    def by_combination():
        classes = dense @ 2 ** np.arange(dense.shape[1])
        name = "StratifiedKFold" if groups is None else "StratifiedGroupKFold"
        _iterate(name, {"shuffle": True}, (classes, classes, groups), sklearn)

    ours = _native_folds(len(dense), stratify=Y, balance="labels", groups=groups)
    return _versus(f"balance=labels, {detail}", ours, by_combination)


def _native_cases(n_rows, rng):
    ids, amounts = rng.permutation(n_rows), rng.lognormal(size=n_rows)
    yield _by_key("int64", ids)
    yield _by_key("int32", ids.astype(np.int32))
    yield _by_key("float64", amounts)
    yield _by_key("dates", ids.astype("M8[ms]"))
    yield _by_key("polars strings", "user " + pl.Series(ids).cast(pl.String))
    yield _by_key("polars emails", pl.Series(ids).cast(pl.String) + "@mail.example.com")
    yield _by_time("numbers", amounts)
    yield _by_time("in order", np.arange(n_rows))
    yield _by_day("days, with a gap", (ids % 90).astype("M8[D]"), gap=np.timedelta64(2, "D"))
    yield _by_quantile("distinct", amounts)
    yield _by_quantile("mostly zero", np.where(amounts < 3, 0, amounts))
    if n_rows > 1_000_000:
        return
    groups, Y = ids % 50, rng.random((n_rows, 8)) < 0.3 / np.arange(1, 9)
    yield _by_quantile("50 groups", amounts, groups)
    yield _by_label("dense", Y, Y)
    yield _by_label("CSR", sparse.csr_array(Y), Y)
    yield _by_label("50 groups", Y, Y, groups)
    groups = (n_rows // 2 * rng.random(n_rows) ** 1.5).astype(int)
    yield _versus(
        "split, skewed groups",
        lambda: fw.split(ids, sizes=(0.8, 0.2), groups=groups),
        lambda: [
            ids[rows]
            for rows in next(sklearn.model_selection.GroupShuffleSplit().split(ids, groups=groups))
        ],
    )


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
    if n_rows <= 100_000:
        yield _splitter("GroupKFold", "thousands of folds", X, None, groups, n_splits=n_rows // 10)
    if n_rows <= 1_000_000:
        yield _splitter("StratifiedGroupKFold", "50 groups", X, y, groups % 50)
        yield _holdout("stratified by two columns", X, stratify=np.c_[y, groups % 2])

    for detail, data, floor in _containers(n_rows, rng):
        yield _holdout(detail, data, floor)
        if detail in ("C order", "F order", "vector"):
            yield _holdout(f"in order, {detail}", data, shuffle=False)

    yield from _native_cases(n_rows, rng)
