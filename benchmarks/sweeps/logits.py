"""Logits and masks, over class counts, dtypes and layouts.

scikit-learn takes neither, so its side is NumPy's arg-max and then `confusion_matrix`.
"""

from importlib import import_module
from importlib.util import find_spec

import numpy as np
import sklearn.metrics
from workloads.logits import logits, mask_in_runs

import foldwise as fw
from sweeps import Case

FLOOR = 1
MOST_SCORES = 5 * 10**7
VOID = 255


def case(description, truth, pred, axis=None, ignore=None, held=None):
    """`held` is how foldwise gets the predictions, if not as the array `pred`."""

    def labels_of(array):
        has_scores = axis is not None and array.ndim == pred.ndim
        return (array.argmax(axis) if has_scores else array).ravel()

    def call(library):
        if library is fw:
            given = pred if held is None else held
            return fw.confusion(truth, given, class_axis=axis, ignore=ignore)
        true_labels, predicted = labels_of(truth), labels_of(pred)
        kept = slice(None) if ignore is None else true_labels != ignore
        return sklearn.metrics.confusion_matrix(true_labels[kept], predicted[kept])

    return Case(f"confusion, {description}", FLOOR, call, has_twin=False)


def cases(n_rows):
    # A matrix holds at most 32,768 classes, and 5,000 already make it as large as their scores.
    for n_classes in (2, 3, 21, 95, 150, 1000, 5000):
        shape = min(n_rows, MOST_SCORES // n_classes), n_classes
        if n_classes <= n_rows:
            yield case(f"logits of {n_classes} classes", *logits(shape), 1)

    side = int((min(n_rows, MOST_SCORES // 21) / 4) ** 0.5)
    truth, scores = logits((4, 21, side, side))
    last = np.ascontiguousarray(np.moveaxis(scores, 1, -1))
    void = np.where(truth == 20, VOID, truth).astype(np.uint8)
    yield case("planes of logits", truth, scores, 1)
    yield case("planes of float64 logits", truth, scores.astype(np.float64), 1)
    yield case("cropped planes of logits", truth[..., 1:], scores[..., 1:], 1)
    yield case("channels-last logits", truth, last, -1)
    yield case("channels-last float16 logits", truth, last.astype(np.float16), -1)
    yield case("channels-last memory, classes on axis 1", truth, np.moveaxis(last, -1, 1), 1)
    yield case("logits with ignore=255", void, scores, 1, VOID)
    for dtype in (bool, np.int64, np.float32):
        one_hot = np.eye(21, dtype=dtype)[truth]
        yield case(f"one-hot {np.dtype(dtype)} truth", one_hot, last, -1)
    if find_spec("torch"):
        tensor = import_module("torch").from_numpy(scores)
        yield case("bfloat16 tensor", truth, scores, 1, held=tensor.bfloat16())
        yield case("tensor that requires grad", truth, scores, 1, held=tensor.requires_grad_())

    for mean_run in (5, 50, 5000):
        mask = mask_in_runs(n_rows, 21, mean_run)
        shifted, void = np.roll(mask, 3), np.where(mask == 20, np.uint8(VOID), mask)
        yield case(f"masks in runs of {mean_run}", mask, shifted)
        yield case(f"int64 masks in runs of {mean_run}", mask.astype(int), shifted.astype(int))
        yield case(f"masks in runs of {mean_run} with ignore=255", void, shifted, ignore=VOID)
