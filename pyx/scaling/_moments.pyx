# The weight, mean and variance of each column, in one pass. NaN is skipped.
#
# Sums of values and of their squares cancel badly when a column lies far from zero. So they are
# taken around an origin that follows the running mean, a run of rows at a time. This is the
# updating algorithm of Chan, Golub and LeVeque, "Algorithms for computing the sample
# variance" (1983). If a run's origin proves to have been far from the mean, the run is summed again
# around a better one. An infinity, or a square that overflows, leaves sums that are not finite.

cimport numpy as cnp
from libc.math cimport NAN, fabs, isfinite, sqrt
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
)

from arrays cimport FLOAT64, number, readable, writable
from grid cimport Exact, Grid, exactly, grid_of, new_matrix, runs_down_columns

cnp.import_array()

ctypedef fused cell_t:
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
    Exact

# `void` compiles the loops for rows without weights.
ctypedef fused weight_t:
    void
    double

# These sizes fix the order of the sums.
cdef enum:
    BAND = 256  # Columns summed together: their running sums stay in the first-level cache.
    PADDED_BAND = 264  # Arrays a multiple of 4,096 bytes apart would compete for cache sets.
    FEWEST_LANES = 64  # Narrow rows are joined until they are this long, or they do not vectorise.
    RUN = 1024  # Terms in one running sum, which bounds its rounding error.
    ATTEMPTS = 4  # Each further attempt at a run brings its origin about 50 bits nearer the mean.

# With d = x - origin, the sums of w, w * d and w * d**2. A column without values is all zeros.
cdef struct Moments:
    double origin, weight, first, second

# The running sums of a band's columns, repeated for each of the rows that are joined into one.
cdef struct Lanes:
    double origin[PADDED_BAND]
    double weight[PADDED_BAND]
    double first[PADDED_BAND]
    double second[PADDED_BAND]
    double row_weights[4][PADDED_BAND]

cdef struct Job:
    Grid band
    const double* weights  # NULL if each row counts once
    Moments* totals

include "by_kind.pxi"


cdef inline Moments around(Moments sums, double origin) noexcept nogil:
    cdef double step = origin - sums.origin, moved = step * sums.weight
    return Moments(
        origin, sums.weight, sums.first - moved, sums.second + step * (moved - 2 * sums.first)
    )


cdef inline Moments joined(Moments left, Moments right) noexcept nogil:
    """The sums of both, around their common mean. Equal origins of constant columns stay exact."""
    cdef double weight = left.weight + right.weight
    cdef double origin = left.origin if fabs(left.weight) >= fabs(right.weight) else right.origin
    if weight != 0:
        origin += (around(left, origin).first + around(right, origin).first) / weight
    left, right = around(left, origin), around(right, origin)
    return Moments(origin, weight, left.first + right.first, left.second + right.second)


cdef inline Exact cell_at(const char* address, cell_t* _) noexcept nogil:
    if cell_t is Exact:
        return (<const Exact*>address)[0]
    else:
        return exactly((<const cell_t*>address)[0])


cdef inline void add_rows(
    const char* data, Py_ssize_t n_rows, Py_ssize_t row_step, Py_ssize_t n, Py_ssize_t step,
    Lanes* lanes, cell_t* cells, weight_t* weights,
) noexcept nogil:
    """Add up to four rows of `n` cells. The last two arguments only select the types."""
    cdef Py_ssize_t i, j
    cdef double weight, first, second, distance, share
    cdef Exact cell
    for j in range(n):
        weight, first, second = lanes.weight[j], lanes.first[j], lanes.second[j]
        for i in range(n_rows):
            cell = cell_at(data + i * row_step + j * step, cells)
            distance = cell.head - lanes.origin[j]
            share = 1 if weight_t is void else lanes.row_weights[i][j]
            if cell_t is Exact or cell_t is int64_t or cell_t is uint64_t:
                distance += cell.tail
            if cell_t is Exact or cell_t is float or cell_t is double:
                distance = distance if cell.head == cell.head else 0
                weight += share if cell.head == cell.head else 0
            else:
                weight += share
            first += share * distance
            second += share * distance * distance
        lanes.weight[j], lanes.first[j], lanes.second[j] = weight, first, second


cdef inline void spread(
    const double* weights, Py_ssize_t n_rows, Py_ssize_t n, double* out
) noexcept nogil:
    """Give each of a row's `n` cells the row's weight."""
    cdef Py_ssize_t i, j
    if n == 1:
        for i in range(n_rows):
            out[i] = weights[i]
    else:
        for i in range(n_rows):
            for j in range(n):
                out[i * n + j] = weights[i]


cdef void add_run(
    const Grid* rows, Py_ssize_t height, Lanes* lanes, cell_t* cells, weight_t* weights
) noexcept nogil:
    """Sum the run into `lanes`, with `height` rows joined into one."""
    cdef Py_ssize_t part, n_rows, n = rows.n_columns, row_step = rows.row_step
    cdef Py_ssize_t step = rows.column_step if n > 1 else row_step
    cdef Py_ssize_t quarter = rows.n_rows // (4 * height) * height
    cdef Py_ssize_t top = 0, gap = quarter * row_step
    cdef const char* data
    # Four distant rows at a time: fewer stores, and the processor prefetches four places.
    while top < quarter:
        data = rows.data + top * row_step
        if weight_t is double:
            for part in range(4):
                spread(weights + part * quarter + top, height, n, lanes.row_weights[part])
        if step == sizeof(cell_t):  # A constant step lets the compiler vectorise.
            add_rows(data, 4, gap, height * n, sizeof(cell_t), lanes, cells, weights)
        else:
            add_rows(data, 4, gap, height * n, step, lanes, cells, weights)
        top += height
    top = 4 * quarter
    while top < rows.n_rows:
        n_rows = min(height, rows.n_rows - top)
        if weight_t is double:
            spread(weights + top, n_rows, n, lanes.row_weights[0])
        add_rows(rows.data + top * row_step, 1, 0, n_rows * n, step, lanes, cells, weights)
        top += height


cdef inline void start_run(
    Lanes* lanes, const double* origins, Py_ssize_t height, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t i, j
    for j in range(n):
        for i in range(height):
            lanes.origin[i * n + j] = origins[j]
    for j in range(height * n):
        lanes.weight[j] = lanes.first[j] = lanes.second[j] = 0


cdef bint end_run(
    Lanes* lanes, Py_ssize_t height, Py_ssize_t n, bint must_accept, double* origins,
    Moments* totals,
) noexcept nogil:
    """Move the origins to the new means, and add the run unless cancellation has cost it 8 bits."""
    cdef Moments results[BAND]
    cdef Moments sums
    cdef Py_ssize_t j
    cdef bint is_accurate = True
    while height > 1:
        height //= 2
        for j in range(height * n):
            lanes.weight[j] += lanes.weight[height * n + j]
            lanes.first[j] += lanes.first[height * n + j]
            lanes.second[j] += lanes.second[height * n + j]
    for j in range(n):
        sums = Moments(origins[j], lanes.weight[j], lanes.first[j], lanes.second[j])
        results[j] = joined(sums, totals[j])
        origins[j] = results[j].origin
        is_accurate &= not fabs(sums.second) > 256 * fabs(results[j].second)
    for j in range(n if is_accurate or must_accept else 0):
        totals[j] = results[j]
    return is_accurate


cdef void scan_band(
    const Grid* band, const double* weights, Moments* totals, cell_t* cells
) noexcept nogil:
    cdef Lanes lanes
    cdef double origins[BAND]
    cdef Grid rows = band[0]
    cdef Py_ssize_t j, attempt, top = 0, height = 1, n = band.n_columns
    if n == 1 or band.row_step == n * band.column_step:
        while height * n < FEWEST_LANES and 16 * height <= band.n_rows:
            height *= 2
    for j in range(n):
        origins[j] = cell_at(band.data + j * band.column_step, cells).head
        origins[j] = origins[j] if isfinite(origins[j]) else 0
    while top < band.n_rows:
        rows.data = band.data + top * band.row_step
        rows.n_rows = min(RUN * height, band.n_rows - top)
        for attempt in range(ATTEMPTS):
            start_run(&lanes, origins, height, n)
            if weights:
                add_run(&rows, height, &lanes, cells, <double*>weights + top)
            else:
                add_run(&rows, height, &lanes, cells, <void*>NULL)
            if end_run(&lanes, height, n, attempt == ATTEMPTS - 1, origins, totals):
                break
        top += rows.n_rows


cdef Py_ssize_t run(Job* job, const number* _) noexcept nogil:
    scan_band(&job.band, job.weights, job.totals, <number*>NULL)
    return 0


cpdef cnp.ndarray empty(Py_ssize_t n_columns):
    """The moments of no rows: a float64 array with the four fields of `Moments` in each row."""
    cdef cnp.npy_intp[2] shape = [n_columns, 4]
    return cnp.PyArray_ZEROS(2, shape, cnp.NPY_FLOAT64, 0)


def find(cnp.ndarray block not None, cnp.ndarray weights=None):
    """The moments of each column of `block`."""
    cdef Grid grid = grid_of(block)
    cdef Py_ssize_t first = 0, width = 1 if runs_down_columns(&grid) else BAND
    cdef cnp.ndarray result = empty(grid.n_columns)
    cdef Job job = Job(grid, NULL, <Moments*>cnp.PyArray_DATA(result))
    if weights is not None:
        job.weights = <const double*>readable(weights, FLOAT64, grid.n_rows)
    with nogil:
        while grid.n_rows and first < grid.n_columns:
            job.band.data = grid.data + first * grid.column_step
            job.band.n_columns = min(width, grid.n_columns - first)
            if grid.is_exact:
                scan_band(&job.band, job.weights, job.totals, <Exact*>NULL)
            else:
                run_by_kind(grid.kind, &job, NULL)
            first += job.band.n_columns
            job.totals += job.band.n_columns
    return result


def merge(cnp.ndarray total not None, cnp.ndarray part not None, Py_ssize_t first=0):
    """Add `part`, whose columns start at column `first` of `total`."""
    cdef Py_ssize_t j, width = len(total), n = len(part)
    cdef Moments* ours = <Moments*>writable(total, FLOAT64, 4 * width)
    cdef const Moments* theirs = <const Moments*>readable(part, FLOAT64, 4 * n)
    if not 0 <= first <= width - n:
        raise IndexError("the part's columns lie outside the total's")
    for j in range(n):
        ours[first + j] = joined(ours[first + j], theirs[j])


def are_finite(cnp.ndarray moments not None):
    cdef Py_ssize_t j, n = cnp.PyArray_SIZE(moments)
    cdef const double* fields = <const double*>readable(moments, FLOAT64, n)
    for j in range(n):
        if not isfinite(fields[j]):
            return False
    return True


def describe(cnp.ndarray moments not None, double eps):
    """Five rows, and whether every column has the same weight.

    The rows are each column's weight, mean, what rounding left out of the mean, variance, and
    scale. The scale is the standard deviation, or 1 if that is mere noise in numbers of precision
    `eps`.
    """
    cdef Py_ssize_t j, n = len(moments)
    cdef const Moments* columns = <const Moments*>readable(moments, FLOAT64, 4 * n)
    cdef cnp.ndarray result = new_matrix(5, n)
    cdef double* out = <double*>cnp.PyArray_DATA(result)
    cdef double weight, offset, mean, mean_square, variance, noise
    cdef bint is_even = True
    for j in range(n):
        weight = columns[j].weight
        is_even &= weight == columns[0].weight
        offset = columns[j].first / weight if weight != 0 else NAN
        mean, mean_square = columns[j].origin + offset, columns[j].second / weight
        variance = mean_square - offset * offset
        if fabs(variance) <= 2.0**-40 * fabs(mean_square):  # Only rounding is left of it.
            variance = 0
        # scikit-learn's bound grows with the rows, as the error of its sums does. Ours have no such
        # error, so the bound stops growing before it takes a long table's real spread for noise.
        noise = min(max(weight, 1), 10000) * eps * mean
        out[j], out[n + j], out[2 * n + j] = weight, mean, offset - (mean - columns[j].origin)
        out[3 * n + j] = variance
        out[4 * n + j] = 1 if variance <= noise * noise else sqrt(variance)
    return result, is_even
