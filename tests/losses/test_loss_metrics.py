"""The loss metrics against scikit-learn, and against the right value where that is wrong."""

import tracemalloc

import numpy as np
import pytest
import sklearn.metrics
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from reference import assert_matches, needs_sklearn

import foldwise as fw
from foldwise import metrics

need = pytest.importorskip
REGRESSION = ["mean_squared_error", "root_mean_squared_error", "mean_absolute_error", "r2_score"]
BY_CLASS = ["log_loss", "brier_score_loss", "top_k_accuracy_score"]
CLASSES = [[0, 1, 2, 3], [1, 2, 3, 4], [-1, 1, 5, 900], [0.0, 1.0, 2.0, 3.0], list("abcd")]
seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def agree(name, *args, tolerance=1e-12, **kwargs):
    ours, theirs = getattr(metrics, name), getattr(sklearn.metrics, name)
    calls = (lambda: ours(*args, **kwargs)), (lambda: theirs(*args, **kwargs))
    assert_matches(*calls, rtol=tolerance, atol=tolerance)


def one_of(rng, *options):
    return options[rng.integers(len(options))]


@pytest.mark.parametrize("name", REGRESSION)
@given(seeds)
def test_regression_matches(name, rng):
    n_rows, outputs = rng.integers(1, 30), one_of(rng, (), (1,), (3,))
    dtypes = [one_of(rng, "f8", "f4", "i8", "i2") for _ in range(2)]
    y_true, y_pred = (rng.integers(0, 4, (n_rows, *outputs)).astype(dtype) for dtype in dtypes)
    options = ["uniform_average", "raw_values"]
    if outputs == (3,) or name != "root_mean_squared_error":  # There theirs fails inside NumPy.
        options.append([1, 2, 0.5])
    kwargs = {"sample_weight": one_of(rng, None, rng.integers(1, 3, n_rows))}
    if name == "r2_score":
        options += "variance_weighted", None
        kwargs["force_finite"] = one_of(rng, True, False)
    tolerance = 1e-5 if "f4" in dtypes else 1e-12
    agree(name, y_true, y_pred, multioutput=one_of(rng, *options), tolerance=tolerance, **kwargs)


@needs_sklearn(1, 7)
@pytest.mark.parametrize("name", BY_CLASS)
@given(seeds)
def test_classification_matches(name, rng):
    for _ in range(4):
        n_rows, n_classes = rng.integers(1, 25), rng.integers(2, 5)
        classes = np.array(one_of(rng, *CLASSES)[:n_classes])
        y_true = rng.choice(classes[rng.integers(2) * rng.integers(2) :], n_rows)
        scores = rng.multinomial(8, np.ones(n_classes) / n_classes, n_rows) / one_of(rng, 8, 8, 16)
        scores = one_of(rng, scores, scores, scores[:, 1], scores[:, 1:2])
        scores = scores.astype(one_of(rng, "f8", "f4"))
        kwargs = {
            "sample_weight": one_of(rng, None, rng.random(n_rows)),
            "labels": one_of(rng, None, None, classes, classes, classes[::-1], classes[1:]),
        }
        if name == "brier_score_loss":
            kwargs["pos_label"] = one_of(rng, None, y_true[0].item())
            kwargs["scale_by_half"] = one_of(rng, "auto", True, False)
        else:
            kwargs["normalize"] = one_of(rng, True, False)
        if name == "top_k_accuracy_score":
            kwargs["k"], scores = int(rng.integers(1, 4)), scores - one_of(rng, 0, 0.25)
        agree(name, y_true, scores, tolerance=1e-6 if scores.dtype == "f4" else 1e-12, **kwargs)


@needs_sklearn(1, 7)
@pytest.mark.parametrize("name", BY_CLASS[:2])
@pytest.mark.parametrize("weights", [None, [1, 2, 0.5]])
@pytest.mark.parametrize("y_true", [np.eye(3), [[1, 1, 0], [0, 0, 0], [0, 1, 0]], np.eye(3)[:, :2]])
def test_indicator_matrices_match(name, y_true, weights):
    scores = np.array([[0.5, 0.5, 0], [0.1, 0.2, 0.7], [0.3, 0.3, 0.4]])
    agree(name, y_true, scores, sample_weight=weights)


@pytest.mark.parametrize("name", ["log_loss", "top_k_accuracy_score"])
@pytest.mark.parametrize("n_classes", [3, 32, 33, 300])
def test_long_and_wide_tables_match(name, n_classes):
    rng = np.random.default_rng(0)
    scores = rng.dirichlet(np.ones(n_classes), 600_000 // n_classes)
    y_true = np.sort(np.arange(len(scores)) % n_classes)
    agree(name, y_true, scores)
    with pytest.raises(ValueError, match=r"(?i)number of classes|y_true` is binary"):
        getattr(metrics, name)(np.minimum(y_true, n_classes - 2), scores)


@pytest.mark.parametrize("name", REGRESSION + BY_CLASS)
@pytest.mark.parametrize(
    ("y_true", "y_pred"),
    [
        ([], []),
        ([0, 1], [0.5]),
        ([0, 1], [0.5, np.nan]),
        ([0, 1], [0.5, np.inf]),
        ([0, np.nan], [0.5, 0.5]),
        ([0, 1], [0.5, 1j]),
        ([0, 1], ["a", "b"]),
        ([0, 1], np.ones((2, 2, 2))),
    ],
)
def test_bad_input_is_refused(name, y_true, y_pred):
    with pytest.raises(ValueError, match=r"y_true|y_pr|y_score"):
        getattr(metrics, name)(np.array(y_true), np.array(y_pred))


@needs_sklearn(1, 9)
@pytest.mark.parametrize("name", REGRESSION + BY_CLASS)
def test_the_patch_reaches_it(name):
    with fw.patch(), pytest.raises(ValueError, match="NaN or another missing value at row 1"):
        getattr(sklearn.metrics, name)([0, 1], [0.5, np.nan])


def test_float32_r2_is_right_at_a_large_offset():
    rng = np.random.default_rng(0)
    y_true = np.float32(1e6 + rng.normal(size=(600_000, 2)))
    y_pred = np.float32(y_true + rng.normal(size=y_true.shape) / 2)
    expected = 1 - ((y_true - y_pred).astype(float) ** 2).mean(0) / y_true.astype(float).var(0)
    assert_allclose(metrics.r2_score(y_true, y_pred), expected.mean(), rtol=1e-10)


def test_r2_knows_a_constant_whose_mean_would_round():
    assert metrics.r2_score([0.1] * 3, [0.2] * 3) == 0
    assert metrics.r2_score([0.1] * 3, [0.1] * 3) == 1


@pytest.mark.parametrize("dtype", ["i8", "u8", "M8[ns]"])
def test_large_integers_are_subtracted_exactly(dtype):
    y_true, y_pred = (17 * 10**17 + np.array([[0, 4], [1, 3]])).astype(dtype)
    assert metrics.mean_absolute_error(y_true, y_pred) == 1
    assert metrics.r2_score(y_true, y_pred) == 0.75


def test_times_are_compared_in_one_unit():
    assert metrics.mean_absolute_error(np.array([1], "m8[m]"), np.array([45], "m8[s]")) == 15
    with pytest.raises(ValueError, match="y_pred contains NaN"):
        metrics.mean_absolute_error(np.array([1], "m8[m]"), np.array(["NaT"], "m8[s]"))


def test_narrow_floats_do_not_overflow():
    errors = metrics.mean_squared_error(
        np.float16([0]), np.float16([300]), multioutput="raw_values"
    )
    assert errors.tolist() == [90000]


def test_large_integer_scores_are_ranked_exactly():
    scores = 2**60 + np.array([[2, 1, 0], [0, 2, 1], [0, 1, 2]])
    assert metrics.top_k_accuracy_score([0, 1, 2], scores, k=1) == 1


def test_a_positive_label_that_is_neither_class_is_refused():
    with pytest.raises(ValueError, match="pos_label='1' is not a valid label"):
        metrics.brier_score_loss([0, 1], [0.2, 0.8], pos_label="1")


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("name", BY_CLASS)
def test_columns_named_after_the_classes_go_by_name(name, library):
    metric, frame = getattr(metrics, name), need(library).DataFrame
    columns = {"a": [0.7, 0.1, 0.2], "b": [0.2, 0.6, 0.3], "c": [0.1, 0.3, 0.5]}
    y_true, scores = list("abc"), frame(columns)
    expected = metric(y_true, scores.to_numpy())
    assert_allclose(metric(y_true, scores[["c", "a", "b"]]), expected)
    assert_allclose(metric(y_true, scores[["c", "a", "b"]], labels=y_true), expected)
    assert_allclose(
        metric(y_true, frame(dict(zip("xzy", columns.values(), strict=True)))), expected
    )
    for labels, names in (y_true, ["p_c", "p_a", "p_b"]), (np.arange(3), ["2", "0", "1"]):
        with pytest.raises(ValueError, match="contradicts"):
            metric(labels, frame(dict(zip(names, columns.values(), strict=True))))


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_column_of_score_lists_is_a_table(library):
    rows = [[0.3, 0.7], [0.4, 0.6]]
    assert metrics.log_loss([0, 1], need(library).Series(rows)) == metrics.log_loss([0, 1], rows)


def test_other_named_columns():
    frame = need("pandas").DataFrame
    truth, scores = frame({"a": [1, 0], "b": [0, 1]}), frame({"b": [0.0, 1.0], "a": [1.0, 0.0]})
    assert metrics.mean_squared_error(truth, scores) == metrics.brier_score_loss(truth, scores) == 0
    with pytest.raises(ValueError, match="named 'a'"):
        metrics.log_loss(["a", "b"], scores[["a"]])


@pytest.mark.parametrize("name", REGRESSION + BY_CLASS[:2])
def test_memory_does_not_grow_with_the_rows(name):
    y_true = np.tile(np.int32([-1, 1]), 4_000_000)
    y_pred = np.broadcast_to(np.float16(0.5), y_true.shape)
    tracemalloc.start()
    with fw.threads(1):
        getattr(metrics, name)(y_true, y_pred)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(y_true)
