"""Counts outcomes over indicator matrices, whose rows are lists of the labels that are present."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from arrays cimport BOOL, FLOAT64, INT32, INT64, kind_of, readable, writable
from codes cimport MAX_KEY

cnp.import_array()

cdef enum:
    TILE_CELLS = 4096

ctypedef fused weight:
    int64_t
    double

cdef struct Lists:
    const int64_t* ends
    const int32_t* labels
    Py_ssize_t n_rows

cdef struct Tile:
    Py_ssize_t n_rows
    Py_ssize_t width
    int32_t* true_rows
    int32_t* pred_rows
    uint8_t* marks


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
    cdef Py_ssize_t i, size = len(labels)
    cdef uint64_t longest = 0
    cdef uint32_t highest = 0
    lists.n_rows = n_rows
    lists.ends = <const int64_t*>readable(ends, INT64, n_rows)
    lists.labels = <const int32_t*>readable(labels, INT32, size)
    with nogil:  # As unsigned numbers, negative lengths and labels are too large.
        for i in range(n_rows):
            longest = max(longest, <uint64_t>lists.ends[i] - <uint64_t>start_of(lists, i))
        for i in range(size):
            highest = max(highest, <uint32_t>lists.labels[i])
    if longest > <uint64_t>width or highest >= width or start_of(lists, n_rows) > size:
        raise ValueError("the indices of a sparse target lie outside its shape")
    return lists


cdef inline Py_ssize_t start_of(Lists lists, Py_ssize_t row) noexcept nogil:
    return lists.ends[row - 1] if row else 0


cdef inline Py_ssize_t find_rows(
    Lists lists, Py_ssize_t first, Py_ssize_t n_rows, int32_t* rows
) noexcept nogil:
    """Write each entry's row within a tile. Gives the number of entries."""
    cdef Py_ssize_t i, start = start_of(lists, first), n = lists.ends[first + n_rows - 1] - start
    cdef int32_t row = 0
    memset(rows, 0, (n + 1) * sizeof(int32_t))
    for i in range(n_rows):
        rows[lists.ends[first + i] - start] = <int32_t>i + 1
    for i in range(n):
        row = rows[i] if rows[i] > row else row
        rows[i] = row
    return n


cdef void add_rows(
    Lists truth, Lists pred, Tile tile, const weight* weights, weight* by_label, int64_t* by_row
) noexcept nogil:
    """Marks a tile of rows at a time: loops over short rows would mostly mispredict their end."""
    cdef Py_ssize_t first = 0, n, i, at, n_true, n_pred, n_rows = truth.n_rows, width = tile.width
    cdef const int32_t* true_labels
    cdef const int32_t* pred_labels
    cdef uint8_t hit
    while first < n_rows:
        n = min(tile.n_rows, n_rows - first)
        n_true = find_rows(truth, first, n, tile.true_rows)
        n_pred = find_rows(pred, first, n, tile.pred_rows)
        true_labels = truth.labels + start_of(truth, first)
        pred_labels = pred.labels + start_of(pred, first)
        for i in range(n_true):
            tile.marks[tile.true_rows[i] * width + true_labels[i]] = 1
        for i in range(n_pred):
            at = tile.pred_rows[i] * width + pred_labels[i]
            hit, tile.marks[at] = tile.marks[at], 0
            by_row[first + tile.pred_rows[i]] += hit
            by_label[(2 - 2 * hit) * width + pred_labels[i]] += (
                weights[first + tile.pred_rows[i]] if weights else 1
            )
        for i in range(n_true):
            at = tile.true_rows[i] * width + true_labels[i]
            by_label[width + true_labels[i]] += tile.marks[at] * (
                weights[first + tile.true_rows[i]] if weights else 1
            )
            tile.marks[at] = 0
        first += n
    for i in range(n_rows):
        n_true, n_pred = truth.ends[i] - start_of(truth, i), pred.ends[i] - start_of(pred, i)
        by_row[n_rows + i], by_row[2 * n_rows + i] = n_true - by_row[i], n_pred - by_row[i]
        by_row[3 * n_rows + i] = width - n_true - n_pred + by_row[i]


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
    cdef Tile tile
    tile.width, tile.n_rows = width, 1 + TILE_CELLS // (width + 1)
    cdef Py_ssize_t room = tile.n_rows * width + 1
    tile.true_rows = <int32_t*>calloc(room, 2 * sizeof(int32_t) + 1)
    if not tile.true_rows:
        raise MemoryError("no memory to mark a row's labels")
    tile.pred_rows, tile.marks = tile.true_rows + room, <uint8_t*>(tile.true_rows + 2 * room)
    with nogil:
        memset(rows, 0, n_rows * sizeof(int64_t))
        if is_whole:
            add_rows(true_lists, pred_lists, tile, <const int64_t*>amounts, <int64_t*>totals, rows)
        else:
            add_rows(true_lists, pred_lists, tile, <const double*>amounts, <double*>totals, rows)
    free(tile.true_rows)
    return by_row
