"""`time_folds` and the `TimeFolds` that it makes."""

import copy
import datetime as dt
import pickle
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import assert_same_value
from sklearn import model_selection as sk
from sklearn.dummy import DummyRegressor

import foldwise as fw


def stretch_sizes(folds):
    return [len(folds[0][0]), *(len(test) for _, test in folds)]


@given(st.lists(st.integers(-20, 20), max_size=150), st.integers(2, 36), st.floats(0, 3))
def test_a_fold_trains_on_all_that_is_early_enough_and_tests_what_follows(extra, n_folds, gap):
    times = np.array([-99, *extra, *range(-20, 20)][::-1])
    try:
        folds = fw.time_folds(times, n_folds, gap=gap)
    except ValueError:
        first_tested = times[fw.time_folds(times, n_folds)[0][1]].min()
        assert first_tested - times.min() <= gap
        return
    start = times[folds[0][1]].min()
    for train, test in folds:
        assert (
            test.tolist()
            == np.flatnonzero((times >= start) & (times <= times[test].max())).tolist()
        )
        assert train.tolist() == np.flatnonzero(start - times > gap).tolist()
        start = times[times > times[test].max()].min(initial=99)
    assert (start, len(folds)) == (99, n_folds)


@pytest.mark.parametrize("gap", [0, 3])
def test_even_steps_give_the_folds_of_time_series_split(gap):
    theirs = sk.TimeSeriesSplit(5, gap=gap).split(range(60))
    assert_same_value(list(fw.time_folds(range(60), gap=gap)), list(theirs))


@given(st.integers(8, 200), st.integers(2, 7))
def test_distinct_times_give_stretches_within_a_row_of_each_other(n_rows, n_folds):
    assert np.ptp(stretch_sizes(fw.time_folds(np.arange(n_rows) ** 3, n_folds))) <= 1


@given(st.lists(st.integers(0, 30), max_size=60), st.integers(2, 6), st.integers(0, 3))
def test_rows_in_order_get_the_folds_that_they_get_in_reverse(extra, n_folds, gap):
    times = np.sort([*range(-70, 0, 10), *extra])
    pairs = fw.time_folds(times, n_folds, gap=gap), fw.time_folds(times[::-1], n_folds, gap=gap)
    for fold, reversed_fold in zip(*pairs, strict=True):
        assert_same_value(fold, tuple(len(times) - 1 - rows[::-1] for rows in reversed_fold))


@pytest.mark.parametrize("crowded", [0, 40, 100])
def test_a_crowded_time_takes_one_stretch_and_the_rest_are_even(crowded):
    times = np.append(np.arange(101), [crowded] * 500)
    assert sorted(stretch_sizes(fw.time_folds(times))) == [20] * 5 + [501]


DAYS = np.random.default_rng(0).integers(0, 40, 100)
DATES = np.datetime64("2021-10-10") + DAYS.astype("m8[D]")


def test_dates_and_durations_of_any_unit_or_library():
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    expected = fw.time_folds(DAYS, gap=2)
    zoned = pd.Series(DATES).dt.tz_localize("UTC").dt.tz_convert("Europe/Paris")
    gaps = dt.timedelta(2), np.timedelta64(71, "h"), pd.Timedelta("2 days 1ns")
    for times in (
        *(DATES.astype(dtype) for dtype in ["M8[D]", ">M8[s]", "M8[ns]", "O"]),
        DAYS.astype("m8[D]").tolist(),
        zoned,
        zoned.to_frame(),
        list(zoned),
        pd.PeriodIndex(DATES, freq="D"),
        pl.Series(DATES),
        pl.from_pandas(zoned),
        pa.array(zoned),
    ):
        assert all(fw.time_folds(times, gap=gap) == expected for gap in gaps), type(times)


def test_numbers_are_compared_exactly_in_any_dtype():
    expected = fw.time_folds(DAYS, gap=2)
    shifted = [[int(day) + offset for day in DAYS] for offset in (2**62, -(2**63), 2**70)]
    narrow = [DAYS.astype(dtype) for dtype in ["u1", ">i2", "f2", "g"]]
    for times in *shifted, *narrow, [Decimal(int(day)) for day in DAYS], DAYS[:, None]:
        assert fw.time_folds(times, gap=np.uint8(2)) == fw.time_folds(times, gap=2.5) == expected


def test_many_rows_on_threads():
    times = np.random.default_rng(0).permutation(600_000)
    train, test = fw.time_folds(times, 2, gap=10)[1]
    assert (times[train].max(), len(train), times[test].min()) == (399_989, 399_990, 400_000)


@pytest.mark.parametrize(
    ("times", "gap", "error", "message"),
    [
        ([1, 2, np.nan, 4], None, ValueError, "times contains NaN .* at row 2"),
        ([dt.date.min, None], None, ValueError, "at row 1"),
        (np.array([1, "NaT"], "M8[D]"), None, ValueError, "at row 1"),
        ([1, 1, 2, 2], None, ValueError, "2 distinct values, but n_folds=2 needs 3"),
        ([], None, ValueError, "0 distinct values"),
        (np.eye(3), None, ValueError, "one column"),
        (["2020-01-01", "2020-01-02"], None, TypeError, "Parse any text"),
        ([dt.date.min, 3], None, TypeError, "date and int"),
        ([dt.datetime.min, dt.datetime.now(dt.UTC)], None, ValueError, "with and without a zone"),
        (DAYS, 40, ValueError, "no row to train on"),
        (DAYS, -1, ValueError, "zero or more"),
        (DAYS, np.nan, ValueError, "zero or more"),
        (DAYS, dt.timedelta(1), TypeError, "must be a number"),
        (DATES, 1, TypeError, "must be a duration"),
        (DATES, np.timedelta64(1, "M"), TypeError, "of fixed length"),
    ],
)
def test_refusals(times, gap, error, message):
    with pytest.raises(error, match=message):
        fw.time_folds(times, 2, gap=gap)


def test_time_folds_are_an_immutable_value_and_a_splitter():
    folds = fw.time_folds(DAYS, 3, gap=1)
    assert b"foldwise._" not in pickle.dumps(folds)
    for twin in pickle.loads(pickle.dumps(folds)), copy.deepcopy(folds):
        assert (twin, hash(twin)) == (folds, hash(folds))
    assert folds != fw.time_folds(DAYS, 3)
    assert f"<td>{len(folds[-1][0])}</td>" in folds._repr_html_()
    scores = sk.cross_val_score(DummyRegressor(), DAYS[:, None], DAYS, groups=DAYS % 2, cv=folds)
    assert len(scores) == folds.get_n_splits() == 3
    with pytest.raises(ValueError, match="X has 99 rows"):
        folds.split(DAYS[1:])
    with pytest.raises(ValueError, match="its stretch or more"):
        fw.TimeFolds([0, 1, 2], [0, 0, 2], 2)
    with pytest.raises(ValueError, match="a row to train on"):
        fw.TimeFolds([0, 1, 2], [1, 1, 2], 2)
