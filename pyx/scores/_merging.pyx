# Decides which neighbouring scores to merge so that at most `max_size` remain.
#
# Each score has a code that keeps their order, and at level L those merge whose codes agree above
# the lowest L - 1 bits. Level 0 merges nothing. The levels are fixed and nested, so merging batches
# first and their sum again gives the same result as merging all rows at once.
#
# A float's own bits would make a code that is fine near 0 and coarse near 1, where an overconfident
# model has half its scores. So a score from 1/2 to 1 is coded by its distance from 1 instead.
#
# Two kinds of score stay apart from their neighbours for longer, because rows often tie on them and
# thresholds often fall on them: the highest and lowest of all, and the caller's landmarks.

cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from arrays cimport FLOAT32, FLOAT64, UINT8, kind_of, readable, writable
from words cimport offsets_into

cnp.import_array()

ctypedef fused real:
    float
    double

cdef enum:
    LAST_LEVEL = 64  # All codes agree here.
    NEVER = 65
    # At this level a binade has eight codes, and the 101 hundredths would crowd the rest out.
    LANDMARK_LEVEL = 48


cdef inline int64_t quarter_bits(double x) noexcept nogil:
    """A number's bits without the lowest two, which leaves room for the mirrored range."""
    cdef uint64_t bits
    memcpy(&bits, &x, 8)
    return bits >> 2


cdef inline int64_t code_of(double x) noexcept nogil:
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


cdef uint8_t mark_segment(
    const real* scores, Py_ssize_t n, Rule rule, uint8_t level, uint8_t* marks
) noexcept nogil:
    """Raise `level` until few enough runs are left, and mark the first score of each."""
    cdef Py_ssize_t at_level[NEVER + 1]
    cdef Py_ssize_t i, n_runs = n, passed = 0
    cdef int64_t code, previous = code_of(scores[0])
    # First each mark holds the level at which its score merges with the one before.
    for i in range(1, n):
        code = code_of(scores[i])
        marks[i], previous = 1 + bit_length(code ^ previous), code
        while passed < rule.n_landmarks and rule.landmarks[passed] > scores[i - 1]:
            passed += 1
        if passed < rule.n_landmarks and rule.landmarks[passed] >= scores[i]:
            marks[i] = max(marks[i], <uint8_t>LANDMARK_LEVEL)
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

    `scores` descend in each segment, as `landmarks` do. `levels` holds each segment's lowest
    allowed level, and is given the one that was needed.
    """
    cdef Py_ssize_t i, size, n = cnp.PyArray_SIZE(scores), n_segments = cnp.PyArray_SIZE(offsets) - 1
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
