"""Every way to hold labels gives the clean array's counts, or an error that says why not."""

import pickle
from collections import deque
from dataclasses import dataclass

import numpy as np
import pytest
from awkward import FORMS, WORDS
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from plain import peak_bytes, plain_table

import foldwise as fw
from foldwise import metrics
from foldwise._inputs.labels.column import UnsupportedTarget, read_column
from foldwise._inputs.labels.encoding import classify, encode

BIG = 2**60


@pytest.mark.parametrize("n_rows", [9, 6000])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_counts_alike(form, n_rows):
    truth, pred = np.random.default_rng(0).integers(0, 6, (2, n_rows))
    pred[n_rows // 3] = 6  # A class that a sample of the rows misses.
    held = FORMS[form](truth), FORMS[form](pred)
    expected = plain_table(truth, pred)
    assert_array_equal(metrics.confusion_matrix(*held), expected, strict=True)
    matrix = fw.confusion(*held)
    order = matrix.labels.argsort()  # Ordered categories keep their own order.
    assert_array_equal(matrix.counts[order][:, order], expected, strict=True)
    assert metrics.accuracy_score(*held) == np.mean(truth == pred)
    _, codes, counts = np.unique(truth, return_inverse=True, return_counts=True)
    assert_array_equal(encode(held[0], "y").codes, codes)
    assert_array_equal(encode(held[0], "y").counts, counts)


@pytest.mark.parametrize("form", ["i8", "u1", "f4", "wide", "gaps", "U", "strided", ">i2"])
def test_threaded_forms(form):
    truth, pred = np.random.default_rng(1).integers(0, 5, (2, 900_001))
    truth[800_123], pred[7] = 6, 5
    with fw.threads(3):
        matrix = fw.confusion(FORMS[form](truth), FORMS[form](pred))
    assert_array_equal(matrix.counts, plain_table(truth, pred))
    assert_array_equal(matrix.labels, FORMS[form](np.arange(7)))


def test_memory_mapped_labels(tmp_path):
    np.save(tmp_path / "y.npy", [3, 5, 5])
    mapped = np.load(tmp_path / "y.npy", mmap_mode="r")
    assert fw.confusion(mapped, np.broadcast_to(5, 3)).counts.tolist() == [[0, 1], [0, 2]]


@pytest.mark.parametrize(
    ("truth", "pred", "labels"),
    [
        (np.array([BIG, BIG + 1], "u8"), np.array([BIG + 1, BIG]), [BIG, BIG + 1]),
        (np.array([2**64 - 1] * 2, "u8"), np.array([-1, -1]), [-1, 2**64 - 1]),
        (np.array([2**32 - 1] * 2, "u4"), np.array([-1, -1], "i4"), [-1, 2**32 - 1]),
        (np.array([255, 255], "u1"), np.array([-1, -1], "i1"), [-1, 255]),
        (np.array([2**32, 2**32]), np.array([0, 0]), [0, 2**32]),
        (np.array([BIG + 1] * 2), np.array([float(BIG)] * 2), [BIG, BIG + 1]),
        (np.array(["a", "a"], object), ["a\0", "a\0"], ["a", "a\0"]),
    ],
)
def test_labels_that_a_cast_would_merge_stay_apart(truth, pred, labels):
    matrix = fw.confusion(truth, pred)
    assert matrix.labels.tolist() == labels
    assert matrix.accuracy() == metrics.accuracy_score(truth, pred) == 0


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        ([False, True], [-0.0, 1.0]),
        (np.array([0, 7], "u1").view(bool), [0, 1]),
        (np.array([1, 2], "M8[D]"), np.array([24, 48], "M8[h]")),
        (np.array([1, 2], "M8[D]"), np.array([1, 2], "M8[D]").tolist()),
        ([1, "a"], ["1", "a"]),
        (np.array([1, 2], object), np.array([1.0, 2.0])),
        (WORDS[:2], WORDS[:2].astype("T")),
    ],
)
def test_equal_values_are_one_class(truth, pred):
    assert metrics.confusion_matrix(truth, pred).tolist() == [[1, 0], [0, 1]]


def holes():
    yield from ([1, 2, np.nan], [1, 2, None], ["a", "b", np.nan], ["a", "b", None])
    yield np.array([1, 2, np.nan], "g")
    yield np.array([1, 2, "NaT"], "M8[s]")
    yield np.ma.masked_equal([1, 2, 3], 3)
    yield np.array(["a", "b", None], np.dtypes.StringDType(na_object=None))
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    for values in ([1, 2, None], ["a", "b", None], [True, False, None]):
        yield from (pd.array(values), pd.Categorical(values), pl.Series(values), pa.array(values))
        yield pa.array(values).dictionary_encode()


def test_a_missing_label_is_refused_by_row():
    for labels in holes():
        for count in (fw.confusion, metrics.accuracy_score, metrics.confusion_matrix):
            with pytest.raises(ValueError, match=r"y_true .* missing value at row 2"):
                count(labels, labels)


def test_the_first_bad_row_is_named_whichever_thread_finds_it():
    pred = np.zeros(2_000_000, "f4")
    pred[[700_001, 1_900_000]] = np.nan
    with fw.threads(4), pytest.raises(ValueError, match=r"y_pred .* row 700001"):
        fw.confusion(np.zeros(len(pred), "i1"), pred)


@pytest.mark.parametrize(
    ("pred", "error", "cause"),
    [
        ([0, 0.5], ValueError, "y_pred holds 0.5 at row 1"),
        (np.array([0, 0.5], object), ValueError, "y_pred holds 0.5 at row 1"),
        ([0, 1e30], ValueError, "at most 64 bits"),
        ([0, np.inf], ValueError, "y_pred contains infinity"),
        (np.array([0, 1], "g") + np.finfo("g").eps, ValueError, "continuous"),
        ([0, 1j], ValueError, "Complex data not supported: y_pred"),
        (["0", "1"], ValueError, r"Mix of label input types \(string and number\)"),
        (np.array([0, "1"], object), ValueError, "Mix of label input types"),
        (np.array([0, 1], "M8[D]"), ValueError, "Mix of label input types"),
        ([b"a", b"b"], TypeError, "bytes"),
        ([[0], [0, 1]], ValueError, "rows of y_pred differ"),
        ([0, 1, 1], ValueError, "y_pred"),
    ],
)
@pytest.mark.parametrize("count", [fw.confusion, metrics.confusion_matrix, metrics.f1_score])
def test_refusals_name_the_cause(count, pred, error, cause):
    with pytest.raises(error, match=cause):
        count([0, 1], pred)


@pytest.mark.parametrize("form", ["i8", "f2", ">i2", "strided", "wide", "gaps"])
@pytest.mark.parametrize("count", [fw.confusion, metrics.accuracy_score])
def test_memory_does_not_grow_with_the_rows(count, form):
    def peak(n_rows):
        labels = FORMS[form](np.arange(n_rows, dtype="i4") % 7 + np.int64(0))
        return peak_bytes(lambda: count(labels, labels), n_threads=1)

    assert peak(4_000_000) < 1.1 * peak(1_000_000) + 50_000


@pytest.mark.parametrize("hold", [list, lambda words: [np.str_(word) for word in words]])
def test_one_long_label_does_not_pad_the_others(hold):
    labels = hold([*map(str, range(5000)), "x" * 2000])
    assert peak_bytes(lambda: metrics.accuracy_score(labels, labels)) < 5e6


@pytest.mark.parametrize("dtype", ["M8[ns]", "M8[s]", "m8[ns]"])
def test_dates_match_however_they_are_held(dtype):
    times = pytest.importorskip("pandas").Series(np.array([1, 2], dtype[:3] + "D]").astype(dtype))
    first = times[0].date() if dtype[0] == "M" else times[0].to_pytimedelta()
    for label in times[0], first:
        assert fw.confusion(times, times, ignore=label).counts.sum() == 1
        assert fw.confusion(times, times).recall(label) == 1
    assert metrics.recall_score(times, times, labels=list(times), average=None).tolist() == [1, 1]
    assert metrics.accuracy_score(times, list(times)) == 1


@pytest.mark.parametrize("n_keys", [10, 200])
def test_keys_are_compared_exactly_however_many_they_are(n_keys):
    ids = np.arange(n_keys) + 2**60 + 1
    stack = fw.confusion_by(ids, ids % 2, ids % 2)
    assert [key in stack for key in (2**60 + 1, float(2**60), [2**60 + 1])] == [True, False, False]


@pytest.mark.parametrize("unused", [0, b"c"])
def test_an_unused_category_of_another_type_does_not_matter(unused):
    labels = pytest.importorskip("pandas").Categorical(["a", "b"], ["a", unused, "b"])
    assert metrics.accuracy_score(labels, labels) == 1


def arrow_text(layout):
    def hold(words, cut):
        pa = pytest.importorskip("pyarrow")
        column = pa.array(["skipped", *words], getattr(pa, layout)())
        return pa.chunked_array([column[1 : cut + 1], column[cut + 1 :]])

    return hold


def polars_text(dtype):
    def hold(words, cut):
        pl = pytest.importorskip("polars")
        everything = ["skipped", *words]
        kind = pl.Enum(sorted(set(everything))) if dtype == "Enum" else getattr(pl, dtype)
        column = pl.Series("name\0", everything, dtype=kind)
        return pl.concat([column[1 : cut + 1], column[cut + 1 :]], rechunk=False)

    return hold


text_holders = pytest.mark.parametrize(
    "hold",
    [
        *map(arrow_text, ["string", "large_string", "string_view"]),
        *map(polars_text, ["String", "Categorical", "Enum"]),
    ],
)


def assert_encodes(column, words):
    encoded = encode(column, "y")
    assert encoded.classes.tolist() == sorted(set(words))
    assert encoded.values().tolist() == words


@text_holders
@given(words=st.lists(st.text("a\0é", max_size=20), min_size=1), cut=st.integers(0, 9))
def test_text_is_read_where_it_lies(hold, words, cut):
    assert_encodes(hold(words, cut), words)


@text_holders
def test_many_words_in_many_rows(hold):
    numbers = np.random.default_rng(0).integers(0, 30_000, 210_000).tolist()
    words = [f"{number:0{number % 19}}" for number in numbers]
    with fw.threads(2):
        assert_encodes(hold(words, 1000), words)


@pytest.mark.parametrize("maker", ["pandas.Series", "polars.Series", "pyarrow.array"])
def test_a_column_of_score_lists(maker):
    library, name = maker.split(".")
    hold = getattr(pytest.importorskip(library), name)
    matrix = fw.confusion(hold([1, 0, 0]), hold([[0.1, 0.9], [0.8, 0.2], [0.3, 0.7]]), class_axis=1)
    assert matrix.counts.tolist() == [[1, 1], [0, 1]]
    for second_row in [0.5], None:
        with pytest.raises(ValueError, match=r"y_pred .* needs a score, or a 0 or 1, for every"):
            fw.confusion([1, 0], hold([[0.1, 0.9], second_row]), class_axis=1)
    with pytest.raises(ValueError, match="y_pred"):
        fw.confusion([1, 0], hold([[0.1, 0.9], [0.5, None]]), class_axis=1)


@pytest.mark.parametrize("spacing", [3, 7, 40, 10**6])
def test_many_classes_at_any_spacing(spacing):
    truth = np.random.default_rng(0).permutation(200_000) * spacing - 77
    pred = np.where(truth % 4, truth, truth[0])
    recall = metrics.recall_score(truth, pred, average=None)
    assert_array_equal(recall, (truth == pred)[truth.argsort()])
    assert_array_equal(fw.confusion_by(truth, pred > 0, pred > 0).keys, np.sort(truth))


def objects(*labels):
    return np.fromiter(labels, object)


@dataclass(frozen=True, order=True)
class Reading:
    value: float


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (objects(frozenset("a"), frozenset("b")), "neither comes first"),
        (objects((1, frozenset("a")), (1, frozenset("b"))), "neither comes first"),
        (objects(Reading(np.nan), Reading(1.0)), "neither comes first"),
        (objects((1, np.nan), (2, 0.0)), "holds NaN"),
        (objects((1, (np.nan,)), (2, (0.0,))), "holds NaN"),
        (objects({"a"}, {"b"}), "not a label"),
        (np.array([(1, np.nan), (2, 0)], "i4,f8"), "missing value at row 0"),
    ],
)
def test_labels_without_a_total_order_are_refused(labels, cause):
    labels = np.tile(labels, 3)
    for call in (
        lambda: fw.confusion(labels, labels),
        lambda: metrics.accuracy_score(labels, labels),
        lambda: fw.confusion_by(labels, [0] * 6, [0] * 6),
        lambda: fw.assign_folds(6, 2, stratify=labels),
        lambda: fw.assign_folds(6, 2, groups=labels),
    ):
        with pytest.raises(ValueError, match=cause):
            call()


def test_sets_are_refused_even_if_each_column_has_an_order():
    with pytest.raises(ValueError, match="y_true and y_pred cannot be sorted"):
        fw.confusion(objects(frozenset("a")), objects(frozenset("b")))


@pytest.mark.parametrize("classes", [[frozenset("a"), frozenset("ab")], [(1, None), (2, None)]])
def test_objects_that_do_sort_are_counted(classes):
    matrix = fw.confusion(objects(*classes)[[1, 0, 1]], objects(*classes)[[0, 0, 1]])
    assert (matrix.labels.tolist(), matrix.counts.tolist()) == (classes, [[1, 0], [1, 1]])


@pytest.mark.parametrize("classes", [[0, 1], ["a", "b"]])
def test_a_long_deque_counts_like_a_list(classes):
    window = deque(classes * 270_000)
    assert fw.confusion(window, window).counts.tolist() == [[270_000, 0], [0, 270_000]]


def test_a_refused_target_carries_its_cause_through_a_pickle():
    with pytest.raises(UnsupportedTarget) as caught:
        encode([0, 0.5], "y")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.detail[:20]) == ("continuous", "y holds 0.5 at row 1")
    assert str(error) == f"continuous is not supported: {error.detail}"


@pytest.mark.filterwarnings("ignore:A single label")
@given(
    st.sampled_from([1, 3, 1000, 10**6, 10**15]),
    st.sampled_from([0, -7, 2**30 - 3, -(2**62)]),
    st.sampled_from([1, 2, 5, 90, 300]),
    st.sampled_from([7, 5000, 90_000]),
)
def test_every_route_finds_the_same_classes(spacing, low, n_classes, n_rows):
    rng = np.random.default_rng(n_rows)
    truth, pred = (rng.zipf(2.0, (2, n_rows)) % n_classes) * spacing + low
    assert_array_equal(metrics.confusion_matrix(truth, pred[::-1]), plain_table(truth, pred[::-1]))
    stack = fw.confusion_by(truth, pred > low, pred > low)
    classes, codes, counts = np.unique(truth, return_inverse=True, return_counts=True)
    assert_array_equal(stack.keys, classes)
    assert_array_equal(stack.counts.sum(axis=(1, 2)), counts)
    for numbered in encode(truth, "y"), classify(read_column(truth, "y")):
        assert_array_equal(numbered.classes, classes, strict=True)
        assert_array_equal(numbered.rows_of(len(classes) - 1), truth == classes[-1])
        assert_array_equal(numbered.codes, codes)


def test_a_guessed_range_may_pass_the_end_of_the_dtype():
    for dtype, top in ("u1", 255), ("i1", 127), ("f2", 65504):
        labels = np.resize(np.array([top - 64, top], dtype), 300_000)
        labels[1] = top - 1024 if dtype == "f2" else top - 32
        matrix = fw.confusion(labels, labels)
        assert_array_equal(matrix.labels, np.unique(labels), strict=True)


@given(st.integers(1, 5), st.integers(1, 6), st.data())
def test_ids_are_spread_over_their_items(n_items, length, data):
    start = data.draw(st.integers(0, n_items * length - 1))
    stop = data.draw(st.integers(start + 1, n_items * length))
    spread = encode(np.arange(n_items), "groups").spread((n_items, length))
    assert spread.block(start, stop).tolist() == [row // length for row in range(start, stop)]
