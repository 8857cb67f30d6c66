from collections import Counter
from math import factorial

import numpy as np
import pytest
from chunking import cut_anyhow, cuts, da, dd, fwd, parquet, partitioned, pd, unknown
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.stats import binomtest, chisquare

import foldwise as fw
from foldwise._folds.chunked import Dealer, draw_seed
from foldwise._kernels import _chunked

Y = np.random.default_rng(0).choice(3, 90, p=[0.6, 0.3, 0.1])
WORDS = np.array(["ant", "bee", "caterpillar"])


def ids_of(y, n_folds=5, *, stratify=True, random_state=0):
    lazy = da.from_array(y) if isinstance(y, np.ndarray) else y
    return np.asarray(
        fwd.fold_ids(lazy, n_folds, stratify=stratify, random_state=random_state).compute()
    )


def dealt(y, n_folds, seed):
    """The ids without a graph, for tests that need thousands of seeds."""
    dealer = Dealer(n_folds, True, draw_seed(seed))
    return dealer.deal(y, 0, dealer.lay_out([dealer.tally(y)]))


def spread(ids, n_folds):
    return np.ptp(np.bincount(ids, minlength=n_folds))


@pytest.mark.filterwarnings("ignore:The least populated class")
@settings(max_examples=50)
@given(st.data(), st.lists(st.integers(0, 9), max_size=40), st.integers(2, 7), st.booleans())
def test_folds_are_balanced_and_the_same_for_any_chunks(data, labels, n_folds, stratify):
    y = np.array(labels + [4] * n_folds)
    options = {"stratify": stratify, "random_state": data.draw(st.integers(0, 2**32 - 1))}
    ids = ids_of(y, n_folds, **options)
    assert ids.max() < n_folds
    assert spread(ids, n_folds) <= 1
    if stratify:
        assert all(spread(ids[y == label], n_folds) <= 1 for label in set(y))
    assert_array_equal(ids_of(cut_anyhow(data, y), n_folds, **options), ids, strict=True)
    series = partitioned(pd.Series(y), data.draw(cuts(len(y))))
    assert_array_equal(ids_of(series, n_folds, **options), ids, strict=True)


CONTAINERS = {
    "floats": lambda: da.from_array(Y * 1e12, 7),
    "strings": lambda: da.from_array(WORDS[Y], 7),
    "column": lambda: da.from_array(Y[:, None], 7),
    "unknown lengths": lambda: unknown(Y, 7),
    "nullable": lambda: dd.from_pandas(pd.Series(Y + 2**60, dtype="Int64"), 4),
    "text": lambda: dd.from_pandas(pd.Series(WORDS[Y]), 1),
    "frame": lambda: dd.from_pandas(pd.DataFrame({"y": Y}), 4),
    "index": lambda: partitioned(pd.Series(0, Y), [50, 40]).index,
    "categories": lambda: dd.from_pandas(pd.Series(pd.Categorical(Y, [2, 9, 0, 1])), 4),
    "own categories": lambda: partitioned(pd.Series(WORDS[Y]), [1, 0, 2, 87]).astype("category"),
}


@pytest.mark.parametrize("stratify", [False, True])
@pytest.mark.parametrize("container", CONTAINERS)
def test_containers_give_the_same_ids(container, stratify):
    y = CONTAINERS[container]()
    assert_array_equal(ids_of(y, stratify=stratify), ids_of(Y, stratify=stratify))


def test_without_stratify_only_the_length_matters():
    table = np.full((90, 4), np.nan)
    for y in (
        da.from_array(table, 3),
        unknown(table, (40, 3)),
        dd.from_pandas(pd.DataFrame(table), 3),
    ):
        assert_array_equal(ids_of(y, stratify=False), ids_of(Y, stratify=False))


def test_a_chunk_among_trillions_of_rows_is_dealt_alone():
    y = da.empty(3 * 10**12 + 50, chunks=((10**12,) * 3 + (50,),))
    assert set(fwd.fold_ids(y, 3, random_state=0).blocks[-1].compute()) == {0, 1, 2}


@pytest.mark.parametrize(("n_folds", "dtype"), [(256, np.uint8), (257, np.int32)])
@pytest.mark.parametrize("n_classes", [2, 300])
def test_many_folds_and_classes(n_folds, dtype, n_classes):
    y = np.arange(n_folds * n_classes) % n_classes
    lazy = fwd.fold_ids(da.from_array(y, len(y) // 3), n_folds, stratify=True)
    ids = lazy.compute()
    assert ids.dtype == lazy.dtype == dtype
    assert (np.sort(ids.reshape(n_folds, -1), axis=0) == np.arange(n_folds)[:, None]).all()


def test_the_layout_does_not_hold_every_class_for_every_chunk():
    dealer, chunks = Dealer(2, True, 0), np.arange(40_000).reshape(200, -1) // 2
    layout = dealer.lay_out([dealer.tally(chunk) for chunk in chunks])
    assert sum(array.size for array in vars(layout).values()) < 5 * 20_000


def test_a_series_keeps_its_index_and_an_array_its_chunks():
    series = pd.Series(Y, pd.date_range("2020", periods=90, name="day"))
    y = dd.from_pandas(series, 4)
    ids = fwd.fold_ids(y, stratify=True, random_state=0)
    assert (ids.divisions, ids.name, ids.dtype) == (y.divisions, "fold", np.uint8)
    expected = pd.Series(ids_of(Y), series.index, name="fold")
    pd.testing.assert_series_equal(ids.compute(), expected)
    pd.testing.assert_series_equal(
        ids.partitions[2].compute(), expected[y.partitions[2].compute().index]
    )
    assert fwd.fold_ids(da.ones((9, 4), chunks=(4, 2))).chunks == ((4, 4, 1),)


def test_ids_stay_with_their_rows_when_dask_merges_parquet_files(tmp_path):
    table = pd.DataFrame({"y": Y, "row": range(90), **dict.fromkeys("abcd", 0)})
    frame, expected = parquet(table, tmp_path, 9), ids_of(Y)
    ids = fwd.fold_ids(frame.y, stratify=True, random_state=0)
    assert ids.optimize().npartitions < 9
    assert_array_equal(ids.compute(), expected)
    assert_array_equal(frame[ids == 1].row.compute(), np.flatnonzero(expected == 1))
    both = frame.assign(fold=ids)
    assert_array_equal(both.compute().fold, expected)
    assert_array_equal(both[both.row >= 45][["row", "fold"]].compute().fold, expected[45:])
    assert_array_equal(both.optimize().partitions[1].compute().fold, expected[10:20])
    with pytest.raises(ValueError, match=r"Call persist\(\) or optimize\(\)"):
        both.partitions[1].compute()


FROZEN = [
    (0, "223223301301003121011302", "233310013013222111030220", "110133313331202323310212"),
    (1, "031113203021320032101223", "232230220011311030321013", "211000012032311030030103"),
    (42, "303132210302030312221011", "203302012233123110010123", "113313001001210331002031"),
    (
        4294967295,
        "313200311130022232201301",
        "002101330321212302312130",
        "021021230321333010313020",
    ),
]


@pytest.mark.parametrize(("seed", "plain", "stratified", "far"), FROZEN)
def test_each_seed_keeps_its_folds(seed, plain, stratified, far):
    y = np.arange(24) % 5 // 2
    trillion = da.empty(10**12 + 24, chunks=((10**12, 24),))
    found = (
        ids_of(y, 4, stratify=False, random_state=seed),
        ids_of(y, 4, random_state=seed),
        fwd.fold_ids(trillion, 4, random_state=seed).blocks[1].compute(),
    )
    assert ["".join(map(str, ids)) for ids in found] == [plain, stratified, far]


@pytest.mark.parametrize("make", [np.random.RandomState, np.random.default_rng])
def test_a_generator_is_drawn_from_once_at_the_call(make):
    y, generator = da.from_array(Y, 40), make(1)
    first, second = (fwd.fold_ids(y, random_state=generator) for _ in range(2))
    assert (second.compute() != first.compute()).any()
    assert_array_equal(first.compute(), fwd.fold_ids(y, random_state=make(1)).compute())


@pytest.mark.parametrize("y", [da.from_array(Y, 40), dd.from_pandas(pd.Series(Y), 3)])
def test_no_seed_is_drawn_at_the_call(y):
    np.random.seed(3)
    first, second = fwd.fold_ids(y), fwd.fold_ids(y)
    np.random.seed(3)
    assert_array_equal(fwd.fold_ids(y).compute(), first.compute())
    assert_array_equal(first.compute(), first.compute())
    assert (first != second).any().compute()


@pytest.mark.parametrize("n_rows", [2, 3, 4, 5])
def test_every_order_of_a_few_rows_is_equally_likely(n_rows):
    y = np.zeros(n_rows, int)
    orders = Counter(dealt(y, n_rows, seed).tobytes() for seed in range(2400))
    assert len(orders) == factorial(n_rows)
    assert chisquare(list(orders.values())).pvalue > 1e-3


@pytest.mark.parametrize("n_folds", [2, 5])
def test_rows_at_any_distance_fall_independently(n_folds):
    ids = dealt(np.zeros(1_000_000, int), n_folds, 0)
    for lag in 1, 2, 3, 1000, 1023, 1024, 1025, 2048, 2**16:
        pairs = ids[: len(ids) // (2 * lag) * 2 * lag].reshape(-1, 2, lag)
        assert chisquare(np.bincount((pairs[:, 0] * n_folds + pairs[:, 1]).ravel())).pvalue > 1e-4


def test_classes_and_seeds_are_shuffled_independently():
    y = np.arange(200_000) % 2
    ids = dealt(y, 4, 0)
    for same in ids[::2] == ids[1::2], ids == dealt(y, 4, 1):
        assert binomtest(int(same.sum()), len(same), 1 / 4).pvalue > 1e-3


def test_a_missing_class_is_located_even_in_chunks_of_unknown_length():
    y = np.where(np.arange(90) == 83, np.nan, Y)
    for lazy in da.from_array(y, 40), unknown(y, 40), partitioned(pd.Series(y), [40, 0, 40, 10]):
        with pytest.raises(ValueError, match=r"NaN.* at row 3\.\n.* the chunk at row 80,"):
            ids_of(lazy)


def test_too_few_rows_or_members():
    for y in unknown(Y[:4], 2), partitioned(pd.Series(Y[:0]), [0, 0]):
        with pytest.raises(ValueError, match="n_folds=5 greater than the number of samples"):
            ids_of(y)
    with pytest.raises(ValueError, match="members in each class"):
        ids_of(np.arange(20))
    with pytest.warns(UserWarning, match="no row of class 7"):
        ids_of(np.append(Y, 7))


def test_labels_that_change_between_the_passes_are_refused():
    reads = iter([Y, np.minimum(Y, 1)])
    y = da.map_blocks(lambda: next(reads), chunks=((90,),), meta=Y[:0], name="changing")
    with pytest.raises(ValueError, match="y changed between two reads"):
        ids_of(y + 0)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"y": Y}, TypeError, "y must be a Dask array"),
        ({"y": da.ones((9, 2)), "stratify": True}, ValueError, "one column of classes"),
        ({"n_folds": 1}, ValueError, "n_folds must be at least 2"),
        ({"n_folds": 2.0}, TypeError, "n_folds must be a whole number"),
        ({"n_folds": 10}, ValueError, "greater than the number of samples: 9"),
        ({"n_folds": 2**31}, ValueError, "n_folds must be at most"),
        ({"stratify": da.ones(9)}, TypeError, "stratify must be True or False"),
        ({"random_state": -1}, ValueError, "random_state is -1"),
        ({"random_state": "0"}, ValueError, "cannot be used to seed"),
    ],
)
def test_bad_arguments_are_refused_at_once(changes, error, message):
    with pytest.raises(error, match=message):
        fwd.fold_ids(**{"y": da.ones(9), **changes})


def run_kernel(codes=(0, 0), size=2, rank=0, n_folds=2, dtype=np.uint8):
    ids = np.empty(len(codes), dtype)
    sizes, starts, ranks = np.array([[size], [0], [rank]], np.int64)
    return _chunked.deal(np.array(codes, np.int32), sizes, starts, ranks, 1, n_folds, ids), ids


def test_the_kernel_permutes_any_number_of_items():
    for size in [*range(1, 300), 2**16 - 1, 2**16, 2**16 + 1]:
        in_range, ids = run_kernel([0] * size, size, n_folds=size, dtype=np.int32)
        assert in_range
        assert_array_equal(np.sort(ids), np.arange(size))


def test_the_kernel_checks_what_it_is_given():
    assert run_kernel(size=2**62, rank=2**62 - 2)[0]
    for changes in {"codes": [0, 1]}, {"codes": [-1]}, {"rank": 1}, {"rank": -1}:
        assert not run_kernel(**changes)[0]
    for changes in {"size": 0}, {"size": 2**62 + 1}, {"n_folds": 0}, {"n_folds": 257}:
        with pytest.raises(ValueError, match="the kernel needs"):
            run_kernel(**changes)
    with pytest.raises(TypeError, match="cannot read this dtype"):
        run_kernel(dtype=np.int64)


@pytest.mark.parametrize("container", CONTAINERS)
def test_ids_by_key_are_those_in_memory(container):
    keys = CONTAINERS[container]()
    ids = fwd.fold_ids_by_key(keys, 300, random_state=4)
    expected = fw.fold_ids_by_key(keys.compute(), 300, random_state=4)
    assert_array_equal(np.asarray(ids.compute()), expected, strict=True)
    assert ids.dtype == expected.dtype


def test_several_columns_are_one_key():
    table = pd.DataFrame({"id": 2**60 + np.arange(90), "word": WORDS[Y], "x": Y / 2}, Y)
    ids = fwd.fold_ids_by_key(partitioned(table, [0, 50, 40])).compute()
    pd.testing.assert_series_equal(ids, pd.Series(fw.fold_ids_by_key(table), Y, name="fold"))
    array = np.arange(90).reshape(-1, 3)
    assert_array_equal(fwd.fold_ids_by_key(da.from_array(array, 2)), fw.fold_ids_by_key(array))


def test_bad_keys_are_refused():
    keys = np.where(np.arange(90) == 83, np.nan, Y)
    for lazy in unknown(keys, 40), partitioned(pd.Series(keys), [40, 40, 10]):
        with pytest.raises(ValueError, match=r"keys contains NaN.* at row 3\.\n.* in chunk 2,"):
            fwd.fold_ids_by_key(lazy).compute()
    with pytest.raises(TypeError, match="random_state must be an integer"):
        fwd.fold_ids_by_key(da.ones(9), random_state=None)
    with pytest.raises(ValueError, match="a column or several"):
        fwd.fold_ids_by_key(da.ones((2, 2, 2)))
