"""Times three ordinary scripts with and without the patch, and shows where the time still goes.

Example: python benchmarks/scripts.py --rows 20000
"""

import argparse
import signal
import time
from collections import Counter
from timeit import repeat

import numpy as np
import pandas as pd
from sklearn import datasets, metrics
from sklearn import model_selection as ms
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import foldwise as fw

SECONDS_PER_SAMPLE = 0.001
MODELS = LogisticRegression, Ridge
STEPS = SimpleImputer, OneHotEncoder, ColumnTransformer
# scikit-learn's own functions that are worth a line each.
CHORES = {"_safe_indexing": "gathering rows", "clone": "cloning"}


def classifier_search(n_rows):
    X, y = datasets.make_classification(n_rows, 30, weights=[0.8], random_state=0)

    def script():
        X_train, X_test, y_train, y_test = ms.train_test_split(X, y, stratify=y, random_state=0)
        model = make_pipeline(StandardScaler(), LogisticRegression())
        grid = {"logisticregression__C": [0.01, 0.1, 1, 10]}
        search = ms.GridSearchCV(model, grid, scoring="roc_auc").fit(X_train, y_train)
        metrics.classification_report(y_test, search.predict(X_test))
        metrics.log_loss(y_test, search.predict_proba(X_test))

    return script


def regression(n_rows):
    X, y = datasets.make_regression(n_rows, 30, noise=20, random_state=0)

    def script():
        cv = ms.KFold(5, shuffle=True, random_state=0)
        scoring = ["r2", "neg_root_mean_squared_error", "neg_mean_absolute_error"]
        for alpha in 0.1, 1, 10:
            model = make_pipeline(StandardScaler(), Ridge(alpha))
            ms.cross_validate(model, X, y, cv=cv, scoring=scoring)

    return script


def data_frame(n_rows):
    X, y = datasets.make_classification(n_rows, 20, random_state=0)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.where(rng.random(X.shape) < 0.02, np.nan, X)).add_prefix("x")
    numbers, texts = list(frame), ["plan", "region"]
    frame[texts] = rng.choice(list("abcdef"), (n_rows, 2))

    def script():
        scaling = make_pipeline(SimpleImputer(), StandardScaler())
        columns = ColumnTransformer([("x", scaling, numbers), ("text", OneHotEncoder(), texts)])
        model = make_pipeline(columns, LogisticRegression())
        ms.cross_validate(model, frame, y, scoring=["roc_auc", "f1", "neg_log_loss"])

    return script


def owner_of(frame):
    """What the innermost call that can be named is doing."""
    while frame:
        code, instance = frame.f_code, frame.f_locals.get("self")
        if frame.f_globals["__name__"].startswith("foldwise."):
            return "foldwise"
        if isinstance(instance, MODELS) and code.co_name in ("fit", "predict", "decision_function"):
            return "the model's fit" if code.co_name == "fit" else "the model's predictions"
        if code.co_name in CHORES:
            return CHORES[code.co_name]
        if isinstance(instance, STEPS):
            return type(instance).__name__
        frame = frame.f_back
    return "scorers, pipelines and other checks"


def shares_of_time(script):
    """A signal waits while compiled code runs, so a sample counts all the time since the last."""
    seconds, last = Counter(), time.perf_counter()

    def sample(_, frame):
        nonlocal last
        seconds[owner_of(frame)] += time.perf_counter() - last
        last = time.perf_counter()
        signal.setitimer(signal.ITIMER_REAL, SECONDS_PER_SAMPLE)

    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, SECONDS_PER_SAMPLE)
    for _ in range(3):
        script()
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    return {owner: part / seconds.total() for owner, part in seconds.most_common()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000)
    n_rows = parser.parse_args().rows
    for make in classifier_search, regression, data_frame:
        script = make(n_rows)
        before = min(repeat(script, number=1, repeat=3))
        with fw.patch():
            after = min(repeat(script, number=1, repeat=3))
            shares = shares_of_time(script)
        print(f"{make.__name__}: {before:.2f} s, patched {after:.2f} s ({before / after:.2f}x)")
        print(*(f"{share:6.0%}  {owner}" for owner, share in shares.items()), sep="\n")


if __name__ == "__main__":
    main()
