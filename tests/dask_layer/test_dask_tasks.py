"""What holds for all four functions: when their tasks run, on how many threads, and where."""

import os
from pathlib import Path

import joblib
import numpy as np
import pytest
from chunking import da, dask, dd, fwd, parquet, pd, unknown
from numpy.testing import assert_array_equal
from sklearn.naive_bayes import GaussianNB

import foldwise as fw
from foldwise import _threads

distributed = pytest.importorskip("distributed")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(600, 3))
TRUTH, PRED = X.argmax(axis=1), (X + RNG.normal(size=X.shape)).argmax(axis=1)
TABLE = pd.DataFrame(X).add_prefix("x").assign(truth=TRUTH, pred=PRED)


def from_frame(frame):
    return frame[["x0", "x1", "x2"]], frame.truth, frame.pred


def everything(features, truth, pred):
    span = fwd.column_range(features)
    return [
        fwd.confusion(truth, pred),
        span,
        fwd.scale(features, span),
        fwd.fold_ids(truth, random_state=0),
        fwd.fold_ids(truth, stratify=True, random_state=0),
    ]


def assert_right(results):
    matrix, span, scaled, *ids = results
    assert matrix == fw.confusion(TRUTH, PRED)
    assert span == fw.column_range(X)
    assert_array_equal(scaled, span.scale(X))
    for found, whole in zip(
        ids, everything(*map(da.from_array, (X, TRUTH, PRED)))[3:], strict=True
    ):
        assert_array_equal(found, whole.compute(scheduler="synchronous"))


def test_nothing_is_computed_at_the_call(tmp_path):
    def refuse(*args, **kwargs):
        pytest.fail("Something was computed.")

    with dask.config.set(scheduler=refuse):
        results = [
            everything(*(unknown(array, 250) for array in (X, TRUTH, PRED))),
            everything(*from_frame(parquet(TABLE, tmp_path, 4))),
        ]
    for lazy in results:
        assert_right([each.compute() for each in lazy])


def test_results_computed_together_stay_apart():
    arrays = da.from_array(X, (70, 2)), da.from_array(TRUTH, 90), da.from_array(PRED, 110)
    other = fwd.confusion(*arrays[1:], ignore=0)
    # dask.compute groups its results by the kind of collection, so the Delayed ones come first.
    other, *results = dask.compute(other, *everything(*arrays), scheduler="threads")
    assert_right(results)
    assert other == fw.confusion(TRUTH, PRED, ignore=0)


def test_a_task_starts_no_threads(monkeypatch):
    asked = []
    pool = _threads._pool()
    monkeypatch.setattr(_threads, "_pool", lambda: asked.append(True) or pool)
    labels = np.arange(2_200_000, dtype=np.int32) % 3
    features = labels.reshape(-1, 1)
    frames = (dd.from_pandas(each, 1) for each in (pd.DataFrame(features), pd.Series(labels)))
    arrays = (da.from_array(each, -1, name=False) for each in (features, labels))
    with fw.threads(2):
        for lazy_features, lazy_labels in frames, arrays:
            for result in everything(lazy_features, lazy_labels, lazy_labels):
                result.compute()
        assert not asked
        fw.confusion(labels, labels)
    assert asked


def test_arrays_on_a_cluster(client):
    arrays = da.from_array(X, (70, 2)), da.from_array(TRUTH, 90), da.from_array(PRED, 110)
    assert_right([each.compute(scheduler=client) for each in everything(*arrays)])


def test_parquet_on_a_cluster(client, tmp_path):
    results = everything(*from_frame(parquet(TABLE, tmp_path, 7)))
    assert_right([each.compute(scheduler=client) for each in results])


def test_persisted_data_on_a_cluster(client):
    frame = client.persist(dd.from_pandas(TABLE, 5))
    assert_right([each.compute(scheduler=client) for each in everything(*from_frame(frame))])


def test_a_workers_error_reaches_the_caller(client):
    y = da.from_array(np.where(np.arange(600) == 407, 0.5, TRUTH), 200)
    for result in fwd.confusion(y, y), fwd.fold_ids(y, stratify=True):
        with pytest.raises(ValueError, match=r"holds 0.5 at row 7.*\n.*chunk at row 400"):
            result.compute(scheduler=client)


def test_evaluate_runs_on_joblibs_dask_backend(client):
    class ElsewhereOnly(GaussianNB):
        caller = os.getpid()

        def fit(self, X, y):
            assert os.getpid() != self.caller
            assert distributed.get_worker()
            return super().fit(X, y)

    with joblib.parallel_config(backend="dask", client=client):
        result = fw.evaluate(ElsewhereOnly(), X, TRUTH, random_state=0, n_jobs=2)
    expected = fw.evaluate(GaussianNB(), X, TRUTH, random_state=0)
    assert result.confusion == expected.confusion
    assert_array_equal(result.predictions, expected.predictions)


def test_a_lost_worker_changes_no_answer(client, tmp_path):
    def load(block, block_id=None):
        """The worker that first loads this chunk exits, and takes its results with it."""
        if block_id == (7,):
            try:
                Path(tmp_path, "lost").touch(exist_ok=False)
            except FileExistsError:
                return block
            os._exit(1)
        return block

    before = set(client.run(os.getpid).values())
    truth = da.from_array(TRUTH, 40).map_blocks(load, meta=TRUTH[:0])
    results = everything(da.from_array(X, 40), truth, da.from_array(PRED, 40))
    assert_right(dask.compute(*results, scheduler=client))
    client.wait_for_workers(2, timeout=60)
    assert len(before - set(client.run(os.getpid).values())) == 1
