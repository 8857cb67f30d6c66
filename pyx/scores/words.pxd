# What the kernels for scores share. They handle a score as an unsigned word of its own size, so
# that one loop serves floats and integers, and they hold a count as an int64 or a double.

cimport numpy as cnp
from libc.stdint cimport int64_t, uint32_t, uint64_t

from arrays cimport FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64, Kind, kind_of, readable

ctypedef fused word:
    uint32_t
    uint64_t

ctypedef fused count:
    int64_t
    double


cdef inline Kind word_kind(cnp.ndarray array) noexcept:
    return UINT32 if cnp.PyArray_ITEMSIZE(array) == 4 else UINT64


cdef inline Kind score_kind(cnp.ndarray scores) noexcept:
    """The kind of `scores` if the kernels can read it, and otherwise one that it is not."""
    cdef Kind kind = kind_of(scores)
    return kind if kind in (FLOAT32, FLOAT64, INT32) else INT64


cdef inline Kind count_kind(cnp.ndarray counts) noexcept:
    return INT64 if kind_of(counts) == INT64 else FLOAT64


cdef inline word sign_bit(word like) noexcept nogil:
    return (<word>1) << (8 * sizeof(word) - 1)


cdef inline word without_negative_zero(word bits, bint is_float) noexcept nogil:
    return 0 if is_float & (bits == sign_bit(bits)) else bits


cdef inline count restarted(count total, int64_t is_new) noexcept nogil:
    """Zero if `is_new` is 1, and `total` if it is 0, without a branch that ties would mislead."""
    if count is double:
        return total * <double>(1 - is_new)
    else:
        return total & (is_new - 1)


cdef inline const int64_t* offsets_into(cnp.ndarray offsets, Py_ssize_t n_tiers) except NULL:
    """The address of the edges of segments, which must ascend from zero to `n_tiers`."""
    cdef Py_ssize_t i, n = cnp.PyArray_SIZE(offsets)
    cdef const int64_t* edges = <const int64_t*>readable(offsets, INT64, n)
    cdef bint is_bad = n == 0 or edges[0] != 0 or edges[n - 1] != n_tiers
    for i in range(1, n):
        is_bad |= edges[i] < edges[i - 1]
    if is_bad:
        raise ValueError("the kernel needs offsets that ascend through the tiers")
    return edges
