import copy
import operator
import pickle
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_allclose, assert_array_equal

import foldwise as fw

BIG = 2**62
SHAPES = hnp.array_shapes(min_dims=2, max_dims=2, max_side=9)
FINITE = {"allow_nan": False, "allow_infinity": False}
NUMBERS = st.sampled_from(
    ["i1", "u1", "i2", ">u2", "i4", "u4", "i8", ">i8", "u8", "f2", "f4", "f8"]
)
LIMITS = st.lists(st.floats(**FINITE), min_size=2, max_size=2, unique=True).map(sorted)


@given(hnp.arrays(NUMBERS, SHAPES, elements=FINITE), st.integers(0, 9))
def test_bounds_are_numpys_and_batches_merge(X, cut):
    span = fw.column_range(X)
    assert_array_equal(span.min, X.min(0), strict=True)
    assert_array_equal(span.max, X.max(0), strict=True)
    top, bottom = fw.column_range(X[:cut]), fw.column_range(X[cut:])
    assert top | bottom == bottom | top == span
    assert hash(top | bottom) == hash(span)
    for twin in pickle.loads(pickle.dumps(span)), fw.ColumnRange(span.min, span.max):
        assert twin == span
        assert twin.min.dtype == span.min.dtype


@given(hnp.arrays(NUMBERS, SHAPES, elements=FINITE), LIMITS)
def test_scaling_is_right_to_rounding_and_exact_at_the_ends(X, limits):
    low, high = limits
    out = fw.column_range(X).scale(X, feature_range=limits, dtype="f8")
    assert ((low <= out) & (out <= high)).all()
    noise = 10 * float(np.finfo(X.dtype).eps) if X.dtype.kind == "f" else 0
    for column, results in zip(X.T.tolist(), out.T, strict=True):
        least, most = Fraction(min(column)), Fraction(max(column))
        assert results.min() == low
        if most - least > noise * min(1, max(-least, most)):
            assert results.max() == high
            places = [(Fraction(x) - least) / (most - least) for x in column]
            exact = [float(t * Fraction(high) + (1 - t) * Fraction(low)) for t in places]
            assert_allclose(results, exact, rtol=0, atol=2e-15 * max(-low, high) + 1e-322)


@pytest.mark.parametrize("limits", [(0, 1), (-1, 0.3), (-1e308, 1e308)])
def test_unscale_returns_both_ends_exactly(limits):
    X = np.random.default_rng(0).normal(size=(2, 300)) * np.logspace(-300, 307, 300)
    X[:, :160] = np.abs(X[:, :160])  # Tiny columns with a negative value would count as noise.
    span = fw.column_range(X)
    assert_array_equal(span.unscale(span.scale(X, feature_range=limits), feature_range=limits), X)


def test_html_escapes_names_and_lists_a_wide_range_in_part():
    html = fw.ColumnRange([0] * 40, [7] * 40, names=["<b>", *range(39)])._repr_html_()
    assert "<th>&lt;b&gt;</th><td>0</td><td>7</td>" in html
    assert "and 10 more columns" in html


def test_values_far_outside_the_range_do_not_overflow():
    assert fw.ColumnRange([-1e308], [0]).scale([[1e308]]).item() == 2


@pytest.mark.parametrize("nothing", [np.empty((0, 2)), np.empty((0, 2), "i1"), [[None, np.nan]]])
def test_a_block_without_values_is_the_identity(nothing):
    span = fw.column_range(np.array([[BIG + 1, 3], [BIG + 2, 5]]))
    empty = pickle.loads(pickle.dumps(fw.column_range(nothing)))
    assert np.isnan([empty.min, empty.max]).all()
    assert np.isnan(empty.scale([[1, 2]])).all()
    for both in span | empty, empty | span:
        assert both == span
        assert both.min.tolist() == [BIG + 1, 3]


def test_integers_stay_exact_beside_floats_and_gaps():
    blocks = [[[BIG + 1, 0.5]], [[None, 1.5]], np.array([[BIG + 5, 1]], "u8"), [[BIG + 2, None]]]
    spans = [pickle.loads(pickle.dumps(fw.column_range(block))) for block in blocks]
    assert reduce(operator.or_, spans).scale([[BIG + 2, 1]]).tolist() == [[0.25, 0.5]]


def test_zero_has_one_sign():
    assert not np.signbit(fw.column_range(np.array([[-0.0], [0.0]])).min).any()


def test_clip_keeps_nan():
    out = fw.ColumnRange([0], [4]).scale([[-1], [np.nan], [9]], feature_range=(2, 3), clip=True)
    assert_array_equal(out, [[2], [np.nan], [3]])


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_dtype_chooses_the_result(dtype):
    out = fw.ColumnRange([0], [4]).scale(np.array([[1], [4]]), dtype=dtype)
    assert_array_equal(out, np.array([[0.25], [1]], dtype), strict=True)


@pytest.mark.parametrize(
    "make_out",
    [
        lambda X: X,
        lambda X: X[::-1],
        lambda X: X.T,
        lambda X: np.empty_like(X, "f2"),
        lambda X: np.empty_like(X, ">f8"),
        lambda X: np.empty_like(X, "f4", order="F"),
        lambda X: np.empty((80, 120))[::2, ::-3],
    ],
)
def test_out_receives_the_result_even_if_it_overlaps(make_out):
    X = np.random.default_rng(0).normal(size=(40, 40))
    span, out = fw.column_range(X), make_out(X)
    expected = span.scale(X).astype(out.dtype)
    assert span.scale(X, out=out) is out
    assert_array_equal(out, expected)


@pytest.mark.parametrize("bad", [np.inf, "text"])
def test_a_failure_leaves_out_alone(bad):
    out = np.full((70_000, 1), 7.0)
    with pytest.raises(ValueError, match="Column 0 of X"):
        fw.ColumnRange([0], [1]).scale([[0.5]] * 69_999 + [[bad]], out=out)
    assert (out == 7).all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"out": [[0.0]]}, TypeError, "out must be a NumPy array"),
        ({"out": np.zeros((1, 1), int)}, TypeError, "out must hold"),
        ({"out": np.zeros((2, 1))}, ValueError, "out has shape"),
        ({"out": np.broadcast_to(0.0, (1, 1))}, ValueError, "read-only"),
        ({"out": np.zeros((1, 1)), "dtype": "f4"}, TypeError, "but dtype is"),
        ({"dtype": int}, TypeError, "dtype must be"),
        ({"feature_range": (1, 1)}, ValueError, "smaller than maximum"),
        ({"feature_range": (0, np.inf)}, ValueError, "finite"),
        ({"feature_range": (0, 1, 2)}, ValueError, "two numbers"),
        ({"feature_range": "01"}, TypeError, "two numbers"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        fw.ColumnRange([0], [1]).scale([[0.5]], **options)


def test_widths_must_agree():
    span = fw.ColumnRange([0], [1])
    with pytest.raises(ValueError, match="X has 2 columns, but the range has 1"):
        span.unscale([[0, 1]])
    with pytest.raises(ValueError, match="1 and 2 columns"):
        span | fw.column_range([[0, 1]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([2], [1]), "must not exceed"),
        (([BIG + 1], [BIG]), "must not exceed"),
        (([np.nan], [1]), "NaN alone"),
        (([0], [np.inf]), "infinity"),
        (([0, 0], [1]), "min has 2 columns"),
        ((0, 1), "one value for each column"),
        (([0], [300], "u1"), "cannot hold"),
        (([0], [0.1], "f4"), "cannot hold"),
    ],
)
def test_impossible_bounds_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        fw.ColumnRange(*arguments)


def test_a_range_is_an_immutable_public_value():
    span = fw.column_range(np.array([[1, 2], [3, 4]]))
    assert repr(span) == "ColumnRange(min=[1, 2], max=[3, 4])"
    assert b"_scaling" not in pickle.dumps(span)
    assert copy.deepcopy(span) == span != fw.ColumnRange([1, 2], [3, 5])
    with pytest.raises(AttributeError):
        span.min = 0
    with pytest.raises(ValueError, match="read-only"):
        span.min[0] = 0


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_columns_in_another_order_are_refused(library):
    people = pytest.importorskip(library).DataFrame({"age": [20, 60], "income": [1e4, 9e4]})
    span, swapped = pickle.loads(pickle.dumps(fw.column_range(people))), people[["income", "age"]]
    assert (fw.column_range([[0, 0]]) | span).names == ("age", "income")
    for call in span.scale, span.unscale, lambda X: span | fw.column_range(X):
        with pytest.raises(ValueError, match="column 'income' where the range has 'age'"):
            call(swapped)
    assert span.scale(people).tolist() == span.scale(people.to_numpy()).tolist() == [[0, 0], [1, 1]]


def test_large_integers_beside_floats_are_shown_exactly():
    span = fw.column_range([[2**60 + 1, 0.5], [2**60 + 3, 1]])
    assert (span.min.tolist(), span.max.tolist()) == ([2**60 + 1, 0.5], [2**60 + 3, 1])
    assert fw.ColumnRange(span.min, span.max) == span


def test_masked_rows_in_a_list_and_nulls_among_objects_are_skipped():
    assert fw.column_range(list(np.ma.masked_equal([[1, -9], [2, 3]], -9))).min.tolist() == [1, 3]
    pd = pytest.importorskip("pandas")
    assert fw.column_range(pd.DataFrame({"a": [1.0, pd.NA, 3]})).max.tolist() == [3]
