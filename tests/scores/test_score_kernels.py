"""The kernels for scores refuse arrays and positions that they could not use safely."""

import numpy as np
import pytest

from foldwise._kernels import _merging, _ordering, _ranking, _tiers
from foldwise._scores.ordering import Layout, order


def pack(**changes):
    arguments = {
        "scores": np.array([1.0, -1.0, 2.0]),
        "is_positive": np.ones(3, bool),
        "words": np.empty(3, np.uint64),
        "upper": 0,
        "lower": 2,
        "n_lower": 1,
    }
    _ranking.pack(**arguments | changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"scores": np.ones(3, np.float16)},
        {"scores": np.ones(3, ">f8")},
        {"scores": np.ones(6)[::2]},
        {"is_positive": np.ones(2, bool)},
        {"words": np.empty(3, np.uint32)},
        {"words": np.frombuffer(bytes(24), np.uint64)},
        {"upper": 2},
        {"upper": -1},
        {"lower": 3},
        {"n_lower": -1},
    ],
)
def test_pack_refuses(changes):
    with pytest.raises((TypeError, ValueError), match="the kernel"):
        pack(**changes)


@pytest.mark.parametrize("changes", [{"n_lower": 0}, {"n_lower": 2, "lower": 1}])
def test_pack_notices_a_wrong_count_below_zero(changes):
    with pytest.raises(ValueError, match="changed while it was read"):
        pack(**changes)


@pytest.mark.parametrize("walk", [_ranking.pairs, _ranking.distinct])
@pytest.mark.parametrize("words", [np.ones(3), np.ones(3, np.uint8), np.ones(6, np.uint64)[::2]])
def test_walks_refuse(walk, words):
    with pytest.raises((TypeError, ValueError), match="the kernel"):
        walk(words)


@pytest.mark.parametrize("n_tiers", [0, 2, 4])
def test_counting_words_stays_within_its_output(n_tiers):
    words, out = np.array([2, 3, 4, 6], np.uint64), np.zeros((3, 6))
    with pytest.raises(ValueError, match="one slot for each"):
        _ranking.count_ties(words, False, *out[:, :n_tiers])
    assert not out[:, n_tiers:].any()


@pytest.mark.parametrize(("last_tag", "n_tiers"), [(3 << 1, 3), (1 << 4, 3), (4, 2), (4, 4)])
def test_counting_tags_checks_each_row_group_and_tier(last_tag, n_tiers):
    tags, out = np.array([0, 2, last_tag], np.uint64), np.zeros((3, 6))
    source = tags, Layout(3, 4, 0), np.array([3.0, 2.0, 1.0]), 3, np.ones(3), None
    with pytest.raises(IndexError, match="the kernel"):
        _ordering.count_ties(*source, *out[:, :n_tiers], 0, np.zeros(1, np.int64), None)
    assert not out[:, n_tiers:].any()


def test_fetch_checks_each_row():
    with pytest.raises(IndexError, match="names no row"):
        _ordering.fetch(np.array([0, 6], np.uint64), Layout(3, 4, 0), np.ones(3), np.ones(2))


@pytest.mark.parametrize(
    "layout", [Layout(0, 1, 0), Layout(2, 1, 0), Layout(1, 64, 0), Layout(1, 1, 64)]
)
def test_a_layout_must_fit_in_a_tag(layout):
    with pytest.raises(ValueError, match="shifts within"):
        _ordering.tag(np.ones(3, np.uint64), layout, 0, None, None)


@pytest.mark.parametrize("offsets", [[], [1, 3], [0, 2], [0, 4, 3], [0, -1, 3]])
def test_offsets_must_ascend_through_the_tiers(offsets):
    edges, ones = np.array(offsets, np.int64), np.ones(3)
    for call in [
        lambda: _tiers.roc_areas(edges, ones, ones, None),
        lambda: _tiers.accumulate(edges, ones, ones),
        lambda: _merging.mark_runs(
            edges, ones, ones, 1, np.ones(1, np.uint8), np.ones(3, np.uint8)
        ),
    ]:
        with pytest.raises(ValueError, match="offsets that ascend"):
            call()


@pytest.mark.parametrize("n_groups", [1, 300])
def test_rows_are_ordered_by_bits_that_do_not_fit_in_a_tag(n_groups):
    rng = np.random.default_rng(0)
    scores = rng.choice([-1e300, -1, 5e-324, 1], 5000) * (1 + rng.integers(0, 50, 5000) * 2.0**-52)
    groups = rng.integers(0, n_groups, 5000)
    rows = order(scores, None, groups, n_groups).rows()
    assert np.array_equal(rows, np.lexsort([-scores, groups]))
