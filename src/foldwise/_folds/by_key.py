"""Folds that depend on nothing but each row's key and the seed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias
from uuid import UUID

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foldwise._folds.clock import as_ticks, as_time
from foldwise._folds.indices import new_ids
from foldwise._folds.shuffling import as_count
from foldwise._inputs.arrays import (
    Array,
    as_array_with_gaps,
    block,
    is_missing,
    missing_value,
    row_count,
)
from foldwise._inputs.containers import columns_of, container, is_categorical, only_column
from foldwise._inputs.labels.dictionaries import from_dictionary
from foldwise._inputs.seeds import is_seed
from foldwise._kernels import _by_key
from foldwise._threads import for_chunks
from foldwise._tuning.folds import KEY_BLOCK, KEY_GRAIN

# A column's number of rows, and a function that gives the digests of rows `start` to `stop`.
_Column: TypeAlias = tuple[int, Callable[[int, int], Array]]

_MAX_FOLDS = 2**31 - 1
_MAX_EXPONENT = 10_000  # A Decimal's exponent becomes as many digits in its exact ratio.
_TIME_TAGS = {"instant": _by_key.INSTANT, "duration": _by_key.DURATION, "months": _by_key.MONTHS}


def fold_ids_by_key(keys: ArrayLike, n_folds: int = 5, *, random_state: int = 0) -> NDArray[Any]:
    """Each row's fold, worked out from the value of its key and the seed alone.

    Equal keys share a fold whatever their dtype or container, the other rows, the platform or the
    version of foldwise. So rows may be added, reordered or handled one at a time, and none changes
    its fold. The price is that folds are even only on average, and with few keys one may be empty.

    Parameters
    ----------
    keys : array-like or data frame
        One key for each row: a number, text, bytes, a date, a duration, a UUID or a tuple of
        those. Several columns are one tuple, in their order. A missing value is refused.
    n_folds : int, default=5
        At least 2.
    random_state : int, default=0
        The seed, from 0 to 2**32 - 1.

    Returns
    -------
    ndarray
        Ids from 0 to `n_folds - 1`: uint8 up to 256 folds, and int32 beyond.
        `Folds(ids, n_folds)` makes them a splitter.

    Notes
    -----
    All arithmetic is modulo 2**64. `mix` is the output function of SplitMix64, and `G` its step::

        G = 0x9E3779B97F4A7C15
        mix(z): z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
                z = (z ^ z >> 27) * 0x94D049BB133111EB
                return z ^ z >> 31
        chain(tag, words): h = mix(tag); for each word: h = mix(h ^ word); return h
        fold = (mix(mix(seed + G) + digest * G) >> 32) * n_folds >> 32

    Bytes become words by dropping trailing zero bytes, padding with zeros to a multiple of eight,
    and reading each eight as little-endian. A key's digest is the first of these that applies:

    - A whole number from -2**63 to 2**64 - 1, of any type: the number itself.
    - Text as UTF-8, bytes, or a UUID as its 16 bytes: `chain(1, words)`.
    - A number that a float64 holds exactly: `chain(2, [its IEEE 754 bits])`.
    - Any other number: `chain(3, words)` of the text "p/q", its lowest terms in lower-case
      hexadecimal, with any minus sign first.
    - A date: `chain(4, [attoseconds since 1970 in UTC])`. One without a zone is taken as UTC, and
      a day, month or other period as its start.
    - A duration: `chain(5, [attoseconds])` or, in calendar months or years, `chain(6, [months])`.
    - A tuple of one item: that item's digest. Any other: `chain(7, its items' digests)`.

    Examples
    --------
    >>> import foldwise as fw
    >>> fw.fold_ids_by_key(["ann", "bob", "cy", "ann"])
    array([1, 0, 3, 1], dtype=uint8)
    >>> fw.fold_ids_by_key([1, 1.0, True])
    array([3, 3, 3], dtype=uint8)
    """
    n_folds = as_count(n_folds, "n_folds", 2)
    if n_folds > _MAX_FOLDS:
        raise ValueError(f"n_folds must be at most {_MAX_FOLDS}, got {n_folds}.")
    if not isinstance(random_state, Integral):
        raise TypeError(
            f"random_state must be an integer, so that the folds repeat, got {random_state!r}."
        )
    if not is_seed(random_state):
        raise ValueError(f"random_state must be between 0 and 2**32 - 1, got {random_state}.")
    n_rows, digests = _read(keys)
    ids = new_ids(n_rows, n_folds)

    def choose_folds(start: int, stop: int) -> None:
        for low in range(start, stop, KEY_BLOCK):
            high = min(low + KEY_BLOCK, stop)
            _by_key.choose_folds(digests(low, high), random_state, n_folds, ids[low:high])

    for_chunks(choose_folds, n_rows, KEY_GRAIN)
    return ids


def _read(keys: Any) -> _Column:
    keys = only_column(keys, "keys")
    if isinstance(keys, list | tuple):  # NumPy would convert a mixture to one type.
        return _from_objects(keys)
    if (columns := columns_of(keys)) is not None:
        return _from_columns(columns)
    if is_categorical(keys) and (categorical := from_dictionary(keys)):
        return _from_dictionary(*categorical)
    column = container(keys, "keys")
    if (text := column.text()) is not None:
        return row_count(text, "keys"), partial(_digest_text, text)
    array = column.entries()  # Zoned dates come quickly this way, and otherwise as objects.
    if array is None or array.dtype.kind not in "mM":
        array = as_array_with_gaps(keys, "keys")
    if array.ndim not in (1, 2):
        raise ValueError(
            f"keys must be a column or several, got shape {array.shape}. For one row, pass [key]."
        )
    if array.ndim == 2 or array.dtype.names:
        return _from_columns(
            array.T if array.ndim == 2 else [array[n] for n in array.dtype.names or ()]
        )
    if array.dtype.kind in "biufmMSU" and array.dtype.char != "g":
        return len(array), partial(_digest_block, array)
    return _from_objects(array)


def _from_columns(columns: Sequence[Any] | Array) -> _Column:
    if not len(columns):
        raise ValueError("keys has no columns.")
    lengths, readers = zip(*map(_read, columns), strict=True)

    def digests(start: int, stop: int) -> Array:
        tuples = np.empty(stop - start, np.uint64)
        _by_key.digest_tuples([read(start, stop) for read in readers], tuples)
        return tuples

    return lengths[0], digests if len(readers) > 1 else readers[0]


def _from_dictionary(dictionary: Array, entries: Array) -> _Column:
    """Digest each category once, unless the rows are fewer or a category is missing."""
    if len(dictionary) > len(entries) or any(map(is_missing, dictionary)):
        return _read(dictionary[entries])
    lookup = _read(dictionary)[1](0, len(dictionary))
    return len(entries), lambda start, stop: lookup.take(entries[start:stop])


def _from_objects(keys: Sequence[Any] | Array) -> _Column:
    """Objects need the interpreter's lock, so one thread digests them all beforehand."""
    digests = np.empty(len(keys), np.uint64)
    if (row := _by_key.digest_objects(keys, _simplified, digests)) >= 0:
        raise missing_value("keys", row, digests.shape)
    return len(keys), lambda start, stop: digests[start:stop]


def _digest_text(text: Any, start: int, stop: int) -> Array:
    digests = np.empty(stop - start, np.uint64)
    _by_key.digest_text(text.slice(start, stop - start), digests)
    return digests


def _digest_block(keys: Array, start: int, stop: int) -> Array:
    kind = keys.dtype.kind
    if kind in "biu":
        return block(keys, start, stop, np.int64 if kind == "i" else np.uint64).view(np.uint64)
    digests, row = np.empty(stop - start, np.uint64), -1
    if kind in "mM":
        ticks, tick = as_ticks(block(keys, start, stop), "keys")
        row = _by_key.digest_ticks(_TIME_TAGS[tick.kind], ticks, tick.amount % 2**64, digests)
    elif kind == "f":
        row = _by_key.digest_floats(block(keys, start, stop, np.float64), digests)
    else:
        _by_key.digest_padded(block(keys, start, stop), digests)
    if row >= 0:
        raise missing_value("keys", start + row, keys.shape)
    return digests


def _simplified(key: Any) -> Any:
    """An int64, float, bytes or tuple with the digest of `key`, or None if it is missing."""
    if isinstance(key, UUID):
        return key.bytes
    if isinstance(key, np.ndarray) and not key.ndim:
        return None if np.ma.is_masked(key) else key[()]
    if isinstance(key, np.void):
        return tuple(key[name] for name in key.dtype.names) if key.dtype.names else key.tobytes()
    if isinstance(key, list | np.ndarray):
        return tuple(key)
    if isinstance(key, dict):  # The row of a struct column.
        return tuple(key.values())
    if isinstance(key, bytearray | memoryview):
        return bytes(key)
    if isinstance(key, Enum):
        return key.value
    if is_missing(key):
        return None
    if time := as_time(key, "keys"):
        one_tick, digest = np.ones(1, np.int64), np.empty(1, np.uint64)
        _by_key.digest_ticks(_TIME_TAGS[time.kind], one_tick, time.amount % 2**64, digest)
        return digest.view(np.int64).item()
    if isinstance(key, np.integer | np.bool):
        return int(key)
    if hasattr(key, "as_integer_ratio"):
        return _simplified_number(key)
    if hasattr(key, "__dlpack__"):  # A tensor, such as one id of a batch.
        return as_array_with_gaps(key, "keys")
    raise TypeError(
        f"keys holds a {type(key).__name__}, but a key is a real number, text, bytes, a date, a "
        "duration, a UUID or a tuple of those."
    )


def _simplified_number(number: Any) -> int | float:
    if isinstance(number, Decimal) and abs(number.adjusted()) > _MAX_EXPONENT:
        raise ValueError(f"keys holds {number:.3e}, whose exponent is beyond {_MAX_EXPONENT:,}.")
    if abs(number) == np.inf:
        return float(number)
    numerator, denominator = number.as_integer_ratio()
    if denominator == 1 and -(2**63) <= numerator < 2**64:
        return int(numerator if numerator < 2**63 else numerator - 2**64)
    with suppress(OverflowError):  # It is too large for a float.
        if (nearest := float(numerator / denominator)).as_integer_ratio() == (
            numerator,
            denominator,
        ):
            return nearest
    return _by_key.digest_bytes(_by_key.RATIO, f"{numerator:x}/{denominator:x}".encode())
