"""A column of labels in any container, read block by block as numbers."""

from collections.abc import Callable
from functools import cached_property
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
)
from foldwise._inputs.containers import only_column
from foldwise._inputs.labels import dictionaries
from foldwise._inputs.labels.codes import code_dtype
from foldwise._kernels import _encoding
from foldwise._threads import for_chunks, reduce_chunks
from foldwise._tuning.labels import LABEL_GRAIN

_NOT_A_TIME = np.iinfo(np.int64).min
_KERNEL_DTYPES = frozenset(map(np.dtype, "?bBhHiIqQfd"))

# Writes the entries of the rows from `start` to `stop` into the array that it is given.
Fill = Callable[[int, int, Array], None]


class UnsupportedTarget(ValueError):
    """The input is a target of another `kind`, by scikit-learn's name for it, than labels."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind, self.detail = kind, detail

    def __str__(self) -> str:
        return f"{self.kind} is not supported: {self.detail}"

    def with_remedy_for_scores(self, remedy: str) -> "UnsupportedTarget":
        """This error, which also offers `remedy` if the target holds fractions."""
        holds_fractions = self.kind in ("continuous", "continuous-multioutput")
        return UnsupportedTarget(self.kind, f"{self.detail} {remedy}") if holds_fractions else self


class Labels:
    """A column of labels of any shape, whose rows are numbered in C order.

    Without a `dictionary`, the entries are the labels: numbers or dates, which are not checked
    until they are read. With one, a row's label is `dictionary[entry - base]`. A dictionary may
    come in any order and hold unused values, until `encoding` replaces it by the sorted classes.
    It `is_exact` if each of its values is known to be a class: one that occurs, or that a class
    axis names.
    """

    base = 0
    grain = LABEL_GRAIN  # The fewest rows that repay a thread.
    counts: Array  # The rows of each class. Only `encode` provides them.
    _fill: Fill | None = None
    _bounds: tuple[int, int] | None = None

    def __init__(
        self, name: str, entries: Array, dictionary: Array | None = None, is_exact: bool = False
    ) -> None:
        self.name, self.dictionary, self.is_exact = name, dictionary, is_exact
        self.shape: tuple[int, ...] = entries.shape
        self.size: int = entries.size
        is_viewable = entries.ndim != 1 and entries.flags.c_contiguous
        self.entries = entries.reshape(-1) if is_viewable else entries

    @classmethod
    def computed(
        cls,
        name: str,
        shape: tuple[int, ...],
        dictionary: Array,
        fill: Fill,
        grain: int,
        is_exact: bool,
    ) -> "Labels":
        """A column whose entries are worked out block by block, and stored only on request."""
        labels = cls.__new__(cls)
        labels.name, labels.dictionary, labels._fill, labels.grain = name, dictionary, fill, grain
        labels.shape, labels.size, labels.is_exact = shape, prod(shape), is_exact
        return labels

    @classmethod
    def encoded(cls, name: str, classes: Array, codes: Array, counts: Array) -> "Labels":
        """A column as `encode` returns it."""
        labels = cls(name, codes, classes, is_exact=True)
        labels.counts = counts
        return labels

    @cached_property
    def entries(self) -> Array:
        """Every row's entry. This runs only for a computed column, since `__init__` sets them."""
        return self.store()

    def store(self) -> Array:
        """Work out all the entries of a computed column, on threads, and keep them."""
        if fill := self._fill:
            entries = np.empty(self.size, code_dtype(len(self.classes)))
            if self.size:
                for_chunks(lambda a, b: fill(a, b, entries[a:b]), self.size, self.grain)
            self.entries, self._fill, self.grain = entries, None, LABEL_GRAIN
        return self.entries

    @property
    def is_computed(self) -> bool:
        return self._fill is not None

    @property
    def classes(self) -> Array:
        """The dictionary of a column that `encoding` has numbered."""
        assert self.dictionary is not None
        return self.dictionary

    @property
    def codes(self) -> Array:
        """Each row's position in the dictionary, as a vector."""
        entries = self.entries
        if self.base or entries.dtype.kind not in "iu":
            entries = (entries.astype(np.int64) - self.base).astype(code_dtype(len(self.classes)))
        return entries if entries.ndim == 1 else entries.reshape(-1)

    def values(self) -> Array:
        """The labels themselves, in their own shape."""
        labels = self.entries if self.dictionary is None else self.dictionary[self.codes]
        return labels.reshape(self.shape)

    def block(self, start: int, stop: int) -> Array:
        """The entries of these rows, in a form that the kernels read."""
        if (fill := self._fill) is None:
            entries, flags = self.entries, self.entries.flags
            # Entries in C order are always a vector, since `__init__` flattens them.
            if flags.c_contiguous and flags.aligned and entries.dtype in _KERNEL_DTYPES:
                return entries[start:stop]
            return _readable(flat_rows(entries, start, stop, entries.ndim))
        entries = np.empty(stop - start, code_dtype(len(self.classes)))
        fill(start, stop, entries)
        return entries

    def sample(self, n_rows: int) -> Array:
        """About `n_rows` evenly spread entries. The last is among them, as labels may be sorted."""
        step = self.size // n_rows | 1
        rows = self.entries if self.entries.ndim == 1 else self.entries.flat
        return _readable(rows[::-step])

    def rows_of(self, code: int) -> Array:
        """A vector that says whether each row belongs to the class with this code."""
        mask = np.empty(self.size, bool)

        def compare(start: int, stop: int) -> None:
            entries = self.block(start, stop)
            np.equal(entries, entries.dtype.type(self.base + code), out=mask[start:stop])

        for_chunks(compare, self.size, self.grain)
        return mask

    def with_dictionary(self, dictionary: Array, base: int, is_exact: bool = False) -> "Labels":
        """The same entries, read as positions in `dictionary` that count from `base`."""
        if self._fill is None:
            labels = Labels(self.name, self.entries, dictionary, is_exact)
        else:
            labels = self.computed(
                self.name, self.shape, dictionary, self._fill, self.grain, is_exact
            )
        labels.shape, labels.base = self.shape, base
        return labels

    def with_rows_replaced(self, is_ignored: Array) -> "Labels":
        """These labels with another row's in each ignored row. Some row must not be ignored."""
        entries = (self.entries if self.dictionary is None else self.codes).flatten()
        entries[is_ignored] = entries[is_ignored.argmin()]
        return Labels(self.name, entries.reshape(self.shape), self.dictionary)

    def spread(self, shape: tuple[int, ...]) -> "Labels":
        """An encoded column's labels, each repeated over one item of the first axis of `shape`."""
        codes, length = self.codes, prod(shape[1:])

        def fill(start: int, stop: int, out: Array) -> None:
            # The block holds the end of one item, some whole items, and the start of another.
            first, last = -(-start // length), stop // length
            head, tail = first * length - start, max(last * length - start, 0)
            out[tail:] = codes[(stop - 1) // length]
            out[:head] = codes[start // length]
            out[head:tail].reshape(-1, length)[:] = codes[first:last, np.newaxis]

        return Labels.computed(self.name, shape, self.classes, fill, self.grain, self.is_exact)

    def bounds(self) -> tuple[int, int]:
        """The lowest and highest entry. Raises ValueError unless every entry is a whole number."""
        if self._bounds is None:
            self._bounds = reduce_chunks(self._chunk_bounds, _widest, self.size, self.grain)
        return self._bounds

    def _chunk_bounds(self, start: int, stop: int) -> tuple[int, int]:
        entries = self.block(start, stop)
        low, high, bad_row = _encoding.bounds(entries)
        if low == _NOT_A_TIME and self.entries.dtype.kind in "mM":
            bad_row = int(entries.argmin())
        if bad_row >= 0:
            raise self._refusal(self.entries.flat[start + bad_row], start + bad_row)
        return low, high

    def refuse_values(self, is_bad: Array) -> None:
        """Raise for the first row that uses a marked value of the dictionary, if any does."""
        if is_bad.any() and len(rows := np.flatnonzero(is_bad[self.codes])):
            raise self._refusal(self.classes[self.codes[rows[0]]], int(rows[0]))

    def _refusal(self, label: Any, index: int) -> ValueError:
        """The error for a label that is missing, infinite or fractional."""
        where = at(index, self.shape)
        if is_missing(label):
            return missing_value(self.name, index, self.shape)
        if label in (np.inf, -np.inf):
            return ValueError(f"Input {self.name} contains infinity or a value too large {where}.")
        return UnsupportedTarget(
            "continuous" if prod(self.shape[1:]) == 1 else "continuous-multioutput",
            f"{self.name} holds {label} {where}, and a numeric label is a whole number of at "
            "most 64 bits. Were scores passed as labels?",
        )


def as_labels(obj: Any, name: str, *, any_shape: bool = False) -> Labels:
    """Class labels: a vector or an (n, 1) column unless `any_shape`."""
    labels = read_column(obj, name, any_shape=any_shape)
    check_dictionary(labels)
    return labels


def read_column(obj: Any, name: str, *, any_shape: bool = False) -> Labels:
    """As `as_labels`, but the dictionary may hold anything that can be told apart."""
    if type(obj) is np.ndarray or type(obj := only_column(obj, name)) is np.ndarray:
        array = obj
    elif found := dictionaries.from_dictionary(obj):
        return Labels(name, found[1], found[0])
    else:
        array = as_array_with_gaps(obj, name)
    if array.ndim != 1:
        array = _checked_shape(array, obj, name, any_shape)

    kind = array.dtype.kind
    if kind in "biufmM":
        return Labels(name, array)
    if kind in "US":
        dictionary, entries = dictionaries.from_fixed_width(array.reshape(-1))
    elif kind in "OT":
        items, is_list = array.reshape(-1).astype(object, copy=False), isinstance(obj, list | tuple)
        dictionary, entries = dictionaries.from_objects(items, name, spell_out_mixed=is_list)
    elif array.dtype.names and not array.dtype.hasobject:
        dictionary, entries = np.unique(array, return_inverse=True)
    else:
        raise _wrong_dtype(name, array.dtype)
    return Labels(name, entries.reshape(array.shape), dictionary, is_exact=True)


def check_dictionary(labels: Labels, *, allow_missing: bool = False) -> None:
    """Refuse rows whose value in the dictionary is no class label: bytes, a fraction or a gap."""
    dictionary = labels.dictionary
    if dictionary is None or (kind := dictionary.dtype.kind) in "Ubiu" or not labels.size:
        return
    if kind == "S" or (kind == "O" and _uses_bytes(labels)):
        raise TypeError(
            f"Support for labels represented as bytes is not supported. Decode {labels.name}."
        )
    if kind == "c":
        raise _wrong_dtype(labels.name, dictionary.dtype)
    missing = are_missing(dictionary)
    fractional = np.array([_is_fractional(value) for value in dictionary], bool)
    labels.refuse_values(fractional & ~missing if allow_missing else fractional | missing)


def are_missing(dictionary: Array) -> Array:
    if dictionary.dtype.kind == "O":
        return np.array([is_missing(value) for value in dictionary], bool)
    return np.asarray(dictionary != dictionary)


def _uses_bytes(labels: Labels) -> bool:
    is_bytes = np.array([isinstance(value, bytes) for value in labels.classes])
    return bool(is_bytes.any() and is_bytes[labels.codes].any())


def _is_fractional(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return not (-(2.0**63) <= value < 2.0**63 and value % 1 == 0)
    return isinstance(value, Number) and not isinstance(value, np.timedelta64) and value % 1 != 0  # type: ignore[operator]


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


def _readable(entries: Array) -> Array:
    code = entries.dtype.char
    if code in "mM":
        return clean(entries).view(np.int64)
    if code == "e":
        return clean(entries, np.float32)
    if code == "g":  # Through float64, large labels would merge and tiny fractions vanish.
        with np.errstate(invalid="ignore"):
            whole = entries.astype(np.int64)
        return whole if (whole == entries).all() else np.where(whole == entries, 0, np.nan)
    return clean(entries)


def _widest(left: tuple[int, int], right: tuple[int, int]) -> tuple[int, int]:
    return min(left[0], right[0]), max(left[1], right[1])
