"""Stacks: groups of several columns or by item, labels, sums, totals, reports and lookups."""

import copy
import datetime
import inspect
import pickle
from itertools import pairwise

import numpy as np
import pytest
import sklearn.metrics
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from plain import peak_bytes
from scipy import sparse

import foldwise as fw

ROWS = st.lists(
    st.tuples(st.sampled_from("abc"), st.integers(-1, 10), st.integers(0, 3), st.integers(0, 3)),
    min_size=1,
    max_size=30,
)
MODELS, YEARS = ["new", "old", "new", "old", "new"], [10, 9, 9, 9, 10]
TRUTH, PRED = [0, 1, 1, 0, 1], [0, 1, 0, 0, 1]


def by_pair(rows, **options):
    groups = [row[:2] for row in rows]
    return fw.confusion_by(groups, [row[2] for row in rows], [row[3] for row in rows], **options)


@given(ROWS)
def test_each_combination_of_columns_is_a_slice(rows):
    stack = by_pair(rows)
    assert list(stack) == sorted({row[:2] for row in rows})
    for key in stack:
        truth, pred = zip(*(row[2:] for row in rows if row[:2] == key), strict=True)
        assert stack[key] == fw.confusion(truth, pred, labels=stack.labels)
    assert stack.total() == fw.confusion(*zip(*(row[2:] for row in rows), strict=True))


@given(ROWS, st.lists(st.integers(0, 30), max_size=4), st.sampled_from([None, 0, [1, 3]]))
def test_batches_add_up_to_the_whole(rows, cuts, ignore):
    edges = [0, *sorted(cuts), 30]
    batches = [by_pair(rows[a:b], ignore=ignore) for a, b in pairwise(edges)]
    whole = by_pair(rows, ignore=ignore)
    for total in sum(batches), sum(pickle.loads(pickle.dumps(batches[::-1]))):
        assert total == whole
        assert_array_equal(total.f1(average="macro"), whole.f1(average="macro"))


@pytest.mark.parametrize(
    ("library", "frame"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")]
)
def test_a_frame_gives_tuples_and_names(library, frame):
    groups = getattr(pytest.importorskip(library), frame)({"model": MODELS, "year": YEARS})
    stack = fw.confusion_by(groups, TRUTH, PRED)
    assert stack == fw.confusion_by(list(zip(MODELS, YEARS, strict=True)), TRUTH, PRED)
    assert stack.keys.tolist() == [("new", 9), ("new", 10), ("old", 9)]
    loaded = pickle.loads(pickle.dumps(stack))
    assert str(loaded + stack).splitlines()[1].split()[:2] == ["model", "year"]


def test_a_table_and_a_column_of_tuples_are_several_columns():
    pairs = [(2, 1), (1, 2), (2, 1), (1, 1), (1, 2)]
    expected = fw.confusion_by(pairs, TRUTH, PRED)
    for groups in np.array(pairs), [*map(list, pairs)], np.fromiter(pairs, object):
        assert fw.confusion_by(groups, TRUTH, PRED) + expected == expected + expected


@pytest.mark.parametrize("sizes", [(1, 256), (256, 1), (16, 16), (300, 300), (70_000, 70_000, 3)])
def test_codes_of_many_values_do_not_wrap(sizes):
    n_rows = max(sizes)
    table = np.column_stack([np.arange(n_rows)[::-1] % size for size in sizes])
    stack = fw.confusion_by(table, np.zeros(n_rows, int), np.zeros(n_rows, int))
    assert list(stack) == sorted(map(tuple, table.tolist()))


@pytest.mark.parametrize("ids", [["b", "a", "b"], [7, 5, 7], [("x", 2), ("x", 1), ("x", 2)]])
def test_one_id_for_each_image(ids):
    rng = np.random.default_rng(0)
    masks, logits = rng.integers(0, 4, (3, 5, 6)), rng.random((3, 4, 5, 6))
    stack = fw.confusion_by(ids, masks, logits, class_axis=1)
    assert list(stack) == [ids[1], ids[0]]
    assert stack[ids[0]] == fw.confusion(masks[::2], logits[::2], class_axis=1)
    assert stack == fw.confusion_by(ids, masks, logits.argmax(axis=1))


def test_ids_are_not_copied_for_each_pixel():
    masks = np.zeros((400, 200, 200), "u1")
    assert peak_bytes(lambda: fw.confusion_by(np.arange(400), masks, masks), 1) < masks.nbytes / 2


def test_images_without_pixels_still_have_their_keys():
    masks = np.zeros((2, 0), int)
    assert list(fw.confusion_by(["b", "a"], masks, masks)) == ["a", "b"]


@pytest.mark.parametrize(
    ("groups", "shape", "cause"),
    [
        ([1, 2], (3,), "groups has shape"),
        ([[1, 2, 3], [4, 5, 6]], (3,), "pass a data frame"),
        (np.zeros((2, 3)), (2, 3, 4), "groups has shape"),
        ([("a", 1), ("a", None)], (2,), "groups .* row 1"),
        (None, (2,), "use confusion"),
    ],
)
def test_bad_groups(groups, shape, cause):
    with pytest.raises(ValueError, match=cause):
        fw.confusion_by(groups, np.zeros(shape, int), np.zeros(shape, int))


def test_sums_keep_a_shared_order_and_refuse_what_cannot_match():
    stack = fw.ConfusionStack([[[1]], [[2]]], [0], ["z", "a"])
    assert stack + stack == fw.ConfusionStack([[[2]], [[4]]], [0], ["z", "a"])
    assert (stack + fw.confusion_by(["a"], [0], [0], sample_weight=[0.5]))["a"].counts == 2.5
    with pytest.raises(ValueError, match="Mix of label"):
        stack + fw.confusion_by([1], [0], [0])
    with pytest.raises(ValueError, match="same columns"):
        stack + fw.confusion_by([("a", 1)], [0], [0])
    with pytest.raises(TypeError):
        stack + stack["a"]
    huge = fw.ConfusionStack([[[2**62]]] * 2, [0], [0, 1])
    for overflow in huge.total, lambda: huge + huge:
        with pytest.raises(OverflowError):
            overflow()


def test_columns_in_another_order_do_not_add():
    frame = pytest.importorskip("pandas").DataFrame({"home": ["a"], "away": ["b"]})
    with pytest.raises(ValueError, match="same order"):
        fw.confusion_by(frame, [0], [0]) + fw.confusion_by(frame[["away", "home"]], [0], [0])


def test_thresholds_are_not_slices():
    first, second = (fw.confusion_at_thresholds([0, 1], [0.1, high]) for high in (0.5, 0.6))
    assert_array_equal((first + first).counts, 2 * first.counts)
    with pytest.raises(ValueError, match="different thresholds"):
        first + second
    with pytest.raises(ValueError, match="no total"):
        pickle.loads(pickle.dumps(first + first)).total()


DAYS = np.array(["2024-03-02", "2024-03-01"], "M8[ns]")


@pytest.mark.parametrize(
    ("keys", "found", "absent"),
    [
        ([2**60 + 1, 2**60], [2**60, np.int64(2**60), float(2**60)], [2**60 - 1, "a", None, [1]]),
        ([0.5, 1.0], [1, True, np.float32(1)], [np.nan, 0.75, np.ones(2)]),
        (["bb", "b"], ["b", np.str_("b")], ["bbb", "", 1, ("b",)]),
        (DAYS, [DAYS[1], "2024-03-01", datetime.date(2024, 3, 1)], ["2024-03-03", "soon", 3]),
        (
            [(1, DAYS[0]), (1, DAYS[1])],
            [(1, DAYS[1]), (1.0, "2024-03-01")],
            [1, (2, DAYS[1]), (1,)],
        ),
        ([(1, None), (2, "a")], [(2, "a")], [(2, "b"), 2]),
    ],
)
def test_lookups(keys, found, absent):
    stack = fw.ConfusionStack([[[1]], [[2]]], [0], keys)
    assert [stack[key].counts.item() for key in [*stack, *found]] == [1] + [2] * (1 + len(found))
    assert not any(key in stack for key in absent)
    assert pickle.loads(pickle.dumps(stack)) == stack


def test_a_lookup_does_not_compare_every_key():
    comparisons = []

    class Key(int):
        __hash__ = int.__hash__

        def __eq__(self, other):
            comparisons.append(other)
            return int(self) == other

        def __gt__(self, other):
            comparisons.append(other)
            return int(self) > other

    stack = fw.confusion_by(np.arange(5000), np.zeros(5000), np.zeros(5000))
    assert Key(4000) in stack
    assert 0 < len(comparisons) < 20


@pytest.mark.parametrize(
    "hold", [np.asarray, sparse.csr_array, sparse.coo_matrix, lambda y: 2 * y - 1]
)
@pytest.mark.parametrize("weighted", [False, True])
def test_by_label_matches_sklearn(hold, weighted):
    rng = np.random.default_rng(0)
    truth, pred = rng.integers(0, 2, (2, 200, 5))
    weights = rng.random(200) if weighted else None
    stack = fw.confusion_by_label(hold(truth), hold(pred), sample_weight=weights)
    expected = sklearn.metrics.multilabel_confusion_matrix(truth, pred, sample_weight=weights)
    assert_allclose(stack.counts, expected)
    micro = sklearn.metrics.f1_score(truth, pred, average="micro", sample_weight=weights)
    assert stack.total().f1(1) == pytest.approx(micro)
    assert (list(stack), stack.weighted) == ([0, 1, 2, 3, 4], weighted)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_by_label_takes_a_column_of_lists(library):
    rows = {"truth": [[0, 1], [1, 1]], "pred": [[0, 1], [0, 1]], "tags": [["a"], ["a", "b"]]}
    frame = pytest.importorskip(library).DataFrame(rows)
    expected = fw.confusion_by_label(rows["truth"], rows["pred"])
    assert fw.confusion_by_label(frame["truth"], frame["pred"]) == expected
    assert fw.confusion_by_label(frame[["truth"]], frame[["pred"]]) == expected
    with pytest.raises(ValueError, match="a 0 or 1, for every class"):
        fw.confusion_by_label(frame["tags"], frame["tags"])


def test_by_label_adds_batches_of_any_size():
    truth, pred = np.random.default_rng(0).integers(0, 2, (2, 9, 2))
    batches = [(truth[a:b], pred[a:b]) for a, b in [(0, 0), (0, 1), (1, 9)]]
    total = sum(fw.confusion_by_label(*batch, labels=["z", "a"]) for batch in batches)
    assert total == fw.confusion_by_label(truth, pred, labels=["z", "a"])
    assert list(total) == ["z", "a"]


def test_a_label_that_every_row_has_has_no_true_negatives():
    rng = np.random.default_rng(0)
    truth, pred = np.ones((1000, 8)), rng.integers(0, 2, (1000, 8))
    stack = fw.confusion_by_label(truth, pred, sample_weight=rng.random(1000))
    assert np.isnan(stack.specificity(1)).all()


@pytest.mark.parametrize(
    ("truth", "pred", "options", "cause"),
    [
        ([0, 1], [0, 1], {}, "use confusion"),
        ([[0, 1]], [[0, 1, 1]], {}, "y_pred has shape"),
        ([[0, 1]], [[0.2, 0.9]], {}, "scores"),
        ([[0, 1]], [[0, 1]], {"labels": ["a"]}, "2 columns"),
        ([[0, 1]], [[0, 1]], {"labels": ["a", "a"]}, "more than once"),
        ([[0, 1]], [[0, 1]], {"sample_weight": [1, 2]}, "sample_weight"),
        ([[0, 1]], [[0, 1]], {"sample_weight": [np.nan]}, "sample_weight"),
    ],
)
def test_by_label_refusals(truth, pred, options, cause):
    with pytest.raises(ValueError, match=cause):
        fw.confusion_by_label(truth, pred, **options)


def test_reports():
    pd = pytest.importorskip("pandas")
    stack = fw.confusion_by(pd.DataFrame({"model": MODELS, "label": YEARS}), TRUTH, PRED)
    report = stack.report()
    assert report.reset_index().columns[:4].tolist() == ["model", "label", "label_", "support"]
    for key, matrix in stack.items():
        assert_array_equal(report.loc[key], matrix.report())
    report = fw.ConfusionMatrix([[50, 10], [5, 35]], ["no", "yes"]).report()
    assert report.loc["yes", ["support", "predicted"]].tolist() == [40, 45]
    assert report["negative_predictive_value"].tolist() == [35 / 45, 50 / 55]
    assert fw.confusion_by([], [], []).report().empty
    assert fw.confusion([], []).report().empty


def test_rows_that_are_not_independent_have_no_interval():
    plain = fw.confusion_by(MODELS, TRUTH, PRED)
    marked = plain._with_dependent_rows()
    assert marked == plain
    for value in (
        pickle.loads(pickle.dumps(marked)),
        copy.deepcopy(marked)["new"],
        (plain + marked).total(),
        fw.confusion([], []) + marked["old"],
        fw.confusion_by_label([[0, 1]], [[0, 1]]).total(),
    ):
        with pytest.raises(ValueError, match=r"result\.interval"):
            value.interval("accuracy")
    assert plain.total().interval("accuracy")[0] < 0.8


class Matrix(fw.ConfusionMatrix):
    pass


def test_a_subclass_pickles_as_itself_and_the_source_can_be_read():
    assert type(pickle.loads(pickle.dumps(Matrix([[1]], [0])))) is Matrix
    assert "def total" in inspect.getsource(fw.ConfusionStack)
