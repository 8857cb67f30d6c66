"""The patch follows tasks into other processes, and does not stay there."""

import os

import numpy as np
import pytest
from joblib import Parallel, delayed
from sklearn.datasets import load_iris
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import MinMaxScaler

import foldwise as fw
from foldwise._backend.tally import Call, recording


def is_patched():
    return "foldwise" in f1_score.__code__.co_filename


def states(parallel):
    return set(parallel(delayed(is_patched)() for _ in range(8)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("backend", ["loky", "multiprocessing", "threading"])
def test_running_workers_are_reached_and_left(backend):
    with Parallel(2, backend=backend) as parallel:
        assert states(parallel) == {False}
        with fw.patch():
            assert states(parallel) == {True}
        assert states(parallel) == {False}


def test_calls_in_workers_are_counted():
    X, y = load_iris(return_X_y=True)
    expected = cross_val_score(GaussianNB(), X, y).tolist()
    with fw.patch(), recording() as calls:
        assert os.getpid() not in Parallel(2)(delayed(os.getpid)() for _ in range(2))
        assert cross_val_score(GaussianNB(), X, y, n_jobs=2).tolist() == expected
    assert calls[Call("accuracy_score", None, True)] == 5


def test_an_error_in_a_worker_arrives_as_it_is():
    with fw.patch(), pytest.raises(ValueError, match="inconsistent numbers of samples"):
        Parallel(2)(delayed(f1_score)([0, 1], [0]) for _ in range(2))


def test_one_line_patches_dask_workers():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 1}
    with distributed.LocalCluster(**local) as cluster, distributed.Client(cluster) as client:

        def worker_is_patched():
            from sklearn.metrics import f1_score

            return "foldwise" in f1_score.__code__.co_filename

        client.register_worker_callbacks(fw.patch)
        cluster.scale(2)  # The second worker joins after the call.
        client.wait_for_workers(2)
        assert list(client.run(worker_is_patched).values()) == [True, True]
        assert not is_patched()
        client.run(fw.unpatch)
        assert list(client.run(worker_is_patched).values()) == [False, False]


def test_a_bound_method_is_patched_in_a_worker():
    X = np.array([[1.0], [6.0]])
    with fw.patch():
        tasks = [delayed(MinMaxScaler().fit(X).transform)(X)] * 2
        assert [scaled.max() for scaled in Parallel(2)(tasks)] == [1, 1]
