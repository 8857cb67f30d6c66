"""Finds the lowest and highest of a block of labels, and the first that is no whole number.

For integers the loop is a plain minimum and maximum, which the compiler vectorises.
"""

cimport cython
cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t

from arrays cimport BOOL, FLOAT16, FLOAT64, OTHER, UINT64, Kind, kind_of, number, readable

cnp.import_array()

cdef enum:
    LANES = 16

cdef struct Job:
    Py_ssize_t n
    int64_t low  # For uint64, these hold the same bits.
    int64_t high


cdef inline bint is_whole(double value) noexcept nogil:
    return -9223372036854775808.0 <= value < 9223372036854775808.0 and <int64_t>value == value


cdef Py_ssize_t run(Job* job, const number* items) noexcept nogil:
    cdef number item, low = items[0], high = items[0]
    cdef Py_ssize_t i
    for i in range(job.n):
        item = items[i]
        if number in cython.floating:
            if not is_whole(item):
                return i
        low = item if item < low else low
        high = item if item > high else high
    job.low, job.high = <int64_t>low, <int64_t>high
    return -1


include "by_kind.pxi"


def bounds(cnp.ndarray entries not None):
    """The lowest entry, the highest, and the first row that is no 64-bit integer, or -1."""
    cdef Kind kind = kind_of(entries)
    cdef Job job = Job(cnp.PyArray_SIZE(entries), 0, 0)
    cdef const void* items = readable(entries, OTHER if kind == FLOAT16 else kind, job.n)
    cdef Py_ssize_t bad_row
    if job.n == 0:
        raise ValueError("the kernel needs at least one entry")
    with nogil:
        bad_row = run_by_kind(kind, &job, items)
    if kind == UINT64:
        return <uint64_t>job.low, <uint64_t>job.high, bad_row
    if kind == BOOL:  # NumPy takes any non-zero byte as True.
        return min(job.low, 1), min(job.high, 1), bad_row
    return job.low, job.high, bad_row


def magnitude(cnp.ndarray values not None):
    """The sum of the absolute float64 values: zero if all are, and not finite if any is not."""
    cdef Py_ssize_t row, lane, n = cnp.PyArray_SIZE(values)
    cdef const double* data = <const double*>readable(values, FLOAT64, n)
    cdef double total = 0
    cdef double sums[LANES]
    with nogil:
        for lane in range(LANES):
            sums[lane] = 0
        for row in range(n // LANES):
            for lane in range(LANES):
                sums[lane] += fabs(data[row * LANES + lane])
        for row in range(n - n % LANES, n):
            total += fabs(data[row])
        for lane in range(LANES):
            total += sums[lane]
    return total
