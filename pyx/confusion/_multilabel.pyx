"""Counts outcomes over multilabel rows, each given as a list of the labels that are present.

That is the layout of a sparse CSR matrix, and dense rows are converted to it, so the work grows
with the labels that are present and not with the number of columns. The true labels are marked in a
small grid of rows by labels, and each predicted label then looks up its mark. Most rows hold only a
few labels, and the processor would mispredict the end of a loop over each of them. So every loop
runs over all the entries of a slab of rows, whose grid fits in the first-level cache.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from arrays cimport BOOL, FLOAT64, INT32, INT64, kind_of, readable, writable
from codes cimport MAX_ENTRY

cnp.import_array()

cdef enum:
    SLAB_CELLS = 4096  # 16 kB of marks, half of a common first-level cache.

ctypedef fused weight:
    int64_t
    double

# Row i has the labels from `edges[i]` to `edges[i + 1]`, counted from `edges[0]`.
cdef struct Lists:
    const int64_t* edges
    const int32_t* labels

# The labels of a slab's rows, end to end.
cdef struct Entries:
    Py_ssize_t count
    const int32_t* labels
    int32_t* rows

# A slab is the rows from `first` to `stop`. Its scratch arrays hold row numbers, which only rise
# from one slab to the next. Stale ones are therefore harmless, and nothing has to be cleared.
cdef struct Slab:
    int32_t first
    int32_t stop
    int32_t height
    int32_t width
    int32_t* marks  # For each row and label: `stop` if the label is true.
    int32_t* true_rows
    int32_t* pred_rows
    int32_t* hits  # A running count over the predicted entries.


def present_labels(cnp.ndarray flags not None):
    """For a bool matrix: the edges of each row's list, and the lists of its true columns."""
    if flags.ndim != 2 or flags.shape[1] > MAX_ENTRY:
        raise ValueError("the kernel needs a matrix")
    cdef cnp.npy_intp n_rows = flags.shape[0], width = flags.shape[1]
    cdef cnp.npy_intp n_edges = n_rows + 1, room = n_rows * width + 1
    cdef const uint8_t* data = <const uint8_t*>readable(flags, BOOL, n_rows * width)
    cdef cnp.ndarray edges = cnp.PyArray_EMPTY(1, &n_edges, cnp.NPY_INT64, 0)
    cdef cnp.ndarray labels = cnp.PyArray_EMPTY(1, &room, cnp.NPY_INT32, 0)
    cdef int64_t* row_edges = <int64_t*>edges.data
    cdef int32_t* found = <int32_t*>labels.data
    cdef Py_ssize_t row, column, n_found = 0
    with nogil:
        row_edges[0] = 0
        for row in range(n_rows):
            for column in range(width):
                found[n_found] = <int32_t>column
                n_found += data[row * width + column] != 0
            row_edges[row + 1] = n_found
    return edges, labels[:n_found]


cdef Lists lists_of(tuple arrays, Py_ssize_t n_rows, Py_ssize_t width) except *:
    cdef cnp.ndarray edges, labels
    edges, labels = arrays
    cdef Lists lists
    cdef Py_ssize_t i, size = len(labels)
    cdef uint64_t length, signs
    cdef uint32_t highest = 0
    if not (0 <= n_rows <= MAX_ENTRY and 0 <= width <= MAX_ENTRY):
        raise ValueError(f"the kernel takes at most {MAX_ENTRY} rows and labels")
    lists.edges = <const int64_t*>readable(edges, INT64, n_rows + 1)
    lists.labels = <const int32_t*>readable(labels, INT32, size)
    with nogil:
        signs = lists.edges[0]
        for i in range(n_rows):
            length = <uint64_t>lists.edges[i + 1] - <uint64_t>lists.edges[i]
            signs |= <uint64_t>lists.edges[i + 1] | length | (<uint64_t>width - length)
        for i in range(size):  # As an unsigned number, a negative label is too large.
            highest = max(highest, <uint32_t>lists.labels[i])
    if signs >> 63 or highest >= width or lists.edges[n_rows] - lists.edges[0] > size:
        raise ValueError("the indices of a sparse target lie outside its shape")
    return lists


cdef Slab new_slab(Py_ssize_t width) except *:
    """The caller frees its `marks`."""
    cdef Py_ssize_t height = 1 + SLAB_CELLS // (width + 1), room = height * width + 1
    cdef int32_t* scratch = <int32_t*>calloc(room, 4 * sizeof(int32_t))
    if not scratch:
        raise MemoryError("no memory to mark a row's labels")
    return Slab(
        0, 0, height, width, scratch, scratch + room, scratch + 2 * room, scratch + 3 * room
    )


cdef inline bint advance(Slab* slab, Py_ssize_t n_rows) noexcept nogil:
    slab.first, slab.stop = slab.stop, min(slab.stop + slab.height, n_rows)
    return slab.first < n_rows


cdef inline int32_t* mark_of(Slab slab, int32_t row, int32_t label) noexcept nogil:
    return slab.marks + <uint32_t>((row - slab.first) * slab.width + label)


cdef inline Entries entries_of(Lists lists, Slab slab, int32_t* rows) noexcept nogil:
    """Write each row's number at its first entry only.

    A reader recovers the row of every entry as the running maximum of `rows`, without a branch.
    """
    cdef int64_t start = lists.edges[slab.first]
    cdef int32_t row
    for row in range(slab.first, slab.stop):
        rows[lists.edges[row] - start] = row
    return Entries(lists.edges[slab.stop] - start, lists.labels + (start - lists.edges[0]), rows)


cdef inline Entries mark_truth(Lists truth, Slab slab) noexcept nogil:
    cdef Entries entries = entries_of(truth, slab, slab.true_rows)
    cdef Py_ssize_t i
    cdef int32_t row = 0
    for i in range(entries.count):
        entries.rows[i] = row = max(row, entries.rows[i])
        mark_of(slab, row, entries.labels[i])[0] = slab.stop
    return entries


cdef void add_by_label(
    Lists truth, Lists pred, Py_ssize_t n_rows, Slab slab, const weight* weights, weight* totals
) noexcept nogil:
    cdef Entries true, predicted
    cdef weight* missed = totals + slab.width
    cdef weight* extra = missed + slab.width
    cdef weight amount
    cdef Py_ssize_t i
    cdef int32_t row, label, is_hit
    cdef int32_t* mark
    # Integers subtract exactly. So `missed` counts every true label here, and the hits are taken
    # off at the end. Floats would lose small weights that way, and add up only the misses.
    for i in range(slab.width if weight is int64_t else 0):
        missed[i] += totals[i]
    while advance(&slab, n_rows):
        true, predicted, row = mark_truth(truth, slab), entries_of(pred, slab, slab.pred_rows), 0
        for i in range(predicted.count):
            row, label = max(row, predicted.rows[i]), predicted.labels[i]
            mark = mark_of(slab, row, label)
            amount, is_hit, mark[0] = weights[row] if weights else 1, mark[0] == slab.stop, 0
            totals[label] += is_hit * amount
            extra[label] += (1 - is_hit) * amount
        for i in range(true.count):
            row, label = true.rows[i], true.labels[i]
            amount = weights[row] if weights else 1
            if weight is double:
                amount *= mark_of(slab, row, label)[0] != 0
            missed[label] += amount
    for i in range(slab.width if weight is int64_t else 0):
        missed[i] -= totals[i]


cdef void count_by_row(
    Lists truth, Lists pred, Py_ssize_t n_rows, Slab slab, int64_t* outcomes
) noexcept nogil:
    cdef Entries predicted
    cdef int32_t* hits = slab.hits
    cdef Py_ssize_t i
    cdef int32_t row, n_hits
    cdef int64_t start
    while advance(&slab, n_rows):
        mark_truth(truth, slab)
        predicted, start = entries_of(pred, slab, slab.pred_rows), pred.edges[slab.first]
        hits[0] = n_hits = row = 0
        for i in range(predicted.count):
            row = max(row, predicted.rows[i])
            n_hits += mark_of(slab, row, predicted.labels[i])[0] == slab.stop
            hits[i + 1] = n_hits
        for i in range(slab.first, slab.stop):
            outcomes[i] = hits[pred.edges[i + 1] - start] - hits[pred.edges[i] - start]
    for i in range(n_rows):
        outcomes[n_rows + i] = truth.edges[i + 1] - truth.edges[i] - outcomes[i]
    for i in range(n_rows):
        outcomes[2 * n_rows + i] = pred.edges[i + 1] - pred.edges[i] - outcomes[i]


def add_outcomes(
    tuple truth not None, tuple pred not None, cnp.ndarray weights, cnp.ndarray by_label not None
):
    """Add each label's weighted true positives, false negatives and false positives."""
    if by_label.ndim != 2 or len(truth) != 2:
        raise ValueError("the kernel needs lists of labels and a row for each outcome")
    cdef Py_ssize_t n_rows = len(truth[0]) - 1, width = by_label.shape[1]
    cdef Lists true_lists = lists_of(truth, n_rows, width)
    cdef Lists pred_lists = lists_of(pred, n_rows, width)
    cdef bint is_whole = kind_of(by_label) == INT64
    cdef void* totals = writable(by_label, INT64 if is_whole else FLOAT64, 4 * width)
    cdef const void* amounts = NULL
    if weights is not None:
        amounts = readable(weights, kind_of(by_label), n_rows)
    cdef Slab slab = new_slab(width)
    with nogil:
        if is_whole:
            add_by_label(true_lists, pred_lists, n_rows, slab, <int64_t*>amounts, <int64_t*>totals)
        else:
            add_by_label(true_lists, pred_lists, n_rows, slab, <double*>amounts, <double*>totals)
    free(slab.marks)


def row_outcomes(tuple truth not None, tuple pred not None, Py_ssize_t width):
    """The true positives, false negatives and false positives of each row."""
    if len(truth) != 2:
        raise ValueError("the kernel needs lists of labels")
    cdef Py_ssize_t n_rows = len(truth[0]) - 1
    cdef Lists true_lists = lists_of(truth, n_rows, width)
    cdef Lists pred_lists = lists_of(pred, n_rows, width)
    cdef cnp.npy_intp[2] shape = [3, n_rows]
    cdef cnp.ndarray outcomes = cnp.PyArray_EMPTY(2, shape, cnp.NPY_INT64, 0)
    cdef Slab slab = new_slab(width)
    with nogil:
        count_by_row(true_lists, pred_lists, n_rows, slab, <int64_t*>outcomes.data)
    free(slab.marks)
    return outcomes
