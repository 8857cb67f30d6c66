# Fold ids and class codes take one byte each up to 256 values, and four beyond. The kernels that
# make folds share these two fused types, and the checks that their entry points make on them.

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t

from arrays cimport INT32, INT64, UINT8, Kind, kind_of, readable

ctypedef fused fold_t:
    uint8_t
    int32_t

ctypedef fused code_t:
    uint8_t
    int32_t


cdef inline Kind id_kind(cnp.ndarray ids) noexcept:
    """The kind to ask of `ids`, so that any other than these two is refused."""
    return UINT8 if kind_of(ids) == UINT8 else INT32


cdef inline int check_fold_count(int32_t n_folds, Kind kind) except -1:
    if n_folds < 1 or (kind == UINT8 and n_folds > 256):
        raise ValueError("the kernel needs a number of folds that the ids can hold")
    return 0


cdef inline const int64_t* run_lengths(cnp.ndarray lengths, Py_ssize_t total) except NULL:
    """The address of `lengths`, which must cut `total` items into runs."""
    cdef Py_ssize_t run, n_runs = cnp.PyArray_SIZE(lengths)
    cdef const int64_t* data = <const int64_t*>readable(lengths, INT64, n_runs)
    for run in range(n_runs):
        if not 0 <= data[run] <= total:
            raise ValueError("the kernel needs runs that lie within the items")
        total -= data[run]
    if total:
        raise ValueError("the kernel needs runs that cover every item")
    return data
