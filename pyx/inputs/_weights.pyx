"""Checks sample weights in one pass, by adding up their absolute values.

The sum is zero only if every weight is, and it is not finite if any weight is not. It also bounds
every partial sum that a caller could form later. The additions run in a fixed number of separate
lanes, which lets the compiler vectorise them without changing their order from build to build.
"""

cimport numpy as cnp
from libc.math cimport fabs

from arrays cimport FLOAT64, readable

cnp.import_array()

cdef enum:
    LANES = 16  # Four AVX2 registers, which hides the latency of an addition.


def total_size(cnp.ndarray weights not None):
    """The sum of the absolute values of a float64 array."""
    cdef Py_ssize_t row, lane, n = cnp.PyArray_SIZE(weights)
    cdef const double* data = <const double*>readable(weights, FLOAT64, n)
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
