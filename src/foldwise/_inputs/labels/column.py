"""A column of labels in any container, read block by block as numbers."""

from math import prod
from numbers import Number
from typing import Any

import numpy as np

from foldwise._inputs.arrays import (
    Array,
    as_array_with_gaps,
    at,
    clean,
    flat_rows,
    is_missing,
    missing_value,
    only_column,
)
from foldwise._inputs.labels import dictionaries
from foldwise._kernels import _scan
from foldwise._threads import reduce_chunks

GRAIN = 400_000

_NOT_A_TIME = np.iinfo(np.int64).min


class UnsupportedTarget(ValueError):
    """The input is a target of another `kind`, by scikit-learn's name for it, than labels."""

    kind = "unknown"


def unsupported(kind: str, detail: str) -> UnsupportedTarget:
    error = UnsupportedTarget(f"{kind} is not supported: {detail}")
    error.kind = kind
    return error


class Labels:
    """Numbers and dates are their own `keys`. Other labels have keys that index `words`.

    Words come in any order, and some may be unused. Numbers are not checked until they are read.
    """

    __slots__ = ("keys", "name", "shape", "size", "words")

    grain = GRAIN

    def __init__(self, name: str, keys: Array, words: Array | None = None) -> None:
        self.name, self.words = name, words
        self.shape: tuple[int, ...] = keys.shape
        self.size: int = keys.size
        self.keys = keys.reshape(-1) if keys.ndim != 1 and keys.flags.c_contiguous else keys

    def block(self, start: int, stop: int) -> Array:
        """The keys of these rows, in a form that the kernels read."""
        return _readable(flat_rows(self.keys, start, stop, self.keys.ndim))

    def sample(self, n_rows: int) -> Array:
        """About `n_rows` evenly spread keys. The last is among them, as labels may be sorted."""
        step = self.size // n_rows | 1
        rows = self.keys if self.keys.ndim == 1 else self.keys.flat
        return _readable(rows[::-step])

    def excusing(self, is_ignored: Array) -> "Labels":
        """These labels with a harmless one in each ignored row. Some row must not be ignored."""
        keys = self.keys.flatten()
        keys[is_ignored] = keys[is_ignored.argmin()]
        return Labels(self.name, keys.reshape(self.shape), self.words)

    def values(self) -> Array:
        """The labels themselves, in their own shape."""
        return (self.keys if self.words is None else self.words[self.keys]).reshape(self.shape)

    def bounds(self) -> tuple[int, int]:
        """The lowest and highest key. Raises ValueError unless every key is a whole number."""
        return reduce_chunks(self._chunk_bounds, _widest, self.size, GRAIN)

    def _chunk_bounds(self, start: int, stop: int) -> tuple[int, int]:
        keys = self.block(start, stop)
        low, high, bad_row = _scan.bounds(keys)
        if low == _NOT_A_TIME and self.keys.dtype.kind in "mM":
            bad_row = int(keys.argmin())
        if bad_row >= 0:
            raise self.refusal(self.keys.flat[start + bad_row], start + bad_row)
        return low, high

    def refusal(self, label: Any, index: int) -> ValueError:
        """The error for a label that is missing, infinite or fractional."""
        where = at(index, self.shape)
        if is_missing(label):
            return missing_value(self.name, index, self.shape)
        if label in (np.inf, -np.inf):
            return ValueError(f"Input {self.name} contains infinity or a value too large {where}.")
        return unsupported(
            "continuous" if prod(self.shape[1:]) == 1 else "continuous-multioutput",
            f"{self.name} holds {label} {where}, and a numeric label is a whole number of at "
            "most 64 bits. Were scores passed as labels?",
        )

    def refuse_words(self, is_bad: Array) -> None:
        """Raise for the first row that uses one of the marked words, if any does."""
        assert self.words is not None
        if is_bad.any() and len(rows := np.flatnonzero(is_bad[self.keys])):
            raise self.refusal(self.words[self.keys.flat[rows[0]]], int(rows[0]))


def as_labels(obj: Any, name: str, *, any_shape: bool = False) -> Labels:
    """Class labels: a vector or an (n, 1) column unless `any_shape`."""
    labels = read_column(obj, name, any_shape=any_shape)
    if labels.words is not None:
        check_words(labels)
    return labels


def read_column(obj: Any, name: str, *, any_shape: bool = False) -> Labels:
    """As `as_labels`, but the words may be anything that can be told apart."""
    if type(obj := only_column(obj)) is np.ndarray:
        array = obj
    elif encoded := dictionaries.from_dictionary(obj):
        return Labels(name, encoded[1], encoded[0])
    else:
        array = as_array_with_gaps(obj, name)
    if array.ndim != 1:
        array = _checked_shape(array, obj, name, any_shape)

    kind = array.dtype.kind
    if kind in "biufmM":
        return Labels(name, array)
    if kind in "US":
        distinct, keys = dictionaries.from_fixed_width(array.reshape(-1))
    elif kind in "OT":
        items, is_list = array.reshape(-1).astype(object, copy=False), isinstance(obj, list | tuple)
        distinct, keys = dictionaries.from_objects(items, name, spell_out_mixed=is_list)
    elif array.dtype.names and not array.dtype.hasobject:
        distinct, keys = np.unique(array, return_inverse=True)
    else:
        raise _wrong_dtype(name, array.dtype)
    return Labels(name, keys.reshape(array.shape), distinct)


def check_words(labels: Labels, *, allow_missing: bool = False) -> None:
    """Refuse words that are not class labels: bytes, fractions and missing values."""
    distinct = labels.words
    assert distinct is not None
    kind = distinct.dtype.kind
    if kind in "Ubiu" or not labels.size:
        return
    if kind == "S" or (kind == "O" and _uses_bytes(labels, distinct)):
        raise TypeError(
            f"Support for labels represented as bytes is not supported. Decode {labels.name}."
        )
    if kind == "c":
        raise _wrong_dtype(labels.name, distinct.dtype)
    missing = missing_words(distinct)
    fractional = np.array([_is_fractional(word) for word in distinct], bool)
    labels.refuse_words(fractional & ~missing if allow_missing else fractional | missing)


def missing_words(distinct: Array) -> Array:
    if distinct.dtype.kind == "O":
        return np.array([is_missing(word) for word in distinct], bool)
    return np.asarray(distinct != distinct)


def _uses_bytes(labels: Labels, distinct: Array) -> bool:
    is_bytes = np.array([isinstance(word, bytes) for word in distinct])
    return bool(is_bytes.any() and is_bytes[labels.keys].any())


def _is_fractional(word: Any) -> bool:
    if isinstance(word, float | np.floating):
        return not (-(2.0**63) <= word < 2.0**63 and word % 1 == 0)
    return isinstance(word, Number) and not isinstance(word, np.timedelta64) and word % 1 != 0  # type: ignore[operator]


def _checked_shape(array: Array, obj: Any, name: str, any_shape: bool) -> Array:
    if array.ndim == 0:
        raise ValueError(
            f"Expected array-like (array or non-string sequence) for {name}, got {obj!r}."
        )
    if any_shape:
        return array
    if array.ndim > 2 or prod(array.shape[1:]) != 1:
        raise ValueError(f"{name} should be a 1d array, got an array of shape {array.shape}.")
    return array[:, 0]


def _wrong_dtype(name: str, dtype: np.dtype[Any]) -> ValueError:
    cause = "Complex data not supported" if dtype.kind == "c" else "Unknown label type"
    return ValueError(f"{cause}: {name} has dtype {dtype}.")


def _readable(keys: Array) -> Array:
    code = keys.dtype.char
    if code in "mM":
        return clean(keys).view(np.int64)
    if code == "e":
        return clean(keys, np.float32)
    if code == "g":  # Through float64, large labels would merge and tiny fractions vanish.
        with np.errstate(invalid="ignore"):
            whole = keys.astype(np.int64)
        return whole if (whole == keys).all() else np.where(whole == keys, 0, np.nan)
    return clean(keys)


def _widest(left: tuple[int, int], right: tuple[int, int]) -> tuple[int, int]:
    return min(left[0], right[0]), max(left[1], right[1])
