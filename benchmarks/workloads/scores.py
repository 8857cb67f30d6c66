"""Counts by score: every metric from one sort, slices, batches and a bounded size."""

from functools import partial

import numpy as np
import polars as pl
from numpy.testing import assert_allclose
from sklearn import metrics as theirs
from sklearn.calibration import calibration_curve
from workload import OURS, SCIKIT_LEARN, Workload, peer

import foldwise as fw
from workloads.curves import make

POLARS = "polars"
N_BATCHES = 1000


def every_metric(y, scores):
    counts = fw.score_counts(y, scores)
    return counts.roc_auc(), counts.average_precision(), counts.log_loss(), counts.calibration()[1]


def every_metric_with_sklearn(y, scores):
    functions = theirs.roc_auc_score, theirs.average_precision_score, theirs.log_loss
    return *(function(y, scores) for function in functions), calibration_curve(
        y, scores, n_bins=10
    )[0]


def every_metric_with_polarbearings(y, scores):
    import polarbearings as pb

    frame = pl.DataFrame({"y": y, "score": scores})
    metrics = (metric("y", "score") for metric in (pb.roc_auc, pb.average_precision, pb.log_loss))
    bins = pb.calibration_curve(frame, "y", "score", n_bins=10).lazy().collect()
    return *frame.select(metrics).row(0), bins["prob_true"].to_numpy()


def roughly(answers, expected):
    for answer, value in zip(answers, expected, strict=True):
        assert_allclose(answer, value, rtol=1e-4)  # The others sum float32 scores in float32.


def make_groups(is_skewed):
    rng, n_rows, n_groups = np.random.default_rng(0), 1_000_000, 10_000
    groups = rng.zipf(1.3, n_rows) % n_groups if is_skewed else rng.integers(0, n_groups, n_rows)
    y = rng.integers(0, 2, n_rows)
    return (pl.DataFrame({"group": groups, "y": y, "score": rng.normal(y - 0.5)}),)


def by_group(frame):
    return fw.score_counts_by(frame["group"], frame["y"], frame["score"]).roc_auc()


def by_group_with_polars(frame, area=None):
    if area is None:
        positives = pl.col("y").sum()
        ranks = (pl.col("score").rank() * pl.col("y")).sum()
        area = (ranks - positives * (positives + 1) / 2) / (positives * (pl.len() - positives))
    return frame.group_by("group").agg(area=area).sort("group")["area"].to_numpy()


def by_group_with_polarbearings(frame):
    import polarbearings as pb

    return by_group_with_polars(frame, pb.roc_auc("y", "score"))


def make_batches():
    return tuple(np.split(column[:1_000_000], N_BATCHES) for column in make("float32"))


def over_batches(ys, scores):
    return sum(map(fw.score_counts, ys, scores)).roc_auc()


def over_batches_with_sklearn(ys, scores):
    return theirs.roc_auc_score(np.concatenate(ys), np.concatenate(scores))


def over_batches_with_torchmetrics(ys, scores):
    import torch
    from torchmetrics.classification import BinaryAUROC

    metric = BinaryAUROC()
    for y, score in zip(ys, scores, strict=True):
        metric.update(torch.from_numpy(score), torch.from_numpy(y))
    return metric.compute().item()


WORKLOADS = [
    Workload(
        "score_counts and four metrics, 10M float32",
        35,
        partial(make, "float32"),
        {
            OURS: every_metric,
            SCIKIT_LEARN: every_metric_with_sklearn,
            **peer("polarbearings", "polarbearings", every_metric_with_polarbearings),
        },
        agree=roughly,
    ),
    *(
        Workload(
            f"score_counts_by, 1M rows, 10k {kind}",
            3,
            partial(make_groups, kind != "groups"),
            {
                OURS: by_group,
                POLARS: by_group_with_polars,
                **peer("polarbearings", "polarbearings", by_group_with_polarbearings),
            },
            baseline=POLARS,
        )
        for kind in ("groups", "skewed groups")
    ),
    Workload(
        "score_counts with max_size, 10M float32",
        10,
        partial(make, "float32"),
        {
            OURS: lambda y, scores: fw.score_counts(y, scores, max_size=2**18).roc_auc(),
            SCIKIT_LEARN: theirs.roc_auc_score,
        },
        agree=partial(assert_allclose, rtol=1e-6),
    ),
    Workload(
        "score_counts, sum of 1,000 batches of 1,000",
        2,
        make_batches,
        {
            OURS: over_batches,
            SCIKIT_LEARN: over_batches_with_sklearn,
            **peer("torchmetrics", "torchmetrics", over_batches_with_torchmetrics),
        },
        agree=partial(assert_allclose, rtol=1e-6),
    ),
]
