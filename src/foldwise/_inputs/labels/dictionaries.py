"""Labels that are not plain numbers, as a dictionary of distinct values and an entry for each row.

A row's entry is the position of its label in the dictionary. A dictionary comes in any order, and
may hold values that no row uses.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from foldwise._inputs.arrays import (
    Array,
    as_array_with_gaps,
    block,
    clean,
    exact_array,
    is_missing,
    unboxed,
)
from foldwise._inputs.containers import container
from foldwise._inputs.labels.codes import code_dtype
from foldwise._kernels import _dictionaries, _encoding
from foldwise._threads import for_chunks, thread_count
from foldwise._tuning.containers import DICTIONARY_LEAST_GRAIN, DICTIONARY_MOST_GRAIN

# The distinct items among some rows, and each row's position among those.
_Numbered = tuple[Array, Array]


def from_dictionary(column: Any) -> _Numbered | None:
    """The dictionary and entries of a column that can give them without an object for each row.

    Those are categories, text in Arrow's layout, and dates that NumPy has no dtype for.
    """
    held = container(column)
    if (text := held.text()) is not None:
        return _from_text(text) if len(text) else None
    if (entries := held.entries()) is None or not len(entries):
        return None
    dictionary = held.dictionary()
    if dictionary is not None and len(dictionary) <= len(entries):
        return _values_of(dictionary), entries

    # Only the first row of each kind is converted, however many categories the type declares.
    first_rows, positions = _first_rows(entries)
    if dictionary is not None:
        return _values_of(container(dictionary).take(entries[first_rows].astype(int))), positions
    values = _values_of(held.take(first_rows.astype(np.int64)))
    if values.dtype.kind != "O":
        return values, positions
    # Objects are slow to sort, unless they are in order already, as dates are by their entries.
    order = entries[first_rows].argsort()
    return values[order], order.argsort().astype(positions.dtype).take(positions)


def from_objects(items: Array, name: str, *, spell_out_mixed: bool) -> _Numbered:
    """The dictionary and entries of a vector of objects. Equal objects are one value.

    With `spell_out_mixed`, a mix of strings and other values is all read as strings, which is what
    NumPy does to a list.
    """
    try:
        values, entries = _dictionaries.factorize_objects(items)
    except TypeError as error:
        raise ValueError(
            f"{name} holds something that is not a label ({error}). Sequence of sequences are no "
            "longer supported as a legacy multi-label data representation."
        ) from error
    if spell_out_mixed and len({isinstance(v, str) for v in values if not is_missing(v)}) > 1:
        spelled = (item if is_missing(item) else str(item) for item in items)
        values, entries = _dictionaries.factorize_objects(np.fromiter(spelled, object))
    return exact_array(values), entries


def from_fixed_width(items: Array) -> _Numbered:
    """The dictionary and entries of a vector whose items are equal when their bytes are."""
    first_rows, entries = _first_rows(items)
    return clean(items[first_rows]), entries


def _values_of(column: Any) -> Array:
    return unboxed(as_array_with_gaps(column, "The categories"))


def _first_rows(items: Array) -> _Numbered:
    """A row that holds each distinct item, and each row's position among those."""

    def number(start: int, stop: int) -> _Numbered:
        first_rows, entries = _by_bytes(block(items, start, stop))
        return first_rows + np.intp(start) if start else first_rows, entries

    def merge(rows: Array) -> _Numbered:
        firsts, entries = _by_bytes(items[rows])
        return rows[firsts], entries

    return _number_in_chunks(number, merge, len(items))


def _by_bytes(items: Array) -> _Numbered:
    entries = np.empty(len(items), np.int32)
    return _dictionaries.factorize(items, entries), entries


def _from_text(column: Any) -> _Numbered:
    def number(start: int, stop: int) -> _Numbered:
        values, entries = _dictionaries.factorize_text(column.slice(start, stop - start))
        return exact_array(values), entries

    def merge(values: Array) -> _Numbered:
        if values.dtype.kind == "O":
            return from_objects(values, "The text", spell_out_mixed=False)
        firsts, entries = _by_bytes(values)
        return values[firsts], entries

    return _number_in_chunks(number, merge, len(column))


def _number_in_chunks(
    number: Callable[[int, int], _Numbered], merge: Callable[[Array], _Numbered], n_rows: int
) -> _Numbered:
    """Let each chunk `number` its own rows, `merge` what they found, and translate the entries."""
    if n_rows < 2 * DICTIONARY_LEAST_GRAIN:
        return number(0, n_rows)
    found: dict[int, _Numbered] = {}
    # Each chunk may find every value again, so there is only about one for each thread.
    grain = n_rows // (2 * thread_count() - 1)
    grain = min(max(grain, DICTIONARY_LEAST_GRAIN), DICTIONARY_MOST_GRAIN)
    for_chunks(lambda start, stop: found.update({start: number(start, stop)}), n_rows, grain)
    if len(found) == 1:
        return found[0]

    starts = sorted(found)
    own_values = [found[start][0] for start in starts]
    values, merged = merge(np.concatenate(own_values))
    ends = np.cumsum([len(own) for own in own_values])
    lookups = dict(zip(starts, np.split(merged, ends[:-1]), strict=True))
    entries = np.empty(n_rows, code_dtype(len(values)))

    def translate(start: int, stop: int) -> None:
        _encoding.recode(clean(found[start][1]), 0, lookups[start], entries[start:stop])

    for_chunks(translate, n_rows, grain)
    return values, entries
