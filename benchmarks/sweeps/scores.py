"""Each method of score counts, from the rows, beside the scikit-learn calls for the same answer."""

from functools import partial

import numpy as np
import pandas as pd
import sklearn.metrics  # noqa: F401
from sklearn.calibration import calibration_curve

import foldwise as fw
from sweeps import Case

FLOOR = 4


def case(name, ours, theirs):
    """`theirs` is given the module `metrics`."""

    def call(library):
        return ours() if library is fw else theirs(library.metrics)

    return Case(name, FLOOR, call, has_twin=False)


def area_case(kind, y, scores, max_size=None, **options):
    return case(
        f"score_counts, roc_auc, {kind}",
        lambda: fw.score_counts(y, scores, max_size=max_size, **options).roc_auc(),
        lambda metrics: metrics.roc_auc_score(y.ravel(), scores.ravel(), **options),
    )


def best_f1(y, scores, metrics):
    precision, recall, thresholds = metrics.precision_recall_curve(y, scores)
    return thresholds[np.nanargmax(precision * recall / (precision + recall))]


def method_cases(y, scores):
    methods = {
        "average_precision": ((), lambda metrics: metrics.average_precision_score(y, scores)),
        "log_loss": ((), lambda metrics: metrics.log_loss(y, scores)),
        "brier": ((), lambda metrics: metrics.brier_score_loss(y, scores)),
        "calibration": ((), lambda _: calibration_curve(y, scores, n_bins=10)),
        "calibration_error": ((), lambda _: calibration_curve(y, scores, n_bins=10)),
        "at": ((0.5,), lambda metrics: metrics.confusion_matrix(y, scores >= 0.5)),
        "best_threshold": (("f1",), partial(best_f1, y, scores)),
    }
    counts = fw.score_counts(y, scores)
    for name, (arguments, theirs) in methods.items():
        yield case(f"ScoreCounts.{name}", partial(getattr(counts, name), *arguments), theirs)


def group_case(kind, groups, y, scores):
    frame = pd.DataFrame({"group": groups, "y": y, "score": scores})
    return case(
        f"score_counts_by, {kind}",
        lambda: fw.score_counts_by(frame["group"], y, scores).roc_auc(),
        lambda metrics: [
            metrics.roc_auc_score(rows["y"], rows["score"]) for _, rows in frame.groupby("group")
        ],
    )


def label_case(rng, n_rows, n_labels):
    present, scores = rng.random((n_rows, n_labels)) < 0.3, rng.random((n_rows, n_labels), "f4")
    return case(
        f"score_counts_by_label, {n_labels} labels",
        lambda: fw.score_counts_by_label(present, scores).roc_auc(),
        lambda metrics: metrics.roc_auc_score(present, scores, average=None),
    )


def cases(n_rows):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, n_rows)
    logits = rng.normal(y - 0.5)
    scores = 1 / (1 + np.exp(-logits))
    yield from method_cases(y, scores)
    yield area_case("float64", y, scores)
    yield area_case("float16", y, scores.astype(np.float16))
    yield area_case("float32 logits", y, logits.astype(np.float32))
    yield area_case("weighted", y, scores, sample_weight=rng.random(n_rows))
    yield area_case("masks", y.astype(np.uint8).reshape(2, 5, -1), scores.reshape(2, 5, -1))
    yield area_case("max_size", y, scores, 2**18)
    yield area_case("max_size, overconfident", y, 1 / (1 + np.exp(-12 * logits)), 2**18)
    yield area_case("max_size, weighted", y, scores, 2**18, sample_weight=rng.random(n_rows))
    if n_rows <= 10**6:
        yield group_case("3 names", rng.choice(["north", "east", "south"], n_rows), y, scores)
        yield group_case("skewed", rng.zipf(1.3, n_rows) % 1000, y, scores)
    for n_labels in 3, 20, 1000:
        if n_rows * n_labels <= 2 * 10**7:
            yield label_case(rng, n_rows, n_labels)
