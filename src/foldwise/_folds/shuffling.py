"""NumPy's shuffles, with one thread drawing swaps while another applies those drawn before."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from operator import index
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from foldwise._folds.texts import documented
from foldwise._inputs.arrays import Array
from foldwise._inputs.seeds import Seed, as_draws
from foldwise._kernels import _shuffling
from foldwise._threads import for_chunks
from foldwise._tuning.folds import COPY_GRAIN, DRAW_BLOCK, NARROW_PERMUTATION_ROWS, SHUFFLE_GRAIN

MAX_ROWS = 2**32 - 1


@documented
def permutation(n: int, random_state: Seed = None) -> NDArray[np.int64]:
    """The numbers 0 to `n - 1` in random order.

    An integer seed gives the order of `np.random.RandomState(seed).permutation(n)`. A RandomState
    or Generator gives that of its own `permutation`, and ends in the same state.

    Parameters
    ----------
    n : int
        How many numbers, below 2**32.
    $random_state

    Returns
    -------
    ndarray of int64
        The shuffled numbers.

    Examples
    --------
    >>> import foldwise as fw
    >>> fw.permutation(5, random_state=0)
    array([2, 0, 1, 3, 4])
    """
    return shuffled_indices(as_count(n, "n", 0), as_draws(random_state))


def as_count(value: Any, name: str, least: int) -> int:
    try:
        count = index(value)
    except TypeError:
        got = type(value).__name__
        raise TypeError(f"{name} must be a whole number, got a {got}.") from None
    if count < least:
        raise ValueError(f"{name} must be at least {least}, got {count}.")
    return count


def check_row_limit(n_rows: int) -> None:
    if n_rows > MAX_ROWS:
        raise ValueError(f"At most {MAX_ROWS:,} rows can be split, got {n_rows:,}.")


def shuffled_rows(n_rows: int, draws: _shuffling.Draws) -> Array:
    """A permutation as uint32, of which the caches hold twice as much as of int64."""
    check_row_limit(n_rows)
    rows = np.arange(n_rows, dtype=np.uint32)
    shuffle(rows, draws)
    return rows


def shuffled_indices(n_rows: int, draws: _shuffling.Draws) -> NDArray[np.int64]:
    if n_rows > NARROW_PERMUTATION_ROWS:
        return as_indices(shuffled_rows(n_rows, draws))
    return draws.permutation(n_rows)


def as_indices(rows: Array) -> NDArray[np.int64]:
    return copied(rows, np.int64)


def copied(rows: Array, dtype: DTypeLike) -> Array:
    """A C-ordered copy, made on threads if it is large."""
    if rows.size < 2 * COPY_GRAIN:
        return rows.astype(dtype, order="C")
    out, grain = np.empty(rows.shape, dtype), 1 + COPY_GRAIN // rows[:1].size
    for_chunks(lambda start, stop: np.copyto(out[start:stop], rows[start:stop]), len(rows), grain)
    return out


def shuffle(items: Array, draws: _shuffling.Draws, lengths: Array | None = None) -> None:
    """Shuffle `items` in place or, given their `lengths`, each run of them in turn."""
    if len(items) < SHUFFLE_GRAIN * (2 if lengths is None else max(len(lengths), 2)):
        draws.shuffle(items, lengths)
        return
    runs = [items] if lengths is None else np.split(items, lengths.cumsum()[:-1])
    steps = [(run, low, high) for run in runs for low, high in _spans(1, len(run))]
    remaining = iter(steps)
    drawn: deque[tuple[Array, int, Array]] = deque()  # It keeps the swaps in the draws' order.
    drawing, swapping = Lock(), Lock()

    def take_step(start: int, stop: int) -> None:
        for _ in range(start, stop):
            with drawing:
                run, low, high = next(remaining)
                targets = np.empty(high - low, np.uint32)
                draws.draw(low, targets)
                drawn.append((run, low, targets))
            with swapping:
                _shuffling.swap(*drawn.popleft())

    for_chunks(take_step, len(steps), 1)


def unshuffle(ids: Array, n_alike: int, draws: _shuffling.Draws) -> None:
    """Turn ids by position in a permutation into ids by row, without building the permutation.

    The first `n_alike` ids are equal, so swaps among them are drawn but need not be undone.
    """
    targets = np.empty(len(ids), np.uint32)
    for low, high in _spans(1, len(ids), DRAW_BLOCK):
        draws.draw(low, targets[low:high])
    _shuffling.unswap(ids, n_alike, targets[n_alike:])


def _spans(start: int, stop: int, size: int = SHUFFLE_GRAIN) -> Iterator[tuple[int, int]]:
    """Pieces of `range(start, stop)`, from the last to the first."""
    for high in range(stop, start, -size):
        yield max(high - size, start), high
