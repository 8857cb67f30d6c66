"""A whole cross-validation, where the model's own fit sets the ceiling."""

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from workload import OURS, SCIKIT_LEARN, Workload

import foldwise as fw

SCORERS = [
    "accuracy",
    "balanced_accuracy",
    "f1_macro",
    "roc_auc_ovr",
    "average_precision",
    "neg_log_loss",
]


def make():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 500_000)
    return rng.normal(size=(len(y), 30)) + 0.3 * y[:, None], y


def with_foldwise(X, y):
    result = fw.evaluate(GaussianNB(), X, y, scale=True, random_state=0, progress=False)
    by_fold = result.by_fold
    of_labels = by_fold.accuracy(), by_fold.balanced_accuracy(), by_fold.f1(average="macro")
    areas = result.metric("roc_auc"), result.metric("average_precision")
    # The folds are of one size, so the pooled loss is the mean of theirs.
    return [*(values.mean() for values in of_labels), *areas, -result.metric("log_loss")]


def with_scikit_learn(X, y):
    pipeline, cv = (
        make_pipeline(MinMaxScaler(), GaussianNB()),
        StratifiedKFold(5, shuffle=True, random_state=0),
    )
    scores = cross_validate(pipeline, X, y, cv=cv, scoring=SCORERS)
    return [scores[f"test_{name}"].mean() for name in SCORERS]


WORKLOADS = [
    Workload(
        "evaluate, GaussianNB, 500k x 30",
        1.6,
        make,
        {OURS: with_foldwise, SCIKIT_LEARN: with_scikit_learn},
    )
]
