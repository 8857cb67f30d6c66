# Ranks unweighted rows without an arg-sort. Each row is packed into one word, which NumPy's
# vectorised sort then orders several times faster than it could order row numbers.
#
# A word is the score without its sign, flipped so that higher scores give lower words, and then one
# bit that is set for a negative row. That leaves no bit for the sign, so it is kept by position:
# the words of scores below zero follow all the others, and each side is sorted by itself.

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from arrays cimport BOOL, INT64, UINT32, Kind, readable, writable
from words cimport (
    count, count_kind, restarted, score_kind, sign_bit, without_negative_zero, word, word_kind
)

cnp.import_array()

cdef enum:
    ROWS = 32  # Enough for a few vectors, and few enough to give up early on unsorted words.


cdef inline word flips(word below_zero, bint is_float) noexcept nogil:
    """The bits that make a higher score a lower word, and back. Negative floats already are."""
    cdef word sign = sign_bit(below_zero)
    return ~sign ^ ((0 - below_zero) & (~(<word>0) if is_float else sign))


cdef struct Packing:
    Py_ssize_t n_rows
    bint is_float
    const uint8_t* is_positive
    Py_ssize_t upper, upper_stop, lower, lower_stop


cdef bint pack_rows(const word* scores, word* words, Packing job) noexcept nogil:
    cdef Py_ssize_t row, slot, upper = job.upper, lower = job.lower
    cdef word bits, below_zero = 0
    if lower == job.lower_stop:  # The rows keep their order, so this loop vectorises.
        for row in range(job.n_rows):
            bits = without_negative_zero(scores[row], job.is_float)
            below_zero |= bits
            words[upper + row] = ~bits << 1 | (job.is_positive[row] == 0)
        return below_zero < sign_bit(below_zero)
    for row in range(job.n_rows):
        bits = without_negative_zero(scores[row], job.is_float)
        below_zero = bits >> (8 * sizeof(word) - 1)
        slot = upper + ((lower - upper) & -<Py_ssize_t>below_zero)
        lower += <Py_ssize_t>below_zero
        upper += 1 - <Py_ssize_t>below_zero
        if upper > job.upper_stop or lower > job.lower_stop:
            return False
        words[slot] = (bits ^ flips(below_zero, job.is_float)) << 1 | (job.is_positive[row] == 0)
    return True


def pack(
    cnp.ndarray scores not None,
    cnp.ndarray is_positive not None,
    cnp.ndarray words not None,
    Py_ssize_t upper,
    Py_ssize_t lower,
    Py_ssize_t n_lower,
):
    """Write the words of the `n_lower` scores below zero from `lower` on, others from `upper`."""
    cdef Py_ssize_t n = cnp.PyArray_SIZE(scores), size = cnp.PyArray_SIZE(words)
    cdef const void* source = readable(scores, score_kind(scores), n)
    cdef Kind kind = word_kind(scores)
    cdef void* target = writable(words, kind, size)
    cdef Packing job
    cdef bint fits
    if not (0 <= n_lower <= n and 0 <= lower <= size - n_lower):
        raise ValueError("the kernel needs slots within the words")
    if not 0 <= upper <= size - (n - n_lower):
        raise ValueError("the kernel needs slots within the words")
    job.n_rows, job.is_float = n, cnp.PyArray_ISFLOAT(scores)
    job.upper, job.upper_stop = upper, upper + (n - n_lower)
    job.lower, job.lower_stop = lower, lower + n_lower
    job.is_positive = <const uint8_t*>readable(is_positive, BOOL, n)
    with nogil:
        if kind == UINT32:
            fits = pack_rows(<const uint32_t*>source, <uint32_t*>target, job)
        else:
            fits = pack_rows(<const uint64_t*>source, <uint64_t*>target, job)
    if not fits:
        raise ValueError("y_score changed while it was read.")


cdef int find_direction(const word* words, Py_ssize_t n, int shift) noexcept nogil:
    cdef Py_ssize_t start = 1, row
    cdef word rises = 0, falls = 0
    while start < n and not (rises and falls):
        for row in range(start, min(start + <Py_ssize_t>ROWS, n)):
            rises |= words[row] >> shift > words[row - 1] >> shift
            falls |= words[row] >> shift < words[row - 1] >> shift
        start += ROWS
    return 1 if not falls else -1 if not rises else 0


def direction(cnp.ndarray words not None, unsigned int shift):
    """1 if the words' bits above `shift` are in order, -1 if in reverse order, and otherwise 0."""
    cdef Kind kind = word_kind(words)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(words)
    cdef const void* data = readable(words, kind, n)
    cdef int found
    if shift >= 8 * cnp.PyArray_ITEMSIZE(words):
        raise ValueError("the kernel needs a shift within the word")
    with nogil:
        if kind == UINT32:
            found = find_direction(<const uint32_t*>data, n, shift)
        else:
            found = find_direction(<const uint64_t*>data, n, shift)
    return found


cdef (uint64_t, uint64_t) count_pairs(const word* words, Py_ssize_t n) noexcept nogil:
    cdef uint64_t positives = 0, above = 0, half_wins = 0, is_negative, is_new
    cdef word previous = 0
    cdef Py_ssize_t row
    for row in range(n):
        # Masks stand in for branches, because a processor cannot predict ties or labels.
        is_new = (words[row] ^ previous) > 1
        is_negative = words[row] & 1
        above += (positives - above) & (0 - is_new)
        half_wins += (above + positives) & (0 - is_negative)
        positives += 1 - is_negative
        previous = words[row]
    return positives, half_wins


def pairs(cnp.ndarray words not None):
    """The positive rows among sorted words, and their score against the negative rows.

    A positive row scores 2 for each negative row below it, and 1 for each that it ties with.
    """
    cdef Kind kind = word_kind(words)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(words)
    cdef const void* data = readable(words, kind, n)
    cdef (uint64_t, uint64_t) found
    with nogil:
        if kind == UINT32:
            found = count_pairs(<const uint32_t*>data, n)
        else:
            found = count_pairs(<const uint64_t*>data, n)
    return found


cdef Py_ssize_t count_distinct(const word* words, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t row, found = n > 0
    for row in range(1, n):
        found += (words[row] ^ words[row - 1]) > 1
    return found


def distinct(cnp.ndarray words not None):
    """How many different scores the sorted words of one side hold."""
    cdef Kind kind = word_kind(words)
    cdef Py_ssize_t found, n = cnp.PyArray_SIZE(words)
    cdef const void* data = readable(words, kind, n)
    with nogil:
        if kind == UINT32:
            found = count_distinct(<const uint32_t*>data, n)
        else:
            found = count_distinct(<const uint64_t*>data, n)
    return found


cdef struct Walk:
    Py_ssize_t n_rows, n_tiers
    bint is_float, below_zero
    void* scores


cdef bint walk(const word* words, count* positives, count* negatives, Walk job) noexcept nogil:
    cdef word* scores = <word*>job.scores
    cdef word flipped = flips(<word>job.below_zero, job.is_float), previous = words[0]
    cdef int64_t n_positive = 0, n_negative = 0, is_new, is_negative
    cdef Py_ssize_t row, slot = 0
    for row in range(job.n_rows):
        is_new = (words[row] ^ previous) > 1
        slot += is_new
        if slot >= job.n_tiers:
            return False
        previous = words[row]
        is_negative = previous & 1
        n_negative = restarted(n_negative, is_new) + is_negative
        n_positive = restarted(n_positive, is_new) + 1 - is_negative
        # Tied rows overwrite one slot, which spares a branch.
        scores[slot] = (previous >> 1) ^ flipped
        positives[slot], negatives[slot] = <count>n_positive, <count>n_negative
    return slot + 1 == job.n_tiers


def count_ties(
    cnp.ndarray words not None,
    bint below_zero,
    cnp.ndarray scores not None,
    cnp.ndarray positives not None,
    cnp.ndarray negatives not None,
):
    """Write each distinct score of one side's sorted words, and its rows of each class."""
    cdef Kind kind = word_kind(scores), counted = count_kind(positives)
    cdef Walk job
    cdef bint fits
    job.n_rows, job.n_tiers = cnp.PyArray_SIZE(words), cnp.PyArray_SIZE(scores)
    job.is_float, job.below_zero = cnp.PyArray_ISFLOAT(scores), below_zero
    job.scores = writable(scores, score_kind(scores), job.n_tiers)
    cdef const void* data = readable(words, kind, job.n_rows)
    cdef void* first = writable(positives, counted, job.n_tiers)
    cdef void* second = writable(negatives, counted, job.n_tiers)
    with nogil:
        if job.n_rows == 0:
            fits = job.n_tiers == 0
        elif kind == UINT32 and counted == INT64:
            fits = walk(<const uint32_t*>data, <int64_t*>first, <int64_t*>second, job)
        elif kind == UINT32:
            fits = walk(<const uint32_t*>data, <double*>first, <double*>second, job)
        elif counted == INT64:
            fits = walk(<const uint64_t*>data, <int64_t*>first, <int64_t*>second, job)
        else:
            fits = walk(<const uint64_t*>data, <double*>first, <double*>second, job)
    if not fits:
        raise ValueError("the kernel needs one slot for each distinct score")
