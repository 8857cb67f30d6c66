"""Column types that their libraries convert slowly or inexactly."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from plain import peak_bytes

import foldwise as fw
from foldwise import metrics
from foldwise.preprocessing import MinMaxScaler, minmax_scale

pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])

BIG = 2**60
DATES = {
    "zoned": lambda days: days.dt.tz_localize("Europe/Paris"),
    "periods": lambda days: days.dt.to_period("D"),
    "Arrow dates": lambda days: days.astype(pd.ArrowDtype(pa.date32())),
    "Arrow zoned": lambda days: DATES["zoned"](days).astype(
        "timestamp[us, tz=Asia/Tokyo][pyarrow]"
    ),
}


@pytest.mark.parametrize("n_rows", [50, 250_000])
@pytest.mark.parametrize("kind", DATES)
def test_dates_group_as_plain_ones_and_keep_their_own_keys(kind, n_rows):
    days = pd.Series(pd.to_datetime(np.random.default_rng(0).integers(-5, 5, n_rows), unit="D"))
    groups, y = DATES[kind](days), np.arange(n_rows) % 2
    stack, expected = fw.confusion_by(groups, y, y), sorted(groups.drop_duplicates())
    assert [repr(key) for key in stack.keys] == [repr(key) for key in expected]
    assert_array_equal(stack.counts, fw.confusion_by(days, y, y).counts)
    assert peak_bytes(lambda: fw.confusion_by(groups, y, y)) < 100_000 + 40 * n_rows
    groups = groups.mask(groups.index == 3)
    with pytest.raises(ValueError, match="missing value at row 3"):
        fw.confusion(groups, groups)


def test_the_two_hours_at_the_end_of_summer_time_stay_apart():
    hours = pd.Series(pd.date_range("2024-10-27 00:30", periods=2, freq="h", tz="UTC"))
    hours = hours.dt.tz_convert("Europe/Paris")
    assert metrics.accuracy_score(hours, hours[::-1]) == 0


@pytest.mark.parametrize("n_rows", [100, 6000])
@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_unused_categories_are_not_converted(library, n_rows):
    names = [f"item {i}" for i in range(100_000)]
    codes = np.resize([70_000, 7, 700], n_rows)
    y = pd.Categorical.from_codes(codes, names)
    if library != "pandas":
        y = pa.array(y) if library == "pyarrow" else pl.Series(list(y), dtype=pl.Enum(names))
    assert metrics.accuracy_score(y, [names[code] for code in codes]) == 1
    assert peak_bytes(lambda: metrics.accuracy_score(y, y)) < 400_000


def test_a_null_in_an_arrow_dictionary_rounds_nothing():
    with_null = pa.array([None, BIG, BIG + 1, BIG + 4]).dictionary_encode(null_encoding="encode")
    for hold in (
        lambda column: column,
        lambda column: pa.chunked_array([column[:1], column[1:]]),
        lambda column: pd.Series(pd.arrays.ArrowExtensionArray(column)),
    ):
        ids = hold(with_null[1:])
        assert fw.confusion(ids, ids).labels.tolist() == [BIG, BIG + 1, BIG + 4]
        assert_array_equal(minmax_scale(hold(with_null)), [np.nan, 0, 0.25, 1])
        with pytest.raises(ValueError, match="missing value at row 0"):
            fw.confusion(hold(with_null), [1, 2, 3, 4])


def test_chunks_may_have_more_categories_together_than_their_indices_hold():
    names = [f"c{i}" for i in range(200)]
    y = pa.chunked_array([pa.array(pd.Categorical(part)) for part in (names[:100], names[100:])])
    assert metrics.accuracy_score(y, names) == 1


@pytest.mark.parametrize("n_rows", [4, 6000])
def test_polars_objects_and_128_bit_integers_are_labels(n_rows):
    text = ["a", "b"] * (n_rows // 2)
    assert metrics.accuracy_score(pl.Series(text, dtype=pl.Object), text) == 1
    if hasattr(pl, "Int128"):
        ids = [2**70, 2**70 + 1] * (n_rows // 2)
        assert metrics.accuracy_score(pl.Series(ids, dtype=pl.Int128), ids) == 1


@pytest.mark.parametrize("n_rows", [4, 600, 70_000])
@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_odd_columns_between_runs_of_numbers(make, n_rows):
    steps = np.resize([0, 1, 2, 4], n_rows)
    columns = {f"x{j}": steps + BIG if j % 3 else steps * 0.5 for j in range(14)}
    columns |= {"x5": [None] * n_rows, "x7": steps.astype(str).tolist(), "x13": steps.astype("f2")}
    expected = np.tile(steps[:, None] / 4, 14)
    expected[:, 5] = np.nan
    with pytest.warns(RuntimeWarning, match="Column 'x5' of X has no values"):
        assert_array_equal(MinMaxScaler().fit_transform(make(columns)), expected)


@pytest.mark.parametrize("n_rows", [1000, 70_000])
def test_a_table_whose_columns_are_chunked_differently(n_rows):
    values = np.arange(n_rows) % 5
    columns = [pa.chunked_array(np.array_split(values + BIG, n)) for n in (1, 300, 7)]
    assert_array_equal(
        minmax_scale(pa.table(columns, list("abc"))), np.tile(values[:, None] / 4, 3)
    )


def test_dates_beside_numbers_in_polars_keep_their_unit():
    X = pl.DataFrame({"x": [0.0, 1.0, 4.0], "at": pl.Series([0, 1, 2]).cast(pl.Datetime("ms"))})
    scaler = MinMaxScaler().fit(X)
    assert scaler.transform(X).tolist() == [[0, 0], [0.25, 0.5], [1, 1]]
    with pytest.raises(ValueError, match=r"Column 'at' of X has dtype datetime64\[ns"):
        scaler.transform(X.cast({"at": pl.Datetime("ns")}))


def test_a_series_with_a_time_zone_or_nulls_is_scaled():
    days = pd.Series(pd.to_datetime([0, 1, None, 4], unit="D", utc=True))
    for series in days, pd.Series(pd.array([BIG, BIG + 1, None, BIG + 4], "Int64")):
        assert_array_equal(minmax_scale(series), [0, 0.25, np.nan, 1])
