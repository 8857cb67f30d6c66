"""Counts outcomes over indicator matrices, whose rows are lists of the labels that are present."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free

from arrays cimport BOOL, FLOAT64, INT32, INT64, kind_of, readable, writable
from codes cimport MAX_KEY

cnp.import_array()

ctypedef fused weight:
    int64_t
    double

cdef struct Lists:
    const int64_t* ends
    const int32_t* labels
    Py_ssize_t size


def present_labels(cnp.ndarray flags not None):
    """For a bool matrix: where each row's list ends, and the lists of its true columns."""
    if flags.ndim != 2 or flags.shape[1] > MAX_KEY:
        raise ValueError("the kernel needs a matrix")
    cdef cnp.npy_intp n_rows = flags.shape[0], width = flags.shape[1], room = n_rows * width + 1
    cdef const uint8_t* data = <const uint8_t*>readable(flags, BOOL, n_rows * width)
    cdef cnp.ndarray ends = cnp.PyArray_EMPTY(1, &n_rows, cnp.NPY_INT64, 0)
    cdef cnp.ndarray labels = cnp.PyArray_EMPTY(1, &room, cnp.NPY_INT32, 0)
    cdef int64_t* row_ends = <int64_t*>ends.data
    cdef int32_t* found = <int32_t*>labels.data
    cdef Py_ssize_t row, column, n_found = 0
    with nogil:
        for row in range(n_rows):
            for column in range(width):
                found[n_found] = <int32_t>column
                n_found += data[row * width + column] != 0
            row_ends[row] = n_found
    return ends, labels[:n_found]


cdef Lists lists_of(tuple arrays, Py_ssize_t n_rows, Py_ssize_t width) except *:
    cdef cnp.ndarray ends, labels
    ends, labels = arrays
    cdef Lists lists
    cdef Py_ssize_t i
    cdef bint valid = True
    lists.size = len(labels)
    lists.ends = <const int64_t*>readable(ends, INT64, n_rows)
    lists.labels = <const int32_t*>readable(labels, INT32, lists.size)
    with nogil:
        for i in range(n_rows):
            valid &= (lists.ends[i - 1] if i else 0) <= lists.ends[i] <= lists.size
        for i in range(lists.size):
            valid &= (lists.labels[i] >= 0) & (lists.labels[i] < width)
    if not valid:
        raise ValueError("the indices of a sparse target lie outside its shape")
    return lists


cdef void add_rows(
    Lists truth,
    Lists pred,
    Py_ssize_t n_rows,
    Py_ssize_t width,
    const weight* weights,
    weight* by_label,
    int64_t* by_row,
    uint8_t* marks,
) noexcept nogil:
    cdef Py_ssize_t row, i, label, n_hits, true_start = 0, pred_start = 0
    cdef weight amount = 1
    cdef uint8_t hit
    for row in range(n_rows):
        if weights:
            amount = weights[row]
        n_hits = 0
        for i in range(true_start, truth.ends[row]):
            marks[truth.labels[i]] = 1
        for i in range(pred_start, pred.ends[row]):
            label = pred.labels[i]
            hit, marks[label] = marks[label], 0
            n_hits += hit
            by_label[(2 - 2 * hit) * width + label] += amount
        for i in range(true_start, truth.ends[row]):
            label = truth.labels[i]
            by_label[width + label] += amount * marks[label]
            marks[label] = 0
        by_row[row] = n_hits
        by_row[n_rows + row] = truth.ends[row] - true_start - n_hits
        by_row[2 * n_rows + row] = pred.ends[row] - pred_start - n_hits
        by_row[3 * n_rows + row] = width - by_row[n_rows + row] - (pred.ends[row] - pred_start)
        true_start, pred_start = truth.ends[row], pred.ends[row]


def add_outcomes(
    tuple truth not None, tuple pred not None, cnp.ndarray weights, cnp.ndarray by_label not None
):
    """Add weighted true positives, false negatives and false positives to `by_label`.

    Returns the four unweighted outcomes of each row.
    """
    if by_label.ndim != 2 or len(truth) != 2:
        raise ValueError("the kernel needs lists of labels and a row for each outcome")
    cdef Py_ssize_t n_rows = len(truth[0]), width = by_label.shape[1]
    cdef Lists true_lists = lists_of(truth, n_rows, width)
    cdef Lists pred_lists = lists_of(pred, n_rows, width)
    cdef bint is_whole = kind_of(by_label) == INT64
    cdef void* totals = writable(by_label, INT64 if is_whole else FLOAT64, 4 * width)
    cdef const void* amounts = NULL
    if weights is not None:
        amounts = readable(weights, kind_of(by_label), n_rows)
    cdef cnp.npy_intp[2] shape = [4, n_rows]
    cdef cnp.ndarray by_row = cnp.PyArray_EMPTY(2, shape, cnp.NPY_INT64, 0)
    cdef int64_t* rows = <int64_t*>by_row.data
    cdef uint8_t* marks = <uint8_t*>calloc(width + 1, 1)
    if not marks:
        raise MemoryError("no memory to mark a row's labels")
    with nogil:
        if is_whole:
            add_rows(
                true_lists, pred_lists, n_rows, width,
                <const int64_t*>amounts, <int64_t*>totals, rows, marks,
            )
        else:
            add_rows(
                true_lists, pred_lists, n_rows, width,
                <const double*>amounts, <double*>totals, rows, marks,
            )
    free(marks)
    return by_row
