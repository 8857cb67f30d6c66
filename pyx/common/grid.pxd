# What the scaling kernels share: a view of a table of numbers with any strides, and the layout of a
# column's bounds and of its map. A 64-bit integer does not fit in a double, so values travel as the
# unevaluated sum of two doubles, the "double-double" of Dekker, "A floating-point technique for
# extending the available precision" (1971). That keeps nanosecond timestamps apart.

cimport numpy as cnp
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from arrays cimport BOOL, FLOAT16, FLOAT64, OTHER, Kind, kind_of, number

# A double, and what rounding to it left out. Unlike any one dtype, this holds every cell exactly.
cdef struct Exact:
    double head
    double tail

# A column without values runs from +inf to -inf, which merges as the identity.
cdef struct Bounds:
    Exact low
    Exact high

# A map takes x to its position t in one interval, and t to y in another. `shrink` and `grow` are 1,
# or 1/2 and 2 where a difference could overflow. `end` makes the upper end land exactly.
# t = (x * shrink - start - tail) / width, and then y = (end if t == 1 else t * gain + base) * grow
cdef struct Map:
    double shrink, start, tail, width, gain, base, end, grow

cdef enum:
    MAP_FIELDS = 8

cdef struct Grid:
    char* data
    Kind kind
    bint is_exact  # The cells are Exact pairs.
    Py_ssize_t n_rows
    Py_ssize_t n_columns
    Py_ssize_t row_step  # in bytes
    Py_ssize_t column_step


cdef inline Grid grid_of(cnp.ndarray array) except *:
    """A matrix of any strides. A third axis of two doubles holds Exact pairs."""
    cdef Grid grid
    grid.kind = kind_of(array)
    grid.is_exact = cnp.PyArray_NDIM(array) == 3
    if grid.kind == OTHER or grid.kind == BOOL or grid.kind == FLOAT16:
        raise TypeError("the kernel cannot read this dtype, byte order or alignment")
    if cnp.PyArray_NDIM(array) != 2 and not (
        grid.is_exact
        and grid.kind == FLOAT64
        and cnp.PyArray_DIM(array, 2) == 2
        and cnp.PyArray_IS_C_CONTIGUOUS(array)
    ):
        raise ValueError("the kernel needs a matrix of numbers or of contiguous pairs")
    grid.data = cnp.PyArray_BYTES(array)
    grid.n_rows, grid.n_columns = cnp.PyArray_DIM(array, 0), cnp.PyArray_DIM(array, 1)
    grid.row_step, grid.column_step = cnp.PyArray_STRIDE(array, 0), cnp.PyArray_STRIDE(array, 1)
    return grid


cdef inline bint runs_down_columns(const Grid* grid) noexcept nogil:
    """Whether a column's cells lie closer together than a row's, and are worth a loop."""
    cdef Py_ssize_t down = grid.row_step, across = grid.column_step
    return grid.n_rows > 16 and 0 < max(down, -down) < max(across, -across)


cdef inline double double_of(uint64_t bits) noexcept nogil:
    cdef double value
    memcpy(&value, &bits, 8)
    return value


cdef inline Exact exactly(number value) noexcept nogil:
    cdef Exact pair
    cdef double upper, lower
    cdef uint32_t sign = 0x80000000U if number is int64_t else 0
    if number is int64_t or number is uint64_t:
        # Each half becomes the low bits of a power of two, since no vector instruction casts it.
        upper = double_of(<uint64_t>0x453 << 52 | (<uint64_t>value >> 32 ^ sign))
        upper -= 2.0**84 + 2.0**32 * sign
        lower = double_of(<uint64_t>0x433 << 52 | <uint32_t>value) - 2.0**52
        # Both are exact, so the error of their sum can be recovered.
        pair.head = upper + lower
        pair.tail = lower - (pair.head - upper)
    else:
        pair.head, pair.tail = value, 0
    return pair


cdef inline cnp.ndarray new_matrix(Py_ssize_t n_rows, Py_ssize_t n_columns):
    cdef cnp.npy_intp[2] shape = [n_rows, n_columns]
    return cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, 0)
