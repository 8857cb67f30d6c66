# What every kernel's entry point uses to check an array before it takes its address. Kernels take
# plain `ndarray` arguments and switch on their `Kind` (see by_kind.pxi), because dispatching a
# fused `def` over memoryviews costs about a microsecond a call, which is all that a small call has.

cimport numpy as cnp
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
)

cdef extern from *:
    void prefetch "FOLDWISE_PREFETCH"(const void* address) noexcept nogil

ctypedef fused number:
    int8_t
    int16_t
    int32_t
    int64_t
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    float
    double

cdef enum Kind:
    BOOL
    INT8
    INT16
    INT32
    INT64
    UINT8
    UINT16
    UINT32
    UINT64
    FLOAT16
    FLOAT32
    FLOAT64
    OTHER


cdef inline Kind kind_of(cnp.ndarray array) noexcept:
    """The item type, or OTHER unless the items are aligned numbers in native byte order."""
    cdef Py_ssize_t size = cnp.PyArray_ITEMSIZE(array)
    cdef int doublings = (size >= 2) + (size >= 4) + (size >= 8)
    if size > 8 or not (cnp.PyArray_ISALIGNED(array) and cnp.PyArray_ISNOTSWAPPED(array)):
        return OTHER
    if cnp.PyArray_ISSIGNED(array):
        return <Kind>(<int>INT8 + doublings)
    if cnp.PyArray_ISUNSIGNED(array):
        return <Kind>(<int>UINT8 + doublings)
    if cnp.PyArray_ISFLOAT(array):
        return <Kind>(<int>FLOAT16 + doublings - 1)
    return BOOL if cnp.PyArray_ISBOOL(array) else OTHER


cdef inline const void* readable(cnp.ndarray array, Kind kind, Py_ssize_t size) except NULL:
    """The address of `array`, which must be `size` items of `kind` in C order."""
    if array is None or kind == OTHER or kind_of(array) != kind:
        raise TypeError("the kernel cannot read this dtype, byte order or alignment")
    if cnp.PyArray_SIZE(array) != size or not cnp.PyArray_IS_C_CONTIGUOUS(array):
        raise ValueError(f"the kernel needs {size} contiguous items")
    return cnp.PyArray_DATA(array)


cdef inline void* writable(cnp.ndarray array, Kind kind, Py_ssize_t size) except NULL:
    """As `readable`, for an array that the kernel changes."""
    cdef const void* address = readable(array, kind, size)
    if not cnp.PyArray_ISWRITEABLE(array):
        raise ValueError("the kernel needs a writable array")
    return <void*>address
