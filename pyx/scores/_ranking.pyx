"""Packs each score with its label into one sortable word, and walks the sorted words.

A word is the score without its sign, coded so that higher scores give lower words, and then one
bit that is set for a negative row. The sign is kept by position: scores below zero are stored,
sorted and walked apart from the others.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from arrays cimport (
    BOOL, FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64,
    Kind, kind_of, prefetch, readable, writable,
)

cnp.import_array()

cdef enum:
    LOOK_AHEAD = 32
    N_PILES = 256

ctypedef fused word:
    uint32_t
    uint64_t

ctypedef fused count:
    int64_t
    double


cdef inline Kind word_kind(cnp.ndarray array) noexcept:
    return UINT32 if cnp.PyArray_ITEMSIZE(array) == 4 else UINT64


cdef inline Kind score_kind(cnp.ndarray scores) noexcept:
    """The kind of `scores` if it is one that can be packed, and otherwise one that it is not."""
    cdef Kind kind = kind_of(scores)
    return kind if kind in (FLOAT32, FLOAT64, INT32) else INT64


cdef inline Kind count_kind(cnp.ndarray counts) noexcept:
    return INT64 if kind_of(counts) == INT64 else FLOAT64


cdef inline word sign_bit(word like) noexcept nogil:
    return (<word>1) << (8 * sizeof(word) - 1)


cdef inline word without_negative_zero(word bits, bint is_float) noexcept nogil:
    return 0 if is_float & (bits == sign_bit(bits)) else bits


cdef inline word flips(word below_zero, bint is_float) noexcept nogil:
    """The bits that turn a score into its code, and back. Only negative floats already descend."""
    cdef word sign = sign_bit(below_zero)
    return ~sign ^ ((0 - below_zero) & (~(<word>0) if is_float else sign))


cdef struct Packing:
    Py_ssize_t n_rows
    bint is_float
    const uint8_t* is_positive
    const uint64_t* weights
    uint64_t* moved_weights
    Py_ssize_t upper, upper_stop, lower, lower_stop


cdef bint pack_rows(const word* scores, word* words, Packing job) noexcept nogil:
    cdef Py_ssize_t row, slot, upper = job.upper, lower = job.lower
    cdef word bits, below_zero = 0
    if lower == job.lower_stop and job.weights == NULL:  # Rows keep their order, so it vectorises.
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
        if job.weights != NULL:
            job.moved_weights[slot] = job.weights[row]
    return True


def pack(
    cnp.ndarray scores not None,
    cnp.ndarray is_positive not None,
    cnp.ndarray weights,
    cnp.ndarray words not None,
    cnp.ndarray moved_weights,
    Py_ssize_t upper,
    Py_ssize_t lower,
    Py_ssize_t n_lower,
):
    """Write the words of scores below zero from slot `lower` on, and the others from `upper` on.

    Weights move with their words. False unless exactly `n_lower` scores are below zero.
    """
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
    job.weights = job.moved_weights = NULL
    if weights is not None:
        job.weights = <const uint64_t*>readable(weights, count_kind(weights), n)
        job.moved_weights = <uint64_t*>writable(moved_weights, count_kind(weights), size)
    with nogil:
        if kind == UINT32:
            fits = pack_rows(<const uint32_t*>source, <uint32_t*>target, job)
        else:
            fits = pack_rows(<const uint64_t*>source, <uint64_t*>target, job)
    return fits


cdef int find_direction(const word* words, Py_ssize_t n, int shift) noexcept nogil:
    cdef Py_ssize_t start = 1, row
    cdef word rises = 0, falls = 0
    while start < n and not (rises and falls):
        for row in range(start, min(start + <Py_ssize_t>LOOK_AHEAD, n)):
            rises |= words[row] >> shift > words[row - 1] >> shift
            falls |= words[row] >> shift < words[row - 1] >> shift
        start += LOOK_AHEAD
    return 1 if not falls else -1 if not rises else 0


def direction(cnp.ndarray words not None, bint by_score_alone):
    """1 if the words are in order, -1 if they are in reverse order, and otherwise 0."""
    cdef Kind kind = word_kind(words)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(words)
    cdef const void* data = readable(words, kind, n)
    cdef int found
    with nogil:
        if kind == UINT32:
            found = find_direction(<const uint32_t*>data, n, by_score_alone)
        else:
            found = find_direction(<const uint64_t*>data, n, by_score_alone)
    return found


cdef bint deal_rows(
    const word* words, const uint64_t* weights, Py_ssize_t n, uint64_t low,
    word* dealt, uint64_t* dealt_weights,
) noexcept nogil:
    cdef Py_ssize_t slots[N_PILES + 1]
    cdef Py_ssize_t row, slot
    cdef uint64_t pile
    memset(slots, 0, sizeof(slots))
    for row in range(n):
        pile = (words[row] >> 1) - low
        if pile >= N_PILES:
            return False
        slots[pile + 1] += 1
    for slot in range(N_PILES):
        slots[slot + 1] += slots[slot]
    for row in range(n):
        pile = ((words[row] >> 1) - low) % N_PILES
        slot = slots[pile]
        if slot >= n:
            return False
        slots[pile] = slot + 1
        dealt[slot], dealt_weights[slot] = words[row], weights[row]
    return True


def deal(
    cnp.ndarray words not None,
    cnp.ndarray weights not None,
    uint64_t low,
    cnp.ndarray dealt_words not None,
    cnp.ndarray dealt_weights not None,
):
    """Sort stably by counting. False unless every score is one of the 256 from `low` on."""
    cdef Kind kind = word_kind(words), counted = count_kind(weights)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(words)
    cdef const void* source = readable(words, kind, n)
    cdef const uint64_t* loads = <const uint64_t*>readable(weights, counted, n)
    cdef void* target = writable(dealt_words, kind, n)
    cdef uint64_t* dealt_loads = <uint64_t*>writable(dealt_weights, counted, n)
    cdef bint fits
    with nogil:
        if kind == UINT32:
            fits = deal_rows(<const uint32_t*>source, loads, n, low, <uint32_t*>target, dealt_loads)
        else:
            fits = deal_rows(<const uint64_t*>source, loads, n, low, <uint64_t*>target, dealt_loads)
    return fits


def tag(
    cnp.ndarray words not None,
    uint64_t low,
    unsigned int lost_bits,
    unsigned int row_bits,
    uint64_t first_row,
    cnp.ndarray tags not None,
):
    """Write each score's distance from `low`, less its `lost_bits`, above its row number."""
    cdef Kind kind = word_kind(words)
    cdef Py_ssize_t row, n = cnp.PyArray_SIZE(words)
    cdef const void* data = readable(words, kind, n)
    cdef uint64_t* out = <uint64_t*>writable(tags, UINT64, n)
    cdef uint64_t code
    if lost_bits > 63 or row_bits > 63:
        raise ValueError("the kernel needs shifts within 64 bits")
    with nogil:
        for row in range(n):
            code = (<const uint32_t*>data)[row] if kind == UINT32 else (<const uint64_t*>data)[row]
            out[row] = ((code >> 1) - low) >> lost_bits << row_bits | (first_row + row)


cdef struct Fetching:
    Py_ssize_t n_tags
    uint64_t n_rows, row_mask
    const uint64_t* tags
    const uint64_t* weights
    uint64_t* fetched_weights


cdef bint fetch_rows(const word* words, word* fetched, Fetching job) noexcept nogil:
    cdef Py_ssize_t slot
    cdef uint64_t row, coming
    for slot in range(job.n_tags):
        row = job.tags[slot] & job.row_mask
        coming = job.tags[min(slot + <Py_ssize_t>LOOK_AHEAD, job.n_tags - 1)] & job.row_mask
        if row >= job.n_rows or coming >= job.n_rows:
            return False
        prefetch(words + coming)
        prefetch(job.weights + coming)
        fetched[slot], job.fetched_weights[slot] = words[row], job.weights[row]
    return True


def fetch(
    cnp.ndarray tags not None,
    unsigned int row_bits,
    cnp.ndarray words not None,
    cnp.ndarray weights not None,
    cnp.ndarray fetched_words not None,
    cnp.ndarray fetched_weights not None,
):
    """Copy the word and weight of each tag's row. False if a tag names no row."""
    cdef Kind kind = word_kind(words), counted = count_kind(weights)
    cdef Fetching job
    cdef bint fits
    if row_bits > 63:
        raise ValueError("the kernel needs shifts within 64 bits")
    job.n_tags, job.n_rows = cnp.PyArray_SIZE(tags), cnp.PyArray_SIZE(words)
    job.row_mask = (<uint64_t>1 << row_bits) - 1
    job.tags = <const uint64_t*>readable(tags, UINT64, job.n_tags)
    job.weights = <const uint64_t*>readable(weights, counted, job.n_rows)
    job.fetched_weights = <uint64_t*>writable(fetched_weights, counted, job.n_tags)
    cdef const void* source = readable(words, kind, job.n_rows)
    cdef void* target = writable(fetched_words, kind, job.n_tags)
    with nogil:
        if kind == UINT32:
            fits = fetch_rows(<const uint32_t*>source, <uint32_t*>target, job)
        else:
            fits = fetch_rows(<const uint64_t*>source, <uint64_t*>target, job)
    return fits


cdef (uint64_t, uint64_t) count_pairs(const word* words, Py_ssize_t n) noexcept nogil:
    cdef uint64_t positives = 0, above = 0, half_wins = 0, is_negative, is_new
    cdef word previous = 0
    cdef Py_ssize_t row
    for row in range(n):
        # Masks, because ties and labels are what a branch predictor cannot learn.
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
    """How many different scores the sorted words hold."""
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
    Py_ssize_t n_rows, n_thresholds
    bint is_float, below_zero
    const void* weights
    void* thresholds


cdef bint walk(const word* words, count* fps, count* tps, Walk job) noexcept nogil:
    cdef const count* weights = <const count*>job.weights
    cdef word* thresholds = <word*>job.thresholds
    cdef word flipped = flips(<word>job.below_zero, job.is_float)
    cdef word previous = words[0]
    cdef count fp = fps[0], tp = tps[0], weight, negative_weight
    cdef Py_ssize_t row, slot = 0
    for row in range(job.n_rows):
        slot += (words[row] ^ previous) > 1
        if slot >= job.n_thresholds:
            return False
        previous = words[row]
        weight = 1 if weights == NULL else weights[row]
        negative_weight = weight * <count><int>(previous & 1)
        fp += negative_weight
        tp += weight - negative_weight
        # Tied rows overwrite one slot, which spares a branch.
        thresholds[slot], fps[slot + 1], tps[slot + 1] = (previous >> 1) ^ flipped, fp, tp
    return slot + 1 == job.n_thresholds


def accumulate(
    cnp.ndarray words not None,
    cnp.ndarray weights,
    bint below_zero,
    cnp.ndarray thresholds not None,
    cnp.ndarray fps not None,
    cnp.ndarray tps not None,
):
    """Write each distinct score of the sorted words, and the running totals of both labels.

    `fps` and `tps` have one more item, the first, which holds the total to start from. False
    unless there are as many `thresholds` as distinct scores.
    """
    cdef Kind kind = word_kind(thresholds), counted = count_kind(fps)
    cdef Walk job
    cdef bint fits
    job.n_rows, job.n_thresholds = cnp.PyArray_SIZE(words), cnp.PyArray_SIZE(thresholds)
    job.is_float, job.below_zero = cnp.PyArray_ISFLOAT(thresholds), below_zero
    job.thresholds = writable(thresholds, score_kind(thresholds), job.n_thresholds)
    job.weights = NULL if weights is None else readable(weights, counted, job.n_rows)
    cdef const void* data = readable(words, kind, job.n_rows)
    cdef void* negatives = writable(fps, counted, job.n_thresholds + 1)
    cdef void* positives = writable(tps, counted, job.n_thresholds + 1)
    if job.n_rows == 0:
        return job.n_thresholds == 0
    with nogil:
        if kind == UINT32 and counted == INT64:
            fits = walk(<const uint32_t*>data, <int64_t*>negatives, <int64_t*>positives, job)
        elif kind == UINT32:
            fits = walk(<const uint32_t*>data, <double*>negatives, <double*>positives, job)
        elif counted == INT64:
            fits = walk(<const uint64_t*>data, <int64_t*>negatives, <int64_t*>positives, job)
        else:
            fits = walk(<const uint64_t*>data, <double*>negatives, <double*>positives, job)
    return fits
