"""The patch goes underneath what other libraries put on scikit-learn's names, and leaves it be."""

import functools
import os
import subprocess
import sys
from unittest import mock

import pytest
import sklearn.metrics
from sklearn.model_selection import KFold
from sklearn.preprocessing import MinMaxScaler

import foldwise as fw
from foldwise._backend import swaps
from foldwise._backend.tally import Call, recording


def logged(function, log):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        log.append(function.__name__)
        return function(*args, **kwargs)

    return wrapper


def opaque(function, log):
    return lambda *args, **kwargs: log.append(function.__name__) or function(*args, **kwargs)


WRAPPERS = {
    "wraps": logged,
    "closure": opaque,
    "partial": lambda function, log: functools.partial(logged(function, log), pos_label=1),
    "mock": lambda function, log: mock.Mock(wraps=logged(function, log)),
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapped_metric_runs_natively_under_its_wrapper(monkeypatch, wrap):
    log = []
    monkeypatch.setattr(sklearn.metrics, "f1_score", wrap(sklearn.metrics.f1_score, log))
    with fw.patch(), recording() as calls:
        assert sklearn.metrics.f1_score([0, 1, 1, 1], [0, 1, 1, 0]) == 0.8
        with pytest.raises(ValueError, match="'average' parameter"):
            sklearn.metrics.f1_score([0], [0], average="mean")
    assert log == ["f1_score"] * 2
    assert calls[Call("f1_score", None, True)] == 1


def test_a_wrapped_method_runs_natively_under_its_wrapper(monkeypatch):
    log = []
    monkeypatch.setattr(MinMaxScaler, "fit", logged(MinMaxScaler.fit, log))
    with fw.patch():
        assert MinMaxScaler().fit([[1], [6]]).transform([[6]]).item() == 1
    assert log == ["fit"]


@pytest.mark.parametrize("wrap", [logged, opaque])
def test_a_method_that_cannot_be_reached_is_left_alone(monkeypatch, wrap):
    log = []
    monkeypatch.setattr(KFold, "split", wrap(KFold.split, log), raising=False)
    with fw.patch():
        assert len(list(KFold(2).split(range(4)))) == 2
        assert "KFold.split" in swaps.left_alone
    assert log == ["split"]


@pytest.mark.parametrize("wrap", [logged, opaque])
def test_a_wrapper_added_under_the_patch_outlives_it(monkeypatch, wrap):
    log = []
    with fw.patch():
        monkeypatch.setattr(MinMaxScaler, "partial_fit", wrap(MinMaxScaler.partial_fit, log))
        with pytest.raises(ValueError, match="'clip' parameter"):
            MinMaxScaler(clip="yes").partial_fit([[1]])
    with recording() as calls:
        MinMaxScaler().partial_fit([[1]])
    assert log == ["partial_fit"] * 2
    assert not calls


FORKING = """
import os, signal, threading, time
import foldwise as fw
from sklearn.preprocessing import minmax_scale

def toggle():
    while True:
        with fw.patch():
            pass

threading.Thread(target=toggle, daemon=True).start()
for _ in range(10):
    time.sleep(0.01)
    if not (child := os.fork()):
        signal.alarm(60)
        fw.patch()
        os._exit(int(minmax_scale([1, 6])[1] != 1))
    if os.waitpid(child, 0)[1]:
        os._exit(1)
os._exit(0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_while_another_thread_patches_can_patch():
    subprocess.run([sys.executable, "-c", FORKING], check=True, timeout=100)
