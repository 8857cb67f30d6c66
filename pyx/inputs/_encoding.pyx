"""Finds the range of the entries of a column of labels, and counts and renumbers them.

Counting and renumbering read a block of any numeric dtype as checked 32-bit codes (see codes.pxd),
and then index an array by them. An entry outside that array raises IndexError.
"""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from arrays cimport (
    BOOL, FLOAT16, INT32, INT64, OTHER, UINT8, UINT64, Kind, kind_of, number, readable, writable
)
from codes cimport BLOCK, Column, block_size, column_of, read_codes
from runs cimport add_runs, comes_in_runs

cnp.import_array()

cdef enum:
    LANES = 4  # Separate tallies, so that a run of equal codes does not wait on one counter.
    FEW_CODES = 256  # The lanes of so many codes stay in the first-level cache.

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
        if comes_in_runs(<const uint32_t*>codes, <const uint32_t*>codes, n):
            if not add_runs(<uint32_t*>codes, <uint32_t*>codes, n, 0, column.width, counts):
                return False
        elif few:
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
