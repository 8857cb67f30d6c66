# Sums over tiers, each a distinct score with the weight of both classes at it. Tiers come in
# segments, one for each key of a stack, and descend by score within a segment. The areas depend on
# running totals that restart with each segment, which NumPy could give only by subtracting from
# one long running total. That would lose a light segment's digits after a heavy one.

cimport numpy as cnp
from libc.math cimport NAN, fabs, frexp, ldexp
from libc.stdint cimport int64_t, uint8_t

from arrays cimport BOOL, FLOAT32, FLOAT64, INT64, kind_of, readable, writable
from words cimport count, count_kind, offsets_into

cnp.import_array()

cdef enum Sum:
    PAIRS
    PRECISIONS
    SCORES

# What a sum reads beside the counts. Both arrays may be NULL.
cdef struct Extras:
    const uint8_t* is_merged
    const void* scores
    bint is_narrow


cdef double unit_of(const count* weights, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """A power of two that brings these weights near 1, so that their products stay in range."""
    cdef double largest = 0
    cdef int exponent = 0
    cdef Py_ssize_t i
    if count is double:
        for i in range(start, stop):
            largest = max(largest, fabs(weights[i]))
        frexp(largest, &exponent)
    return ldexp(1, -max(exponent, -1000))


cdef inline double ratio(double above, double below, double undefined) noexcept nogil:
    return above / below if below != 0 else undefined


cdef void add_pairs(
    const count* positives, const count* negatives, Py_ssize_t start, Py_ssize_t stop,
    Extras extras, double* out,
) noexcept nogil:
    cdef double positive_unit = unit_of(positives, start, stop)
    cdef double negative_unit = unit_of(negatives, start, stop)
    cdef double positive, negative, tps = 0, fps = 0, won = 0, lost = 0, tied = 0, unknown = 0
    cdef Py_ssize_t i
    for i in range(start, stop):
        positive, negative = positives[i] * positive_unit, negatives[i] * negative_unit
        won += tps * negative
        lost += fps * positive
        tied += positive * negative
        if extras.is_merged:
            unknown += positive * negative * extras.is_merged[i]
        tps += positive
        fps += negative
    # With this total in place of tps * fps, a perfect ranking gives exactly 1 for any weights.
    cdef double total = won + tied + lost if tps != 0 and fps != 0 else 0
    out[0] = ratio(won + tied / 2, total, NAN)
    out[1] = ratio(won + (tied - unknown) / 2, total, NAN)
    out[2] = ratio(won + (tied + unknown) / 2, total, NAN)


cdef inline double precision(double tps, double fps, double undefined) noexcept nogil:
    return ratio(tps, tps + fps, undefined)


cdef void add_precisions(
    const count* positives, const count* negatives, Py_ssize_t start, Py_ssize_t stop,
    Extras extras, double* out,
) noexcept nogil:
    cdef double tps = 0, fps = 0, total = 0, room_below = 0, room_above = 0
    cdef double positive, before, reached, worst
    cdef Py_ssize_t i
    for i in range(start, stop):
        positive, before = positives[i], fps
        tps += positive
        fps += negatives[i]
        reached = precision(tps, fps, 0)
        total += positive * reached
        if extras.is_merged and extras.is_merged[i]:
            # At best the positives tie above the negatives. At worst they follow them one by one,
            # and since precision is concave on that way, its mean is above that of the two ends.
            worst = (precision(tps - positive, fps, 1) + reached) / 2
            room_below += positive * (reached - worst)
            room_above += positive * (precision(tps, before, 0) - reached)
    out[0] = ratio(total, tps, NAN)
    out[1], out[2] = ratio(total - room_below, tps, NAN), ratio(total + room_above, tps, NAN)


cdef void add_scores(
    const count* positives, const count* negatives, Py_ssize_t start, Py_ssize_t stop,
    Extras extras, double* out,
) noexcept nogil:
    cdef const float* narrow = <const float*>extras.scores
    cdef const double* wide = <const double*>extras.scores
    cdef double total = 0, weight = 0, positive = 0, rows
    cdef Py_ssize_t i
    for i in range(start, stop):
        rows = <double>positives[i] + <double>negatives[i]
        total += rows * (narrow[i] if extras.is_narrow else wide[i])
        positive += positives[i]
        weight += rows
    out[0], out[1], out[2] = total, positive, weight


cdef void add_segments(
    Sum kind, const count* positives, const count* negatives, const int64_t* edges,
    Py_ssize_t n_segments, Extras extras, double* out,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n_segments):
        if kind == PAIRS:
            add_pairs(positives, negatives, edges[i], edges[i + 1], extras, out + 3 * i)
        elif kind == PRECISIONS:
            add_precisions(positives, negatives, edges[i], edges[i + 1], extras, out + 3 * i)
        else:
            add_scores(positives, negatives, edges[i], edges[i + 1], extras, out + 3 * i)


cdef object sums(
    Sum kind, cnp.ndarray offsets, cnp.ndarray positives, cnp.ndarray negatives,
    cnp.ndarray is_merged, cnp.ndarray scores,
):
    """Three numbers for each segment, as three rows."""
    cdef Py_ssize_t n = cnp.PyArray_SIZE(positives)
    cdef const int64_t* edges = offsets_into(offsets, n)
    cdef const void* first = readable(positives, count_kind(positives), n)
    cdef const void* second = readable(negatives, count_kind(positives), n)
    cdef bint is_whole = count_kind(positives) == INT64
    cdef Extras extras = Extras(NULL, NULL, False)
    if is_merged is not None:
        extras.is_merged = <const uint8_t*>readable(is_merged, BOOL, n)
    if scores is not None:
        extras.is_narrow = kind_of(scores) == FLOAT32
        extras.scores = readable(scores, FLOAT32 if extras.is_narrow else FLOAT64, n)
    cdef cnp.npy_intp shape[2]
    shape[0], shape[1] = cnp.PyArray_SIZE(offsets) - 1, 3
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, 0)
    cdef double* out = <double*>cnp.PyArray_DATA(result)
    with nogil:
        if is_whole:
            add_segments(kind, <int64_t*>first, <int64_t*>second, edges, shape[0], extras, out)
        else:
            add_segments(kind, <double*>first, <double*>second, edges, shape[0], extras, out)
    return result.T


def roc_areas(
    cnp.ndarray offsets not None,
    cnp.ndarray positives not None,
    cnp.ndarray negatives not None,
    cnp.ndarray is_merged,
):
    """The area if the rows of a merged tier tie, if its positives all lose, and if all win."""
    return sums(PAIRS, offsets, positives, negatives, is_merged, None)


def average_precisions(
    cnp.ndarray offsets not None,
    cnp.ndarray positives not None,
    cnp.ndarray negatives not None,
    cnp.ndarray is_merged,
):
    """The average precision if the rows of a merged tier tie, and a low and a high bound."""
    return sums(PRECISIONS, offsets, positives, negatives, is_merged, None)


def score_sums(
    cnp.ndarray offsets not None,
    cnp.ndarray positives not None,
    cnp.ndarray negatives not None,
    cnp.ndarray scores not None,
):
    """The weighted sum of the scores, the weight of the positive rows, and that of all rows."""
    return sums(SCORES, offsets, positives, negatives, None, scores)


cdef void run_totals(
    count* first, count* second, const int64_t* edges, Py_ssize_t n_segments
) noexcept nogil:
    cdef Py_ssize_t segment, i
    cdef count one, other
    for segment in range(n_segments):
        one = other = 0
        for i in range(edges[segment], edges[segment + 1]):
            one += first[i]
            other += second[i]
            first[i], second[i] = one, other


def accumulate(
    cnp.ndarray offsets not None, cnp.ndarray positives not None, cnp.ndarray negatives not None
):
    """Replace the counts of each segment by their running totals."""
    cdef Py_ssize_t n = cnp.PyArray_SIZE(positives), n_segments = cnp.PyArray_SIZE(offsets) - 1
    cdef const int64_t* edges = offsets_into(offsets, n)
    cdef void* first = writable(positives, count_kind(positives), n)
    cdef void* second = writable(negatives, count_kind(positives), n)
    cdef bint is_whole = count_kind(positives) == INT64
    with nogil:
        if is_whole:
            run_totals(<int64_t*>first, <int64_t*>second, edges, n_segments)
        else:
            run_totals(<double*>first, <double*>second, edges, n_segments)
