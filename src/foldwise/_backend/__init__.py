"""Puts foldwise under scikit-learn, and takes it out again."""

from collections.abc import Callable
from threading import RLock
from typing import Self

TESTED_VERSIONS = ("1.9",)

_lock = RLock()
_holders: set["Patch"] = set()
_undo: list[Callable[[], object]] = []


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
    """Run scikit-learn's metrics, splitters and min-max scaling on foldwise, until `unpatch()`.

    It reaches every thread, code that was imported earlier, and joblib's workers. Calling it again
    changes nothing. In a `with` statement it lasts for the block, and blocks may nest or overlap.

    Raises
    ------
    RuntimeError
        If foldwise was not tested with this minor version of scikit-learn. Nothing is changed.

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
    """Give scikit-learn its own code back, however often `patch()` was called."""
    with _lock:
        _holders.clear()
        while _undo:
            _undo.pop()()


def _install() -> None:
    # These imports wait until now, so that `import foldwise` does without scikit-learn.
    import sklearn

    if ".".join(sklearn.__version__.split(".")[:2]) not in TESTED_VERSIONS:
        raise RuntimeError(
            f"foldwise.patch() was tested with scikit-learn {', '.join(TESTED_VERSIONS)}, but "
            f"{sklearn.__version__} is installed. Nothing was patched. Upgrade foldwise, install "
            "a tested scikit-learn, or import from foldwise.metrics and its siblings instead."
        )

    from foldwise._backend import swaps, workers

    try:
        _undo.extend(swaps.replace_all())
        _undo.append(workers.reach(patch))
    except BaseException:
        unpatch()
        raise
