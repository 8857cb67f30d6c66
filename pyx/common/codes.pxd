# Turns the entries of a column of labels, of any numeric type, into 32-bit codes a block at a time.
#
# The kernels that count or look up labels are then written once, for codes. No loop here branches
# on a value: each gathers the evidence of a bad entry (the highest code, lost fractions, high bits)
# and judges it once for the block, so that the compiler can vectorise it.

cimport numpy as cnp
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
)
from libc.string cimport memcpy

from arrays cimport (
    BOOL, FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64,
    Kind, kind_of, number, readable,
)

cdef enum:
    BLOCK = 1024  # Short enough for the first-level cache, long enough to vectorise.
    MAX_ENTRY = 1073741824  # Entries within this distance of zero subtract safely in 32 bits.

# A row's code is its entry minus `base`, and is valid below `width`.
cdef struct Column:
    const char* entries
    Py_ssize_t size
    Py_ssize_t itemsize
    Kind kind
    int64_t base
    uint32_t width
    int32_t bound  # Beyond every valid entry. As a constant, it stops GCC from vectorising.


cdef inline Column column_of(
    cnp.ndarray entries, Py_ssize_t size, int64_t base, int64_t width
) except *:
    cdef Column column
    if entries is None or kind_of(entries) == FLOAT16:
        raise TypeError("the kernel cannot read these entries")
    if not (0 < width and -<int64_t>MAX_ENTRY <= base <= <int64_t>MAX_ENTRY - width):
        raise ValueError("the kernel cannot number this range of entries")
    column.kind = kind_of(entries)
    column.entries = <const char*>readable(entries, column.kind, size)
    column.size = size
    column.itemsize = cnp.PyArray_ITEMSIZE(entries)
    column.base, column.bound = base, 2000000000
    column.width = <uint32_t>width
    return column


cdef inline bint subtract_base(
    const number* entries, Py_ssize_t n, const Column* column, uint32_t* codes
) noexcept nogil:
    cdef number bound = <number>column.bound
    cdef Py_ssize_t i
    cdef uint32_t code, top = 0, lost = 0, base = <uint32_t>column.base
    cdef uint64_t high_bits = 0
    cdef int32_t whole
    cdef number entry, clamped
    cdef double shifted
    cdef uint64_t bits
    for i in range(n):
        entry = entries[i]
        if number is double:
            # Adding 1.5 * 2**52 rounds an entry and leaves it in the low bits, with no cast.
            shifted = entry + 6755399441055744.0
            memcpy(&bits, &shifted, 8)
            high_bits |= bits - <uint64_t>0x4338000000000000ULL + <uint64_t>0x80000000U
            high_bits |= <uint64_t>0 - (shifted - 6755399441055744.0 != entry)
            code = <uint32_t>bits - base
        elif number is float:
            # Casting NaN or a huge value is undefined, so those are clamped first.
            clamped = entry if entry > -bound else -bound
            whole = <int32_t>(clamped if clamped < bound else bound)
            lost |= <number>whole != entry
            code = <uint32_t>whole - base
        else:
            code = <uint32_t>entry - base
            if number is int64_t:
                high_bits |= <uint64_t>entry + <uint64_t>0x80000000U
            elif number is uint64_t or number is uint32_t:
                high_bits |= <uint64_t>entry | <uint64_t>entry << 1
        codes[i] = code
        top = code if code > top else top
    return top < column.width and not lost and not high_bits >> 32


cdef inline bint read_codes(
    const Column* column, Py_ssize_t start, Py_ssize_t n, uint32_t* codes
) noexcept nogil:
    """Write the codes of `n` rows, at most a block. False if any of them is not valid."""
    cdef const char* entries = column.entries + start * column.itemsize
    cdef uint8_t flags[BLOCK]
    cdef Py_ssize_t i
    if column.kind == BOOL:  # NumPy takes any non-zero byte as True.
        for i in range(n):
            flags[i] = entries[i] != 0
        return subtract_base(<const uint8_t*>flags, n, column, codes)
    if column.kind == INT8:
        return subtract_base(<const int8_t*>entries, n, column, codes)
    if column.kind == INT16:
        return subtract_base(<const int16_t*>entries, n, column, codes)
    if column.kind == INT32:
        return subtract_base(<const int32_t*>entries, n, column, codes)
    if column.kind == INT64:
        return subtract_base(<const int64_t*>entries, n, column, codes)
    if column.kind == UINT8:
        return subtract_base(<const uint8_t*>entries, n, column, codes)
    if column.kind == UINT16:
        return subtract_base(<const uint16_t*>entries, n, column, codes)
    if column.kind == UINT32:
        return subtract_base(<const uint32_t*>entries, n, column, codes)
    if column.kind == UINT64:
        return subtract_base(<const uint64_t*>entries, n, column, codes)
    if column.kind == FLOAT32:
        return subtract_base(<const float*>entries, n, column, codes)
    return column.kind == FLOAT64 and subtract_base(<const double*>entries, n, column, codes)


cdef inline Py_ssize_t block_size(const Column* column, Py_ssize_t start) noexcept nogil:
    return min(<Py_ssize_t>BLOCK, column.size - start)
