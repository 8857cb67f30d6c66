"""`balance="labels"` and `balance="quantiles"`: how even they are, and what they read."""

from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import ks_2samp

import foldwise as fw

seeds = st.integers(0, 2**32 - 1)


def fold_ids(stratify, balance, n_folds=5, random_state=0, **params):
    n_rows = np.shape(stratify)[0]
    params |= {"stratify": stratify, "balance": balance, "random_state": random_state}
    return fw.assign_folds(n_rows, n_folds, **params).ids


def label_counts(Y, ids):
    return np.array([Y[ids == fold].sum(axis=0) for fold in range(ids.max() + 1)])


def label_miss(Y, ids):
    counts = label_counts(Y, ids)
    return np.abs(counts - counts.mean(axis=0)).mean()


def targets():
    rng = np.random.default_rng(0)
    tastes = rng.normal(size=(800, 3)) @ rng.normal(size=(3, 25)) + rng.normal(size=(800, 25))
    return {
        "even": rng.random((1000, 40)) < 0.05,
        "dense": rng.random((600, 15)) < 0.4,
        "skewed": rng.random((1000, 150)) < 0.4 / np.arange(1, 151),
        "correlated": tastes > 2,
        "small": rng.random((53, 5)) < 0.2,
    }


@pytest.mark.parametrize("name", targets())
@pytest.mark.parametrize("n_folds", [2, 5, 10])
def test_labels_are_as_even_as_by_iterative_stratification(name, n_folds):
    peer = pytest.importorskip("iterstrat.ml_stratifiers")
    Y = targets()[name]
    theirs = peer.IterativeStratification(
        Y, np.full(n_folds, 1 / n_folds), np.random.RandomState(0)
    )
    for seed in range(3):
        assert label_miss(Y, fold_ids(Y, "labels", n_folds, seed)) <= label_miss(Y, theirs) + 1e-9


@pytest.mark.parametrize("name", targets())
def test_each_label_is_within_a_row_or_two_of_its_share(name):
    Y = targets()[name]
    ids = fold_ids(Y, "labels")
    assert np.ptp(np.bincount(ids)) <= 1
    assert np.ptp(label_counts(Y, ids), axis=0).max() <= 2
    for part, share in zip(
        fw.split(Y, stratify=Y, balance="labels", random_state=0), [0.7, 0.15, 0.15], strict=True
    ):
        assert abs(len(part) - share * len(Y)) < 1
        assert_allclose(part.sum(axis=0), share * Y.sum(axis=0), atol=2)


def test_rows_that_share_a_rare_label_are_traded_to_even_out_a_common_one():
    Y = np.repeat([[1, 0], [0, 1], [1, 1]], [3000, 60, 40], axis=0)
    for seed in range(20):
        assert not np.ptp(label_counts(Y, fold_ids(Y, "labels", 2, seed)), axis=0).any()


def test_any_form_of_an_indicator_matrix_gives_the_same_folds():
    pd = pytest.importorskip("pandas")
    Y = np.random.default_rng(0).random((6000, 100)) < 0.03
    forms = [Y.astype(">f4"), np.asfortranarray(Y), 2 * Y - 1, pd.DataFrame(Y), sparse.coo_array(Y)]
    for form in forms:
        assert_array_equal(fold_ids(form, "labels"), fold_ids(sparse.csr_matrix(Y), "labels"))


def test_a_huge_sparse_matrix_costs_only_its_set_labels():
    rows = np.arange(200_000)
    Y = sparse.csr_array((np.ones(len(rows)), (rows, rows // 5)), shape=(len(rows), 200_000))
    assert_array_equal(np.bincount(rows // 5 * 5 + fold_ids(Y, "labels")), 1)


@given(st.integers(7, 60), st.floats(0, 1), st.integers(2, 7), st.booleans(), seeds)
def test_every_fold_gets_rows_and_whole_groups(n_groups, density, n_folds, has_labels, seed):
    rng = np.random.default_rng(seed)
    groups = np.arange(n_groups).repeat(rng.zipf(2, n_groups).clip(max=200))
    Y = rng.random((len(groups), 4)) < density
    stratify, balance = (Y, "labels") if has_labels else (Y.sum(axis=1), "quantiles")
    ids = fold_ids(stratify, balance, n_folds, seed, groups=groups)
    assert np.bincount(ids, minlength=n_folds).all()
    assert len(set(zip(groups, ids, strict=True))) == n_groups
    assert np.ptp(np.bincount(fold_ids(stratify, balance, n_folds, seed), minlength=n_folds)) <= 1


def test_labels_are_even_with_groups_too():
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 300, 3000)
    Y = rng.random((3000, 12)) < rng.beta(0.3, 2, (300, 12))[groups]
    ids = fold_ids(Y, "labels", groups=groups)
    blind = fw.assign_folds(len(Y), groups=groups, random_state=0).ids
    assert label_miss(Y, ids) < label_miss(Y, blind) / 8
    assert np.ptp(np.bincount(ids)) <= 10


@given(
    st.lists(st.floats(allow_nan=False) | st.sampled_from([0.0, -0.0, 1, 1 + 2**-52]), min_size=7),
    st.integers(2, 7),
    seeds,
)
def test_below_any_value_the_folds_differ_by_at_most_a_row(values, n_folds, seed):
    ids = fold_ids(values, "quantiles", n_folds, seed)
    for value in values:
        assert np.ptp(np.bincount(ids[np.less_equal(values, value)], minlength=n_folds)) <= 1


def test_quantile_folds_depend_only_on_the_order_of_the_values():
    ranks = np.random.default_rng(0).integers(0, 100, 300)
    forms = [ranks.astype(dtype) for dtype in ["i1", "f2", ">f8", "g", "M8[D]"]]
    forms += [ranks + 2**62, np.exp(ranks), -1 / (1 + ranks), ranks[:, None]]
    forms += [[Decimal(int(rank)) / 10**30 + 1 - 1 + int(rank) for rank in ranks]]
    for form in *forms, [int(rank) + 2**70 for rank in ranks]:
        assert_array_equal(fold_ids(form, "quantiles"), fold_ids(ranks, "quantiles"))


def test_equal_values_are_shuffled_rather_than_dealt_in_row_order():
    ids = fold_ids(np.zeros(2000), "quantiles", 2)
    assert np.mean(ids[::2] == ids[1::2]) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("sizes", [(0.7, 0.15, 0.15), (0.5, 0.5), (0.9, 0.07, 0.03)])
def test_parts_keep_the_spread(sizes):
    values = np.random.default_rng(0).lognormal(size=1000)
    parts = fw.split(values, sizes=sizes, stratify=values, balance="quantiles", random_state=0)
    assert_array_equal(np.sort(np.concatenate(parts)), np.sort(values))
    for part, share in zip(parts, sizes, strict=True):
        assert len(part) == round(1000 * share)
        assert ks_2samp(part, values).statistic * len(part) < 4


@pytest.mark.parametrize("noise", [0, 0.5])
def test_groups_keep_the_spread_far_better_than_chance(noise):
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 400, 4000)
    values = rng.normal(size=400)[groups] + noise * rng.normal(size=4000)

    def distances(**params):
        params |= {"groups": groups, "random_state": 0}
        folds = [values[test] for _, test in fw.assign_folds(len(values), **params)]
        for pieces in folds, fw.split(values, **params):
            yield np.mean([ks_2samp(piece, values).statistic for piece in pieces])

    balanced = distances(stratify=values, balance="quantiles")
    assert all(a < b / 2 for a, b in zip(balanced, distances(), strict=True))


def test_without_shuffling_the_folds_repeat():
    for stratify, balance in (np.eye(9)[:, :2], "labels"), (np.arange(9.0), "quantiles"):
        ids = fold_ids(stratify, balance, 3, None, shuffle=False)
        assert_array_equal(ids, fold_ids(stratify, balance, 3, 0))


@pytest.mark.parametrize(
    ("stratify", "balance", "error", "message"),
    [
        ([0.5, 1, 2, 3], "classes", ValueError, 'balance="quantiles"'),
        (sparse.eye_array(4), "classes", TypeError, 'balance="labels"'),
        ([0, 1, 0, 1], "label", ValueError, "balance must be one of"),
        (None, "labels", ValueError, "needs stratify"),
        ([0, 1, 0, 1], "labels", ValueError, "a column for each label"),
        (np.arange(8).reshape(4, 2), "labels", ValueError, "holds 0 and 1"),
        ([0, 1, np.nan, 1], "quantiles", ValueError, "stratify contains NaN .* at row 2"),
        (np.eye(4), "quantiles", ValueError, "one column"),
        (list("abcd"), "quantiles", TypeError, "must hold numbers"),
    ],
)
def test_refusals(stratify, balance, error, message):
    with pytest.raises(error, match=message):
        fw.assign_folds(4, 2, stratify=stratify, balance=balance)
    with pytest.raises(error, match=message):
        fw.split(range(4), sizes=(2, 2), stratify=stratify, balance=balance)


def test_whole_amounts_as_classes_point_to_quantiles():
    with pytest.raises(ValueError, match='balance="quantiles"'):
        fw.assign_folds(50, stratify=np.arange(50) * 100)
