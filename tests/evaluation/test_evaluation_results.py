"""What a result holds and answers, against a plain loop and `cross_validate`."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.datasets import make_multilabel_classification
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier, OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import foldwise as fw

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 3))
AMOUNTS = X[:, 0] + RNG.normal(size=300)
TWO = np.where(AMOUNTS > 0.8, "churn", "stay")
THREE = np.array(["low", "mid", "high"])[np.digitize(AMOUNTS, [-0.6, 0.6])]
WEIGHTS, GROUPS, ROWS = RNG.uniform(0.5, 2, 300), np.arange(300) // 3, np.arange(300)
FOLDS = fw.assign_folds(300, 3, groups=GROUPS, random_state=0)
TAGS_X, TAGS = make_multilabel_classification(300, 8, n_classes=4, random_state=0)


def plain_loop(model, X, y, cv, method="predict", weights=None):
    """The rows, folds and outputs, fold after fold."""
    parts = []
    for fold, (train, test) in enumerate(cv.split(X, y)):
        options = {} if weights is None else {"sample_weight": weights[train]}
        output = getattr(clone(model).fit(X[train], y[train], **options), method)(X[test])
        parts.append((test, np.full(len(test), fold), output))
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def mean_score(model, X, y, scoring, cv=FOLDS):
    return ms.cross_validate(model, X, y, cv=cv, scoring=scoring)["test_score"].mean()


def test_two_classes():
    model = LogisticRegression()
    result = fw.evaluate(model, X, TWO, cv=FOLDS)
    scores = ms.cross_val_predict(model, X, TWO, cv=FOLDS, method="predict_proba")
    assert_array_equal(result.scores, scores, strict=True)
    assert_array_equal(result.rows, ROWS)
    assert_array_equal(result.fold_ids, FOLDS.ids)
    for name in "roc_auc", "average_precision":
        assert result.metric(name) == pytest.approx(mean_score(model, X, TWO == "churn", name))
    assert result.metric("log_loss") == pytest.approx(metrics.log_loss(TWO, scores))
    assert result.metric("f1") == pytest.approx(result.confusion.f1("churn"))
    assert result.metric("f1", label="stay") == pytest.approx(result.confusion.f1("stay"))
    counts = fw.score_counts(TWO, scores[:, 0], pos_label="churn")
    assert result.score_counts == counts
    assert result.metric("calibration_error") == counts.calibration_error()
    assert result.metric("calibration_error", label="stay") == pytest.approx(
        counts.calibration_error()
    )
    assert result.interval("accuracy") == pytest.approx(result.confusion.interval("accuracy"))


def test_the_auc_is_cross_validates_even_if_probabilities_round_to_one():
    model = GaussianNB(priors=[1 - 1e-17, 1e-17])
    result = fw.evaluate(model, X, TWO, cv=FOLDS)
    assert result.metric("roc_auc") == pytest.approx(mean_score(model, X, TWO, "roc_auc"))
    assert result.metric("roc_auc") > result.metric("roc_auc", label="churn")


def test_several_classes():
    result = fw.evaluate(GaussianNB(), X, THREE, cv=FOLDS)
    for average, scoring in (None, "roc_auc_ovr"), ("weighted", "roc_auc_ovr_weighted"):
        expected = mean_score(GaussianNB(), X, THREE, scoring)
        assert result.metric("roc_auc", average=average) == pytest.approx(expected)
    assert result.metric("log_loss") == pytest.approx(metrics.log_loss(THREE, result.scores))
    assert_allclose(result.metric("recall"), result.confusion.recall())
    assert result.score_counts == fw.score_counts_by_label(THREE, result.scores)


@pytest.mark.parametrize(
    ("y", "pos_label", "positive"),
    [
        (TWO, None, "churn"),
        (TWO, "stay", "stay"),
        (TWO == "stay", None, True),
        (np.where(TWO == "stay", 1, 2), None, 1),
        (np.where(TWO == "stay", 5, 2), None, 2),
    ],
)
def test_the_positive_class(y, pos_label, positive):
    result = fw.evaluate(GaussianNB(), X, y, cv=FOLDS, pos_label=pos_label)
    assert f"positive class: {positive}" in repr(result)
    assert result.score_counts.pos_label == positive
    expected = mean_score(GaussianNB(), X, y == positive, "average_precision")
    assert result.metric("average_precision") == pytest.approx(expected)


@pytest.mark.parametrize("y", [TWO, THREE])
def test_decision_values_stand_in_for_probabilities(y):
    result = fw.evaluate(RidgeClassifier(), X, y, cv=FOLDS)
    values = ms.cross_val_predict(RidgeClassifier(), X, y, cv=FOLDS, method="decision_function")
    assert_array_equal(result.scores, values if values.ndim == 2 else np.c_[-values, values])
    assert "AUC" in repr(result)
    assert "log loss" not in repr(result)
    with pytest.raises(ValueError, match="needs probabilities"):
        result.metric("log_loss")


@pytest.mark.parametrize(
    "model", [OutputCodeClassifier(GaussianNB()), make_pipeline(SVC(decision_function_shape="ovo"))]
)
def test_a_model_without_a_score_for_each_class(model):
    result = fw.evaluate(model, X, THREE, cv=FOLDS)
    assert "AUC" not in repr(result)
    with pytest.raises(AttributeError, match=r"no scores\. Use predictions"):
        result.score_counts  # noqa: B018
    with pytest.raises(ValueError, match="needs scores"):
        result.metric("roc_auc")


@pytest.mark.parametrize("model", [GaussianNB(), RidgeClassifier()])
def test_scores_stay_in_their_columns_when_a_fold_lacks_a_class(model):
    folds = fw.Folds(np.where(THREE == "low", 0, ROWS % 3), 3)
    result, (train, test) = fw.evaluate(model, X, THREE, cv=folds), folds[0]
    fitted = clone(model).fit(X[train], THREE[train])
    if hasattr(fitted, "predict_proba"):
        assert_array_equal(result.scores[test], np.insert(fitted.predict_proba(X[test]), 1, 0, 1))
    else:
        assert_array_equal(result.scores[test, 2], fitted.decision_function(X[test]))
    assert (result.scores[test].argmin(axis=1) == 1).all()
    assert_array_equal(result.confusion.labels[result.scores.argmax(axis=1)], result.predictions)
    assert "macro AUC" in repr(result)


def test_scores_follow_the_order_of_ordered_categories():
    y = pytest.importorskip("pandas").Categorical(THREE, ["low", "mid", "high"], ordered=True)
    result, plain = (fw.evaluate(GaussianNB(), X, each, cv=FOLDS) for each in (y, THREE))
    assert result.confusion.labels.tolist() == ["low", "mid", "high"]
    assert_array_equal(result.scores, plain.scores[:, [1, 2, 0]])
    assert result.metric("log_loss") == pytest.approx(plain.metric("log_loss"))
    assert result.metric("roc_auc") == pytest.approx(plain.metric("roc_auc"))


def test_predictions_come_from_predict_even_if_the_scores_disagree():
    class Cautious(GaussianNB):
        def predict(self, X):
            return np.where(self.predict_proba(X).max(axis=1) < 0.7, "maybe", super().predict(X))

    result, plain = (fw.evaluate(model, X, TWO, cv=FOLDS) for model in (Cautious(), GaussianNB()))
    assert result.confusion.labels.tolist() == ["churn", "maybe", "stay"]
    assert_array_equal(result.predictions == "maybe", plain.scores.max(axis=1) < 0.7)
    assert_array_equal(result.scores, np.insert(plain.scores, 1, 0, axis=1))
    for name in "roc_auc", "average_precision", "log_loss", "brier":
        assert result.metric(name) == pytest.approx(plain.metric(name))
        assert result.compare(plain, name).difference == pytest.approx(0)
    assert plain.compare(result, "accuracy").second == pytest.approx(result.confusion.accuracy())


def test_a_constant_model_has_an_auc_of_a_half_over_grouped_folds():
    y = (np.arange(100) % 7 < 2)[GROUPS]
    result = fw.evaluate(DummyClassifier(), X, y, cv=FOLDS, groups=GROUPS)
    low, high = result.interval("roc_auc")
    assert low < result.metric("roc_auc") == 0.5 < high
    assert result.score_counts.roc_auc() < 0.5


@pytest.mark.parametrize("y", [AMOUNTS, AMOUNTS[:, None], np.c_[AMOUNTS, X[:, 1] ** 2]])
def test_regressors(y):
    result = fw.evaluate(Ridge(), X, y, random_state=3, sample_weight=WEIGHTS)
    assert result.folds == fw.assign_folds(300, 5, random_state=3)
    rows, _, predictions = plain_loop(Ridge(), X, y.squeeze(), result.folds, weights=WEIGHTS)
    assert_allclose(result.predictions[rows], predictions)
    for name, metric in [
        ("rmse", metrics.root_mean_squared_error),
        ("mae", metrics.mean_absolute_error),
        ("r2", metrics.r2_score),
    ]:
        expected = metric(y[rows], predictions, sample_weight=WEIGHTS[rows])
        assert result.metric(name) == pytest.approx(expected)
        assert f"{expected:.4g}" in repr(result)
    for attribute in "confusion", "by_fold", "scores", "score_counts":
        with pytest.raises(AttributeError, match=f"{attribute} does not apply .* 'rmse'"):
            getattr(result, attribute)
    with pytest.raises(ValueError, match="does not apply to a regressor"):
        result.metric("accuracy")


@pytest.mark.parametrize(
    ("model", "convert"),
    [
        (OneVsRestClassifier(GaussianNB()), np.asarray),
        (OneVsRestClassifier(GaussianNB()), sparse.csr_array),
        (DecisionTreeClassifier(max_depth=3, random_state=0), np.ndarray.tolist),
        (RidgeClassifier(), lambda tags: 2 * tags - 1),
    ],
)
def test_multilabel(model, convert):
    result = fw.evaluate(model, TAGS_X, convert(TAGS), cv=3, random_state=0)
    assert result.folds == fw.assign_folds(300, 3, stratify=TAGS, balance="labels", random_state=0)
    predictions = ms.cross_val_predict(model, TAGS_X, TAGS, cv=result.folds)
    assert_array_equal(result.predictions, predictions)
    assert result.confusion == fw.confusion_by_label(TAGS, predictions)
    assert result.metric("accuracy") == pytest.approx(metrics.accuracy_score(TAGS, predictions))
    for average in "micro", "macro":
        expected = metrics.f1_score(TAGS, predictions, average=average)
        assert result.metric("f1", average=average) == pytest.approx(expected)
    expected = mean_score(model, TAGS_X, TAGS, "roc_auc", result.folds)
    assert result.metric("roc_auc") == pytest.approx(expected)
    assert f"{expected:.3f}" in repr(result)
    assert result.score_counts == fw.score_counts_by_label(TAGS, result.scores)
    with pytest.raises(AttributeError, match="a matrix for each label"):
        result.by_fold  # noqa: B018


def test_named_labels_of_which_a_fold_never_sees_one():
    tags = pytest.importorskip("pandas").DataFrame(TAGS, columns=list("dcba"))
    tags["c"] = (FOLDS.ids == 0).astype(int)
    result = fw.evaluate(DecisionTreeClassifier(max_depth=2), TAGS_X, tags, cv=FOLDS)
    assert list(result.confusion.keys) == list("dcba")
    assert not result.scores[FOLDS.ids == 0, 1].any()
    assert result.metric("f1", label="a") == pytest.approx(result.confusion["a"].f1(1))


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    "cv",
    [
        ms.RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0),
        ms.ShuffleSplit(1, random_state=0),
        ms.TimeSeriesSplit(3),
        fw.time_folds(ROWS[::-1] // 2, 3, gap=4),
    ],
)
def test_any_splitter(cv, scale):
    model = RidgeClassifier(alpha=30)
    result = fw.evaluate(model, X, TWO, cv=cv, scale=scale)
    model = make_pipeline(MinMaxScaler(), model) if scale else model
    rows, fold_ids, predictions = plain_loop(model, X, TWO, cv)
    assert_array_equal(result.rows, rows)
    assert_array_equal(result.fold_ids, fold_ids)
    assert_array_equal(result.predictions, predictions)
    assert_allclose(result.scores[:, 1], plain_loop(model, X, TWO, cv, "decision_function")[2])
    assert result.metric("roc_auc") == pytest.approx(mean_score(model, X, TWO, "roc_auc", cv))
    assert result.by_fold.accuracy().mean() == pytest.approx(mean_score(model, X, TWO, None, cv))
    with pytest.raises(AttributeError, match="Use rows"):
        result.folds  # noqa: B018


@pytest.mark.parametrize("cv", [ms.TimeSeriesSplit(3), fw.time_folds(ROWS, 3)])
def test_only_folds_in_time_may_cut_groups(cv):
    result = fw.evaluate(GaussianNB(), X, TWO, cv=cv, groups=ROWS % 50)
    rows = result.rows
    expected = fw.interval("accuracy", TWO[rows], result.predictions, groups=rows % 50)
    assert result.interval("accuracy") == pytest.approx(expected)
    with pytest.raises(ValueError, match="Only time_folds and TimeSeriesSplit"):
        fw.evaluate(GaussianNB(), X, TWO, cv=list(cv.split(X)), groups=ROWS % 50)


@pytest.mark.parametrize("cv", [ms.TimeSeriesSplit(), fw.time_folds(np.arange(1200)[::-1] // 20)])
def test_intervals_allow_for_errors_that_are_alike_in_time(cv):
    rng, model = np.random.default_rng(0), DummyRegressor(strategy="constant", constant=0)
    n_covered = 0
    for _ in range(60):
        errors = (rng.normal(size=60).repeat(20) + rng.normal(size=1200)) / 2**0.5
        result = fw.evaluate(model, errors[:, None], errors, cv=cv)
        low, high = result.interval("rmse")
        n_covered += low <= 1 <= high
    assert n_covered >= 52
    assert "20 runs of time" in repr(result)


@pytest.mark.parametrize("months", [ROWS % 12, ROWS // 25])
def test_equal_times_count_as_one_group_in_any_order(months):
    folds = pickle.loads(pickle.dumps(fw.time_folds(months)))
    result = pickle.loads(pickle.dumps(fw.evaluate(GaussianNB(), X, TWO, cv=folds)))
    rows = result.rows
    by_month = fw.interval("accuracy", TWO[rows], result.predictions, groups=months[rows])
    assert result.interval("accuracy") == pytest.approx(by_month)
    assert "10 runs of time" in repr(result)


def test_rows_of_unknown_times_make_each_fold_a_group():
    stretches = ROWS % 31 % 6
    result = fw.evaluate(GaussianNB(), X, TWO, cv=fw.TimeFolds(stretches, stretches, 5))
    assert "each fold as one group" in repr(result)
    by_fold = fw.interval("accuracy", TWO[result.rows], result.predictions, groups=result.fold_ids)
    assert result.interval("accuracy") == pytest.approx(by_fold)
    with pytest.raises(ValueError, match="not independent"):
        result.confusion.interval("accuracy")


def test_repeats_do_not_narrow_an_interval():
    once, often = (fw.evaluate(GaussianNB(), X, TWO, cv=list(FOLDS) * n) for n in (1, 6))
    for name in "accuracy", "roc_auc", "log_loss":
        assert often.interval(name) == pytest.approx(once.interval(name), abs=0.01)
    assert "300 rows in 18 folds, 1,800 predictions" in repr(often)


@pytest.mark.parametrize("y", [TWO, THREE, TAGS])
@pytest.mark.parametrize("options", [{"cv": FOLDS, "groups": GROUPS}, {"cv": list(FOLDS) * 2}])
def test_no_part_gives_an_interval_that_ignores_groups_or_repeats(y, options):
    result = fw.evaluate(DecisionTreeClassifier(max_depth=2), X, y, **options)
    result = pickle.loads(pickle.dumps(result))
    parts = [(result.confusion, "accuracy"), (result.score_counts, "roc_auc")]
    if y is TWO:
        parts += [(result.by_fold[0], "accuracy"), (result.score_counts.at(0.5), "accuracy")]
    else:
        parts += [(part, "roc_auc") for _, part in result.score_counts.items()]
    for part, metric in parts:
        with pytest.raises(ValueError, match=r"result\.interval"):
            part.interval(metric)


def test_intervals_and_comparisons_use_the_groups_and_weights_of_the_run():
    options = {"groups": GROUPS, "sample_weight": WEIGHTS}
    first, second = (
        fw.evaluate(GaussianNB(), X[:, columns], TWO, cv=FOLDS, **options)
        for columns in ([1], [0, 1])
    )
    rows, _, scores = plain_loop(GaussianNB(), X[:, :2], TWO, FOLDS, "predict_proba", WEIGHTS)
    assert_allclose(second.scores[rows], scores)
    assert second.confusion.counts == pytest.approx(
        metrics.confusion_matrix(TWO, second.predictions, sample_weight=WEIGHTS)
    )
    areas = [
        metrics.roc_auc_score(TWO[test], second.scores[test, 1], sample_weight=WEIGHTS[test])
        for _, test in FOLDS
    ]
    assert second.metric("roc_auc") == pytest.approx(np.mean(areas))
    verdict = first.compare(second, "roc_auc")
    assert (verdict.first, verdict.second) == pytest.approx(
        (first.metric("roc_auc"), np.mean(areas))
    )
    assert verdict.low > 0
    assert "stay" not in str(verdict)
    options |= {"average": "macro", "level": 0.9}
    expected = fw.interval("f1", TWO, second.predictions, **options)
    assert second.interval("f1", average="macro", level=0.9) == expected
    expected = fw.compare("f1", TWO, first.predictions, second.predictions, **options)
    assert first.compare(second, "f1", average="macro", level=0.9) == expected


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"cv": 3}, "different folds"),
        ({"cv": list(FOLDS)[:2]}, "different rows or folds"),
        ({"y": TWO[::-1]}, "values of y differ"),
        ({"groups": GROUPS}, "different groups"),
        ({"sample_weight": WEIGHTS}, "different weights"),
        ({"estimator": DummyRegressor(), "y": AMOUNTS}, "different tasks"),
    ],
)
def test_results_that_do_not_pair_are_not_compared(changes, cause):
    options = {"estimator": GaussianNB(), "X": X, "y": TWO, "cv": FOLDS}
    with pytest.raises(ValueError, match=cause):
        fw.evaluate(**options).compare(fw.evaluate(**options | changes), "accuracy")


@pytest.mark.parametrize(
    ("model", "y"), [(GaussianNB(), TWO), (LinearRegression(), AMOUNTS), (RidgeClassifier(), TAGS)]
)
def test_a_result_is_a_value(model, y):
    y, weights = y.copy(), WEIGHTS.copy()
    result = fw.evaluate(model, X, y, cv=list(FOLDS) * 2, sample_weight=weights, groups=GROUPS)
    stored, report = pickle.dumps(result, 0), repr(result)
    y[:], weights[:] = y[::-1].copy(), 1
    loaded = pickle.loads(stored)
    assert (loaded, hash(loaded), repr(loaded)) == (result, hash(result), report)
    assert b"foldwise._" not in stored
    assert loaded != fw.evaluate(model, X, y, cv=FOLDS)
    for array in loaded.predictions, loaded.rows, loaded.fold_ids:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = array[1]


def test_a_result_of_the_first_release_has_counts_but_no_intervals():
    new = fw.evaluate(GaussianNB(), X, TWO, cv=FOLDS)
    old = fw.Evaluation(new.folds, new.by_fold, new.predictions)
    assert (old.confusion, old.folds) == (new.confusion, FOLDS)
    assert old == pickle.loads(pickle.dumps(old)) != new
    assert old.metric("f1", label="churn") == pytest.approx(new.metric("f1"))
    assert "does not say whether its rows had groups" in repr(old)
    for ask in old.interval, old.confusion.interval, lambda name: new.compare(old, name):
        with pytest.raises(ValueError, match="groups"):
            ask("accuracy")
    assert not hasattr(old, "scores")


def test_the_report_of_two_classes():
    result = fw.evaluate(GaussianNB(), X, TWO, cv=FOLDS)
    lines = {line.split("  ")[0]: line.split() for line in repr(result).splitlines()}
    by_fold = ms.cross_validate(GaussianNB(), X, TWO, cv=FOLDS, scoring="roc_auc")["test_score"]
    spread = by_fold.mean(), by_fold.std(), by_fold.min(), by_fold.max()
    numbers = by_fold.mean(), *result.interval("roc_auc"), *spread
    assert [text for text in lines["AUC"][1:] if text != "to"] == [f"{n:.3f}" for n in numbers]
    assert {"average precision", "log loss", "F1"} <= set(lines)
    assert f"largest class, stay, has accuracy {np.mean(TWO == 'stay'):.3f}" in repr(result)


def test_the_report_explains_its_gaps():
    class Unsure(GaussianNB):
        def predict_proba(self, X):
            return np.full((len(X), 2), np.nan)

    few_groups = fw.evaluate(GaussianNB(), X, TWO, cv=2, groups=ROWS % 2)
    assert "No interval for accuracy, balanced accuracy" in repr(few_groups)
    assert "Some scores are NaN" in repr(fw.evaluate(Unsure(), X, TWO))
    one_by_one = fw.evaluate(GaussianNB(), X[:30], TWO[:30], cv=ms.LeaveOneOut())
    assert np.isnan(one_by_one.metric("roc_auc"))
    assert "no fold has both" in repr(one_by_one)
