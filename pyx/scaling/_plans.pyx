"""Finds the map of each column from one interval on to another, so that both ends land exactly.

A plan is a float64 array with one `Map` in each row. Scaling and its inverse differ only in it.
"""

cimport numpy as cnp
from libc.math cimport NAN, fabs

from arrays cimport FLOAT64, readable
from grid cimport MAP_FIELDS, Bounds, Exact, Map

cnp.import_array()

# An interval, in units of `1 / factor`. The factor is 1/2 where a difference could overflow.
cdef struct Interval:
    double factor
    Exact start
    double width
    double end


cdef inline Interval interval_of(Bounds bounds, double noise) noexcept nogil:
    """A range below `noise`, both in itself and relative to its ends, is given the width 1."""
    cdef Exact low = bounds.low, high = bounds.high
    cdef double size = max(fabs(low.head), fabs(high.head))
    cdef double factor = 0.5 if size > 1e290 else 1
    cdef double width = (high.head * factor - low.head * factor) + (high.tail - low.tail)
    if low.head > high.head:
        return Interval(1, Exact(NAN, 0), NAN, NAN)
    if width == 0 or width < noise * min(size, 1.0):
        width, high.head = factor, low.head + 1
    return Interval(factor, Exact(low.head * factor, low.tail), width, high.head * factor)


cdef inline Map map_between(Interval source, Interval target) noexcept nogil:
    return Map(
        source.factor, source.start.head, source.start.tail, source.width,
        target.width, target.start.head, target.end, 1 if target.factor == 1 else 2,
    )


cdef inline cnp.ndarray new_matrix(Py_ssize_t n_rows, Py_ssize_t n_columns):
    cdef cnp.npy_intp[2] shape = [n_rows, n_columns]
    return cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, 0)


def plan(cnp.ndarray bounds not None, double noise, double low, double high, bint inverse=False):
    """The maps from each column's bounds on to `low` and `high`, or back."""
    cdef Py_ssize_t j, n = cnp.PyArray_SIZE(bounds) // 4
    cdef const Bounds* columns = <const Bounds*>readable(bounds, FLOAT64, 4 * n)
    cdef cnp.ndarray result = new_matrix(n, MAP_FIELDS)
    cdef Map* maps = <Map*>cnp.PyArray_DATA(result)
    cdef Interval own, common = interval_of(Bounds(Exact(low, 0), Exact(high, 0)), 0)
    for j in range(n):
        own = interval_of(columns[j], noise)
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


def describe(cnp.ndarray bounds not None, double noise, double low, double high):
    """Five rows: each column's slope and offset under `plan`, its minimum, maximum and range."""
    cdef Py_ssize_t j, n = cnp.PyArray_SIZE(bounds) // 4
    cdef const Bounds* columns = <const Bounds*>readable(bounds, FLOAT64, 4 * n)
    cdef cnp.ndarray result = new_matrix(5, n)
    cdef double* out = <double*>cnp.PyArray_DATA(result)
    cdef Interval own, common = interval_of(Bounds(Exact(low, 0), Exact(high, 0)), 0)
    cdef Exact least, most
    for j in range(n):
        own = interval_of(columns[j], noise)
        least, most = columns[j].low, columns[j].high
        if least.head > most.head:
            least.head = most.head = NAN
        out[j] = common.width / own.width * (own.factor / common.factor)
        out[n + j] = low - least.head * out[j]
        out[2 * n + j], out[3 * n + j] = least.head, most.head
        out[4 * n + j] = (most.head - least.head) + (most.tail - least.tail)
    return result
