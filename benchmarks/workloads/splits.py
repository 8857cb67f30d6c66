"""Permutations, folds and hold-out sets, with every index produced."""

from functools import partial
from importlib.util import find_spec

import numpy as np
import polars as pl
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as sk
from workload import LIMIT, OURS, SCIKIT_LEARN, Workload, copy_limit, peer

import foldwise as fw
from foldwise import model_selection as ms
from foldwise._threads import for_chunks

N_ROWS, N_FOLDS = 10_000_000, 5
NUMPY = "NumPy"


def rows(n_rows):
    return (np.empty((n_rows, 0)),)


def labelled_rows():
    return *rows(N_ROWS), np.random.default_rng(0).integers(0, 10, N_ROWS)


def grouped_rows():
    groups = np.arange(10_000).repeat(5)
    return *rows(len(groups)), np.random.default_rng(0).integers(0, 3, len(groups)), groups


def last_split(splits):
    """Each split is dropped when the next arrives, as in a cross-validation loop."""
    for split in splits:  # noqa: B007
        pass
    return split


def shuffled_folds(splitter, *data):
    return last_split(splitter(N_FOLDS, shuffle=True, random_state=0).split(*data))


def both(name):
    return {
        OURS: partial(shuffled_folds, getattr(ms, name)),
        SCIKIT_LEARN: partial(shuffled_folds, getattr(sk, name)),
    }


def numpy_splits(ids):
    masks = (ids == fold for fold in range(N_FOLDS))
    return last_split((np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks)


def numpy_ids(X):
    ids = np.empty(len(X), np.uint8)
    order = np.random.RandomState(0).permutation(len(X))
    for fold, members in enumerate(np.array_split(order, N_FOLDS)):
        ids[members] = fold
    return ids


def numpy_stratified(X, y):
    rng, ids, dealt = np.random.RandomState(0), np.empty(len(y), np.uint8), 0
    codes = y.astype(np.uint8)
    by_class = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    for members in sorted(by_class, key=lambda members: members[0]):
        shares = np.bincount(np.arange(dealt, dealt + len(members)) % N_FOLDS)
        ids[members] = rng.permutation(np.arange(N_FOLDS).repeat(shares))
        dealt += len(members)
    return numpy_splits(ids)


def numpy_holdout(X):
    test, train = np.split(np.random.RandomState(0).permutation(len(X)), [len(X) // 4])
    return X.take(train, axis=0), X.take(test, axis=0)


def intelex_holdout(X):
    from sklearnex.model_selection import train_test_split

    return train_test_split(X, random_state=0)


def write_limit(X, *labels):
    """Fill as many new int64 arrays as the folds have indices."""
    for _ in range(N_FOLDS):
        indices = np.empty(len(X), np.int64)
        for_chunks(lambda start, stop, out=indices: out[start:stop].fill(1), len(X), 1 << 20)


def same_arrays(answer, expected):
    for part, expected_part in zip(answer, expected, strict=True):
        assert np.array_equal(part, expected_part)


def same_last_fold(answer, expected):
    test = answer[1] if isinstance(answer, tuple) else np.flatnonzero(answer == N_FOLDS - 1)
    assert_array_equal(test, expected[1])


def label_matrix():
    """About five labels a row, from common to rare."""
    frequencies = 0.3 / np.arange(1, 101) ** 0.5
    return ((np.random.default_rng(0).random((100_000, 100)) < frequencies).astype(np.int64),)


def balanced_tests(balance, y):
    folds = fw.assign_folds(len(y), N_FOLDS, stratify=y, balance=balance, random_state=0)
    return y, [test for _, test in folds]


def iterative_tests(Y):
    from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

    cv = MultilabelStratifiedKFold(N_FOLDS, shuffle=True, random_state=0)
    return Y, [test for _, test in cv.split(Y, Y)]


def binned_tests(y):
    bins = np.quantile(y, np.linspace(0, 1, 101)[1:-1]).searchsorted(y)
    cv = sk.StratifiedKFold(N_FOLDS, shuffle=True, random_state=0)
    return y, [test for _, test in cv.split(y, bins)]


def as_even(measure, answer, expected):
    """The folds differ, so ours must vary no more than the baseline's in what `measure` counts."""
    ours, theirs = (
        np.ptp([measure(y, test) for test in tests], axis=0).mean()
        for y, tests in (answer, expected)
    )
    assert ours <= theirs


def polarbearings_ids(keys):
    from polarbearings import hash_fold

    return pl.DataFrame({"key": keys}).select(hash_fold(0, "key", k=N_FOLDS)).to_series()


def evenly_spread(answer, expected):
    """Each library has a hash of its own."""
    for ids in answer, expected:
        assert_allclose(np.bincount(np.asarray(ids, np.int64)), N_ROWS / N_FOLDS, rtol=0.01)


WORKLOADS = [
    Workload(
        "permutation, 10M",
        4,
        lambda: (N_ROWS,),
        {
            OURS: lambda n: fw.permutation(n, 0),
            "RandomState": lambda n: np.random.RandomState(0).permutation(n),
        },
        baseline="RandomState",
        agree=assert_array_equal,
    ),
    Workload(
        "assign_folds, 10M, ids only",
        20,
        partial(rows, N_ROWS),
        {
            OURS: lambda X: fw.assign_folds(len(X), N_FOLDS, random_state=0).ids,
            SCIKIT_LEARN: partial(shuffled_folds, sk.KFold),
            NUMPY: numpy_ids,
        },
        agree=same_last_fold,
    ),
    Workload(
        "KFold, shuffled, 10M",
        8.5,
        partial(rows, N_ROWS),
        {**both("KFold"), NUMPY: lambda X: numpy_splits(numpy_ids(X)), LIMIT: write_limit},
        agree=same_arrays,
    ),
    Workload(
        "StratifiedKFold, 10M, 10 classes",
        16,
        labelled_rows,
        {**both("StratifiedKFold"), NUMPY: numpy_stratified, LIMIT: write_limit},
        agree=same_arrays,
    ),
    Workload(
        "StratifiedGroupKFold, 10k groups",
        100,
        grouped_rows,
        both("StratifiedGroupKFold"),
        agree=same_arrays,
    ),
    Workload(
        "train_test_split, 1M x 50",
        3,
        lambda: (np.random.default_rng(0).random((1_000_000, 50)),),
        {
            OURS: partial(ms.train_test_split, random_state=0),
            SCIKIT_LEARN: partial(sk.train_test_split, random_state=0),
            NUMPY: numpy_holdout,
            **peer("scikit-learn-intelex", "sklearnex", intelex_holdout),
            LIMIT: copy_limit,
        },
        agree=same_arrays,
    ),
    Workload(
        "KFold, shuffled, 150 rows",
        8,
        partial(rows, 150),
        {**both("KFold"), NUMPY: lambda X: numpy_splits(numpy_ids(X))},
        agree=same_arrays,
    ),
    Workload(
        "balance=quantiles, 1M",
        6,
        lambda: (np.random.default_rng(0).lognormal(size=1_000_000),),
        {OURS: partial(balanced_tests, "quantiles"), SCIKIT_LEARN: binned_tests},
        agree=partial(as_even, lambda y, test: np.sort(y[test]).searchsorted([0.1, 1, 20])),
    ),
    Workload(
        "fold_ids_by_key, 10M int64",
        2,
        lambda: (np.random.default_rng(0).integers(0, 2**62, N_ROWS),),
        {
            OURS: fw.fold_ids_by_key,
            "polars": lambda keys: pl.Series(keys).hash() % N_FOLDS,
            **peer("polarbearings", "polarbearings", polarbearings_ids),
        },
        baseline="polars",
        agree=evenly_spread,
    ),
]
if find_spec("iterstrat"):
    WORKLOADS.append(
        Workload(
            "balance=labels, 100k x 100",
            50,
            label_matrix,
            {OURS: partial(balanced_tests, "labels"), "iterative-stratification": iterative_tests},
            baseline="iterative-stratification",
            agree=partial(as_even, lambda Y, test: Y[test].sum(axis=0)),
        )
    )
