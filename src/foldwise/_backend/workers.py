"""Sends the patch along with each batch of tasks that joblib pickles for another process.

A worker is patched only while it reads or runs such a batch. So it does not matter when the worker
was started, and `unpatch()` leaves nothing behind in it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from foldwise._backend import tally
from foldwise._compat.private import JoblibBatch

Patcher = Callable[[], AbstractContextManager[object]]


def reach(patch: Patcher) -> Callable[[], object]:
    """Make batches run under `patch` once they are unpickled, and return what undoes that."""
    plain_reduce = JoblibBatch.__reduce__

    def reduce(batch: Any) -> tuple[Any, ...]:
        build, arguments = plain_reduce(batch)
        return _revive, (_OnArrival(patch), patch, tally.is_recording(), build, arguments)

    JoblibBatch.__reduce__ = reduce
    return partial(setattr, JoblibBatch, "__reduce__", plain_reduce)


class _OnArrival:
    """Patches while the tasks after it are unpickled, which is when their methods are bound."""

    def __init__(self, patch: Patcher) -> None:
        self._patch = patch

    def __reduce__(self) -> tuple[Any, ...]:
        return self._patch, ()


def _revive(
    arrival: AbstractContextManager[object],
    patch: Patcher,
    is_counted: bool,
    build: Any,
    arguments: tuple[Any, ...],
) -> Any:
    with arrival:
        return partial(_run, patch, is_counted, build(*arguments))


def _run(patch: Patcher, is_counted: bool, batch: Callable[[], list[Any]]) -> list[Any]:
    with patch():
        if not is_counted:
            return batch()
        with tally.recording() as calls:
            return _CountedResults(batch(), calls)


class _CountedResults(list[Any]):
    """A batch's results. Unpickling gives a plain list, and adds the worker's calls to ours."""

    def __init__(self, results: list[Any], calls: dict[tally.Call, int]) -> None:
        super().__init__(results)
        self._calls = calls

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, (list(self), self._calls)


def _receive(results: list[Any], calls: dict[tally.Call, int]) -> list[Any]:
    tally.add(calls)
    return results
