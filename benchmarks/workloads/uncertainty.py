"""Intervals and comparisons, on a million rows."""

from functools import partial

import numpy as np
from scipy import stats
from workload import OURS, Workload

import foldwise as fw

N_ROWS, N_GROUPS = 10**6, 10**4


def two_models(with_groups):
    rng = np.random.default_rng(0)
    y_true = rng.integers(0, 2, N_ROWS)
    first, second = 1 / (1 + np.exp(-rng.normal(y_true - 0.5, size=(2, N_ROWS))))
    return y_true, first, second, rng.integers(0, N_GROUPS, N_ROWS) if with_groups else None


def our_difference(y_true, first, second, groups):
    verdict = fw.compare("roc_auc", y_true, first, second, groups=groups)
    return verdict.low, verdict.high


def delong_by_ranks(y_true, first, second, groups):
    """DeLong's placements from midranks, summed by group if there are groups."""
    sides = y_true == 1, y_true == 0
    gains = [0, 0]
    for sign, scores in (-1, first), (1, second):
        ranks = stats.rankdata(scores)
        for side, rows in enumerate(sides):
            beaten = (ranks[rows] - stats.rankdata(scores[rows])) / np.count_nonzero(~rows)
            gains[side] += sign * (1 - beaten if side else beaten)
    difference = gains[0].mean()
    if groups is None:
        variance = sum(gain.var(ddof=1) / len(gain) for gain in gains)
    else:
        by_group = sum(
            np.bincount(groups[rows], gain - difference, N_GROUPS) / len(gain)
            for rows, gain in zip(sides, gains, strict=True)
        )
        variance = (by_group**2).sum()
    return stats.norm(difference, variance**0.5).interval(0.95)


def grouped_labels():
    y_true, scores, _, groups = two_models(with_groups=True)
    return groups, y_true, (scores > 0.5).astype(np.int64)


def many_classes():
    rng = np.random.default_rng(0)
    y_true, guesses = rng.integers(0, 300, (2, N_ROWS))
    y_pred = np.where(rng.random(N_ROWS) < 0.8, y_true, guesses)
    return y_true, y_pred, fw.confusion(y_true, y_pred)


def assert_tight_around(value, bounds):
    low, high = bounds
    assert np.all((value - 0.01 < low) & (low < value) & (value < high) & (high < value + 0.01))


def matrix_row(metric, **options):
    return Workload(
        f"matrix.interval, {' '.join([*options.values(), metric])}, 300 classes",
        1 / 50,
        many_classes,
        {
            OURS: lambda y_true, y_pred, matrix: matrix.interval(metric, **options),
            "counting its rows": lambda y_true, y_pred, matrix: fw.confusion(y_true, y_pred),
        },
        baseline="counting its rows",
        agree=lambda bounds, matrix: assert_tight_around(
            getattr(matrix, metric)(**options), bounds
        ),
    )


WORKLOADS = [
    *(
        Workload(
            f"compare, ROC AUC, 1M rows{', 10k groups' * with_groups}",
            8,
            partial(two_models, with_groups),
            {OURS: our_difference, "SciPy": delong_by_ranks},
            baseline="SciPy",
            agree=partial(np.testing.assert_allclose, atol=1e-6),
        )
        for with_groups in (False, True)
    ),
    Workload(
        "interval, F1, 1M rows, 10k groups",
        1 / 10,
        grouped_labels,
        {
            OURS: lambda groups, *labels: fw.interval("f1", *labels, groups=groups),
            "confusion_by": fw.confusion_by,
        },
        baseline="confusion_by",
        agree=lambda bounds, stack: assert_tight_around(stack.total().f1(), bounds),
    ),
    matrix_row("f1", average="macro"),
    matrix_row("mcc"),
    matrix_row("specificity", average="micro"),
]
