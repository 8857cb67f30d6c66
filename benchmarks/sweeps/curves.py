"""Curves and their areas, over score dtypes, ties, weights, containers and class counts."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import sklearn.metrics  # noqa: F401

import foldwise.metrics
from sweeps import Case

FLOOR = 4
AREAS = ["roc_auc_score", "average_precision_score"]
CURVES = ["roc_curve", "precision_recall_curve", "det_curve", "confusion_matrix_at_thresholds"]


def case(function, kind, *args, **options):
    def call(library):
        return getattr(library.metrics, function)(*args, **options)

    native = None
    if function == "confusion_matrix_at_thresholds":
        native = partial(foldwise.confusion_at_thresholds, *args, **options)
    return Case(f"{function}, {kind}", FLOOR, call, native)


def binary_cases(rng, n_rows):
    y = rng.integers(0, 2, n_rows)
    logits = rng.normal(y - 0.5)
    scores, weights = 1 / (1 + np.exp(-logits)), rng.random(n_rows)
    for function in AREAS + CURVES:
        yield case(function, "float64", y, scores)
        yield case(function, "100 distinct scores", y, scores.round(2))
        yield case(function, "weighted", y, scores, sample_weight=weights)

    rare = np.arange(n_rows) % 1000 == 0
    inputs = {
        "float32 logits": (y, logits.astype(np.float32)),
        "float16": (y, scores.astype(np.float16)),
        "saturated": (y, 1 / (1 + np.exp(-20 * logits))),
        "sorted": (np.sort(y), np.sort(scores)),
        "hard predictions": (y, (scores > 0.5).astype(np.int64)),
        "bool scores": (y == 1, scores > 0.5),
        "uint8 scores": (y.astype(np.uint8), (scores * 255).astype(np.uint8)),
        "rare positives": (rare, scores),
        "float labels": (y.astype(float), scores),
        "labels -1 and 1": (2 * y - 1, scores),
        "strided": (y, np.stack([1 - scores, scores], axis=1)[:, 1]),
        "pandas": (pd.Series(y), pd.Series(scores)),
        "polars": (pl.Series(y), pl.Series(scores)),
    }
    if n_rows <= 10**6:
        inputs["lists"] = y.tolist(), scores.tolist()
    for kind, arrays in inputs.items():
        yield case("roc_auc_score", kind, *arrays)
        yield case("roc_curve", kind, *arrays)
        yield case("precision_recall_curve", f"{kind}, weighted", *arrays, sample_weight=weights)
    yield case("roc_auc_score", "max_fpr", y, scores, max_fpr=0.1)
    yield case("roc_curve", "whole weights", y, scores, sample_weight=rng.integers(0, 4, n_rows))
    if n_rows <= 10**6:
        words = np.array(["ham", "spam"])[y]
        for kind, labels in {"U": words, "object": words.astype(object)}.items():
            yield case("roc_curve", f"{kind} labels", labels, scores, pos_label="spam")


def many_class_cases(rng, n_rows, n_classes):
    y = rng.permutation(n_rows) % n_classes
    scores, weights = rng.dirichlet(np.ones(n_classes), n_rows), rng.random(n_rows)
    present, kind = (rng.random(scores.shape) < 0.3).astype(np.int64), f"{n_classes} classes"
    yield case("roc_auc_score", f"{kind}, ovr", y, scores, multi_class="ovr")
    yield case("roc_auc_score", f"{kind}, ovo", y, scores, multi_class="ovo")
    yield case("average_precision_score", f"{kind}, weighted", y, scores, sample_weight=weights)
    for average in ["weighted", "micro", *["samples"] * (n_rows <= 1000)]:
        for function in AREAS:
            yield case(function, f"{n_classes} labels, {average}", present, scores, average=average)


def cases(n_rows):
    rng = np.random.default_rng(0)
    yield from binary_cases(rng, n_rows)
    for n_classes in 3, 20:
        if n_rows * n_classes <= 10**7:
            yield from many_class_cases(rng, n_rows, n_classes)
