"""Awkward input to the splitters, their subclasses, and where they depart from scikit-learn."""

import copy
import inspect
import pickle

import numpy as np
import pytest
from awkward import FORMS
from plain import peak_bytes
from reference import assert_matches, assert_same_value, handed_over
from sklearn import model_selection as sk

from foldwise import model_selection as ms

SPLITTERS = [name for name in ms.__all__ if name[0].isupper()]
CODES = np.random.default_rng(0).permutation(70) % 7


def folds(cv, y=None, groups=None):
    X = np.zeros(len(groups if y is None else y))
    return [test.tolist() for _, test in cv.split(X, y, groups)]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_label_and_group_splits_alike(form):
    seeded = {"n_splits": 2, "random_state": 0}
    by_label = [ms.StratifiedKFold(shuffle=True, **seeded), ms.StratifiedGroupKFold(2)]
    if len(getattr(FORMS[form](CODES), "shape", ())) != 2:  # A column is ordered as text.
        by_label.append(ms.StratifiedShuffleSplit(**seeded))
    by_group = (
        ms.GroupKFold(2),
        ms.GroupKFold(shuffle=True, **seeded),
        ms.GroupShuffleSplit(**seeded),
    )
    for cv in *by_label, *by_group:
        plain, awkward = (
            list(cv.split(CODES, column, column if "Group" in repr(cv) else None))
            for column in (CODES, FORMS[form](CODES))
        )
        assert_same_value(awkward, plain)


@pytest.mark.parametrize("name", ms.__all__)
def test_signatures_stay(name):
    ours, theirs = getattr(ms, name), getattr(sk, name)
    if name in SPLITTERS:
        assert repr(pickle.loads(pickle.dumps(ours()))) == repr(theirs())
        assert str(ours().get_metadata_routing()) == str(theirs().get_metadata_routing())
        ours, theirs = ours.split, theirs.split
    found, expected = (
        [(p.name, p.kind, repr(p.default)) for p in inspect.signature(f).parameters.values()]
        for f in (ours, theirs)
    )
    assert found == expected


ODD_COLUMNS = {
    "none": None,
    "short": [0, 1],
    "fractions": np.arange(12) % 3 / 2,
    "nan": [0, 1, np.nan] * 4,
    "infinity": [0, 1, np.inf] * 4,
    "bytes": np.array([b"a", b"b", b"c"] * 4),
    "not a time": np.array([0, 1, "NaT"] * 4, "M8[D]"),
}


@pytest.mark.parametrize("kind", ODD_COLUMNS)
@pytest.mark.parametrize("name", [name for name in SPLITTERS if "Group" in name])
def test_odd_groups(name, kind):
    def call(library):
        params = {"random_state": 0} if "Shuffle" in name else {}
        return folds(getattr(library, name)(2, **params), [0, 1] * 6, ODD_COLUMNS[kind])

    assert_matches(lambda: call(ms), lambda: call(sk))


@pytest.mark.parametrize("kind", ["none", "short", "fractions", "nan", "infinity", "bytes"])
@pytest.mark.parametrize("name", ["RepeatedStratifiedKFold", "StratifiedShuffleSplit"])
def test_odd_labels(name, kind):
    def call(library):
        params = {"test_size": 0.5} if "Shuffle" in name else {}
        cv = getattr(library, name)(n_splits=2, random_state=0, **params)
        return list(cv.split(np.zeros(12), ODD_COLUMNS[kind]))

    assert_matches(lambda: call(ms), lambda: call(sk))


def test_errors_name_the_cause_and_wait_for_the_first_split():
    for y, message in (
        (np.eye(4), "Got 'multilabel-indicator'"),
        ([0.5] * 4, "Got 'continuous'.* 0.5 at row 0"),
        (["a", "b", None, "a"], "missing value at row 2"),
    ):
        splits = ms.StratifiedKFold(2).split(y, y)
        with pytest.raises(ValueError, match=message):
            next(splits)
    with pytest.raises(ValueError, match="missing value at row 1"):
        folds(ms.StratifiedGroupKFold(2), [0] * 3, ["a", None, "b"])
    with pytest.raises(ValueError, match="groups should be a 1d array"):
        folds(ms.GroupKFold(2, shuffle=True), groups=np.eye(4))


@pytest.mark.parametrize("name", [name for name in SPLITTERS if "Group" not in name])
def test_unused_groups_warn_at_once(name):
    with pytest.warns(UserWarning, match=f"The groups parameter is ignored by {name}"):
        getattr(ms, name)().split(CODES, CODES, CODES)


def test_rows_without_a_date_are_one_shuffled_group():
    groups = np.array([3, "NaT", 5, "NaT"], "M8[s]")
    assert sorted(folds(ms.GroupKFold(3, shuffle=True), groups=groups)) == [[0], [1, 3], [2]]


def test_fractions_that_sum_to_one_use_every_row():
    for n_rows in 100, 300, 90, 110:
        for percent in range(10, 100, 1 if n_rows % 100 == 0 else 10):
            sizes = {"train_size": (100 - percent) / 100, "test_size": percent / 100}
            train, test = ms.train_test_split(range(n_rows), **sizes)
            assert (len(train) + len(test), len(test)) == (n_rows, n_rows * percent // 100)


def test_numpy_false_does_not_shuffle():
    assert ms.train_test_split(range(8), shuffle=np.False_) == [[0, 1, 2, 3, 4, 5], [6, 7]]


def test_strata_that_read_alike_when_joined_stay_apart():
    strata = [["a b", "c"]] * 10 + [["a", "b c"]] * 10
    for seed in range(10):
        _, test = ms.train_test_split(
            np.arange(20), test_size=10, stratify=strata, random_state=seed
        )
        assert (test < 10).sum() == 5


def test_large_ids_stay_apart_in_a_frame_with_floats():
    ids = 2**60 + np.arange(20) // 10
    strata = pytest.importorskip("pandas").DataFrame({"id": ids, "dose": 0.5})
    for seed in range(10):
        _, test = ms.train_test_split(ids, test_size=10, stratify=strata, random_state=seed)
        assert (test == 2**60).sum() == 5


def test_no_stratified_group_fold_is_empty():
    y, groups = [1, 1, 0, 1, 1, 0, 0, 0, 0, 0, 1, 1], np.arange(5).repeat([1, 4, 3, 3, 1])
    assert [] in folds(sk.StratifiedGroupKFold(5), y, groups)
    assert list(map(len, folds(ms.StratifiedGroupKFold(5), y, groups))) == [1, 3, 1, 3, 4]


def test_stratified_groups_need_no_table_of_groups_by_classes():
    groups = np.arange(10_000)
    splits = ms.StratifiedGroupKFold(2).split(groups, groups % 2500, groups)
    assert peak_bytes(lambda: next(splits)) < 2_000_000


def test_a_subclass_keeps_its_overrides():
    class FirstRow(ms.KFold):
        def _iter_test_indices(self, X, y=None, groups=None):
            yield [0]

    class Fixed(ms.ShuffleSplit):
        def _iter_indices(self, X, y=None, groups=None):
            yield np.array([0]), np.array([1])

    class Renamed(ms.KFold):
        pass

    assert (folds(FirstRow(), CODES), folds(Fixed(), CODES)) == ([[0]], [[1]])
    assert_matches(lambda: folds(Renamed(), CODES), lambda: folds(sk.KFold(), CODES))

    ours, theirs = ms.RepeatedKFold(random_state=0), sk.RepeatedKFold(random_state=0)
    ours.cv = theirs.cv = sk.GroupKFold
    with pytest.warns(UserWarning, match="ignored"):
        assert folds(ours, groups=CODES) == folds(theirs, groups=CODES)


@pytest.mark.parametrize(
    "params", [{"test_size": 1.0}, {"shuffle": 1}, {"random_state": -1}, {"stratify": "y"}]
)
def test_invalid_parameters_get_scikit_learns_error(params):
    with (
        handed_over() as messages,
        pytest.raises(ValueError, match="parameter of train_test_split"),
    ):
        ms.train_test_split(CODES, **params)
    assert len(messages) == 1


class Renamed(ms.KFold):
    pass


@pytest.mark.parametrize("name", [name for name in ms.__all__ if name[0].isupper()])
def test_a_splitter_is_pickled_by_its_public_name(name):
    splitter = getattr(ms, name)(n_splits=3)
    stored = pickle.dumps(splitter)
    assert f"foldwise.model_selection:{name}".encode() in stored
    assert b"model_selection._kfold" not in stored
    assert b"model_selection._holdout" not in stored
    for twin in pickle.loads(stored), copy.copy(splitter), copy.deepcopy(splitter):
        assert (type(twin), vars(twin)) == (type(splitter), vars(splitter))
        assert vars(twin) is not vars(splitter)


def test_a_subclass_is_pickled_as_itself():
    twin = pickle.loads(pickle.dumps(Renamed(3)))
    assert (type(twin), twin.get_n_splits()) == (Renamed, 3)
