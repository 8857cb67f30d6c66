"""Seeded simulations, on small and skewed populations, that no row or group is favoured."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import foldwise as fw

N_SEEDS = 600
SHARES = np.array([0.7, 0.15, 0.15])
RNG = np.random.default_rng(0)
SIZES = {
    "one larger": np.array([40] + [10] * 96),
    "similar": 100 + np.arange(19),
    "zipf": 200 // np.arange(5, 105),
    "lognormal": np.ceil(RNG.lognormal(2.5, 0.7, 60)).astype(int),
}
LABELS = RNG.random((60, 8)) < 0.5 / np.arange(1, 9) ** 1.3
AMOUNTS = RNG.lognormal(size=60).round(1)


def part_rates(n_rows, **params):
    """How often each row lands in each part."""
    landed = np.zeros((n_rows, 3))
    for seed in range(N_SEEDS):
        for part, rows in enumerate(fw.split(np.arange(n_rows), random_state=seed, **params)):
            landed[rows, part] += 1
    return landed / N_SEEDS


def assert_fair(rates, factor):
    """Each is held out within `factor` of its share, and the two equal parts are alike."""
    held_out = rates[:, 1:].sum(axis=1) / 0.3
    assert 1 / factor < held_out.min() <= held_out.max() < factor
    assert_allclose(rates[:, 1], rates[:, 2], atol=4.5 * (0.3 * factor / N_SEEDS) ** 0.5)


def stratified(kind, groups):
    rng, n_rows = np.random.default_rng(1), len(groups)
    leaning = rng.beta(1, 3, groups.max() + 1)[groups]
    return {
        "plain": {},
        "classes": {"stratify": rng.random(n_rows) < leaning},
        "labels": {"stratify": rng.random((n_rows, 3)) < leaning[:, None], "balance": "labels"},
        "quantiles": {"stratify": leaning + rng.random(n_rows) / 3, "balance": "quantiles"},
    }[kind]


@pytest.mark.parametrize("kind", ["plain", "classes", "labels", "quantiles"])
@pytest.mark.parametrize("name", SIZES)
def test_each_group_lands_in_a_part_about_as_often_as_its_share(name, kind):
    groups = np.arange(len(SIZES[name])).repeat(SIZES[name])
    rates = part_rates(len(groups), groups=groups, **stratified(kind, groups))
    assert_fair(rates, 1.45 if kind == "plain" else 1.7)
    assert_allclose(rates.mean(axis=0), SHARES, atol=0.02)


@pytest.mark.parametrize(("stratify", "balance"), [(LABELS, "labels"), (AMOUNTS, "quantiles")])
def test_each_row_lands_in_a_part_about_as_often_as_its_share(stratify, balance):
    assert_fair(part_rates(60, stratify=stratify, balance=balance), 1.25)


@pytest.mark.parametrize("groups", [None, np.arange(10).repeat([20, 10, 8, 5, 4, 3, 2, 2, 2, 1])])
@pytest.mark.parametrize(("stratify", "balance"), [(LABELS, "labels"), (AMOUNTS, "quantiles")])
def test_each_row_lands_in_each_fold_equally_often(stratify, balance, groups):
    params = {"stratify": stratify[:57], "balance": balance, "groups": groups}
    ids = [fw.assign_folds(57, 4, random_state=seed, **params).ids for seed in range(N_SEEDS)]
    assert_allclose(np.equal.outer(ids, range(4)).mean(axis=0), 0.25, atol=0.075)


@pytest.mark.parametrize("name", ["one larger", "zipf", "lognormal"])
def test_fairness_leaves_the_sizes_close(name):
    groups = np.arange(len(SIZES[name])).repeat(SIZES[name])
    for seed in range(100):
        sizes = [len(part) for part in fw.split(groups, groups=groups, random_state=seed)]
        assert_allclose(np.divide(sizes, len(groups)), SHARES, atol=0.012)


@pytest.mark.parametrize(
    ("sizes", "class_of_group"),
    [
        ([10] * 100, np.arange(100) < 3),
        ([10] * 70, np.arange(70) // 7),
        ([60, 50, 40] + [2] * 400, np.arange(403) < 3),
        (SIZES["lognormal"], np.minimum(np.arange(60) // 3, 3)),
    ],
)
def test_a_class_with_a_group_for_each_part_reaches_them_all(sizes, class_of_group):
    groups = np.arange(len(sizes)).repeat(sizes)
    y = class_of_group[groups]
    for seed in range(50):
        parts = fw.split(y, stratify=y, groups=groups, random_state=seed)
        assert all(set(part) == set(y) for part in parts)
        assert_allclose([len(part) / len(y) for part in parts], SHARES, atol=0.05)


@pytest.mark.filterwarnings("ignore:The groups are too few")
@pytest.mark.parametrize("n_classes", [30, 60])
def test_the_largest_groups_do_not_make_way_for_many_classes(n_classes):
    groups = np.arange(300).repeat((100 / np.arange(1, 301) ** 0.6).astype(int))
    rates = part_rates(len(groups), groups=groups, stratify=groups % n_classes)
    assert_fair(rates[groups < 8], 1.7)


@pytest.mark.parametrize("rare_sizes", [[5, 5], [200, 200, 200]], ids=["too few", "too large"])
def test_a_class_that_cannot_reach_every_part_is_named(rare_sizes):
    groups = np.arange(len(rare_sizes) + 80).repeat(rare_sizes + [5] * 80)
    y = np.where(groups < len(rare_sizes), "rare", "usual")
    with pytest.warns(UserWarning, match=r": class rare is missing from parts \[[0-2 ]+\]\.$"):
        parts = fw.split(y, stratify=y, groups=groups, random_state=0)
    assert_allclose([len(part) / len(y) for part in parts], SHARES, atol=0.02)
