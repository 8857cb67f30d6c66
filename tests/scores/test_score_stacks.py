"""A stack holds what `score_counts` gives for each slice, class or label."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics as theirs

import foldwise as fw
from foldwise import metrics as ours

METRICS = ["roc_auc", "average_precision", "log_loss", "brier", "calibration_error"]


@given(
    st.integers(0, 2**32),
    st.sampled_from([0, 1, 30, 400]),
    st.sampled_from([1, 15]),
    st.sampled_from([None, 5]),
    st.booleans(),
)
def test_slices_and_their_batches(seed, n, digits, max_size, weighted):
    rng = np.random.default_rng(seed)
    groups, y, scores = rng.zipf(1.7, n) % 9, rng.integers(0, 2, n), rng.random(n).round(digits)
    weights = rng.integers(0, 3, n)

    def count(function, rows, *before):
        options = {"max_size": max_size, "sample_weight": weights[rows] if weighted else None}
        return function(*before, y[rows], scores[rows], **options)

    stack = count(fw.score_counts_by, slice(None), groups)
    batches = np.split(np.arange(n), np.sort(rng.integers(0, n + 1, 4)))
    assert sum(count(fw.score_counts_by, rows, groups[rows]) for rows in batches) == stack
    assert stack.total() == count(fw.score_counts, slice(None))
    each = {key: count(fw.score_counts, groups == key) for key in np.unique(groups)}
    assert dict(stack.items()) == each
    assert fw.ScoreStack(each) == stack or not n
    for name in METRICS if max_size is None else ["log_loss", "brier", "roc_auc_bounds"]:
        expected = [getattr(counts, name)() for counts in each.values()]
        assert_allclose(np.ravel(np.transpose(getattr(stack, name)())), np.ravel(expected))
    if max_size is None:
        assert dict(stack.at(0.5).items()) == {key: each[key].at(0.5) for key in each}
        assert_array_equal(
            stack.best_threshold("f1"), [c.best_threshold("f1") for c in each.values()]
        )
        for *by_bin, counts in zip(*stack.calibration(4), each.values(), strict=True):
            assert_allclose(np.array(by_bin)[:, by_bin[2] != 0], counts.calibration(4))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_many_skewed_groups(dtype):
    rng, n = np.random.default_rng(0), 300_000
    groups, y = rng.zipf(1.3, n) % 10_000, rng.integers(0, 2, n)
    scores = rng.normal(y).astype(dtype)
    stack = fw.score_counts_by(groups, y, scores)
    for key in 1, 2, 3, 50, 9_999:
        assert stack[key] == fw.score_counts(y[groups == key], scores[groups == key])
    assert stack.total() == fw.score_counts(y, scores)
    assert_array_equal(
        stack.at(0).counts.sum(axis=(1, 2)), np.unique(groups, return_counts=True)[1]
    )


def test_a_light_slice_keeps_its_digits_after_a_heavy_one():
    weights = [1e30, 1e30, 1, 2, 1]
    stack = fw.score_counts_by(
        list("aabbb"), [0, 1, 0, 1, 1], [1, 2, 4, 3, 5], sample_weight=weights
    )
    assert_allclose(stack.roc_auc(), [1, 1 / 3])
    assert stack.at(4).counts[1].tolist() == [[0, 1], [2, 1]]


def test_groups_of_several_columns_and_of_images():
    pd = pytest.importorskip("pandas")
    rng = np.random.default_rng(0)
    masks, scores = rng.integers(0, 2, (3, 4, 4)), rng.random((3, 4, 4))
    frame = pd.DataFrame({"site": ["x", "y", "x"], "year": [1, 1, 1]})
    stack = fw.score_counts_by(frame, masks, scores)
    assert stack["x", 1] == fw.score_counts(masks[::2], scores[::2])
    report = stack.report()
    assert report.index.names == ["site", "year"]
    assert report["rows"].tolist() == [32, 16]
    for name in METRICS:
        assert_allclose(report[name], getattr(stack, name)())


def classes_and_scores(n, seed=0):
    rng = np.random.default_rng(seed)
    return np.array(["cat", "dog", "fox"])[np.arange(n) % 3], rng.dirichlet([1, 1, 1], n)


@pytest.mark.parametrize("n", [30, 45_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_each_class_against_the_rest(n, weighted):
    y, scores = classes_and_scores(n)
    options = {"sample_weight": np.arange(n) % 4 if weighted else None}
    stack = fw.score_counts_by_label(y, scores, **options)
    one_hot = y[:, np.newaxis] == stack.keys
    assert_allclose(stack.roc_auc(), theirs.roc_auc_score(one_hot, scores, average=None, **options))
    micro = theirs.average_precision_score(one_hot, scores, average="micro", **options)
    assert_allclose(stack.total().average_precision(), micro)
    for truth in one_hot, 2 * one_hot - 1, 255 * one_hot, sparse.csr_array(one_hot):
        assert fw.score_counts_by_label(truth, scores, labels=stack.keys, **options) == stack
    with pytest.raises(ValueError, match=r"not independent|Weighted"):
        stack.total().at(0.5).interval("accuracy")


def test_a_class_axis_with_ignored_pixels():
    rng = np.random.default_rng(0)
    masks, logits = rng.choice([0, 1, 2, 255], (2, 5, 6)), rng.normal(size=(2, 4, 5, 6))
    by_pixel = np.moveaxis(logits, 1, -1)
    by_pixel[masks == 255] = np.nan
    stack = fw.score_counts_by_label(masks, logits, class_axis=1, ignore=255)
    assert stack.keys.tolist() == [0, 1, 2, 3]
    assert stack == fw.score_counts_by_label(masks[masks < 9], by_pixel[masks < 9])


def test_ignored_cells_of_a_multilabel_target():
    truth, scores = [[1, 9], [0, 1], [9, 0]], [[0.9, np.nan], [0.1, 0.2], [1.0, 0.4]]
    assert fw.score_counts_by_label(truth, scores, ignore=9).roc_auc().tolist() == [1, 0]


def test_batches_that_lack_a_class():
    y, scores = classes_and_scores(9)
    batches = slice(0), slice(1), slice(1, None)
    total = sum(fw.score_counts_by_label(y[at], scores[at], labels=y[:3]) for at in batches)
    assert total == fw.score_counts_by_label(y, scores)
    with pytest.raises(ValueError, match="same labels for every batch"):
        fw.score_counts_by_label([1, 2, 3], scores[:3]) + fw.score_counts_by_label(
            [1, 2], scores[:2]
        )


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_named_columns_are_taken_by_name(library):
    frame = pytest.importorskip(library).DataFrame
    y, scores = classes_and_scores(30)
    shuffled = frame({"fox": scores[:, 2], "cat": scores[:, 0], "dog": scores[:, 1]})
    one_hot = frame({name: y == name for name in ("cat", "dog", "fox")})
    expected = fw.score_counts_by_label(y, scores)
    assert fw.score_counts_by_label(y, shuffled) == expected
    assert fw.score_counts_by_label(one_hot, shuffled) == expected
    assert fw.score_counts_by_label(y[:1], shuffled[:1])["cat"].scores == scores[0, 0]
    turned = fw.score_counts_by_label(one_hot, shuffled, labels=["dog", "fox", "cat"])
    assert dict(turned.items()) == dict(expected.items())
    assert fw.score_counts(one_hot, shuffled) == expected.total()
    for truth in y, one_hot:
        areas = ours.roc_auc_score(truth, shuffled, average=None, multi_class="ovr")
        assert_allclose(areas, expected.roc_auc())
        areas = ours.average_precision_score(truth, shuffled, average=None)
        assert_allclose(areas, expected.average_precision())
    for names in ["p_fox", "p_cat", "p_dog"], ["dog", "cat", "wolf"]:
        with pytest.raises(ValueError, match="contradicts"):
            fw.score_counts_by_label(y, frame(dict(zip(names, scores.T, strict=True))))


@pytest.mark.parametrize(
    ("y", "shape", "options", "message"),
    [
        ([0, 1], (2,), {}, "use score_counts"),
        (["a", "b"], (2, 3), {}, "2 classes, but y_score has 3 columns"),
        ([0, 5], (2, 3), {"labels": [0, 1, 2]}, "label 5, which has no column"),
        ([0, 1], (2, 3), {"labels": [0, 1]}, "labels has 2 items"),
        ([0, 1], (3, 2), {}, "y_true has shape"),
        ([[1, 2], [2, 1]], (2, 2), {}, "either could mean present"),
        ([[0, 1], [2, 1]], (2, 2), {}, "more than two values"),
    ],
)
def test_unclear_columns_are_refused(y, shape, options, message):
    with pytest.raises(ValueError, match=message):
        fw.score_counts_by_label(y, np.zeros(shape), **options)


def test_classes_that_may_count_from_zero_or_from_one_get_no_metric():
    scores = np.eye(3)
    unclear = fw.score_counts_by_label([1, 2], scores[1:])
    for value in unclear, unclear[1], unclear + fw.score_counts_by_label([], scores[:0]):
        with pytest.raises(ValueError, match="No row has class 0"):
            value.roc_auc()
    assert (unclear + fw.score_counts_by_label([0], scores[:1])).roc_auc().tolist() == [1, 1, 1]


def test_ordered_categories_need_labels_or_names():
    pd = pytest.importorskip("pandas")
    levels = ["lo", "mid", "hi"]
    y = pd.Categorical(levels, levels, ordered=True)
    with pytest.raises(ValueError, match="ordered categories"):
        fw.score_counts_by_label(y, np.eye(3))
    named = pd.DataFrame(np.eye(3), columns=levels)[sorted(levels)]
    stack = fw.score_counts_by_label(y, named)
    assert (stack.keys.tolist(), stack.roc_auc().tolist()) == (levels, [1, 1, 1])
    assert stack == fw.score_counts_by_label(y, np.eye(3), labels=levels)


def test_a_threshold_for_each_key():
    groups, y, scores = list("aabbc"), [0, 1, 0, 1, 9], [0.1, 0.2, 0.7, 0.8, 0.5]
    stack = fw.score_counts_by(groups, y, scores, ignore=9)
    best = dict(zip(stack.keys, stack.best_threshold("f1"), strict=True))
    assert_array_equal(stack.at(best).accuracy(), [1, 1, np.nan])
    with pytest.raises(ValueError, match="no item for the key b"):
        stack.at({"a": 0.5})
    with pytest.raises(ValueError, match="one for each key, or several for all"):
        stack.at([0.1, 0.2, 0.3])
