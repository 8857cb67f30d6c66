"""Reads a frame of numbers through Arrow's C stream interface.

The frame libraries turn nulls into NaN several times more slowly, and round integers in silence.
"""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport NAN
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
)
from libc.string cimport memcpy

from arrays cimport number
from grid cimport Exact, exactly

cnp.import_array()

# The layout of these three is fixed by the interface.
cdef struct Schema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags, n_children
    Schema** children
    Schema* dictionary
    void (*release)(Schema*) noexcept nogil
    void* private_data

cdef struct Batch:
    int64_t length, null_count, offset, n_buffers, n_children
    const uint8_t** buffers
    Batch** children
    Batch* dictionary
    void (*release)(Batch*) noexcept nogil
    void* private_data

cdef struct Stream:
    int (*get_schema)(Stream*, Schema*) noexcept nogil
    int (*get_next)(Stream*, Batch*) noexcept nogil
    const char* (*get_last_error)(Stream*) noexcept nogil
    void (*release)(Stream*) noexcept nogil
    void* private_data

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
    cdef int64_t first = batch.offset + column.offset
    if not batch.length:  # Its buffers may be missing.
        return True
    if column.n_buffers != 2 or not convert_any(
        format, column.buffers[1], first, batch.length, out
    ):
        return False
    if column.null_count and column.buffers[0]:
        blank_nulls(column.buffers[0], first, batch.length, out)
    return True


@cython.final
cdef class Export:
    """A frame's own memory, kept alive for reading."""

    cdef bytearray formats  # A letter for each column, or zero.
    cdef Batch* batches
    cdef Py_ssize_t n_batches, n_rows

    def __cinit__(self, frame):
        capsule = frame.__arrow_c_stream__()  # It releases the stream when it is dropped.
        cdef Stream* stream = <Stream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
        self.read_formats(stream)
        while self.read_batch(stream):
            pass

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.n_batches):
            self.batches[i].release(self.batches + i)
        PyMem_Free(self.batches)

    cdef int read_formats(self, Stream* stream) except -1:
        cdef Schema schema
        cdef Py_ssize_t j
        check(stream.get_schema(stream, &schema))
        try:
            if schema.format != b"+s":
                raise TypeError("the kernel needs a frame")
            self.formats = bytearray(schema.n_children)
            for j in range(schema.n_children):
                if not (schema.children[j].format[1] or schema.children[j].dictionary):
                    self.formats[j] = schema.children[j].format[0]
        finally:
            schema.release(&schema)
        return 0

    cdef bint read_batch(self, Stream* stream) except -1:
        cdef Batch* grown
        if not self.n_batches & (self.n_batches + 1):
            grown = <Batch*>PyMem_Realloc(self.batches, 2 * (self.n_batches + 1) * sizeof(Batch))
            if not grown:
                raise MemoryError
            self.batches = grown
        check(stream.get_next(stream, self.batches + self.n_batches))
        if not self.batches[self.n_batches].release:
            return False
        self.n_rows += self.batches[self.n_batches].length
        self.n_batches += 1
        return True

    def read(self, Py_ssize_t first, Py_ssize_t stop):
        """These columns in float64 with NaN for null, and the positions of those left unfilled.

        They are the ones of another type, or with integers that float64 would round.
        """
        if not 0 <= first <= stop <= len(self.formats):
            raise IndexError("the kernel needs columns of the frame")
        cdef cnp.npy_intp[2] shape = [self.n_rows, stop - first]
        cdef cnp.ndarray matrix = cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, 1)
        cdef double* out = <double*>matrix.data
        cdef const char* formats = self.formats
        cdef list unfilled = []
        cdef Py_ssize_t i, j
        cdef bint is_filled
        with nogil:
            for j in range(first, stop):
                is_filled = True
                for i in range(self.n_batches):
                    is_filled = is_filled and copy_column(self.batches + i, j, formats[j], out)
                    out += self.batches[i].length
                if not is_filled:
                    with gil:
                        unfilled.append(j - first)
        return matrix, unfilled


cdef int check(int error) except -1:
    if error:
        raise OSError(error, "the frame could not be exported")
    return 0
