"""Tools built on scikit-learn, imported before the patch, agree under it and reach our kernels."""

import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import accuracy_score, recall_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import foldwise as fw
from foldwise._backend.tally import recording

X, y = load_breast_cancer(return_X_y=True)


def assert_same_under_patch(job, *reached):
    expected = job()  # Whatever the tool imports lazily is thus imported before the patch too.
    with fw.patch(), recording() as calls:
        found = job()
    assert_allclose(found, expected, rtol=1e-9)
    assert set(reached) <= {call.name for call in calls}
    assert not [call for call in calls if call.reason]


def test_imbalanced_learn():
    imblearn = pytest.importorskip("imblearn")

    def job():
        sampler = imblearn.over_sampling.RandomOverSampler(random_state=0)
        model = imblearn.pipeline.make_pipeline(MinMaxScaler(), sampler, GaussianNB())
        scores = cross_val_score(model, X, y, scoring="balanced_accuracy")
        return [*scores, imblearn.metrics.geometric_mean_score(y, model.fit(X, y).predict(X))]

    assert_same_under_patch(
        job, "MinMaxScaler.fit", "StratifiedKFold.split", "balanced_accuracy_score"
    )


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    ("folds", "reached"),
    [(None, "StratifiedKFold.split"), (KFold(3, shuffle=True, random_state=0), "KFold.split")],
)
def test_lightgbm_cv(folds, reached):
    lightgbm = pytest.importorskip("lightgbm")
    settings = {"objective": "binary", "verbose": -1, "num_threads": 1}

    def job():
        return list(lightgbm.cv(settings, lightgbm.Dataset(X, y), 3, folds=folds).values())

    assert_same_under_patch(job, reached)


def test_optuna():
    optuna = pytest.importorskip("optuna")

    def objective(trial):
        smoothing = trial.suggest_float("smoothing", 1e-9, 1, log=True)
        model = make_pipeline(MinMaxScaler(), GaussianNB(var_smoothing=smoothing))
        return cross_val_score(model, X, y, cv=3, scoring="roc_auc").mean()

    def job():
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
        study.optimize(objective, n_trials=4)
        return [trial.value for trial in study.trials]

    assert_same_under_patch(job, "roc_auc_score", "MinMaxScaler.transform")


def test_mlxtend():
    selection = pytest.importorskip("mlxtend.feature_selection")
    evaluate = pytest.importorskip("mlxtend.evaluate")

    def job():
        selector = selection.SequentialFeatureSelector(GaussianNB(), 2, scoring="f1", cv=3)
        selector.fit(X[:, :4], y)
        models = GaussianNB(), GaussianNB(var_smoothing=0.1)
        t_test = evaluate.paired_ttest_5x2cv(*models, X, y, random_seed=0)
        return [*selector.k_feature_idx_, selector.k_score_, *t_test]

    assert_same_under_patch(job, "f1_score", "train_test_split", "accuracy_score")


def test_fairlearn():
    metrics = pytest.importorskip("fairlearn.metrics")
    predicted = GaussianNB().fit(X, y).predict(X)
    data = {"y_true": y, "y_pred": predicted, "sensitive_features": X[:, 1] > 19}

    def job():
        frame = metrics.MetricFrame(metrics={"a": accuracy_score, "r": recall_score}, **data)
        return [*frame.by_group.to_numpy().ravel(), metrics.equalized_odds_difference(**data)]

    assert_same_under_patch(job, "accuracy_score", "recall_score", "confusion_matrix")
