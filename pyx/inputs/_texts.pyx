"""Numbers the distinct strings of a polars or Arrow column, where they lie."""

cimport numpy as cnp
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from arrays cimport prefetch
from codes cimport MAX_KEY
from hashing cimport (
    BATCH, CACHED_BITS, Slot, Slots, after, candidate, first_slots, folded_in, home_of, is_crowded,
    mixed, regrown, same_long_item, scrambled, short_word, word_at,
)
from stream cimport Batch, Layout, Text, batch_in, export, layout_of, text_at

import numpy as np

cnp.import_array()

cdef struct Numbering:
    Slots slots
    Text* words  # With room for half as many as there are slots, and a batch.
    Py_ssize_t n_words


cdef inline uint64_t hash_of(Text text) noexcept nogil:
    """Texts of one size share a hash only if they are longer than 8 bytes."""
    if text.size <= 8:
        return mixed((short_word(text.start, text.size) if text.size else 0) + text.size)
    cdef uint64_t so_far = scrambled(word_at(text.start + text.size - 8, 8) + text.size)
    cdef size_t word
    for word in range((text.size - 1) // 8):
        so_far = folded_in(so_far, word_at(text.start + 8 * word, 8))
    return so_far


cdef inline bint differs(Text word, Text text) noexcept nogil:
    """For two texts with one hash."""
    if word.size != text.size:
        return True
    return text.size > 8 and not same_long_item(word.start, text.start, text.size)


cdef int64_t number_rows(
    Numbering* numbering, const Batch* batch, Layout layout, int64_t row, int32_t* codes
) noexcept nogil:
    """From `row` until the batch ends or the table is crowded. Gives the next row."""
    cdef Text texts[BATCH]
    cdef uint64_t hashes[BATCH]
    cdef Slots slots = numbering.slots
    cdef Text* words = numbering.words
    cdef Slot* slot
    cdef Py_ssize_t i, n
    while row < batch.length and not is_crowded(slots, numbering.n_words):
        n = min(<int64_t>BATCH, batch.length - row)
        for i in range(n):
            texts[i] = text_at(batch, layout, row + i)
            hashes[i] = hash_of(texts[i])
        if slots.bits > CACHED_BITS:
            for i in range(n):
                prefetch(home_of(slots, hashes[i]))
            for i in range(n):
                prefetch(words + candidate(slots, home_of(slots, hashes[i]), hashes[i]).code)
            for i in range(n):
                prefetch(words[candidate(slots, home_of(slots, hashes[i]), hashes[i]).code].start)
        for i in range(n):
            slot = candidate(slots, home_of(slots, hashes[i]), hashes[i])
            while slot.row_after and differs(words[slot.code], texts[i]):
                slot = candidate(slots, after(slots, slot), hashes[i])
            if not slot.row_after:
                slot[0], words[numbering.n_words] = Slot(hashes[i], numbering.n_words, 1), texts[i]
                numbering.n_words += 1
            codes[row + i] = slot.code
        row += n
    return row


def factorize(column):
    """The distinct strings of a column without nulls, as they first appear, and each row's."""
    own_format, _, batches = export(column)
    cdef cnp.npy_intp n_rows = sum([batch_in(capsule).length for capsule in batches])
    if n_rows > MAX_KEY:
        raise TypeError(f"the kernel needs at most {MAX_KEY} strings")
    cdef Layout layout = layout_of(own_format)
    cdef cnp.ndarray positions = cnp.PyArray_EMPTY(1, &n_rows, cnp.NPY_INT32, 0)
    cdef cnp.ndarray words = np.empty((0, sizeof(Text)), np.uint8)
    cdef int32_t* codes = <int32_t*>positions.data
    cdef list memory = []
    cdef Numbering numbering = Numbering(first_slots(memory), NULL, 0)
    cdef const Batch* batch
    cdef int64_t row
    for capsule in batches:
        batch, row = batch_in(capsule), 0
        if batch.null_count > 0:
            raise ValueError("the kernel cannot number nulls")
        while row < batch.length:
            if is_crowded(numbering.slots, numbering.n_words):
                numbering.slots = regrown(numbering.slots, memory)
            room = (<int64_t>1 << numbering.slots.bits - 1) + BATCH
            if len(words) < room:
                words, known = np.empty((room, sizeof(Text)), np.uint8), words
                words[: numbering.n_words] = known[: numbering.n_words]
                numbering.words = <Text*>words.data
            with nogil:
                row = number_rows(&numbering, batch, layout, row, codes)
        codes += batch.length
    cdef Text word
    return [
        PyUnicode_DecodeUTF8(word.start, word.size, NULL)
        for word in numbering.words[: numbering.n_words]
    ], positions
