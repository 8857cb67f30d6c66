"""Copies a frame of numbers into one float64 matrix, through Arrow's C stream interface.

The frame libraries turn nulls into NaN several times more slowly, and they round integers beyond
2**53 without saying so. This kernel also returns what the rounding left out, so nothing is lost.
Arrow does not promise that a buffer is aligned, so every value is read with `memcpy`.
"""

cimport numpy as cnp
from libc.math cimport NAN
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from arrays cimport (
    BOOL, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, OTHER, UINT8, UINT16, UINT32, UINT64,
    Kind, number,
)
from grid cimport Exact, exactly
from stream cimport Batch, batch_in, export, total_rows

cnp.import_array()

# By Arrow's format string. OTHER stands for the null type, whose columns have no buffers.
cdef dict KINDS = {
    b"b": BOOL, b"c": INT8, b"s": INT16, b"i": INT32, b"l": INT64, b"C": UINT8, b"S": UINT16,
    b"I": UINT32, b"L": UINT64, b"f": FLOAT32, b"g": FLOAT64, b"n": OTHER,
}

# For each byte of validity bits, what its eight cells are multiplied by.
cdef double[256][8] FACTORS = [
    [1.0 if byte >> bit & 1 else NAN for bit in range(8)] for byte in range(256)
]

cdef struct Job:
    int64_t first, n_rows
    double* out
    bint wants_tails

include "by_kind.pxi"


cdef Py_ssize_t run(Job* job, const number* items) noexcept nogil:
    """Write the nearest doubles, or else what they leave out. Gives how many are not exact."""
    cdef const char* data = <const char*>items + job.first * sizeof(number)
    cdef double* out = job.out
    cdef bint wants_tails = job.wants_tails
    cdef number value
    cdef Exact pair
    cdef int64_t i, n_rounded = 0
    for i in range(job.n_rows):
        memcpy(&value, data + i * sizeof(number), sizeof(number))
        pair = exactly(value)
        out[i] = pair.tail if wants_tails else pair.head
        n_rounded += pair.tail != 0
    return n_rounded


cdef inline bint bit_at(const uint8_t* bits, int64_t i) noexcept nogil:
    return bits[i >> 3] >> (i & 7) & 1


cdef void blank_nulls(const uint8_t* valid, int64_t first, int64_t n, double* out) noexcept nogil:
    """Multiplies by 1 or NaN, since a branch on each cell would be mispredicted."""
    cdef int64_t i, bit, head = min(-first & 7, n), n_bytes = (n - head) // 8
    cdef const uint8_t* whole_bytes = valid + (first + head) // 8
    cdef double factors[8]
    for i in range(head):
        out[i] *= FACTORS[bit_at(valid, first + i)][0]
    for i in range(n_bytes):
        memcpy(factors, FACTORS[whole_bytes[i]], sizeof(factors))
        for bit in range(8):
            out[head + 8 * i + bit] *= factors[bit]
    for i in range(head + 8 * n_bytes, n):
        out[i] *= FACTORS[bit_at(valid, first + i)][0]


cdef Py_ssize_t copy_column(
    const Batch* batch, Py_ssize_t j, Kind kind, double* out, bint wants_tails
) noexcept nogil:
    cdef const Batch* column = batch.children[j]
    cdef Job job = Job(batch.offset + column.offset, batch.length, out, wants_tails)
    cdef Py_ssize_t i, n_rounded = 0
    if kind == OTHER:
        for i in range(job.n_rows):
            out[i] = NAN
        return 0
    if kind == BOOL:
        for i in range(job.n_rows):
            out[i] = bit_at(column.buffers[1], job.first + i)
    else:
        n_rounded = run_by_kind(kind, &job, <const void*>column.buffers[1])
    if column.null_count and column.buffers[0]:
        blank_nulls(column.buffers[0], job.first, job.n_rows, out)
    return n_rounded


cdef bint copy_batches(list batches, bytes kinds, cnp.ndarray matrix, bint wants_tails) except -1:
    """Fill the column-major `matrix`, and say whether an integer was rounded."""
    cdef Py_ssize_t j, n_rounded = 0, n_rows = matrix.shape[0], n_columns = len(kinds)
    cdef const char* kind_at = kinds
    cdef double* out = <double*>matrix.data
    cdef const Batch* batch
    for capsule in batches:
        batch = batch_in(capsule)
        with nogil:
            for j in range(n_columns):
                if not wants_tails or kind_at[j] == INT64 or kind_at[j] == UINT64:
                    n_rounded += copy_column(
                        batch, j, <Kind>kind_at[j], out + j * n_rows, wants_tails
                    )
        out += batch.length
    return n_rounded > 0


def read(frame):
    """The cells as the nearest doubles, with NaN for null, and what those leave out, or None."""
    own_format, formats, batches = export(frame)
    if own_format != b"+s" or not KINDS.keys() >= set(formats):
        raise TypeError("the kernel needs a frame of plain numbers")
    cdef bytes kinds = bytes([KINDS[format] for format in formats])
    cdef cnp.npy_intp[2] shape = [total_rows(batches), len(kinds)]
    heads, tails = cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, 1), None
    if copy_batches(batches, kinds, heads, False):
        tails = cnp.PyArray_ZEROS(2, shape, cnp.NPY_FLOAT64, 1)
        copy_batches(batches, kinds, tails, True)
    return heads, tails
