"""Finds the classes and tables in a stack that hold rows, and picks or reorders them."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t

from arrays cimport BOOL, FLOAT64, INT64, kind_of, readable
from pruning cimport mark_used, marked, pick_cells

cnp.import_array()


cdef const void* cells_of(cnp.ndarray tables) except NULL:
    if tables.ndim != 3 or tables.shape[1] != tables.shape[2]:
        raise ValueError("the kernel needs a stack of tables")
    if kind_of(tables) not in (BOOL, INT64, FLOAT64):
        raise TypeError("the kernel needs bool, int64 or float64 cells")
    return readable(tables, kind_of(tables), cnp.PyArray_SIZE(tables))


def in_use(cnp.ndarray tables not None):
    """The positions of the classes, and of the tables, that have a cell that is not zero."""
    cdef const void* cells = cells_of(tables)
    cdef Py_ssize_t i, n_tables = tables.shape[0], width = tables.shape[1]
    cdef bint is_bool = kind_of(tables) == BOOL
    cdef bytearray marks = bytearray(width + n_tables)
    cdef uint8_t* is_used = marks
    with nogil:
        for i in range(n_tables):
            is_used[width + i] = 0 < (
                mark_used(<const uint8_t*>cells + i * width * width, width, is_used) if is_bool
                else mark_used(<const int64_t*>cells + i * width * width, width, is_used)
            )
    return marked(is_used, width), marked(is_used + width, n_tables)


def pick(cnp.ndarray tables not None, cnp.ndarray groups not None, cnp.ndarray classes not None):
    """The tables at `groups`, with the rows and columns at `classes`. Those at -1 are zero."""
    cdef const void* cells = cells_of(tables)
    cdef Py_ssize_t i, width = tables.shape[1], n = len(classes), n_tables = len(groups)
    cdef const int64_t* group = <const int64_t*>readable(groups, INT64, n_tables)
    cdef const int64_t* kept = <const int64_t*>readable(classes, INT64, n)
    cdef bint is_bool = kind_of(tables) == BOOL, valid = True
    for i in range(n_tables):
        valid &= 0 <= group[i] < tables.shape[0]
    for i in range(n):
        valid &= kept[i] < width
    if not valid:
        raise IndexError("a position lies outside the tables")
    cdef cnp.npy_intp[3] shape = [n_tables, n, n]
    cdef cnp.ndarray out = cnp.PyArray_EMPTY(3, shape, cnp.PyArray_TYPE(tables), 0)
    with nogil:
        for i in range(n_tables):
            if is_bool:
                pick_cells(
                    <const uint8_t*>cells + group[i] * width * width, width,
                    kept, n, <uint8_t*>out.data + i * n * n,
                )
            else:
                pick_cells(
                    <const int64_t*>cells + group[i] * width * width, width,
                    kept, n, <int64_t*>out.data + i * n * n,
                )
    return out
