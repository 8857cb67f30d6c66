"""Whatever pads a row that `ignore` drops is neither checked nor paid for."""

import numpy as np
import pytest
from plain import peak_bytes

import foldwise as fw

TRUTH = [-100, 0, 1, -100, 1]
EXPECTED = fw.ConfusionMatrix([[1, 0], [1, 1]], [0, 1])


@pytest.mark.parametrize("padding", [np.nan, 0.5, None, np.inf, "pad"])
def test_predictions(padding):
    predicted = np.array([padding, 0, 1, padding, 0], object if padding == "pad" else None)
    assert fw.confusion(TRUTH, predicted, ignore=-100) == EXPECTED
    assert not fw.confusion([-100], predicted[:1], ignore=-100).counts.size


@pytest.mark.parametrize("n_classes", [2, 30])
def test_logits(n_classes):
    logits = np.eye(n_classes)[[0, 0, 1, 0, 0]]
    logits[[0, 3]] = np.nan
    counts = fw.confusion(TRUTH, logits, class_axis=1, ignore=-100).counts
    assert counts[:2, :2].tolist() == EXPECTED.counts.tolist()
    logits[4, 1] = np.nan
    with pytest.raises(ValueError, match="NaN scores at row 4"):
        fw.confusion(TRUTH, logits, class_axis=1, ignore=-100)


def test_weights():
    weighted = fw.confusion(TRUTH, [0, 0, 1, 0, 0], sample_weight=[np.nan, 1, 2, 9, 3], ignore=-100)
    assert weighted.counts.tolist() == [[1, 0], [3, 2]]


def test_a_bad_row_that_counts_is_still_refused():
    with pytest.raises(ValueError, match="missing value at row 2"):
        fw.confusion(TRUTH, [np.nan, 0, np.nan, 0, 0], ignore=-100)


@pytest.mark.parametrize(("n_rows", "labels"), [(8_000, [0, 1]), (40_000, None)])
def test_many_distinct_predictions(n_rows, labels):
    truth, predicted = np.r_[0, 1, 1, [-100] * n_rows], np.r_[0, 1, 0, np.arange(n_rows)]

    def count():
        assert fw.confusion(truth, predicted, labels=labels, ignore=-100) == EXPECTED

    assert peak_bytes(count) < 5e6
