import pickle
import warnings

import numpy as np
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_allclose, assert_array_equal
from reference import assert_matches, handed_over
from scipy import sparse
from sklearn import preprocessing as theirs
from sklearn.utils import estimator_checks

from foldwise import preprocessing as ours
from foldwise.preprocessing import MinMaxScaler, minmax_scale

need = pytest.importorskip
ATTRIBUTES = [
    "scale_",
    "min_",
    "data_min_",
    "data_max_",
    "data_range_",
    "n_samples_seen_",
    "n_features_in_",
]
LIMITS = st.sampled_from([(0, 1), (-1, 1), (-1, 0.3), (2, 10), (1, 1)])
TOLERANCE = {"f2": 0.1, "f4": 1e-4}


def column(values, dtype=None):
    return np.array(values, dtype).reshape(-1, 1)


def scaled(X, **parameters):
    return MinMaxScaler(**parameters).fit_transform(X)


def agree(call, tolerance=1e-12):
    assert_matches(lambda: call(ours), lambda: call(theirs), rtol=tolerance, atol=tolerance)


@st.composite
def tables(draw, dtype, width):
    values = [0, 1, 2, 3, 5, 8] + ([-1.5, np.nan] if "f" in dtype else [])
    shape = (draw(st.integers(1, 12)), width)
    X = draw(hnp.arrays("f8", shape, elements=st.sampled_from(values)))
    return X.astype(dtype, order=draw(st.sampled_from("CF")))


DTYPES = st.sampled_from(["f8", "f4", "f2", ">f4", "i8", "u1", "?", "O"])


@given(st.data(), DTYPES, DTYPES, st.integers(1, 4), LIMITS, st.booleans(), st.booleans())
def test_scaler_matches_scikit_learn(data, fit_dtype, dtype, width, limits, clip, copy):
    train, test = data.draw(tables(fit_dtype, width)), data.draw(tables(dtype, width))

    def use(library):
        scaler = library.MinMaxScaler(limits, clip=clip, copy=copy).fit(train)
        X = test.copy("K")
        out = scaler.transform(X)
        back = scaler.inverse_transform(test.copy())
        return [getattr(scaler, name) for name in ATTRIBUTES], out, back, out is X, out.flags.fnc

    agree(use, max(TOLERANCE.get(name, 1e-12) for name in (fit_dtype, dtype)))


@given(st.lists(DTYPES.flatmap(lambda dtype: tables(dtype, 2)), min_size=1, max_size=4))
def test_partial_fit_matches_scikit_learn(batches):
    def use(library):
        scaler = library.MinMaxScaler()
        for batch in batches:
            scaler.partial_fit(np.nan_to_num(batch))
        return [getattr(scaler, name) for name in ATTRIBUTES]

    agree(use, 2e-3)


@given(st.data(), DTYPES, LIMITS, st.sampled_from([0, 1]), st.booleans(), st.booleans())
def test_minmax_scale_matches_scikit_learn(data, dtype, limits, axis, copy, is_vector):
    table = data.draw(tables(dtype, 3))

    def use(library):
        X = table[:, 0].copy() if is_vector else table.copy()
        return library.minmax_scale(X, limits, axis=axis, copy=copy), X.astype(float)

    agree(use, TOLERANCE.get(dtype, 1e-12))


DATA = {"a": [1, 2, 5], "b": [0.5, 2.5, 1.0]}
INPUTS = {
    "infinity": lambda: [[1.0], [-np.inf]],
    "no rows": lambda: np.empty((0, 2)),
    "no columns": lambda: np.empty((2, 0)),
    "empty list": list,
    "scalar": lambda: np.array(3.0),
    "vector": lambda: [1, 2, 4],
    "cube": lambda: np.ones((2, 2, 2)),
    "ragged": lambda: [[1], [1, 2]],
    "complex": lambda: np.ones((2, 2), complex),
    "matrix": lambda: np.eye(2).view(np.matrix),
    "text": lambda: [["a"], ["b"]],
    "numbers as text": lambda: [["1"], ["2.5"]],
    "None": lambda: [[1], [None], [2]],
    "all NaN": lambda: [[1, np.nan], [2, np.nan]],
    "dates": lambda: column([1, 2, 5], "M8[D]"),
    "float32 rows": lambda: list(np.eye(2, dtype="f4")),
    "NA in a list": lambda: [[1], [need("pandas").NA]],
    "series": lambda: need("pandas").Series([1, 2, 4], dtype="f4"),
    "nullable series": lambda: need("pandas").Series([1, None, 4], dtype="Int64"),
    "pandas": lambda: need("pandas").DataFrame(DATA),
    "pandas float32": lambda: need("pandas").DataFrame(DATA).astype({"a": "i1", "b": "f4"}),
    "pandas Float32": lambda: need("pandas").DataFrame(DATA, dtype="Float32"),
    "pandas without rows": lambda: need("pandas").DataFrame(DATA)[:0],
    "polars float32": lambda: need("polars").DataFrame(DATA).cast(need("polars").Float32),
    "polars series": lambda: need("polars").Series([1, None, 4]),
    "arrow": lambda: need("pyarrow").table(DATA),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_odd_input_is_taken_or_refused_as_by_scikit_learn(kind):
    X = INPUTS[kind]()
    agree(lambda library: library.MinMaxScaler().fit_transform(X), 1e-6)
    for axis in 0, 1:
        agree(lambda library, axis=axis: library.minmax_scale(X, axis=axis), 1e-6)


@pytest.mark.parametrize("dtype", ["f8", "f2", "O"])
@pytest.mark.parametrize("order", "CF")
def test_many_short_rows(order, dtype):
    X = np.random.default_rng(0).integers(0, 9, (30_000, 5)).astype(dtype, order)
    X[25_000] = np.nan
    agree(lambda library: library.minmax_scale(X, axis=1), TOLERANCE.get(dtype, 1e-12))
    X[-1, 0] = np.inf
    with pytest.raises(ValueError, match=r"Column 29999 of X\.T"):
        minmax_scale(X, axis=1)


def test_sparse_input_is_refused():
    agree(lambda library: library.MinMaxScaler().fit(sparse.eye(2)))


@pytest.mark.parametrize(
    "call",
    [
        lambda: MinMaxScaler([0, 1]).fit([[0]]),
        lambda: MinMaxScaler(clip=1).fit([[0]]),
        lambda: minmax_scale([[0]], axis=2),
        lambda: minmax_scale([[0]], copy="no"),
        lambda: minmax_scale(3),
    ],
)
def test_scikit_learn_refuses_invalid_parameters(call):
    with handed_over() as messages, pytest.raises(ValueError, match="parameter of"):
        call()
    assert messages


def test_check_estimator():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sklearn.exceptions.SkipTestWarning)
        estimator_checks.check_estimator(MinMaxScaler())


@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_feature_names_and_set_output(check):
    getattr(estimator_checks, check)("MinMaxScaler", MinMaxScaler())


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("limits", [(0, 1), (-1, 0.3), (0.1, 0.7)])
def test_both_ends_are_exact(limits, dtype):
    out = scaled(np.random.default_rng(1).normal(size=(9, 700)).astype(dtype), feature_range=limits)
    assert {*zip(out.min(0), out.max(0), strict=True)} == {tuple(np.array(limits, dtype))}


@pytest.mark.parametrize(
    ("dtype", "start", "step"),
    [
        ("f4", 2.0**30, 128),
        ("f8", 2.0**52, 1),
        ("i8", 2**63 - 5, 1),
        ("u8", 2**64 - 5, 1),
        ("f8", 0, 2.0**-1074),
        ("f4", 2.0**-30, 2.0**-30),
        ("f2", 0, 2.0**-10),
        ("f8", -(2**1023), 2**1022),
        ("f4", -(2.0**127), 2.0**126),
        ("f2", -60_000, 30_000),
    ],
)
def test_spacing_survives_any_unit_and_offset(dtype, start, step):
    X, scaler = column([start + step * i for i in range(5)], dtype), MinMaxScaler()
    out = scaler.fit_transform(X)
    assert out.ravel().tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert_array_equal(scaler.inverse_transform(out), X.astype(out.dtype))


def test_the_fitted_dtype_does_not_round_later_data():
    X = column([2.0**30, 2.0**30 + 128, 2.0**30 + 512])
    for fitted, later in (X, X.astype("f4")), (X.astype("f4"), X):
        assert MinMaxScaler().fit(fitted).transform(later).ravel().tolist() == [0, 0.25, 1]


@pytest.mark.parametrize("values", [[4, 4], [3e22, 3e22], [1e308, 1e308], [0.6, 0.2 + 0.4]])
def test_constant_columns_go_to_the_lower_end(values):
    scaler = MinMaxScaler((5, 7)).fit(column(values))
    assert_allclose(scaler.transform(column(values)), 5, rtol=1e-15)
    assert scaler.scale_.item() == 2


def test_a_batch_without_values_does_not_erase_a_column():
    scaler = MinMaxScaler()
    with pytest.warns(RuntimeWarning, match="All-NaN slice.*Column 1"):
        scaler.partial_fit([[2, np.nan]])
    scaler.partial_fit([[np.nan, 10], [np.nan, 30]]).partial_fit([[6, np.nan]])
    assert scaler.transform([[3, 20]]).tolist() == [[0.25, 0.5]]
    assert scaler.n_samples_seen_ == 4


def test_batches_and_pickles_keep_integers_exact():
    scaler = pickle.loads(pickle.dumps(MinMaxScaler().partial_fit([[2**60 + 1]])))
    assert scaler.partial_fit([[2**60 + 5]]).transform([[2**60 + 2]]).item() == 0.25
    assert b"foldwise" not in pickle.dumps(vars(scaler))


def test_dates_skip_nat_and_keep_their_unit():
    dates = column(["2024-01-01", "NaT", "2024-01-05", "2024-01-02"], "M8[ns]")
    scaler = MinMaxScaler().fit(dates)
    assert_array_equal(scaler.transform(dates).ravel(), [0, np.nan, 1, 0.25])
    with pytest.raises(ValueError, match=r"fitted on datetime64\[ns\]"):
        scaler.transform(dates.astype("M8[s]"))


@pytest.mark.parametrize("limits", [(0, np.inf), (np.nan, 1), (-np.inf, 0)])
def test_feature_range_must_be_finite(limits):
    with pytest.raises(ValueError, match="feature_range must be finite"):
        scaled([[0], [1]], feature_range=limits)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_copy_false_overwrites_only_the_view(dtype):
    whole = np.array([[1, 7], [5, 7], [2, 7]], dtype)
    X = whole[:, :1]
    assert scaled(X, copy=False) is X
    assert whole.tolist() == [[0, 7], [1, 7], [0.25, 7]]


def test_copy_false_leaves_frames_and_read_only_arrays_alone():
    frame = need("pandas").DataFrame({"a": [2.0, 4.0]})
    frozen = np.broadcast_to(column([2.0, 4.0]), (2, 1))
    for X in frame, frame.reset_index(drop=True), frozen:
        assert scaled(X, copy=False).tolist() == minmax_scale(X, copy=False).tolist() == [[0], [1]]
        minmax_scale(X, axis=1, copy=False)
    assert frame["a"].tolist() == frozen.ravel().tolist() == [2, 4]


@pytest.mark.parametrize("method", ["fit", "partial_fit", "transform", "inverse_transform"])
def test_a_failure_changes_nothing(method):
    scaler, X = MinMaxScaler(copy=False).fit([[0.0], [8.0]]), np.full((2_200_000, 1), 2.0)
    X[-1] = np.inf
    before = pickle.dumps(scaler)
    with pytest.raises(ValueError, match="infinity"):
        getattr(scaler, method)(X)
    assert pickle.dumps(scaler) == before
    assert (X[:-1] == 2).all()


def test_attributes_that_were_set_by_hand_are_used():
    X = np.array([[0.0, 10], [4, 30]])

    def use(library):
        whole, single = library.MinMaxScaler().fit(X), library.MinMaxScaler()
        single.scale_, single.min_ = whole.scale_[1], whole.min_[1]
        whole.scale_[0] = -3
        results = [single.inverse_transform(X), whole.transform(X), whole.inverse_transform(X)]
        whole.data_max_ = np.array([8.0, 50])
        return results, whole.partial_fit(X).transform(X)

    agree(use)


@pytest.mark.parametrize(("fitted", "given"), [(1, 3), (2, 3), (2, 1)])
@pytest.mark.parametrize("method", ["transform", "inverse_transform", "partial_fit"])
def test_other_widths(method, fitted, given):
    X = np.ones((2, given))
    agree(lambda library: getattr(library.MinMaxScaler().fit(np.eye(2, fitted)), method)(X))


def test_methods_work_on_scikit_learns_instances_and_keep_overrides():
    class Doubling(theirs.MinMaxScaler):
        def partial_fit(self, X, y=None):
            return MinMaxScaler.partial_fit(self, 2 * np.array(X))

    scaler = MinMaxScaler.fit(Doubling(), [[0], [2]])
    assert MinMaxScaler.transform(scaler, [[1]]).item() == scaler.transform([[1]]).item() == 0.25
    scaler = theirs.MinMaxScaler.fit(scaler, [[0], [1]])
    assert MinMaxScaler.transform(scaler, [[1]]).item() == 0.5
