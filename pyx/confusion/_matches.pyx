"""Counts the rows in which two columns of labels agree, where at least one holds floats.

A float is a label only if it is a whole number. Reading both columns as codes checks that in the
same pass as the comparison, which NumPy could not.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint32_t

from codes cimport BLOCK, MAX_ENTRY, Column, block_size, column_of, read_codes

cnp.import_array()


def count(cnp.ndarray truth not None, cnp.ndarray pred not None):
    """How many rows have equal entries, or None unless all are whole numbers near zero."""
    cdef Py_ssize_t i, n, start = 0, n_equal = 0, size = cnp.PyArray_SIZE(truth)
    cdef Column true_column = column_of(truth, size, -<int64_t>MAX_ENTRY // 2, MAX_ENTRY)
    cdef Column pred_column = column_of(pred, size, true_column.base, MAX_ENTRY)
    cdef uint32_t left[BLOCK]
    cdef uint32_t right[BLOCK]
    cdef uint32_t in_block
    with nogil:
        while start < size:
            n, in_block = block_size(&true_column, start), 0
            if not read_codes(&true_column, start, n, left):
                break
            if not read_codes(&pred_column, start, n, right):
                break
            for i in range(n):
                in_block += left[i] == right[i]
            start, n_equal = start + n, n_equal + in_block
    return n_equal if start == size else None
