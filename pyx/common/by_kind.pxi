# The switch from an array's `Kind` to code that is compiled for its item type. Cython can neither
# pass a fused function as an argument nor call one back from a .pxd, so this is a textual include.
# The kernel that includes it first defines a struct `Job` for its other arguments, and
#
#     cdef Py_ssize_t run(Job* job, const number* items) noexcept nogil
#
# Booleans are run as bytes. The entry point must already have refused FLOAT16 and OTHER.

cimport arrays
from libc cimport stdint


cdef inline Py_ssize_t run_by_kind(arrays.Kind kind, Job* job, const void* items) noexcept nogil:
    if kind == arrays.INT8:
        return run(job, <const stdint.int8_t*>items)
    if kind == arrays.INT16:
        return run(job, <const stdint.int16_t*>items)
    if kind == arrays.INT32:
        return run(job, <const stdint.int32_t*>items)
    if kind == arrays.INT64:
        return run(job, <const stdint.int64_t*>items)
    if kind == arrays.UINT16:
        return run(job, <const stdint.uint16_t*>items)
    if kind == arrays.UINT32:
        return run(job, <const stdint.uint32_t*>items)
    if kind == arrays.UINT64:
        return run(job, <const stdint.uint64_t*>items)
    if kind == arrays.FLOAT32:
        return run(job, <const float*>items)
    if kind == arrays.FLOAT64:
        return run(job, <const double*>items)
    return run(job, <const stdint.uint8_t*>items)
