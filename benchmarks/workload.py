"""What a row of the benchmark table is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec

import numpy as np
from numpy.testing import assert_allclose

from foldwise._threads import for_chunks

OURS, SCIKIT_LEARN, LIMIT = "foldwise", "scikit-learn", "memory limit"
GRAIN_BYTES = 1 << 23


def assert_close(answer, expected):
    if isinstance(expected, list | tuple):
        for part, expected_part in zip(answer, expected, strict=True):
            assert_close(part, expected_part)
    else:
        assert_allclose(answer, expected, rtol=1e-9, atol=1e-9)


@dataclass(frozen=True)
class Workload:
    """One job, done by several contenders on the arguments that `make` returns.

    Every answer is checked against the baseline's by `agree`, except the memory limit's.
    `target` is the speed-up over the baseline that foldwise aims for.
    """

    name: str
    target: float
    make: Callable[[], tuple]
    contenders: dict[str, Callable] = field(repr=False)
    baseline: str = SCIKIT_LEARN
    agree: Callable = assert_close


def peer(name, module, contender):
    """An entry for `Workload.contenders`, or none if the peer's module is not installed."""
    return {name: contender} if find_spec(module) else {}


def _words(array):
    flat = array.ravel(order="K").view(np.uint8)
    return flat[: len(flat) // 8 * 8].view(np.uint64)


def read_limit(*arrays):
    """Read every byte once, on all threads, and do next to nothing with it."""
    columns = [_words(array) for array in arrays]
    longest = max(map(len, columns))

    def read(start, stop):
        for words in columns:
            words[start * len(words) // longest : stop * len(words) // longest].max(initial=0)

    for_chunks(read, longest, GRAIN_BYTES // 8 // len(columns))


def copy_limit(*arrays):
    """Copy each array to a new one, on all threads."""
    for words in map(_words, arrays):
        copy = np.empty_like(words)

        def fill(start, stop, words=words, copy=copy):
            copy[start:stop] = words[start:stop]

        for_chunks(fill, len(words), GRAIN_BYTES // 8)
