"""Copies chosen rows of an array or list.

The rows of a random split lie anywhere in memory, so the time goes to waiting for the cache. Since
they are all known beforehand, each loop asks for the rows that it will need a little later. Where a
row's items lie far apart, as in Fortran order, `put` reads the source in order and scatters the
writes instead. The distances below are exercised by the sweep's `train_test_split` cases.
"""

cimport numpy as cnp
from cpython.list cimport PyList_New
from cpython.ref cimport Py_XDECREF, Py_XINCREF, PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from arrays cimport UINT32, prefetch, readable

cnp.import_array()

cdef enum:
    CACHE_LINE = 64
    LINES_AHEAD = 96  # How early `take` fetches a row of numbers, in cache lines,
    ITEMS_AHEAD = 16  # and an object, in rows.
    ROWS_AHEAD = 8  # How early `put` fetches the row that it will write.
    BLOCK = 1024  # The row numbers of a block stay in the first-level cache.

cdef struct Table:
    char* data
    size_t n_rows
    Py_ssize_t n_columns
    Py_ssize_t itemsize
    Py_ssize_t row_stride
    Py_ssize_t column_stride


cdef Table table_of(cnp.ndarray array) except *:
    cdef Table table
    cdef int ndim = cnp.PyArray_NDIM(array)
    if not 1 <= ndim <= 2:
        raise ValueError("the kernel needs one or two axes")
    table.data = <char*>cnp.PyArray_DATA(array)
    table.itemsize = cnp.PyArray_ITEMSIZE(array)
    table.n_rows, table.row_stride = cnp.PyArray_DIM(array, 0), cnp.PyArray_STRIDE(array, 0)
    table.n_columns = cnp.PyArray_DIM(array, 1) if ndim == 2 else 1
    table.column_stride = cnp.PyArray_STRIDE(array, 1) if table.n_columns > 1 else table.itemsize
    return table


cdef Table output_for(cnp.ndarray source, cnp.ndarray out) except *:
    cdef Table table = table_of(out)
    if source.dtype != out.dtype or (out.dtype.hasobject and not holds_objects(out)):
        raise TypeError("the kernel needs two arrays of one plain dtype")
    if not (cnp.PyArray_IS_C_CONTIGUOUS(out) and cnp.PyArray_ISWRITEABLE(out)):
        raise ValueError("the kernel needs a contiguous, writable array")
    if table.n_columns != table_of(source).n_columns:
        raise ValueError("the kernel needs two arrays of one width")
    return table


cdef inline bint holds_objects(cnp.ndarray array) noexcept:
    return cnp.PyArray_TYPE(array) == cnp.NPY_OBJECT


cdef inline char* row_of(Table table, size_t row) noexcept nogil:
    return table.data + <Py_ssize_t>row * table.row_stride


cdef inline bint copy_rows(
    Table source, const uint32_t* rows, Py_ssize_t n, char* out, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t n_lines = min((width + CACHE_LINE - 1) // CACHE_LINE, <Py_ssize_t>16)
    cdef Py_ssize_t i, line, ahead = LINES_AHEAD // max(n_lines, 1)
    cdef const char* coming
    for i in range(n):
        if i + ahead < n and rows[i + ahead] < source.n_rows:
            coming = row_of(source, rows[i + ahead])
            for line in range(n_lines):
                prefetch(coming + line * CACHE_LINE)
            if width > 8:
                prefetch(coming + width - 1)
        if rows[i] >= source.n_rows:
            return False
        memcpy(out + i * width, row_of(source, rows[i]), width)
    return True


cdef int copy_objects(Table source, const uint32_t* rows, Py_ssize_t n, PyObject** out) except -1:
    cdef Py_ssize_t i, column
    cdef PyObject* item
    for i in range(n):
        if i + 2 * ITEMS_AHEAD < n and rows[i + 2 * ITEMS_AHEAD] < source.n_rows:
            prefetch(row_of(source, rows[i + 2 * ITEMS_AHEAD]))
        if i + ITEMS_AHEAD < n and rows[i + ITEMS_AHEAD] < source.n_rows and source.n_columns:
            memcpy(&item, row_of(source, rows[i + ITEMS_AHEAD]), sizeof(item))
            prefetch(item)  # Its reference count is about to change.
        if rows[i] >= source.n_rows:
            raise IndexError("the kernel needs rows that exist")
        for column in range(source.n_columns):
            memcpy(&item, row_of(source, rows[i]) + column * source.column_stride, sizeof(item))
            Py_XINCREF(item)
            item, out[0] = out[0], item
            Py_XDECREF(item)
            out += 1
    return 0


def take(cnp.ndarray source not None, cnp.ndarray rows not None, cnp.ndarray out not None):
    """`out[:] = source[rows]`, for rows with no gaps in them."""
    cdef Table table = table_of(source), target = output_for(source, out)
    cdef Py_ssize_t n = target.n_rows, width = table.n_columns * table.itemsize
    cdef const uint32_t* chosen = <const uint32_t*>readable(rows, UINT32, n)
    cdef bint valid
    if holds_objects(source):
        copy_objects(table, chosen, n, <PyObject**>target.data)
        return
    if table.column_stride != table.itemsize:
        raise ValueError("the kernel needs contiguous rows")
    with nogil:  # A width that the compiler knows turns the copy into one instruction.
        if width == 8:
            valid = copy_rows(table, chosen, n, target.data, 8)
        elif width == 4:
            valid = copy_rows(table, chosen, n, target.data, 4)
        elif width == 1:
            valid = copy_rows(table, chosen, n, target.data, 1)
        else:
            valid = copy_rows(table, chosen, n, target.data, width)
    if not valid:
        raise IndexError("the kernel needs rows that exist")


def take_items(list items not None, cnp.ndarray rows not None):
    """The items at `rows` as a new list."""
    cdef Py_ssize_t n = cnp.PyArray_SIZE(rows)
    cdef const uint32_t* chosen = <const uint32_t*>readable(rows, UINT32, n)
    cdef list taken = PyList_New(n)
    cdef Table table = Table(
        <char*>PySequence_Fast_ITEMS(items), len(items), 1, sizeof(void*), sizeof(void*), 0
    )
    copy_objects(table, chosen, n, PySequence_Fast_ITEMS(taken))
    return taken


cdef inline void pack(
    char* target, const char* item, Py_ssize_t n, Py_ssize_t stride, Py_ssize_t itemsize
) noexcept nogil:
    cdef Py_ssize_t column
    for column in range(n):
        memcpy(target + column * itemsize, item + column * stride, itemsize)


cdef void place_rows(Table source, const uint32_t* places, Table out) noexcept nogil:
    cdef size_t kept[BLOCK]
    cdef size_t row, start = 0
    cdef Py_ssize_t i, n_kept, line, width = source.n_columns * source.itemsize
    cdef const char* item
    cdef char* target
    while start < source.n_rows:
        n_kept = 0  # Listing the rows first spares a branch that cannot be predicted.
        for row in range(start, min(start + BLOCK, source.n_rows)):
            kept[n_kept] = row
            n_kept += places[row] < out.n_rows
        for i in range(n_kept):
            if i + ROWS_AHEAD < n_kept:
                target = row_of(out, places[kept[i + ROWS_AHEAD]])
                for line in range((width + CACHE_LINE - 1) // CACHE_LINE):
                    prefetch(target + line * CACHE_LINE)
                prefetch(target + width - 1)
            item, target = row_of(source, kept[i]), row_of(out, places[kept[i]])
            if source.itemsize == 8:
                pack(target, item, source.n_columns, source.column_stride, 8)
            elif source.itemsize == 4:
                pack(target, item, source.n_columns, source.column_stride, 4)
            elif source.itemsize == 1:
                pack(target, item, source.n_columns, source.column_stride, 1)
            else:
                pack(target, item, source.n_columns, source.column_stride, source.itemsize)
        start += BLOCK


def put(cnp.ndarray source not None, cnp.ndarray places not None, cnp.ndarray out not None):
    """`out[places] = source`, for any strides. A row whose place is out of range is left out."""
    cdef Table table = table_of(source), target = output_for(source, out)
    cdef const uint32_t* chosen = <const uint32_t*>readable(places, UINT32, table.n_rows)
    if holds_objects(source):
        raise TypeError("the kernel cannot place objects")
    with nogil:
        place_rows(table, chosen, target)
