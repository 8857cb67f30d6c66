"""`confusion_at_thresholds` holds the matrix of each threshold's predictions."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import foldwise as fw


@pytest.mark.parametrize(("labels", "pos_label"), [([0, 1], None), (["well", "ill"], "ill")])
@pytest.mark.parametrize("weights", [None, np.arange(1, 41), np.arange(1, 41) / 4])
def test_each_matrix_counts_one_thresholds_predictions(labels, pos_label, weights):
    rng = np.random.default_rng(0)
    y_true, scores = rng.choice(labels, 40), rng.normal(size=40).round(1)
    stack = fw.confusion_at_thresholds(y_true, scores, pos_label=pos_label, sample_weight=weights)
    assert_array_equal(stack.keys, np.unique(scores)[::-1])
    for threshold in stack.keys:
        y_pred = np.where(scores >= threshold, labels[1], labels[0])
        expected = fw.confusion(y_true, y_pred, labels=labels, sample_weight=weights)
        assert stack[threshold] == expected
        assert stack.counts.dtype == expected.counts.dtype
    assert pickle.loads(pickle.dumps(stack)) == stack


def test_best_f1_threshold():
    stack = fw.confusion_at_thresholds([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6])
    assert stack.keys[stack.f1(1).argmax()] == 3


def test_integer_weights_add_up_exactly():
    stack = fw.confusion_at_thresholds([1, 1, 0], [3, 2, 1], sample_weight=[2**60, 1, 1])
    assert stack.counts[1].tolist() == [[1, 0], [0, 2**60 + 1]]


@pytest.mark.parametrize(
    ("label", "pos_label", "labels", "counts"),
    [
        (0, None, [0, 1], [[0, 1], [0, 0]]),
        (-1, None, [-1, 1], [[0, 1], [0, 0]]),
        (True, None, [False, True], [[0, 0], [0, 1]]),
        (0, 0, [1, 0], [[0, 0], [0, 1]]),
        (1, -1, [1, -1], [[0, 1], [0, 0]]),
    ],
)
def test_a_class_without_rows_keeps_its_place(label, pos_label, labels, counts):
    stack = fw.confusion_at_thresholds([label], [0.5], pos_label=pos_label)
    assert (stack.labels.tolist(), stack.counts.tolist()) == (labels, [counts])


@pytest.mark.parametrize(
    ("y_true", "pos_label", "message"),
    [
        ([0, 1, 2], 1, "3 classes"),
        (["a", "b", "a"], None, "pos_label is not specified"),
        (["a", "b", "a"], "c", "not one of the labels"),
        (["a", "a", "a"], "a", "two classes are unknown"),
        (np.eye(3), None, "one column at a time"),
    ],
)
def test_unclear_classes_are_refused(y_true, pos_label, message):
    with pytest.raises(ValueError, match=message):
        fw.confusion_at_thresholds(y_true, [0.1, 0.2, 0.3], pos_label=pos_label)
