"""Min-max and standard scaling: fitting, transforming, and scaling every fold."""

from functools import cache
from importlib import import_module

import numpy as np
from numpy.testing import assert_allclose
from sklearn.preprocessing import MinMaxScaler as TheirScaler
from sklearn.preprocessing import StandardScaler as TheirStandardScaler
from workload import LIMIT, OURS, SCIKIT_LEARN, Workload, copy_limit, peer, read_limit

import foldwise as fw
from foldwise.preprocessing import MinMaxScaler, StandardScaler


def table(n_rows, n_columns, order="C"):
    shape = (n_rows, n_columns) if order == "C" else (n_columns, n_rows)
    X = np.random.default_rng(0).random(shape)
    return X if order == "C" else X.T


@cache
def numba_loops():
    import numba

    @numba.njit(parallel=True)
    def ends(X, n_parts):
        lows = np.full((n_parts, X.shape[1] + 16), np.inf)  # Padded against false sharing.
        highs = -lows
        for part in numba.prange(n_parts):
            for i in range(len(X) * part // n_parts, len(X) * (part + 1) // n_parts):
                for j in range(X.shape[1]):
                    lows[part, j] = min(lows[part, j], X[i, j])
                    highs[part, j] = max(highs[part, j], X[i, j])
        return lows[:, : X.shape[1]], highs[:, : X.shape[1]]

    @numba.njit(parallel=True)
    def scale(X, low, width, out):
        for i in numba.prange(len(X)):
            for j in range(X.shape[1]):
                out[i, j] = (X[i, j] - low[j]) / width[j]
        return out

    return ends, scale, numba.get_num_threads()


def numba_fit(X):
    ends, _, n_threads = numba_loops()
    lows, highs = ends(X, n_threads)
    return lows.min(axis=0), highs.max(axis=0)


def numba_transform(X, scalers):
    scaler = scalers[SCIKIT_LEARN]
    return numba_loops()[1](X, scaler.data_min_, scaler.data_range_, np.empty_like(X))


def numpy_transform(X, scalers):
    out = X - scalers[SCIKIT_LEARN].data_min_
    out /= scalers[SCIKIT_LEARN].data_range_
    return out


@cache
def rsklearn_scaler():
    return import_module("rsklearn.preprocessing").MinMaxScaler


def intelex_fit(X):
    from sklearnex.basic_statistics import BasicStatistics

    found = BasicStatistics(result_options=["min", "max"]).fit(X)
    return found.min_, found.max_


def ends_found_by(scaler_class, X):
    scaler = scaler_class().fit(X)
    return scaler.data_min_, scaler.data_max_


def fit(name, target, *shape):
    is_large = shape[0] > 100
    contenders = {
        OURS: lambda X: ends_found_by(MinMaxScaler, X),
        SCIKIT_LEARN: lambda X: ends_found_by(TheirScaler, X),
        "NumPy": lambda X: (X.min(axis=0), X.max(axis=0)),
        **({LIMIT: read_limit} if is_large else {}),
        **peer("numba", "numba", numba_fit),
        **peer("scikit-learn-intelex", "sklearnex", intelex_fit),
        **peer("r-scikit-learn", "rsklearn", lambda X: ends_found_by(rsklearn_scaler(), X)),
    }
    return Workload(f"MinMaxScaler.fit, {name}", target, lambda: (table(*shape),), contenders)


class FittedScalers(dict):
    """Each library's scaler, fitted on first use, which comes before any timing."""

    def __init__(self, X):
        self.X = X

    def __missing__(self, library):
        scaler_class = {OURS: MinMaxScaler, SCIKIT_LEARN: TheirScaler}.get(library)
        return self.setdefault(library, (scaler_class or rsklearn_scaler())().fit(self.X))


def agree_on_a_sample(answer, expected):
    assert answer.shape == expected.shape
    assert_allclose(answer[::97], expected[::97], atol=1e-12)


def transform(name, target, *shape):
    def make():
        X = table(*shape)
        return X, FittedScalers(X)

    def by(library):
        return lambda X, scalers: scalers[library].transform(X)

    contenders = {
        OURS: by(OURS),
        SCIKIT_LEARN: by(SCIKIT_LEARN),
        "NumPy": numpy_transform,
        **({LIMIT: lambda X, _: copy_limit(X)} if shape[0] > 100 else {}),
        **peer("numba", "numba", numba_transform),
        **peer("r-scikit-learn", "rsklearn", by("r-scikit-learn")),
    }
    name = f"MinMaxScaler.transform, {name}"
    return Workload(name, target, make, contenders, agree=agree_on_a_sample)


def moments_found_by(scaler_class, X):
    scaler = scaler_class().fit(X)
    return scaler.mean_, scaler.var_


def standard_fit(name, target, *shape):
    contenders = {
        OURS: lambda X: moments_found_by(StandardScaler, X),
        SCIKIT_LEARN: lambda X: moments_found_by(TheirStandardScaler, X),
        "NumPy": lambda X: (X.mean(axis=0), X.var(axis=0)),
        **({LIMIT: read_limit} if shape[0] > 100 else {}),
    }
    return Workload(f"StandardScaler.fit, {name}", target, lambda: (table(*shape),), contenders)


def standard_transform(name, target, *shape):
    def make():
        X = table(*shape)
        return X, StandardScaler().fit(X), TheirStandardScaler().fit(X)

    def with_numpy(X, _, theirs):
        out = X - theirs.mean_
        out /= theirs.scale_
        return out

    contenders = {
        OURS: lambda X, ours, _: ours.transform(X),
        SCIKIT_LEARN: lambda X, _, theirs: theirs.transform(X),
        "NumPy": with_numpy,
        **({LIMIT: lambda X, *_: copy_limit(X)} if shape[0] > 100 else {}),
    }
    name = f"StandardScaler.transform, {name}"
    return Workload(name, target, make, contenders, agree=agree_on_a_sample)


def last_rows(pairs):
    """Enough of each fold to compare, without keeping two gigabytes."""
    return [[part[-100:].copy() for part in pair] for pair in pairs]


def scikit_learn_folds(X, folds):
    for train, test in folds:
        scaler = TheirScaler()
        yield scaler.fit_transform(X[train]), scaler.transform(X[test])


def numpy_folds(X, folds):
    for rows in folds:
        parts = [X.take(part, axis=0) for part in rows]
        low, high = parts[0].min(axis=0), parts[0].max(axis=0)
        for part in parts:
            part -= low
            part /= high - low
        yield parts


def folds_limit(X, folds):
    read_limit(X)
    for _ in range(len(folds)):
        copy_limit(X)


WORKLOADS = [
    fit("1M x 50 float64, C order", 8.5, 10**6, 50),
    fit("1M x 50 float64, F order", 4.8, 10**6, 50, "F"),
    fit("10M x 4 float64", 40, 10**7, 4),
    fit("100 x 4", 25, 100, 4),
    transform("1M x 50 float64", 4.3, 10**6, 50),
    transform("100 x 4", 25, 100, 4),
    standard_fit("1M x 50 float64", 15, 10**6, 50),
    standard_fit("100 x 4", 25, 100, 4),
    standard_transform("1M x 50 float64", 4, 10**6, 50),
    standard_transform("100 x 4", 25, 100, 4),
    Workload(
        "scaled_folds, 1M x 50, 5 folds",
        7,
        lambda: (table(10**6, 50), fw.assign_folds(10**6, 5, random_state=0)),
        {
            OURS: lambda X, folds: last_rows(fw.scaled_folds(X, folds)),
            SCIKIT_LEARN: lambda X, folds: last_rows(scikit_learn_folds(X, folds)),
            "NumPy": lambda X, folds: last_rows(numpy_folds(X, folds)),
            LIMIT: folds_limit,
        },
    ),
]
