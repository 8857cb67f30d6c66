# Decides which neighbouring scores to merge so that at most `max_size` remain.
#
# Each score is given a whole number, its place, in an order-keeping way. At level L those merge
# whose places agree above the lowest L - 1 bits, and level 0 merges nothing. The levels are fixed
# and nested, so merging batches and then their sum gives the same as merging all rows at once.
#
# A float's own bits would give places that are fine near 0 and coarse near 1, where an
# overconfident model has half its scores. So one from 1/2 to 1 is placed by its distance from 1.
#
# Two kinds of score stay apart from their neighbours for longer, because rows often tie on them and
# thresholds often fall on them: the highest and lowest of all, and the caller's landmarks.

cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from arrays cimport FLOAT32, FLOAT64, INT64, UINT8, kind_of, readable, writable
from words cimport count, count_kind, offsets_into, restarted

cnp.import_array()

ctypedef fused real:
    float
    double

cdef enum:
    LAST_LEVEL = 64  # All places agree here.
    NEVER = 65
    # Here only eight runs lie between two powers of two, and landmarks would crowd them out.
    LANDMARK_LEVEL = 48


cdef inline int64_t quarter_bits(double x) noexcept nogil:
    """A number's bits without the lowest two, which leaves room for the mirrored range."""
    cdef uint64_t bits
    memcpy(&bits, &x, 8)
    return bits >> 2


cdef inline int64_t place_of(double x) noexcept nogil:
    cdef int64_t zero = <int64_t>1 << 61, one = zero + 2 * quarter_bits(0.5)
    if x < 0:
        return zero - quarter_bits(-x)
    if x < 0.5:
        return zero + quarter_bits(fabs(x))
    if x <= 1:
        return one - quarter_bits(1 - x)
    return one + (quarter_bits(x) - quarter_bits(1))


cdef inline int bit_length(int64_t bits) noexcept nogil:
    # Clearing the bit after the highest keeps the conversion from rounding up to a power of two.
    return max(<int>(quarter_bits(<double>(bits & ~(bits >> 1))) >> 50) - 1022, 0)


cdef struct Rule:
    Py_ssize_t max_size, n_landmarks
    const double* landmarks


cdef Py_ssize_t count_above(const real* scores, Py_ssize_t n, double landmark) noexcept nogil:
    cdef Py_ssize_t low = 0, high = n, middle
    while low < high:
        middle = (low + high) // 2
        if scores[middle] > landmark:
            low = middle + 1
        else:
            high = middle
    return low


cdef uint8_t mark_segment(
    const real* scores, Py_ssize_t n, Rule rule, uint8_t level, uint8_t* marks
) noexcept nogil:
    """Raise `level` until few enough runs are left, and mark the first score of each."""
    cdef Py_ssize_t at_level[NEVER + 1]
    cdef Py_ssize_t i, above, n_runs = n
    cdef int64_t place, previous = place_of(scores[0])
    # First each mark holds the level at which its score merges with the one before.
    for i in range(1, n):
        place = place_of(scores[i])
        marks[i], previous = 1 + bit_length(place ^ previous), place
    for i in range(rule.n_landmarks):
        above = count_above(scores, n, rule.landmarks[i])
        if above < n:
            marks[above] = max(marks[above], <uint8_t>LANDMARK_LEVEL)
        if above + 1 < n and scores[above] == rule.landmarks[i]:
            marks[above + 1] = max(marks[above + 1], <uint8_t>LANDMARK_LEVEL)
    marks[0] = NEVER
    if rule.max_size >= 3 and n > 1:
        marks[1] = marks[n - 1] = NEVER

    memset(at_level, 0, sizeof(at_level))
    for i in range(n):
        at_level[marks[i]] += 1
    for i in range(1, LAST_LEVEL + 1):
        if i > level and n_runs <= rule.max_size:
            break
        n_runs -= at_level[i]
        level = max(level, <uint8_t>i)
    for i in range(n):
        marks[i] = marks[i] > level
    return level


def mark_runs(
    cnp.ndarray offsets not None,
    cnp.ndarray scores not None,
    cnp.ndarray landmarks not None,
    Py_ssize_t max_size,
    cnp.ndarray levels not None,
    cnp.ndarray marks not None,
):
    """Mark with 1 each score that starts a run to merge, and with 0 the others.

    `scores` descend in each segment. `levels` holds each segment's lowest allowed level, and is
    given the one that was needed.
    """
    cdef Py_ssize_t i, size, n = cnp.PyArray_SIZE(scores)
    cdef Py_ssize_t n_segments = cnp.PyArray_SIZE(offsets) - 1
    cdef const int64_t* edges = offsets_into(offsets, n)
    cdef bint is_narrow = kind_of(scores) == FLOAT32
    cdef const void* data = readable(scores, FLOAT32 if is_narrow else FLOAT64, n)
    cdef uint8_t* level = <uint8_t*>writable(levels, UINT8, n_segments)
    cdef uint8_t* out = <uint8_t*>writable(marks, UINT8, n)
    cdef Rule rule = Rule(max_size, cnp.PyArray_SIZE(landmarks), NULL)
    rule.landmarks = <const double*>readable(landmarks, FLOAT64, rule.n_landmarks)
    with nogil:
        for i in range(n_segments):
            size = edges[i + 1] - edges[i]
            if size == 0 or (size <= max_size and level[i] == 0):
                memset(out + edges[i], 1, size)
            elif is_narrow:
                level[i] = mark_segment(
                    <const float*>data + edges[i], size, rule, level[i], out + edges[i]
                )
            else:
                level[i] = mark_segment(
                    <const double*>data + edges[i], size, rule, level[i], out + edges[i]
                )


cdef bint add_runs(
    const uint8_t* marks, const count* weights, Py_ssize_t n, count* sums, Py_ssize_t n_runs
) noexcept nogil:
    cdef Py_ssize_t i, run = -1
    cdef count total = 0
    cdef int64_t is_start
    for i in range(n):
        is_start = marks[i] != 0
        run += is_start
        if <size_t>run >= <size_t>n_runs:
            return False
        # Runs are short and uneven, so each overwrites its slot in place of a branch at its end.
        total = restarted(total, is_start) + weights[i]
        sums[run] = total
    return run + 1 == n_runs


def sum_runs(cnp.ndarray marks not None, cnp.ndarray weights not None, cnp.ndarray sums not None):
    """Write the sum of each marked run. `np.add.reduceat` pays for a call on every one."""
    cdef Py_ssize_t n = cnp.PyArray_SIZE(marks), n_runs = cnp.PyArray_SIZE(sums)
    cdef const uint8_t* starts = <const uint8_t*>readable(marks, UINT8, n)
    cdef const void* source = readable(weights, count_kind(weights), n)
    cdef void* target = writable(sums, count_kind(weights), n_runs)
    cdef bint fits, is_whole = count_kind(weights) == INT64
    with nogil:
        if is_whole:
            fits = add_runs(starts, <const int64_t*>source, n, <int64_t*>target, n_runs)
        else:
            fits = add_runs(starts, <const double*>source, n, <double*>target, n_runs)
    if not fits:
        raise ValueError("the kernel needs one slot for each run")
