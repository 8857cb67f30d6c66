import numpy as np
import pytest
from chunking import cut_anyhow, da, dask, dd, fwd, parquet, partitioned, pd, unknown
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import foldwise as fw

X = np.random.default_rng(0).normal(size=(12, 5))
TABLE = pd.DataFrame(
    {
        "float": np.where(np.arange(12) < 5, np.nan, X[:, 0]),
        "huge": 2**62 + np.arange(12),
        "nullable": pd.array([None] * 4 + [*range(8)], "Int32"),
        "flag": X[:, 1] > 0,
        "constant": np.float32(3),
    },
    pd.date_range("2020", periods=12, name="day"),
)


@settings(max_examples=50)
@given(st.data(), st.integers(0, 12), st.sampled_from(["f2", "f4", ">f8", "i1", "i8", "?"]))
def test_arrays_cut_anyhow_scale_as_the_whole(data, n_rows, dtype):
    array = (X[:n_rows] * 9).astype(dtype)
    if dtype == "i8":
        array += 2**62
    if array.dtype.kind == "f":
        array[:7, 1] = array[:, 3] = np.nan
    lazy, expected = cut_anyhow(data, array), fw.column_range(array)
    span = fwd.column_range(lazy)
    assert span.compute() == expected
    assert_array_equal(span.compute().min, expected.min, strict=True)
    scaled = fwd.scale(lazy, data.draw(st.sampled_from([span, expected])))
    assert (scaled.chunks, scaled.dtype) == (lazy.chunks, expected.scale(array).dtype)
    assert_array_equal(scaled.compute(), expected.scale(array), strict=True)


@pytest.mark.parametrize("is_delayed", [False, True])
@pytest.mark.parametrize(
    "cut",
    [
        lambda table: dd.from_pandas(table, 1),
        lambda table: dd.from_pandas(table, 5),
        lambda table: partitioned(table, [0, 4, 0, 7, 1]),
    ],
)
@pytest.mark.parametrize("table", [TABLE, pd.DataFrame(X, dtype="f4")], ids=["mixed", "float32"])
def test_frames_keep_names_index_and_a_true_meta(table, cut, is_delayed):
    frame, span = cut(table), fw.column_range(table)
    assert fwd.column_range(frame).compute() == span
    scaled = fwd.scale(frame, fwd.column_range(frame) if is_delayed else span)
    expected = pd.DataFrame(span.scale(table), table.index, table.columns)
    pd.testing.assert_frame_equal(scaled.compute(), expected, check_exact=True, check_freq=False)
    pd.testing.assert_series_equal(scaled.dtypes, expected.dtypes)
    assert (scaled.divisions, scaled.index.name) == (frame.divisions, table.index.name)


def test_scaled_parquet_columns_go_back_into_their_frame(tmp_path):
    frame = parquet(pd.DataFrame(X, columns=list("abcde")), tmp_path, 6)
    scaled = fwd.scale(frame[["b", "d"]], fwd.column_range(frame[["b", "d"]]))
    result = frame.assign(scaled=scaled.d)[["a", "scaled"]].compute()
    assert_array_equal(result, np.c_[X[:, 0], fw.column_range(X).scale(X)[:, 3]])


@pytest.mark.parametrize("lazy", [unknown(X, (5, 2)), partitioned(pd.DataFrame(X), [5, 7])])
def test_options_and_a_range_from_other_rows(lazy):
    options = {"feature_range": (-1, 0.3), "clip": True, "dtype": "f4"}
    scaled = fwd.scale(lazy, fwd.column_range(da.from_array(X[:4], 3)), **options)
    expected = fw.column_range(X[:4]).scale(X, **options)
    assert_array_equal(np.asarray(scaled.compute()), expected, strict=True)


def test_masked_entries_are_skipped():
    masked = np.ma.masked_greater(X, 0.5)
    lazy = da.from_array(masked, (5, 2), asarray=False)
    scaled = fwd.scale(lazy, fwd.column_range(lazy))
    assert_array_equal(scaled.compute(), fw.column_range(masked).scale(masked), strict=True)


def test_errors_lead_to_the_column():
    bad = X.copy()
    bad[7, 3] = np.inf
    array, frame = da.from_array(bad, (5, 2)), dd.from_pandas(pd.DataFrame(bad).add_prefix("x"), 3)
    for lazy, message in (array, r"Column 1 of X.*\n.*index \(5, 2\)"), (frame, "Column 'x3' of X"):
        for result in fwd.column_range(lazy), fwd.scale(lazy, fw.column_range(X)):
            with pytest.raises(ValueError, match=message):
                result.compute()
    with pytest.raises(ValueError, match="Column 'name' of X cannot be scaled"):
        fwd.column_range(dd.from_pandas(TABLE.assign(name="a"), 2)).compute()


@pytest.mark.parametrize("lazy", [da.from_array(X, (5, 2)), dd.from_pandas(TABLE, 2)])
def test_a_wrong_span_is_refused(lazy):
    wider = fw.column_range(np.eye(6))
    with pytest.raises(ValueError, match="X has 5 columns, but the range has 6"):
        fwd.scale(lazy, wider)
    with pytest.raises(ValueError, match="X has 5 columns, but the range has 6"):
        fwd.scale(lazy, dask.delayed(wider)).compute()
    with pytest.raises(TypeError, match="span must be a ColumnRange"):
        fwd.scale(lazy, (0, 1))
    with pytest.raises(TypeError, match="span must compute to a ColumnRange"):
        fwd.scale(lazy, dask.delayed(3)).compute()


def test_bad_arguments_are_refused_at_once():
    lazy, span = da.from_array(X), fw.column_range(X)
    with pytest.raises(TypeError, match="X must be a Dask array"):
        fwd.column_range(X)
    with pytest.raises(ValueError, match=r"X\[:, None\]"):
        fwd.column_range(lazy[0])
    with pytest.raises(ValueError, match="to_frame"):
        fwd.column_range(dd.from_pandas(TABLE, 2).huge)
    with pytest.raises(TypeError, match="Column 'day' of X cannot be scaled"):
        fwd.column_range(dd.from_pandas(TABLE.reset_index(), 2))
    with pytest.raises(ValueError, match="feature_range"):
        fwd.scale(lazy, span, feature_range=(1, 0))
    with pytest.raises(TypeError, match="dtype must be"):
        fwd.scale(lazy, span, dtype=int)
    with pytest.raises(ValueError, match="number of columns of X is unknown"):
        fwd.scale(unknown(X.T, 2).T, span)
