"""The rank kernel refuses arrays and slots that it could not use safely."""

import numpy as np
import pytest

from foldwise._kernels import _ranking


def pack(**changes):
    arguments = {
        "scores": np.array([1.0, -1.0, 2.0]),
        "is_positive": np.ones(3, bool),
        "weights": None,
        "words": np.empty(3, np.uint64),
        "moved_weights": None,
        "upper": 0,
        "lower": 2,
        "n_lower": 1,
    }
    return _ranking.pack(**arguments | changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"scores": np.ones(3, np.float16)},
        {"scores": np.ones(3, ">f8")},
        {"scores": np.ones(6)[::2]},
        {"is_positive": np.ones(2, bool)},
        {"words": np.empty(3, np.uint32)},
        {"words": np.frombuffer(bytes(24), np.uint64)},
        {"weights": np.ones(3)},
        {"weights": np.ones(3), "moved_weights": np.empty(2)},
        {"upper": 2},
        {"upper": -1},
        {"lower": 3},
        {"n_lower": -1},
    ],
)
def test_pack_refuses(changes):
    with pytest.raises((TypeError, ValueError), match="the kernel"):
        pack(**changes)


def test_pack_reports_a_wrong_count_below_zero():
    assert pack()
    assert not pack(n_lower=0)
    assert not pack(n_lower=2, lower=1)


@pytest.mark.parametrize("walk", [_ranking.pairs, _ranking.distinct])
@pytest.mark.parametrize("words", [np.ones(3), np.ones(3, np.uint8), np.ones(6, np.uint64)[::2]])
def test_walks_refuse(walk, words):
    with pytest.raises((TypeError, ValueError), match="the kernel"):
        walk(words)


@pytest.mark.parametrize("n_thresholds", [0, 2, 3, 4])
def test_accumulate_stays_within_its_output(n_thresholds):
    words, totals = np.array([2, 3, 4, 6], np.uint64), np.zeros((2, 6))
    fps, tps = totals[:, : n_thresholds + 1]
    fits = _ranking.accumulate(words, None, False, np.empty(n_thresholds), fps, tps)
    assert fits == (n_thresholds == 3)
    assert not totals[:, n_thresholds + 1 :].any()


@pytest.mark.parametrize(("rows", "fits"), [([2, 0, 1], True), ([2, 3, 1], False)])
def test_fetch_checks_each_row(rows, fits):
    words, weights = np.arange(3, dtype=np.uint32), np.ones(3)
    tags = np.array(rows, np.uint64)
    assert _ranking.fetch(tags, 2, words, weights, words.copy(), weights.copy()) == fits


@pytest.mark.parametrize(("row_bits", "n_tags"), [(64, 3), (2, 2)])
def test_tag_refuses(row_bits, n_tags):
    with pytest.raises(ValueError, match="the kernel"):
        _ranking.tag(np.ones(3, np.uint64), 0, 0, row_bits, 0, np.empty(n_tags, np.uint64))


@pytest.mark.parametrize(("low", "fits"), [(44, False), (45, True), (100, True), (101, False)])
def test_deal_takes_only_scores_near_the_lowest(low, fits):
    words, weights = np.array([601, 200, 600], np.uint64), np.array([1.0, 2.0, 3.0])
    dealt = np.zeros(3)
    assert _ranking.deal(words, weights, low, words.copy(), dealt) == fits
    assert dealt.tolist() == ([2, 1, 3] if fits else [0, 0, 0])
