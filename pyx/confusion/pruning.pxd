# Finds the classes that a table of counts uses, and copies it with only some of them.

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t

# A cell that is only moved or tested for zero: float64 passes as int64.
ctypedef fused cell:
    uint8_t
    int64_t


cdef inline Py_ssize_t mark_used(
    const cell* table, Py_ssize_t width, uint8_t* is_used
) noexcept nogil:
    """Mark the classes whose row or column is not all zero. Gives the number of such rows."""
    cdef Py_ssize_t row, column, n_rows = 0
    cdef cell in_row
    for row in range(width):
        in_row = 0
        for column in range(width):
            in_row |= table[row * width + column]
        if in_row:
            for column in range(width):
                is_used[column] |= table[row * width + column] != 0
            is_used[row] = 1
            n_rows += 1
    return n_rows


cdef inline cnp.ndarray marked(const uint8_t* marks, Py_ssize_t size):
    cdef cnp.npy_intp i, n = 0
    for i in range(size):
        n += marks[i]
    cdef cnp.ndarray positions = cnp.PyArray_EMPTY(1, &n, cnp.NPY_INT64, 0)
    n = 0
    for i in range(size):
        if marks[i]:
            (<int64_t*>positions.data)[n] = i
            n += 1
    return positions


cdef inline void pick_cells(
    const cell* table, Py_ssize_t width, const int64_t* classes, Py_ssize_t n, cell* out
) noexcept nogil:
    cdef Py_ssize_t row, column
    for row in range(n):
        for column in range(n):
            out[row * n + column] = (
                table[classes[row] * width + classes[column]]
                if (classes[row] | classes[column]) >= 0 else 0
            )
