"""Ordered categories keep their order, and names never silently contradict positions."""

import itertools
import pickle

import numpy as np
import pytest
import sklearn.metrics
from scipy import sparse

import foldwise as fw
from foldwise import metrics

pd = pytest.importorskip("pandas")

SCALE = ["low", "mid", "high"]


def grades(values, scale=SCALE):
    return pd.Series(pd.Categorical(values, scale, ordered=True))


def ordered_in(library, values):
    module = pytest.importorskip(library)
    if library == "polars":
        return module.Series(values, dtype=module.Enum(SCALE))
    return module.array(grades(values)) if library == "pyarrow" else grades(values)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_labels_and_keys_follow_their_categories(library):
    plain = ["high", "low", "mid", "low"]
    column = ordered_in(library, plain)
    expected = fw.confusion(plain, plain[::-1], labels=SCALE)
    assert fw.confusion(column, plain[::-1]) == expected
    stack = fw.confusion_by(column, plain, column)
    assert stack.keys.tolist() == stack.labels.tolist() == SCALE
    assert stack["low"].counts[0, 0] == 2


def test_other_labels_follow_the_categories_and_labels_overrule_them():
    column = grades(["high", "low"])
    assert fw.confusion(column, ["b", "a"]).labels.tolist() == ["low", "high", "a", "b"]
    assert fw.confusion(column, column, labels=["high", "low"]).labels.tolist() == ["high", "low"]


@pytest.mark.parametrize("keeps_unused", [True, False])
def test_the_order_survives_batches_that_lack_categories(keeps_unused):
    def count(values):
        column = grades(values, [c for c in SCALE if keeps_unused or c in values])
        groups = pd.DataFrame({"site": "x", "grade": column})
        return pickle.loads(pickle.dumps(fw.confusion_by(groups, column, column)))

    batches = [["high", "low"], ["mid"], ["high", "mid"], ["mid", "low"]]
    whole = count([*itertools.chain(*batches)])
    assert list(whole) == [("x", grade) for grade in SCALE]
    for shuffled in itertools.permutations(map(count, batches)):
        assert sum(shuffled) == whole
        assert sum(stack.total() for stack in shuffled) == whole.total()


def test_binned_amounts_are_ordered_groups():
    ages = pd.cut([70, 5, 30, 8], [0, 10, 50, 100])
    stack = fw.confusion_by(pd.DataFrame({"age": ages, "site": "x"}), [1, 1, 1, 1], [1, 0, 1, 1])
    loaded = pickle.loads(pickle.dumps(stack))
    assert (loaded + stack)[pd.Interval(0, 10), "x"].accuracy() == 0.5
    assert loaded.report().reset_index()["age"].cat.categories.tolist() == ages.categories.tolist()


def test_an_empty_batch_keeps_its_columns_in_a_pickle():
    groups = pd.DataFrame({"a": grades([]), "b": [], "c": grades([])})
    loaded = pickle.loads(pickle.dumps(fw.confusion_by(groups, [], [])))
    assert loaded.report().index.names == ["a", "b", "c", "label"]


def test_a_pickle_of_orders_and_ignored_labels_names_no_private_module():
    column = grades(SCALE)
    groups = pd.DataFrame({"site": "x", "grade": column})
    stack = fw.confusion_by(groups, column, column[::-1], ignore="low")._with_dependent_rows()
    assert b"foldwise._" not in pickle.dumps(stack, 0)


def test_conflicting_orders_are_refused():
    up, down = grades(["mid"]), grades(["mid"], SCALE[::-1])
    for call in (
        lambda: fw.confusion(up, down),
        lambda: fw.confusion(up, up) + fw.confusion(down, down),
        lambda: fw.confusion_by(up, [0], [0]) + fw.confusion_by(down, [0], [0]),
        lambda: metrics.cohen_kappa_score(up, down, weights="linear"),
    ):
        with pytest.raises(ValueError, match="conflict"):
            call()


@pytest.mark.parametrize("weights", ["linear", "quadratic"])
def test_weighted_kappa_measures_distance_on_the_whole_scale(weights):
    scale = np.array(["none", "mild", "unused", "bad", "worst"])
    codes = np.random.default_rng(0).choice([0, 1, 3, 4], (2, 50))
    expected = sklearn.metrics.cohen_kappa_score(*codes, labels=range(5), weights=weights)
    first, second = (grades(scale[rater], scale) for rater in codes)
    for pair in (first, second), (first, scale[codes[1]]), (scale[codes[0]], second):
        assert metrics.cohen_kappa_score(*pair, weights=weights) == pytest.approx(expected)


@pytest.mark.parametrize("other", [["low", "odd"], grades(["low", "odd"], ["low", "odd"])])
def test_weighted_kappa_refuses_a_class_with_no_place_on_the_scale(other):
    with pytest.raises(ValueError, match="as labels"):
        metrics.cohen_kappa_score(grades(["low", "high"]), other, weights="linear")


SCORES = [[0.9, 0.1], [0.2, 0.8]]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["dog", "cat"], ["cat", "dog"]),
        (["p_dog", "p_cat"], ["cat", "dog"]),
        (["Dog", "Cat"], ["cat", "dog"]),
        (["cat", "bird"], ["cat", "dog"]),
        ([1, 0], None),
        (["1", "0"], None),
        ([1, 2], None),
        ([0, 1], [1, 0]),
        ([True, False], [False, True]),
    ],
)
def test_score_columns_that_contradict_the_labels(names, labels):
    scores = pd.DataFrame(SCORES, columns=names)
    for frame, axis in (scores, 1), (scores.T, 0):
        with pytest.raises(ValueError, match="contradicts"):
            fw.confusion(labels or [0, 1], frame, labels=labels, class_axis=axis)


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["cat", "dog"], ["cat", "dog"]),
        (["p_cat", "p_dog"], ["cat", "dog"]),
        ([0, 1], ["dog", "cat"]),
        ([0, 1], [1, 2]),
        (["p1", "p2"], None),
        (["yes", "no"], None),
    ],
)
def test_score_columns_that_contradict_nothing(names, labels):
    scores = pd.DataFrame(SCORES, columns=names)
    assert fw.confusion(labels or [0, 1], scores, labels=labels, class_axis=1).accuracy() == 1


def test_score_columns_against_a_one_hot_frame():
    truth, scores = pd.get_dummies([1, 2]), pd.DataFrame(SCORES, columns=[1, 2])
    for agreeing in scores, pd.DataFrame(SCORES), SCORES:
        assert fw.confusion(truth, agreeing, class_axis=1).accuracy() == 1
    with pytest.raises(ValueError, match="contradicts"):
        fw.confusion(truth, scores[[2, 1]], class_axis=1)


@pytest.mark.parametrize(
    ("rows", "columns", "labels"),
    [("ab", "ba", [0, 1]), ("ab", "ac", "ab"), ("ab", "ab", "ba"), ([0, 1], [1, 2], [0, 1])],
)
def test_cross_tabulations_that_contradict_themselves_or_the_labels(rows, columns, labels):
    frame = pd.DataFrame([[1, 2], [3, 4]], list(rows), list(columns))
    with pytest.raises(ValueError, match="contradicts"):
        fw.ConfusionMatrix(frame, list(labels))
    with pytest.raises(ValueError, match="contradicts"):
        fw.ConfusionStack([frame], list(labels), ["key"])


def test_a_matrix_returns_from_its_frame():
    matrix = fw.ConfusionMatrix([[1, 2], [3, 4]], ["y", "n"])
    for frame in matrix.to_frame(), pd.DataFrame(matrix.counts):
        assert fw.ConfusionMatrix(frame, matrix.labels) == matrix


def test_multilabel_frames_are_matched_by_name():
    truth = pd.DataFrame({"news": [1, 0, 1], "art": [0, 1, 1]})
    swapped = truth[["art", "news"]]
    stack = fw.confusion_by_label(truth, swapped)
    assert (list(stack), stack.accuracy().tolist()) == (["news", "art"], [1, 1])
    assert fw.confusion_by_label(truth.to_numpy(), truth) == stack
    assert fw.confusion_by_label(truth[["art"]], truth[["art"]])["art"] == stack["art"]
    assert metrics.f1_score(truth, swapped, average="macro") == 1
    assert metrics.accuracy_score(truth, swapped) == 1
    with pytest.raises(ValueError, match="contradicts"):
        fw.confusion_by_label(truth, truth.rename(columns={"art": "sport"}))
    with pytest.raises(ValueError, match="contradicts"):
        fw.confusion_by_label(truth, truth, labels=["art", "news"])


def test_default_names_leave_multilabel_metrics_going_by_position():
    truth = pd.DataFrame({1: [1, 0, 1], 0: [0, 1, 1]})
    assert metrics.accuracy_score(truth, pd.DataFrame(truth.to_numpy())) == 1


def test_multilabel_rows_are_not_masks():
    frame = pd.DataFrame({"a": [1, 0], "b": [1, 1]})
    with pytest.raises(ValueError, match="confusion_by_label"):
        fw.confusion(frame.to_numpy(), frame)
    with pytest.raises(TypeError, match="confusion_by_label"):
        fw.confusion(sparse.csr_array(frame), frame.to_numpy())
    assert fw.confusion(frame[["a"]], frame[["b"]]).accuracy() == 0.5


def test_only_one_hot_tables_are_refused():
    one_hot = np.eye(3, dtype=int)[np.arange(10) % 3]
    with pytest.raises(ValueError, match=r"class_axis.*ravel\(\)"):
        fw.confusion_by(np.arange(10), one_hot, one_hot.astype(bool))
    masks = [one_hot.copy() for _ in range(3)]
    masks[0][-1], masks[1][-1], masks[2][-2:] = 0, [0, 2, 0], [[1, 1, 0], [0, 0, 0]]
    pairs = [(one_hot[:9],) * 2, (one_hot[None],) * 2, (np.ones((10, 1)),) * 2]
    for truth, pred in [*pairs, *((one_hot, mask) for mask in masks)]:
        assert fw.confusion(truth, pred).counts.sum() == truth.size
