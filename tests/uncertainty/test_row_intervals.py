"""`fw.interval`, and the moves behind it, against plain loops and scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn import metrics as theirs

import foldwise as fw
from foldwise._uncertainty.choices import Choice
from foldwise._uncertainty.sample import Sample, input_of

N = 300
RNG = np.random.default_rng(0)
Y = RNG.integers(3, size=N)
TABLE = softmax(RNG.normal(size=(N, 3)) + 1.5 * np.eye(3)[Y], axis=1)
PREDICTIONS = {"labels": TABLE.argmax(axis=1), "scores": TABLE, "amounts": TABLE @ np.arange(3)}
GROUPS, WEIGHTS = RNG.integers(30, size=N), RNG.lognormal(0, 0.5, N)

CHOICES = [
    *((name, {}) for name in ("accuracy", "balanced_accuracy", "mcc", "kappa")),
    ("f1", {"average": "macro"}),
    ("precision", {"average": "weighted"}),
    ("jaccard", {"average": "micro"}),
    ("specificity", {"average": "macro"}),
    ("precision", {"label": 1}),
    ("negative_predictive_value", {"label": 1}),
    ("roc_auc", {"label": 2}),
    ("roc_auc", {"average": "weighted"}),
    *((name, {}) for name in ("roc_auc", "average_precision", "log_loss", "brier")),
    *((name, {}) for name in ("mse", "rmse", "mae", "r2")),
]
every_metric = pytest.mark.parametrize(("metric", "options"), CHOICES, ids=str)


def plain_value(metric, options, rows, weights):
    y, pred = Y[rows], PREDICTIONS[input_of(metric)][rows]
    weights = {"sample_weight": None if weights is None else weights[rows]}
    if input_of(metric) == "labels":
        return getattr(fw.confusion(y, pred, **weights), metric)(**options)
    if metric in ("roc_auc", "average_precision"):
        by_class = getattr(fw.score_counts_by_label(y, pred, **weights), metric)()
        if "label" in options:
            return by_class[options["label"]]
        return np.average(by_class, weights=np.bincount(y, *weights.values()) if options else None)
    if metric == "brier":
        return fw.metrics.brier_score_loss(y, pred, **weights)
    names = {"mse": "mean_squared_error", "rmse": "root_mean_squared_error", "r2": "r2_score"}
    name = {**names, "mae": "mean_absolute_error"}.get(metric, metric)
    return getattr(fw.metrics, name)(y, pred, **weights)


@every_metric
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("groups", [GROUPS, np.arange(N) // 2], ids=["30 groups", "pairs"])
def test_the_variance_is_that_of_leaving_out_each_group(metric, options, groups, weights):
    choice = Choice(metric, options.get("label"), options.get("average"))
    finding = Sample(Y, groups, weights)._find(choice, y_pred=PREDICTIONS[input_of(metric)])
    (found,) = finding.models
    value = plain_value(metric, options, slice(None), weights)
    assert finding.values() == [pytest.approx(value, rel=1e-12)]

    squares = found.moves**2 * (1 if found.repeats is None else found.repeats)
    variance = squares.sum() if found.slots is None else squares[found.slots == finding.slot].sum()
    left_out = np.array([plain_value(metric, options, groups != g, weights) for g in set(groups)])
    expected = ((left_out - value) ** 2).sum() * (1 - 1 / len(left_out))
    assert variance == pytest.approx(expected, rel=0.12)


@every_metric
def test_groups_of_one_row_come_close_to_no_groups(metric, options):
    pred = PREDICTIONS[input_of(metric)]
    alone = fw.interval(metric, Y, pred, **options)
    assert fw.interval(metric, Y, pred, groups=np.arange(N), **options) == alone
    # One pair is enough to take the route for groups.
    nearly = fw.interval(metric, Y, pred, groups=np.arange(N).clip(1), **options)
    assert nearly == pytest.approx(alone, abs=0.06 * np.ptp(alone))


@every_metric
def test_copies_of_a_row_add_nothing(metric, options):
    pred, rows = PREDICTIONS[input_of(metric)], np.arange(N).repeat(8)
    alone = fw.interval(metric, Y, pred, **options)
    copied = fw.interval(metric, Y[rows], pred[rows], groups=rows, **options)
    assert copied == pytest.approx(alone, abs=0.2 * np.ptp(alone))


@every_metric
def test_only_the_ratios_of_weights_matter(metric, options):
    pred, weights = PREDICTIONS[input_of(metric)], WEIGHTS * (np.arange(N) >= 20)
    expected = fw.interval(metric, Y[20:], pred[20:], sample_weight=WEIGHTS[20:], **options)
    for scale in 1e-200, 1e200:
        found = fw.interval(metric, Y, pred, sample_weight=weights * scale, **options)
        assert found == pytest.approx(expected)
    equal = fw.interval(metric, Y, pred, sample_weight=np.full(N, 7), **options)
    assert equal == fw.interval(metric, Y, pred, **options)


@every_metric
@pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
def test_a_perfect_sample_has_width(metric, options, groups):
    pred = np.eye(3)[Y] if input_of(metric) == "scores" else Y
    value, low, high = Sample(Y, groups).estimate(metric, pred, **options)
    assert low <= value <= high
    assert low >= 0
    assert 1e-3 < high - low < np.inf


def test_a_perfect_sample_of_groups_is_no_surer_than_that_many_rows():
    low, _ = fw.interval("accuracy", Y, Y, groups=np.arange(N) // 15)
    assert 0.75 < low < fw.interval("accuracy", Y[:20], Y[:20])[0]


def test_a_class_in_one_group_is_all_but_unknown():
    y, groups = np.arange(N) < 10, np.arange(N) // 10
    assert fw.interval("recall", y, y, groups=groups, label=True) == (0, 1)
    assert fw.interval("balanced_accuracy", y, y, groups=groups)[0] < 0.5
    assert fw.interval("roc_auc", y, y * 1.0, groups=groups)[0] < 0.5


@pytest.mark.parametrize(("metric", "options"), CHOICES[:10], ids=str)
def test_independent_rows_give_their_matrix_bounds(metric, options):
    pred = PREDICTIONS["labels"]
    expected = fw.confusion(Y, pred).interval(metric, **options)
    assert fw.interval(metric, Y, pred, **options) == pytest.approx(expected)


def test_few_groups_are_refused_by_name_and_arrays_hold_nan():
    groups = np.where(np.arange(N) < 200, "big", GROUPS.astype(str))
    with pytest.raises(ValueError, match=r"groups count as 2\.\d+ .* 'big'"):
        fw.interval("accuracy", Y, Y, groups=groups)
    assert np.isnan(fw.interval("recall", Y, Y, groups=groups)).all()
    assert Sample(Y, groups).value("accuracy", Y) == 1


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision"])
@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_areas_are_found_within_folds(metric, average):
    folds, area = np.arange(N) % 4, getattr(theirs, f"{metric}_score")
    by_fold = [area(np.eye(3)[Y][folds == f], TABLE[folds == f], average=average) for f in range(4)]
    sample = Sample(Y, folds=folds)
    value, *bounds = sample.estimate(metric, TABLE, average=average)
    assert value == pytest.approx(np.mean(by_fold))
    assert sample.interval(metric, TABLE + folds[:, None], average=average) == pytest.approx(bounds)


def test_folds_with_one_positive_each_still_show_their_variance():
    y, scores, folds = np.arange(N) < 10, RNG.random(N), np.arange(N) % 12
    pooled, within = (Sample(y, folds=f).interval("roc_auc", scores) for f in (None, folds))
    assert np.ptp(within) == pytest.approx(np.ptp(pooled), rel=0.3)
    with pytest.raises(ValueError, match="no fold holds both"):
        Sample(y, folds=np.arange(N)).interval("roc_auc", scores)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, np.ndarray.tolist])
def test_multilabel_targets(container):
    truth, pred = np.eye(3, dtype=int)[Y] | (TABLE > 0.6), (TABLE > 0.3) * 1
    sample = Sample(container(truth), GROUPS, WEIGHTS)
    for metric, given, options in [
        ("accuracy", container(pred), {}),
        *(("f1", container(pred), {"average": a}) for a in ("micro", "macro", "weighted", None)),
        ("roc_auc", TABLE, {}),
    ]:
        oracle = getattr(theirs, f"{metric}_score")
        plain = TABLE if metric == "roc_auc" else pred
        value, low, high = sample.estimate(metric, given, **options)
        np.testing.assert_allclose(value, oracle(truth, plain, sample_weight=WEIGHTS, **options))
        assert np.all((low < value) & (value < high) & (high - low < 0.3))
    column = Sample(truth[:, 1], GROUPS, WEIGHTS).interval("specificity", pred[:, 1], label=1)
    assert sample.interval("specificity", pred, label=1) == pytest.approx(column)


def test_several_outputs_and_large_integers():
    truth, pred = np.column_stack([Y, 3 * Y]), np.column_stack([PREDICTIONS["labels"], Y])
    for metric, oracle in ("rmse", theirs.root_mean_squared_error), ("r2", theirs.r2_score):
        assert Sample(truth).value(metric, pred) == pytest.approx(oracle(truth, pred))
        assert fw.interval(metric, truth + 2**60, pred + 2**60) == fw.interval(metric, truth, pred)


def test_rmse_has_the_roots_of_the_bounds_of_mse():
    rmse, mse = (fw.interval(metric, Y, PREDICTIONS["amounts"]) for metric in ("rmse", "mse"))
    np.testing.assert_allclose(np.square(rmse), mse)


@pytest.mark.parametrize("library", ["builtins", "pandas", "polars", "pyarrow"])
def test_text_labels_in_any_container(library):
    name = {"builtins": "list", "pyarrow": "array"}.get(library, "Series")
    column = getattr(pytest.importorskip(library), name)
    names, pred = np.array(["cat", "dog", "eel"]), PREDICTIONS["labels"]
    truth, groups = column(names[Y].tolist()), column(GROUPS.astype(str).tolist())
    for metric, given, plain in ("f1", names[pred], pred), ("roc_auc", TABLE[:, 1], TABLE):
        found = fw.interval(metric, truth, column(given.tolist()), groups=groups, label="dog")
        assert found == pytest.approx(fw.interval(metric, Y, plain, groups=GROUPS, label=1))


def test_columns_whose_names_contradict_the_classes_are_refused():
    frame = pytest.importorskip("pandas").DataFrame(TABLE, columns=["c", "b", "a"])
    with pytest.raises(ValueError, match="contradicts"):
        fw.interval("roc_auc", np.array(["a", "b", "c"])[Y], frame)


def test_many_classes_in_many_groups_take_linear_memory():
    y = np.arange(200_000) // 2
    low, high = fw.interval("mcc", y, y // 2 * 2, groups=np.arange(200_000) % 50_000)
    assert 0.48 < low < 0.5 < high < 0.52


@pytest.mark.parametrize(
    ("metric", "truth", "pred", "options", "cause"),
    [
        ("calibration_error", Y, TABLE, {}, "metric must be"),
        ("accuracy", Y, Y[1:], {}, "y_pred has 299 rows"),
        ("accuracy", [], [], {}, "no rows"),
        ("accuracy", Y, Y, {"groups": GROUPS[1:]}, "groups has shape"),
        ("accuracy", Y, Y, {"sample_weight": WEIGHTS - 1}, "never negative"),
        ("accuracy", Y, Y.astype(str), {}, "Mix of label"),
        ("accuracy", Y, TABLE[:, 0], {}, "scores passed as labels"),
        ("roc_auc", Y, TABLE[:, 0], {}, "label="),
        ("roc_auc", Y, TABLE[:, 0], {"label": 7}, "not one of the labels"),
        ("roc_auc", Y, TABLE[:, :2], {}, "a column for each"),
        ("roc_auc", Y, TABLE, {"average": "micro"}, "'macro' or 'weighted'"),
        ("brier", Y == 0, TABLE[:, 0] * 9, {}, "greater than 1"),
        ("log_loss", Y, TABLE / 2, {}, "adds up to 0.5"),
        ("mse", Y, np.full(N, np.nan), {}, "NaN"),
        ("mse", Y, Y, {"label": 1}, "no label"),
        ("mcc", np.eye(3)[Y], np.eye(3)[Y], {}, "one label for each row"),
    ],
)
def test_bad_input(metric, truth, pred, options, cause):
    with pytest.raises(ValueError, match=cause):
        fw.interval(metric, truth, pred, **options)


@pytest.mark.parametrize("metric", ["roc_auc", "mcc"])
def test_threads_change_no_bits(metric):
    rng = np.random.default_rng(0)
    y, groups = rng.integers(2, size=450_000), rng.integers(999, size=450_000)
    models = rng.normal(y, size=(2, len(y)))
    models = models if metric == "roc_auc" else models > 0.5
    weights, verdicts = rng.random(len(y)), set()
    for n_threads in 1, 3:
        with fw.threads(n_threads):
            verdicts.add(fw.compare(metric, y, *models, groups=groups, sample_weight=weights))
    assert len(verdicts) == 1


def test_rates_by_class_follow_ordered_categories_as_the_matrix_does():
    pd = pytest.importorskip("pandas")
    truth, pred = (
        pd.Categorical.from_codes(codes, ["low", "mid", "high"], ordered=True)
        for codes in (Y, PREDICTIONS["labels"])
    )
    expected = fw.confusion(truth, pred).interval("recall")
    np.testing.assert_allclose(fw.interval("recall", truth, pred), expected)
    assert fw.compare("recall", truth, pred, truth).label.tolist() == ["low", "mid", "high"]


def test_masks_are_refused_with_the_way_to_group_their_pixels():
    masks = np.arange(80).reshape(20, 2, 2) % 3
    with pytest.raises(ValueError, match=r"flatten .* groups=np\.arange"):
        fw.interval("accuracy", masks, masks)


def test_too_few_groups_point_to_a_call_that_works():
    groups, y = np.arange(60) % 3, np.arange(60) % 2
    with pytest.raises(ValueError, match=r"confusion_by\(groups, y_true, y_pred\)\.interval"):
        fw.interval("accuracy", y, y, groups=groups)
    assert (fw.confusion_by(groups, y, y).interval("accuracy")[0] > 0.8).all()


def test_five_groups_of_nearly_equal_sizes_are_enough():
    y = np.arange(101) % 2
    low, high = fw.interval("accuracy", y, y, groups=np.arange(101) % 5)
    assert 0 < low < high == 1
