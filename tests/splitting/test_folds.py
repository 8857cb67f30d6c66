"""`Folds` and `assign_folds`."""

import copy
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from reference import assert_same_value
from sklearn import model_selection as sk
from sklearn.dummy import DummyClassifier

import foldwise as fw

seeds = st.integers(0, 2**32 - 1)


@given(st.integers(21, 300), st.integers(2, 7), st.none() | seeds)
def test_folds_are_those_of_the_splitters(n_rows, n_folds, seed):
    y, params = np.arange(n_rows)[::-1] % 3, {"shuffle": seed is not None, "random_state": seed}
    for stratify, splitter in (None, sk.KFold), (y, sk.StratifiedKFold):
        folds = fw.assign_folds(n_rows, n_folds, stratify=stratify, **params)
        assert_same_value(list(folds), list(splitter(n_folds, **params).split(y, y)))


@given(st.lists(st.integers(1, 60), min_size=6, max_size=60), st.integers(2, 6), seeds)
def test_groups_stay_whole_and_rows_balanced(sizes, n_folds, seed):
    groups = np.arange(len(sizes)).repeat(sizes)
    ids = fw.assign_folds(len(groups), n_folds, groups=groups, random_state=seed).ids
    assert len(set(zip(groups, ids, strict=True))) == len(sizes)
    fold_sizes = np.bincount(ids, minlength=n_folds)
    assert fold_sizes.min() > 0
    assert np.ptp(fold_sizes) <= max(sizes)


def test_groups_of_distinct_sizes_are_still_shuffled():
    groups = np.arange(60).repeat(np.arange(1, 61))
    partitions = set()
    for seed in range(5):
        folds = fw.assign_folds(len(groups), groups=groups, random_state=seed)
        assert np.ptp(np.bincount(folds.ids)) <= 5
        partitions.add(frozenset(test.tobytes() for _, test in folds))
    assert len(partitions) == 5


@pytest.mark.parametrize("pure_groups", [False, True])
def test_groups_and_classes_are_balanced_together(pure_groups):
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 500, 10_000)
    y = rng.choice(3, 10_000, p=[0.8, 0.15, 0.05])
    y = y[groups] if pure_groups else y
    ids = fw.assign_folds(len(y), stratify=y, groups=groups, random_state=0).ids
    assert len(set(zip(groups, ids, strict=True))) == 500
    table = np.array([np.bincount(y[ids == fold]) for fold in range(5)])
    assert np.ptp(table, axis=0).max() <= 25


@pytest.mark.parametrize("n_rare", [5, 7, 10])
def test_a_rare_class_reaches_every_fold_and_part(n_rare):
    groups = np.arange(40).repeat(np.arange(20, 60))
    y = np.isin(np.arange(len(groups)), groups.searchsorted(np.arange(n_rare) * (40 // n_rare)))
    for seed in range(30):
        options = {"stratify": y, "groups": groups, "random_state": seed}
        assert np.ptp(np.bincount(fw.assign_folds(len(y), **options).ids, y)) <= 1
        assert all(part.any() for part in fw.split(y, **options))


def test_each_of_many_classes_gives_one_of_its_groups_to_each_fold():
    groups = np.arange(500).repeat(np.random.default_rng(0).integers(5, 20, 500))
    ids = fw.assign_folds(len(groups), stratify=groups // 5, groups=groups, random_state=0).ids
    assert np.bincount(groups // 5 * 5 + ids, minlength=500).all()
    assert np.ptp(np.bincount(ids)) <= 20


def test_many_classes_and_groups_need_no_table_of_both():
    groups = np.arange(500_000) // 5
    y = np.arange(500_000) % 100_000
    ids = fw.assign_folds(len(y), stratify=y, random_state=0).ids
    assert_array_equal(np.bincount(y * 5 + ids), 1)
    ids = fw.assign_folds(len(y), stratify=y, groups=groups, random_state=0).ids
    assert np.ptp(np.bincount(ids)) <= 50


def test_same_folds_on_any_number_of_threads_and_from_concurrent_callers():
    y = np.arange(1_100_000) % 2

    def results(n_threads):
        with fw.threads(n_threads):
            folds = fw.assign_folds(len(y), stratify=y, random_state=1)
            return folds.ids, *folds[2], *fw.split(np.arange(len(y)), random_state=1)

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(results, [1, 2, 7])
    for other in others:
        assert_same_value(other, first)


@pytest.mark.parametrize(("n_folds", "itemsize"), [(256, 1), (257, 4)])
def test_memory_kept_per_row(n_folds, itemsize):
    fw.assign_folds(10)
    tracemalloc.start()
    folds = fw.assign_folds(200_000, n_folds)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert folds.ids.itemsize == itemsize
    assert kept < 200_000 * itemsize + 10_000


def test_folds_are_an_immutable_value():
    given_ids = np.array([0, 1, 1, 0, 2], np.uint8)
    folds = fw.Folds(given_ids, 3)
    given_ids[0] = 2
    assert repr(folds) == "Folds([0, 1, 1, 0, 2], n_folds=3)"
    assert folds != fw.Folds(given_ids, 3)
    assert b"_folds" not in pickle.dumps(folds)
    for twin in folds, pickle.loads(pickle.dumps(folds)), copy.deepcopy(folds):
        assert twin == folds
        assert hash(twin) == hash(folds)
        with pytest.raises(ValueError, match="WRITEABLE"):
            twin.ids.flags.writeable = True
    with pytest.raises(AttributeError):
        folds.ids = given_ids


def test_indexing():
    folds = fw.Folds([0, 1, 1, 0, 2], 3)
    assert len(folds) == folds.get_n_splits() == 3
    assert_same_value(folds[-2], (np.array([0, 3, 4]), np.array([1, 2])))
    with pytest.raises(IndexError, match="no fold 3"):
        folds[3]
    with pytest.raises(TypeError):
        folds[:2]


def test_folds_serve_as_cv_for_data_of_their_length():
    X, y, folds = np.zeros((6, 1)), [0, 0, 0, 0, 0, 1], fw.Folds([0, 1, 2] * 2, 3)
    assert sk.cross_val_score(DummyClassifier(), X, y, cv=folds).tolist() == [1, 1, 0.5]
    assert sk.GridSearchCV(DummyClassifier(), {}, cv=folds).fit(X, y).n_splits_ == 3
    with pytest.raises(ValueError, match="X has 5 rows, but these folds were made for 6"):
        folds.split(X[:5])


@pytest.mark.parametrize(
    ("ids", "n_folds", "error", "message"),
    [
        ([0, 1, 256], 2, ValueError, "got 256 at row 2"),
        ([0, -1, 1], 2, ValueError, "got -1 at row 1"),
        ([0, 2, 2], 3, ValueError, "no row to fold 1"),
        ([0, 0], 1, ValueError, "n_folds must be at least 2"),
        ([], 2, ValueError, "too few"),
        ([[0, 1], [1, 0]], 2, ValueError, "one fold per row"),
        ([0.0, 1.0], 2, TypeError, "must be integers"),
    ],
)
def test_bad_ids_are_refused(ids, n_folds, error, message):
    with pytest.raises(error, match=message):
        fw.Folds(ids, n_folds)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_folds": 5}, "n_folds=5 greater than the number of samples: 4"),
        ({"stratify": [0, 1]}, "stratify has 2 rows, but n_rows is 4"),
        ({"stratify": [0, 1, np.nan, 1]}, "stratify contains NaN .* at row 2"),
        ({"stratify": [0, 1, 2, 3]}, "number of members in each class"),
        ({"groups": [7, 7, 7, 7]}, "number of groups: 1"),
        ({"groups": ["a", "b", None, "a"]}, "groups contains NaN .* at row 2"),
        ({"shuffle": False}, "no effect"),
    ],
)
def test_bad_assignments_are_refused_before_any_draw(params, message):
    rng = np.random.RandomState(0)
    with pytest.raises(ValueError, match=message):
        fw.assign_folds(4, **{"n_folds": 2, **params}, random_state=rng)
    assert rng.random() == np.random.RandomState(0).random()


def test_split_refuses_groups_that_the_folds_cut():
    folds = fw.Folds([0, 1, 1, 0, 2], 3)
    assert len(list(folds.split(groups=list("abbcd")))) == 3
    with pytest.raises(ValueError, match="the group c in several folds"):
        folds.split(groups=list("abbcc"))


def test_several_columns_can_be_the_classes():
    strata = np.c_[np.arange(40) % 2, np.arange(40) // 20]
    for stratify in strata, strata.tolist(), strata.astype(str):
        ids = fw.assign_folds(40, stratify=stratify, random_state=0).ids
        assert_array_equal(np.bincount(strata @ [5, 10] + ids), 2)


def test_thousands_of_group_folds_are_those_of_a_plain_greedy_loop():
    sizes = np.random.default_rng(0).integers(1, 9, 9000)
    loads, expected = np.zeros(3000), np.empty(len(sizes), int)
    for group in sizes.argsort(kind="stable")[::-1]:
        expected[group] = loads.argmin()
        loads[expected[group]] += sizes[group]
    groups = np.arange(len(sizes)).repeat(sizes)
    ids = fw.assign_folds(len(groups), 3000, groups=groups, shuffle=False).ids
    assert_array_equal(ids, expected[groups])
