"""Confusion matrices from logits and from segmentation masks."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np
from workload import LIMIT, OURS, Workload, peer, read_limit

import foldwise as fw

IMAGES = 4, 19, 512, 512
PIXELS = 2**24


def logits(shape):
    """True labels, and float32 scores along axis 1."""
    rng = np.random.default_rng(0)
    return rng.integers(0, shape[1], np.delete(shape, 1)), rng.standard_normal(shape, np.float32)


def mask_in_runs(n_pixels, n_classes, mean_run=50, seed=0):
    rng = np.random.default_rng(seed)
    runs = np.cumsum(rng.random(n_pixels, np.float32) < 1 / mean_run, dtype=np.int32)
    return rng.integers(0, n_classes, runs[-1] + 1, np.uint8)[runs]


def ours(truth, scores):
    return fw.confusion(truth, scores, class_axis=1).counts


def argmax_then_bincount(truth, scores):
    width = scores.shape[1]
    cells = truth * width + scores.argmax(axis=1)
    return np.bincount(cells.ravel(), minlength=width**2).reshape(width, width)


def torchmetrics(truth, pred, n_classes=None):
    as_tensor = import_module("torch").as_tensor
    count = import_module("torchmetrics.functional.classification").multiclass_confusion_matrix
    n_classes = n_classes or pred.shape[1]
    return count(as_tensor(pred), as_tensor(truth), n_classes, validate_args=False).numpy()


def logits_row(name, shape, target):
    contenders = {
        OURS: ours,
        "NumPy": argmax_then_bincount,
        **peer("torchmetrics", "torchmetrics", torchmetrics),
        LIMIT: read_limit,
    }
    make = partial(logits, shape)
    return Workload(f"confusion, logits, {name} float32", target, make, contenders, "NumPy")


def half_precision_row(dtype):
    """The baseline is foldwise itself, on the same numbers as float32."""

    def make():
        truth, scores = logits(IMAGES)
        if dtype == "float16":
            return truth, (half := scores.astype(dtype)), half.astype(np.float32)
        half = import_module("torch").from_numpy(scores).bfloat16()
        return truth, half, half.float()

    contenders = {
        OURS: lambda truth, half, _: ours(truth, half),
        "foldwise on float32": lambda truth, _, single: ours(truth, single),
        **peer("torchmetrics", "torchmetrics", lambda truth, half, _: torchmetrics(truth, half)),
    }
    name = f"confusion, logits, 4 x 19 x 512 x 512 {dtype}"
    return Workload(name, 1, make, contenders, "foldwise on float32")


def masks_row():
    """The baseline is foldwise itself, on the same pairs of pixels in a random order."""

    def make():
        truth, pred = (mask_in_runs(PIXELS, 19, seed=seed) for seed in (0, 1))
        order = np.random.default_rng(0).permutation(PIXELS)
        return truth, pred, truth[order], pred[order]

    contenders = {
        OURS: lambda *masks: fw.confusion(*masks[:2]).counts,
        "foldwise on random labels": lambda *masks: fw.confusion(*masks[2:]).counts,
        **peer("torchmetrics", "torchmetrics", lambda *masks: torchmetrics(*masks[:2], 19)),
        LIMIT: lambda *masks: read_limit(*masks[:2]),
    }
    name = "confusion, 17M uint8 pixels in runs of 50"
    return Workload(name, 1, make, contenders, "foldwise on random labels")


WORKLOADS = [
    logits_row("4 x 19 x 512 x 512", IMAGES, 10),
    half_precision_row("float16"),
    *([half_precision_row("bfloat16")] if find_spec("torch") else []),
    logits_row("2M x 10", (2_000_000, 10), 6),
    logits_row("50k x 1,000", (50_000, 1000), 1.4),
    masks_row(),
]
