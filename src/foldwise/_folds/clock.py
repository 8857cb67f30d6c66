"""Dates and durations of any unit and library, as exact whole numbers of one unit."""

from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array

TimeKind = Literal["instant", "duration", "months"]

_SECOND = 10**18
_ATTOSECONDS = {
    "W": 7 * 86_400 * _SECOND,
    "D": 86_400 * _SECOND,
    "h": 3_600 * _SECOND,
    "m": 60 * _SECOND,
    **{
        unit: _SECOND // 1000**i for i, unit in enumerate(["s", "ms", "us", "ns", "ps", "fs", "as"])
    },
}
_MONTHS = {"Y": 12, "M": 1}
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


class Time(NamedTuple):
    """An instant in attoseconds since 1970 in UTC, a duration in attoseconds, or some months."""

    kind: TimeKind
    amount: int


def as_ticks(times: Array, name: str) -> tuple[Array, Time]:
    """NumPy's dates or durations as int64 counts, and the time that one count stands for."""
    unit, multiple = np.datetime_data(times.dtype)
    if unit == "generic":
        raise TypeError(f"{name} has dtype {times.dtype}, which lacks a unit such as [s] or [D].")
    if unit not in _MONTHS:
        kind: TimeKind = "instant" if times.dtype.kind == "M" else "duration"
        return times.astype(np.int64), Time(kind, _ATTOSECONDS[unit] * multiple)
    if times.dtype.kind == "M":
        return as_ticks(times.astype("M8[D]"), name)
    return times.astype(np.int64), Time("months", _MONTHS[unit] * multiple)


def as_time(item: Any, name: str) -> Time | None:
    """One date or duration, or None for anything else. A date without a zone is taken as UTC."""
    item = getattr(item, "start_time", item)  # A period stands for its start, as in NumPy.
    if isinstance(item, date | timedelta) and hasattr(item, "to_numpy"):
        item = item.to_numpy()  # Such a subclass can be finer than a microsecond.
    if isinstance(item, np.datetime64 | np.timedelta64):
        ticks, tick = as_ticks(np.asarray(item), name)
        return Time(tick.kind, int(ticks) * tick.amount)
    if isinstance(item, timedelta):
        return Time("duration", item // _MICROSECOND * _ATTOSECONDS["us"])
    if isinstance(item, datetime):
        epoch = _EPOCH if item.utcoffset() is None else _EPOCH.replace(tzinfo=UTC)
        return Time("instant", (item - epoch) // _MICROSECOND * _ATTOSECONDS["us"])
    if isinstance(item, date):
        return Time("instant", (item - _EPOCH.date()).days * _ATTOSECONDS["D"])
    return None
