"""StandardScaler against scikit-learn and, where that loses precision, against exact fractions."""

import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_allclose, assert_array_equal
from reference import SKLEARN, assert_matches, handed_over
from scipy import sparse
from sklearn import preprocessing as theirs
from sklearn.utils import estimator_checks

import foldwise as fw
from foldwise import preprocessing as ours
from foldwise.preprocessing import StandardScaler

need = pytest.importorskip
rng = np.random.default_rng(0)


def agree(call, tolerance=1e-12):
    assert_matches(lambda: call(ours), lambda: call(theirs), rtol=tolerance, atol=tolerance)


def attributes(scaler):
    seen = scaler.n_samples_seen_  # Its dtype differs between versions.
    seen = seen if SKLEARN == (1, 9) else np.float64(seen)
    return scaler.mean_, scaler.var_, scaler.scale_, seen, scaler.n_features_in_


def exact_moments(values, weights):
    pairs = [(Fraction(v), Fraction(w)) for v, w in zip(values, weights, strict=True)]
    total = sum(w for _, w in pairs)
    mean = sum(v * w for v, w in pairs) / total
    return mean, float(sum(w * (v - mean) ** 2 for v, w in pairs) / total)


@given(st.data(), st.sampled_from(["f8", "f4", "i8", "u1", "?"]), st.booleans(), st.booleans())
def test_batches_match_scikit_learn(data, dtype, with_mean, with_std):
    width, is_weighted, batches = data.draw(st.integers(1, 4)), data.draw(st.booleans()), []
    for n_rows in data.draw(st.lists(st.integers(1, 40), min_size=1, max_size=3)):
        values = st.sampled_from([0, 1, 2, 5] + ([-1.5, np.nan] if "f" in dtype else []))
        X = data.draw(hnp.arrays("f8", (n_rows, width), elements=values))
        X[-1] = np.nan_to_num(X[-1])
        weights = data.draw(hnp.arrays("f8", n_rows, elements=st.sampled_from([0.5, 1, 3])))
        order = data.draw(st.sampled_from("CF"))
        batches.append((X.astype(dtype, order), None, weights if is_weighted else None))

    def call(module):
        scaler = module.StandardScaler(with_mean=with_mean, with_std=with_std)
        for batch in batches:
            scaler.partial_fit(*batch)
        X = batches[0][0]
        return attributes(scaler), scaler.transform(X), scaler.inverse_transform(X)

    agree(call, 1e-5 if dtype == "f4" else 1e-12)


@pytest.mark.parametrize("shape", [(70_001, 1), (9000, 3), (2100, 70), (40, 700), (300_000, 5)])
@pytest.mark.parametrize("form", ["C", "F", "strided", "i2", "i8", ">f8", "gaps", "pandas"])
def test_every_layout_matches_numpy(shape, form):
    X, weights = rng.integers(-99, 99, shape).astype(float), rng.random(shape[0])
    if form == "gaps":
        X[rng.random(shape) < 0.3] = np.nan
    forms = {
        "F": lambda: np.asfortranarray(X),
        "strided": lambda: X.repeat(2, axis=1)[:, ::2],
        "pandas": lambda: need("pandas").DataFrame(X).astype({0: "Int64"}),
    }
    given = forms.get(form, lambda: X.astype(form if form[-1].isdigit() else float))()
    for used in None, weights:
        shares = ~np.isnan(X) * (1 if used is None else used[:, None])
        mean = np.average(np.nan_to_num(X), 0, shares)
        scaler = StandardScaler().fit(given, sample_weight=used)
        assert_allclose(scaler.mean_, mean, atol=1e-11)
        assert_allclose(scaler.var_, np.average(np.nan_to_num(X - mean) ** 2, 0, shares), 1e-11)
    assert_allclose(scaler.transform(given), (X - scaler.mean_) / scaler.scale_, atol=1e-14)


HARD = {
    "offset": lambda n: (1e12 + 50 * rng.normal(size=n), np.ones(n)),
    "float32 offset": lambda n: (np.float32(1e9 + 640 * rng.normal(size=n)), np.ones(n)),
    "nanoseconds": lambda n: (17 * 10**17 + rng.integers(0, 100, n), rng.random(n)),
    "trend": lambda n: (1e9 + np.arange(n) ** 2.0, rng.random(n)),
    "outlier first": lambda n: (np.r_[1e9, rng.normal(size=n - 1)], np.ones(n)),
    "weightless sentinel": lambda n: (np.r_[-1e30, rng.random(n - 1)], np.r_[0, rng.random(n - 1)]),
    "tiny weights": lambda n: (rng.random(n), 1e-200 * rng.random(n)),
    "huge weights": lambda n: (5 + rng.random(n), 1e200 * rng.random(n)),
    "cancelling weights": lambda n: (np.arange(n) % 4 // 2, np.r_[1, -1, np.ones(n - 2)]),
}


@pytest.mark.parametrize("n_batches", [1, 7])
@pytest.mark.parametrize("case", HARD)
def test_hard_columns_against_exact_fractions(case, n_batches):
    values, weights = HARD[case](1500)
    scaler = StandardScaler()
    for rows in np.array_split(np.arange(1500), n_batches):
        scaler.partial_fit(values[rows, None], sample_weight=weights[rows])
    mean, variance = exact_moments(values.tolist(), weights.tolist())
    assert_allclose(scaler.var_, variance, rtol=1e-12)
    expected = [float(Fraction(value) - mean) / variance**0.5 for value in values[-9:].tolist()]
    tolerance = 1e-6 if values.dtype == "f4" else 1e-10
    assert_allclose(scaler.transform(values[-9:, None])[:, 0], expected, atol=tolerance)


@pytest.mark.parametrize("value", [0, 0.1, -1e20, 1e300, np.float32(1.7e9), 17 * 10**17 + 1])
def test_a_constant_column_is_only_shifted(value):
    X, weights = np.full((3000, 2), value), rng.random(3000)
    scaler = StandardScaler().partial_fit(X[:7]).partial_fit(X, sample_weight=weights)
    assert scaler.var_.tolist() == [0, 0]
    assert scaler.scale_.tolist() == [1, 1]
    assert_allclose(scaler.transform(X[:1]), 0, atol=1e-12)


def test_rounding_noise_is_constant_but_a_long_columns_real_spread_is_not():
    assert StandardScaler().fit([[0.3], [0.1 + 0.2]]).scale_ == 1
    assert_allclose(StandardScaler().fit(1e12 + np.tile([[-50.0], [50]], (500_000, 1))).scale_, 50)


def test_a_batch_without_values_is_skipped():
    with pytest.warns(RuntimeWarning, match="Column 1 of X has no values"):
        scaler = StandardScaler().partial_fit([[1, np.nan]])
    scaler.partial_fit([[np.nan, 2], [np.nan, 6]]).partial_fit([[3, None]])
    assert (scaler.mean_.tolist(), scaler.var_.tolist()) == ([2, 4], [1, 4])


def test_threads_change_no_bit():
    X, weights = rng.normal(5, size=(700_000, 7)), rng.random(700_000)
    results = set()
    for n_threads in 1, 2, 5:
        with fw.threads(n_threads):
            scaler = StandardScaler().fit(X, sample_weight=weights)
        results.add(scaler.mean_.tobytes() + scaler.var_.tobytes())
    assert len(results) == 1


@pytest.mark.parametrize(
    ("X", "weights", "message"),
    [
        ([[1, 2], [3, np.inf]], None, "infinity.* Column 1"),
        ([[-np.inf, 2], [3, 4]], [0, 1], "infinity.* Column 0"),
        ([[1, 1e200], [3, -1e200]], None, "Column 1 .* variance is too large"),
        ([[1, 2], [3, 4]], [1, np.nan], "sample_weight"),
        ([[1, 2], [3, 4]], [1, 2, 3], "sample_weight"),
        ([[1, 2], [3, 4]], 0, "non-zero"),
    ],
)
def test_a_refusal_changes_nothing(X, weights, message):
    scaler = StandardScaler().fit([[0, 0], [2, 4]])
    before = pickle.dumps(scaler)
    for method in scaler.fit, scaler.partial_fit:
        with pytest.raises(ValueError, match=message):
            method(X, sample_weight=weights)
        assert pickle.dumps(scaler) == before


def test_attributes_set_by_hand_are_used():
    def call(module):
        scaler = module.StandardScaler().fit([[1e12, 1], [1e12 + 0.1, 5], [1e12 + 1, 0]])
        scaler.mean_, scaler.scale_ = np.array([1.0, 2]), np.float32([4, 8])
        single = module.StandardScaler()
        single.mean_, single.scale_ = np.array([3.0]), np.array([2.0])
        X = np.array([[5.0, 6]])
        return scaler.transform(X), scaler.inverse_transform(X), single.inverse_transform(X)

    agree(call)
    with pytest.raises(ValueError, match="has no scale_"):
        StandardScaler(with_std=False).fit([[1]]).set_params(with_std=True).transform([[1]])


def test_copy_false_overwrites_an_array_but_no_frame():
    X = np.array([[0.0], [4]])
    frame, scaler = need("pandas").DataFrame(X.copy()), StandardScaler().fit(X)
    assert scaler.transform(X, copy=False) is X
    assert X.tolist() == scaler.transform(frame, copy=False).tolist() == [[-1], [1]]
    assert frame[0].tolist() == [0, 4]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output(library):
    X = need(library).DataFrame({"a": [0, 4], "b": [1.0, 3.0]})
    result = StandardScaler().set_output(transform=library).fit_transform(X)
    assert (type(result), list(result.columns), list(result["b"])) == (type(X), ["a", "b"], [-1, 1])


def test_sparse_batches_are_handed_over_and_mix_with_dense_ones():
    X = rng.random((20, 3))
    with handed_over() as messages:
        scaler = StandardScaler(with_mean=False).fit(X[:5]).partial_fit(sparse.csr_array(X[5:9]))
        result = scaler.partial_fit(X[9:]).transform(sparse.csr_array(X))
    assert len(messages) == 2
    assert_allclose(result.toarray(), X / X.std(axis=0))


def test_a_sparse_frame_stays_sparse():
    X = need("pandas").get_dummies(list("abab"), sparse=True, dtype=int)
    assert sparse.issparse(StandardScaler(with_mean=False).fit_transform(X))


def test_centring_alone_needs_no_variance():
    assert StandardScaler(with_std=False).fit([[3e200], [-1e200]]).mean_ == pytest.approx(1e200)


def test_pickles_name_the_public_module_or_under_the_patch_none_of_foldwise():
    assert b"foldwise.preprocessing\n" in pickle.dumps(StandardScaler().fit([[0], [4]]), 0)
    with fw.patch():
        scaler = theirs.StandardScaler().fit([[0], [4]])
    assert hasattr(scaler, "_exact_mean")
    script = (
        "import pickle, sys; sys.modules['foldwise'] = None;"
        "print(pickle.load(sys.stdin.buffer).partial_fit([[2]]).mean_)"
    )
    ran = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(scaler), stdout=-1)
    assert ran.stdout.strip() == b"[2.]"


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_estimator_checks():
    # In 1.6, one check gives sparse input to any class but theirs, whatever its tags say.
    estimator_checks.check_estimator(StandardScaler(with_mean=SKLEARN >= (1, 7)))
    estimator_checks.check_set_output_transform("StandardScaler", StandardScaler())


def test_dates_keep_their_unit():
    days = np.array([[0], [4]], "M8[D]")
    scaler = StandardScaler().fit(days)
    assert_array_equal(scaler.transform(days), [[-1], [1]])
    with pytest.raises(ValueError, match="fitted on datetime64"):
        scaler.transform(days.astype("M8[s]"))
