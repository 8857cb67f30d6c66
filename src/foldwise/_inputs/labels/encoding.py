"""One column of labels or groups as its sorted classes and a code for each row."""

from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, clean
from foldwise._inputs.labels import dictionaries
from foldwise._inputs.labels.column import GRAIN, Labels, check_words, missing_words, read_column
from foldwise._kernels import _encoding
from foldwise._threads import for_chunks, reduce_chunks

# The kernels index a table by key only within this distance of zero.
MAX_KEY = 2**30


class Encoded(NamedTuple):
    classes: Array
    codes: Array  # uint8 up to 256 classes, then int32.
    counts: Array


def encode(obj: Any, name: str, *, strict: bool = True, missing_is_label: bool = False) -> Encoded:
    """Number the rows of `obj` by the rank of their label.

    Without `strict`, fractions and bytes are labels too, as they are for groups. With
    `missing_is_label`, all missing values together are the last class.
    """
    labels = obj if isinstance(obj, Labels) else read_column(obj, name)
    if not labels.size:
        nothing = labels.keys if labels.words is None else labels.words
        return Encoded(nothing[:0], np.empty(0, np.uint8), np.empty(0, np.int64))
    if labels.words is None:
        try:
            low, high = labels.bounds()
        except ValueError:
            if strict and not missing_is_label:
                raise
        else:
            if high - low < 2 * labels.size + 1024 and low >= -MAX_KEY and high < MAX_KEY:
                return _encode_range(labels, low, high)
        labels = _as_words(labels)
    return _encode_words(labels, strict, missing_is_label)


def tally(labels: Labels, base: int, width: int) -> Array:
    """How many rows have each key from `base` on."""

    def tally_chunk(start: int, stop: int) -> Array:
        counts = np.zeros(width, np.int64)
        for first in range(start, stop, 2 * GRAIN):
            if not _encoding.tally(labels.block(first, min(first + 2 * GRAIN, stop)), base, counts):
                raise out_of_range(labels)
        return counts

    return reduce_chunks(tally_chunk, iadd, labels.size, max(GRAIN, width))


def out_of_range(labels: Labels) -> ValueError:
    return ValueError(f"{labels.name} has a code with no category, or changed while it was read.")


def sort_words(distinct: Array, names: str) -> tuple[Array, Array]:
    """The distinct words in order, and each given word's position among them."""
    try:
        order = distinct.argsort(kind="stable" if distinct.dtype.kind in "OU" else None)
    except TypeError as error:
        kinds = sorted({type(word).__name__ for word in distinct})
        mix = f"Mix of label input types ({' and '.join(kinds)})"
        cause = mix if len(kinds) > 1 else f"Labels of type {kinds[0]} cannot be sorted"
        raise ValueError(f"{cause} in {names}.") from error
    ordered = distinct[order]
    is_new = np.zeros(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    positions = np.empty(len(ordered), np.int32)
    positions[order] = np.add.accumulate(is_new.astype(np.int32), 0, np.int32)
    is_new[:1] = True
    return ordered[is_new], positions


def _encode_range(labels: Labels, low: int, high: int) -> Encoded:
    counts = tally(labels, low, high - low + 1)
    (used,) = counts.nonzero()
    table = np.zeros(len(counts), np.int32)
    table[used] = np.arange(len(used))
    classes = (used + low).astype(labels.keys.dtype.newbyteorder("="))
    return Encoded(classes, _recoded(labels, low, table, len(used)), counts[used])


def _as_words(labels: Labels) -> Labels:
    values = clean(labels.keys).reshape(-1)
    if values.dtype.char == "g":  # Its padding bytes are arbitrary.
        distinct, keys = np.unique(values, return_inverse=True)
    else:
        distinct, keys = dictionaries.from_fixed_width(values)
    return Labels(labels.name, keys.reshape(labels.shape), distinct)


def _encode_words(labels: Labels, strict: bool, missing_is_label: bool) -> Encoded:
    assert labels.words is not None
    if strict:
        check_words(labels, allow_missing=missing_is_label)
    word_counts = tally(labels, 0, len(labels.words))
    missing = missing_words(labels.words) & (word_counts > 0)
    has_missing = np.count_nonzero(missing)
    if has_missing and not missing_is_label:
        labels.refuse_words(missing)

    (used,) = (word_counts * ~missing if has_missing else word_counts).nonzero()
    table = np.zeros(len(labels.words), np.int32)
    classes, table[used] = sort_words(labels.words[used], labels.name)
    if has_missing:
        table[missing] = len(classes)
        classes = np.concatenate([classes, labels.words[missing][:1]])
    counts = np.bincount(table, word_counts, len(classes)).astype(np.int64)
    return Encoded(classes, _recoded(labels, 0, table, len(classes)), counts)


def _recoded(labels: Labels, base: int, table: Array, n_classes: int) -> Array:
    codes = np.empty(labels.size, np.uint8 if n_classes <= 256 else np.int32)

    def recode_chunk(start: int, stop: int) -> None:
        if not _encoding.recode(labels.block(start, stop), base, table, codes[start:stop]):
            raise out_of_range(labels)

    for_chunks(recode_chunk, labels.size, GRAIN)
    return codes
