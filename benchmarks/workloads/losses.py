"""Means of a row's loss: log loss, Brier, top-k accuracy and the regression metrics."""

from functools import partial

import numpy as np
from sklearn import metrics as theirs
from workload import LIMIT, OURS, SCIKIT_LEARN, Workload, peer, read_limit

from foldwise import metrics as ours


def two_classes(n_rows):
    rng = np.random.default_rng(0)
    y_true = rng.integers(0, 2, n_rows)
    return y_true, 1 / (1 + np.exp(-rng.normal(y_true - 0.5)))


def ten_classes(n_rows):
    rng = np.random.default_rng(0)
    y_true, scores = rng.integers(0, 10, n_rows), rng.exponential(size=(n_rows, 10))
    scores[np.arange(n_rows), y_true] *= 5
    return y_true, scores / scores.sum(axis=1, keepdims=True)


def amounts(n_rows):
    rng = np.random.default_rng(0)
    y_true = rng.normal(100, 15, n_rows)
    return y_true, rng.normal(y_true, 5)


def numpy_log_loss(y_true, p):
    own = np.where(y_true, p, 1 - p) if p.ndim == 1 else p[np.arange(len(p)), y_true]
    return -np.log(own).mean()


def numpy_squared_error(y_true, y_pred):
    errors = y_true - y_pred
    return errors @ errors / len(errors)


def numpy_top_k(y_true, scores):
    own = scores[np.arange(len(scores)), y_true]
    return ((scores > own[:, None]).sum(axis=1) < 2).mean()


def with_polarbearings(name, y_true, y_pred):
    import polarbearings
    import polars as pl

    frame = pl.DataFrame({"truth": y_true, "predicted": y_pred})
    return frame.select(getattr(polarbearings, name)("truth", "predicted")).item()


# For each metric, its line of NumPy and its name in polarbearings.
RIVALS = {
    "log_loss": (numpy_log_loss, "log_loss"),
    "brier_score_loss": (numpy_squared_error, "brier_score"),
    "top_k_accuracy_score": (numpy_top_k, None),
    "mean_squared_error": (numpy_squared_error, "mse"),
    "r2_score": (lambda y, pred: 1 - numpy_squared_error(y, pred) / y.var(), "r2_score"),
}


def row(metric, name, target, make, n_rows):
    with_numpy, peer_name = RIVALS[metric]
    contenders = {
        OURS: getattr(ours, metric),
        SCIKIT_LEARN: getattr(theirs, metric),
        "NumPy": with_numpy,
        **({LIMIT: read_limit} if n_rows > 1000 else {}),
    }
    if make is not ten_classes:
        contenders |= peer("polarbearings", "polarbearings", partial(with_polarbearings, peer_name))
    return Workload(f"{metric}, {name}", target, partial(make, n_rows), contenders)


WORKLOADS = [
    row("log_loss", "10M, two classes", 150, two_classes, 10**7),
    row("log_loss", "1M x 10", 40, ten_classes, 10**6),
    row("log_loss", "569 rows", 100, two_classes, 569),
    row("brier_score_loss", "10M", 100, two_classes, 10**7),
    row("top_k_accuracy_score", "1M x 10", 50, ten_classes, 10**6),
    row("mean_squared_error", "10M", 6, amounts, 10**7),
    row("mean_squared_error", "569 rows", 40, amounts, 569),
    row("r2_score", "10M", 10, amounts, 10**7),
]
