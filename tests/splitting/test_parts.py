"""`fw.split`, and the containers that it and `train_test_split` hand back."""

import numpy as np
import pytest
from awkward import Tensor, unaligned
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import needs_sklearn
from scipy import sparse
from sklearn import model_selection as sk

import foldwise as fw
from foldwise.model_selection import train_test_split

seeds = st.integers(0, 2**32 - 1)
counts = st.lists(st.integers(1, 50), min_size=2, max_size=6)
may_lack_classes = pytest.mark.filterwarnings("ignore:The groups are too few")


@given(counts, st.integers(1, 60), seeds)
def test_stratified_parts_have_exact_sizes_and_close_shares(sizes, n_classes, seed):
    rows = np.arange(sum(sizes))
    y = (np.random.default_rng(seed).random(len(rows)) ** 2 * n_classes).astype(int)
    parts = fw.split(rows, sizes=sizes, stratify=y, random_state=seed)
    assert [len(part) for part in parts] == sizes
    assert_array_equal(np.sort(np.concatenate(parts)), rows)
    for part in parts:
        shares = np.bincount(y) * len(part) / len(rows)
        assert_allclose(
            np.bincount(y[part], minlength=len(shares)), shares, atol=min(len(sizes) - 1, 3)
        )


@may_lack_classes
@pytest.mark.parametrize("grouped", [False, True])
def test_parts_of_one_size_get_as_many_of_the_smallest_classes(grouped):
    y = np.arange(200).repeat([1] * 100 + [5 + 15 * grouped] * 100)
    params = {"stratify": y, "groups": np.arange(len(y)) if grouped else None}
    splits = [fw.split(y, **params, random_state=seed) for seed in range(50 if grouped else 1)]
    found = [[(part < 100).sum() for part in parts] for parts in splits]
    assert_allclose(np.mean(found, axis=0), [70, 15, 15], atol=2)


def test_a_lone_row_goes_to_each_part_as_often_as_its_size_says():
    y = np.arange(20) == 0
    found = [[p.sum() for p in fw.split(y, stratify=y, random_state=seed)] for seed in range(1000)]
    assert_allclose(np.mean(found, axis=0), [0.7, 0.15, 0.15], atol=0.04)


def test_several_columns_or_records_can_be_the_strata():
    table = np.c_[np.arange(40) % 2, np.arange(40) // 20]
    for strata in table, np.rec.fromarrays(table.T):
        half, _ = fw.split(table @ [1, 2], sizes=(20, 20), stratify=strata)
        assert np.bincount(half).tolist() == [5] * 4


@pytest.mark.parametrize(("n_groups", "share"), [(19, 0.1), (13, 0.15), (50, 0.2)])
def test_any_of_several_similar_groups_may_be_held_out(n_groups, share):
    groups = np.arange(n_groups).repeat(100 + np.arange(n_groups))
    options = {"sizes": (1 - share, share), "groups": groups}
    held = [np.unique(fw.split(groups, **options, random_state=seed)[1]) for seed in range(200)]
    rates = np.bincount(np.concatenate(held), minlength=n_groups) / 200
    assert share / 5 < rates.min() <= rates.max() < share * 2.5


@may_lack_classes
@given(counts, st.booleans(), seeds)
def test_every_part_gets_whole_groups(group_sizes, stratified, seed):
    groups = np.arange(len(group_sizes) + 1).repeat([*group_sizes, 10])
    rows = np.arange(len(groups))
    parts = fw.split(
        rows, stratify=rows % 2 if stratified else None, groups=groups, random_state=seed
    )
    assert all(len(part) for part in parts)
    assert_array_equal(np.sort(np.concatenate(parts)), rows)
    assert sum(len(set(groups[part])) for part in parts) == len(group_sizes) + 1


@may_lack_classes
@pytest.mark.parametrize("n_classes", [None, 3, 5000])
def test_grouped_parts_come_close_to_their_sizes_and_shares(n_classes):
    rng = np.random.default_rng(0)
    groups, y = rng.integers(0, 2000, 10_000), rng.integers(0, n_classes or 1, 10_000)
    parts = fw.split(y, stratify=y if n_classes else None, groups=groups, random_state=0)
    for part, share in zip(parts, [0.7, 0.15, 0.15], strict=True):
        assert_allclose(len(part), share * len(y), atol=20)
        assert_allclose(np.bincount(part)[:3], share * np.bincount(y)[:3], atol=10)


def test_fractions_are_rounded_to_cover_every_row_and_arrays_stay_aligned():
    for n_rows, expected in (90, [63, 14, 13]), (100, [70, 15, 15]), (7, [5, 1, 1]):
        parts = fw.split(np.arange(n_rows), list(range(n_rows)))
        assert [len(part) for part in parts] == expected * 2
        assert [part.tolist() for part in parts[:3]] == parts[3:]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"sizes": 0.5}, "two or more"),
        ({"sizes": (0.5, 0.4)}, "sum to 1"),
        ({"sizes": (5, 4)}, "sum to the 10 rows"),
        ({"sizes": (1.5, -0.5)}, "positive"),
        ({"sizes": (np.nan, 0.5)}, "positive"),
        ({"sizes": (0.99, 0.01)}, "leaves a part empty"),
        ({"groups": [0, 1] * 5}, "2 groups, too few for 3 parts"),
        ({"stratify": [0, 1]}, "inconsistent numbers of samples.*stratify"),
    ],
)
def test_refusals(params, message):
    with pytest.raises(ValueError, match=message):
        fw.split(np.arange(10), **params)


TABLE = np.arange(240).reshape(40, 6)
ARRAYS = {
    **{code: TABLE.astype(code) for code in ["?", "i2", "f4", ">f8", "g", "c16", "U3", "O", "T"]},
    **{f"F {code}": TABLE.astype(code, order="F") for code in ["u1", "i2", "f4", "M8[D]", "O"]},
    **{f"column {code}": TABLE.astype(code)[:, 1] for code in ["u1", "i2", "f4", "f8", "O"]},
    "reversed": TABLE[::-1, ::-2],
    "broadcast": np.broadcast_to(TABLE[0], (40, 6)),
    "unaligned": unaligned(TABLE[:, 0].copy()),
    "no columns": TABLE[:, :0],
    "cube": TABLE.reshape(40, 2, 3)[::2],
    "turned cube": TABLE.reshape(40, 2, 3).transpose(0, 2, 1),
    "records": np.array([(row, str(row)) for row in range(40)], "i4, U2"),
    "records with objects": np.array([(row, [row]) for row in range(40)], "i4, O"),
    "masked": np.ma.masked_less(TABLE, 50),
    "list": TABLE.tolist(),
    "tuple": tuple(range(40)),
    "range": range(40),
}


@pytest.mark.parametrize("shuffle", [True, False])
@pytest.mark.parametrize("name", ARRAYS)
def test_arrays_and_sequences(name, shuffle):
    data, params = ARRAYS[name], {"shuffle": shuffle, "random_state": 0}
    expected = sk.train_test_split(data, **params)
    for part, theirs in zip(train_test_split(data, **params), expected, strict=True):
        assert type(part) is type(theirs)
        assert_array_equal(part, theirs, strict=True)
        assert_array_equal(np.ma.getmask(part), np.ma.getmask(theirs))
        assert not np.shares_memory(part, data)


@pytest.mark.parametrize("order", "CF")
def test_a_memory_map_large_enough_for_threads(tmp_path, order):
    X = np.memmap(tmp_path / "X", np.float64, "w+", shape=(30_000, 50), order=order)
    X[:] = np.arange(X.size).reshape(X.shape)
    rows = fw.split(np.arange(len(X)), random_state=0)
    for part, chosen in zip(fw.split(X, random_state=0), rows, strict=True):
        assert type(part) is np.ndarray
        assert np.array_equal(part, X[chosen])


@needs_sklearn(1, 7)
@pytest.mark.parametrize("shuffle", [True, False])
def test_frames_and_sparse_matrices_come_back_as_they_went_in(shuffle):
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    columns = {"n": [None, *range(9)], "word": list("abcabcabca")}
    frame = pd.DataFrame(columns, index=range(50, 0, -5)).astype({"n": "Int8", "word": "category"})
    table, polars = pa.table(columns), pl.DataFrame(columns)
    containers = (
        frame,
        frame["n"],
        pd.Index([3, 1] * 5),
        polars,
        polars["n"],
        table,
        table["n"],
    )
    containers += (pa.array(columns["word"]), sparse.coo_array(np.eye(10)))
    params = {"shuffle": shuffle, "random_state": 0}
    expected = sk.train_test_split(*containers, **params)
    for part, theirs in zip(train_test_split(*containers, **params), expected, strict=True):
        assert type(part) is type(theirs)
        assert (part != theirs).nnz == 0 if sparse.issparse(part) else part.equals(theirs)


def test_a_tensor_is_read_and_what_has_no_rows_is_refused():
    assert_array_equal(
        fw.split(Tensor(TABLE), random_state=0)[0], fw.split(TABLE, random_state=0)[0]
    )
    for no_rows in None, 3, set(range(40)):
        with pytest.raises(TypeError):
            fw.split(TABLE, no_rows)


def test_one_column_of_strata_splits_as_the_vector_does():
    rows = np.arange(120)
    flat, column = (
        fw.split(rows, stratify=y, random_state=0) for y in (rows % 12, rows[:, None] % 12)
    )
    assert [part.tolist() for part in column] == [part.tolist() for part in flat]
