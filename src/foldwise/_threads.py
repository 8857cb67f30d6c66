"""The one place where work is cut into chunks, shared among threads and merged."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Integral
from threading import Lock
from typing import Any, Generic, TypeVar
from weakref import ref

from joblib import cpu_count

T = TypeVar("T")

_MAX_HELPERS = 255
_requested: ContextVar[int | None] = ContextVar("foldwise_threads", default=None)


@contextmanager
def threads(n: int) -> Iterator[None]:
    """Run the foldwise calls inside a `with` block on at most `n` threads.

    The setting belongs to the calling thread. Without it, calls use `OMP_NUM_THREADS` threads, or
    else every core that the process may use. Results do not depend on it.

    Parameters
    ----------
    n : int
        The most threads that one call may use, at least 1.

    Returns
    -------
    context manager
        It restores the earlier setting when the block ends.

    Examples
    --------
    >>> import foldwise as fw
    >>> with fw.threads(1):
    ...     fw.confusion([0, 1, 1, 1], [0, 1, 1, 0]).accuracy()
    0.75
    """
    if not isinstance(n, Integral):
        raise TypeError(f"n must be a whole number of threads, got {n!r}.")
    if n < 1:
        raise ValueError(f"n must be at least 1 thread, got {n}.")
    token = _requested.set(int(n))
    try:
        yield
    finally:
        _requested.reset(token)


def thread_count() -> int:
    """How many threads a call made here may use."""
    return _requested.get() or _default_thread_count()


def reduce_chunks(
    work: Callable[[int, int], T], merge: Callable[[T, T], T], size: int, grain: int
) -> T:
    """Merge `work(start, stop)` over chunks of `range(size)`, from left to right.

    `grain` is the fewest items that repay a thread, about 200 microseconds of work. Chunks hold
    one to two grains whatever the thread count, so float sums always give the same bits. If
    chunks fail, the leftmost one's exception is raised, once no thread is at work any more.
    """
    if size < 2 * grain:
        return work(0, size)
    job = _Job(work, merge, size, grain)
    # The pool holds on to a task after it is cancelled or done, and must not keep our arrays alive.
    weak_job = ref(job)
    helpers = []
    try:
        for _ in range(min(thread_count(), job.n_chunks) - 1):
            try:
                helpers.append(_pool().submit(_help_with, weak_job))
            except RuntimeError:  # The interpreter is exiting, or no thread can be started.
                break
        job.run()
    finally:
        job.stopped = True
        for helper in helpers:
            # Waiting for a helper that is queued behind other callers' work could deadlock.
            if not helper.cancel():
                helper.result()
    return job.result()


def for_chunks(work: Callable[[int, int], object], size: int, grain: int) -> None:
    """As `reduce_chunks`, for work that writes its results in place."""
    reduce_chunks(work, lambda left, right: None, size, grain)


class _Job(Generic[T]):
    """Chunks that threads claim one at a time. Ctrl-C is noticed between two of them."""

    def __init__(
        self, work: Callable[[int, int], T], merge: Callable[[T, T], T], size: int, grain: int
    ) -> None:
        # A power of two shares out evenly on most machines.
        self.n_chunks = 1 << (int(size // grain).bit_length() - 1)
        self.stopped = False
        self._work, self._merge, self._size = work, merge, size
        self._unclaimed = iter(range(self.n_chunks))
        self._finished: dict[int, T] = {}
        self._failed: dict[int, Exception] = {}
        self._n_merged = 0
        self._merging = Lock()

    def run(self) -> None:
        while not self.stopped and (chunk := next(self._unclaimed, None)) is not None:
            start, stop = (self._size * edge // self.n_chunks for edge in (chunk, chunk + 1))
            try:
                self._finished[chunk] = self._work(start, stop)
                self._merge_finished()
            except Exception as error:
                self._failed[chunk] = error
                self.stopped = True

    def result(self) -> T:
        if self._failed:
            raise self._failed.pop(min(self._failed))
        return self._total

    def _merge_finished(self) -> None:
        with self._merging:
            while self._n_merged in self._finished:
                part = self._finished.pop(self._n_merged)
                self._total: T = self._merge(self._total, part) if self._n_merged else part
                self._n_merged += 1


def _help_with(weak_job: ref[_Job[Any]]) -> None:
    if job := weak_job():
        job.run()


@cache
def _default_thread_count() -> int:
    # joblib sets the variable in its workers. OpenMP allows a list, outermost level first.
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(outermost) if outermost.isdecimal() and int(outermost) else int(cpu_count())


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MAX_HELPERS, thread_name_prefix="foldwise")


if hasattr(os, "register_at_fork"):  # A child inherits the pool, but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=_default_thread_count.cache_clear)
