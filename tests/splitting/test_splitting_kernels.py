"""The kernels refuse arrays and indices that would take them out of bounds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from foldwise._kernels import _balancing, _by_key, _groups, _rows, _shuffling, _take


def u8(*values):
    return np.array(values, np.uint8)


def u32(*values):
    return np.array(values, np.uint32)


def i32(*values):
    return np.array(values, np.int32)


def i64(*values):
    return np.array(values, np.int64)


def balancer(labels=(0, 0), lengths=(1, 1)):
    halves = np.full(2, 0.5)
    entries = i64(*lengths), i32(*labels), u32(1, 1)
    return _balancing.Balancer(i64(1, 1), *entries, 1, halves, 2 * halves, 0)


REFUSED = [
    lambda: balancer(lengths=(2, 1)),
    lambda: balancer().refine(),
    lambda: balancer().cover(u32(0, 1)),
    lambda: _by_key.digest_padded(np.array(["a"], ">U1"), np.zeros(1, np.uint64)),
    lambda: _by_key.choose_folds(np.zeros(1, np.uint64), 0, 257, u8(0)),
    lambda: _groups.fill_lightest(i64(1), 0),
    lambda: _shuffling.Draws(0).shuffle(np.zeros(4, np.int16)),
    lambda: _shuffling.Draws(0).shuffle(np.zeros(4, object)),
    lambda: _shuffling.Draws(0).shuffle(np.zeros(4)[::2]),
    lambda: _shuffling.Draws(0).shuffle(np.frombuffer(b"abcd", np.uint8)),
    lambda: _shuffling.Draws(0).shuffle(u8(1, 2), i64(3, -1)),
    lambda: _shuffling.Draws(0).shuffle(u8(1, 2), i64(1)),
    lambda: _shuffling.Draws(0).draw(0, u32(0)),
    lambda: _shuffling.Draws(0).draw(2**32, u32(0)),
    lambda: _shuffling.swap(u8(1, 2), 1, u32(0, 0)),
    lambda: _shuffling.unswap(u8(1, 2), 2, u32(0)),
    lambda: _rows.count(i64(0), 0),
    lambda: _rows.select(u8(0), 256, False, 0, i64(0)),
    lambda: _rows.spread(u8(0), 0),
    lambda: _rows.spread(u8(0), 257),
    lambda: _rows.deal(u8(0, 0), i64(0), u8(0, 0), u8(0)),
    lambda: _take.take(np.zeros(2), u32(0), np.zeros(1, np.float32)),
    lambda: _take.take(np.zeros((2, 2)), u32(0), np.zeros((1, 3))),
    lambda: _take.take(np.zeros((2, 4))[:, ::2], u32(0), np.zeros((1, 2))),
    lambda: _take.take(np.zeros(2, "T"), u32(0), np.zeros(1, "T")),
    lambda: _take.put(np.zeros(1, object), u32(0), np.zeros(1, object)),
    lambda: _groups.ByShares(i64(2), i32(0, 1), 1, 2),
    lambda: _groups.ByShares(i64(3), i32(0, 0), 1, 2),
    lambda: _groups.ByDeviation(i64(1), i32(0), 1, 0),
    lambda: _groups.ByShares(i64(1), i32(0), 1, 2).place(i64(1)),
]

OUT_OF_RANGE = [
    lambda: balancer(labels=(0, 1)),
    lambda: balancer().draw(u32(1, 1)),
    lambda: _balancing.merge_rows(i64(1), i32(0), 1, u32(1), i64(1)),
    lambda: _balancing.merge_rows(i64(1, 0), i32(0), 1, u32(0, 0), i64(1, 1)),
    lambda: _shuffling.swap(u8(1, 2), 1, u32(2)),
    lambda: _shuffling.unswap(u8(1, 2), 1, u32(2)),
    lambda: _rows.select(np.zeros(40, np.uint8), 0, False, 0, np.empty(39, np.int64)),
    lambda: _rows.select(u8(0), 0, False, 0, i64(0, 0)),
    lambda: _rows.arrival_order(i32(-1), i64(0)),
    lambda: _rows.deal(u8(1), i64(0), u8(0), u8(0)),
    lambda: _rows.deal(u8(0), i64(1), u8(0), u8(0)),
    lambda: _rows.sort_rows(i32(-1), i64(0), u32(0)),
    lambda: _rows.sort_rows(u8(0), i64(-1), u32(0)),
    lambda: _take.take(np.zeros(2), u32(2), np.zeros(1)),
    lambda: _take.take_items([1, 2], u32(0, 2)),
]


@pytest.mark.parametrize("call", REFUSED)
def test_bad_arrays_raise(call):
    with pytest.raises((TypeError, ValueError), match="the kernel"):
        call()


@pytest.mark.parametrize("call", OUT_OF_RANGE)
def test_bad_indices_raise(call):
    with pytest.raises(IndexError, match="the kernel"):
        call()


@given(st.integers(0, 5000), st.floats(0, 1), st.sampled_from(["u1", "i4"]), st.booleans())
def test_select_writes_its_rows_and_nothing_past_them(n_rows, density, dtype, outside):
    ids = (np.random.default_rng(n_rows).random(n_rows) < density).astype(dtype)
    expected = np.flatnonzero(ids != outside) + 7
    padded = np.full(len(expected) + 8, -1)
    _rows.select(ids, 1, outside, 7, padded[:-8])
    assert_array_equal(padded, [*expected, *[-1] * 8])
    assert _rows.count(ids, 1) == ids.sum()
