"""Counts and renumbers the entries of a column of labels, which are small whole numbers.

Both loops read a block of any numeric dtype as checked 32-bit codes (see codes.pxd), and then index
an array by them. An entry outside that array raises IndexError.
"""

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memset

from arrays cimport INT32, INT64, UINT8, kind_of, readable, writable
from codes cimport BLOCK, Column, block_size, column_of, read_codes

cnp.import_array()

cdef enum:
    LANES = 4  # Separate tallies, so that a run of equal codes does not wait on one counter.
    FEW_CODES = 256

ctypedef fused output:
    uint8_t
    int32_t


cdef bint tally_codes(const Column* column, int64_t* counts) noexcept nogil:
    cdef uint32_t codes[BLOCK]
    cdef int64_t lanes[FEW_CODES * LANES]
    cdef Py_ssize_t start = 0, n, i
    cdef bint few = column.width <= FEW_CODES
    if few:
        memset(lanes, 0, column.width * LANES * sizeof(int64_t))
    while start < column.size:
        n = block_size(column, start)
        if not read_codes(column, start, n, codes):
            return False
        if few:
            for i in range(n):
                codes[i] = codes[i] * LANES + (<uint32_t>i & (LANES - 1))
            for i in range(n):
                lanes[codes[i]] += 1
        else:
            for i in range(n):
                counts[codes[i]] += 1
        start += n
    if few:
        for i in range(column.width * LANES):
            counts[i // LANES] += lanes[i]
    return True


def tally(cnp.ndarray entries not None, int64_t base, cnp.ndarray counts not None):
    """Add one to `counts[entry - base]` for each entry."""
    cdef Column column = column_of(entries, entries.size, base, counts.size)
    cdef int64_t* totals = <int64_t*>writable(counts, INT64, column.width)
    cdef bint valid
    with nogil:
        valid = tally_codes(&column, totals)
    if not valid:
        raise IndexError("an entry lies outside the counts")


cdef bint look_up(const Column* column, const int32_t* lookup, output* out) noexcept nogil:
    cdef uint32_t codes[BLOCK]
    cdef Py_ssize_t start = 0, n, i
    cdef bint is_identity = column.width <= column.size
    if is_identity:
        for i in range(column.width):
            is_identity &= lookup[i] == i
    while start < column.size:
        n = block_size(column, start)
        if not read_codes(column, start, n, codes):
            return False
        if is_identity:
            for i in range(n):
                out[start + i] = <output>codes[i]
        else:
            for i in range(n):
                out[start + i] = <output>lookup[codes[i]]
        start += n
    return True


def recode(
    cnp.ndarray entries not None, int64_t base, cnp.ndarray lookup not None, cnp.ndarray out
):
    """Write `lookup[entry - base]` to uint8 or int32 `out`."""
    cdef Column column = column_of(entries, entries.size, base, lookup.size)
    cdef const int32_t* targets = <const int32_t*>readable(lookup, INT32, column.width)
    cdef bint valid, narrow = out is not None and kind_of(out) == UINT8
    cdef void* codes = writable(out, UINT8 if narrow else INT32, column.size)
    with nogil:
        if narrow:
            valid = look_up(&column, targets, <uint8_t*>codes)
        else:
            valid = look_up(&column, targets, <int32_t*>codes)
    if not valid:
        raise IndexError("an entry lies outside the lookup")


def read_integers(list items not None):
    """The list as an int64 array, or None unless it holds only `int` objects that fit."""
    cdef cnp.npy_intp row, n = len(items)
    cdef cnp.ndarray out = cnp.PyArray_EMPTY(1, &n, cnp.NPY_INT64, 0)
    cdef int overflow = 0
    for row in range(n):
        if not PyLong_CheckExact(items[row]):
            return None
        (<int64_t*>out.data)[row] = PyLong_AsLongLongAndOverflow(items[row], &overflow)
        if overflow:
            return None
    return out
