"""Every splitter against scikit-learn's: indices, dtypes, warnings, errors and generator state."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from reference import assert_matches, assert_same_value, needs_sklearn, outcome_of
from sklearn import model_selection as theirs

from foldwise import model_selection as ours

K_FOLDS = ["KFold", "StratifiedKFold", "GroupKFold", "StratifiedGroupKFold"]
REPEATED = ["RepeatedKFold", "RepeatedStratifiedKFold"]
SHUFFLED = ["ShuffleSplit", "StratifiedShuffleSplit", "GroupShuffleSplit"]
# Older versions give other group folds. There, the frozen folds hold ours in place.
LIKE_INSTALLED = [
    "KFold",
    "StratifiedKFold",
    pytest.param("GroupKFold", marks=needs_sklearn(1, 9)),
    pytest.param("StratifiedGroupKFold", marks=needs_sklearn(1, 8)),
]

seeds = st.integers(0, 2**32 - 1)
sizes = st.none() | st.integers(1, 40) | st.sampled_from([0.07, 0.2, 0.29, 1 / 3, 0.5, 0.75])


@st.composite
def data(draw):
    rng = np.random.default_rng(draw(seeds))
    n_rows = draw(st.integers(1, 12) | st.integers(30, 200))

    def column(n_values):
        values = (rng.random(n_rows) ** draw(st.sampled_from([1, 2])) * n_values).astype(int)
        return (values * 7 - 9).astype(draw(st.sampled_from(["i8", "i2", "f4", "U4", "M8[D]"])))

    return np.zeros(n_rows), column(draw(st.integers(1, 11))), column(draw(st.integers(1, 30)))


def run(library, name, X, y, groups, *, seed=None, shared=False, **params):
    """The splits and, from a shared generator, a draw after each that shows its state."""
    random_state = np.random.RandomState(seed) if shared and seed is not None else seed
    cv = getattr(library, name)(random_state=random_state, **params)
    return [
        (*split, random_state.randint(2**30) if random_state is not seed else 0)
        for split in cv.split(X, y, groups if "Group" in name else None)
    ]


def check(*args, **kwargs):
    assert_matches(lambda: run(ours, *args, **kwargs), lambda: run(theirs, *args, **kwargs))


@pytest.mark.parametrize("name", LIKE_INSTALLED)
@given(data(), st.integers(2, 10), st.none() | seeds, st.booleans())
def test_k_folds(name, arrays, n_splits, seed, shared):
    params = {"n_splits": n_splits, "shuffle": seed is not None, "seed": seed, "shared": shared}
    if name == "StratifiedGroupKFold":
        expected = outcome_of(lambda: run(theirs, name, *arrays, **params)).value or []
        assume(all(len(test) for _, test, _ in expected))
    check(name, *arrays, **params)


@pytest.mark.parametrize("name", REPEATED)
@given(data(), st.integers(1, 5), st.integers(1, 3), seeds, st.booleans())
def test_repeated(name, arrays, n_splits, n_repeats, seed, shared):
    check(name, *arrays, n_splits=n_splits, n_repeats=n_repeats, seed=seed, shared=shared)


@pytest.mark.parametrize("name", SHUFFLED)
@given(data(), sizes, sizes, seeds, st.booleans())
def test_shuffle_splits(name, arrays, train_size, test_size, seed, shared):
    params = {"train_size": train_size, "test_size": test_size, "seed": seed, "shared": shared}
    check(name, *arrays, n_splits=2, **params)


@given(data(), sizes, sizes, seeds, st.booleans(), st.booleans())
def test_train_test_split(arrays, train_size, test_size, seed, shuffle, stratified):
    _, y, groups = arrays

    def call(library):
        rng = np.random.RandomState(seed)
        parts = library.train_test_split(
            np.arange(3.0 * len(y)).reshape(-1, 3),
            groups,
            train_size=train_size,
            test_size=test_size,
            random_state=rng,
            shuffle=shuffle,
            stratify=y if stratified else None,
        )
        return parts, rng.randint(2**30)

    assert_matches(lambda: call(ours), lambda: call(theirs))


@pytest.mark.parametrize("dtype", ["i8", "f4", "U3", "O", "?"])
@pytest.mark.parametrize("n_columns", [1, 2, 3])
def test_strata_of_several_columns_sort_as_text(dtype, n_columns):
    y = np.random.default_rng(0).choice([0, 2, 10], (400, n_columns)).astype(dtype)
    for strata in y, np.asfortranarray(y), y.tolist():
        check("StratifiedShuffleSplit", y, strata, None, n_splits=2, test_size=0.3, seed=1)


@pytest.mark.parametrize("name", K_FOLDS[:3] + SHUFFLED)
@pytest.mark.parametrize("shared", [False, True])
def test_input_large_enough_for_threads(name, shared):
    rng = np.random.default_rng(0)
    y, groups = (rng.random(700_001) < 0.1).astype(int), rng.integers(0, 300, 700_001)
    shuffle = {"shuffle": True} if name in K_FOLDS else {}
    check(name, y, y, groups, n_splits=2, seed=5, shared=shared, **shuffle)


@pytest.mark.parametrize("name", K_FOLDS[:3])
@pytest.mark.parametrize("n_splits", [256, 257])
def test_more_folds_and_classes_than_a_byte_holds(name, n_splits):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.r_[np.zeros(300, int), rng.integers(0, 400, 900)])
    check(name, y, y, rng.integers(0, 500, 1200), n_splits=n_splits, shuffle=True, seed=2)


@needs_sklearn(1, 8)
@pytest.mark.parametrize(("n_classes", "n_splits"), [(1, 9), (8, 3), (137, 9), (9000, 2)])
def test_stratified_groups_break_float_ties_alike(n_classes, n_splits):
    if n_classes > 8192:  # An older NumPy adds that many in another order.
        pytest.importorskip("numpy", minversion="2.3")
    y = np.arange(max(3 * n_classes, 500)) % n_classes
    y[:9] = 0
    groups = np.random.default_rng(0).permutation(len(y)) % 60
    check("StratifiedGroupKFold", y, y, groups, n_splits=n_splits, shuffle=True, seed=0)


@pytest.mark.parametrize("name", LIKE_INSTALLED + REPEATED + SHUFFLED)
def test_a_generator_draws_as_a_random_state_over_the_same_bits(name):
    y, groups = np.arange(60) % 3, np.arange(60) // 4 if "Group" in name else None
    params = {"shuffle": True} if name in K_FOLDS else {}
    generator, legacy = np.random.default_rng(3), np.random.RandomState(np.random.PCG64(3))
    cv = getattr(ours, name)(random_state=generator, **params)
    expected = list(getattr(theirs, name)(random_state=legacy, **params).split(y, y, groups))
    assert_same_value(list(cv.split(y, y, groups)), expected)
    assert cv.get_n_splits() == len(expected)
    assert generator.random() == legacy.random()


def test_no_seed_means_the_global_one():
    def draw(library):
        np.random.seed(4)
        return *library.train_test_split(np.arange(30)), np.random.random(1)

    for part, expected in zip(draw(ours), draw(theirs), strict=True):
        assert_array_equal(part, expected)
