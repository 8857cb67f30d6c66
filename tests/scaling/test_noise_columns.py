"""Rounding noise around zero is not stretched, small units are, and names outrank positions."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import preprocessing as theirs
from sklearn.decomposition import PCA

import foldwise as fw
from foldwise.preprocessing import MinMaxScaler, StandardScaler, minmax_scale

need = pytest.importorskip
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")

FAINT = 2.0**-54
NOISY = np.array([[0, -FAINT], [4, FAINT]])
FLATTENED = [[0, 0], [1, 2 * FAINT]]
STRETCHED = [[0, 0], [1, 1]]


def by_batches(X):
    scaler = MinMaxScaler()
    for row in X:
        scaler.partial_fit([row])
    return scaler.transform(X)


def patched(X):
    with fw.patch():
        return theirs.MinMaxScaler().fit_transform(X)


def on_dask(X):
    array, fwd = need("dask.array").from_array(X, chunks=1), need("foldwise.dask")
    return fwd.scale(array, fwd.column_range(array)).compute(scheduler="sync")


WAYS = {
    "scaler": lambda X: MinMaxScaler().fit_transform(X),
    "batches": by_batches,
    "patched": patched,
    "function": minmax_scale,
    "by row": lambda X: minmax_scale(X.T, axis=1).T,
    "range": lambda X: fw.column_range(X).scale(X),
    "merged": lambda X: (fw.column_range(X[:1]) | fw.column_range(X[1:])).scale(X),
    "known bounds": lambda X: fw.ColumnRange(X[0].tolist(), X[1].tolist(), "float64").scale(X),
    "pickled": lambda X: pickle.loads(pickle.dumps(fw.column_range(X))).scale(X),
    "copied": lambda X: copy.deepcopy(fw.column_range(X)).scale(X),
    "folds": lambda X: next(fw.scaled_folds(np.vstack([X, X]), fw.Folds([0, 0, 1, 1], 2)))[0],
    "dask": on_dask,
}


@pytest.mark.parametrize("way", WAYS)
def test_noise_beside_an_ordinary_column_is_constant(way):
    with pytest.warns(UserWarning, match="Column 1.* rounding noise"):
        assert_array_equal(WAYS[way](NOISY), FLATTENED)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "X",
    [[[0, 0], [4, FAINT]], [[0, -FAINT], [0.0009, FAINT]], [[0, -1e-14], [4, 1e-14]]],
    ids=["never negative", "no ordinary column", "not tiny"],
)
def test_small_units_are_scaled(way, X):
    assert_array_equal(WAYS[way](np.array(X)), STRETCHED)


def test_a_column_is_no_evidence_about_itself_and_a_constant_is_no_surprise():
    assert minmax_scale(np.float16([-0.004, 0, 0.004])).tolist() == [0, 0.5, 1]
    assert_allclose(minmax_scale([[0, -0.3], [4, -0.1 - 0.2]]), [[0, 0], [1, 0]], atol=1e-15)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_null_component_matches_scikit_learn(dtype):
    shares = np.random.default_rng(0).dirichlet([1] * 4, 600).astype(dtype)
    pca = PCA(svd_solver="full").fit(shares[:400])
    seen, new = pca.transform(shares[:400]), pca.transform(shares[400:].round(4))
    with pytest.warns(UserWarning, match="Column 3 of X"):
        scaler = MinMaxScaler().fit(seen)
    reference = theirs.MinMaxScaler().fit(seen)
    assert_allclose(scaler.transform(new), reference.transform(new), atol=1e-6)
    assert_allclose(scaler.inverse_transform(scaler.transform(new)), new, atol=1e-6)
    for name in "scale_", "min_", "data_max_", "data_range_":
        assert_allclose(getattr(scaler, name), getattr(reference, name), rtol=1e-6)


def test_a_later_batch_can_show_that_the_column_is_real():
    with pytest.warns(UserWarning, match="noise"):
        scaler = MinMaxScaler().fit(NOISY)
    assert scaler.partial_fit([[0, 1e-10]]).transform([[4, 1e-10]]).tolist() == [[1, 1]]


def test_the_only_ordinary_row_may_be_in_another_band():
    X = np.tile([-FAINT, FAINT], (100_000, 1))
    assert_array_equal(minmax_scale(X, axis=1)[:, 1], 1)
    X[-1] = 0, 1
    with pytest.warns(UserWarning, match="Column 9 of X.T and 99989 more"):
        assert_array_equal(minmax_scale(X, axis=1)[:-1, 1], 2 * FAINT)


def test_what_the_first_release_stored_scales_as_it_did():
    stored = pickle.loads(Path(__file__).with_name("stretched-0.1.0.pickle").read_bytes())
    for loaded in stored, pickle.loads(pickle.dumps(stored)):
        assert_array_equal(loaded["scaler"].transform(NOISY), STRETCHED)
        assert_array_equal(loaded["scaler"].inverse_transform(STRETCHED), NOISY)
        assert_array_equal(loaded["range"].scale(NOISY), STRETCHED)
        assert_array_equal(loaded["named range"].scale(NOISY), STRETCHED)
    assert stored["range"] != fw.column_range(NOISY)


def frame(names):
    return need("pandas").DataFrame([[0.0, 0.0], [1.0, 100.0]], columns=names)


REORDERED = [
    ([2023, 2024], [2024, 2023]),
    ([0, 1], [1, 0]),
    ([("a", 1), ("a", 2)], [("a", 2), ("a", 1)]),
    (np.array([0, 1], "M8[D]"), np.array([1, 0], "M8[D]")),
    ([2023, 2024], ["2024", "2023"]),
    (["2023", "2024"], [2024, 2023]),
]


@pytest.mark.parametrize(("kept", "given"), [*REORDERED, ([2023, 2024], [2024, 2025])])
def test_a_range_refuses_names_in_other_places(kept, given):
    span, X = pickle.loads(pickle.dumps(fw.column_range(frame(kept)))), frame(given)
    for call in span.scale, span.unscale, lambda X: span | fw.column_range(X):
        with pytest.raises(ValueError, match="same order"):
            call(X)
    assert_array_equal(span.scale(X.to_numpy()), span.scale(frame(kept)))


@pytest.mark.parametrize(
    ("kept", "given"),
    [([1, 2], [0, 1]), (["a", "b"], [0, 1]), ([7, 8], ["7", "8"]), ([7, 8], [3, 4])],
)
def test_names_that_contradict_nothing_go_by_position(kept, given):
    assert_array_equal(fw.column_range(frame(kept)).scale(frame(given)), STRETCHED)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize("kind", [MinMaxScaler, StandardScaler])
@pytest.mark.parametrize(("kept", "given"), REORDERED)
def test_a_scaler_refuses_reordered_names(kind, kept, given):
    scaler = kind().fit(frame(kept))
    for call in scaler.transform, scaler.partial_fit:
        with pytest.raises(ValueError, match="same order"):
            call(frame(given))
    assert scaler.fit(frame(kept).to_numpy()).transform(frame(given)).shape == (2, 2)


def test_a_scaler_follows_a_window_of_years_by_position():
    scaler = MinMaxScaler().fit(frame([2023, 2024]))
    assert_array_equal(scaler.transform(frame([2024, 2025])), STRETCHED)


def test_dask_refuses_reordered_names():
    X, fwd = need("dask.dataframe").from_pandas(frame([2023, 2024]), 2), need("foldwise.dask")
    with pytest.raises(ValueError, match="same order"):
        fwd.scale(X[[2024, 2023]], fwd.column_range(X)).compute(scheduler="sync")
