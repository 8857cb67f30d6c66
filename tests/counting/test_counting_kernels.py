"""The kernels refuse what they cannot read, and never follow a bad index."""

import numpy as np
import pytest
from awkward import unaligned
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from foldwise._kernels import (
    _counting,
    _dictionaries,
    _encoding,
    _formulas,
    _multilabel,
    _winners,
)

KEYS = np.arange(4)
NUMBERS = st.sampled_from("i1 i2 i4 i8 u1 u2 u4 u8 f4 f8".split()).flatmap(  # noqa: SIM905
    lambda dtype: npst.arrays(dtype, st.integers(1, 40))
)


@given(NUMBERS, st.integers(-300, 300), st.integers(1, 600))
def test_a_key_is_counted_only_if_it_is_in_range(keys, base, width):
    counts = np.zeros(width, np.int64)
    is_valid = all(key in range(base, base + width) for key in keys.tolist())
    if not is_valid:
        with pytest.raises(IndexError, match="outside"):
            _encoding.tally(keys, base, counts)
    else:
        _encoding.tally(keys, base, counts)
        assert counts.tolist() == np.bincount(keys.astype(int) - base, minlength=width).tolist()


@given(st.integers(1, 20).flatmap(lambda size: npst.arrays(f"S{size}", st.integers(0, 200))))
def test_factorize(items):
    codes = np.empty(len(items), np.int32)
    words = items[_dictionaries.factorize(items, codes)]
    assert words.tolist() == list(dict.fromkeys(items.tolist()))
    assert words[codes].tolist() == items.tolist()


@pytest.mark.parametrize("dtype", ["i4", "i8", "S11", "U9"])
def test_factorize_while_the_table_grows(dtype):
    items = np.random.default_rng(0).integers(0, 40_000, 60_000).astype(dtype)
    expected, codes = list(dict.fromkeys(items.tolist())), np.empty(len(items), np.int32)
    assert items[_dictionaries.factorize(items, codes)].tolist() == expected
    words, positions = _dictionaries.factorize_objects(items.astype(object))
    assert words == expected
    assert [words[code] for code in codes] == items.tolist()
    assert np.array_equal(positions, codes)


def test_objects_that_share_a_hash_stay_apart():
    items = np.array([-1, -2, 0, "", -1.0, 2**61 - 1, False, -2] * 50, object)
    words, positions = _dictionaries.factorize_objects(items)
    assert words == [-1, -2, 0, "", 2**61 - 1]
    assert positions.tolist() == [0, 1, 2, 3, 0, 4, 2, 1] * 50


@pytest.mark.parametrize(
    "keys",
    [KEYS[::-1], unaligned(KEYS), KEYS.astype(">i8"), KEYS.astype("f2"), KEYS.astype(object)],
)
def test_unreadable_arrays(keys):
    table = np.zeros((1, 4, 4), np.int64)
    for call in (
        lambda: _counting.add_pairs(table, None, keys, KEYS, 0, None, None, 0, False),
        lambda: _encoding.tally(keys, 0, table),
        lambda: _encoding.bounds(keys),
    ):
        with pytest.raises((TypeError, ValueError), match="kernel"):
            call()
    assert _counting.count_short_vectors(keys, KEYS) is None


def test_bad_shapes_and_indices():
    table, lists = np.zeros((1, 4, 4), np.int64), (np.array([0, 1]), np.array([4], np.int32))
    for call in (
        lambda: _counting.add_pairs(table, None, KEYS, KEYS[:3], 0, None, None, 0, False),
        lambda: _counting.add_pairs(table, None, KEYS, KEYS, 0, KEYS, None, 0, False),
        lambda: _counting.add_pairs(table[0], None, KEYS, KEYS, 0, None, None, 0, False),
        lambda: _multilabel.add_outcomes(lists, lists, None, table[0]),
        lambda: _multilabel.row_outcomes(lists, lists, 4),
        lambda: _winners.find(table[0], 1, np.empty(4, "u1"), False),
        lambda: _winners.find(table[0], -1, np.empty(4, "u1"), False),
        lambda: _winners.find(np.zeros((4, 257)), 0, np.empty(4, "u1"), False),
        lambda: _winners.find(KEYS, 0, np.empty(1, "u1"), False),
        lambda: _winners.find(table.astype(">f8"), 0, np.empty(4, "u1"), False),
        lambda: _encoding.recode(KEYS, 0, np.zeros(3, "i4"), np.empty(4, "u1")),
        lambda: _formulas.outcomes_of(np.zeros((2, 3))),
        lambda: _formulas.mcc(np.zeros((3, 3))),
    ):
        with pytest.raises((TypeError, ValueError, IndexError), match=r"kernel|outside"):
            call()
    assert not _counting.add_pairs(table, None, KEYS, KEYS, 0, None, KEYS, 0, False)


@pytest.mark.parametrize("dtype", ["u1", "i1", "i8"])
@pytest.mark.parametrize("width", [3, 60, 210])
@pytest.mark.parametrize("run", [1, 9, 50, 3000])
def test_runs_count_as_their_rows_do(run, width, dtype):
    rng, n_rows = np.random.default_rng(0), 50_003
    top = min(width, np.iinfo(dtype).max)
    truth, pred, groups = (
        rng.integers(0, high, n_rows, dtype)[np.cumsum(rng.random(n_rows) < 1 / run) - 1]
        for high in (top, top, 2)
    )
    expected = np.zeros((2, width, width), np.int64)
    np.add.at(expected, (groups, truth, pred), 1)
    by_group, total = np.zeros_like(expected), np.zeros_like(expected[:1])
    assert _counting.add_pairs(by_group, None, truth, pred, 0, None, groups, 0, False)
    assert _counting.add_pairs(total, None, truth, pred, 0, None, None, 0, False)
    assert np.array_equal(by_group, expected)
    assert np.array_equal(total[0], expected.sum(axis=0))
    pred[20_000] = -100 if dtype == "i1" else width
    assert not _counting.add_pairs(total, None, truth, pred, 0, None, None, 0, False)
