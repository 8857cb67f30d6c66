import runpy
import sys
from enum import IntEnum
from pathlib import Path

import numpy as np
import pytest
from chunking import cut_anyhow, da, dd, fwd, parquet, partitioned, pd, unknown
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import foldwise as fw

RNG = np.random.default_rng(0)
TRUTH, PRED = np.sort(RNG.integers(4, size=60)), RNG.integers(5, size=60)
WORDS = np.array(["cat", "ant", "elephant", "bee", "dog"])


@given(st.data(), st.lists(st.integers(0, 7), min_size=1, max_size=3), st.booleans())
def test_any_shape_cut_anyhow_gives_the_matrix_of_the_whole(data, shape, weighted):
    rng = np.random.default_rng(shape)
    arrays = dict(zip(["y_true", "y_pred"], rng.integers(6, size=(2, *shape)), strict=True))
    if weighted:
        arrays["sample_weight"] = rng.integers(3, size=shape) / 2
    options = {
        "labels": data.draw(st.none() | st.permutations(range(7))),
        "ignore": data.draw(st.sampled_from([None, 0, [1, 2], {5}])),
    }
    lazy = {name: cut_anyhow(data, array) for name, array in arrays.items()}
    assert fwd.confusion(**lazy, **options).compute() == fw.confusion(**arrays, **options)


@settings(max_examples=40)
@given(st.data(), st.integers(-3, 2), st.sampled_from(["truth", "pred", "both"]))
def test_class_axis_may_be_anywhere_and_cut(data, axis, scored):
    scores = np.random.default_rng(0).random((2, 3, 4, 5))
    truth, pred = (
        each if scored in (name, "both") else each.argmax(axis)
        for name, each in zip(["truth", "pred"], scores, strict=True)
    )
    weights = np.cumsum(scores[0].argmax(axis), axis=0)
    lazy_truth, lazy_pred, lazy_weights = (cut_anyhow(data, a) for a in (truth, pred, weights))
    matrix = fwd.confusion(lazy_truth, lazy_pred, sample_weight=lazy_weights, class_axis=axis)
    assert matrix.compute() == fw.confusion(truth, pred, sample_weight=weights, class_axis=axis)


@pytest.mark.parametrize("dtype", [object, "str", "string[python]", "category"])
def test_words_in_partitions_with_different_classes(dtype):
    table = pd.DataFrame({"truth": WORDS[TRUTH], "pred": WORDS[PRED]}).astype(dtype)
    frame = partitioned(table, [0, 3, 0, 40, 17, 0])
    for options in {}, {"labels": WORDS, "ignore": "cat"}:
        expected = fw.confusion(WORDS[TRUTH], WORDS[PRED], **options)
        assert fwd.confusion(frame.truth, frame.pred, **options).compute() == expected


def test_each_partition_may_have_its_own_categories():
    frame = partitioned(pd.DataFrame({"truth": WORDS[TRUTH], "pred": WORDS[PRED]}), [5, 30, 25])
    frame = frame.astype("category")
    expected = fw.confusion(WORDS[TRUTH], WORDS[PRED])
    assert fwd.confusion(frame.truth, frame.pred).compute() == expected


@pytest.mark.parametrize("dtype", ["Int64", "UInt64", "int64[pyarrow]"])
def test_nullable_integers_stay_exact(dtype):
    table = pd.DataFrame({"truth": TRUTH + 2**60, "pred": PRED + 2**60, "weight": PRED})
    frame = partitioned(table.astype(dtype), [20, 0, 40])
    matrix = fwd.confusion(frame.truth, frame.pred, sample_weight=frame.weight).compute()
    assert matrix == fw.confusion(table.truth, table.pred, sample_weight=PRED)
    assert matrix.counts.dtype == np.int64


CONTAINERS = {
    "array": lambda values: da.from_array(values, 25),
    "column": lambda values: da.from_array(values[:, None], 25),
    "unknown lengths": lambda values: unknown(values, 25),
    "series": lambda values: partitioned(pd.Series(values), [25, 25, 10]),
    "frame": lambda values: partitioned(pd.DataFrame({"a": values}), [25, 25, 10]),
}


@pytest.mark.parametrize("left", CONTAINERS)
@pytest.mark.parametrize("right", CONTAINERS)
def test_containers_mix(left, right):
    matrix = fwd.confusion(CONTAINERS[left](TRUTH), CONTAINERS[right](PRED))
    assert matrix.compute() == fw.confusion(TRUTH, PRED)


def test_series_with_known_divisions_may_be_cut_differently():
    truth, pred = dd.from_pandas(pd.Series(TRUTH), 4), dd.from_pandas(pd.Series(PRED), 7)
    assert fwd.confusion(truth, pred).compute() == fw.confusion(TRUTH, PRED)


def test_rows_pair_by_position_whatever_the_index():
    truth = dd.from_pandas(pd.Series(TRUTH), 4)
    pred = dd.from_pandas(pd.Series(PRED, np.arange(60) + 7), 4)
    assert fwd.confusion(truth, pred).compute() == fw.confusion(TRUTH, PRED)


def test_probabilities_in_a_frame_or_an_array_beside_a_series():
    scores = np.random.default_rng(0).random((60, 5))
    truth = partitioned(pd.Series(WORDS[TRUTH]), [30, 30])
    expected = fw.confusion(WORDS[TRUTH], WORDS[scores.argmax(1)], labels=WORDS)
    for pred in partitioned(pd.DataFrame(scores), [30, 30]), da.from_array(scores, (30, 2)):
        assert fwd.confusion(truth, pred, labels=WORDS, class_axis=-1).compute() == expected


def test_a_deep_tree_adds_each_chunk_once():
    truth, pred, weights = np.arange(300) % 7, np.arange(300) % 5, np.arange(300) / 7
    lazy_truth, lazy_pred, lazy_weights = (da.from_array(a, 1) for a in (truth, pred, weights))
    matrix = fwd.confusion(lazy_truth, lazy_pred, sample_weight=lazy_weights).compute()
    assert_allclose(matrix.counts, fw.confusion(truth, pred, sample_weight=weights).counts)


def test_columns_of_one_frame_share_one_read():
    reads = []

    def note(partition):
        reads.append(len(partition))
        return partition

    table = pd.DataFrame({"truth": TRUTH, "pred": PRED})
    frame = partitioned(table, [10, 50]).map_partitions(note, meta=table[:0])
    fwd.confusion(frame.truth, frame.pred).compute()
    assert sorted(reads) == [10, 50]


def test_later_changes_to_the_options_do_not_reach_the_graph():
    labels, ignore = [4, 3, 2, 1, 0], [0]
    expected = fw.confusion(TRUTH, PRED, labels=labels, ignore=ignore)
    truth, pred = da.from_array(TRUTH, 25), da.from_array(PRED, 25)
    matrix = fwd.confusion(truth, pred, labels=labels, ignore=ignore)
    labels.reverse()
    ignore.append(1)
    assert matrix.compute() == expected


def test_an_error_says_where_its_chunk_starts():
    pred = np.where(np.arange(60) == 53, np.nan, PRED)
    with pytest.raises(ValueError, match=r"y_pred contains NaN.* at row 3\.\n.*chunk at row 50,"):
        fwd.confusion(da.from_array(TRUTH, 25), da.from_array(pred, 25)).compute()
    with pytest.raises(ValueError, match=r"^Input y_pred contains NaN.* at row 53\.$"):
        fwd.confusion(da.from_array(TRUTH, 55), da.from_array(pred, 55)).compute()
    truth, pred = (da.from_array(a.reshape(6, 10), (4, 2)) for a in (TRUTH, pred))
    with pytest.raises(ValueError, match=r"at index \(1, 1\).*\n.*chunk at index \(4, 2\)"):
        fwd.confusion(truth, pred).compute()


def test_an_error_numbers_the_partitions_as_the_files(tmp_path):
    table = pd.DataFrame({"truth": WORDS[TRUTH], "pred": WORDS[PRED], **dict.fromkeys("abcde", 0)})
    table.loc[43, "truth"] = None
    frame = parquet(table, tmp_path, 6)
    with pytest.raises(ValueError, match=r"y_true contains NaN.* at row 3\.\n.* in chunk 4,"):
        fwd.confusion(frame.truth, frame.pred).compute()


def test_chunks_of_unknown_length_must_match():
    with pytest.raises(ValueError, match=r"y_true has 3, y_pred has 2.*compute_chunk_sizes"):
        fwd.confusion(unknown(TRUTH, 25), unknown(PRED, 30))
    with pytest.raises(ValueError, match=r"y_true has 2, y_pred has 1.*to_dask_array"):
        fwd.confusion(partitioned(pd.Series(TRUTH), [30, 30]), partitioned(pd.Series(PRED), [60]))
    matrix = fwd.confusion(unknown(TRUTH, ((10, 20, 30),)), unknown(PRED, ((10, 30, 20),)))
    with pytest.raises(ValueError, match=r"In chunk [12], y_true has shape .*compute_chunk_sizes"):
        matrix.compute()


def test_a_label_outside_labels_is_refused():
    matrix = fwd.confusion(da.from_array(TRUTH, 25), da.from_array(PRED, 25), labels=range(4))
    with pytest.raises(ValueError, match="y_pred holds the label 4"):
        matrix.compute()


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"y_pred": np.zeros(6)}, TypeError, "y_pred must be a Dask array"),
        ({"y_pred": da.zeros(())}, ValueError, "y_pred must have at least 1 dimension"),
        ({"y_pred": da.zeros(7)}, ValueError, r"y_pred has shape \(7,\), but y_true .* \(6,\)"),
        ({"y_pred": da.zeros((6, 3))}, ValueError, "pass class_axis"),
        ({"sample_weight": da.ones(1)}, ValueError, "sample_weight has shape"),
        ({"labels": [1, 1]}, ValueError, "more than once"),
        ({"labels": da.arange(2)}, TypeError, "labels must be in memory"),
        ({"class_axis": 0}, ValueError, "not an axis of classes"),
        ({"y_pred": da.zeros((6, 3)), "class_axis": 2}, ValueError, "not an axis of classes"),
        (
            {"y_pred": partitioned(pd.DataFrame(np.eye(6)), [6]), "class_axis": 0},
            ValueError,
            "class_axis must be 1",
        ),
    ],
)
def test_bad_arguments_are_refused_at_once(changes, error, message):
    with pytest.raises(error, match=message):
        fwd.confusion(**{"y_true": da.zeros(6), "y_pred": da.zeros(6), **changes})


@settings(max_examples=25)
@given(st.data(), st.sampled_from([(7,), (7, 3), (7, 3, 2)]), st.sampled_from([1, 2, None]))
def test_slices_cut_anyhow_are_those_of_the_whole(data, shape, n_columns):
    """The groups are one column or two for the first axis, or else have the labels' shape."""
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size={1: (7,), 2: (7, 2), None: shape}[n_columns])
    truth, pred, weights = rng.integers(4, size=(3, *shape))
    lazy = [cut_anyhow(data, array) for array in (groups, truth, pred, weights)]
    stack = fwd.confusion_by(*lazy[:3], sample_weight=lazy[3], ignore=0).compute()
    assert stack == fw.confusion_by(groups, truth, pred, sample_weight=weights, ignore=0)


def test_slices_by_the_columns_of_a_frame():
    table = pd.DataFrame(
        {"word": WORDS[PRED % 3], "late": np.arange(60) > 40, "y": TRUTH, "p": PRED}
    )
    frame = partitioned(table, [0, 3, 0, 40, 17])
    for by in "word", ["word", "late"], ["y", "word"]:
        stack = fwd.confusion_by(frame[by], frame.y, frame.p).compute()
        expected = fw.confusion_by(table[by], TRUTH, PRED)
        pd.testing.assert_frame_equal(stack.report(), expected.report())
    with pytest.raises(ValueError, match=r"groups has shape \(5,\)"):
        fwd.confusion_by(da.zeros(5), da.zeros(6), da.zeros(6))


def test_a_column_may_be_both_a_group_and_the_labels():
    table = pd.DataFrame({"y": TRUTH, "p": PRED, "unused": 0})
    frame = dd.from_pandas(table, 4)
    stack = fwd.confusion_by(frame[["y", "p"]], frame.y, frame.y).compute()
    assert stack == fw.confusion_by(table[["y", "p"]], TRUTH, TRUTH)


def test_ordered_categories_keep_their_order():
    grades = pd.CategoricalDtype(["low", "mid", "high", "top"], ordered=True)
    codes = {"truth": TRUTH, "pred": np.sort(PRED % 4)}
    table = pd.DataFrame({k: pd.Categorical.from_codes(v, dtype=grades) for k, v in codes.items()})
    frame = partitioned(table[::-1], [5, 0, 30, 25])
    stack = fwd.confusion_by(frame.pred, frame.truth, frame.pred).compute()
    matrix = fwd.confusion(frame.truth, frame.pred).compute()
    assert list(stack.keys) == list(stack.labels) == list(matrix.labels) == list(grades.categories)


@pytest.mark.parametrize("make", [int, lambda label: iter([label]), IntEnum("Tag", {"PAD": 0})])
def test_a_predicted_ignored_label_is_only_a_miss(make):
    truth, pred = da.from_array([0, 0, 1, 1, 2, 2], 2), da.from_array([0, 1, 1, 0, 2, 2], 2)
    assert fwd.confusion(truth, pred, ignore=make(0)).compute().jaccard(average="macro") == 0.75


def test_names_that_contradict_positions_are_refused():
    scores = partitioned(pd.DataFrame({"dog": [0.1, 0.9], "cat": [0.9, 0.1]}), [1, 1])
    truth = partitioned(pd.Series(["cat", "dog"]), [1, 1])
    with pytest.raises(ValueError, match="classes of y_pred"):
        fwd.confusion(truth, scores, labels=["cat", "dog"], class_axis=1).compute()
    with pytest.raises(ValueError, match="data frame of several columns"):
        fwd.confusion(scores > 0.5, scores > 0.5).compute()


@pytest.mark.parametrize("chunks", [-1, (4, -1), (12, 2), 3])
def test_only_the_whole_table_can_be_one_hot(chunks):
    one_hot = np.eye(4, dtype=int)[np.arange(24) % 4]
    with pytest.raises(ValueError, match="look one-hot"):
        fwd.confusion(*[da.from_array(one_hot, chunks)] * 2).compute()
    mask = one_hot.copy()
    mask[-2:] = [[0, 0, 0, 0], [1, 0, 0, 1]]
    for truth, pred in (one_hot, mask), (one_hot[:9], one_hot[:9]):
        matrix = fwd.confusion(da.from_array(truth, chunks), da.from_array(pred, chunks))
        assert matrix.compute() == fw.confusion(truth, pred)


@pytest.mark.parametrize("is_arrow", [False, True])
def test_a_column_of_score_lists(is_arrow):
    pa = pytest.importorskip("pyarrow")
    scores = np.random.default_rng(0).random((60, 4))
    lists = pd.Series(
        list(scores), dtype=pd.ArrowDtype(pa.list_(pa.float64())) if is_arrow else None
    )
    frame = partitioned(pd.DataFrame({"y": TRUTH, "scores": lists}), [20, 0, 40])
    matrix = fwd.confusion(frame.y, frame.scores, class_axis=1).compute()
    assert matrix == fw.confusion(TRUTH, scores, class_axis=1)
    stack = fwd.confusion_by(frame.y, frame.y, frame.scores, class_axis=-1).compute()
    assert stack == fw.confusion_by(TRUTH, TRUTH, scores, class_axis=1)
    with pytest.raises(ValueError, match="class_axis must be 1"):
        fwd.confusion(frame.y, frame.scores, class_axis=0)


def test_parquet_example(tmp_path, monkeypatch, capsys):
    path = str(Path(__file__).parents[2] / "docs" / "examples" / "parquet_predictions.py")
    example = runpy.run_path(path)
    example["write_sample"](tmp_path)
    whole = pd.read_parquet(tmp_path)
    expected = pd.crosstab(whole.truth, whole.prediction)
    assert_array_equal(example["evaluate"](tmp_path).counts, expected)
    for arguments in [], [str(tmp_path)]:
        monkeypatch.setattr(sys, "argv", [path, *arguments])
        runpy.run_path(path, run_name="__main__")
        assert f"{expected.loc['phishing', 'phishing']:,}" in capsys.readouterr().out
