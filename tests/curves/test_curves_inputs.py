"""Scores and labels as users hold them, and the answers that scikit-learn gets wrong."""

from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from plain import peak_bytes
from reference import SKLEARN, assert_same_value, needs_sklearn
from sklearn import metrics as theirs
from sklearn.exceptions import UndefinedMetricWarning

import foldwise as fw
from foldwise import metrics
from foldwise._scores import ranking

Y = np.array([1, 0, 0, 1, 1, 0, 1])
SCORES = np.array([0.5, -1.0, 0.5, 2.0, -0.25, 0.0, 3.0])
WEIGHTS = np.array([1, 2, 0, 4, 1, 3, 2])
need = pytest.importorskip


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1)


CONTAINERS = {
    "list": lambda values: values.tolist(),
    "object": lambda values: values.astype(object),
    "big-endian": lambda values: values.astype(values.dtype.newbyteorder(">")),
    "reversed": lambda values: values[::-1].copy()[::-1],
    "column": lambda values: np.stack([values, values], axis=1)[:, :1],
    "unaligned": unaligned,
    "masked": np.ma.array,
    "pandas": lambda values: need("pandas").Series(values, index=range(len(values), 0, -1)),
    "nullable": lambda values: need("pandas").array(values),
    "categorical": lambda values: need("pandas").Series(values, dtype="category"),
    "frame": lambda values: need("pandas").DataFrame({"column": values}),
    "polars": lambda values: need("polars").Series(values),
    "arrow": lambda values: need("pyarrow").chunked_array([values[:3], values[3:]]),
}


@pytest.mark.parametrize("hold", CONTAINERS.values(), ids=CONTAINERS)
def test_containers_change_nothing(hold):
    for function in metrics.roc_auc_score, metrics.precision_recall_curve:
        assert_same_value(function(hold(Y), hold(SCORES)), function(Y, SCORES))
        weighted = function(hold(Y), hold(SCORES), sample_weight=hold(WEIGHTS))
        assert_same_value(weighted, function(Y, SCORES, sample_weight=WEIGHTS))


@pytest.mark.parametrize("dtype", ["U", "T", "O"])
def test_string_labels(dtype):
    words = np.array(["ham", "spam"], dtype)[Y]
    assert metrics.roc_auc_score(words, SCORES) == metrics.roc_auc_score(Y, SCORES)
    assert_same_value(
        metrics.roc_curve(words, SCORES, pos_label="spam"), metrics.roc_curve(Y, SCORES)
    )


def test_data_frames_of_labels_and_scores():
    pd, rng = need("pandas"), np.random.default_rng(0)
    present, scores = rng.random((30, 3)) < 0.5, rng.random((30, 3))
    area = metrics.roc_auc_score(pd.DataFrame(present), pd.DataFrame(scores).convert_dtypes())
    assert area == metrics.roc_auc_score(present, scores)


@pytest.mark.parametrize("dtype", ["Int64", "UInt64", "int64[pyarrow]"])
def test_nullable_integers_stay_exact(dtype):
    pd, _ = need("pandas"), need("pyarrow")
    scores = pd.Series([2**61 + step for step in (0, 2, 1, 3)], dtype=dtype)
    assert metrics.roc_auc_score([0, 0, 1, 1], scores) == 0.75
    assert metrics.precision_recall_curve([0, 0, 1, 1], scores)[2].tolist() == sorted(scores)
    assert metrics.roc_auc_score(scores[[0, 2]], [0.1, 0.2]) == 1


@pytest.mark.parametrize(
    "ascending",
    [
        np.array([-(2**63), -1, 0, 2**63 - 1]),
        np.array([0, 2**63 - 1, 2**63, 2**64 - 1], np.uint64),
        2 + 2 * np.finfo(np.longdouble).eps * np.arange(4, dtype=np.longdouble),
        np.array([-np.finfo(float).max, -5e-324, 5e-324, np.finfo(float).max]),
        np.array([-3, -1.9999999, 2, 3], np.float32),
        np.array([-5, 2**60, 2**60 + 1, 2**60 + 2], "m8[ns]"),
    ],
)
@pytest.mark.parametrize("weights", [None, [1, 1, 1, 1]])
def test_scores_rank_in_their_own_dtype(ascending, weights):
    assert metrics.roc_auc_score([0, 1, 0, 1], ascending, sample_weight=weights) == 0.75
    curve = metrics.precision_recall_curve([0, 1, 0, 1], ascending, sample_weight=weights)
    assert_array_equal(curve[2], ascending, strict=True)


def test_decimal_scores():
    assert metrics.roc_auc_score([0, 1], [Decimal("0.1"), Decimal("0.2")]) == 1


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ([0.1, None, 0.3], "y_score contains NaN .* at row 1"),
        ([0.1, 0.2, np.inf], "y_score contains infinity at row 2"),
        (np.array([1, "NaT", 3], "m8[s]"), "y_score contains NaN .* at row 1"),
        (np.ma.array([1.0, 2, 3], mask=[1, 0, 0]), "y_score contains NaN .* at row 0"),
        (["low", "mid", "high"], "y_score must hold numbers"),
    ],
)
def test_bad_scores_are_named(scores, message):
    with pytest.raises(ValueError, match=message):
        metrics.roc_curve([0, 1, 1], scores)


@pytest.mark.parametrize("name", ["roc_auc_score", "average_precision_score", "roc_curve"])
def test_no_rows(name):
    with pytest.raises(ValueError, match="0 sample"):
        getattr(metrics, name)([], [])


def test_small_float32_weights_count_after_a_large_one():
    weights = np.array([2**25] + [1] * 501, np.float32)
    y_true, scores = [0, 1] + [0] * 500, -np.arange(502.0)
    area = metrics.roc_auc_score(y_true, scores, sample_weight=weights)
    assert area == pytest.approx(500 / (2**25 + 500), rel=1e-9)


@pytest.mark.parametrize("scale", [1e-200, 1e-12, 1e200])
@pytest.mark.parametrize("score", [metrics.roc_auc_score, metrics.average_precision_score])
def test_the_scale_of_weights_changes_nothing(score, scale):
    table, scores = np.stack([Y, 1 - Y], axis=1), np.stack([SCORES, SCORES**2], axis=1)
    scaled = score(table, scores, average="weighted", sample_weight=WEIGHTS * scale)
    assert scaled == pytest.approx(score(table, scores, average="weighted", sample_weight=WEIGHTS))


@pytest.mark.parametrize(("absent", "present"), [(-1, 1), (0, 255)])
@pytest.mark.parametrize("score", [metrics.roc_auc_score, metrics.average_precision_score])
def test_multilabel_codings(score, absent, present):
    table, scores = np.stack([Y, 1 - Y], axis=1), np.stack([SCORES, SCORES**2], axis=1)
    coded = score(np.where(table, present, absent), scores, average="weighted")
    assert coded == score(table, scores, average="weighted")


def test_every_label_needs_a_column_of_scores():
    with pytest.raises(ValueError, match=r"\(3, 3\), but has shape \(3, 2\)"):
        metrics.roc_auc_score(np.eye(3), np.eye(3)[:, :2])


def test_warnings_point_at_the_caller():
    with pytest.warns(UndefinedMetricWarning) as caught:
        metrics.roc_auc_score([[1, 0], [1, 1]], np.eye(2))
    assert [warning.filename for warning in caught] == [__file__]


def large_scores(kind, rng, n_rows):
    logits = rng.normal(0.3, 1, n_rows)
    near_one = 1 - 2.0**-53 * rng.integers(0, 2**17, n_rows)
    return {
        "float32": logits.astype(np.float32),
        "below zero": -np.exp(logits),
        "saturated": 1 / (1 + np.exp(-20 * logits)),
        "tied": logits.round(1),
        "crowded": np.where(abs(logits) > 1, np.sign(logits) * near_one, logits),
    }[kind]


@pytest.mark.parametrize("kind", ["float32", "below zero", "saturated", "tied", "crowded"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_many_chunks_on_any_number_of_threads(kind, is_weighted, monkeypatch):
    monkeypatch.setattr(ranking, "SORT_GRAIN", 1000)
    rng, n_rows = np.random.default_rng(1), 2 * ranking.RANKING_GRAIN + 11
    y_true, scores = rng.integers(0, 2, n_rows), large_scores(kind, rng, n_rows)
    options = {"sample_weight": rng.random(n_rows) if is_weighted else None}

    def answers(module):
        return (
            *module.confusion_matrix_at_thresholds(y_true, scores, **options),
            *module.roc_curve(y_true, scores, **options),
            module.roc_auc_score(y_true, scores, **options),
            module.average_precision_score(y_true, scores, **options),
        )

    expected = answers(metrics)
    if SKLEARN == (1, 9) or (SKLEARN > (1, 9) and kind != "float32"):
        assert_same_value(expected, answers(theirs), rtol=1e-10, atol=1e-8)
    for n_threads in 1, 2, 7:
        with fw.threads(n_threads):
            assert_same_value(answers(metrics), expected, rtol=0, atol=0)


def test_roc_area_takes_little_more_memory_than_the_scores():
    rng = np.random.default_rng(0)
    y_true, scores = rng.integers(0, 2, 2_000_000), rng.random(2_000_000, np.float32)
    before = scores.copy()
    assert peak_bytes(lambda: metrics.roc_auc_score(y_true, scores)) < 1.5 * scores.nbytes
    assert_allclose(scores, before, rtol=0)


@needs_sklearn(1, 9)
@given(st.lists(st.tuples(st.sampled_from([-1e300, -1, 0, 1, 1e300]), st.integers(-40, 40))))
def test_weighted_scores_that_differ_in_their_last_bits(draws):
    centres, steps = np.array([(1, 0), *draws]).T
    scores = centres + steps * np.spacing(centres)
    y_true, weights = np.arange(len(scores)) % 2, 1.0 + np.arange(len(scores))
    assert_same_value(
        metrics.confusion_matrix_at_thresholds(y_true, scores, sample_weight=weights),
        theirs.confusion_matrix_at_thresholds(y_true, scores, sample_weight=weights),
        rtol=0,
        atol=0,
    )


@pytest.mark.parametrize("name", ["roc_curve", "roc_auc_score", "average_precision_score"])
@pytest.mark.parametrize(
    ("y_true", "kind"), [([0.5, 1.0], "continuous"), ([[0, 1], [2, 0]], "multiclass-multioutput")]
)
def test_other_kinds_of_target_are_refused_by_name(name, y_true, kind):
    with pytest.raises(ValueError, match=f"^{kind} format is not supported: .*y_true"):
        getattr(metrics, name)(y_true, y_true)


@pytest.mark.parametrize("names", [[2, 0, 1], ["2", "0", "1"]])
def test_columns_named_after_integer_classes_are_taken_by_name(names):
    scores = pytest.importorskip("pandas").DataFrame(np.eye(3)[:, [2, 0, 1]], columns=names)
    assert metrics.roc_auc_score([0, 1, 2], scores, multi_class="ovr") == 1
    assert metrics.average_precision_score([0, 1, 2], scores) == 1
    assert metrics.roc_auc_score([0, 1, 2], scores.to_numpy(), multi_class="ovr") == 0.25


def test_default_column_names_are_not_classes():
    scores = pytest.importorskip("pandas").DataFrame(np.eye(11))
    assert metrics.roc_auc_score(sorted(map(str, range(11))), scores, multi_class="ovr") == 1


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_areas_take_a_column_of_score_lists(library):
    table, y = np.random.default_rng(0).dirichlet([1, 1, 1], 30), np.arange(30) % 3
    frame = pytest.importorskip(library).DataFrame({"scores": table.tolist()})
    for column in frame["scores"], frame:
        auc = metrics.roc_auc_score(y, column, multi_class="ovr")
        assert auc == metrics.roc_auc_score(y, table, multi_class="ovr")
        precision = metrics.average_precision_score(np.eye(3)[y], column)
        assert precision == metrics.average_precision_score(np.eye(3)[y], table)
