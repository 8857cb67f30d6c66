"""The chunk-and-merge helper, and the promises that rest on it."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from operator import add

import joblib
import numpy as np
import pytest

import foldwise as fw
from foldwise._threads import for_chunks, reduce_chunks, thread_count

LABELS = np.arange(2_000_000) % 4


def count_large():
    return fw.confusion(LABELS, LABELS).counts.diagonal().tolist()


@pytest.mark.parametrize("size", [0, 19, 20, 1001])
def test_chunks_are_merged_in_order_and_ignore_the_thread_count(size):
    def chunks(n_threads):
        with fw.threads(n_threads):
            return reduce_chunks(lambda start, stop: [range(start, stop)], add, size, 10)

    assert chunks(1) == chunks(2) == chunks(7)
    assert [item for chunk in chunks(7) for item in chunk] == list(range(size))


def test_the_requested_threads_all_take_part():
    meeting = threading.Barrier(4, timeout=60)
    with fw.threads(4):
        arrivals = reduce_chunks(lambda *_: [meeting.wait()], add, 4, 1)
    assert sorted(arrivals) == [0, 1, 2, 3]


def test_one_thread_means_the_callers_own():
    with fw.threads(1):
        threads = reduce_chunks(lambda *_: {threading.current_thread()}, set.union, 64, 1)
    assert threads == {threading.current_thread()}


def test_settings_nest_and_are_checked():
    with fw.threads(5):
        with fw.threads(3):
            assert thread_count() == 3
        assert thread_count() == 5
    for bad, error in [(0, ValueError), (1.5, TypeError)]:
        with pytest.raises(error, match="n must be"), fw.threads(bad):
            pass


def test_omp_num_threads_sets_the_default():
    code = "from foldwise._threads import thread_count; raise SystemExit(thread_count())"
    environment = os.environ | {"OMP_NUM_THREADS": "5,2"}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 5


def test_ctrl_c_stops_a_long_call():
    done = []

    def work(start, stop):
        done.append(start)
        if start == 10:
            signal.raise_signal(signal.SIGINT)
        time.sleep(0.001)

    with fw.threads(3), pytest.raises(KeyboardInterrupt):
        for_chunks(work, 100_000, 1)
    n_done = len(done)
    time.sleep(0.02)
    assert len(done) == n_done < 10_000


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore:.*fork:RuntimeWarning")
def test_a_forked_child_gets_threads_of_its_own():
    def in_child():
        test_the_requested_threads_all_take_part()
        assert count_large() == [500_000] * 4

    in_child()
    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_joblib_workers():
    tasks = (joblib.delayed(fw.confusion)(LABELS, LABELS) for _ in range(3))
    assert joblib.Parallel(2)(tasks) == [fw.confusion(LABELS, LABELS)] * 3


def test_sixteen_concurrent_callers():
    table = np.random.default_rng(0).random((300_000, 8))

    def job(seed):
        with fw.threads(3):
            folds = fw.assign_folds(len(table), stratify=LABELS[: len(table)], random_state=seed)
            scaled = fw.column_range(table + seed).scale(table)
            return folds, fw.confusion(LABELS, LABELS + seed), scaled[::999].tolist()

    with ThreadPoolExecutor(16) as callers:
        assert list(callers.map(job, range(16))) == [job(seed) for seed in range(16)]


def test_a_helper_that_never_started_keeps_no_array_alive(monkeypatch):
    with ThreadPoolExecutor(1) as busy_pool, fw.threads(2):
        monkeypatch.setattr("foldwise._threads._pool", lambda: busy_pool)
        busy_pool.submit((release := threading.Event()).wait, 60)
        rows = np.zeros(8)
        alive = weakref.ref(rows)
        for_chunks(lambda start, stop, rows=rows: rows[start:stop], 8, 1)
        del rows
        was_kept = alive() is not None
        release.set()
    assert not was_kept
