"""Data frames are read whole, in bands or by column, and give the same result each way."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from plain import peak_bytes

import foldwise as fw
from foldwise._kernels import _frames
from foldwise.preprocessing import MinMaxScaler, minmax_scale

pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])

STAMP = 17 * 10**17
WHOLE, SEVERAL_BANDS, BY_COLUMN = (40, 6), (2100, 1600), (66_000, 3)
shapes = pytest.mark.parametrize("shape", [WHOLE, (600, 6), (2100, 6), SEVERAL_BANDS, BY_COLUMN])
libraries = pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])


def whole_numbers(shape):
    values = np.random.default_rng(0).integers(0, 65, shape)
    values[0], values[1] = 0, 64
    return values


def named(values, *dtypes):
    return {f"c{j}": column.astype(dtypes[j % len(dtypes)]) for j, column in enumerate(values.T)}


@libraries
@shapes
def test_large_integers_stay_exact_in_any_column(make, shape):
    values = whole_numbers(shape)
    columns = named(values, "f8", "i8", "f4", "u8")
    columns["c1"] -= STAMP
    columns[f"c{shape[1] - 1}"] = values[:, -1] + STAMP
    X = make(columns)
    assert_array_equal(MinMaxScaler().fit_transform(X), values / 64)
    folds = fw.assign_folds(shape[0], 2, shuffle=False)
    _, (train, test) = fw.scaled_folds(X, folds)
    assert_array_equal(np.vstack([train, test]), values / 64)


@libraries
def test_large_integers_stay_exact_whether_or_not_the_first_rows_show_them(make):
    values = whole_numbers((6000, 400))
    columns = named(values, "f8", "i8")
    columns["c1"] += STAMP
    columns["c201"] = np.ma.array(columns["c201"] + STAMP, mask=np.arange(6000) < 20).tolist()
    if make is pd.DataFrame:
        columns["c201"] = pd.array(columns["c201"], "Int64")
    expected = values / 64
    expected[:20, 201] = np.nan
    assert_array_equal(minmax_scale(make(columns)), expected)


@libraries
@shapes
@pytest.mark.parametrize("start", [0, STAMP])
def test_rows_of_integers_are_scaled_exactly(make, shape, start):
    values = whole_numbers(shape[::-1]).T
    X = make(named(values + start, "i8"))
    assert_array_equal(minmax_scale(X, axis=1), values / 64)


@libraries
@shapes
@pytest.mark.parametrize("dtypes", [["f8"], ["f8", "i2"]])
def test_scaling_changes_neither_the_frame_nor_its_source(make, shape, dtypes):
    values = np.asfortranarray(whole_numbers(shape), float)
    for X in make(named(values, *dtypes)), pd.DataFrame(values, copy=False), pl.DataFrame(values):
        for result in MinMaxScaler(copy=False).fit_transform(X), minmax_scale(X, axis=1):
            result[:] = -1
        assert_array_equal(np.asarray(X), whole_numbers(shape))


@libraries
@shapes
def test_clipping_does_not_hide_an_infinity(make, shape):
    columns = named(whole_numbers(shape), "i2", "f8")
    scaler = MinMaxScaler(clip=True).fit(make(columns))
    columns["c1"][-1] = np.inf
    with pytest.raises(ValueError, match="Column 'c1' of X cannot be scaled"):
        scaler.transform(make(columns))
    with pytest.raises(ValueError, match="contains infinity"):
        minmax_scale(make(columns), axis=1)


def test_out_may_be_the_memory_behind_a_frame():
    values = np.asfortranarray(whole_numbers(SEVERAL_BANDS), float)
    X, expected = pa.table({str(j): column for j, column in enumerate(values.T)}), values / 64
    assert_array_equal(fw.column_range(X).scale(X, out=values[:, ::-1]), expected)


@libraries
def test_later_changes_to_a_frame_do_not_reach_its_folds(make):
    values = whole_numbers(SEVERAL_BANDS)
    X = make(named(values, "f8", "i8"))
    folds = fw.scaled_folds(X, fw.assign_folds(len(X), 2, shuffle=False))
    if make is not pa.table:
        X.pop("c0") if make is pd.DataFrame else X.drop_in_place("c0")
    assert_array_equal(np.vstack(list(folds)[1]), values / 64)


@pytest.mark.parametrize("n_rows", [4, 600, 70_000])
@pytest.mark.parametrize("other", [[True, None, True, False], [0.5, None, 2.0, 1.0]])
def test_large_integers_beside_nulls(other, n_rows):
    stamps = [STAMP, None, STAMP + 1, STAMP + 4]
    X = pl.DataFrame({"name\0": stamps * (n_rows // 4), "other": other * (n_rows // 4)})
    assert_array_equal(minmax_scale(X)[:4, 0], [0, np.nan, 0.25, 1])


@pytest.mark.parametrize(
    "make",
    [pl.DataFrame, pa.table, lambda data: pa.table(data).to_pandas(types_mapper=pd.ArrowDtype)],
)
def test_rows_of_large_integers_beside_nulls_and_floats(make):
    X = make({"a": [STAMP + 1, None], "b": [STAMP + 4, STAMP + 8], "c": [float(STAMP)] * 2})
    assert_array_equal(minmax_scale(X, axis=1), [[0.25, 1, 0], [np.nan, 1, 0]])


def test_out_spares_a_copy_of_a_frame_with_nulls():
    X = pd.DataFrame(named(whole_numbers((200_000, 20)), "f8")).astype({"c0": "Int64"})
    span, out = fw.column_range(X), np.empty(X.shape)
    assert peak_bytes(lambda: span.scale(X, out=out)) < out.nbytes / 4


@pytest.mark.parametrize("shape", [(8000, 1000), (1000, 8000)])
def test_a_wide_frame_is_not_copied_whole(shape):
    values = whole_numbers(shape)
    X = pd.DataFrame(named(values, "i1", "f8"))
    assert peak_bytes(lambda: fw.column_range(X), 1) < values.nbytes / 2


@given(st.sampled_from("?bBhHiIqQfd"), st.integers(0, 70), st.integers(0, 70), st.integers(0, 99))
def test_nulls_at_any_offset_and_in_any_chunks(dtype, first, cut, seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(0 if dtype.isupper() else -2, 3, 90).astype(dtype)
    is_null = rng.random(90) < 0.3
    table = pa.table({"a": pa.array(values, mask=is_null), "b": values})
    table = pa.concat_tables([table[:cut], table[cut:]])[first:]
    expected = np.column_stack([np.where(is_null, np.nan, values), values])[first:]
    for frame in table, pl.from_arrow(table, rechunk=False):
        matrix, tails = _frames.read(frame)
        assert tails is None
        assert_array_equal(matrix, expected)


def test_the_kernel_gives_what_rounding_leaves_out():
    columns = [[2**53, -(2**63)], [2**53 + 1, -(2**53) - 1], np.array([0, 2**64 - 1], np.uint64)]
    heads, tails = _frames.read(pa.table(columns, list("abc")))
    assert_array_equal(heads, [[2.0**53, 2.0**53, 0], [-(2.0**63), -(2.0**53), 2.0**64]])
    assert_array_equal(tails, [[0, 1, 0], [0, -1, -1]])


def test_the_kernel_refuses_anything_but_a_frame_of_plain_numbers():
    others = [["a", "b"], pa.array([7, 9]).dictionary_encode(), np.array([1, 2], "M8[s]")]
    for data in pa.chunked_array([[1]]), *(pa.table({"a": column}) for column in others):
        with pytest.raises(TypeError, match="kernel"):
            _frames.read(data)
