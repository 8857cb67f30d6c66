"""Exact score counts agree with scikit-learn, however the rows are cut into batches."""

import warnings
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics as theirs
from sklearn.calibration import calibration_curve

import foldwise as fw

DTYPES = ["f2", "f4", "f8", ">f8", "g", "i1", "i4", "i8", "u8", "?", "M8[ns]"]


@st.composite
def rows_and_cuts(draw):
    """Labels with both classes, probabilities with ties, weights or None, and edges of batches."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n = draw(st.integers(2, 120))
    y = rng.permutation(np.append([0, 1], rng.random(n - 2) < draw(st.sampled_from([0.1, 0.5]))))
    scores = rng.random(n).round(draw(st.sampled_from([0, 1, 2, 15])))
    weights = draw(st.sampled_from([None, rng.integers(1, 4, n), rng.random(n) + 0.01]))
    cuts = sorted(draw(st.lists(st.integers(0, n), max_size=12)))
    return y, scores.astype(draw(st.sampled_from(["f4", "f8"]))), weights, [0, *cuts, n]


def part(array, rows):
    return None if array is None else array[rows]


def in_batches(y, scores, weights, edges, **options):
    batches = [slice(*pair) for pair in pairwise(edges)]
    return sum(
        fw.score_counts(y[rows], scores[rows], sample_weight=part(weights, rows), **options)
        for rows in batches
    )


@given(rows_and_cuts())
def test_any_batches_agree_with_scikit_learn(case):
    y, scores, weights, _ = case
    counts = in_batches(*case)
    for ours, function in [
        (counts.roc_auc(), theirs.roc_auc_score),
        (counts.average_precision(), theirs.average_precision_score),
        (counts.log_loss(), theirs.log_loss),
        (counts.brier(), theirs.brier_score_loss),
    ]:
        rtol = 1e-12 if scores.dtype == np.float64 else 1e-5  # Their losses keep the dtype.
        assert_allclose(ours, function(y, scores, sample_weight=weights), rtol=rtol, atol=rtol / 10)
    assert counts.roc_auc_bounds() == (counts.roc_auc(),) * 2
    if weights is None or weights.dtype.kind == "i":
        assert counts == fw.score_counts(y, scores, sample_weight=weights)


@given(rows_and_cuts(), st.integers(1, 25))
def test_calibration_agrees_with_scikit_learn(case, bins):
    y, scores, weights, edges = case
    repeats = 1 if weights is None else np.ceil(weights).astype(int)
    counts = in_batches(y, scores, None if weights is None else repeats, edges)
    y, scores = y.repeat(repeats), scores.repeat(repeats)
    shares, means = calibration_curve(y, scores, n_bins=bins, strategy="uniform")
    ours = counts.calibration(bins)
    assert_allclose(ours[:2], [means, shares], atol=1e-12)
    assert ours[2].sum() == len(y)
    expected = np.average(abs(means - shares), weights=ours[2])
    assert_allclose(counts.calibration_error(bins), expected, atol=1e-12)


@given(rows_and_cuts(), st.permutations([-np.inf, 0, 0.1, 0.3, 0.5, 0.7, 1, np.inf]))
def test_the_matrix_at_a_threshold_is_that_of_the_comparison(case, thresholds):
    y, scores, weights, _ = case
    counts = in_batches(*case)
    stack = counts.at(thresholds)
    assert stack.keys.tolist() == thresholds
    for threshold in thresholds:
        expected = fw.confusion(y, scores >= threshold, labels=[0, 1], sample_weight=weights)
        assert_allclose(counts.at(threshold).counts, expected.counts, atol=1e-12)
        assert_allclose(stack[threshold].counts, expected.counts, atol=1e-12)
        assert stack.weighted == expected.weighted


def test_a_threshold_is_compared_as_numpy_compares_it():
    scores = np.array([0.7], np.float32)  # A little below Python's 0.7.
    for threshold in 0.7, np.float64(0.7), np.float32(0.7):
        assert fw.score_counts([1], scores).at(threshold).recall(1) == (scores >= threshold)[0]


@given(rows_and_cuts(), st.sampled_from(["f1", "accuracy", "mcc", "error_rate", "recall", (1, 3)]))
def test_the_best_threshold_is_the_highest_of_the_best(case, goal):
    y, scores, _, edges = case
    counts = in_batches(y, scores, None, edges)
    thresholds = [np.inf, *np.unique(scores)[::-1].tolist()]
    stack = counts.at(thresholds)
    if isinstance(goal, tuple):
        merits = -(stack.counts[:, 0, 1] * goal[0] + stack.counts[:, 1, 0] * goal[1])
        found = counts.best_threshold(costs=np.array(goal) / 10)
    else:
        merits = getattr(stack, goal)(*[1] * (goal in ("f1", "recall")))
        merits = -merits if goal == "error_rate" else merits
        found = counts.best_threshold(goal)
    assert type(found) is float
    assert found == thresholds[np.argmax(merits >= merits.max() - 1e-13)]


def test_it_may_be_best_to_flag_nobody():
    counts = fw.score_counts([0, 1, 0], [0.9, 0.5, 0.1])
    assert counts.best_threshold(costs=(10, 1)) == counts.best_threshold("accuracy") == np.inf
    assert counts.at(np.inf).counts.tolist() == [[2, 0], [1, 0]]
    assert np.isnan(fw.score_counts([], []).best_threshold("f1"))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("weighted", [False, True])
def test_scores_are_ranked_in_their_own_dtype(dtype, weighted):
    rng = np.random.default_rng(0)
    y, ranks = rng.integers(0, 2, 60), rng.integers(-20, 20, 60)
    offset = {"i8": 2**62, "u8": 2**62, "M8[ns]": 2**60}.get(dtype, 0)
    scores = (ranks + offset).astype(dtype)
    if dtype == "g":
        scores = 1 + scores * np.finfo("g").eps
    counts = in_batches(y, scores, np.ones(60) if weighted else None, [0, 7, 7, 31, 60])
    assert_array_equal(counts.scores, np.unique(scores)[::-1])
    expected = theirs.roc_auc_score(y, np.unique(scores, return_inverse=True)[1])
    assert_allclose(counts.roc_auc(), expected)
    best = counts.best_threshold("f1")
    assert counts.at(best).f1(1) == counts.at(counts.scores).f1(1).max()
    assert counts.at(np.inf).recall(1) == 0


def test_float16_scores_are_not_counted_in_float16():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 200_000)
    scores = (1 / (1 + np.exp(-rng.normal(y - 0.5)))).astype(np.float16)
    counts, wide = fw.score_counts(y, scores), scores.astype(float)
    assert_allclose(counts.roc_auc(), theirs.roc_auc_score(y, wide), rtol=1e-12)
    assert_allclose(counts.brier(), np.mean((y - wide) ** 2), rtol=1e-12)
    _, means = calibration_curve(y, wide, n_bins=10, strategy="uniform")
    assert_allclose(counts.calibration()[0], means, rtol=1e-12)


@pytest.mark.parametrize("kind", ["close", "ties", "logits", "sorted", "grades"])
@pytest.mark.parametrize("weighted", [False, True])
def test_many_rows_match_numpy_on_any_threads(kind, weighted):
    rng, n = np.random.default_rng(0), 450_000
    scores = {
        "close": lambda: np.append(1 + rng.integers(0, 99_999, n - 2) * 2.0**-52, [1e300, -1e300]),
        "ties": lambda: np.where(rng.random(n) < 0.7, 0.0, rng.normal(size=n)),
        "logits": lambda: rng.normal(size=n).astype(np.float32),
        "sorted": lambda: np.sort(rng.normal(size=n).round(4)),
        "grades": lambda: rng.integers(-3, 200, n),
    }[kind]()
    y, weights = rng.random(n) < 0.3, rng.random(n) if weighted else None
    counts = fw.score_counts(y, scores, sample_weight=weights)
    distinct, positions = np.unique(-scores, return_inverse=True)
    assert_array_equal(counts.scores, -distinct)
    for ours, rows in (counts.positives, y), (counts.negatives, ~y):
        assert abs(ours - np.bincount(positions, rows * (weights if weighted else 1))).max() < 1e-6
    with fw.threads(1):
        assert counts == fw.score_counts(y, scores, sample_weight=weights)


@pytest.mark.parametrize("scale", [1e-200, 1e200, 2**55])
def test_the_scale_of_the_weights_does_not_matter(scale):
    y, scores = [0, 1, 0, 1, 1], [0.1, 0.3, 0.5, 0.5, 0.9]
    plain, scaled = (
        fw.score_counts(y, scores),
        fw.score_counts(y, scores, sample_weight=[scale] * 5),
    )
    for name in "roc_auc", "average_precision", "log_loss", "calibration_error":
        assert_allclose(getattr(scaled, name)(), getattr(plain, name)())
    assert scaled.best_threshold("mcc") == plain.best_threshold("mcc")


def test_masks_with_ignored_padding():
    rng = np.random.default_rng(0)
    masks = rng.choice(np.array([0, 1, 255], np.uint8), (3, 5, 4))
    scores, weights = np.where(masks == 255, np.nan, rng.random((2, 3, 5, 4)))
    kept = masks != 255
    expected = fw.score_counts(masks[kept], scores[kept], sample_weight=weights[kept])
    assert fw.score_counts(masks, scores, sample_weight=weights, ignore=255) == expected
    turned = masks.T, scores.T[:, np.newaxis]
    assert fw.score_counts(*turned, sample_weight=weights.T, ignore=[255]) == expected
    assert not len(fw.score_counts([255], [np.nan], ignore=255).scores)


def test_batches_with_one_class_or_none_still_add():
    batches = [([], []), (["spam"], [0.9]), (["ham", "ham"], [0.2, 0.95])]
    values = [fw.score_counts(*batch, pos_label="spam") for batch in batches]
    assert all(np.isnan(value.roc_auc()) for value in values)
    total = (
        sum(values)
        + fw.score_counts([], [])
        + fw.score_counts(["ham"], [0.5], pos_label="spam", sample_weight=[0])
    )
    assert (total.roc_auc(), total.labels.tolist()) == (0.5, ["ham", "spam"])


@pytest.mark.parametrize(
    ("y", "pos_label", "labels"),
    [
        ([0, 0], None, [0, 1]),
        ([1, 1], None, [0, 1]),
        ([-1, 1], None, [-1, 1]),
        ([False, False], None, [False, True]),
        ([0, 1], 0, [1, 0]),
        (["a", "b"], "a", ["b", "a"]),
        (["a", "b", "c"], "a", [False, True]),
    ],
)
def test_the_labels_of_a_matrix(y, pos_label, labels):
    found = fw.score_counts(y, range(len(y)), pos_label=pos_label).at(1).labels.tolist()
    assert repr(found) == repr(labels)


def test_a_misspelled_positive_label_is_noticed_in_the_total_only():
    batch = fw.score_counts(["a", "b"], [0.1, 0.2], pos_label="c")
    with pytest.warns(UserWarning, match="misspelled"):
        batch.log_loss()
    with warnings.catch_warnings(action="error"):
        assert (batch + fw.score_counts(["c"], [0.3], pos_label="c")).roc_auc() == 1


def test_batches_may_differ_in_dtype():
    narrow = np.array([0.1, 0.5], np.float32)
    total = fw.score_counts([0, 1], narrow) + fw.score_counts([1, 0], [0.1, 0.5])
    total += fw.score_counts([1], [1], sample_weight=[0.5])
    assert total.scores.tolist() == [1, 0.5, float(narrow[0]), 0.1]
    assert total.positives.tolist() == [0.5, 1, 0, 1]


def test_a_long_sum_sorts_each_tier_only_a_few_times(monkeypatch):
    from foldwise._scores import merging

    rng, sorted_sizes, count = np.random.default_rng(0), [], merging.count
    monkeypatch.setattr(merging, "count", lambda r: sorted_sizes.append(len(r.scores)) or count(r))
    total = sum(fw.score_counts(rng.integers(0, 2, 100), rng.random(100)) for _ in range(1000))
    assert len(total.scores) == 100_000
    assert sum(sorted_sizes) < 4 * 100_000


def counts_of(*scores, **options):
    return fw.score_counts(np.arange(len(scores)) % 2, scores, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: counts_of(0.1, np.nan), "y_score contains NaN.* row 1"),
        (lambda: counts_of(0.1, np.inf), "y_score contains infinity"),
        (lambda: counts_of("a", "b"), "y_score must hold numbers"),
        (lambda: counts_of(-2.0, 0.5).log_loss(), "log_loss needs probabilities.* -2.0 to 0.5"),
        (lambda: counts_of(0.5, 2.0).brier(), "brier needs probabilities"),
        (lambda: counts_of(0.5, 2.0).calibration(), "calibration needs probabilities"),
        (lambda: counts_of(0.5).calibration(0), "bins must be"),
        (lambda: counts_of(0, 1) + counts_of(0, 1, pos_label=0), "different positive labels"),
        (lambda: counts_of(0, 1) + fw.score_counts([-1], [0]), "labels 0, -1 and 1"),
        (lambda: counts_of(2**60 + 1) + counts_of(0.5), "would be rounded"),
        (lambda: counts_of(np.datetime64("2020")) + counts_of(0.5), "one dtype"),
        (lambda: counts_of(0.5, sample_weight=[np.nan]), "sample_weight contains NaN"),
        (lambda: counts_of(0.5, sample_weight=[1, 2]), "sample_weight has shape"),
        (lambda: counts_of(0.1, 0.5, pos_label="1"), "pos_label and y_true"),
        (lambda: counts_of(0.1, 0.5, pos_label=1, ignore=1), "is in ignore"),
        (lambda: counts_of(0.5, max_size=0), "at least 1"),
        (lambda: counts_of(0.5).at(np.nan), "threshold must be"),
        (lambda: counts_of(0.5).best_threshold(), "either a metric"),
        (lambda: counts_of(0.5).best_threshold("roc_auc"), "metric must be one of"),
        (lambda: counts_of(0.5).best_threshold(costs=(0, 0)), "costs must be"),
        (lambda: fw.score_counts([1, 2], [0.1, 0.2]), "pos_label is not specified"),
        (lambda: fw.score_counts([0.1, 0.2], [0, 1]), "Were scores passed as labels"),
        (lambda: fw.score_counts([0, 1], [0.1]), "inconsistent numbers of samples"),
        (lambda: fw.score_counts([0, 1], np.eye(2)), r"\[:, 1\].*score_counts_by_label"),
        (lambda: fw.ScoreCounts([0.5], [-1], [1]), "negative only if"),
        (lambda: fw.ScoreCounts([0.5], [1, 2], [1]), "one length"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_sum_that_would_overflow_is_refused():
    heavy = counts_of(0.5, sample_weight=[2**62])
    with pytest.raises(OverflowError):
        heavy + heavy


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_data_frames_with_nulls_and_named_columns(library):
    frame = pytest.importorskip(library).DataFrame
    rows = frame({"y": ["ham", "spam", "?"], "ham": [0.9, 0.2, None], "spam": [0.1, 0.8, None]})
    options = {"pos_label": "spam", "ignore": "?"}
    counts = fw.score_counts(rows["y"], rows[["spam"]], sample_weight=rows["ham"], **options)
    assert counts.positives.tolist() == [0.2, 0]
    with pytest.raises(ValueError, match=r"y_score contains NaN .* row 2"):
        fw.score_counts(rows["y"], rows["spam"], pos_label="spam")
    with pytest.raises(ValueError, match="named 'ham', which is not the positive class"):
        fw.score_counts(rows["y"], rows[["ham"]], **options)
    lists = frame({"scores": [[0.9, 0.1], [0.2, 0.8]]})["scores"]
    assert fw.score_counts_by_label([0, 1], lists).roc_auc().tolist() == [1, 1]
