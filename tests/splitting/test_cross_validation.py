import runpy
from pathlib import Path

import numpy as np
import pytest
from reference import assert_matches
from sklearn import model_selection as sk
from sklearn.datasets import make_classification
from sklearn.dummy import DummyRegressor
from sklearn.naive_bayes import GaussianNB

from foldwise import metrics
from foldwise import model_selection as ms
from foldwise.model_selection._validation import _our_cv

X, Y = make_classification(60, 5, random_state=0)


@pytest.mark.parametrize("cv", [None, 3, sk.ShuffleSplit(2, random_state=0), 1, "three"], ids=str)
@pytest.mark.parametrize("scoring", [None, "f1", "roc_auc", "neg_log_loss", "unknown", ["f1"]])
def test_cross_val_score(cv, scoring):
    assert_matches(
        lambda: ms.cross_val_score(GaussianNB(), X, Y, cv=cv, scoring=scoring),
        lambda: sk.cross_val_score(GaussianNB(), X, Y, cv=cv, scoring=scoring),
    )


@pytest.mark.parametrize(
    "scoring",
    ["recall", ("accuracy", "roc_auc_ovr"), {"a": "average_precision"}, ["f1", "f1"], ["no"], []],
)
def test_cross_validate(scoring):
    def call(library):
        result = library.cross_validate(
            GaussianNB(), X, Y, cv=2, scoring=scoring, return_train_score=True, return_indices=True
        )
        return {name: value for name, value in result.items() if not name.endswith("_time")}

    assert_matches(lambda: call(ms), lambda: call(sk))


def test_our_splitters_and_metrics_are_the_ones_used():
    class Echo(GaussianNB):
        def fit(self, X, y):
            self.classes_ = np.array([0, 1])
            return self

        def predict(self, X):
            return X[:, 0]

    # scikit-learn's own refuse an object array of integers.
    scores = ms.cross_validate(Echo(), Y[:, None], Y.astype(object), scoring=["accuracy"])
    assert scores["test_accuracy"].tolist() == [1] * 5


def test_a_metric_is_not_a_scorer():
    with pytest.raises(ValueError, match="metric function rather than a scorer"):
        ms.cross_val_score(DummyRegressor(), X, Y, scoring=metrics.f1_score)


def test_only_class_labels_are_stratified():
    for y in Y, Y.astype(float), Y.astype("T"), Y[:, None]:
        assert type(_our_cv(3, GaussianNB(), y)) is ms.StratifiedKFold
        assert type(_our_cv(3, DummyRegressor(), y)) is ms.KFold
    for y in None, X[:, 0], X > 0:
        assert type(_our_cv(None, GaussianNB(), y)) is ms.KFold


def test_holdout_against_cross_validation_example(capsys):
    path = Path(__file__).parents[2] / "docs" / "examples" / "holdout_vs_cross_validation.py"
    example = runpy.run_path(str(path))
    assert example["library_scores"] == pytest.approx([0.96, 0.98, 0.94])
    assert example["holdout_score"] == pytest.approx(0.96, abs=0.02)
    assert np.mean(example["fold_scores"]) == pytest.approx(0.96, abs=0.02)
    assert capsys.readouterr().out.count("trained on 100 rows, tested on 50") == 4
