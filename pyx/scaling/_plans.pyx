# Finds the map of each column from one interval on to another, so that both ends land exactly.
# A plan is a float64 array with one `Map` in each row. Min-max scaling, standard scaling and their
# inverses differ only in the plan, so the one loop in `_mapping.pyx` applies them all.

cimport numpy as cnp
from libc.math cimport NAN, fabs

from arrays cimport FLOAT64, readable
from grid cimport MAP_FIELDS, Bounds, Exact, Map, new_matrix

cnp.import_array()

# An interval, in units of `1 / factor`. The factor is 1/2 where a difference could overflow.
cdef struct Interval:
    double factor
    Exact start
    double width
    double end


cdef inline Interval interval_of(Bounds bounds, double tiny) noexcept nogil:
    """A range below `tiny`, both in itself and relative to its ends, is noise: its width is 1."""
    cdef Exact low = bounds.low, high = bounds.high
    cdef double size = max(fabs(low.head), fabs(high.head))
    cdef double factor = 0.5 if size > 1e290 else 1
    cdef double width = (high.head * factor - low.head * factor) + (high.tail - low.tail)
    if low.head > high.head:
        return Interval(1, Exact(NAN, 0), NAN, NAN)
    if width == 0 or width < tiny * min(size, 1.0):
        width, high.head = factor, low.head + 1
    return Interval(factor, Exact(low.head * factor, low.tail), width, high.head * factor)


cdef inline Map map_between(Interval source, Interval target) noexcept nogil:
    return Map(
        source.factor, source.start.head, source.start.tail, source.width,
        target.width, target.start.head, target.end, 1 if target.factor == 1 else 2,
    )


def faint_columns(cnp.ndarray bounds not None, double tiny, double ordinary):
    """The columns that could be noise around zero, and how many have at least an `ordinary` range.

    The first hold a negative value and have a range below `tiny`, yet are not constant.
    """
    cdef Py_ssize_t j, n = cnp.PyArray_SIZE(bounds) // 4, n_ordinary = 0
    cdef const Bounds* columns = <const Bounds*>readable(bounds, FLOAT64, 4 * n)
    cdef list faint = []
    cdef Exact low, high
    cdef double width
    for j in range(n):
        low, high = columns[j].low, columns[j].high
        width = (high.head - low.head) + (high.tail - low.tail)
        n_ordinary += width >= ordinary
        if 0 < width < tiny and low.head < 0 and interval_of(columns[j], tiny).width < tiny:
            faint.append(j)
    return faint, n_ordinary


def plan(cnp.ndarray bounds not None, double tiny, double low, double high, bint inverse=False):
    """The maps from each column's bounds on to `low` and `high`, or back."""
    cdef Py_ssize_t j, n = cnp.PyArray_SIZE(bounds) // 4
    cdef const Bounds* columns = <const Bounds*>readable(bounds, FLOAT64, 4 * n)
    cdef cnp.ndarray result = new_matrix(n, MAP_FIELDS)
    cdef Map* maps = <Map*>cnp.PyArray_DATA(result)
    cdef Interval own, common = interval_of(Bounds(Exact(low, 0), Exact(high, 0)), 0)
    for j in range(n):
        own = interval_of(columns[j], tiny)
        maps[j] = map_between(common, own) if inverse else map_between(own, common)
    return result


def linear_plan(cnp.ndarray slopes not None, cnp.ndarray offsets not None, bint inverse=False):
    """The maps `x * slope + offset`, or back."""
    cdef Py_ssize_t j, n = cnp.PyArray_SIZE(slopes)
    cdef const double* slope = <const double*>readable(slopes, FLOAT64, n)
    cdef const double* offset = <const double*>readable(offsets, FLOAT64, n)
    cdef cnp.ndarray result = new_matrix(n, MAP_FIELDS)
    cdef Map* maps = <Map*>cnp.PyArray_DATA(result)
    cdef Interval own, unit = Interval(1, Exact(0, 0), 1, 1)
    for j in range(n):
        own = Interval(1, Exact(offset[j], 0), slope[j], offset[j] + slope[j])
        maps[j] = map_between(own, unit) if inverse else map_between(unit, own)
    return result


cdef const double* optional_row(cnp.ndarray row, Py_ssize_t n) except? NULL:
    if row is None:
        return NULL
    return <const double*>readable(row, FLOAT64, n)


def standard_plan(
    Py_ssize_t n, cnp.ndarray means, cnp.ndarray tails, cnp.ndarray scales, bint inverse
):
    """The maps `(x - mean - tail) / scale`, or back. An array that is None is left out."""
    cdef const double* mean = optional_row(means, n)
    cdef const double* tail = optional_row(tails, n)
    cdef const double* scale = optional_row(scales, n)
    cdef cnp.ndarray result = new_matrix(n, MAP_FIELDS)
    cdef Map* maps = <Map*>cnp.PyArray_DATA(result)
    cdef Interval own, unit = Interval(1, Exact(0, 0), 1, 1)
    cdef Py_ssize_t j
    for j in range(n):
        own = Interval(1, Exact(mean[j] if mean else 0, 0), scale[j] if scale else 1, 0)
        own.end = own.start.head + own.width
        # A tail selects a slower loop, so one that moves no result by 1e-11 is dropped.
        if tail and fabs(tail[j]) > 1e-11 * own.width:
            own.start.tail = tail[j]
        maps[j] = map_between(unit, own) if inverse else map_between(own, unit)
    return result


def describe(cnp.ndarray bounds not None, double tiny, double low, double high):
    """Five rows: each column's slope and offset under `plan`, its minimum, maximum and range."""
    cdef Py_ssize_t j, n = cnp.PyArray_SIZE(bounds) // 4
    cdef const Bounds* columns = <const Bounds*>readable(bounds, FLOAT64, 4 * n)
    cdef cnp.ndarray result = new_matrix(5, n)
    cdef double* out = <double*>cnp.PyArray_DATA(result)
    cdef Interval own, common = interval_of(Bounds(Exact(low, 0), Exact(high, 0)), 0)
    cdef Exact least, most
    for j in range(n):
        own = interval_of(columns[j], tiny)
        least, most = columns[j].low, columns[j].high
        if least.head > most.head:
            least.head = most.head = NAN
        out[j] = common.width / own.width * (own.factor / common.factor)
        out[n + j] = low - least.head * out[j]
        out[2 * n + j], out[3 * n + j] = least.head, most.head
        out[4 * n + j] = (most.head - least.head) + (most.tail - least.tail)
    return result
