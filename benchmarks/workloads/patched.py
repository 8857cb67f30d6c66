"""Whole scikit-learn jobs, with and without `patch()`. The model's own work sets the ceiling."""

from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from workload import OURS, SCIKIT_LEARN, Workload

import foldwise as fw
from workloads import evaluation

tumours = partial(load_breast_cancer, return_X_y=True)


def fitted_on_tumours():
    X, y = tumours()
    return scaled(LogisticRegression()).fit(X, y), X, y


def scaled(model):
    return make_pipeline(MinMaxScaler(), model)


def search(X, y):
    scoring = ["accuracy", "precision", "recall", "f1"]
    grid = {"logisticregression__C": np.logspace(-2, 2, 12)}
    found = GridSearchCV(scaled(LogisticRegression()), grid, scoring=scoring, refit="f1").fit(X, y)
    return [found.cv_results_[f"mean_test_{name}"] for name in scoring]


def search_by_probabilities(X, y):
    scoring = ["roc_auc", "neg_log_loss", "f1"]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    grid = {"logisticregression__C": [0.01, 0.1, 1, 10]}
    found = GridSearchCV(model, grid, scoring=scoring, refit="roc_auc").fit(X, y)
    return [found.cv_results_[f"mean_test_{name}"] for name in scoring]


def rank_features(model, X, y):
    found = permutation_importance(model, X, y, scoring="f1", n_repeats=20, random_state=0)
    return found.importances


def tune_threshold(X, y):
    tuned = TunedThresholdClassifierCV(scaled(LogisticRegression()), scoring="f1").fit(X, y)
    return tuned.best_threshold_, tuned.best_score_


def patched(job, *arguments):
    with fw.patch():
        return job(*arguments)


WORKLOADS = [
    Workload(f"patched {name}", target, make, {OURS: partial(patched, job), SCIKIT_LEARN: job})
    for name, target, make, job in [
        (
            "cross_validate, GaussianNB, 500k x 30",
            1.4,
            evaluation.make,
            evaluation.with_scikit_learn,
        ),
        ("GridSearchCV, 569 rows, 4 scorers", 2, tumours, search),
        *(
            (
                f"GridSearchCV by AUC, log loss and F1, {n_rows:,} x 30",
                target,
                partial(make_classification, n_rows, 30, random_state=0),
                search_by_probabilities,
            )
            for n_rows, target in [(7_000, 1.9), (70_000, 1.3)]
        ),
        ("permutation_importance, F1", 3, fitted_on_tumours, rank_features),
        ("TunedThresholdClassifierCV, F1", 12, tumours, tune_threshold),
    ]
]
