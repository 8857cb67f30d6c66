"""An ignored label is no class, and whatever pads its rows is neither checked nor paid for."""

import enum
import pickle

import numpy as np
import pytest
import sklearn.metrics
from hypothesis import given
from hypothesis import strategies as st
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


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=20),
    st.sampled_from(["macro", "weighted", "micro"]),
    st.integers(0, 20),
)
@pytest.mark.filterwarnings("ignore")
def test_a_predicted_ignored_label_is_only_a_miss(pairs, average, cut):
    truth, predicted = np.array([(1, 0), *pairs]).T
    kept = truth != 0
    classes = sorted({*truth[kept], *predicted[kept]} - {0})
    stack = fw.confusion_by(np.arange(len(truth)) < cut, truth, predicted, ignore=0)
    for matrix in (
        fw.confusion(truth, predicted, ignore=0),
        fw.confusion(truth, np.eye(4)[predicted], class_axis=1, ignore=0),
        fw.confusion(truth, predicted, labels=[3, 2, 1], ignore=0),
        pickle.loads(pickle.dumps(stack)).total(),
        sum(stack[key] for key in stack),
    ):
        for name in "precision", "recall", "f1", "jaccard":
            expected = getattr(sklearn.metrics, f"{name}_score")(
                truth[kept], predicted[kept], labels=classes, average=average
            )
            assert getattr(matrix, name)(average=average) == pytest.approx(expected)
        expected = sklearn.metrics.matthews_corrcoef(truth[kept], predicted[kept])
        assert matrix.mcc() == pytest.approx(expected)
        assert matrix.accuracy() == pytest.approx((truth == predicted)[kept].mean())


def test_an_ignored_label_has_counts_but_no_rates():
    matrix = fw.confusion([0, 0, 1, 1, 2, 2], [0, 1, 1, 0, 2, 2], ignore=0)
    assert (matrix.labels.tolist(), matrix.ignored.tolist()) == ([0, 1, 2], [0])
    assert np.nanmean(matrix.jaccard()) == matrix.jaccard(average="macro") == 0.75
    assert np.isnan([matrix.specificity(0), *matrix.interval("specificity", label=0)]).all()
    assert "classes: 2, ignored: 0" in str(matrix)
    assert matrix == fw.ConfusionMatrix(matrix.counts, matrix.labels, ignore=0)
    assert matrix != fw.ConfusionMatrix(matrix.counts, matrix.labels)
    with pytest.raises(ValueError, match="same ignore"):
        matrix + fw.confusion([0], [0])
    with pytest.raises(ValueError, match="no true rows"):
        fw.ConfusionMatrix(matrix.counts, matrix.labels, ignore=1)


def test_batches_keep_the_order_of_labels_whichever_ignored_labels_they_predict():
    def count(predicted):
        return fw.confusion(["y"] * len(predicted), predicted, labels=["y", "n"], ignore=["b", "a"])

    total = count(["n"]) + count(["b"]) + count(["a"]) + count(["y"])
    assert total == count(list("nbay"))
    assert total.labels.tolist() == ["y", "n", "a", "b"]


@pytest.mark.parametrize(
    "kind",
    [
        enum.IntEnum("Tag", {"WORD": 1, "PAD": 3}),
        enum.IntFlag("Tag", {"WORD": 1, "OTHER": 2, "PAD": 3}),
        enum.StrEnum("Tag", {"WORD": "word", "PAD": "pad"}),
        enum.Enum("Tag", {"WORD": "word", "PAD": "pad"}, type=str),
    ],
)
def test_every_form_of_ignore(kind):
    pad = kind.PAD
    for truth in [kind.WORD, pad], [kind.WORD.value, pad.value]:
        for ignore in pad, pad.value, np.array(pad.value), iter([pad]), {pad: 0}.keys(), (pad,):
            assert fw.confusion(truth, truth[:1] * 2, ignore=ignore).counts.tolist() == [[1]]


@pytest.mark.parametrize("values", [(1, 2), ("word", "pad")])
def test_a_member_of_a_plain_enum_stands_for_its_value(values):
    pad = enum.Enum("Tag", dict(zip(["WORD", "PAD"], values, strict=True))).PAD
    for ignore in pad, [pad]:
        assert fw.confusion(values, values[:1] * 2, ignore=ignore).counts.tolist() == [[1]]


def test_a_member_of_a_sortable_enum_matches_only_members():
    class Tag(enum.Enum):
        WORD, PAD = 1, 2

        def __lt__(self, other):
            return self.value < other.value

    assert fw.confusion([Tag.WORD, Tag.PAD], [Tag.WORD] * 2, ignore=Tag.PAD).counts.tolist() == [
        [1]
    ]
    with pytest.raises(ValueError, match="Pass its value"):
        fw.confusion([1, 2], [1, 1], ignore=Tag.PAD)
