"""Reads a frame of numbers through Arrow's C stream interface.

The frame libraries turn nulls into NaN several times more slowly, and round integers in silence.
"""

cimport cython
cimport numpy as cnp
from libc.math cimport NAN
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
)
from libc.string cimport memcpy

from arrays cimport number
from grid cimport Exact, exactly
from stream cimport Batch, batch_in, export

cnp.import_array()

# For each byte of validity bits, what its eight cells are multiplied by.
cdef double[256][8] FACTORS = [
    [1.0 if byte >> bit & 1 else NAN for bit in range(8)] for byte in range(256)
]


cdef inline bint bit_at(const uint8_t* bits, int64_t i) noexcept nogil:
    return bits[i >> 3] >> (i & 7) & 1


cdef bint convert(
    const uint8_t* data, int64_t first, int64_t n, double* out, number* _
) noexcept nogil:
    """False if an integer was rounded."""
    cdef number value
    cdef Exact pair
    cdef int64_t i, n_rounded = 0
    for i in range(n):
        memcpy(&value, data + (first + i) * sizeof(number), sizeof(number))  # of any alignment
        pair = exactly(value)
        out[i] = pair.head
        n_rounded += pair.tail != 0
    return not n_rounded


cdef bint convert_any(
    char format, const uint8_t* data, int64_t first, int64_t n, double* out
) noexcept nogil:
    cdef int64_t i
    if format == c"b":
        for i in range(n):
            out[i] = bit_at(data, first + i)
        return True
    if format == c"c":
        return convert(data, first, n, out, <int8_t*>NULL)
    if format == c"s":
        return convert(data, first, n, out, <int16_t*>NULL)
    if format == c"i":
        return convert(data, first, n, out, <int32_t*>NULL)
    if format == c"l":
        return convert(data, first, n, out, <int64_t*>NULL)
    if format == c"C":
        return convert(data, first, n, out, <uint8_t*>NULL)
    if format == c"S":
        return convert(data, first, n, out, <uint16_t*>NULL)
    if format == c"I":
        return convert(data, first, n, out, <uint32_t*>NULL)
    if format == c"L":
        return convert(data, first, n, out, <uint64_t*>NULL)
    if format == c"f":
        return convert(data, first, n, out, <float*>NULL)
    return format == c"g" and convert(data, first, n, out, <double*>NULL)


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


cdef bint copy_column(const Batch* batch, Py_ssize_t j, char format, double* out) noexcept nogil:
    cdef const Batch* column = batch.children[j]
    cdef int64_t first = batch.offset + column.offset, n = batch.length
    if column.n_buffers != 2 or not convert_any(format, column.buffers[1], first, n, out):
        return False
    if column.null_count and column.buffers[0]:
        blank_nulls(column.buffers[0], first, n, out)
    return True


@cython.final
cdef class Export:
    """A frame's own memory, kept alive for reading."""

    cdef bytes formats  # A letter for each column.
    cdef list batches

    def __cinit__(self, frame):
        own_format, formats, self.batches = export(frame)
        if own_format != b"+s":
            raise TypeError("the kernel needs a frame")
        self.formats = b"".join([format if len(format) == 1 else b"?" for format in formats])

    def read(self, Py_ssize_t first, Py_ssize_t stop):
        """These columns in float64 with NaN for null, and the positions of those left unfilled.

        They are the ones of another type, or with integers that float64 would round.
        """
        if not 0 <= first <= stop <= len(self.formats):
            raise IndexError("the kernel needs columns of the frame")
        cdef Py_ssize_t j, n_rows = sum([batch_in(capsule).length for capsule in self.batches])
        cdef cnp.npy_intp[2] shape = [n_rows, stop - first]
        cdef cnp.ndarray matrix = cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, 1)
        cdef cnp.ndarray unfilled = cnp.PyArray_ZEROS(1, shape + 1, cnp.NPY_BOOL, 0)
        cdef double* out = <double*>matrix.data
        cdef const char* formats = self.formats
        cdef const Batch* batch
        for capsule in self.batches:
            batch = batch_in(capsule)
            with nogil:
                for j in range(first, stop):
                    if not copy_column(batch, j, formats[j], out + (j - first) * n_rows):
                        unfilled.data[j - first] = True
            out += batch.length
        return matrix, unfilled.nonzero()[0].tolist()
