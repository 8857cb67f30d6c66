"""Puts foldwise under scikit-learn, and takes it out again."""

import logging  # noqa: F401  # See `register_at_fork` below.
import os
from collections.abc import Callable
from threading import RLock
from typing import Self

_lock = RLock()
_holders: set["Patch"] = set()
_undo: list[Callable[[], object]] = []

# A fork waits for the lock. Otherwise a child could inherit half a patch, and a lock that is held
# by a thread which the child does not have. The first patch imports modules that need logging's
# lock, which a fork takes too. Handlers run in reverse order, so logging must register first.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class Patch:
    """One request for the patch, which leaving a `with` block withdraws."""

    def __enter__(self) -> Self:
        with _lock:
            if not _holders:
                _install()
            _holders.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        with _lock:
            _holders.discard(self)
            if not _holders:
                unpatch()

    def __repr__(self) -> str:
        return f"<foldwise patch, {'on' if _holders else 'off'}>"


def patch() -> Patch:
    """Run scikit-learn's metrics, splitters and scalers on foldwise, until `unpatch()`.

    It reaches every thread, code that was imported earlier, and joblib's workers. Calling it again
    changes nothing. In a `with` statement it lasts for the block, and blocks may nest or overlap.

    Returns
    -------
    context manager
        Leaving its `with` block withdraws this request for the patch.

    Raises
    ------
    RuntimeError
        Beside a scikit-learn other than 1.6 to 1.10. Nothing is changed.

    Examples
    --------
    >>> import foldwise as fw
    >>> from sklearn.preprocessing import minmax_scale
    >>> with fw.patch():
    ...     minmax_scale([1, 6]).tolist()
    [0.0, 1.0]
    """
    return Patch().__enter__()


def unpatch() -> None:
    """Give scikit-learn its own code back, however often `patch()` was called.

    Examples
    --------
    >>> import foldwise as fw
    >>> from sklearn.metrics import accuracy_score
    >>> _ = fw.patch()
    >>> accuracy_score([0, 1], [0, 0])  # on foldwise
    0.5
    >>> fw.unpatch()
    """
    with _lock:
        _holders.clear()
        while _undo:
            _undo.pop()()


def _install() -> None:
    # These imports wait until now, so that `import foldwise` does without scikit-learn.
    from foldwise._compat.versions import TESTED, installed_version

    if installed_version() not in TESTED:
        raise RuntimeError(
            f"foldwise.patch() was tested with scikit-learn {TESTED[0]} to {TESTED[-1]}, but "
            f"{installed_version()} is installed. Nothing was patched. Upgrade foldwise, install "
            "a tested scikit-learn, or import from foldwise.metrics and its siblings instead."
        )

    from foldwise._backend import swaps, workers

    try:
        _undo.extend(swaps.replace_all())
        _undo.append(workers.reach(patch))
    except BaseException:
        unpatch()
        raise
