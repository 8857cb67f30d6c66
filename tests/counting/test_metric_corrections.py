"""Where scikit-learn's answer is wrong or absent, ours follows the definition."""

from fractions import Fraction

import numpy as np
import pytest
from plain import peak_bytes
from scipy import sparse

import foldwise as fw
from foldwise import metrics

TRUTH, PRED = [0, 0, 1, 1, 2, 2, 2], [0, 1, 1, 1, 2, 0, 2]


@pytest.mark.parametrize(
    ("dtype", "weight"),
    [("?", 1), ("u1", 200), ("i4", 2 * 10**9), ("f2", 60_000), ("O", 3), ("g", 2)],
)
def test_weights_add_up_in_a_wide_type(dtype, weight):
    labels, weights = np.arange(500) % 2, np.full(500, weight, dtype)
    total = metrics.accuracy_score(labels, labels, sample_weight=weights, normalize=False)
    assert total == 500 * weight
    support = metrics.precision_recall_fscore_support(labels, labels, sample_weight=weights)[3]
    assert support.tolist() == [250 * weight] * 2


def test_integer_weights_never_pass_through_floats():
    table = metrics.confusion_matrix([0, 0, 1], [0, 0, 1], sample_weight=[2**61, 1, 3])
    assert table.tolist() == [[2**61 + 1, 0], [0, 3]]


@pytest.mark.parametrize("weight", [2**61, np.uint64(2**63), 1e308])
def test_a_total_that_does_not_fit_is_refused(weight):
    for count in (fw.confusion, metrics.matthews_corrcoef):
        with pytest.raises(OverflowError, match="sample_weight"):
            count(TRUTH, PRED, sample_weight=[weight] * 7)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([0, 0], "non-zero"),
        ([1, np.nan], "sample_weight contains NaN .* row 1"),
        ([1, None], "sample_weight contains NaN .* row 1"),
        ([np.inf, 1], "sample_weight contains infinity at row 0"),
        ([[1], [1]], "must be 1D"),
        (["a", "b"], "must hold numbers"),
        ([1, 1, 1], "inconsistent numbers of samples"),
    ],
)
def test_bad_weights(weights, cause):
    with pytest.raises(ValueError, match=cause):
        metrics.f1_score([0, 1], [0, 1], sample_weight=weights)


def test_negative_weights_count_as_given():
    assert metrics.accuracy_score([0, 1], [0, 0], sample_weight=[3, -1]) == 1.5
    with pytest.raises(ZeroDivisionError):
        metrics.accuracy_score([0, 1], [0, 0], sample_weight=[1, -1])


@pytest.mark.parametrize("unit", [1e-300, 1e-120, 1e90, 1e300])
def test_scores_do_not_depend_on_the_unit_of_the_weights(unit):
    for metric, options in [
        (metrics.matthews_corrcoef, {}),
        (metrics.cohen_kappa_score, {}),
        (metrics.cohen_kappa_score, {"weights": "quadratic"}),
        (metrics.f1_score, {"average": "weighted"}),
    ]:
        scaled = metric(TRUTH, PRED, sample_weight=[unit] * 7, **options)
        assert scaled == pytest.approx(metric(TRUTH, PRED, **options))


@pytest.mark.parametrize("heavy_cell", range(4))
def test_one_huge_weight_does_not_cancel_the_rest(heavy_cell):
    weights = [3.0, 0.5, 0.25, 2.0]
    weights[heavy_cell] = 1e20
    tn, fp, fn, tp = map(Fraction, weights)
    expected = (tp * tn - fp * fn) / float((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5
    pairs = [0, 0, 1, 1], [0, 1, 0, 1]
    assert metrics.matthews_corrcoef(*pairs, sample_weight=weights) == pytest.approx(expected)
    assert metrics.specificity_score(*pairs, sample_weight=weights) == pytest.approx(tn / (tn + fp))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("matthews_corrcoef", {}),
        ("balanced_accuracy_score", {}),
        ("cohen_kappa_score", {}),
        ("cohen_kappa_score", {"weights": "linear"}),
        ("f1_score", {"average": "macro"}),
    ],
)
def test_scalar_scores_need_no_table(name, options):
    labels = np.arange(100_000) * 7
    values = []
    assert (
        peak_bytes(lambda: values.append(getattr(metrics, name)(labels, labels, **options))) < 50e6
    )
    assert values == [pytest.approx(1)]


def test_a_few_classes_can_be_picked_from_very_many():
    ids = np.arange(200_000)
    assert metrics.confusion_matrix(ids, ids // 2, labels=[1, 0]).tolist() == [[0, 1], [0, 1]]


@pytest.mark.parametrize("step", [1, 10**9])
def test_a_table_past_the_limit_is_refused_before_it_is_built(step):
    ids = np.arange(40_000) * step

    def refused():
        for count in (fw.confusion, metrics.confusion_matrix):
            with pytest.raises(ValueError, match="ids or scores"):
                count(ids, ids)
        with pytest.raises(ValueError, match="ids or scores"):
            fw.confusion_by(ids, ids // step % 200, ids // step % 200)
        with pytest.raises(ValueError, match="ids or scores"):
            fw.confusion([0], [0], labels=ids)

    assert peak_bytes(refused) < 20e6


def test_minus_one_is_absent_in_a_multilabel_target():
    truth, pred = np.array([[1, 0, 1], [0, 0, 1]]), np.array([[1, 1, 0], [0, 0, 1]])
    expected = metrics.multilabel_confusion_matrix(truth, pred).tolist()
    for recode in (lambda y: 2 * y - 1, lambda y: 255 * y, lambda y: sparse.csr_array(2 * y - 1)):
        assert metrics.multilabel_confusion_matrix(recode(truth), recode(pred)).tolist() == expected
    with pytest.raises(ValueError, match="y_true has 1 and 2"):
        metrics.f1_score(truth + 1, pred + 1, average="micro")


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        (np.array([2**63 - 1, -1, 5]), np.array([2**63, 2**64 - 1, 5], np.uint64)),
        (np.array([0, 1, 2], np.uint8).view(bool), np.array([1, 1, 0], np.uint8).view(bool)),
        (np.array([0, 1, 2], np.uint8).view(bool), np.array([2, 1, 2], ">i2")),
        (np.array([-0.0, 1, 2], "f2"), np.array([0, 2, 1], ">f8")),
        (np.array([2**60, 2**32, 3], "f4"), np.array([2**60 + 1, 0, 3])),
        (np.array(["a", "b ", "c"], ">U2"), np.array(["A", "b", "c"], "U9")),
    ],
)
def test_accuracy_compares_labels_exactly(truth, pred):
    for n_copies in 1, 500_000:
        pair = np.tile(truth, n_copies), np.tile(pred, n_copies)
        assert metrics.accuracy_score(*pair, normalize=False) == n_copies
        assert metrics.zero_one_loss(*pair) == 2 / 3


@pytest.mark.parametrize("dtype", ["i8", "f4", "U4", "M8[D]"])
def test_many_listed_labels_in_any_order(dtype):
    truth, listed = np.arange(300).repeat(2), np.random.default_rng(0).permutation(400) - 50
    pred = np.where(truth % 3, truth, truth + 1)
    recall = metrics.recall_score(
        truth.astype(dtype),
        pred.astype(dtype),
        labels=listed.astype(dtype),
        average=None,
        zero_division=0,
    )
    assert np.array_equal(recall, (listed >= 0) & (listed < 300) & (listed % 3 > 0))


def test_stored_zeros_and_duplicates_in_a_sparse_target():
    truth = sparse.csr_array(([0, 1, 0, 1], [0, 1, 1, 0], [0, 3, 4]), shape=(2, 2))
    assert metrics.accuracy_score(truth, [[0, 1], [1, 0]]) == 1
    assert truth.nnz == 4


@pytest.mark.parametrize("stored", [[False, True, True], [0.0, 1.0, 1.0], [0, 7, 7]])
def test_a_stored_zero_is_absent(stored):
    truth = sparse.csr_array((stored, [0, 1, 0], [0, 2, 3]), shape=(2, 2))
    assert metrics.recall_score(truth, [[0, 1], [1, 0]], average="micro") == 1
    assert truth.data.tolist() == stored


@pytest.mark.parametrize(("n_rows", "width"), [(5000, 3), (700, 90), (9, 5000)])
def test_multilabel_counts_across_many_tiles_with_empty_rows(n_rows, width):
    rng = np.random.default_rng(0)
    truth, pred = (rng.random((2, n_rows, width)) < 0.3) & (rng.random((2, n_rows, 1)) < 0.6)
    cells = np.array([[~truth & ~pred, ~truth & pred], [truth & ~pred, truth & pred]])
    for hold in np.asarray, sparse.csr_array:
        for samplewise, axis in (False, 2), (True, 3):
            got = metrics.multilabel_confusion_matrix(
                hold(truth), hold(pred), samplewise=samplewise
            )
            assert np.array_equal(got, cells.sum(axis).transpose(2, 0, 1))


@pytest.mark.parametrize("name", ["confusion_matrix", "multilabel_confusion_matrix"])
def test_labels_of_another_type_are_refused(name):
    with pytest.raises(ValueError, match=r"Mix of label input types .* in labels"):
        getattr(metrics, name)(TRUTH, PRED, labels=["1", "2"])


def test_adjusted_balanced_accuracy_of_one_class_is_undefined():
    with pytest.warns((UserWarning, RuntimeWarning)):
        assert np.isnan(metrics.balanced_accuracy_score([1, 1], [1, 0], adjusted=True))


@pytest.mark.parametrize("name", ["accuracy", "weighted avg"])
def test_a_report_never_overwrites_a_class(name):
    labels = [name, "other"]
    with pytest.raises(ValueError, match="target_names"):
        metrics.classification_report(labels, labels, output_dict=True)
    assert metrics.classification_report(labels, labels).count("1.00") == 13


def test_a_report_prints_nullable_integers_as_integers():
    labels = pytest.importorskip("pandas").Series([4, 5], dtype="Int64")
    assert list(metrics.classification_report(labels, labels, output_dict=True))[:2] == ["4", "5"]


def test_specificity_is_the_recall_of_the_rest():
    assert metrics.specificity_score([0, 0, 0, 1], [0, 0, 1, 1]) == 2 / 3
    assert metrics.specificity_score(TRUTH, PRED, average=None).tolist() == [4 / 5, 4 / 5, 1]
    with pytest.raises(ValueError, match="average"):
        metrics.specificity_score(TRUTH, PRED, average="mean")
    with pytest.warns(UserWarning, match="no negative samples"):
        assert metrics.specificity_score([1], [1]) == 0


@pytest.mark.parametrize("hold", [np.array, sparse.csr_array])
def test_accuracy_and_the_losses_compare_any_two_values(hold):
    truth, pred = hold([[1, 2], [2, 1]]), np.array([[1, 2], [2, 2]])
    assert metrics.accuracy_score(truth, pred) == metrics.zero_one_loss(truth, hold(pred)) == 0.5
    assert metrics.hamming_loss(truth, pred) == 0.25
    assert metrics.accuracy_score(hold([[0, 1], [1, 0]]), hold([[0, 2], [2, 0]])) == 0


def test_weighted_counts_are_floats_even_if_no_label_is_present():
    tables = metrics.multilabel_confusion_matrix([[0, 0]], [[0, 0]], sample_weight=[2])
    assert (tables.dtype, tables.tolist()) == (float, [[[2, 0], [0, 0]]] * 2)


def test_a_report_may_list_an_undefined_class_twice():
    options = {"labels": [1, 1], "output_dict": True, "zero_division": np.nan}
    assert np.isnan(metrics.classification_report([0], [0], **options)["1"]["recall"])
