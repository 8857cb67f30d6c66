"""Each private name that foldwise relies on is still there, and still does its job."""

import pickle
import sys
from types import ModuleType

import numpy as np
import pytest
from reference import SKLEARN
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from foldwise._compat import private


def test_positional_arguments_can_be_deprecated():
    @private.deprecate_positional_args(version="9.9")
    def function(*, option):
        return option

    with pytest.warns(FutureWarning, match="9.9"):
        assert function(3) == 3


def test_joblib_sends_tasks_in_batches_that_pickle_as_a_plain_call():
    batch = private.JoblibBatch([(abs, (-1,), {})], ("sequential", 1))
    assert "__reduce__" in vars(private.JoblibBatch)
    assert len(batch.__reduce__()) == 2
    assert pickle.loads(pickle.dumps(batch))() == [1]


def test_a_module_runs_in_the_namespace_of_main(tmp_path, monkeypatch):
    (tmp_path / "named_job.py").write_text("seen = __name__")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "argv", ["-m"])
    monkeypatch.setitem(sys.modules, "__main__", main := ModuleType("__main__"))
    private.run_module_as_main("named_job")
    assert (main.seen, sys.argv) == ("__main__", [str(tmp_path / "named_job.py")])


def test_forget_fit_drops_the_fitted_range():
    scaler = MinMaxScaler().fit([[0.0], [1.0]])
    private.forget_fit(scaler)
    assert not hasattr(scaler, "n_samples_seen_")


def test_a_subclass_may_add_constraints():
    class NeverClips(MinMaxScaler):
        _parameter_constraints = MinMaxScaler._parameter_constraints | {"clip": [None]}

    private.check_added_parameters(NeverClips(clip=None), MinMaxScaler)
    with pytest.raises(ValueError, match="'clip' parameter"):
        private.check_added_parameters(NeverClips(clip=True), MinMaxScaler)


def test_enable_set_output_restores_the_method():
    class Unwrapped(MinMaxScaler, auto_wrap_output_keys=None):
        pass

    assert not hasattr(Unwrapped(), "set_output")
    private.enable_set_output(Unwrapped)
    assert hasattr(Unwrapped(), "set_output")


def test_wrap_output_follows_set_output():
    pd = pytest.importorskip("pandas")
    X = np.eye(2)
    scaler = MinMaxScaler().fit(X)
    assert private.wrap_output(scaler, X, X) is X
    scaler.set_output(transform="pandas")
    assert isinstance(private.wrap_output(scaler, X, X), pd.DataFrame)


def test_split_hooks_are_all_the_private_methods_of_the_splitters():
    from sklearn import model_selection as sk

    splitters = sk.KFold, sk.StratifiedKFold, sk.StratifiedGroupKFold, sk.ShuffleSplit
    methods = {name for cv in splitters for name in dir(cv) if callable(getattr(cv, name))}
    steps = {name for name in methods if name[0] == "_" and "__" not in name}
    routing = {name for name in steps if name.startswith(("_get_", "_build_request"))}
    assert steps - routing == set(private.SPLIT_HOOKS)


def test_shuffle_splitters_keep_their_default_test_size():
    from sklearn.model_selection import GroupShuffleSplit

    assert private.default_test_size(GroupShuffleSplit()) == 0.2


def test_swap_metric_changes_what_a_scorer_calls():
    from sklearn.dummy import DummyClassifier
    from sklearn.metrics import get_scorer

    scorer = private.swap_metric(get_scorer("accuracy"), {"accuracy_score": lambda *labels: 7})
    assert scorer(DummyClassifier().fit([[0]], [0]), [[0]], [0]) == 7
    assert get_scorer("accuracy")(DummyClassifier().fit([[0]], [0]), [[0]], [0]) == 1


def test_callbacks_are_noticed():
    callback = pytest.importorskip("sklearn.callback")
    assert not private.has_callbacks(scaler := StandardScaler())
    options = {"scoring" if SKLEARN == (1, 9) else "scoring_train": "accuracy"}
    assert private.has_callbacks(scaler.set_callbacks(callback.ScoringMonitor(**options)))
