"""Counts the patched calls that ran natively, and those that were handed back."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, NamedTuple

from foldwise._compat.delegate import reasons


class Call(NamedTuple):
    """How a call went. `reason` says why it was handed back, and is None if it ran natively."""

    name: str
    reason: str | None
    returned: bool


_tallies: dict[object, Counter[Call]] = {}
_lock = Lock()


def _renew_lock() -> None:
    global _lock
    _lock = Lock()


if hasattr(os, "register_at_fork"):  # A thread that the child lacks may have held the lock.
    os.register_at_fork(after_in_child=_renew_lock)


@contextmanager
def recording() -> Iterator[Counter[Call]]:
    """Count the patched calls of every thread and joblib worker during a `with` block."""
    key = object()
    _tallies[key] = Counter()
    try:
        yield _tallies[key]
    finally:
        del _tallies[key]


def is_recording() -> bool:
    return bool(_tallies)


def add(calls: dict[Call, int]) -> None:
    with _lock:
        for tally in list(_tallies.values()):
            tally.update(calls)


def observed(ours: Callable[..., Any], name: str) -> Callable[..., Any]:
    """`ours`, counted under `name` unless it is only a step of another patched call."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if not _tallies or reasons.get() is not None:
            return ours(*args, **kwargs)
        given: list[str] = []
        token, returned = reasons.set(given), False
        try:
            result = ours(*args, **kwargs)
            returned = True
            return result
        finally:
            reasons.reset(token)
            add({Call(name, given[0] if given else None, returned): 1})

    return call


def summary(calls: Counter[Call], left_alone: dict[str, str]) -> str:
    """The calls by name, and then what the count leaves out."""
    native: Counter[str] = Counter()
    handed_back: Counter[str] = Counter()
    for (name, reason, _), count in calls.items():
        if reason is None:
            native[name] += count
        else:
            handed_back[f"{name}: {reason}"] += count
    lines = []
    for title, counts in ("ran natively", native), ("handed back to scikit-learn", handed_back):
        lines.append(f"foldwise: {counts.total():,} {title}")
        lines += [f"{count:>10,}  {what}" for what, count in counts.most_common()]
    if left_alone:
        lines.append("foldwise: left to scikit-learn, and not counted")
        lines += [f"{'':>10}  {name}: {reason}" for name, reason in left_alone.items()]
    lines.append(
        "foldwise: only calls of the metrics, splitters and scalers that foldwise has are counted. "
        "Everything else, every model's fit included, ran as it does without foldwise."
    )
    return "\n".join(lines)
