"""Any array, in any layout, gives the answer of its clean copy or a plain refusal.

`pytest --hypothesis-profile long` makes a campaign of it.
"""

import pickle
import warnings
from functools import partial

import numpy as np
import pytest
from awkward import unaligned
from hypothesis import given, settings
from hypothesis import strategies as st

import foldwise as fw
from foldwise import metrics, preprocessing
from foldwise import model_selection as ms

REFUSALS = ValueError, TypeError, OverflowError, ZeroDivisionError
FLOATS = [0, -0.0, 1, 2, 0.5, -1, 5e-324, 1e-30, 6e4, 3e38, 2.0**63, -1.7e308, np.inf, np.nan]
INTEGERS = [0, 1, 2, -1, 127, 255, 2**30, -(2**31), 2**32 - 1, 2**53 + 1, 2**63 - 1, -(2**63)]
TEXTS = ["", "a", "a\0", "\0a", "1", "1.5", "nan", "é"]
OBJECTS = [0, 1, True, 2.0, 0.5, np.nan, None, "a", "", b"a", 2**70, 10**400, (1,), 1j]

with np.errstate(all="ignore"):
    POOLS = [
        *(np.array(INTEGERS).astype(kind) for kind in ("?", "i1", "u1", "i2", "u4", "i8", "u8")),
        *(np.array(INTEGERS).astype(kind) for kind in ("M8[ns]", "m8[D]")),
        *(np.array(FLOATS).astype(kind) for kind in ("f2", "f4", "f8", "g", "c8")),
        *(np.array(TEXTS, kind) for kind in "UT"),
        np.array(TEXTS[:-1], "S"),
        np.fromiter(OBJECTS, object),
    ]

LAYOUTS = [
    lambda a: a,
    lambda a: a[::-1].copy()[::-1] if a.ndim else a,
    lambda a: a.repeat(2, -1)[..., ::2] if a.ndim else a,
    lambda a: np.array(a, order="F"),
    lambda a: a if a.dtype.kind in "OT" else a.astype(a.dtype.newbyteorder()),
    lambda a: a if a.dtype.kind in "OT" or not a.size else unaligned(a).reshape(a.shape),
]


def first_split(name, **parameters):
    splitter = getattr(ms, name)(2, random_state=0, **parameters)
    return lambda a, b, c: next(splitter.split(a, b, c if "Group" in name else None))


def with_weights(function, **options):
    return lambda a, b, c: function(a, b, sample_weight=c, **options)


CALLS = {
    **{name: with_weights(getattr(metrics, name)) for name in metrics.__all__},
    **{
        f"{name}, plain": lambda a, b, c, name=name: getattr(metrics, name)(a, b)
        for name in metrics.__all__
    },
    "fbeta_score": with_weights(metrics.fbeta_score, beta=2, average="weighted"),
    "fbeta_score, plain": lambda a, b, c: metrics.fbeta_score(a, b, beta=0.5, average="macro"),
    "by row": with_weights(metrics.f1_score, average="samples"),
    "distance kappa": with_weights(metrics.cohen_kappa_score, weights="quadratic"),
    "listed": lambda a, b, c: metrics.confusion_matrix(a, b, labels=c),
    "listed rates": lambda a, b, c: metrics.recall_score(a, b, labels=c, average=None),
    "confusion": with_weights(fw.confusion),
    "ignore": lambda a, b, c: fw.confusion(a, b, ignore=c),
    "class_axis": lambda a, b, c: fw.confusion(a, b, class_axis=-1),
    "sum": lambda a, b, c: repr(fw.confusion(a, b) + fw.confusion(c, c)),
    "interval": lambda a, b, c: fw.confusion(a, b).interval("mcc"),
    "confusion_by": lambda a, b, c: fw.confusion_by(c, a, b),
    "confusion_by_label": with_weights(fw.confusion_by_label),
    "score_counts": with_weights(fw.score_counts),
    "bounded score_counts": with_weights(fw.score_counts, max_size=4),
    "score sum": lambda a, b, c: fw.score_counts(a, b) + fw.score_counts(a, c),
    "score_counts_by": lambda a, b, c: fw.score_counts_by(c, a, b),
    "score_counts_by_label": with_weights(fw.score_counts_by_label),
    **{
        f"interval, {name}": lambda a, b, c, name=name: fw.interval(name, a, b, sample_weight=c)
        for name in ("accuracy", "roc_auc", "brier", "mae")
    },
    **{
        f"compare, {name}": partial(fw.compare, name)
        for name in ("accuracy", "roc_auc", "log_loss", "r2")
    },
    "fold_ids_by_key": lambda a, b, c: fw.fold_ids_by_key(a),
    "time_folds": lambda a, b, c: list(fw.time_folds(a, 2)),
    **{
        balance: lambda a, b, c, balance=balance: fw.assign_folds(
            6, 2, stratify=a, balance=balance, random_state=0
        )
        for balance in ("labels", "quantiles")
    },
    "StandardScaler": lambda a, b, c: (
        preprocessing.StandardScaler().fit(a).partial_fit(b).transform(c)
    ),
    "confusion_at_thresholds": with_weights(fw.confusion_at_thresholds),
    "ConfusionMatrix": lambda a, b, c: fw.ConfusionMatrix(np.add.outer(a, a), b),
    "Folds": lambda a, b, c: fw.Folds(a, 2),
    "assign_folds": lambda a, b, c: fw.assign_folds(6, 2, stratify=a, groups=b, random_state=0),
    "split": lambda a, b, c: fw.split(a, sizes=(0.5, 0.5), stratify=b, random_state=0),
    "train_test_split": lambda a, b, c: ms.train_test_split(
        a, b, test_size=0.5, stratify=c, random_state=0
    ),
    **{name: first_split(name, shuffle=True) for name in ("StratifiedKFold", "GroupKFold")},
    "StratifiedGroupKFold": first_split("StratifiedGroupKFold", shuffle=True),
    "GroupShuffleSplit": first_split("GroupShuffleSplit"),
    "ColumnRange": lambda a, b, c: fw.ColumnRange(a, b).scale(c),
    "column_range": lambda a, b, c: (fw.column_range(a) | fw.column_range(b)).unscale(c),
    "scaled_folds": lambda a, b, c: list(fw.scaled_folds(a, fw.Folds([0, 1] * 3, 2))),
    "MinMaxScaler": lambda a, b, c: preprocessing.MinMaxScaler().fit(a).partial_fit(b).transform(c),
    "minmax_scale": lambda a, b, c: preprocessing.minmax_scale(a, axis=1),
}


@st.composite
def hostile(draw, shape):
    pool = draw(st.sampled_from(POOLS))
    shape = draw(st.sampled_from([shape] * 20 + [(6,), (6, 1), (), (0,), (5,), (6, 0), (6, 2, 2)]))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    # Half of the draws are plausible labels, or most calls would end at their first check.
    if not (n_values := draw(st.sampled_from([0, 0, 0, 1, 2, 4]))):
        return np.asarray(rng.integers(2, size=shape)).astype(pool.dtype)
    return pool[rng.choice(rng.integers(len(pool), size=n_values), shape), ...]


def comparable(value):
    if isinstance(value, list | tuple):
        return [comparable(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.kind, repr(value.tolist())
    return repr(value)


def outcome(call, arrays):
    with warnings.catch_warnings(action="ignore"):
        try:
            return comparable(call(*arrays))
        except REFUSALS as error:
            assert "the kernel" not in str(error)  # noqa: PT017
            return type(error)


@pytest.mark.parametrize("name", CALLS)
@settings(max_examples=settings().max_examples // 4)
@given(data=st.data())
def test_layout_does_not_matter_and_nothing_is_changed(name, data):
    shape = data.draw(st.sampled_from([(6,), (6,), (6, 2)]))
    clean = [data.draw(hostile(shape)) for _ in range(2)]
    clean.append(data.draw(hostile(shape) | hostile(shape[:1])))
    awkward = [data.draw(st.sampled_from(LAYOUTS))(array.copy()) for array in clean]
    before = pickle.dumps([array.tolist() for array in awkward])
    assert outcome(CALLS[name], awkward) == outcome(CALLS[name], clean)
    assert pickle.dumps([array.tolist() for array in awkward]) == before
