"""Scores along a class axis count as NumPy's arg-max of them does, or are refused by row."""

import numpy as np
import pytest
from awkward import unaligned
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from plain import peak_bytes

import foldwise as fw
from foldwise._kernels import _winners

DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g", ">f4"]
LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "reversed": lambda scores: np.flip(np.flip(scores).copy()),
    "cropped": lambda scores: np.pad(scores, 1)[(slice(1, -1),) * scores.ndim],
    "strided": lambda scores: scores.repeat(2, -1)[..., ::2],
    "unaligned": lambda scores: unaligned(scores.ravel()).reshape(scores.shape),
}


def extremes(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind != "f":
        info = np.iinfo(dtype)
        return np.array([info.min, info.min + 1, 0, 1, info.max - 1, info.max], dtype)
    info = np.finfo(dtype)
    sizes = np.array([0, info.smallest_subnormal, 1, 1 + info.eps, info.max, np.inf], dtype)
    return np.sort(np.concatenate([-sizes, sizes])).astype(dtype)


def expected_counts(truth, scores, axis):
    counts = np.zeros((scores.shape[axis],) * 2, np.int64)
    np.add.at(counts, (truth, scores.argmax(axis)), 1)
    return counts


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("n_classes", [2, 21, 95, 96, 600])
def test_the_first_highest_score_wins_in_any_layout(n_classes, dtype):
    rng, values = np.random.default_rng(0), extremes(dtype)
    # Each row has its own ceiling, so that negative scores and either zero get to win.
    ceilings = rng.integers(1, len(values) + 1, (3, 5, 7, 1))
    picks = (rng.random((3, 5, 7, n_classes)) ** (n_classes / 3) * ceilings).astype(int)
    truth = rng.integers(0, n_classes, (3, 5, 7))
    for axis in 0, 1, -1:
        scores = np.moveaxis(values[picks], -1, axis)
        expected = expected_counts(truth, scores, axis)
        for name, lay_out in LAYOUTS.items():
            counts = fw.confusion(truth, lay_out(scores), class_axis=axis).counts
            assert np.array_equal(counts, expected), (name, axis)


@pytest.mark.parametrize("shape", [(900_001, 3), (3, 19, 301, 299), (4001, 1000), (2, 150, 11_111)])
def test_threads_and_weights(shape):
    rng = np.random.default_rng(0)
    scores = rng.random(shape, "f4")
    truth = rng.integers(0, shape[1], np.delete(shape, 1))
    expected = expected_counts(truth, scores, 1)
    with fw.threads(3):
        assert_array_equal(fw.confusion(truth, scores, class_axis=1).counts, expected)
        halves = np.full(truth.shape, 0.5)
        weighted = fw.confusion(truth, scores, sample_weight=halves, class_axis=1)
    assert_array_equal(weighted.counts, expected / 2)


@given(
    st.sampled_from(["f2", "f4", "f8", "u1"]),
    st.sampled_from([2, 7, 96, 1100]),
    st.booleans(),
    st.data(),
)
def test_the_kernel_notices_any_tie_or_nan(dtype, n_classes, by_plane, data):
    scores = np.zeros((40, n_classes), dtype, "F" if by_plane else "C")
    position, other = (data.draw(st.integers(0, n_classes - 1)) for _ in range(2))
    row, out = data.draw(st.integers(0, 39)), np.empty(40, "i4")
    scores[:, position] = 1
    assert _winners.find(scores, 0, out, True)
    scores[row, other] = 1
    assert _winners.find(scores, 0, out, True) == (other == position)
    assert _winners.find(scores, 0, out, False)
    assert out[row] == min(position, other)
    if dtype != "u1":
        scores[row, other] = data.draw(st.sampled_from([np.nan, -np.nan]))
        assert not _winners.find(scores, 0, out, False)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32"])
@pytest.mark.parametrize("shape", [(50, 5), (2, 19, 30, 30), (20, 300)])
def test_tensors_are_read_where_they_lie(shape, dtype):
    torch = pytest.importorskip("torch")
    rng = np.random.default_rng(0)
    logits = torch.tensor(rng.normal(size=shape) * 1e3, dtype=getattr(torch, dtype))
    truth = rng.integers(0, shape[1], np.delete(shape, 1))
    expected = expected_counts(truth, logits.float().numpy(), 1)
    assert_array_equal(fw.confusion(truth, logits, class_axis=1).counts, expected)
    small = torch.tensor(truth % 4, dtype=logits.dtype)
    assert fw.confusion(small, logits, class_axis=1) == fw.confusion(
        truth % 4, logits, class_axis=1
    )
    logits[1, 2] = np.inf
    fw.confusion(truth, logits, class_axis=1)
    logits[1, 2] = np.nan
    with pytest.raises(ValueError, match=r"y_pred contains NaN scores at (row |index \()1"):
        fw.confusion(truth, logits, class_axis=1)


@pytest.mark.parametrize("dtype", ["f2", ">f4"])
def test_memory_does_not_grow_with_the_scores(dtype):
    def peak(n_images):
        truth, scores = np.zeros((n_images, 10**5), "u1"), np.zeros((n_images, 4, 10**5), dtype)
        return peak_bytes(lambda: fw.confusion(truth, scores, class_axis=1), n_threads=1)

    assert peak(32) < 1.1 * peak(8)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([0, 0, 0], "it is all zero"),
        ([0, 1, 1], "it marks 2 classes. For multilabel data, use confusion_by_label"),
        ([1, -1, 1], "it marks 2 classes"),
        ([0.4, 0.2, 0.4], "2 classes tie"),
    ],
)
@pytest.mark.parametrize("pred", [[0, 1, 2], np.eye(3)])
def test_a_true_row_needs_a_single_winner(row, cause, pred):
    with pytest.raises(ValueError, match=f"y_true has no single class at row 1: {cause}"):
        fw.confusion([[1, 0, 0], row, [0, 0, 1]], pred, class_axis=1)


def test_the_first_true_pixel_without_a_winner_is_named():
    truth = np.zeros((4, 2, 500, 500), bool)
    truth[:, 0] = True
    truth[2, 0, 7, 9] = truth[3, 0, 0, 0] = False
    with fw.threads(3), pytest.raises(ValueError, match=r"at index \(2, 7, 9\): it is all zero"):
        fw.confusion(truth, truth[:, 1], class_axis=1)


def test_a_true_tie_is_accepted_only_between_ignored_classes():
    truth, scores = [[1, 1, 0], [0, 0, 1]], [[np.nan] * 3, [0, 0, 1]]
    assert fw.confusion(truth, scores, class_axis=1, ignore=[0, 1]).accuracy() == 1
    with pytest.raises(ValueError, match="no single class at row 0"):
        fw.confusion(truth, scores, class_axis=1, ignore=0)


def test_soft_true_labels_and_predicted_ties_are_taken():
    matrix = fw.confusion([[0.1, 0.9], [0.6, 0.4]], [[3, 3], [0, 0]], class_axis=1)
    assert matrix.counts.tolist() == [[1, 0], [1, 0]]


@pytest.mark.parametrize("axis", [1, -3])
def test_labels_may_keep_a_class_axis_of_length_one(axis):
    rng = np.random.default_rng(0)
    mask, scores = rng.integers(0, 3, (2, 1, 4, 5)), rng.random((2, 3, 4, 5))
    expected = expected_counts(mask[:, 0], scores, 1)
    assert_array_equal(fw.confusion(mask, scores, class_axis=axis).counts, expected)
    assert_array_equal(fw.confusion(scores, mask, class_axis=axis).counts, expected.T)
    names = np.array(["a", "b", "c"])
    named = fw.confusion(names[mask], scores, labels=names, class_axis=axis)
    assert_array_equal(named.counts, expected)
    with pytest.raises(ValueError, match="equal shapes"):
        fw.confusion(scores[:, :2], scores, class_axis=axis)


def test_too_many_classes_are_refused_before_any_score_is_read():
    scores = np.broadcast_to(np.float32(0), (10**7, 50_000))
    with pytest.raises(ValueError, match="50,000 classes"):
        fw.confusion(scores[:, 0], scores, class_axis=1)


@pytest.mark.parametrize("dtype", [bool, "i8", "f4"])
def test_both_inputs_may_be_labels_with_a_class_axis_of_length_one(dtype):
    truth, pred = np.random.default_rng(0).integers(0, 2, (2, 3, 1, 4, 4)).astype(dtype)
    expected = fw.confusion(truth.ravel(), pred.ravel())
    assert fw.confusion(truth, pred, class_axis=1) == expected
    assert fw.confusion(truth[:, 0], pred, class_axis=1) == expected
    assert len(fw.confusion(truth, pred, labels=[0, 1, 2], class_axis=1).labels) == 3
    with pytest.raises(ValueError, match="length 1, holds labels"):
        fw.confusion(truth, pred * 0.7, class_axis=1)


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda: fw.confusion(["a", "b"], np.eye(2), class_axis=1), "Pass labels"),
        (lambda: fw.confusion(np.eye(2), np.eye(2) / 2), "pass class_axis"),
        (lambda: fw.confusion([0, 1], [0.2, 0.9]), r"score_counts\(y_true, y_score\).at"),
        (lambda: fw.confusion_by_label(np.eye(2), np.eye(2) / 2), "score_counts_by_label"),
    ],
)
def test_misplaced_scores_are_pointed_to_the_right_call(call, remedy):
    with pytest.raises(ValueError, match=remedy):
        call()


def test_a_masked_score_is_named_as_missing():
    with pytest.raises(ValueError, match=r"y_pred .* missing value at index \(1, 0\)"):
        fw.confusion([0, 1], np.ma.masked_equal([[0.9, 0.1], [-1, 0.5]], -1), class_axis=1)
