# Sums of a loss that each row has by itself. A block of rows is first turned into a buffer of
# float64 losses, by a loop that holds the formula and nothing else. The buffer is then copied out,
# weighted and summed by code that every formula shares. Input that a formula cannot take turns a
# loss into NaN, and so the total too. The caller then looks for the row and names it.

cimport numpy as cnp
from libc.math cimport NAN, fabs
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from arrays cimport FLOAT32, FLOAT64, INT32, INT64, Kind, kind_of, prefetch, readable
from codes cimport Column, column_of, read_codes
from grid cimport Exact, exactly
from sink cimport ROWS, Sink, drain, drain_logs, sink_of, weight_of

cnp.import_array()

ctypedef fused real:
    float
    double

ctypedef fused amount:
    float
    double
    int64_t

ctypedef fused other_amount:
    float
    double
    int64_t

cdef enum Loss:
    SQUARED
    ABSOLUTE
    LOG
    BRIER
    TOP_K

cdef dict LOSSES = {
    "squared": SQUARED, "absolute": ABSOLUTE, "log": LOG, "brier": BRIER, "top_k": TOP_K
}


cdef const void* reals_of(cnp.ndarray array, Py_ssize_t size) except NULL:
    return readable(array, FLOAT32 if kind_of(array) == FLOAT32 else FLOAT64, size)


cdef const void* amounts_of(cnp.ndarray array, Py_ssize_t size) except NULL:
    return readable(array, INT64, size) if kind_of(array) == INT64 else reals_of(array, size)


# What a formula for amounts needs beside them.
cdef struct Amounts:
    Loss loss
    Py_ssize_t n_rows
    Py_ssize_t width
    bint is_transposed  # The cells come column after column, and not row after row.
    double* totals  # One for each column.


cdef inline double difference(amount left, other_amount right) noexcept nogil:
    """Large integers, such as times in nanoseconds, are subtracted before they are rounded."""
    cdef Exact a = exactly(left), b = exactly(right)
    if amount is int64_t or other_amount is int64_t:
        return (a.head - b.head) + (a.tail - b.tail)
    else:
        return a.head - b.head


cdef inline void errors(
    Loss loss, const amount* truth, const other_amount* predicted, Py_ssize_t n, double* losses
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double error
    if loss == SQUARED:
        for i in range(n):
            error = difference(truth[i], predicted[i])
            losses[i] = error * error
    else:
        for i in range(n):
            losses[i] = fabs(difference(truth[i], predicted[i]))


cdef void add_by_rows(
    Loss loss, const amount* truth, const other_amount* predicted, Py_ssize_t n_rows,
    Py_ssize_t width, const double* weights, double* totals,
) noexcept nogil:
    """Add each column's losses to `totals`. A block is several whole rows, or part of one."""
    cdef double losses[ROWS]
    cdef Py_ssize_t start = 0, n, first, n_columns, i, j, cell
    cdef double weight
    while start < n_rows:
        n = min(max(ROWS // width, 1), n_rows - start)
        first = 0
        while first < width:
            n_columns, cell = min(<Py_ssize_t>ROWS, width - first), start * width + first
            errors(loss, truth + cell, predicted + cell, n * n_columns, losses)
            for i in range(n):
                weight = weights[start + i] if weights else 1
                for j in range(n_columns):
                    totals[first + j] += weight * losses[i * n_columns + j]
            first += ROWS
        start += n


cdef void add_errors(
    Amounts* amounts, const amount* truth, const other_amount* predicted, Sink* sink
) noexcept nogil:
    cdef double losses[ROWS]
    cdef Py_ssize_t j, start, n, n_rows = amounts.n_rows
    if not amounts.is_transposed:
        add_by_rows(
            amounts.loss, truth, predicted, n_rows, amounts.width, sink.weights, amounts.totals
        )
        return
    for j in range(amounts.width):
        sink.total, start = 0, 0
        while start < n_rows:
            n = min(<Py_ssize_t>ROWS, n_rows - start)
            errors(amounts.loss, truth, predicted, n, losses)
            drain(sink, losses, start, n)
            start, truth, predicted = start + n, truth + n, predicted + n
        amounts.totals[j] = sink.total


cdef void add_any_errors(
    Amounts* amounts, const amount* truth, const void* predicted, Kind kind, Sink* sink
) noexcept nogil:
    if kind == FLOAT32:
        add_errors(amounts, truth, <const float*>predicted, sink)
    elif kind == FLOAT64:
        add_errors(amounts, truth, <const double*>predicted, sink)
    else:
        add_errors(amounts, truth, <const int64_t*>predicted, sink)


def of_amounts(
    str loss_name,
    cnp.ndarray truth not None,
    cnp.ndarray predicted not None,
    bint is_transposed,
    cnp.ndarray weights,
    cnp.ndarray out,
):
    """The weighted sum of the losses, by column if there are several, and that of the weights."""
    cdef Py_ssize_t size = cnp.PyArray_SIZE(truth)
    cdef Py_ssize_t n_rows = size // max(len(truth), 1) if is_transposed else len(truth)
    cdef cnp.npy_intp width = size // n_rows if size else 1
    cdef double only_total = 0, weight
    cdef Amounts amounts = Amounts(
        LOSSES[loss_name], n_rows, width, is_transposed or width == 1, &only_total
    )
    cdef const void* a = amounts_of(truth, n_rows * width)
    cdef const void* b = amounts_of(predicted, n_rows * width)
    cdef Kind a_kind = kind_of(truth), b_kind = kind_of(predicted)
    cdef Sink sink = sink_of(weights, out, n_rows)
    cdef cnp.ndarray by_column = None
    if amounts.loss > ABSOLUTE or (width > 1 and sink.out):
        raise ValueError("the kernel cannot give this loss of amounts")
    if width > 1:
        by_column = cnp.PyArray_ZEROS(1, &width, cnp.NPY_FLOAT64, 0)
        amounts.totals = <double*>cnp.PyArray_DATA(by_column)
    with nogil:
        if a_kind == FLOAT32:
            add_any_errors(&amounts, <const float*>a, b, b_kind, &sink)
        elif a_kind == FLOAT64:
            add_any_errors(&amounts, <const double*>a, b, b_kind, &sink)
        else:
            add_any_errors(&amounts, <const int64_t*>a, b, b_kind, &sink)
        weight = weight_of(&sink, n_rows)
    return (by_column if width > 1 else only_total), weight


# What a formula for scores needs beside them.
cdef struct Scoring:
    Loss loss
    Py_ssize_t width  # Columns of scores. A single one belongs to the second of two classes.
    Py_ssize_t across  # Cells from one column to the next: 1 if the table lies row after row.
    Py_ssize_t k
    double eps  # Log loss clips probabilities this far from 0 and 1.
    double tolerance
    bint sums_to_one  # So far, each row's probabilities sum to 1 within the tolerance.
    uint32_t seen  # A bit for each column that a true class has had, if there are at most 32.


cdef inline bint all_within(const real* cells, Py_ssize_t n, real low, real high) noexcept nogil:
    """False if any is NaN."""
    cdef Py_ssize_t i
    cdef uint32_t narrow = 0
    cdef uint64_t wide = 0
    for i in range(n):  # GCC vectorises this only if the flag is as wide as a cell.
        if real is float:
            narrow |= 0 if (cells[i] >= low) & (cells[i] <= high) else <uint32_t>-1
        else:
            wide |= 0 if (cells[i] >= low) & (cells[i] <= high) else <uint64_t>-1
    return not (narrow or wide)


# The loops over a table of scores take one column of the block at a time, since a row of ten
# classes is too short to vectorise. A row lies `down` cells after the one before, and a column
# `across` cells. One of the two is 1, and the compiler makes each loop again for a `down` of 1,
# which is how a data frame lies. Otherwise the block is in the cache, so the stride costs little.
cdef struct Block:
    Py_ssize_t n, width, down, across


cdef inline bint block_within(const real* scores, Block block, real low, real high) noexcept nogil:
    cdef Py_ssize_t j
    if block.across == 1:
        return all_within(scores, block.n * block.width, low, high)
    for j in range(block.width):
        if not all_within(scores + j * block.across, block.n, low, high):
            return False
    return True


cdef inline bint rows_sum_to_one(
    const real* scores, Block block, double tolerance, double* sums
) noexcept nogil:
    cdef Py_ssize_t i, j
    for i in range(block.n):
        sums[i] = scores[i * block.down]
    for j in range(1, block.width):
        for i in range(block.n):
            sums[i] += scores[i * block.down + j * block.across]
    return all_within(<const double*>sums, block.n, 1 - tolerance, 1 + tolerance)


cdef inline void brier_losses(
    const real* scores, Block block, const int32_t* columns, double* losses
) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef int32_t column
    cdef double error
    for i in range(block.n):
        losses[i] = 0
    for j in range(block.width):
        column = <int32_t>j if block.width > 1 else 1
        for i in range(block.n):
            error = <double><int32_t>(columns[i] == column) - scores[i * block.down]
            losses[i] += error * error
        scores += block.across


cdef inline void true_probabilities(
    const real* scores, Block block, const int32_t* columns, double eps, double* out
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double p, highest = 1 - eps
    if block.width == 1:
        for i in range(block.n):  # The probability of the true class, without a branch.
            out[i] = fabs(<double>(1 - columns[i]) - scores[i])
    else:
        for i in range(block.n):
            out[i] = scores[i * block.down + columns[i] * block.across]
    for i in range(block.n):
        p = out[i] if out[i] > eps else eps
        out[i] = p if p < highest else highest


cdef inline void top_k_hits(
    const real* scores, Block block, const int32_t* columns, Py_ssize_t k, double* hits
) noexcept nogil:
    """Whether fewer than k classes come before the true one. Of equal scores, the last is first."""
    cdef real own[ROWS]
    cdef int32_t n_before[ROWS]
    cdef int32_t column, most = <int32_t>min(k, block.width)
    cdef Py_ssize_t i, j
    cdef real score
    for i in range(block.n):
        own[i], n_before[i] = scores[i * block.down + columns[i] * block.across], 0
    for j in range(block.width):
        column = <int32_t>j
        for i in range(block.n):
            score = scores[i * block.down + j * block.across]
            n_before[i] += (score > own[i]) | ((score == own[i]) & (column > columns[i]))
    for i in range(block.n):
        hits[i] = <int32_t>(n_before[i] < most)


cdef void add_scores(
    Scoring* scoring, const Column* truth, const int32_t* lookup, const real* scores, Sink* sink
) noexcept nogil:
    cdef double losses[ROWS]
    cdef uint32_t columns[ROWS]
    cdef Py_ssize_t start = 0, n, n_next, i, j, width = scoring.width
    cdef uint32_t last, every_class = <uint32_t>-1 >> (32 - min(max(width, 2), 32))
    cdef Block block = Block(0, width, width if scoring.across == 1 else 1, scoring.across)
    cdef real low = 0, high = 1
    if scoring.loss == TOP_K:
        high = 3.4028234663852886e38 if real is float else 1.7976931348623157e308
        low = -high
    while start < truth.size:
        # A block of about 1,024 cells stays in the first-level cache while the next one arrives.
        # Its rows fill whole vectors, and are the same in either layout, so the sums are too.
        n = block.n = min(<Py_ssize_t>ROWS, max(64 // width, 2) * 16, truth.size - start)
        last = 0
        if not (read_codes(truth, start, n, columns) and block_within(scores, block, low, high)):
            sink.total = NAN
            return
        # The next block arrives from memory while this one's losses are computed.
        n_next = min(n, truth.size - start - n)
        for j in range(1 if block.across == 1 else width):
            for i in range(n_next * block.down * sizeof(real) // 64):
                prefetch(<const char*>(scores + n * block.down + j * block.across) + 64 * i)
        for i in range(n_next * truth.itemsize // 64):
            prefetch(truth.entries + (start + n) * truth.itemsize + 64 * i)
        if lookup:
            for i in range(n):
                columns[i] = <uint32_t>lookup[columns[i]]
                last = max(last, columns[i])
        if last >= max(width, 2):
            sink.total = NAN
            return
        for i in range(n if width <= 32 and scoring.seen != every_class else 0):
            scoring.seen |= <uint32_t>1 << columns[i]
        if scoring.loss != TOP_K and width > 1:
            scoring.sums_to_one &= rows_sum_to_one(scores, block, scoring.tolerance, losses)
        if scoring.loss == TOP_K:
            top_k_hits(scores, block, <const int32_t*>columns, scoring.k, losses)
        elif scoring.loss == LOG:
            true_probabilities(scores, block, <const int32_t*>columns, scoring.eps, losses)
        else:
            brier_losses(scores, block, <const int32_t*>columns, losses)
        if scoring.loss == LOG:
            drain_logs(sink, losses, start, n)
        else:
            drain(sink, losses, start, n)
        start += n
        scores += n * block.down


cdef Py_ssize_t column_step(cnp.ndarray scores, Py_ssize_t n_rows) except? -1:
    """The cells from one column to the next, of a table whose rows or columns are contiguous."""
    if cnp.PyArray_IS_C_CONTIGUOUS(scores):
        return 1
    if cnp.PyArray_NDIM(scores) == 2 and len(scores) == n_rows and cnp.PyArray_ISALIGNED(scores):
        if not cnp.PyArray_STRIDE(scores, 1) % cnp.PyArray_ITEMSIZE(scores):
            return cnp.PyArray_STRIDE(scores, 1) // cnp.PyArray_ITEMSIZE(scores)
    raise ValueError("the kernel needs a table whose rows or columns are contiguous")


def of_scores(
    str loss_name,
    cnp.ndarray truth not None,
    int64_t first,
    cnp.ndarray lookup,
    cnp.ndarray scores not None,
    cnp.ndarray weights,
    cnp.ndarray out,
    double eps,
    Py_ssize_t k,
):
    """The weighted sum of the losses, that of the weights, and two findings of `Scoring`.

    A row's class has the column `truth - first`, or the entry of `lookup` at that position.
    """
    cdef Py_ssize_t n_rows = len(truth), size = cnp.PyArray_SIZE(scores)
    cdef Py_ssize_t width = max(size // n_rows, 1) if n_rows else 1
    cdef Py_ssize_t across = column_step(scores, n_rows)
    cdef Scoring scoring = Scoring(
        LOSSES[loss_name], width, across, k, eps, 1e-8 + eps**0.5, True, 0
    )
    cdef Py_ssize_t n_codes = max(width, 2) if lookup is None else len(lookup)
    cdef Column column = column_of(truth, n_rows, first, n_codes)
    cdef const int32_t* columns = NULL
    cdef const void* cells = (
        reals_of(scores, n_rows * width) if across == 1 else reals_of(scores[:, 0], n_rows)
    )
    cdef bint is_narrow = kind_of(scores) == FLOAT32
    cdef Sink sink = sink_of(weights, out, n_rows)
    cdef double weight
    if scoring.loss < LOG or (scoring.loss == TOP_K and width == 1) or not 2.0**-52 <= eps < 0.5:
        raise ValueError("the kernel cannot give this loss of scores")
    if lookup is not None:
        columns = <const int32_t*>readable(lookup, INT32, n_codes)
    with nogil:
        if is_narrow:
            add_scores(&scoring, &column, columns, <const float*>cells, &sink)
        else:
            add_scores(&scoring, &column, columns, <const double*>cells, &sink)
        weight = weight_of(&sink, n_rows)
    return sink.total, weight, scoring.sums_to_one, scoring.seen
