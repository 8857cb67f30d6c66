"""`fold_ids_by_key` against a plain twin written from its docstring, and against frozen ids."""

import datetime as dt
import struct
from collections import namedtuple
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from uuid import UUID

import numpy as np
import pytest
from awkward import Tensor, unaligned
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import foldwise as fw

MANY = 2**31 - 1  # With so many folds, two ids agree only if the digests do.
G, WORD = 0x9E3779B97F4A7C15, 2**64
ATTO_PER_MICRO = 10**12


def ids(keys, seed=0):
    return fw.fold_ids_by_key(keys, MANY, random_state=seed).tolist()


def mix(z):
    z %= WORD
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
    return z ^ z >> 31


def chain(tag, words):
    h = mix(tag)
    for word in words:
        h = mix(h ^ word % WORD)
    return h


def words_of(data):
    data = data.rstrip(b"\0")
    return [int.from_bytes(data[i : i + 8], "little") for i in range(0, len(data), 8)]


def digest(key):
    if isinstance(key, tuple):
        return digest(key[0]) if len(key) == 1 else chain(7, map(digest, key))
    if isinstance(key, str | bytes | UUID):
        data = key.encode() if isinstance(key, str) else getattr(key, "bytes", key)
        return chain(1, words_of(data))
    if isinstance(key, dt.datetime):
        return chain(
            4, [(key - dt.datetime(1970, 1, 1)) // dt.datetime.resolution * ATTO_PER_MICRO]
        )
    if isinstance(key, dt.timedelta):
        return chain(5, [key // dt.timedelta.resolution * ATTO_PER_MICRO])
    exact = Fraction(key)
    if exact.denominator == 1 and -(2**63) <= exact < WORD:
        return int(exact)
    if abs(exact) < 2**1024 - 2**970 and float(exact) == exact:
        return chain(2, struct.unpack("<Q", struct.pack("<d", exact)))
    return chain(3, words_of(f"{exact.numerator:x}/{exact.denominator:x}".encode()))


def twin(keys, n_folds, seed):
    return [(mix(mix(seed + G) + digest(key) * G) >> 32) * n_folds >> 32 for key in keys]


floats = st.floats(allow_nan=False, allow_infinity=False)
scalars = st.one_of(
    st.integers(-(2**70), 2**70),
    floats,
    st.fractions(),
    st.decimals(-(10**25), 10**25, places=3),
    st.text(),
    st.binary(max_size=30),
    st.uuids(),
    st.datetimes(),
    st.timedeltas(),
)


@given(
    st.lists(st.recursive(scalars, lambda keys: st.lists(keys).map(tuple), max_leaves=4)),
    st.sampled_from([2, 5, 256, 257, MANY]),
    st.integers(0, 2**32 - 1),
)
def test_the_docstring_defines_the_folds(keys, n_folds, seed):
    found = fw.fold_ids_by_key(keys, n_folds, random_state=seed)
    assert found.tolist() == twin(keys, n_folds, seed)
    assert found.dtype == (np.uint8 if n_folds <= 256 else np.int32)


@pytest.mark.parametrize("library", ["builtins", "polars", "pyarrow"])
def test_text_of_every_length_is_hashed_as_the_docstring_says(library):
    module = pytest.importorskip(library)
    column = getattr(module, {"builtins": "list", "polars": "Series", "pyarrow": "array"}[library])
    text = "abcdefghijklmnopqrstuvwxyz"
    keys = [text[:n] + end for n in range(26) for end in ("", "é", "\0", "\0" * 9, "\0z")]
    assert fw.fold_ids_by_key(column(keys), MANY).tolist() == twin(keys, MANY, 0)


def test_the_folds_never_move():
    keys = [0, -1, 2**63, 2**64, 2**64 + 1, 0.5, np.inf, Decimal("0.1"), "", "naïve 折"]
    keys += [UUID(int=7), dt.date(2020, 2, 29), dt.timedelta(1), np.timedelta64(1, "Y"), (1, "a")]
    assert fw.fold_ids_by_key(keys, 100).tolist() == [
        28,
        97,
        26,
        53,
        33,
        19,
        31,
        37,
        93,
        1,
        74,
        57,
        18,
        94,
        2,
    ]
    assert fw.fold_ids_by_key(range(16), random_state=42).tolist() == [
        3,
        1,
        4,
        2,
        0,
        3,
        0,
        0,
        3,
        0,
        3,
        3,
        0,
        1,
        1,
        4,
    ]


@given(st.lists(floats) | st.lists(st.text()) | st.lists(st.binary()) | st.lists(st.booleans()))
def test_an_array_is_read_as_its_items(keys):
    array = np.array(keys)
    for layout in array, array.astype(array.dtype.newbyteorder()), array.repeat(2)[::2]:
        assert ids(layout) == ids(keys)


@pytest.mark.parametrize("dtype", [*"bBhHiIqQefdgO", ">i8", ">f4"])
def test_whole_numbers_of_every_type(dtype):
    assert ids(np.arange(100).astype(dtype)) == ids(range(100)) == twin(range(100), MANY, 0)
    assert ids(list(np.arange(100).astype(dtype))) == ids(unaligned(np.arange(100)))


Point = namedtuple("Point", "x y")
Colour = Enum("Colour", {"RED": "red"})
PARIS = dt.timezone(dt.timedelta(hours=1))
EQUAL = [
    [1, 1.0, True, np.True_, Decimal("1.00"), Fraction(1), (1,), np.array(1)],
    [0, -0.0, Decimal("-0"), np.float16(-0.0)],
    [-3, np.int8(-3), -3.0],
    [0.5, np.float16(0.5), np.longdouble(0.5), Decimal("0.50"), Fraction(1, 2)],
    [Decimal("0.1"), Fraction(1, 10)],
    [2**63, 2.0**63, np.uint64(2**63), Decimal(2**63)],
    [2**80, 2.0**80, np.float32(2**80)],
    [10**400, Decimal("1e400")],
    [np.inf, np.float32(np.inf), Decimal("inf")],
    ["red", b"red", np.str_("red"), Colour.RED],
    ["é\ud800😀", np.str_("é\ud800😀")],
    [UUID(int=256), UUID(int=256).bytes, np.void(UUID(int=256).bytes)],
    [dt.date(2020, 1, 1), dt.datetime(2020, 1, 1, 1, tzinfo=PARIS)]
    + [np.datetime64("2020", unit) for unit in ["Y", "M", "D", "h", "10s", "ms", "ns"]],
    [dt.timedelta(-7), np.timedelta64(-1, "W"), np.timedelta64(-7 * 86_400 * 10**9, "ns")],
    [np.timedelta64(2, "Y"), np.timedelta64(24, "M")],
    [(1, 2), [1.0, 2], Point(True, 2), np.array([1, 2]), np.array([(1, 2)], "i4, f8")[0]],
]


def test_equal_values_are_one_key_and_others_are_not():
    for equal in EQUAL:
        assert len(set(ids(equal))) == 1, equal
        assert all(ids(np.array([key])) == ids([key]) for key in equal), equal
    others = [0.1, "1", 2**80 + 1, (2, 1), ((1, 2), 3), (1, 2, 3), dt.timedelta(0)]
    distinct = [equal[0] for equal in EQUAL] + others
    assert len(set(ids(distinct))) == len(distinct)


COLUMNS = {
    "integers": [2**62 + 1, -5, 2**62 + 1],
    "floats": [0.25, 3.0, -0.0],
    "text": ["a", "", "a text of more than twelve bytes, é"],
    "bytes": [b"a\0b", b"\xff", b""],
    "decimals": [Decimal("0.10"), Decimal("2.00"), Decimal("-0.25")],
    "dates": [dt.date(2020, 1, day) for day in (1, 2, 1)],
    "zoned": [dt.datetime(2020, 1, 1, hour, tzinfo=dt.UTC) for hour in (0, 5, 23)],
    "durations": [dt.timedelta(hours=hours) for hours in (0, -1, 50)],
}


@pytest.mark.parametrize("name", COLUMNS)
def test_every_container_gives_the_folds_of_a_list(name):
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    keys = COLUMNS[name]
    arrow = pa.array(keys)
    for column in (
        pd.Series(keys),
        pd.Index(keys),
        pd.DataFrame({"key": keys}),
        pd.Categorical(keys),
        pd.Series(keys, dtype=pd.ArrowDtype(arrow.type)),
        pl.Series(keys),
        arrow,
        arrow.dictionary_encode(),
        pa.chunked_array([arrow[:1], arrow[1:]]),
    ):
        assert ids(column) == ids(keys), type(column)
        assert ids(column[1:2]) == ids(keys[1:2])
        assert ids(column[:0]) == []


def test_several_columns_are_a_tuple_with_each_column_exact():
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    for names in list(COLUMNS), ["integers", "floats"], ["dates", "integers"]:
        columns = {name: COLUMNS[name] for name in names}
        frame, table = pl.DataFrame(columns), pa.table(columns)
        index = pd.MultiIndex.from_frame(pd.DataFrame(columns))
        structs = frame.to_struct(), table.to_struct_array()
        for keys in pd.DataFrame(columns), frame, table, index, *structs:
            assert ids(keys) == ids(list(zip(*columns.values(), strict=True))), type(keys)


def test_types_that_only_frame_libraries_have():
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    instants = np.array(["2021-10-31T00:30:00.000000001", "2021-10-31T01:30"], "M8[ns]")
    zoned = pd.Series(instants).dt.tz_localize("UTC").dt.tz_convert("Europe/Paris")
    for keys in zoned, list(zoned), pl.from_pandas(zoned), pa.array(zoned):
        assert ids(keys) == ids(instants)
    assert ids(pd.period_range("2020-01", periods=1, freq="M")) == ids([dt.date(2020, 1, 1)])
    assert ids([pd.Timedelta(1)]) == ids(np.array([1], "m8[ns]"))
    assert ids(pa.array([UUID(int=256).bytes], pa.binary(16))) == ids([UUID(int=256)])
    for dtype in pl.Categorical, pl.Enum(["z", "b", "a"]):
        assert ids(pl.Series(["a", "b"] * 3000, dtype=dtype)) == ids(["a", "b"] * 3000)


def test_a_list_of_tensors_is_read_as_their_values():
    assert ids([Tensor(np.array(7)), Tensor(np.array([1, 2]))]) == ids([7, (1, 2)])


def test_a_row_keeps_its_fold_among_any_others_on_any_number_of_threads():
    keys = np.random.default_rng(0).integers(0, 10**6, (600_000, 2), np.int32)
    with fw.threads(3):
        assert ids(keys)[::9973] == twin(map(tuple, keys[::9973].tolist()), MANY, 0)


@pytest.mark.parametrize(
    "keys",
    [
        np.arange(20_000),
        np.arange(20_000) << 40,
        np.arange(20_000) / 64,
        np.arange(20_000).astype("M8[D]"),
        np.char.add("customer ", np.arange(20_000).astype(str)),
        np.argwhere(np.ones((100, 200))),
    ],
)
def test_regular_keys_fall_evenly_and_independently_of_neighbours_and_seeds(keys):
    first, second = (fw.fold_ids_by_key(keys, random_state=seed) for seed in (0, 1))
    for pairs in first * 5 + second, first[::2] * 5 + first[1::2], first[1:] * 5 + second[:-1]:
        assert chisquare(np.bincount(pairs, minlength=25)).pvalue > 0.001


def test_a_missing_key_is_refused_by_its_row():
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    gaps = None, np.nan, np.float32("nan"), Decimal("nan"), pd.NA, pd.NaT, (1, None)
    for keys in (
        *(["a", gap] for gap in gaps),
        np.array([1, np.nan]),
        np.array([1, "NaT"], "M8[s]"),
        np.ma.masked_equal([1, 2], 2),
        np.array(["a", None], np.dtypes.StringDType(na_object=None)),
        pd.Series([1, None], dtype="Int64"),
        pd.Series(["a", None], dtype="category"),
        pd.DataFrame({"a": [1, 2], "b": ["x", None]}),
        pl.Series(["a", None]),
        pl.Series([{"a": 1, "b": 2}, {"a": 1, "b": None}]),
        pa.DictionaryArray.from_arrays([0, 1], ["a", None]),
    ):
        with pytest.raises(ValueError, match=r"keys contains NaN .* at row 1"):
            ids(keys)


@pytest.mark.filterwarnings("ignore:The 'generic' unit:DeprecationWarning")
def test_other_refusals():
    endless = []
    endless.append(endless)
    for keys, params, error, message in [
        ("ann", {}, ValueError, r"pass \[key\]"),
        (np.zeros((2, 0)), {}, ValueError, "no columns"),
        ([1j], {}, TypeError, "holds a complex"),
        ([{1, 2}], {}, TypeError, "holds a set"),
        ([Decimal("1e999999999")], {}, ValueError, "exponent"),
        (np.array([1], "m8"), {}, TypeError, "lacks a unit"),
        (endless, {}, ValueError, "nested too deeply"),
        ([1], {"n_folds": 1}, ValueError, "at least 2"),
        ([1], {"n_folds": 2**31}, ValueError, "at most"),
        ([1], {"random_state": None}, TypeError, "must be an integer"),
        ([1], {"random_state": -1}, ValueError, "between 0"),
    ]:
        with pytest.raises(error, match=message):
            fw.fold_ids_by_key(keys, **params)
