"""`confusion`, `confusion_by` and the values that they return."""

import pickle

import numpy as np
import pytest
import sklearn.metrics
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from plain import peak_bytes, plain_table

import foldwise as fw

PAIRS = st.lists(st.tuples(st.integers(-2, 3), st.integers(-2, 3)), min_size=1, max_size=30)
RATES = ["precision", "recall", "specificity", "false_positive_rate", "false_negative_rate"]


@given(PAIRS, st.sampled_from(["micro", "macro", "weighted"]))
@pytest.mark.filterwarnings("ignore")
def test_scores_are_sklearns_defaults_even_with_an_unseen_class(pairs, average):
    truth, pred = zip(*pairs, strict=True)
    matrix = fw.confusion(truth, pred, labels=range(5, -3, -1))
    for ours in ("precision", "recall", "f1", "jaccard"):
        theirs = getattr(sklearn.metrics, f"{ours}_score")(truth, pred, average=average)
        assert getattr(matrix, ours)(average=average) == pytest.approx(theirs)
    for ours, theirs in {
        "accuracy": "accuracy_score",
        "error_rate": "zero_one_loss",
        "balanced_accuracy": "balanced_accuracy_score",
        "mcc": "matthews_corrcoef",
        "kappa": "cohen_kappa_score",
    }.items():
        assert_allclose(
            getattr(matrix, ours)(), getattr(sklearn.metrics, theirs)(truth, pred), 0, 1e-12
        )
    for error, success in [
        ("false_negative_rate", "recall"),
        ("false_positive_rate", "specificity"),
    ]:
        total = getattr(matrix, error)(average=average) + getattr(matrix, success)(average=average)
        assert total == pytest.approx(1)


def test_an_undefined_rate_is_nan_for_its_class():
    matrix = fw.confusion(["a", "b"], ["a", "a"], labels=["b", "a", "c"])
    assert_array_equal(matrix.precision(), [np.nan, 0.5, np.nan])
    assert_array_equal(matrix.recall(), [0, 1, np.nan])
    assert matrix.precision("a") == 0.5
    assert matrix.precision(average="macro") == 0.25


@given(PAIRS, st.lists(st.integers(0, 30), max_size=4))
def test_batches_add_up_to_the_whole(pairs, cuts):
    rows = np.array(pairs)
    batches = [fw.confusion(*batch.T) for batch in np.split(rows, sorted(cuts))]
    assert sum(batches) == sum(batches[::-1]) == fw.confusion(*rows.T)


def test_adding_keeps_a_shared_order_and_refuses_what_cannot_match():
    matrix = fw.ConfusionMatrix([[1, 2], [3, 4]], ["y", "n"])
    assert matrix + matrix == fw.ConfusionMatrix([[2, 4], [6, 8]], ["y", "n"])
    assert fw.confusion([], []) + matrix == matrix
    with pytest.raises(ValueError, match="Mix of label input types"):
        matrix + fw.confusion([1], [1])
    with pytest.raises(TypeError):
        matrix + 1
    huge = fw.ConfusionMatrix([[2**62]], [0])
    with pytest.raises(OverflowError):
        huge + huge


@pytest.mark.parametrize(
    "view", [np.asarray, np.asfortranarray, lambda x: x[:, ::2, 1:], lambda x: x[:1], np.transpose]
)
def test_masks_of_any_shape(view):
    rng = np.random.default_rng(0)
    truth, pred = (view(rng.integers(0, 4, (3, 900, 700), "u1")) for _ in "tp")
    assert_array_equal(fw.confusion(truth, pred).counts, plain_table(truth, pred))


@pytest.mark.parametrize("ignore", [-100, [-100, 9], {-100}])
@pytest.mark.parametrize("weights", [None, [1, 0, 5, 1]])
def test_ignore_drops_rows_by_their_true_label(ignore, weights):
    matrix = fw.confusion([0, 1, -100, 0], [0, 2, 7, 0], ignore=ignore, sample_weight=weights)
    assert matrix == fw.confusion([0, 1, 0], [0, 2, 0], sample_weight=weights and [1, 0, 1])
    assert matrix.labels.tolist() == [0, 1, 2]


def test_a_wholly_ignored_batch_adds_as_zero():
    nothing, matrix = fw.confusion(["pad"], ["x"], ignore="pad"), fw.confusion(["a"], ["b"])
    assert nothing + matrix == matrix
    assert np.isnan(nothing.accuracy())
    assert fw.confusion([], [], labels=["a", "b"]) + matrix == matrix


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f4", "i8", "i2", "u1", "?"])
@pytest.mark.parametrize(("shape", "axis"), [((2500, 3), -1), ((50, 40), 1), ((2, 5, 30, 40), 1)])
def test_class_axis_takes_the_first_highest_score(dtype, shape, axis):
    first, second = np.random.default_rng(0).integers(0, 9, (2, *shape)).astype(dtype)
    truth, pred = first.argmax(axis), second.argmax(axis)
    expected = fw.confusion(truth, pred, labels=range(shape[axis]))
    one_hot = np.moveaxis(np.eye(shape[axis])[truth], -1, axis).astype(dtype)
    for pair in [(one_hot, second), (truth, second), (one_hot, pred)]:
        assert fw.confusion(*pair, class_axis=axis) == expected


def test_class_axis_positions_stand_for_labels():
    scores = [[0.9, 0.1], [-np.inf, 0.0], [5.0, 1.0]]
    matrix = fw.confusion(["y", "y", "?"], scores, labels=["y", "n"], class_axis=1, ignore="?")
    assert matrix == fw.ConfusionMatrix([[1, 1], [0, 0]], ["y", "n"])


@pytest.mark.parametrize(("shape", "axis"), [((400_000, 30), 1), ((8, 12, 500, 500), 1)])
def test_scores_are_not_copied(shape, axis):
    scores = np.zeros(shape, "f4")
    truth = np.zeros(np.delete(shape, axis), "u1")
    assert peak_bytes(lambda: fw.confusion(truth, scores, class_axis=axis), 1) < scores.nbytes / 10


@pytest.mark.parametrize(
    ("truth", "pred", "options", "cause"),
    [
        ([0, 1], [0, 2], {"labels": [0, 1]}, "y_pred holds the label 2"),
        ([0, 2], [0, 1], {"labels": [0, 1]}, "y_true holds the label 2"),
        ([0, 1], [0, 1], {"labels": [0, 1, 1]}, "more than once"),
        ([0, 1], [0, 1], {"labels": ["0", "1"]}, "Mix of label"),
        ([0, 1], [0, 1], {"ignore": "0"}, "Mix of label .* ignore"),
        ([0, 1], [0, 1], {"sample_weight": [1]}, "sample_weight has shape"),
        ([0, 1], np.eye(2), {}, "pass class_axis"),
        ([0, 2], np.eye(2), {"class_axis": 1}, "y_true holds the label 2"),
        ([0, 1], [[0.2], [0.9]], {"class_axis": 1}, "length 1"),
        ([0, 1], np.eye(2), {"class_axis": 2}, "class_axis=2"),
        ([0, 1], np.eye(2), {"class_axis": 1, "labels": [0, 1, 2]}, "labels has 3"),
        ([0, 1], [[1, 0], [np.nan, 1]], {"class_axis": 1}, "y_pred contains NaN scores at row 1"),
        ([0], [[0] * 40 + [np.nan]], {"class_axis": 1}, "y_pred contains NaN scores at row 0"),
        ([[0, 1], [1, 1]], [[0, 1], [np.nan, 1]], {}, r"y_pred .* index \(1, 0\)"),
    ],
)
def test_refusals(truth, pred, options, cause):
    with pytest.raises(ValueError, match=cause):
        fw.confusion(truth, pred, **options)


@pytest.mark.parametrize(
    "keys", [np.arange(5), np.arange(5) * 10**12, np.arange(5) / 4, np.array(list("abcde"))]
)
@pytest.mark.parametrize(("n_classes", "weighted"), [(2, False), (4, True), (60, False)])
def test_confusion_by_is_confusion_of_each_slice(keys, n_classes, weighted):
    rng = np.random.default_rng(0)
    truth, pred = rng.integers(0, n_classes, (2, 9000))
    groups = keys[rng.integers(0, 4, 9000)]
    groups[4321] = keys[4]
    weights = rng.integers(0, 4, 9000) if weighted else None
    stack = fw.confusion_by(groups, truth, pred, sample_weight=weights)
    assert list(stack) == keys.tolist()
    for position, (key, matrix) in enumerate(stack.items()):
        rows = groups == key
        options = {"labels": range(n_classes), "sample_weight": weights[rows] if weighted else None}
        assert matrix == stack[key] == fw.confusion(truth[rows], pred[rows], **options)
        assert_array_equal(stack.mcc()[position], matrix.mcc())
        for rate in RATES:
            for how in ({}, {"label": 1}, {"average": "weighted"}):
                assert_array_equal(
                    getattr(stack, rate)(**how)[position], getattr(matrix, rate)(**how)
                )
    assert "no such key" not in stack
    with pytest.raises(KeyError):
        stack[-1]


def test_confusion_by_edges():
    assert len(fw.confusion_by([], [], []).accuracy()) == 0
    assert_array_equal(fw.confusion_by([1, 2], [0, 9], [0, 0], ignore=9).accuracy(), [1, np.nan])
    with pytest.raises(ValueError, match=r"groups .* row 1"):
        fw.confusion_by(["a", None], [0, 0], [0, 0])


@pytest.mark.parametrize(
    "value",
    [
        fw.confusion(["a", "b"], ["a", "a"]),
        fw.confusion([0, 1], [0, 0], sample_weight=[2.0, -1.0]),
        fw.confusion([], []),
        fw.confusion_by([0.5, 1.5], [0, 1], [0, 0], sample_weight=[1, 2]),
    ],
)
def test_values_are_immutable_and_picklable(value):
    copy = pickle.loads(pickle.dumps(value))
    assert (copy, hash(copy), copy.counts.dtype) == (value, hash(value), value.counts.dtype)
    for array in (value.counts, value.labels):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    with pytest.raises(AttributeError):
        value.counts = None


def test_a_matrix_keeps_its_own_copy_of_a_table():
    table, labels = np.eye(2), np.arange(2)
    matrix = fw.ConfusionMatrix(table, labels)
    table[0, 0] = labels[0] = 9
    assert matrix == fw.confusion([0, 1], [0, 1])
    assert fw.ConfusionMatrix(table / 2, [0, 1]).weighted


@pytest.mark.parametrize(
    "table", [[[1, 2]], [[1, -1], [0, 0]], [[np.nan, 1], [0, 0]], [["a"] * 2] * 2]
)
def test_a_bad_table_is_refused(table):
    with pytest.raises(ValueError, match="counts must"):
        fw.ConfusionMatrix(table, [0, 1])


@pytest.mark.parametrize(
    "options", [{"label": 7}, {"average": "mean"}, {"label": 1, "average": "macro"}]
)
def test_a_bad_request_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        fw.confusion([0, 1], [0, 1]).recall(**options)


def test_multilabel_batches_add_only_with_the_same_labels():
    def batch(labels):
        return fw.confusion_by_label(*[np.eye(len(labels))] * 2, labels=labels)

    assert (batch(["a", "b"]) + batch(["b", "a"]))["a"].counts.tolist() == [[2, 0], [0, 2]]
    with pytest.raises(ValueError, match="different labels"):
        batch(["a", "b"]) + batch(["a", "b", "c"])
