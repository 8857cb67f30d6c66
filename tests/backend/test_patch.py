"""What the patch reaches, what it keeps, and how it is undone."""

import inspect
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import accuracy_score, f1_score, get_scorer, make_scorer
from sklearn.model_selection import (
    BaseCrossValidator,
    GroupKFold,
    KFold,
    RepeatedKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_score,
    train_test_split,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import foldwise as fw
from foldwise._backend import swaps, workers
from foldwise._backend.tally import Call, recording
from foldwise._compat.private import JoblibBatch

X, y = load_iris(return_X_y=True)


@pytest.fixture(autouse=True)
def unpatched_afterwards():
    yield
    fw.unpatch()


def is_patched():
    with recording() as calls:
        accuracy_score([0], [0])
    return bool(calls)


def native_names(job):
    with fw.patch(), recording() as calls:
        job()
    assert not any(call.reason for call in calls)
    return {call.name for call in calls}


def internals():
    return [dict(vars(JoblibBatch))] + [
        dict(vars(member)) | {"code": getattr(member, "__code__", None)}
        for _, theirs, _ in swaps.twins()
        for member in [theirs, *filter(inspect.isfunction, vars(theirs).values())]
    ]


def test_importing_foldwise_leaves_scikit_learn_unimported():
    code = "import sys, foldwise; foldwise.unpatch(); sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_earlier_imports_and_scorers_are_reached():
    model = GaussianNB().fit(X, y)
    named, built = get_scorer("f1_macro"), make_scorer(f1_score, average="micro")
    assert native_names(lambda: f1_score([0, 1], [0, 1])) == {"f1_score"}
    assert native_names(lambda: named(model, X, y)) == {"f1_score"}
    assert native_names(lambda: built(model, X, y)) == {"f1_score"}
    assert native_names(lambda: model.score(X, y)) == {"accuracy_score"}


def test_a_cross_validated_pipeline_is_reached_and_scores_the_same():
    def job():
        model = make_pipeline(MinMaxScaler(), GaussianNB())
        return cross_val_score(model, X, y, cv=5, scoring="roc_auc_ovr")

    expected = job()
    reached = {"StratifiedKFold.split", "MinMaxScaler.fit", "MinMaxScaler.transform"}
    assert native_names(job) == reached | {"roc_auc_score"}
    with fw.patch():
        np.testing.assert_allclose(job(), expected, rtol=1e-12)


def test_every_twin_is_reached_and_gives_what_foldwise_gives():
    labels, groups = y % 2, np.arange(len(y)) % 7

    def use(twin):
        name = twin.__name__
        if name.endswith("Scaler"):
            scaler = twin().fit(X[:9]).partial_fit(X)
            return scaler.inverse_transform(scaler.transform(X))
        if isinstance(twin, type):
            seed = {"random_state": 0} if "Repeated" in name or "Shuffle" in name else {}
            return list(twin(**seed).split(X, y, groups if "Group" in name else None))
        if name == "minmax_scale":
            return twin(X)
        if name == "train_test_split":
            return twin(X, random_state=0)
        options = {"fbeta_score": {"beta": 2}, "top_k_accuracy_score": {"k": 1}}
        return twin(labels, groups % 2, **options.get(name, {}))

    for _, theirs, ours in swaps.twins():
        with fw.patch(), recording() as calls:
            found = use(theirs)
        np.testing.assert_equal(found, use(ours))
        assert {(call.name.split(".")[0], call.reason) for call in calls} == {(ours.__name__, None)}


def test_corrections_apply():
    labels, weights = np.zeros(300, int), np.ones(300, np.uint8)
    with fw.patch():
        assert accuracy_score(labels, labels, normalize=False, sample_weight=weights) == 300
        assert MinMaxScaler().fit_transform([[1], [6]]).max() == 1
        parts = train_test_split(range(100), train_size=0.45, test_size=0.55)
        assert list(map(len, parts)) == [45, 55]


def test_set_output_is_followed():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"a": [1.0, 6.0]}, index=["x", "y"])
    expected = frame.assign(a=[0.0, 1.0])
    scaler = MinMaxScaler().set_output(transform="pandas")
    with fw.patch():
        pd.testing.assert_frame_equal(scaler.fit(frame).transform(frame), expected)
        with sklearn.config_context(transform_output="pandas"):
            pd.testing.assert_frame_equal(MinMaxScaler().fit_transform(frame), expected)


def test_identities_signatures_and_documentation_are_kept():
    def described():
        found = []
        for _, theirs, _ in swaps.twins():
            for member in [theirs, *(f for _, f in inspect.getmembers(theirs, inspect.isfunction))]:
                found.append((member.__name__, member.__doc__, str(inspect.signature(member))))
            found.append((theirs, repr(theirs), pickle.dumps(theirs)))
        return found

    before = described()
    with fw.patch():
        assert described() == before
        assert inspect.getfullargspec(KFold.split).args == ["self", "X", "y", "groups"]
        assert pickle.loads(pickle.dumps(KFold.split)) is KFold.split


def test_reprs_and_metadata_routing_are_kept():
    def described():
        values = KFold(), GroupKFold(), RepeatedKFold(), MinMaxScaler(), get_scorer("f1")
        return [(repr(value), str(value.get_metadata_routing())) for value in values]

    with sklearn.config_context(enable_metadata_routing=True):
        before = described()
        routed = {"cv": GroupKFold(3), "params": {"groups": np.arange(len(y)) % 7}}
        expected = cross_val_score(GaussianNB(), X, y, **routed)
        with fw.patch():
            assert described() == before
            assert_array_equal(cross_val_score(GaussianNB(), X, y, **routed), expected)


def test_a_patched_pickle_loads_without_foldwise():
    with fw.patch():
        model = make_pipeline(MinMaxScaler(), GaussianNB()).fit(X, y)
        cv = KFold(shuffle=True, random_state=0)
        scorer = get_scorer("f1_macro")
        data = pickle.dumps((model, cv, scorer, X, y, next(cv.split(X))[1], scorer(model, X, y)))
    code = """
import pickle, sys
sys.modules["foldwise"] = None
model, cv, scorer, X, y, test, score = pickle.load(sys.stdin.buffer)
assert abs(scorer(model, X, y) - score) < 1e-12
assert (next(cv.split(X))[1] == test).all()
"""
    subprocess.run([sys.executable, "-c", code], input=data, check=True)


def test_an_unpatched_pickle_works_under_the_patch():
    scaler = MinMaxScaler().fit(X[:50])
    data = pickle.dumps(scaler)
    with fw.patch():
        loaded = pickle.loads(data)
        first, later = loaded.transform(X), loaded.partial_fit(X[50:]).transform(X)
    np.testing.assert_allclose(first, scaler.transform(X), atol=1e-14)
    np.testing.assert_allclose(later, clone(scaler).fit_transform(X), atol=1e-14)


class FirstRowOnly(KFold):
    def _iter_test_indices(self, X, y=None, groups=None):
        yield [0]


class Reversed(KFold):
    def split(self, X, y=None, groups=None):
        return reversed(list(super().split(X, y, groups)))


class DropsFirst(BaseCrossValidator):
    def split(self, X, y=None, groups=None):
        return list(super().split(X, y, groups))[1:]


class MixedInBehind(KFold, DropsFirst):
    pass


@pytest.mark.parametrize("splitter", [FirstRowOnly, Reversed, MixedInBehind, TimeSeriesSplit])
def test_other_splitters_keep_their_behaviour(splitter):
    def tests():
        return [test.tolist() for _, test in splitter(3).split(X)]

    expected = tests()
    with fw.patch():
        assert tests() == expected


def test_a_scaler_subclass_keeps_its_overrides():
    class Doubling(MinMaxScaler):
        def partial_fit(self, X, y=None):
            return super().partial_fit(np.multiply(X, 2), y)

    with fw.patch():
        assert Doubling().fit_transform([[0], [4]]).tolist() == [[0], [0.5]]


def test_a_scaler_subclass_keeps_its_parameter_checks():
    class Padded(MinMaxScaler):
        _parameter_constraints = MinMaxScaler._parameter_constraints | {"margin": [float]}

        def __init__(self, margin=0.1):
            super().__init__()
            self.margin = margin

    with fw.patch():
        assert Padded().fit_transform([[1], [6]]).max() == 1
        with pytest.raises(ValueError, match="'margin' parameter of Padded"):
            Padded("wide").fit(X)


def test_calls_that_are_handed_back_are_counted_once_with_their_reason():
    with fw.patch(), recording() as calls:
        with pytest.raises(ValueError, match="'average' parameter of f1_score"):
            f1_score([0], [0], average="mean")
        with pytest.raises(ValueError, match="'clip' parameter of MinMaxScaler"):
            MinMaxScaler(clip="yes").fit(X)
        FirstRowOnly().split(X)
    assert calls == {
        Call("f1_score", "invalid parameters", False): 1,
        Call("MinMaxScaler.fit", "invalid parameters", False): 1,
        Call("KFold.split", "a subclass overrides a step", True): 1,
    }


@pytest.mark.parametrize(
    ("call", "category"),
    [
        (lambda: f1_score([0], [0]), UndefinedMetricWarning),
        (lambda: KFold().split(X, groups=y), UserWarning),
        (lambda: list(StratifiedKFold(2).split(X[:3], [0, 0, 1])), UserWarning),
        (lambda: MinMaxScaler().fit([[np.nan]]), RuntimeWarning),
    ],
)
def test_filters_on_scikit_learns_modules_still_match(call, category):
    with fw.patch():
        with pytest.warns(category):
            call()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="sklearn")
            call()


def test_unpatch_undoes_any_number_of_calls_completely():
    before = internals()
    fw.patch()
    during = internals()
    fw.patch()
    assert internals() == during != before
    fw.unpatch()
    assert internals() == before
    fw.unpatch()
    assert not is_patched()


def test_blocks_nest_and_end_on_errors():
    with fw.patch():
        with pytest.raises(KeyError), fw.patch():
            raise KeyError
        assert is_patched()
    assert not is_patched()


def test_a_block_leaves_an_earlier_patch_in_place():
    fw.patch()
    with fw.patch():
        pass
    assert is_patched()


def test_blocks_may_overlap_as_they_do_in_threads():
    first, second = fw.patch(), fw.patch()
    first.__exit__()
    assert is_patched()
    second.__exit__()
    assert not is_patched()


@pytest.mark.parametrize("version", ["1.5.2", "1.11.0", "1.90.0", "2.0.dev0"])
def test_an_untested_version_is_refused(monkeypatch, version):
    before = internals()
    monkeypatch.setattr(sklearn, "__version__", version)
    with pytest.raises(RuntimeError, match=f"1.6 to 1.10, but {version[:3]}.* is installed"):
        fw.patch()
    monkeypatch.undo()
    assert internals() == before


def test_a_patch_that_fails_midway_changes_nothing(monkeypatch):
    before = internals()
    monkeypatch.setattr(workers, "reach", None)
    with pytest.raises(TypeError):
        fw.patch()
    assert internals() == before


def test_lazy_arrays_still_work_as_they_do_without_the_patch():
    labels = pytest.importorskip("dask.array").from_array(y, chunks=40)
    with fw.patch(), recording() as calls:
        assert accuracy_score(labels, labels) == 1
        assert len(list(StratifiedKFold(2).split(X, labels))) == 2
    assert {call.reason for call in calls} == {"data that is lazy or on a device"}
