import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import foldwise as fw
from foldwise._inputs.seeds import as_generator

BIT_GENERATORS = [np.random.MT19937, np.random.PCG64, np.random.Philox, np.random.SFC64]


@given(st.integers(0, 5000), st.integers(0, 2**32 - 1))
def test_an_integer_seeds_as_random_state_does(n, seed):
    expected = np.random.RandomState(seed).permutation(n)
    assert_array_equal(fw.permutation(n, seed), expected, strict=True)


@pytest.mark.parametrize("n", [0, 1, 2, 625, 2**16, 2**16 + 1, 2**19 + 2])
@pytest.mark.parametrize("bits", BIT_GENERATORS)
@pytest.mark.parametrize("kind", [np.random.RandomState, np.random.Generator])
def test_a_generator_gives_its_own_order_and_ends_alike(n, bits, kind):
    ours, theirs = kind(bits(1)), kind(bits(1))
    for rng in ours, theirs:  # These leave a spare normal and half a word cached.
        rng.standard_normal(), rng.bytes(4)
    assert_array_equal(fw.permutation(n, ours), theirs.permutation(n), strict=True)
    assert (ours.standard_normal(), ours.bytes(12)) == (theirs.standard_normal(), theirs.bytes(12))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((-1,), ValueError, "n must be at least 0"),
        ((2.0,), TypeError, "n must be a whole number"),
        ((2**32,), ValueError, "At most 4,294,967,295 rows"),
        ((3, -1), ValueError, "random_state is -1"),
        ((3, 2**32), ValueError, "Seed must be between"),
        ((3, 1.5), ValueError, "random_state must be"),
    ],
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message):
        fw.permutation(*arguments)


def test_as_generator_takes_every_form_of_seed():
    assert as_generator(np.int8(3)).random() == np.random.default_rng(3).random()
    for rng in np.random.RandomState(0), np.random.default_rng(0):
        assert as_generator(rng).random() != as_generator(rng).random()
    np.random.seed(1)
    first = as_generator(None).random()
    np.random.seed(1)
    assert as_generator(None).random() == first
