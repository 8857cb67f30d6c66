"""How an object finds its adapter, and what the adapters of frames and columns answer."""

import collections
import subprocess
import sys
import types

import numpy as np
import pytest
import sklearn.metrics
import sklearn.model_selection
import sklearn.preprocessing
from numpy.testing import assert_array_equal

import foldwise as fw
from foldwise import metrics
from foldwise._inputs import containers
from foldwise._inputs.arrays import as_array, shape_of, unnested
from foldwise._inputs.containers import category_order, column_names, columns_of, container
from foldwise.model_selection import KFold, train_test_split
from foldwise.preprocessing import MinMaxScaler, minmax_scale

pd, pl, pa, nw = map(pytest.importorskip, ["pandas", "polars", "pyarrow", "narwhals"])

BIG = 2**60
frames = pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        pl.DataFrame,
        pa.table,
        pa.record_batch,
        lambda data: nw.from_native(pl.DataFrame(data)),
    ],
)


class Stream:
    def __init__(self, data):
        self._data = data

    def __arrow_c_stream__(self, requested_schema=None):
        return self._data.__arrow_c_stream__(requested_schema)


def test_a_new_container_is_one_new_file(tmp_path, monkeypatch):
    (tmp_path / "shelves.py").write_text(
        "from foldwise._inputs.containers import Frame\n"
        "class Adapter(Frame):\n"
        "    shape = property(lambda self: (len(self.column(0)), len(self.source.data)))\n"
        "    def column_names(self): return list(self.source.data)\n"
        "    def column(self, position): return list(self.source.data.values())[position]\n"
        "ADAPTERS = {'Shelf': Adapter}\n"
    )
    monkeypatch.setattr(containers, "__path__", [*containers.__path__, str(tmp_path)])
    Shelf = type("Shelf", (), {"__module__": "shelves.core", "__len__": lambda s: len(s.data)})

    def shelf(**data):
        made = Shelf()
        made.data = data
        return made

    X = shelf(a=[BIG, BIG + 1, BIG + 4], b=[0.5, 2.5, 1.5])
    assert fw.column_range(X).scale(X).tolist() == [[0, 0], [0.25, 1], [1, 0.5]]
    assert metrics.accuracy_score(shelf(y=["a", "b", "b"]), ["a", "b", "a"]) == 2 / 3
    assert shape_of(X, "X") == (3, 2)
    assert [len(test) for _, test in KFold(2).split(X)] == [2, 1]


def test_reading_lists_and_arrays_imports_no_other_library():
    program = """
import sys, numpy, foldwise as fw
fw.confusion([0, 1], numpy.arange(2)), fw.column_range([[0.5]]), fw.split(range(9))
print(sorted({"pandas", "polars", "pyarrow", "torch", "dask", "narwhals"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_a_library_that_is_half_imported_is_not_touched(monkeypatch):
    """While another thread imports it, its module is in `sys.modules` but has no names yet."""
    for name in "pandas", "polars", "pyarrow", "torch", "dask", "dask.dataframe", "scipy.sparse":
        monkeypatch.setitem(sys.modules, name, types.ModuleType(name))
    Rows = type("Rows", (list,), {})  # A new type, about which nothing is cached.
    y, X = Rows([0, 1, 0, 1]), Rows([[0.0], [1.0], [2.0], [4.0]])
    assert fw.confusion(y, y).accuracy() == metrics.roc_auc_score(y, y) == 1
    assert fw.column_range(X).scale(X)[1] == MinMaxScaler().fit_transform(X)[1] == 0.25
    assert [len(part) for part in train_test_split(X, stratify=y, test_size=2)] == [2, 2]


@frames
def test_a_frame_gives_its_names_columns_and_rows(make):
    X = make({"id": [BIG + 1, BIG + 2, BIG + 3], "x": [0.5, 1.5, 2.5]})
    assert column_names(X) == ["id", "x"]
    assert [as_array(column, "X").dtype for column in columns_of(X)] == [np.int64, np.float64]
    assert as_array(X, "X").tolist() == [[BIG + 1, 0.5], [BIG + 2, 1.5], [BIG + 3, 2.5]]
    rows = np.array([2, 0])
    taken, rebuilt = container(X).take(rows), container(X).with_values(np.tri(2), rows)
    assert isinstance(taken, type(X))
    assert isinstance(rebuilt, type(X))
    assert as_array(taken, "X")[:, 0].tolist() == [BIG + 3, BIG + 1]
    assert column_names(rebuilt) == ["id", "x"]
    assert as_array(rebuilt, "X").tolist() == [[1, 0], [1, 1]]


@frames
def test_a_frame_of_signed_and_unsigned_integers_stays_exact(make):
    X = make({"a": np.array([2**64 - 1, 0], np.uint64), "b": [-BIG - 1, 1]})
    assert as_array(X, "X").tolist() == [[2**64 - 1, -BIG - 1], [0, 1]]


def test_an_unknown_frame_goes_through_narwhals():
    class Unknown:
        def __init__(self, frame):
            self.frame = frame

        def __narwhals_dataframe__(self):
            return nw.from_native(self.frame)._compliant_frame

    X = Unknown(pl.DataFrame({"a": [BIG, BIG + 1, BIG + 4], "b": [0.5, None, 1.5]}))
    assert_array_equal(fw.column_range(X).scale(X), [[0, 0], [0.25, np.nan], [1, 1]])
    assert column_names(X) == ["a", "b"]
    assert fw.confusion(Unknown(pl.DataFrame({"y": ["a", "b"]})), ["a", "b"]).accuracy() == 1


def test_anything_that_exports_to_arrow_is_a_column_or_a_table():
    y = Stream(pa.chunked_array([["a", "b"], ["b", "a"]]))
    numbers = Stream(pa.chunked_array([[1.0, 3.0], [5.0, 2.0]]))
    assert fw.confusion(y, y, sample_weight=numbers).counts.tolist() == [[3, 0], [0, 8]]
    assert metrics.roc_auc_score(y, numbers) == 1
    assert minmax_scale(numbers).tolist() == [0, 0.5, 1, 0.25]
    assert sorted(train_test_split(y, stratify=y, test_size=2)[1].to_pylist()) == ["a", "b"]
    X = Stream(pa.table({"a": [0, 2], "b": [3.0, 1.0]}))
    assert MinMaxScaler().fit_transform(X).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Enum(list("abcdefgh"))])
def test_text_as_polars_exports_it(dtype):
    pytest.importorskip("pyarrow", "18")  # Older ones cannot cast string views.
    pytest.importorskip("polars", "1.10")
    text = list("abab")
    y = pl.Series("y", text, dtype)
    assert (
        metrics.accuracy_score(Stream(y), text) == metrics.roc_auc_score(Stream(y), [0, 1] * 2) == 1
    )
    column, _, table, _ = train_test_split(Stream(y), Stream(y.to_frame()), random_state=0)
    assert column.to_pylist() == table["y"].to_pylist() == train_test_split(text, random_state=0)[0]
    assert as_array(Stream(y), "y").tolist() == text


@pytest.mark.parametrize("make", [pl.Series, pa.array])
def test_a_struct_column_is_a_frame_of_its_fields(make):
    column = make([{"id": BIG + 1, "x": 0.5}, {"id": BIG + 2, "x": 1.5}])
    assert column_names(column) == ["id", "x"]
    assert as_array(column, "X").tolist() == [[BIG + 1, 0.5], [BIG + 2, 1.5]]


def test_a_shape_needs_no_shape_attribute():
    rows = [[1, 2], [3, 4], [5, 6]]
    for table in rows, collections.deque(rows), Stream(pa.table({"a": [1] * 3, "b": [2] * 3})):
        assert shape_of(table, "X") == (3, 2)
    for column in ["ab", "c"], pa.array(["ab", "c"]), Stream(pa.chunked_array([[1, 2]])):
        assert shape_of(column, "y") == (2,)
    assert shape_of([], "y") == (0,)


def test_a_reader_is_drained_only_once():
    reader = pa.table({"y": [0, 1, 1]}).to_reader()
    assert metrics.accuracy_score(reader, [0, 1, 0]) == 2 / 3


def test_a_deque_is_read_as_a_list():
    ids = collections.deque([1, 2**63, 2**63 + 1])
    assert fw.confusion(ids, ids).labels.tolist() == list(ids)
    with pytest.raises(ValueError, match="missing value at row 1"):
        fw.confusion(collections.deque(["a", np.nan]), ["a", "b"])


@pytest.mark.parametrize("library", ["dask.array", "dask.dataframe", "polars"])
def test_a_lazy_collection_is_refused_with_a_remedy(library):
    module, y = pytest.importorskip(library), np.arange(8) % 2
    if library == "polars":
        lazy, remedy = pl.LazyFrame({"y": y}), "collect"
    else:
        is_array = library == "dask.array"
        lazy = module.from_array(y) if is_array else module.from_pandas(pd.Series(y), npartitions=2)
        remedy = "foldwise.dask"
    for call in (
        lambda: fw.confusion(y, lazy),
        lambda: fw.confusion(y, y, sample_weight=lazy),
        lambda: fw.column_range(lazy),
        lambda: fw.split(lazy),
        lambda: fw.assign_folds(8, 2, groups=lazy),
        lambda: metrics.f1_score(lazy, y),
        lambda: metrics.roc_auc_score(y, lazy),
    ):
        with pytest.raises(TypeError, match=remedy):
            call()


@pytest.mark.filterwarnings("ignore:The `numpy.may_share_memory`")  # scikit-learn calls it.
def test_patched_scikit_learn_still_computes_a_small_dask_array():
    da, y = pytest.importorskip("dask.array"), np.arange(8) % 2

    def results():
        lazy = da.from_array(y)
        folds = sklearn.model_selection.StratifiedKFold(2).split(lazy, lazy)
        scaled = sklearn.preprocessing.MinMaxScaler().fit_transform(2 * lazy[:, None])
        return (
            sklearn.metrics.f1_score(lazy, y),
            [test.tolist() for _, test in folds],
            scaled.tolist(),
        )

    expected = results()
    with fw.patch():
        assert results() == expected


def test_only_ordered_columns_have_a_category_order():
    order = ["low", "mid", "high"]
    ordered = pd.Series(pd.Categorical(["high", "low"], order, ordered=True))
    arrow = pa.array(ordered)
    for column in (
        ordered,
        ordered.to_frame(),
        pd.Series(pd.arrays.ArrowExtensionArray(arrow)),
        pl.Series(["high"], dtype=pl.Enum(order)),
        pa.chunked_array([pa.array(ordered.cat.remove_unused_categories()), arrow]),
    ):
        assert category_order(column).tolist() == order
    for other in ordered.cat.as_unordered(), pl.Series(order, dtype=pl.Categorical), order:
        assert category_order(other) is None
    backwards = pa.array(ordered.cat.reorder_categories(order[::-1]))
    with pytest.raises(ValueError, match="disagree on the order"):
        category_order(pa.chunked_array([arrow, backwards]))


@pytest.mark.parametrize(
    "make",
    [
        pd.Series,
        pl.Series,
        pa.array,
        lambda rows: pa.chunked_array([rows[:1], rows[1:]]),
        lambda rows: pd.Series(rows, dtype=pd.ArrowDtype(pa.list_(pa.float64()))),
        lambda rows: pl.Series([[9.0, 9.0], *rows])[1:],
        lambda rows: pa.array([[9.0, 9.0], *rows])[1:],
    ],
)
def test_a_column_of_lists_is_a_matrix_of_scores(make):
    rows = [[0.5, 0.25], [1.0, 2.0], [3.0, 0.0]]
    assert unnested(make(rows), "y_pred").tolist() == rows
    with pytest.raises(ValueError, match="a score, or a 0 or 1, for every"):
        unnested(make([[1.0, 2.0], [1.0], [1.0, 2.0, 3.0]]), "y_pred")
