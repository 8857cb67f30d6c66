"""Every way of holding a table gives what a clean array gives, and is not copied."""

from decimal import Decimal
from itertools import combinations_with_replacement

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from plain import peak_bytes

import foldwise as fw
from foldwise._scaling import scale_rows, training_ranges
from foldwise.preprocessing import MinMaxScaler, StandardScaler

need = pytest.importorskip
STAMP = 17 * 10**17


def unaligned(X):
    moved = np.empty(X.nbytes + 1, np.uint8)[1:].view(X.dtype).reshape(X.shape)
    moved[:] = X
    return moved


def columns(X, *dtypes):
    return {f"c{j}": X[:, j].astype(dtypes[j % len(dtypes)]) for j in range(X.shape[1])}


def in_chunks(table):
    return need("pyarrow").concat_tables([table[:1], table[1:1], table[1:]])


HOLDERS = {
    **{dtype: lambda X, dtype=dtype: X.astype(dtype) for dtype in [*"bBhHiIqQefdgO", ">f4", ">i8"]},
    "F": np.asfortranarray,
    "F int16": lambda X: np.asfortranarray(X, "i2"),
    "every other column": lambda X: X.repeat(2, axis=1)[:, ::2],
    "every other row, F": lambda X: np.asfortranarray(X.repeat(2, axis=0))[::2],
    "some columns": lambda X: np.hstack([X, -X])[:, : X.shape[1]],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned,
    "unmasked": np.ma.array,
    "list": np.ndarray.tolist,
    "pandas": lambda X: need("pandas").DataFrame(X),
    "pandas mixed": lambda X: need("pandas").DataFrame(columns(X, "f4", "i8", "u1")),
    "pandas nullable": lambda X: need("pandas").DataFrame(X).astype("Int32"),
    "pandas categorical": lambda X: need("pandas").DataFrame(X).astype("category"),
    "polars": lambda X: need("polars").DataFrame(columns(X, "f8", "i2")),
    "arrow": lambda X: need("pyarrow").table(columns(X, "f4", "i8")),
    "arrow chunks": lambda X: in_chunks(need("pyarrow").table(columns(X, "f8", "u1"))),
    "arrow batch": lambda X: need("pyarrow").record_batch(columns(X, "f8")),
}


def assert_scales_like(held, X):
    low, high = np.nanmin(X, axis=0), np.nanmax(X, axis=0)
    expected = (X - low) / np.where(high > low, high - low, 1)
    span = fw.column_range(held)
    assert span == fw.ColumnRange(low, high)
    assert_array_equal(span.scale(held, dtype="f8"), expected)
    rows = np.random.default_rng(0).permutation(len(X))[: len(X) // 2 + 1]
    gathered = scale_rows(held, rows, span)
    assert_array_equal(gathered, expected[rows].astype(gathered.dtype))
    ids = (np.arange(len(X)) % 3).astype(np.uint8)
    assert training_ranges(held, ids, 3) == [fw.column_range(X[ids != fold]) for fold in range(3)]


@pytest.mark.parametrize("shape", [(1, 1), (7, 3), (1031, 1), (17_000, 3), (45, 37)])
@pytest.mark.parametrize("holder", HOLDERS)
def test_any_holder(holder, shape):
    X = np.random.default_rng(0).integers(0, 100, shape).astype(float)
    assert_scales_like(HOLDERS[holder](X), X)


@pytest.mark.parametrize("shape", [(400_003, 3), (530, 2100), (3, 400_003)])
@pytest.mark.parametrize("holder", ["d", "F", ">f4"])
def test_tables_of_many_tiles(holder, shape):
    X = np.random.default_rng(0).normal(size=shape).astype("f4").astype("f8")
    assert_scales_like(HOLDERS[holder](X), X)


def test_memory_map_strings_bools_and_broadcasts(tmp_path):
    X = np.array([[0.0, 1], [1, 0], [1, 1]])
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    for held in (
        mapped,
        X.astype("U4"),
        X.astype("T"),
        X.astype(bool),
        list(X),
        tuple(map(tuple, X)),
    ):
        assert_scales_like(held, X)
    assert_scales_like(np.broadcast_to(X[:, :1], (3, 4)), X[:, :1].repeat(4, axis=1))
    assert_scales_like(np.broadcast_to(X[0], (900, 2)), X[:1].repeat(900, axis=0))


def masked(values):
    return np.ma.array([[-9 if v is None else v] for v in values], mask=[v is None for v in values])


WITH_NULLS = {
    "list": lambda values: [[value] for value in values],
    "object": lambda values: np.array(values, object)[:, np.newaxis],
    "masked": masked,
    "pandas": lambda values: need("pandas").DataFrame({"a": values}, dtype="Int64"),
    "pandas categorical": lambda values: WITH_NULLS["pandas"](values).astype("category"),
    "pandas arrow": lambda values: WITH_NULLS["arrow"](values).to_pandas(
        types_mapper=need("pandas").ArrowDtype
    ),
    "polars": lambda values: need("polars").DataFrame({"a": values}),
    "polars Int128": lambda values: WITH_NULLS["polars"](values).cast(need("polars").Int128),
    "arrow": lambda values: need("pyarrow").table({"a": values}),
    "arrow chunks": lambda values: in_chunks(WITH_NULLS["arrow"](values)),
    "pandas dictionary": lambda values: WITH_NULLS["arrow dictionary"](values).to_pandas(
        types_mapper=need("pandas").ArrowDtype
    ),
    "arrow dictionary": lambda values: need("pyarrow").table(
        {"a": need("pyarrow").array(values).dictionary_encode()}
    ),
}


@pytest.mark.parametrize("start", [0, STAMP + 1, -STAMP])
@pytest.mark.parametrize("holder", WITH_NULLS)
def test_nulls_are_skipped_and_integers_stay_exact(holder, start):
    if holder == "polars Int128" and not hasattr(need("polars"), "Int128"):
        pytest.skip("needs a polars with Int128")
    X = WITH_NULLS[holder]([start + 4, None, start, start + 1])
    assert_array_equal(MinMaxScaler().fit_transform(X).ravel(), [1, np.nan, 0, 0.25])
    span, _ = training_ranges(X, np.array([0, 1, 1, 1], np.uint8), 2)
    assert_array_equal(scale_rows(X, np.array([3, 1, 0]), span).ravel(), [1, np.nan, 4])


@pytest.mark.parametrize("values", [[True, None, False], [Decimal("2.5"), None, Decimal("0.5")]])
@pytest.mark.parametrize("holder", ["list", "pandas arrow", "polars", "arrow"])
def test_other_numbers_with_nulls(holder, values):
    assert_array_equal(
        MinMaxScaler().fit_transform(WITH_NULLS[holder](values)), [[1], [np.nan], [0]]
    )


def frame_of(library, data):
    module = need(library)
    return module.table(data) if library == "pyarrow" else module.DataFrame(data)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_no_pair_of_column_types_rounds_a_value(library):
    def ends(code):
        dtype = np.dtype(code)
        if dtype.kind in "bf":
            return np.array([0, 1 / 3], dtype)
        return np.array([0, min(np.iinfo(dtype).max, 2**53 - 1)], dtype)

    for left, right in combinations_with_replacement(map(ends, "?bBhHiIqQefd"), 2):
        span = fw.column_range(frame_of(library, {"a": left, "b": right}))
        assert span.max.tolist() == [left[1].item(), right[1].item()]


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_large_integers_stay_exact_beside_floats(library):
    X = frame_of(library, {"at": [STAMP, STAMP + 1, STAMP + 4], "x": [0.5, 1.5, 1.0]})
    assert MinMaxScaler().fit_transform(X).tolist() == [[0, 0], [0.25, 1], [1, 0.5]]


@pytest.mark.parametrize(
    "bad", [["a", "b"], [1.0, np.inf], [[1, 2], [3, 4]], np.array([1, 2], "M8[ms]"), [{"a": 1}] * 2]
)
@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_column_that_cannot_be_scaled_is_named(library, bad):
    X = frame_of(library, {"good": [1.0, 2.0], "bad": bad})
    calls = [fw.column_range, fw.ColumnRange([0, 0], [1, 1]).scale]
    if library != "polars" or not isinstance(bad, np.ndarray):  # scikit-learn scales those dates.
        calls += MinMaxScaler().fit, StandardScaler().fit
    for call in calls:
        with pytest.raises((TypeError, ValueError), match="Column 'bad' of X cannot be scaled"):
            call(X)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_frame_without_rows_has_an_empty_range(library):
    X = frame_of(library, {"a": [1, 2], "b": [0.5, 1.5]})
    assert fw.column_range(X[:0]) | fw.column_range(X) == fw.column_range(X)
    assert fw.column_range(X).scale(X[:0]).shape == (0, 2)


def test_an_arrays_bad_column_is_named_by_position():
    with pytest.raises(ValueError, match=r"Column 2 of X cannot be scaled: .*'x'"):
        fw.column_range([[1, 2, "x"]])


@pytest.mark.parametrize(
    "holder",
    ["d", "i", "e", ">f4", "reversed", "unaligned", "pandas", "pandas mixed", "pandas nullable"],
)
def test_nothing_but_the_result_grows_with_the_rows(holder):
    X = HOLDERS[holder](np.arange(3_000_000.0).reshape(-1, 3) % 100)
    scaler = MinMaxScaler().fit(X)
    assert peak_bytes(lambda: scaler.fit(X)) < 2.5e6
    assert peak_bytes(lambda: scaler.transform(X)) < scaler.transform(X).nbytes + 2.5e6


def test_same_bits_on_any_number_of_threads():
    X = np.random.default_rng(0).normal(size=(700_001, 5))
    results = set()
    for n_threads in 1, 2, 7:
        with fw.threads(n_threads):
            results.add(MinMaxScaler((-1, 0.3)).fit_transform(X).tobytes())
    assert len(results) == 1


@pytest.mark.parametrize("clip", [False, True])
@pytest.mark.parametrize("shape", [(900, 1), (900, 5), (3, 600)])
def test_float32_ends_are_exact_in_every_layout(shape, clip):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=shape) * 10.0 ** rng.integers(-30, 30, shape[1])).astype("f4")
    X = np.where(np.ptp(X, axis=0) < 1e-5, np.abs(X), X)  # Or they would count as noise.
    low, high = X.min(axis=0).astype(float), X.max(axis=0).astype(float)
    span, expected = fw.column_range(X), ((X - low) / (high - low)).astype("f4")
    for holder in "f", "F", "every other column", "reversed", ">f4":
        assert_array_equal(span.scale(HOLDERS[holder](X), clip=clip, dtype="f4"), expected)
