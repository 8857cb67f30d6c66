"""The area under the ROC curve, for ten million scores."""

from functools import partial

import numpy as np
from sklearn import metrics as theirs
from workload import OURS, SCIKIT_LEARN, Workload, peer

from foldwise import metrics as ours


def make(dtype):
    rng = np.random.default_rng(0)
    y_true = rng.integers(0, 2, 10_000_000)
    logits = rng.normal(y_true - 0.5)
    return y_true, (1 / (1 + np.exp(-logits))).astype(dtype)


def with_numpy(y_true, y_score):
    is_positive = y_true == 1
    positives, negatives = np.sort(y_score[is_positive]), np.sort(y_score[~is_positive])
    half_wins = sum(negatives.searchsorted(positives, side).sum() for side in ("left", "right"))
    return half_wins / (2 * len(positives) * len(negatives))


def with_intelex(y_true, y_score):
    from sklearnex.metrics import roc_auc_score

    return roc_auc_score(y_true, y_score)


def with_rapidstats(y_true, y_score):
    from rapidstats.metrics import roc_auc

    return roc_auc(y_true, y_score)


def agree(answer, expected):
    np.testing.assert_allclose(answer, expected, rtol=1e-6)  # Some peers count in float32.


WORKLOADS = [
    Workload(
        f"roc_auc_score, 10M {dtype}",
        target,
        partial(make, dtype),
        {
            OURS: ours.roc_auc_score,
            SCIKIT_LEARN: theirs.roc_auc_score,
            "NumPy": with_numpy,
            **peer("scikit-learn-intelex", "sklearnex", with_intelex),
            **peer("rapidstats", "rapidstats", with_rapidstats),
        },
        agree=agree,
    )
    for dtype, target in [("float32", 40), ("float64", 30)]
]
