"""Folds that train on the past and test what comes next."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foldwise._folds.clock import Time, as_time, read_ordered
from foldwise._folds.indices import Split, new_ids, rows_in
from foldwise._folds.shuffling import as_count
from foldwise._folds.texts import documented
from foldwise._folds.value import Splitter, checked_ids, spelled
from foldwise._inputs.arrays import Array, check_same_length, is_missing
from foldwise._inputs.labels.codes import code_dtype
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import tally
from foldwise._public import PublicName
from foldwise._threads import for_chunks
from foldwise._tuning.evaluate import TIME_PERIODS
from foldwise._tuning.folds import TIME_COMPARED_EDGES, TIME_GRAIN


def time_folds(
    times: ArrayLike, n_folds: int = 5, *, gap: float | timedelta | np.timedelta64 | None = None
) -> TimeFolds:
    """Folds that each train on everything up to a time, and test the stretch that follows.

    The rows are cut by time into `n_folds + 1` stretches of about equal size, of which the first is
    never tested. Rows with equal times stay together.

    Parameters
    ----------
    times : array-like
        Each row's time, in any order: numbers, durations, or dates with or without a zone. A
        missing one is refused.
    n_folds : int, default=5
        At least 2, and fewer than the distinct times.
    gap : number or duration, optional
        A training row is more than this much earlier than its fold's first test row. It is a
        number for numbers, and otherwise a duration such as `datetime.timedelta(days=7)`.

    Returns
    -------
    TimeFolds
        A splitter, with the earliest fold first.

    Examples
    --------
    >>> import foldwise as fw
    >>> for train, test in fw.time_folds([6, 1, 2, 3, 4, 5], 2, gap=1):
    ...     print(train, test)
    [1] [3 4]
    [1 2 3] [0 5]
    """
    n_folds = as_count(n_folds, "n_folds", 2)
    values, tick = read_ordered(times, "times")
    ordered = np.sort(values) if np.count_nonzero(values[1:] < values[:-1]) else values
    starts = _stretch_starts(ordered, n_folds + 1)
    stretches = trained_from = _edges_passed(values, ordered, starts)
    if gap is not None:
        width = _read_gap(gap, tick)
        ends = [_rows_before(ordered, start, width) for start in starts]
        if not ends[0]:
            raise ValueError(
                f"gap={gap!r} leaves the first fold no row to train on. Use a shorter gap or fewer "
                "folds."
            )
        trained_from = _edges_passed(values, ordered, ends)
    periods = _edges_passed(values, ordered, _period_starts(ordered, starts))
    return _adopt(TimeFolds, stretches, trained_from, n_folds, periods)


class TimeFolds(Splitter):
    """Folds in time order, kept as three small ids per row. `time_folds` makes one.

    Indexing and iteration give `(train, test)` arrays of sorted row numbers, built on demand. It
    serves as `cv=` in scikit-learn, wherever rows need not each be tested once.

    Parameters
    ----------
    stretches : array-like of int
        Each row's stretch of time, from 0 to `n_folds`. Fold `i` tests stretch `i + 1`.
    trained_from : array-like of int
        The first fold that trains on each row, or `n_folds` for none. It is at least its stretch.
    n_folds : int
        At least 2. Every fold must have a row to train on and one to test.
    periods : array-like of int, optional
        Each row's shorter run of time, from 0 to under the number of rows. The intervals of
        `evaluate` take these as independent. They change no fold, and so do not count in `==`.

    Examples
    --------
    >>> import foldwise as fw
    >>> folds = fw.time_folds([2021, 2019, 2020, 2019], 2)
    >>> folds
    TimeFolds([2, 0, 1, 0], trained_from=[2, 0, 1, 0], n_folds=2)
    >>> folds[0]
    (array([1, 3]), array([2]))
    """

    __slots__ = ("_periods", "_trained_from")
    _periods: Array | None
    _trained_from: Array

    def __new__(
        cls,
        stretches: ArrayLike,
        trained_from: ArrayLike,
        n_folds: int,
        periods: ArrayLike | None = None,
    ) -> TimeFolds:
        n_folds = as_count(n_folds, "n_folds", 2)
        ids = checked_ids(stretches, "stretches", n_folds + 1)
        firsts = checked_ids(trained_from, "trained_from", n_folds + 1)
        if len(firsts) != len(ids) or (firsts < ids).any():
            raise ValueError("trained_from must hold, for each row, its stretch or more.")
        if firsts.min() or not tally(Labels("stretches", ids), 0, n_folds + 1).all():
            raise ValueError("Every fold must have a row to train on and one to test.")
        if periods is not None:
            check_same_length(stretches=ids, periods=periods)
            periods = checked_ids(periods, "periods", len(ids))
            periods = periods.astype(code_dtype(int(periods.max()) + 1))
        return _adopt(cls, ids, firsts, n_folds, periods)

    def _fold(self, fold: int) -> Split:
        is_trained = (self._trained_from <= fold).view(np.uint8)
        return rows_in(is_trained, 1)[0], rows_in(self._ids, fold + 1)[0]

    @documented
    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Iterate over the folds, once the data is seen to have as many rows.

        Parameters
        ----------
        X, y, groups : array-like, optional
            Data, of which only the length matters. A group's past may be used to test its future.

        Returns
        -------
        $splits

        Examples
        --------
        >>> import foldwise as fw
        >>> next(fw.time_folds([30, 10, 20], 2).split([[0.5], [0.1], [0.7]]))
        (array([1]), array([2]))
        """
        self._check_rows(X, y, groups)
        return iter(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TimeFolds):
            return NotImplemented
        same_tests = np.array_equal(self._ids, other._ids)
        return same_tests and np.array_equal(self._trained_from, other._trained_from)

    def __hash__(self) -> int:
        return hash((self._ids.tobytes(), self._trained_from.tobytes()))

    def __reduce__(self) -> tuple[Any, ...]:
        kind = PublicName("foldwise:TimeFolds") if type(self) is TimeFolds else type(self)
        return kind, (self._ids, self._trained_from, self._n_folds, self._periods)

    def __repr__(self) -> str:
        return (
            f"TimeFolds({spelled(self._ids)}, trained_from={spelled(self._trained_from)}, "
            f"n_folds={self._n_folds})"
        )


def _adopt(
    cls: type[TimeFolds], stretches: Array, trained_from: Array, n_folds: int, periods: Array | None
) -> TimeFolds:
    stretches.flags.writeable = trained_from.flags.writeable = False
    folds = object.__new__(cls)
    folds._ids, folds._trained_from, folds._n_folds = stretches, trained_from, n_folds
    folds._periods = periods
    return folds


def _stretch_starts(ordered: Array, n_stretches: int) -> list[int]:
    """Where in the sorted times each stretch but the first begins."""
    edges = _tie_edges(ordered)
    if (n_times := len(edges) - 1) < n_stretches:
        raise ValueError(
            f"times has {n_times} distinct values, but n_folds={n_stretches - 1} needs "
            f"{n_stretches}: one to train on first, and one for each fold to test."
        )
    weights = _capped_totals(edges, n_stretches)
    cuts, placed, total = [0], 0, weights[-1]
    for n_left in range(n_stretches, 1, -1):
        aim = placed + (total - placed) / n_left
        after = bisect_left(weights, aim)
        nearest = after - (aim - weights[after - 1] < weights[after] - aim)
        cuts.append(min(max(nearest, cuts[-1] + 1), n_times - n_left + 1))
        placed = weights[cuts[-1]]
    return [edges[cut] for cut in cuts[1:]]


def _period_starts(ordered: Array, starts: list[int]) -> list[int]:
    """Where each period begins: the tested stretches are cut evenly, but never within a time."""
    n_each = -(-TIME_PERIODS // len(starts))
    places = [
        start + (stop - start) * part // n_each
        for start, stop in pairwise([*starts, len(ordered)])
        for part in range(n_each)
    ]
    return sorted(set(ordered.searchsorted(ordered.take(places)).tolist()))


def _tie_edges(ordered: Array) -> Sequence[int]:
    """Where each distinct time begins among the sorted times, and then where the last one ends."""
    is_new = ordered[1:] != ordered[:-1]
    if np.count_nonzero(is_new) == len(is_new):
        return range(len(ordered) + 1)
    # Unlike an array, its memoryview gives Python's integers, whose arithmetic is much quicker.
    return np.concatenate(([True], is_new, [True])).nonzero()[0].data


def _capped_totals(edges: Sequence[int], n_stretches: int) -> Sequence[int]:
    """The rows before each distinct time, where one too large for a stretch counts as just one.

    Otherwise a crowded time would claim several stretches, and starve its neighbours.
    """
    n_rows = edges[-1]
    if (n_rows - len(edges) + 2) * n_stretches <= n_rows:  # Even all ties together would fit.
        return edges
    lengths = np.diff(edges)
    longest = np.sort(lengths)[: -n_stretches - 1 : -1]
    cap = ((n_rows - longest.cumsum() + longest) / np.arange(n_stretches, 0, -1)).min()
    return np.append(0, np.minimum(lengths, int(np.ceil(cap))).cumsum()).data


def _edges_passed(values: Array, ordered: Array, places: list[int]) -> Array:
    """For each value, how many of the times at these ascending `places` are at or below it."""
    ids = new_ids(len(values), len(places) + 1)
    if ordered is values:  # The rows came in order of time.
        for n_passed, (start, stop) in enumerate(pairwise([0, *places, len(ids)])):
            ids[start:stop] = n_passed
        return ids
    edges = ordered.take(places)

    def count(start: int, stop: int) -> None:
        if len(edges) > TIME_COMPARED_EDGES:
            ids[start:stop] = edges.searchsorted(values[start:stop], "right")
        else:
            ids[start:stop] = (values[start:stop] >= edges[:, None]).sum(axis=0, dtype=np.uint8)

    for_chunks(count, len(values), TIME_GRAIN)
    return ids


def _read_gap(gap: Any, tick: Time | None) -> Any:
    """The gap in the times' own steps. Dates differ by whole steps, so a part of one is dropped."""
    time = None if is_missing(gap) else as_time(gap, "gap")
    width: Any = None
    if tick is None:
        if time is None and isinstance(gap, Real | Decimal):
            width = gap.item() if isinstance(gap, np.generic) else gap
    elif time and time.kind == ("months" if tick.kind == "months" else "duration"):
        width = time.amount // tick.amount
    if width is None:
        needed = "a number" if tick is None else "a duration of fixed length, such as timedelta(7)"
        raise TypeError(f"gap must be {needed} for these times, got {gap!r}.")
    if not width >= 0:
        raise ValueError(f"gap must be zero or more, got {gap!r}.")
    return width


def _rows_before(ordered: Array, start: int, gap: Any) -> int:
    """How many sorted times are more than `gap` before the one at `start`."""
    first = ordered.item(start)  # Python's integers neither overflow nor round.
    return bisect_left(range(start), True, key=lambda row: first - ordered.item(row) <= gap)
