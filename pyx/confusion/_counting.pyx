"""Counts pairs of true and predicted labels.

Each block of rows is first turned into checked codes and cell numbers, in loops that vectorise.
What remains is one increment for each row, which is slow if it must wait for the previous row's
increment of the same cell, or if it misses the cache. So:

- Two classes need no increments, since three sums fix all four cells.
- Rows that come in runs, as the pixels of a mask do, are added a run at a time (runs.pxd).
- A small matrix has several copies, called lanes, and neighbouring rows use different ones.
- A large matrix is counted in 32 bits, with its busy diagonal packed into one extra row.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from arrays cimport (
    BOOL, FLOAT16, FLOAT64, INT64, OTHER, UINT8, kind_of, prefetch, readable, writable
)
from codes cimport BLOCK, MAX_ENTRY, Column, column_of, read_codes
from runs cimport add_runs, code, comes_in_runs

cnp.import_array()

cdef enum:
    LANES = 4  # Enough to cover the latency of an increment in memory.
    FEW_CELLS = 1600  # The lanes of so many cells fit in the first-level cache.
    MANY_CELLS = 40000  # From here on, 64-bit counts fall far outside that cache.
    SHORT_CLASSES = 64  # A matrix of so many classes fits on the stack.
    SHORT_ROWS = 65536  # Counting so many rows is too brief to release the interpreter lock for.
    STEP_BYTES = 2048  # Short turns between the two columns keep both arriving from memory.
    BYTES_AHEAD = 4096

ctypedef fused place:
    uint16_t
    uint32_t

ctypedef fused weight:
    int64_t
    double

cdef struct Pairs:
    Column truth
    Column pred
    Column groups  # Without entries if there are no groups.
    const void* weights
    bint whole_weights
    bint per_class

cdef struct Totals:
    void* counts
    uint8_t* seen
    Py_ssize_t n_cells
    uint32_t* lanes  # Scratch for a small matrix, or NULL.
    uint32_t* packed  # Scratch for a large matrix, with its busy diagonal as a last row, or NULL.


cdef inline bint is_plain_matrix(const Pairs* pairs) noexcept nogil:
    return not (pairs.weights or pairs.groups.entries or pairs.per_class)


cdef inline bint add_two_classes(
    const code* truth, const code* pred, Py_ssize_t n, int64_t* counts
) noexcept nogil:
    """Three sums fix all four cells."""
    cdef Py_ssize_t i
    cdef uint16_t n_true = 0, n_pred = 0, n_both = 0
    cdef code bits = 0
    for i in range(n):
        bits |= truth[i] | pred[i]
        n_true += truth[i]
        n_pred += pred[i]
        n_both += truth[i] & pred[i]
    if bits > 1:
        return False
    counts[0] += n - n_true - n_pred + n_both
    counts[1] += n_pred - n_both
    counts[2] += n_true - n_both
    counts[3] += n_both
    return True


cdef inline void add_weights(
    const uint32_t* cells, const weight* weights, Py_ssize_t n, weight* counts, uint8_t* seen
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        counts[cells[i]] += weights[i]
        seen[cells[i]] = 1


cdef inline bint add_cells(
    const Pairs* pairs,
    Py_ssize_t start,
    Py_ssize_t n,
    const uint32_t* groups,
    uint32_t* cells,
    Totals totals,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef int64_t* counts = <int64_t*>totals.counts
    cdef uint32_t group_cells
    if pairs.groups.entries:
        group_cells = <uint32_t>totals.n_cells // pairs.groups.width
        for i in range(n):
            cells[i] += groups[i] * group_cells
    if pairs.weights and pairs.whole_weights:
        add_weights(cells, <const int64_t*>pairs.weights + start, n, counts, totals.seen)
    elif pairs.weights:
        add_weights(cells, <const double*>pairs.weights + start, n, <double*>counts, totals.seen)
    elif comes_in_runs(<const uint32_t*>cells, <const uint32_t*>cells, n):
        return add_runs(cells, cells, n, 0, <uint32_t>totals.n_cells, counts)
    elif totals.lanes:
        for i in range(n):
            cells[i] = in_lane(cells[i], i)
        add_to_scratch(pairs, start, n, cells, totals.lanes)
    else:
        for i in range(n):
            counts[cells[i]] += 1
    return True


cdef inline uint32_t in_lane(uint32_t cell, Py_ssize_t row) noexcept nogil:
    return cell * LANES + (<uint32_t>row & (LANES - 1))


cdef inline void add_to_scratch(
    const Pairs* pairs, Py_ssize_t start, Py_ssize_t n, const place* places, uint32_t* scratch
) noexcept nogil:
    """Prefetching keeps memory busy while the rows are counted. Past the end it is harmless."""
    cdef size_t truth_step = 8 * pairs.truth.itemsize, pred_step = 8 * pairs.pred.itemsize
    cdef size_t truth = <size_t>pairs.truth.entries + start * pairs.truth.itemsize + BYTES_AHEAD
    cdef size_t pred = <size_t>pairs.pred.entries + start * pairs.pred.itemsize + BYTES_AHEAD
    cdef Py_ssize_t i, line
    for line in range(n // 8):
        prefetch(<const void*>(truth + line * truth_step))
        prefetch(<const void*>(pred + line * pred_step))
        for i in range(8):
            scratch[places[line * 8 + i]] += 1
    for i in range(n - n % 8, n):
        scratch[places[i]] += 1


cdef inline bint add_to_matrix(
    const Pairs* pairs, Py_ssize_t start, Py_ssize_t n, const code* truth, const code* pred,
    Totals totals,
) noexcept nogil:
    """Add a block to a single matrix without weights. False if a code is out of range."""
    cdef uint16_t places[BLOCK]
    cdef uint32_t cells[BLOCK]
    cdef uint32_t row, column, diagonal, width = pairs.truth.width
    cdef int64_t* counts = <int64_t*>totals.counts
    cdef code top = 0
    cdef Py_ssize_t i
    if width == 2:
        return add_two_classes(truth, pred, n, counts)
    if comes_in_runs(truth, pred, n):
        fetch(&pairs.truth, start, n)
        fetch(&pairs.pred, start, n)
        return add_runs(truth, pred, n, width, width, counts)
    if totals.lanes:
        for i in range(n):
            top = max(top, max(truth[i], pred[i]))
            places[i] = <uint16_t>in_lane(truth[i] * <uint16_t>width + pred[i], i)
        if top < width:
            add_to_scratch(pairs, start, n, <uint16_t*>places, totals.lanes)
        return top < width
    diagonal = width if totals.packed else 0
    for i in range(n):
        top = max(top, max(truth[i], pred[i]))
        row, column = truth[i], pred[i]
        cells[i] = max(row, diagonal if row == column else 0) * width + column
    if top < width and totals.packed:
        add_to_scratch(pairs, start, n, <uint32_t*>cells, totals.packed)
    elif top < width:
        for i in range(n):
            counts[cells[i]] += 1
    return top < width


cdef inline void fetch(const Column* column, Py_ssize_t start, Py_ssize_t n) noexcept nogil:
    cdef size_t address = <size_t>column.entries + start * column.itemsize + BYTES_AHEAD
    cdef Py_ssize_t line
    for line in range(n * column.itemsize // 64):
        prefetch(<const void*>(address + 64 * line))


cdef inline bint holds_codes(const Column* column) noexcept nogil:
    """Whether each byte below the width is its own code. A negative int8 must not pass as one."""
    return column.itemsize == 1 and column.base == 0 and (
        column.kind == UINT8 or column.width <= (2 if column.kind == BOOL else 128)
    )


cdef bint add_rows(const Pairs* pairs, Totals totals) noexcept nogil:
    cdef uint32_t truth[BLOCK]
    cdef uint32_t pred[BLOCK]
    cdef uint32_t groups[BLOCK]
    cdef uint32_t cells[BLOCK]
    cdef uint32_t width = pairs.truth.width
    cdef Py_ssize_t start, n, i, index
    cdef Py_ssize_t step = min(BLOCK, STEP_BYTES // max(pairs.truth.itemsize, pairs.pred.itemsize))
    cdef bint is_plain = is_plain_matrix(pairs)
    cdef bint in_bytes = is_plain and holds_codes(&pairs.truth) and holds_codes(&pairs.pred)
    for index in range((pairs.truth.size + step - 1) // step):
        start = index * step
        n = min(step, pairs.truth.size - start)
        # Booleans whose bytes are not 0 and 1 fail here, with nothing added, and are read below.
        if in_bytes and add_to_matrix(
            pairs, start, n, <const uint8_t*>pairs.truth.entries + start,
            <const uint8_t*>pairs.pred.entries + start, totals,
        ):
            continue
        if not read_codes(&pairs.truth, start, n, truth):
            return False
        if not read_codes(&pairs.pred, start, n, pred):
            return False
        if is_plain:
            if not add_to_matrix(pairs, start, n, <uint32_t*>truth, <uint32_t*>pred, totals):
                return False
            continue
        if pairs.groups.entries and not read_codes(&pairs.groups, start, n, groups):
            return False
        if pairs.per_class:
            for i in range(n):
                cells[i] = truth[i] + (0 if truth[i] == pred[i] else width)
                pred[i] += 3 * width if truth[i] == pred[i] else 2 * width
            if not add_cells(pairs, start, n, groups, pred, totals):
                return False
        else:
            for i in range(n):
                cells[i] = truth[i] * width + pred[i]
        if not add_cells(pairs, start, n, groups, cells, totals):
            return False
    return True


cdef bint add_all(const Pairs* pairs, Totals totals) noexcept nogil:
    cdef uint32_t lanes[FEW_CELLS * LANES]
    cdef Py_ssize_t i
    cdef int64_t* counts = <int64_t*>totals.counts
    cdef bint valid
    totals.lanes, totals.packed = NULL, NULL
    if not pairs.weights and totals.n_cells <= min(<Py_ssize_t>FEW_CELLS, pairs.truth.size // 64):
        totals.lanes = lanes
        memset(lanes, 0, totals.n_cells * LANES * sizeof(uint32_t))
    elif is_plain_matrix(pairs) and MANY_CELLS <= totals.n_cells <= pairs.truth.size:
        totals.packed = <uint32_t*>calloc(totals.n_cells + pairs.truth.width, sizeof(uint32_t))
    valid = add_rows(pairs, totals)
    for i in range(totals.n_cells * LANES if totals.lanes else 0):
        counts[i // LANES] += lanes[i]
    if totals.packed:
        for i in range(totals.n_cells):
            counts[i] += totals.packed[i]
        for i in range(pairs.truth.width):
            counts[i * (pairs.truth.width + 1)] += totals.packed[totals.n_cells + i]
        free(totals.packed)
    return valid


def add_pairs(
    cnp.ndarray counts not None,
    cnp.ndarray seen,
    cnp.ndarray truth not None,
    cnp.ndarray pred not None,
    int64_t true_base,
    cnp.ndarray weights,
    cnp.ndarray groups,
    int64_t group_base,
    bint per_class,
    int64_t pred_base=0,
):
    """Add each row to `counts`. False, with part of them added, if an entry is out of range.

    `counts` has the shape (groups, classes, classes). With `per_class` it has the shape
    (groups, 4, classes): true positives, false negatives, false positives and a row of no meaning.
    A column's codes are its entries minus its base.
    Weights also mark their cells in `seen`, because they may add up to zero.
    """
    cdef Py_ssize_t n = cnp.PyArray_SIZE(truth)
    cdef Pairs pairs
    cdef Totals totals
    cdef bint valid
    totals.n_cells = cnp.PyArray_SIZE(counts)
    if counts.ndim != 3 or counts.shape[1] != (4 if per_class else counts.shape[2]):
        raise ValueError("the kernel needs a stack of matrices")
    if not 0 < totals.n_cells <= MAX_ENTRY or n > MAX_ENTRY:
        raise ValueError(f"the kernel takes at most {MAX_ENTRY} cells and rows")
    pairs.truth = column_of(truth, n, true_base, counts.shape[2])
    pairs.pred = column_of(pred, n, pred_base, counts.shape[2])
    pairs.groups.entries = NULL
    if groups is not None or counts.shape[0] != 1:
        pairs.groups = column_of(groups, n, group_base, counts.shape[0])
    pairs.per_class = per_class
    pairs.weights = NULL
    pairs.whole_weights = weights is None or kind_of(weights) == INT64
    totals.counts = writable(counts, INT64 if pairs.whole_weights else FLOAT64, totals.n_cells)
    totals.seen = NULL
    if weights is not None:
        pairs.weights = readable(weights, kind_of(counts), n)
        totals.seen = <uint8_t*>writable(seen, BOOL, totals.n_cells)
    with nogil:
        valid = add_all(&pairs, totals)
    return valid


cdef inline bint is_short_vector(object labels) noexcept:
    if not cnp.PyArray_CheckExact(labels):
        return False
    cdef cnp.ndarray array = <cnp.ndarray>labels
    return (
        array.ndim == 1
        and 0 < array.shape[0] <= SHORT_ROWS
        and cnp.PyArray_IS_C_CONTIGUOUS(array)
        and kind_of(array) != OTHER
        and kind_of(array) != FLOAT16
    )


def count_short_vectors(truth, pred):
    """The classes and matrix of two short vectors of small labels, or None for any other input.

    On a few hundred rows, each step that Python takes costs as much as counting them all.
    """
    if not (is_short_vector(truth) and is_short_vector(pred)):
        return None
    cdef Py_ssize_t n = (<cnp.ndarray>truth).shape[0]
    if (<cnp.ndarray>pred).shape[0] != n:
        return None
    cdef int64_t counts[SHORT_CLASSES * SHORT_CLASSES]
    cdef Pairs pairs
    cdef Totals totals
    cdef int width = 2
    pairs.truth, pairs.pred = column_of(truth, n, 0, width), column_of(pred, n, 0, width)
    pairs.groups.entries, pairs.weights, pairs.per_class = NULL, NULL, False
    totals.counts, totals.seen = counts, NULL
    for width in (2, 16, SHORT_CLASSES):
        pairs.truth.width = pairs.pred.width = width
        totals.n_cells = width * width
        memset(counts, 0, totals.n_cells * sizeof(int64_t))
        if add_all(&pairs, totals):
            break
    else:
        return None

    return without_unused(counts, width)


cdef tuple without_unused(const int64_t* counts, int width):
    """The classes that have a row or a prediction, and their matrix."""
    cdef int64_t totals[SHORT_CLASSES]
    cdef int64_t used[SHORT_CLASSES]
    cdef int64_t total
    cdef Py_ssize_t row, column, n = 0
    memset(totals, 0, width * sizeof(int64_t))
    for row in range(width):
        for column in range(width):
            totals[column] |= counts[row * width + column]
    for row in range(width):
        total = totals[row]
        for column in range(width):
            total |= counts[row * width + column]
        used[n] = row
        n += total != 0
    cdef cnp.npy_intp[2] shape = [n, n]
    cdef cnp.ndarray classes = cnp.PyArray_EMPTY(1, shape, cnp.NPY_INT64, 0)
    cdef cnp.ndarray matrix = cnp.PyArray_EMPTY(2, shape, cnp.NPY_INT64, 0)
    memcpy(classes.data, used, n * sizeof(int64_t))
    for row in range(n):
        for column in range(n):
            (<int64_t*>matrix.data)[row * n + column] = counts[used[row] * width + used[column]]
    return classes, matrix
