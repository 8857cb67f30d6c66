"""Jobs whose rows, and often whose classes or groups, grow with `size`."""

from collections import deque
from functools import partial

import numpy as np

import foldwise as fw
from foldwise import metrics, preprocessing
from foldwise import model_selection as ms


def labels(size, n_classes, seed=0):
    return np.random.default_rng(seed).permutation(size) % n_classes


def pair(size, n_classes):
    return labels(size, n_classes), labels(size, n_classes, seed=1)


def table(*shape):
    return np.random.default_rng(0).random(shape)


def splits(splitter, y, groups=None):
    return lambda: deque(splitter.split(y, y, groups), maxlen=0)


def scaled_folds(X, n_folds):
    folds = fw.assign_folds(len(X), n_folds, random_state=0)
    return lambda: deque(fw.scaled_folds(X, folds), maxlen=0)


SHUFFLED = {"shuffle": True, "random_state": 0}

JOBS = {
    "confusion, rows": lambda n: partial(fw.confusion, *pair(n, 10)),
    "confusion_by, groups": lambda n: partial(fw.confusion_by, labels(n, n // 5), *pair(n, 2)),
    "MCC, classes": lambda n: partial(metrics.matthews_corrcoef, *pair(n, n // 5)),
    "MCC, text classes": lambda n: partial(
        metrics.matthews_corrcoef, *(y.astype("U8") for y in pair(n, n // 5))
    ),
    "weighted kappa, classes": lambda n: partial(
        metrics.cohen_kappa_score, *pair(n, n // 5), weights="linear"
    ),
    "F1, listed classes": lambda n: partial(
        metrics.f1_score, *pair(n, n // 5), labels=np.arange(n // 10), average="macro"
    ),
    "ROC curve, rows": lambda n: partial(metrics.roc_curve, labels(n, 2), table(n)),
    "score_counts_by, groups": lambda n: partial(
        fw.score_counts_by, labels(n, n // 5, seed=1), labels(n, 2), table(n)
    ),
    "compare by AUC, groups": lambda n: partial(
        fw.compare, "roc_auc", labels(n, 2), *table(2, n), groups=labels(n, n // 5, seed=1)
    ),
    "interval of F1, groups": lambda n: partial(
        fw.interval, "f1", *pair(n, 10), groups=labels(n, n // 5, seed=2), average="macro"
    ),
    "balanced labels, rows": lambda n: partial(
        fw.assign_folds, n, stratify=table(n, 8) < 0.2, balance="labels", random_state=0
    ),
    "KFold, rows": lambda n: splits(ms.KFold(**SHUFFLED), labels(n, 2)),
    "StratifiedKFold, classes": lambda n: splits(ms.StratifiedKFold(**SHUFFLED), labels(n, n // 5)),
    "StratifiedShuffleSplit, classes": lambda n: splits(
        ms.StratifiedShuffleSplit(2, test_size=0.3, random_state=0), labels(n, n // 5)
    ),
    "GroupKFold, text groups": lambda n: splits(
        ms.GroupKFold(**SHUFFLED), labels(n, 2), labels(n, n // 5).astype(str).astype(object)
    ),
    "StratifiedGroupKFold, groups": lambda n: splits(
        ms.StratifiedGroupKFold(), labels(n, 3), labels(n, n // 5, seed=1)
    ),
    "split, classes and groups": lambda n: partial(
        fw.split, range(n), stratify=labels(n, n // 50), groups=labels(n, n // 5, seed=1)
    ),
    "minmax_scale, rows": lambda n: partial(preprocessing.minmax_scale, table(n, 8)),
    "minmax_scale, columns": lambda n: partial(preprocessing.minmax_scale, table(8, n)),
    "scaled_folds, rows": lambda n: scaled_folds(table(n, 8), 5),
}
