"""Confusion matrices and the scores that come from them."""

from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import sklearn.metrics
from numpy.testing import assert_allclose
from samples import label_pairs, words_for
from workload import LIMIT, OURS, SCIKIT_LEARN, Workload, peer, read_limit

import foldwise as fw
import foldwise.metrics

BLOCK = 1 << 16


def blocked_bincount(truth, pred):
    width = int(max(truth.max(), pred.max())) + 1
    step = max(BLOCK, 4 * width**2)
    counts = np.zeros(width**2, np.int64)
    for start in range(0, len(truth), step):
        cells = truth[start : start + step] * np.intp(width) + pred[start : start + step]
        counts += np.bincount(cells, minlength=width**2)
    return counts.reshape(width, width)


def three_counts(truth, pred):
    true, predicted, both = map(np.count_nonzero, (truth, pred, truth & pred))
    return [[len(truth) - true - predicted + both, predicted - both], [true - both, both]]


def unique_then_bincount(truth, pred):
    classes = np.union1d(truth, pred)
    return blocked_bincount(classes.searchsorted(truth), classes.searchsorted(pred))


def macro_f1(table):
    return np.mean(2 * table.diagonal() / (table.sum(axis=0) + table.sum(axis=1)))


def grouped_bincount(groups, truth, pred):
    width = max(truth.max(), pred.max()) + 1
    cells = (groups * width + truth) * width + pred
    return np.bincount(cells, minlength=(groups.max() + 1) * width**2).reshape(-1, width, width)


@cache
def numba_loops():
    import numba

    @numba.njit(parallel=True)
    def table(truth, pred):
        width = int(max(truth.max(), pred.max())) + 1
        n_parts = numba.get_num_threads()
        parts = np.zeros((n_parts, width, width), np.int64)
        for part in numba.prange(n_parts):
            for row in range(part * len(truth) // n_parts, (part + 1) * len(truth) // n_parts):
                parts[part, int(truth[row]), int(pred[row])] += 1
        return parts.sum(axis=0)

    @numba.njit
    def tables(groups, truth, pred):
        width = max(truth.max(), pred.max()) + 1
        counts = np.zeros((groups.max() + 1, width, width), np.int64)
        for row in range(len(truth)):
            counts[groups[row], truth[row], pred[row]] += 1
        return counts

    return table, tables


def numba_table(truth, pred):
    return numba_loops()[0](*(y.view("u1") if y.dtype == bool else y for y in (truth, pred)))


def r_scikit_learn(name, *arguments, **options):
    return getattr(import_module("rsklearn.metrics"), name)(*arguments, **options)


def matrix_row(name, target, make, **others):
    contenders = {
        OURS: foldwise.metrics.confusion_matrix,
        SCIKIT_LEARN: sklearn.metrics.confusion_matrix,
        **peer("r-scikit-learn", "rsklearn", partial(r_scikit_learn, "confusion_matrix")),
    }
    return Workload(f"confusion_matrix, {name}", target, make, contenders | others)


def large_matrix_row(dtype, n_classes, target, numpy=blocked_bincount):
    return matrix_row(
        f"10M {dtype}, {n_classes:,} classes",
        target,
        partial(label_pairs, 10**7, n_classes, dtype),
        NumPy=numpy,
        **peer("numba", "numba", numba_table),
        **{LIMIT: read_limit},
    )


def string_row(holder, target, hold, **others):
    def make():
        return tuple(hold(words_for(codes)) for codes in label_pairs(10**6, 10))

    return matrix_row(f"1M strings, {holder}", target, make, **others)


def frame_rows():
    for library in filter(find_spec, ["pandas", "polars"]):
        yield string_row(library, 50, import_module(library).Series)


def f1_row(name, target, make, **others):
    contenders = {
        OURS: partial(foldwise.metrics.f1_score, average="macro"),
        SCIKIT_LEARN: partial(sklearn.metrics.f1_score, average="macro"),
        "NumPy": lambda *pair: macro_f1(blocked_bincount(*pair)),
        **peer("r-scikit-learn", "rsklearn", partial(r_scikit_learn, "f1_score", average="macro")),
    }
    return Workload(f"f1_score, macro, {name}", target, make, contenders | others)


def bootstrap_f1(truth, pred):
    bootstrap = import_module("rapidstats").Bootstrap(1000, seed=0)
    return bootstrap.confusion_matrix(truth, pred).fbeta[::2]


def interval_rows():
    if find_spec("rapidstats"):
        yield Workload(
            "confusion + interval, F1, 1M rows",
            500,
            partial(label_pairs, 10**6, 2, "bool"),
            {
                OURS: lambda *pair: fw.confusion(*pair).interval("f1", label=True, random_state=0),
                "rapidstats": bootstrap_f1,
            },
            baseline="rapidstats",
            agree=partial(assert_allclose, atol=2e-4),
        )


WORKLOADS = [
    large_matrix_row("bool", 2, 1000, three_counts),
    large_matrix_row("int64", 2, 180),
    large_matrix_row("int64", 10, 140),
    large_matrix_row("int32", 1000, 110),
    large_matrix_row("uint8", 20, 80),
    string_row("U dtype", 70, np.asarray, NumPy=unique_then_bincount),
    string_row("objects", 50, lambda words: words.astype(object)),
    *frame_rows(),
    matrix_row("100 rows", 300, partial(label_pairs, 100, 3), NumPy=blocked_bincount),
    f1_row(
        "10M int64, 10 classes",
        190,
        partial(label_pairs, 10**7, 10),
        **peer("numba", "numba", lambda *pair: macro_f1(numba_table(*pair))),
        **{LIMIT: read_limit},
    ),
    f1_row("569 rows", 120, partial(label_pairs, 569, 2)),
    Workload(
        "confusion_by, 1M rows, 100 groups",
        3,
        lambda: (np.random.default_rng(1).integers(0, 100, 10**6), *label_pairs(10**6, 2)),
        {
            OURS: lambda *columns: fw.confusion_by(*columns).counts,
            "NumPy": grouped_bincount,
            **peer("numba", "numba", lambda *columns: numba_loops()[1](*columns)),
            LIMIT: read_limit,
        },
        baseline="NumPy",
    ),
    *interval_rows(),
]
