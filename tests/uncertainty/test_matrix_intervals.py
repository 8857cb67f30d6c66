"""Intervals of confusion matrices, their stacks, and score counts."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import foldwise as fw
from foldwise._confusion.metrics import OVERALL, RATES

SCREENING = fw.ConfusionMatrix([[50, 10], [5, 100]], ["N", "Y"])
AVERAGED = [(m, {}) for m in OVERALL] + [
    (m, {"average": average}) for m in RATES for average in ("macro", "weighted", "micro")
]
OF_SCORES = ["roc_auc", "average_precision", "log_loss", "brier"]


@pytest.mark.parametrize(
    ("metric", "options", "hits", "misses"),
    [
        ("recall", {"label": "Y"}, 100, 5),
        ("precision", {"label": "Y"}, 100, 10),
        ("negative_predictive_value", {"label": "Y"}, 50, 5),
        ("false_positive_rate", {"label": "Y"}, 10, 50),
        ("jaccard", {"label": "Y"}, 100, 15),
        ("accuracy", {}, 150, 15),
        ("error_rate", {}, 15, 150),
        ("f1", {"average": "micro"}, 150, 15),
    ],
)
def test_a_single_rate_has_jeffreys_bounds(metric, options, hits, misses):
    expected = stats.beta(hits + 0.5, misses + 0.5).interval(0.9)
    assert SCREENING.interval(metric, **options, level=0.9) == pytest.approx(expected)


def test_f1_follows_from_jaccard():
    jaccard = np.array(SCREENING.interval("jaccard"))
    np.testing.assert_allclose(SCREENING.interval("f1"), 2 * jaccard / (1 + jaccard))


def test_a_seed_is_accepted_and_changes_nothing():
    seeds = None, 1, np.random.default_rng(2)
    assert len({SCREENING.interval("mcc", random_state=seed) for seed in seeds}) == 1


@given(arrays(np.int64, (4, 3, 3), elements=st.integers(0, 40)), st.sampled_from(AVERAGED))
def test_a_stack_has_its_matrices_bounds_within_range(counts, choice):
    metric, options = choice
    stack = fw.ConfusionStack(counts, range(3), range(4))
    values = getattr(stack, metric)(**options)
    for key, (low, high) in enumerate(zip(*stack.interval(metric, **options), strict=True)):
        try:
            alone = stack[key].interval(metric, **options)
        except ValueError:
            alone = np.nan, np.nan
        np.testing.assert_allclose((low, high), alone)
        if not np.isnan(low):
            assert -(metric in ("mcc", "kappa")) <= low <= values[key] <= high <= 1
            assert low < high


@pytest.mark.parametrize(("metric", "options"), AVERAGED)
@pytest.mark.parametrize("n_classes", [2, 7])
def test_a_perfect_sample_has_width(metric, options, n_classes):
    matrix = fw.ConfusionMatrix(20 * np.eye(n_classes), range(n_classes))
    low, high = matrix.interval(metric, **options)
    assert getattr(matrix, metric)(**options) in (low, high)
    assert 0.001 < high - low < 0.3


@pytest.mark.parametrize("scale", [10**4, 10**8, 10**11])
def test_the_width_keeps_shrinking_with_huge_counts(scale):
    def width(factor):
        matrix = fw.ConfusionMatrix(SCREENING.counts * factor, [0, 1])
        return np.ptp(matrix.interval("mcc")) * factor**0.5

    assert width(scale) == pytest.approx(width(1000), rel=0.05)


def test_small_classes_are_named_with_a_metric_that_works():
    matrix = fw.ConfusionMatrix([[98, 0], [0, 2]], ["well", "ill"])
    for metric, options in ("precision", {"average": "macro"}), ("mcc", {}):
        with pytest.raises(ValueError, match=r"class 'ill' has under 5 rows.*'accuracy'") as caught:
            matrix.interval(metric, **options)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert matrix.interval("accuracy")[0] > 0.9
    assert matrix.interval("recall", label="ill")[0] < 0.4
    with pytest.raises(ValueError, match="only one class"):
        fw.confusion([0] * 50, [0] * 49 + [1]).interval("balanced_accuracy")


def test_a_stray_class_does_not_block_metrics_that_hardly_depend_on_it():
    matrix = SCREENING + fw.confusion(["Z"], ["N"])
    for metric, options in ("mcc", {}), ("f1", {"average": "weighted"}):
        expected = SCREENING.interval(metric, **options)
        assert matrix.interval(metric, **options) == pytest.approx(expected, abs=0.02)


def test_classes_without_rows_do_not_move_an_interval():
    padded = SCREENING + fw.confusion([], [], labels=["Z"])
    expected = SCREENING.interval("f1", average="macro")
    assert padded.interval("f1", average="macro") == pytest.approx(expected)
    assert np.isnan(padded.interval("recall", label="Z")).all()
    for metric in "accuracy", "mcc":
        assert np.isnan(fw.confusion([], []).interval(metric)).all()


def test_an_ignored_class_stays_out_of_averages():
    truth, pred = np.repeat([0, 1, 9], 40), np.repeat([0, 1, 9], 40)
    pred[:4] = 9
    matrix = fw.confusion(truth, pred, ignore=9)
    for metric in "precision", "recall", "specificity":
        for average in "macro", "micro":
            low, high = matrix.interval(metric, average=average)
            assert high - 0.2 < low < getattr(matrix, metric)(average=average) <= high
    assert np.isnan(matrix.interval("specificity", label=9)).all()


@pytest.mark.parametrize(
    ("metric", "options", "cause"),
    [
        ("auc", {}, "metric must be"),
        ("mcc", {"label": "Y"}, "no label"),
        ("f1", {"level": 95}, "level"),
        ("f1", {"label": "Q"}, "not one of the labels"),
        ("f1", {"label": "Y", "average": "macro"}, "not both"),
    ],
)
def test_bad_arguments(metric, options, cause):
    with pytest.raises(ValueError, match=cause):
        SCREENING.interval(metric, **options)


@pytest.mark.parametrize("metric", OF_SCORES)
def test_score_counts_agree_with_their_rows(metric):
    rng = np.random.default_rng(0)
    y, keys = rng.integers(2, size=900), np.arange(900) % 3
    scores = (0.05 + 0.3 * y + 0.6 * rng.random(900)).round(2)
    low, high = fw.score_counts_by(keys, y, scores).interval(metric)
    for key in range(3):
        rows = y[keys == key], scores[keys == key]
        assert fw.score_counts(*rows).interval(metric) == pytest.approx((low[key], high[key]))
        assert fw.interval(metric, *rows) == pytest.approx((low[key], high[key]))


@pytest.mark.parametrize("metric", OF_SCORES)
def test_merged_scores_barely_move_the_bounds(metric):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=20_000)
    scores = 1 / (1 + np.exp(-rng.normal(2 * y - 1)))
    exact, merged = (fw.score_counts(y, scores, max_size=size) for size in (None, 8192))
    assert merged.interval(metric) == pytest.approx(exact.interval(metric), abs=2e-4)


def test_score_counts_with_too_few_positives():
    y, scores = np.arange(100) < 23, np.linspace(1, 0, 100)
    with pytest.raises(ValueError, match=r"class True has under 5 rows.*'brier'"):
        fw.score_counts(y[20:], scores[20:]).interval("roc_auc")
    low, high = fw.score_counts_by(np.arange(100) % 10 == 0, y, scores).interval("roc_auc")
    assert 0.8 < low[0] < high[0] == 1
    assert np.isnan([low[1], high[1]]).all()
    with pytest.raises(ValueError, match="metric must be"):
        fw.score_counts(y, scores).interval("calibration_error")


def test_a_class_without_hits_leaves_room_for_some():
    without, two = (fw.ConfusionMatrix([[4700, 250], [50 - n, n]], [0, 1]) for n in (0, 2))
    assert without.interval("mcc")[1] > two.mcc()
