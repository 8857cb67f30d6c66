"""Finds the classes of columns of labels, and numbers their rows by them.

`_number` holds the one table that decides how. Its result is `Labels` again, whose dictionary is
the sorted classes and whose codes are worked out block by block, so that counting stores none.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import iadd
from typing import Any, NamedTuple, TypeVar

import numpy as np

from foldwise._inputs.arrays import EXACT_IN_FLOAT, Array, clean
from foldwise._inputs.labels import dictionaries
from foldwise._inputs.labels.classes import joined, positions_in, sort_classes
from foldwise._inputs.labels.codes import code_dtype
from foldwise._inputs.labels.column import Labels, are_missing, check_dictionary, read_column
from foldwise._inputs.labels.limits import check_class_limit
from foldwise._kernels import _dictionaries, _encoding
from foldwise._threads import for_chunks, reduce_chunks
from foldwise._tuning import labels as tuning

T = TypeVar("T")

_MAX_ENTRY = 2**30  # The kernels index an array by entry only within this distance of zero.
_NO_LIMIT = 2**31
_LARGEST_FLOAT16 = 65504


class Needs(NamedTuple):
    """What a caller asks of a numbering."""

    spare: int = 0  # Up to this many classes, some of them need not occur.
    limit: int = _NO_LIMIT  # More classes than this raise TooManyClasses.
    guess: bool = False  # The classes may come from a sample, and so may miss a row's label.
    stored: bool = False  # The caller stores every code, and wants the rows of each class.
    missing_is_label: bool = False  # Missing values in a dictionary are together the last class.


_TO_STORE, _TO_STORE_WITH_MISSING = Needs(stored=True), Needs(stored=True, missing_is_label=True)


class UnknownEntry(ValueError):
    """A kernel met an entry that stands for none of the classes."""

    def __str__(self) -> str:
        return f"{self.args[0]} has a code with no category, or changed while it was read."


def encode(obj: Any, name: str, *, strict: bool = True, missing_is_label: bool = False) -> Labels:
    """The labels of `obj` with their sorted `classes`, stored `codes` and `counts`.

    Without `strict`, fractions and bytes are labels too, as they are for groups. With
    `missing_is_label`, all missing values together are the last class.
    """
    labels = obj if isinstance(obj, Labels) else read_column(obj, name)
    if not labels.size:
        nothing = labels.entries if labels.dictionary is None else labels.dictionary
        return Labels.encoded(name, nothing.ravel()[:0], np.empty(0, np.uint8), np.empty(0, int))
    if labels.dictionary is None and (missing_is_label or not strict):
        try:
            labels.bounds()
        except ValueError:
            labels = _hashed(labels)
    if strict:
        check_dictionary(labels, allow_missing=missing_is_label)
    elif not (missing_is_label or labels.dictionary is None or labels.classes.dtype.kind in "USiu"):
        labels.refuse_values(are_missing(labels.classes))
    (found,) = _number([labels], _TO_STORE_WITH_MISSING if missing_is_label else _TO_STORE)
    n_classes = len(found.classes)
    codes = found.store() if found.is_computed else recoded(found, np.arange(n_classes), n_classes)
    return Labels.encoded(name, found.classes, codes.reshape(found.shape), found.counts)


def classify(labels: Labels) -> Labels:
    """A non-empty column with the sorted classes that occur, but without stored codes."""
    check_dictionary(labels)
    return _number([labels], Needs())[0]


def with_guessed_classes(work: Callable[[Callable[..., list[Labels]]], T]) -> T:
    """Call `work(number)`, where `number(columns, spare, limit)` gives columns shared classes.

    Searching for the classes would cost as much as counting them. So they are first guessed from a
    sample, the kernels check every row, and only a wrong guess pays for a search and a second call.
    """
    try:
        return work(lambda columns, spare, limit: _number(columns, Needs(spare, limit, True)))
    except UnknownEntry:
        return work(lambda columns, spare, limit: _number(columns, Needs(spare, limit)))


def _number(columns: Sequence[Labels], needs: Needs) -> list[Labels]:
    """One or two non-empty columns, with the same sorted classes as their dictionary.

    The first row that applies decides.

    | The labels                            | Their classes        | A row's code         |
    |---------------------------------------|----------------------|----------------------|
    | have a dictionary, or unlike units    | sorted dictionaries  | looked up            |
    | may be guessed, and a sample suffices | the sample's         | as in the rows below |
    | are numbers in a narrow range         | the whole range      | label minus lowest   |
    | are few numbers, far apart            | found by hashing     | hashed again         |
    | are numbers in a range to tally       | found by the tally   | looked up            |
    | are many numbers, far apart           | hashed, then sorted  | stored, looked up    |
    """
    if not _are_like_numbers(columns[0], columns[-1]):
        return _by_dictionary(columns, needs)
    if needs.guess and needs.spare and (guessed := _by_sample(columns, needs.spare)):
        return guessed
    (low, high), (other_low, other_high) = columns[0].bounds(), columns[-1].bounds()
    low, high = min(low, other_low), max(high, other_high)
    width = _width(low, high)
    tallied = tuning.TALLY_CELLS_PER_ROW * columns[0].size + tuning.TALLY_FREE_CELLS
    if not needs.stored and width <= min(max(needs.spare, 2), needs.limit):
        return _by_range(columns, low, high, is_exact=width <= 2)
    is_wide = width > min(tallied, tuning.TALLY_CACHED_CELLS)
    if not needs.stored and is_wide and (few := _by_search(columns, low, high, needs.limit)):
        return few
    if width <= min(tallied, _MAX_ENTRY):
        return _by_tally(columns, low, width, needs.limit, lambda i: _as_classes(i + low, columns))
    return _by_dictionary([_hashed(column) for column in columns], needs)


def _are_like_numbers(first: Labels, last: Labels) -> bool:
    """Whether the entries are the labels, and equal entries mean equal labels."""
    if first.dictionary is not None or last.dictionary is not None:
        return False
    left, right = first.entries.dtype, last.entries.dtype
    return (left.kind not in "mM" and right.kind not in "mM") or left.str[1:] == right.str[1:]


def _width(low: int, high: int) -> int:
    """The size of a range, or more than any limit if the kernels cannot index by its values."""
    return high - low + 1 if low >= -_MAX_ENTRY and high < _MAX_ENTRY else 2**64


def _by_sample(columns: Sequence[Labels], spare: int) -> list[Labels] | None:
    is_whole = columns[0].size <= tuning.GUESS_ALL_ROWS
    samples = [c.block(0, c.size) if is_whole else c.sample(tuning.GUESS_ROWS) for c in columns]
    low, high, bad_row = _encoding.bounds(samples[0])
    for sample in samples[1:]:
        other_low, other_high, other_bad_row = _encoding.bounds(sample)
        low, high, bad_row = min(low, other_low), max(high, other_high), max(bad_row, other_bad_row)
    if bad_row >= 0:
        return None
    is_exact = high - low <= 1
    if not (is_whole or is_exact):  # The sample has probably missed the ends of the range.
        slack = 1 + (high - low) // 50
        low, high = (low - slack if low < 0 else max(low - slack, 0)), high + slack
    if _width(low, high) <= spare:
        return _by_range(columns, low, high, is_exact)
    if all(column.entries.dtype.kind == "i" for column in columns):
        known = _union(samples)
        if len(known) <= min(spare, tuning.GUESS_ROWS // 4):
            return _by_hashing(columns, known.astype(np.int64))
    return None


def _by_range(columns: Sequence[Labels], low: int, high: int, is_exact: bool) -> list[Labels]:
    classes = _as_classes(np.arange(low, high + 1), columns)
    return [column.with_dictionary(classes, low, is_exact) for column in columns]


def _by_tally(
    columns: Sequence[Labels], low: int, width: int, limit: int, values: Callable[[Array], Array]
) -> list[Labels]:
    """Drop the entries from `low` on that no row has. `values` gives the labels of the others."""
    counts = reduce(iadd, [tally(column, low, width) for column in columns])
    (used,) = counts.nonzero()
    check_class_limit(len(used), limit)
    classes = values(used)
    if len(used) == width:
        numbered = [column.with_dictionary(classes, low, True) for column in columns]
    else:
        lookup, counts = np.zeros(width, np.int32), counts[used]
        lookup[used] = np.arange(len(used))
        numbered = [_looked_up(column, low, lookup, classes, True) for column in columns]
    numbered[0].counts = counts
    return numbered


def _by_search(columns: Sequence[Labels], low: int, high: int, limit: int) -> list[Labels] | None:
    """Hash every row without storing a code. None as soon as the classes prove to be many."""
    if low < 0 and high >= 2**63:  # No dtype holds them all.
        return None
    few = min(tuning.REHASHED_CLASSES, columns[0].size // tuning.REHASHED_ROWS_PER_CLASS)
    # Under a matrix's limit the search goes on, so that ids are refused before they are stored.
    most = limit if limit <= tuning.REHASHED_CLASSES else few
    dtype = np.int64 if high < 2**63 else np.uint64
    known = np.empty(0, dtype)

    def search(column: Labels, start: int, stop: int) -> Array:
        entries: Array = column.block(start, stop).astype(dtype, copy=False)
        return entries[_dictionaries.factorize(entries, np.empty(len(entries), np.int32), most)]

    def merge(left: Array, right: Array) -> Array:
        return left if len(left) > most else _union([left, right])

    for column in columns:
        found = reduce_chunks(partial(search, column), merge, column.size, column.grain)
        known = merge(known, found)
        check_class_limit(len(known), limit)
        if len(known) > most:
            return None
    return _by_hashing(columns, known)


def _by_hashing(columns: Sequence[Labels], known: Array) -> list[Labels]:
    def fill(column: Labels, start: int, stop: int, out: Array) -> None:
        # Codes are given out in order of appearance, so the known numbers get their positions.
        parts = [known, column.block(start, stop)]
        entries = np.concatenate(parts, dtype=known.dtype, casting="unsafe")
        codes = np.empty(len(entries), np.int32)
        if len(_dictionaries.factorize(entries, codes, len(known))) > len(known):
            raise UnknownEntry(column.name)
        out[:] = codes[len(known) :]

    classes = _as_classes(known, columns)
    return [
        Labels.computed(c.name, c.shape, classes, partial(fill, c), c.grain, is_exact=True)
        for c in columns
    ]


def _by_dictionary(columns: Sequence[Labels], needs: Needs) -> list[Labels]:
    first = _with_sortable_dictionary(columns[0], needs)
    if len(columns) == 1:
        sort = _sort_with_missing_last if needs.missing_is_label else sort_classes
        classes, lookup = sort(first.classes, first.name)
        numbered = [_looked_up(first, first.base, lookup, classes, first.is_exact)]
        if needs.stored:
            numbered[0].counts = np.bincount(lookup, first.counts).astype(np.int64)
    else:
        last = _with_sortable_dictionary(columns[1], needs)
        names, edge = f"{first.name} and {last.name}", len(first.classes)
        classes, lookup = sort_classes(joined([first.classes, last.classes], names), names)
        is_exact = first.is_exact and last.is_exact
        numbered = [
            _looked_up(first, first.base, lookup[:edge], classes, is_exact),
            _looked_up(last, last.base, lookup[edge:], classes, is_exact),
        ]
    check_class_limit(len(classes), needs.limit)
    return numbered


def _with_sortable_dictionary(column: Labels, needs: Needs) -> Labels:
    dictionary = column.dictionary
    if dictionary is None:
        return _number([column], needs._replace(spare=needs.spare // 2))[0]
    # Unused values only take up room, except that objects may not sort until those are gone.
    is_harmless = dictionary.dtype.kind != "O" and 2 * len(dictionary) <= needs.spare
    if (column.is_exact or is_harmless) and not needs.stored:
        return column
    return _by_tally([column], column.base, len(dictionary), _NO_LIMIT, dictionary.take)[0]


def _sort_with_missing_last(dictionary: Array, name: str) -> tuple[Array, Array]:
    missing = are_missing(dictionary)
    lookup = np.empty(len(dictionary), np.int32)
    classes, lookup[~missing] = sort_classes(dictionary[~missing], name)
    lookup[missing] = len(classes)
    return np.concatenate([classes, dictionary[missing][:1]]), lookup


def _hashed(labels: Labels) -> Labels:
    """A column of numbers with a dictionary of those that occur."""
    values = clean(labels.entries).reshape(-1)
    if values.dtype.char == "g":  # Its padding bytes are arbitrary.
        dictionary, entries = np.unique(values, return_inverse=True)
    else:
        dictionary, entries = dictionaries.from_fixed_width(values)
    return Labels(labels.name, entries.reshape(labels.shape), dictionary, is_exact=True)


def _looked_up(column: Labels, base: int, lookup: Array, classes: Array, is_exact: bool) -> Labels:
    # A lookup that changes nothing is skipped, unless it must catch a user's entry past its end.
    is_safe = len(lookup) == len(classes) or column.is_computed
    if is_safe and lookup.tobytes() == np.arange(len(lookup), dtype=np.int32).tobytes():
        return column.with_dictionary(classes, base, is_exact)
    fill = partial(_recode, column, base, lookup)
    return Labels.computed(column.name, column.shape, classes, fill, column.grain, is_exact)


def _recode(column: Labels, base: int, lookup: Array, start: int, stop: int, out: Array) -> None:
    try:
        _encoding.recode(column.block(start, stop), base, lookup, out)
    except IndexError:
        raise UnknownEntry(column.name) from None


def _union(parts: list[Array]) -> Array:
    numbers = np.sort(np.concatenate(parts))
    return np.concatenate([numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]])


def _as_classes(numbers: Array, columns: Sequence[Labels]) -> Array:
    """Sorted integers in the columns' common dtype, unless that would round them."""
    left, right = columns[0].entries.dtype, columns[-1].entries.dtype
    dtype = np.promote_types(left, right)
    if dtype.kind == "f" and left != right:
        largest = max(-int(numbers[0]), int(numbers[-1]))
        if "f" not in (left.kind, right.kind) or largest > int(EXACT_IN_FLOAT):
            return numbers
    if dtype.char == "e":  # A guessed range may reach past the dtype's own.
        numbers = numbers.clip(-_LARGEST_FLOAT16, _LARGEST_FLOAT16)
    return numbers.astype(dtype, copy=False)


def tally(labels: Labels, base: int, width: int) -> Array:
    """How many rows have each entry from `base` on."""
    step = 2 * labels.grain

    def tally_chunk(start: int, stop: int) -> Array:
        counts = np.zeros(width, np.int64)
        try:
            for first in range(start, stop, step):
                _encoding.tally(labels.block(first, min(first + step, stop)), base, counts)
        except IndexError:
            raise UnknownEntry(labels.name) from None
        return counts

    return reduce_chunks(tally_chunk, iadd, labels.size, max(labels.grain, width))


def recoded(labels: Labels, lookup: Array, n_codes: int) -> Array:
    """`lookup[code]` for each row, where `lookup` holds numbers from 0 to `n_codes - 1`."""
    out = np.empty(labels.size, code_dtype(n_codes))
    fill = partial(_recode, labels, labels.base, clean(lookup, np.int32))
    for_chunks(lambda start, stop: fill(start, stop, out[start:stop]), labels.size, labels.grain)
    return out


def positions_among(classes: Array, column: Labels, name: str = "labels") -> Array:
    """Each row's position in `classes`, which the user passed as `name`, or -1."""
    found = encode(column, column.name)
    positions = positions_in(classes, found.classes, f"{name} and {column.name}")
    return positions.astype(np.int32)[found.codes]
