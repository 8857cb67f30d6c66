"""Single passes over numbers: their bounds, their total size and each row's highest score."""

cimport cython
cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
)

from arrays cimport (
    BOOL, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64,
    Kind, kind_of, number, readable, writable,
)
from codes cimport BLOCK

cnp.import_array()

cdef enum:
    LANES = 16

ctypedef const void* Address


cdef inline bint is_whole(double value) noexcept nogil:
    return -9223372036854775808.0 <= value < 9223372036854775808.0 and <int64_t>value == value


cdef object find_bounds(const number* values, Py_ssize_t n):
    cdef number low = values[0], high = values[0]
    cdef Py_ssize_t i, bad_row = -1
    with nogil:
        for i in range(n):
            if number in cython.floating:
                if not is_whole(values[i]):
                    bad_row = i
                    break
            low = values[i] if values[i] < low else low
            high = values[i] if values[i] > high else high
    return (0, 0, bad_row) if bad_row >= 0 else (int(low), int(high), -1)


def bounds(cnp.ndarray keys not None):
    """The lowest key, the highest, and the first row that is no 64-bit integer, or -1."""
    cdef Kind kind = kind_of(keys)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(keys)
    cdef Address data = readable(keys, kind, n)
    if n == 0:
        raise ValueError("the kernel needs at least one key")
    if kind == BOOL:
        low, high, _ = find_bounds(<const uint8_t*>data, n)
        return min(low, 1), min(high, 1), -1
    if kind == INT8:
        return find_bounds(<const int8_t*>data, n)
    if kind == INT16:
        return find_bounds(<const int16_t*>data, n)
    if kind == INT32:
        return find_bounds(<const int32_t*>data, n)
    if kind == INT64:
        return find_bounds(<const int64_t*>data, n)
    if kind == UINT8:
        return find_bounds(<const uint8_t*>data, n)
    if kind == UINT16:
        return find_bounds(<const uint16_t*>data, n)
    if kind == UINT32:
        return find_bounds(<const uint32_t*>data, n)
    if kind == UINT64:
        return find_bounds(<const uint64_t*>data, n)
    if kind == FLOAT32:
        return find_bounds(<const float*>data, n)
    return find_bounds(<const double*>readable(keys, FLOAT64, n), n)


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


cdef struct Scores:
    Py_ssize_t n_rows
    Py_ssize_t n_classes
    Py_ssize_t row_step
    Py_ssize_t class_step
    int32_t* winners


cdef bint winners_across_rows(const number* data, Scores scores) noexcept nogil:
    """Compares one class at a time over many rows: for few classes, or class-major memory."""
    cdef number best[BLOCK]
    cdef number score
    cdef int32_t* winners
    cdef const number* column
    cdef Py_ssize_t start = 0, n, i
    cdef int32_t position, has_nan = 0
    while start < scores.n_rows:
        n = min(<Py_ssize_t>BLOCK, scores.n_rows - start)
        winners = scores.winners + start
        for i in range(n):
            best[i], winners[i] = data[(start + i) * scores.row_step], 0
        for position in range(scores.n_classes):
            column = data + start * scores.row_step + position * scores.class_step
            for i in range(n):
                score = column[i * scores.row_step]
                has_nan |= score != score
                winners[i] = position if score > best[i] else winners[i]
                best[i] = score if score > best[i] else best[i]
        start += n
    return not has_nan


def winners(cnp.ndarray table not None, cnp.ndarray out not None):
    """Write the position of each row's first highest score. False if a score is NaN."""
    cdef Kind kind = kind_of(table)
    cdef Py_ssize_t itemsize = cnp.PyArray_ITEMSIZE(table)
    cdef Address data = cnp.PyArray_DATA(table)
    cdef Scores scores
    cdef int found = -1
    if table.ndim != 2 or not 0 < table.shape[1] < 2147483647:
        raise ValueError("the kernel needs a table of scores")
    if itemsize == 0 or table.strides[0] % itemsize or table.strides[1] % itemsize:
        raise ValueError("the kernel needs strides of whole items")
    scores.n_rows, scores.n_classes = table.shape[0], table.shape[1]
    scores.row_step, scores.class_step = table.strides[0] // itemsize, table.strides[1] // itemsize
    scores.winners = <int32_t*>writable(out, INT32, scores.n_rows)
    with nogil:
        if kind == BOOL or kind == UINT8:
            found = winners_across_rows(<const uint8_t*>data, scores)
        elif kind == INT64:
            found = winners_across_rows(<const int64_t*>data, scores)
        elif kind == FLOAT32:
            found = winners_across_rows(<const float*>data, scores)
        elif kind == FLOAT64:
            found = winners_across_rows(<const double*>data, scores)
    if found < 0:
        raise TypeError("the kernel cannot read this dtype, byte order or alignment")
    return found == 1
