"""One numbering for several columns of labels, which a kernel applies block by block.

Searching for the labels would cost as much as counting them. So a first codebook is guessed from a
sample, the kernel checks every row against it, and only a wrong guess pays for a search.
"""

from collections.abc import Callable, Sequence, Sized
from functools import partial, reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, is_sparse, only_column
from foldwise._inputs.labels.classes import check_comparable, joined
from foldwise._inputs.labels.column import GRAIN, Labels, read_column
from foldwise._inputs.labels.encoding import MAX_KEY, encode, out_of_range, sort_words, tally
from foldwise._kernels import _dictionaries, _encoding, _scan
from foldwise._threads import reduce_chunks

_SAMPLE_ROWS = 256
_MAX_TALLY = 2**20
_MAX_SPACING = 16  # A tally may have this many cells for each class.
_EXACT_INTEGERS = {"e": 2**11, "f": 2**24, "d": 2**53}


class TooManyClasses(ValueError):
    pass


class Codebook(NamedTuple):
    """Codes run from 0 to `width`, in the labels' order. Some stand for no row, unless `tight`.

    `readers` has a function for each column, from `(start, stop)` to its codes plus `base`.
    """

    readers: Sequence[Callable[[int, int], Array]]
    base: int
    width: int
    classes_of: Callable[[Array], Array]
    tight: bool = False


def codebook(columns: Sequence[Labels], spare: int, limit: int, guess: bool) -> Codebook:
    """A codebook for non-empty columns, which a guessed one may not cover.

    It has unused codes only if it is at most `spare` wide, and raises TooManyClasses past `limit`.
    """
    first, last = columns[0], columns[-1]
    if first.words is not None or last.words is not None or not _are_alike(first, last):
        return _of_words(columns, spare, limit)
    if guess and (guessed := _guessed(columns, spare)):
        return guessed

    lows, highs = zip(*(column.bounds() for column in columns), strict=True)
    low, high = min(lows), max(highs)
    is_near_zero = low >= -MAX_KEY and high < MAX_KEY
    if is_near_zero and high - low < spare:
        return _of_range(columns, low, high)
    if low < 0 and high >= 2**63:
        return _of_words(columns, spare, limit)
    if is_near_zero and high - low < min(_MAX_TALLY, _MAX_SPACING * first.size):
        return _of_tally(columns, low, high, limit)

    # Hashing costs more than a tally, so it stops once there are classes enough to justify one.
    enough = min((high - low) // _MAX_SPACING, limit) if is_near_zero else limit
    key_type = np.int64 if high < 2**63 else np.uint64
    try:
        known = _union([_distinct(column, key_type, enough) for column in columns])
    except TooManyClasses:
        if enough == limit:
            raise
        return _of_tally(columns, low, high, limit)
    _check_limit(len(known), limit)
    return _of_known(columns, known)


def _are_alike(first: Labels, last: Labels) -> bool:
    """Whether equal keys mean equal labels."""
    left, right = first.keys.dtype, last.keys.dtype
    return (left.kind not in "mM" and right.kind not in "mM") or left.str[1:] == right.str[1:]


def _guessed(columns: Sequence[Labels], spare: int) -> Codebook | None:
    is_whole = columns[0].size <= 16 * _SAMPLE_ROWS
    samples = [
        column.block(0, column.size) if is_whole else column.sample(_SAMPLE_ROWS)
        for column in columns
    ]
    lows, highs, bad_rows = zip(*map(_scan.bounds, samples), strict=True)
    low, high = min(lows), max(highs)
    if max(bad_rows) >= 0:
        return None
    if not is_whole and high - low > 1:
        slack = 1 + (high - low) // 50
        low, high = (low - slack if low < 0 else max(low - slack, 0)), high + slack
    if low >= -MAX_KEY and high < MAX_KEY and high - low < spare:
        return _of_range(columns, low, high)
    if all(column.keys.dtype.kind == "i" for column in columns):
        known = _union(samples)
        if len(known) <= min(spare, _SAMPLE_ROWS // 4):
            return _of_known(columns, known.astype(np.int64))
    return None


def _of_range(columns: Sequence[Labels], low: int, high: int) -> Codebook:
    readers = [column.block for column in columns]
    return Codebook(readers, low, high - low + 1, lambda used: _as_classes(used + low, columns))


def _of_tally(columns: Sequence[Labels], low: int, high: int, limit: int) -> Codebook:
    (used,) = reduce(iadd, (tally(column, low, high - low + 1) for column in columns)).nonzero()
    _check_limit(len(used), limit)
    if len(used) == high - low + 1:
        return _of_range(columns, low, high)._replace(tight=True)
    table = np.full(high - low + 1, len(used), np.int32)
    table[used] = np.arange(len(used))
    readers = [partial(_looked_up, column, low, table, np.int32) for column in columns]
    return Codebook(readers, 0, len(used), lambda at: _as_classes(used[at] + low, columns), True)


def _looked_up(
    column: Labels, base: int, table: Array, dtype: type, start: int, stop: int
) -> Array:
    codes: Array = np.empty(stop - start, dtype)
    if not _encoding.recode(column.block(start, stop), base, table, codes):
        raise out_of_range(column)
    return codes


def _of_known(columns: Sequence[Labels], known: Array) -> Codebook:
    def read(column: Labels, start: int, stop: int) -> Array:
        # Codes are given out in order of appearance, so the known keys get their positions.
        keys = np.concatenate(
            [known, column.block(start, stop)], dtype=known.dtype, casting="unsafe"
        )
        codes = np.empty(len(keys), np.int32)
        _dictionaries.factorize(keys, codes)
        return codes[len(known) :]

    readers = [partial(read, column) for column in columns]
    return Codebook(readers, 0, len(known), lambda used: _as_classes(known[used], columns), True)


def _of_words(columns: Sequence[Labels], spare: int, limit: int) -> Codebook:
    # Searching for the words in use pays off only if the others might take up much room.
    # Objects, though, may not even sort until the unused ones are gone.
    tight = any(
        column.words is None or 2 * len(column.words) > spare or column.words.dtype.kind == "O"
        for column in columns
    )
    if tight:
        columns = [_with_used_words(column) for column in columns]
    word_lists = [column.words for column in columns if column.words is not None]
    names = " and ".join([column.name for column in columns])
    if tight:  # Otherwise their dtypes tell the kinds of label apart.
        check_comparable(word_lists, names)
    classes, positions = sort_words(joined(word_lists, names), names)
    _check_limit(len(classes), limit)

    dtype = np.uint8 if len(classes) <= 256 else np.int32
    tables = positions[: len(word_lists[0])], positions[len(word_lists[0]) :]
    readers = [
        partial(_looked_up, column, 0, table, dtype)
        for column, table in zip(columns, tables, strict=False)
    ]
    return Codebook(readers, 0, len(classes), classes.take, tight)


def _with_used_words(column: Labels) -> Labels:
    classes, codes, _ = encode(column, column.name, strict=column.words is None)
    return Labels(column.name, codes, classes)


def _distinct(column: Labels, key_type: type, limit: int) -> Array:
    def in_chunk(start: int, stop: int) -> list[Array]:
        keys: Array = column.block(start, stop).astype(key_type, copy=False)
        first_rows = _dictionaries.factorize(keys, np.empty(len(keys), np.int32), limit)
        _check_limit(len(first_rows), limit)
        return [keys[first_rows]]

    def merge(left: list[Array], right: list[Array]) -> list[Array]:
        # Merging only when the backlog has doubled keeps the work near linear.
        parts = left + right
        if sum(map(len, parts)) > 2 * len(parts[0]):
            parts = [_union(parts)]
            _check_limit(len(parts[0]), limit)
        return parts

    return _union(reduce_chunks(in_chunk, merge, column.size, GRAIN))


def _union(parts: list[Array]) -> Array:
    keys = np.sort(np.concatenate(parts))
    return np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]])


def _as_classes(keys: Array, columns: Sequence[Labels]) -> Array:
    """Integer keys in the columns' common dtype, unless that would round them."""
    left, right = columns[0].keys.dtype, columns[-1].keys.dtype
    dtype = np.promote_types(left, right)
    if dtype.kind == "f" and left != right:
        largest = max(-int(keys.min(initial=0)), int(keys.max(initial=0)))
        if "f" not in (left.kind, right.kind) or largest > _EXACT_INTEGERS.get(dtype.char, 2**53):
            return keys
    return keys.astype(dtype)


def check_first_rows(obj: Any, name: str, limit: int) -> None:
    """Refuse too many words before all are numbered, which takes seconds for millions of them."""
    is_vector = isinstance(obj, Sized) and not is_sparse(obj) and getattr(obj, "ndim", 1) == 1
    if is_vector and len(obj) > 16 * limit and hasattr(column := only_column(obj), "__getitem__"):
        for n_rows in _SAMPLE_ROWS, 2 * limit:
            head = read_column(column[:n_rows], name, any_shape=True)
            n_words = 0 if head.words is None else np.count_nonzero(np.bincount(head.keys.ravel()))
            _check_limit(int(n_words), limit)
            if n_words < n_rows // 2:
                return


def _check_limit(n_classes: int, limit: int) -> None:
    if n_classes > limit:
        raise TooManyClasses(
            f"The labels hold at least {n_classes:,} classes, and a table of counts may have at "
            "most 2**30 cells. Were ids or scores passed as labels?"
        )
