"""Dates and durations of any unit and library, as exact whole numbers of one unit."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from math import gcd
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from foldwise._inputs.arrays import (
    Array,
    as_array_with_gaps,
    exact_array,
    is_missing,
    missing_value,
    unboxed,
)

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
        return _counts(times), Time(kind, _ATTOSECONDS[unit] * multiple)
    if times.dtype.kind == "M":
        return as_ticks(times.astype("M8[D]"), name)
    return _counts(times), Time("months", _MONTHS[unit] * multiple)


def _counts(times: Array) -> Array:
    return times.view(np.int64) if times.dtype.isnative else times.astype(np.int64)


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


def read_ordered(obj: Any, name: str) -> tuple[Array, Time | None]:
    """A column of numbers or times as exact numbers and, for times, what one of them stands for."""
    values = as_array_with_gaps(obj, name)
    if not values.ndim or values.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be one column, got an array of shape {values.shape}.")
    values = values.reshape(-1)
    if values.dtype.kind in "fmMO":
        is_object = values.dtype.kind == "O"
        is_gap = np.fromiter(map(is_missing, values), bool) if is_object else values != values
        if np.count_nonzero(is_gap):
            raise missing_value(name, int(is_gap.argmax()), values.shape)
    if values.dtype.kind == "O":
        return _from_objects(values, name)
    if values.dtype.kind in "mM":
        return as_ticks(values, name)
    if values.dtype.kind not in "biuf":
        raise _not_ordered(name, f"dtype {values.dtype}")
    return values, None


def _from_objects(items: Array, name: str) -> tuple[Array, Time | None]:
    times = [time for item in items if (time := as_time(item, name))]
    if not times and all(isinstance(item, Real | Decimal | np.bool) for item in items):
        return unboxed(items), None
    if len(times) < len(items) or len({time.kind for time in times}) > 1:
        raise _not_ordered(name, " and ".join(sorted({type(item).__name__ for item in items})))
    if len({getattr(item, "tzinfo", None) is None for item in items}) > 1:
        raise ValueError(f"{name} mixes times with and without a zone, which have no order.")
    tick = gcd(*(time.amount for time in times)) or 1
    return exact_array([time.amount // tick for time in times]), Time(times[0].kind, tick)


def _not_ordered(name: str, found: str) -> TypeError:
    return TypeError(
        f"{name} must hold numbers, dates or durations, of one kind, but has {found}. Parse any "
        "text first."
    )
