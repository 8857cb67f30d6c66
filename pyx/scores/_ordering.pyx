# Orders rows by group and then by descending score, for rows that carry more than fits beside the
# score in one word. It stands in for an arg-sort, which is several times slower.
#
# Each row gets a 63-bit tag. From the highest bits down, that holds its group, the leading bits of
# its score's distance from the highest score, its row number, and a bit that is set for a negative
# row. NumPy sorts the tags, and the row numbers in them then say where to fetch everything else.
# Those reads are scattered, so each is announced to the processor some rows ahead.

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from arrays cimport BOOL, INT32, INT64, UINT32, UINT64, Kind, prefetch, readable, writable
from words cimport (
    count, count_kind, restarted, score_kind, sign_bit, without_negative_zero, word, word_kind
)

cnp.import_array()

cdef enum:
    LOOK_AHEAD = 32  # About as many reads as a core can have in flight.
    N_PILES = 256  # A counting sort that writes to more places at once outgrows the first cache.

COUNTING_SORT_BITS = 8

# Where the fields of a tag begin. The row number begins at bit 1.
cdef struct Layout:
    unsigned int score_shift, group_shift, lost_bits
    uint64_t row_mask


cdef Layout layout_of(object layout) except *:
    cdef Layout fields = Layout(layout.score_shift, layout.group_shift, layout.lost_bits, 0)
    if not 1 <= fields.score_shift <= fields.group_shift <= 63 or fields.lost_bits > 63:
        raise ValueError("the kernel needs shifts within 64 bits")
    fields.row_mask = (<uint64_t>1 << (fields.score_shift - 1)) - 1
    return fields


cdef inline word ascending(word bits, bint is_float) noexcept nogil:
    """A score's bits, changed so that their order as unsigned numbers is that of the scores."""
    cdef word sign = sign_bit(bits)
    bits = without_negative_zero(bits, is_float)
    return bits ^ (sign | (0 - <word>(is_float & (bits >= sign))))


cdef (uint64_t, uint64_t) find_extent(
    const word* scores, bint is_float, Py_ssize_t n
) noexcept nogil:
    cdef word place, low = ~(<word>0), high = 0
    cdef Py_ssize_t row
    for row in range(n):
        place = ascending(scores[row], is_float)
        low, high = min(low, place), max(high, place)
    return low, high


def extent(cnp.ndarray scores not None):
    """The places of the lowest and the highest score among all the numbers of their dtype."""
    cdef Py_ssize_t n = cnp.PyArray_SIZE(scores)
    cdef const void* data = readable(scores, score_kind(scores), n)
    cdef bint is_float = cnp.PyArray_ISFLOAT(scores), is_narrow = word_kind(scores) == UINT32
    cdef (uint64_t, uint64_t) found
    with nogil:
        if is_narrow:
            found = find_extent(<const uint32_t*>data, is_float, n)
        else:
            found = find_extent(<const uint64_t*>data, is_float, n)
    return found


def distances(cnp.ndarray scores not None, uint64_t highest, cnp.ndarray out not None):
    """Write how many places each score lies below the place `highest`."""
    cdef Py_ssize_t row, n = cnp.PyArray_SIZE(scores)
    cdef const void* data = readable(scores, score_kind(scores), n)
    cdef uint64_t* target = <uint64_t*>writable(out, UINT64, n)
    cdef bint is_float = cnp.PyArray_ISFLOAT(scores), is_narrow = word_kind(scores) == UINT32
    with nogil:
        if is_narrow:
            for row in range(n):
                target[row] = highest - ascending((<const uint32_t*>data)[row], is_float)
        else:
            for row in range(n):
                target[row] = highest - ascending((<const uint64_t*>data)[row], is_float)


def tag(
    cnp.ndarray tags not None,
    object layout,
    uint64_t first_row,
    cnp.ndarray is_positive,
    cnp.ndarray groups,
):
    """Turn each row's distance into its tag, in place."""
    cdef Layout fields = layout_of(layout)
    cdef Py_ssize_t row, n = cnp.PyArray_SIZE(tags)
    cdef uint64_t* out = <uint64_t*>writable(tags, UINT64, n)
    cdef const uint8_t* labels = NULL
    cdef const int32_t* codes = NULL
    if is_positive is not None:
        labels = <const uint8_t*>readable(is_positive, BOOL, n)
    if groups is not None:
        codes = <const int32_t*>readable(groups, INT32, n)
    with nogil:
        for row in range(n):
            out[row] = out[row] >> fields.lost_bits << fields.score_shift | (first_row + row) << 1
        if labels:
            for row in range(n):
                out[row] |= labels[row] == 0
        if codes:
            for row in range(n):
                out[row] |= <uint64_t>codes[row] << fields.group_shift


def counting_sort(cnp.ndarray tags not None, object layout, cnp.ndarray out not None):
    """Sort tags stably by the lowest `COUNTING_SORT_BITS` bits above their row numbers."""
    cdef unsigned int shift = layout_of(layout).score_shift
    cdef Py_ssize_t row, pile, n = cnp.PyArray_SIZE(tags)
    cdef const uint64_t* source = <const uint64_t*>readable(tags, UINT64, n)
    cdef uint64_t* target = <uint64_t*>writable(out, UINT64, n)
    cdef Py_ssize_t slots[N_PILES + 1]
    if source < target + n and target < source + n:
        raise ValueError("the kernel cannot sort in place")
    with nogil:
        memset(slots, 0, sizeof(slots))
        for row in range(n):
            slots[(source[row] >> shift) % N_PILES + 1] += 1
        for pile in range(N_PILES):
            slots[pile + 1] += slots[pile]
        for row in range(n):
            pile = (source[row] >> shift) % N_PILES
            target[slots[pile]] = source[row]
            slots[pile] += 1


cdef struct Tags:
    const uint64_t* items
    Py_ssize_t size
    Layout fields


cdef Tags tags_of(cnp.ndarray tags, object layout) except *:
    cdef Py_ssize_t n = cnp.PyArray_SIZE(tags)
    return Tags(<const uint64_t*>readable(tags, UINT64, n), n, layout_of(layout))


cdef inline uint64_t row_at(Tags tags, Py_ssize_t slot) noexcept nogil:
    return tags.items[slot] >> 1 & tags.fields.row_mask


cdef inline uint64_t coming_row(Tags tags, Py_ssize_t slot, uint64_t n_rows) noexcept nogil:
    return min(row_at(tags, min(slot + <Py_ssize_t>LOOK_AHEAD, tags.size - 1)), n_rows)


cdef bint fetch_rows(
    Tags tags, const word* scores, uint64_t n_rows, bint is_float, word* out
) noexcept nogil:
    cdef Py_ssize_t slot
    for slot in range(tags.size):
        if row_at(tags, slot) >= n_rows:
            return False
        prefetch(scores + coming_row(tags, slot, n_rows))
        out[slot] = without_negative_zero(scores[row_at(tags, slot)], is_float)
    return True


def fetch(
    cnp.ndarray tags not None, object layout, cnp.ndarray scores not None, cnp.ndarray out not None
):
    """Copy the score of each tag's row, with -0.0 as 0.0."""
    cdef Tags job = tags_of(tags, layout)
    cdef Py_ssize_t n_rows = cnp.PyArray_SIZE(scores)
    cdef const void* source = readable(scores, score_kind(scores), n_rows)
    cdef void* target = writable(out, score_kind(scores), job.size)
    cdef bint is_float = cnp.PyArray_ISFLOAT(scores), is_narrow = word_kind(scores) == UINT32
    cdef bint fits
    with nogil:
        if is_narrow:
            fits = fetch_rows(job, <const uint32_t*>source, n_rows, is_float, <uint32_t*>target)
        else:
            fits = fetch_rows(job, <const uint64_t*>source, n_rows, is_float, <uint64_t*>target)
    if not fits:
        raise IndexError("the kernel found a tag that names no row")


cdef inline bint starts_tier(Tags tags, const word* ordered, Py_ssize_t slot) noexcept nogil:
    """Whether this slot, which is not the first, differs from the last in score or in group."""
    cdef uint64_t other_group = (tags.items[slot] ^ tags.items[slot - 1]) >> tags.fields.group_shift
    return (ordered[slot] != ordered[slot - 1]) | (other_group != 0)


cdef Py_ssize_t count_distinct(Tags tags, const word* ordered) noexcept nogil:
    cdef Py_ssize_t slot, found = tags.size > 0
    for slot in range(1, tags.size):
        found += starts_tier(tags, ordered, slot)
    return found


def distinct(cnp.ndarray tags not None, object layout, cnp.ndarray ordered not None):
    """How many different pairs of a group and a score the sorted tags and their scores hold."""
    cdef Tags job = tags_of(tags, layout)
    cdef const void* data = readable(ordered, score_kind(ordered), job.size)
    cdef bint is_narrow = word_kind(ordered) == UINT32
    cdef Py_ssize_t found
    with nogil:
        if is_narrow:
            found = count_distinct(job, <const uint32_t*>data)
        else:
            found = count_distinct(job, <const uint64_t*>data)
    return found


cdef struct Walk:
    Tags tags
    uint64_t n_rows, n_groups
    Py_ssize_t n_tiers, first_tier
    const void* weights
    const void* negative_weights
    void* scores
    void* negatives
    int64_t* stops
    int64_t* positions


cdef bint walk(const word* ordered, count* positives, Walk job) noexcept nogil:
    cdef const count* weights = <const count*>job.weights
    cdef const count* negative_weights = <const count*>job.negative_weights
    cdef count* negatives = <count*>job.negatives
    cdef word* scores = <word*>job.scores
    cdef count positive, negative, n_positive = 0, n_negative = 0
    cdef Py_ssize_t slot, tier = -1
    cdef uint64_t row, group
    cdef int64_t is_new
    for slot in range(job.tags.size):
        is_new = slot == 0 or starts_tier(job.tags, ordered, slot)
        tier += is_new
        row, group = row_at(job.tags, slot), job.tags.items[slot] >> job.tags.fields.group_shift
        if tier >= job.n_tiers or row >= job.n_rows or group >= job.n_groups:
            return False
        positive = 1
        if weights:
            prefetch(weights + coming_row(job.tags, slot, job.n_rows))
            positive = weights[row]
        if negative_weights:
            prefetch(negative_weights + coming_row(job.tags, slot, job.n_rows))
            negative = negative_weights[row]
        else:
            negative = positive * <count><int>(job.tags.items[slot] & 1)
            positive -= negative
        n_positive = restarted(n_positive, is_new) + positive
        n_negative = restarted(n_negative, is_new) + negative
        # Tied rows overwrite one slot, which spares a branch.
        scores[tier], positives[tier], negatives[tier] = ordered[slot], n_positive, n_negative
        if job.positions:
            job.positions[row] = job.first_tier + tier
        if job.tags.items[min(slot + 1, job.tags.size - 1)] >> job.tags.fields.group_shift != group:
            job.stops[group] = job.first_tier + tier + 1
    return tier + 1 == job.n_tiers


def count_ties(
    cnp.ndarray tags not None,
    object layout,
    cnp.ndarray ordered not None,
    Py_ssize_t n_rows,
    cnp.ndarray weights,
    cnp.ndarray negative_weights,
    cnp.ndarray scores not None,
    cnp.ndarray positives not None,
    cnp.ndarray negatives not None,
    Py_ssize_t first_tier,
    cnp.ndarray stops not None,
    cnp.ndarray positions,
):
    """Write a tier for each distinct group and score: the score and each class's weight there.

    With `negative_weights`, every row counts for both classes. Tiers are numbered from
    `first_tier`. `stops` gets the end of each group but the last, and `positions` the tier of
    each row.
    """
    cdef Kind kind = word_kind(ordered), counted = count_kind(positives)
    cdef Walk job
    cdef bint fits
    job.tags, job.n_rows, job.n_groups = tags_of(tags, layout), n_rows, cnp.PyArray_SIZE(stops)
    job.n_tiers, job.first_tier = cnp.PyArray_SIZE(scores), first_tier
    job.weights = job.negative_weights = job.positions = NULL
    if weights is not None:
        job.weights = readable(weights, counted, n_rows)
    if negative_weights is not None:
        job.negative_weights = readable(negative_weights, counted, n_rows)
    if positions is not None:
        job.positions = <int64_t*>writable(positions, INT64, n_rows)
    job.scores = writable(scores, score_kind(ordered), job.n_tiers)
    job.negatives = writable(negatives, counted, job.n_tiers)
    job.stops = <int64_t*>writable(stops, INT64, job.n_groups)
    cdef const void* data = readable(ordered, score_kind(ordered), job.tags.size)
    cdef void* target = writable(positives, counted, job.n_tiers)
    with nogil:
        if kind == UINT32 and counted == INT64:
            fits = walk(<const uint32_t*>data, <int64_t*>target, job)
        elif kind == UINT32:
            fits = walk(<const uint32_t*>data, <double*>target, job)
        elif counted == INT64:
            fits = walk(<const uint64_t*>data, <int64_t*>target, job)
        else:
            fits = walk(<const uint64_t*>data, <double*>target, job)
    if not fits:
        raise IndexError("the kernel found a tag without a row, a group or a slot for its tier")
