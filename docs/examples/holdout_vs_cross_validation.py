"""Scores one classifier on Iris in three ways: a hold-out, folds by hand and `cross_val_score`.

A hold-out judges the model on a third of the rows. Cross-validation tests every row once, and
shows how much the score moves from one sample to the next.
"""

import numpy as np
from sklearn.datasets import load_iris
from sklearn.svm import SVC

import foldwise as fw
from foldwise.model_selection import cross_val_score

iris = load_iris()
X, y = iris.data, iris.target_names[iris.target]


def score(title, X_train, X_test, y_train, y_test):
    accuracy = fw.confusion(y_test, SVC().fit(X_train, y_train).predict(X_test)).accuracy()
    print(f"  {title}: {accuracy:.2f} (trained on {len(y_train)} rows, tested on {len(y_test)})")
    return accuracy


print("Hold-out")
holdout_score = score("one split", *fw.split(X, y, sizes=(2 / 3, 1 / 3), random_state=0))

print("Shuffled folds")
folds = fw.assign_folds(len(X), 3, random_state=0)
fold_scores = [
    score(f"fold {fold}", X[train], X[test], y[train], y[test])
    for fold, (train, test) in enumerate(folds)
]
print(f"  mean: {np.mean(fold_scores):.2f}")

print("cross_val_score, on stratified folds of 50 rows")
library_scores = cross_val_score(SVC(), X, y, cv=3)
print(f"  folds: {library_scores}\n  mean: {library_scores.mean():.2f}")
