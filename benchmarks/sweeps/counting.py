"""The label metrics, over dtypes, containers, layouts, weights, class counts and skew."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import sklearn.metrics  # noqa: F401
from samples import label_pairs, words_for
from scipy import sparse

import foldwise as fw
import foldwise.metrics
from sweeps import Case

FLOOR = 10
NUMBERS = {
    **{dtype: partial(np.asarray, dtype=dtype) for dtype in ("u1", "i4", "f2", "f4", "f8", ">i8")},
    "strided": lambda y: y.repeat(2)[::2],
    "column": lambda y: y[:, None],
    "negative": lambda y: y - 3,
    "wide ids": lambda y: y * 10**15,
    "dates": lambda y: y.astype("M8[D]"),
    "pandas": pd.Series,
    "pandas Int64": partial(pd.Series, dtype="Int64"),
    "pandas categories": partial(pd.Series, dtype="category"),
    "polars": pl.Series,
    "arrow": pa.array,
}
# scikit-learn needs many seconds for these past a million rows.
SLOW_FORMS = {
    "list": np.ndarray.tolist,
    "U": words_for,
    "objects": lambda y: words_for(y).astype(object),
    "list of strings": lambda y: words_for(y).tolist(),
    "pandas strings": lambda y: pd.Series(words_for(y)),
    "pandas string categories": lambda y: pd.Series(words_for(y), dtype="category"),
    "polars strings": lambda y: pl.Series(words_for(y)),
    "arrow strings": lambda y: pa.array(words_for(y)),
}
MACRO = {"average": "macro"}
METRICS = [
    ("accuracy_score", {}),
    ("zero_one_loss", {}),
    ("hamming_loss", {}),
    ("multilabel_confusion_matrix", {}),
    ("precision_score", MACRO),
    ("recall_score", {"average": "weighted", "labels": [2, 1]}),
    ("f1_score", MACRO),
    ("fbeta_score", {"beta": 2, "average": "micro"}),
    ("jaccard_score", MACRO),
    ("precision_recall_fscore_support", {}),
    ("classification_report", {}),
]
SINGLE_LABEL_METRICS = [
    ("confusion_matrix", {}),
    ("confusion_matrix", {"labels": [2, 1], "normalize": "true"}),
    ("balanced_accuracy_score", {}),
    ("matthews_corrcoef", {}),
    ("cohen_kappa_score", {}),
    ("cohen_kappa_score", {"weights": "quadratic"}),
]


def case(metric, options, description, pair, weights=None):
    def call(library):
        return getattr(library.metrics, metric)(*pair, sample_weight=weights, **options)

    is_native = metric == "confusion_matrix" and not options
    native = partial(fw.confusion, *pair, sample_weight=weights) if is_native else None
    return Case(f"{metric}({', '.join(options)}), {description}", FLOOR, call, native)


def inputs(n_rows):
    pair = label_pairs(n_rows, 7)
    for name, hold in (NUMBERS | (SLOW_FORMS if n_rows <= 10**6 else {})).items():
        yield name, [hold(labels) for labels in pair], None
    for dtype in ("f4", "i4"):
        yield f"{dtype} weights", pair, (1 + np.arange(n_rows) % 5).astype(dtype)
    for n_classes in (2, 45, 300, 3000):
        if n_classes < n_rows:
            yield f"{n_classes} classes", label_pairs(n_rows, n_classes), None
    order, is_rare = pair[0].argsort(), np.arange(n_rows) % 1000 == 1
    yield "many wide ids", [y * 10**12 for y in label_pairs(n_rows, min(n_rows // 10, 3000))], None
    yield "sorted", [labels[order] for labels in pair], None
    yield "one class at 99.9%", [labels * is_rare for labels in pair], None
    yield "bool", label_pairs(n_rows, 2, bool), None


def cases(n_rows):
    for description, pair, weights in inputs(n_rows):
        for metric in ("accuracy_score", "confusion_matrix"):
            yield case(metric, {}, description, pair, weights)

    pair, weights = label_pairs(n_rows, 7), np.linspace(1, 2, n_rows)
    for metric, options in METRICS + SINGLE_LABEL_METRICS:
        if n_rows <= 10**6 or metric != "classification_report":
            yield case(metric, options, "int64", pair)
            yield case(metric, options, "weighted", pair, weights)
    yield case("class_likelihood_ratios", {}, "int64", label_pairs(n_rows, 2))

    if n_rows <= 10**6:
        dense = [(y == 0).reshape(n_rows, 8).astype(int) for y in label_pairs(8 * n_rows, 4)]
        for metric, options in [*METRICS[:-1], ("f1_score", {"average": "samples"})]:
            yield case(metric, options, "dense multilabel", dense)
            yield case(metric, options, "sparse multilabel", [*map(sparse.csr_array, dense)])
