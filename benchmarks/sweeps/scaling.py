"""The scalers over dtypes, layouts, widths and containers."""

from functools import cache, partial
from importlib.util import find_spec

import numpy as np
import sklearn.preprocessing

import foldwise as fw
import foldwise.preprocessing
from sweeps import Case

FLOOR = 2
MOST_CELLS = 40_000_000
MOST_OBJECTS = 8_000_000


def arrays(values):
    yield "float64", values
    for dtype in "float32", "float16", "int64", "int32", "uint8", "bool", ">f8", "longdouble":
        yield dtype, values.astype(dtype)
    yield "int64 timestamps", values.astype(np.int64) + 17 * 10**17
    yield "F order", np.asfortranarray(values)
    yield "float32, F order", np.asfortranarray(values, np.float32)
    yield "every other column", values.repeat(2, axis=1)[:, ::2]
    yield "all but the last column", values[:, :-1]
    yield "reversed rows", values[::-1]
    yield "one column", values[:, :1].copy()
    yield "10% NaN", np.where(values < 10, np.nan, values)
    yield "sorted", np.sort(values, axis=0)
    if values.size <= MOST_OBJECTS:
        yield "object", values.astype(object)
        yield "lists", values.tolist()


def frames(values):
    plain = {f"x{j}": column.copy() for j, column in enumerate(values.T)}
    mixed = {
        name: column.astype(("f8", "i8", "f4", "u1")[j % 4])
        for j, (name, column) in enumerate(plain.items())
    }
    if find_spec("pandas"):
        import pandas as pd

        yield "pandas", pd.DataFrame(plain)
        yield "pandas, mixed", pd.DataFrame(mixed)
        yield "pandas, nullable", pd.DataFrame(plain).round().astype("Int64").mask(values < 10)
    if find_spec("polars"):
        import polars as pl

        yield "polars", pl.DataFrame(plain)
        yield "polars, mixed", pl.DataFrame(mixed)
        yield "polars, nulls", pl.DataFrame(np.where(values < 10, np.nan, values)).fill_nan(None)
    if find_spec("pyarrow"):
        import pyarrow as pa

        yield "pyarrow", pa.table(plain)


def inputs(n_rows):
    rng = np.random.default_rng(0)
    values = rng.uniform(0, 100, (n_rows, min(8, MOST_CELLS // n_rows)))
    yield from arrays(values)
    yield from frames(values)
    for width in 100, 700, 3000:
        if n_rows * width <= MOST_CELLS:
            wide = rng.uniform(0, 100, (n_rows, width))
            yield f"{width} columns", wide
            yield f"{width} columns, F order", np.asfortranarray(wide)
            if n_rows * width <= MOST_OBJECTS:
                yield from ((f"{width} columns, {name}", X) for name, X in frames(wide))


def cases_for(name, X):
    @cache
    def fitted(library, **parameters):
        return library.preprocessing.MinMaxScaler(**parameters).fit(X)

    span = fw.column_range(X)
    for library in sklearn, fw:
        fitted(library)
    yield Case(
        f"MinMaxScaler.fit, {name}",
        FLOOR,
        lambda library: library.preprocessing.MinMaxScaler().fit(X),
        partial(fw.column_range, X),
    )
    yield Case(
        f"MinMaxScaler.transform, {name}",
        FLOOR,
        lambda library: fitted(library).transform(X),
        partial(span.scale, X),
    )
    if name in ("float64", "float32", "F order", "pandas, mixed"):
        clipped = partial(fitted, feature_range=(-1, 1), clip=True)
        in_place = partial(fitted, copy=False)
        for library in sklearn, fw:
            clipped(library), in_place(library)
        spare = X.copy()
        calls = {
            "MinMaxScaler.inverse_transform": lambda lib: fitted(lib).inverse_transform(X),
            "MinMaxScaler.partial_fit": lambda lib: fitted(lib).partial_fit(X),
            "MinMaxScaler.transform, clipped to (-1, 1)": lambda lib: clipped(lib).transform(X),
            "MinMaxScaler.transform, copy=False": lambda lib: in_place(lib).transform(spare),
            "minmax_scale": lambda lib: lib.preprocessing.minmax_scale(X),
            "minmax_scale, axis=1": lambda lib: lib.preprocessing.minmax_scale(X, axis=1),
        }
        for function, call in calls.items():
            yield Case(f"{function}, {name}", FLOOR, call)


def standard_cases_for(name, X):
    @cache
    def fitted(library):
        return library.preprocessing.StandardScaler().fit(X)

    for library in sklearn, fw:
        fitted(library)
    calls = {
        "fit": lambda lib: lib.preprocessing.StandardScaler().fit(X),
        "transform": lambda lib: fitted(lib).transform(X),
    }
    if name in ("float64", "float32", "F order", "pandas, mixed"):
        weights = np.linspace(1, 2, len(X))
        calls |= {
            "fit, weighted": lambda lib: lib.preprocessing.StandardScaler().fit(X, None, weights),
            "fit_transform": lambda lib: lib.preprocessing.StandardScaler().fit_transform(X),
            "inverse_transform": lambda lib: fitted(lib).inverse_transform(X),
            "partial_fit": lambda lib: fitted(lib).partial_fit(X),
        }
    for method, call in calls.items():
        yield Case(f"StandardScaler.{method}, {name}", FLOOR, call)


def cases(n_rows):
    for name, X in inputs(n_rows):
        yield from cases_for(name, X)
        yield from standard_cases_for(name, X)
