# The lowest and highest value of each column, in all rows or in each group of rows. Cells are
# compared in their own type, against a row of running bounds, so the loop vectorises across
# columns. Narrow rows are first joined into longer ones. Every comparison with NaN is false, which
# skips it at no cost, and an infinity shows as a bound. Bounds are float64 arrays whose last axis
# is the four fields of `Bounds`.

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from arrays cimport FLOAT64, UINT8, UINT16, UINT32, Kind, kind_of, number, readable, writable
from grid cimport Bounds, Exact, Grid, exactly, grid_of, runs_down_columns

cnp.import_array()

cdef enum:
    BAND = 1024  # Columns scanned together: their running bounds stay in the first-level cache.
    LANE_BYTES = 512  # Narrow rows are joined until they are this long, or they do not vectorise.
    PREFETCHED = 8  # Columns of a column-major table that the processor can prefetch at once.

cdef struct Groups:
    const void* ids  # NULL if all rows are one group
    Kind kind
    Py_ssize_t count

cdef struct Job:
    const Grid* grid
    const Groups* groups
    Py_ssize_t width  # of a band
    void* lows  # Room for a band's running bounds, in the cells' own type.
    void* highs
    Bounds* out

include "by_kind.pxi"


cdef inline bint is_below(Exact left, Exact right) noexcept nogil:
    return left.head < right.head or (left.head == right.head and left.tail < right.tail)


cdef inline void widen(Bounds* bounds, Exact low, Exact high) noexcept nogil:
    # Adding zero turns -0.0 into 0.0, so that the order of the rows does not show.
    if is_below(low, bounds.low):
        bounds.low.head, bounds.low.tail = low.head + 0.0, low.tail
    if is_below(bounds.high, high):
        bounds.high.head, bounds.high.tail = high.head + 0.0, high.tail


cdef inline size_t group_of(const Groups* groups, Py_ssize_t row) noexcept nogil:
    if groups.kind == UINT8:
        return (<const uint8_t*>groups.ids)[row]
    if groups.kind == UINT16:
        return (<const uint16_t*>groups.ids)[row]
    return (<const uint32_t*>groups.ids)[row]


cdef inline number lesser(number value, number low) noexcept nogil:
    return value if value < low else low


cdef inline number greater(number value, number high) noexcept nogil:
    return value if value > high else high


cdef inline void clear(number* lows, number* highs, Py_ssize_t n) noexcept nogil:
    cdef number top, bottom
    cdef Py_ssize_t j
    if number in cython.floating:
        top, bottom = INFINITY, -INFINITY
    else:
        top = <number>(<uint64_t>-1 >> (64 - 8 * sizeof(number) + (<number>-1 < <number>1)))
        bottom = ~top
    for j in range(n):
        lows[j], highs[j] = top, bottom


cdef inline void scan_row(
    const char* row, Py_ssize_t n, Py_ssize_t step, number* lows, number* highs
) noexcept nogil:
    cdef Py_ssize_t j
    cdef number value
    if step == sizeof(number):
        for j in range(n):
            value = (<const number*>row)[j]
            lows[j], highs[j] = lesser(value, lows[j]), greater(value, highs[j])
    else:
        for j in range(n):
            value = (<const number*>(row + j * step))[0]
            lows[j], highs[j] = lesser(value, lows[j]), greater(value, highs[j])


cdef inline void scan_rows(
    const char* data, Py_ssize_t n_rows, Py_ssize_t row_step, Py_ssize_t n, Py_ssize_t step,
    number* lows, number* highs,
) noexcept nogil:
    # Four distant rows at a time: fewer stores, and the processor prefetches four places.
    cdef Py_ssize_t i, j, part, quarter = n_rows // 4
    cdef number value, low, high
    for i in range(quarter):
        for j in range(n):
            low, high = lows[j], highs[j]
            for part in range(4):
                value = (<const number*>(data + (part * quarter + i) * row_step + j * step))[0]
                low, high = lesser(value, low), greater(value, high)
            lows[j], highs[j] = low, high
    for i in range(4 * quarter, n_rows):
        scan_row(data + i * row_step, n, step, lows, highs)


cdef void scan_band(const Grid* band, number* lows, number* highs) noexcept nogil:
    cdef Py_ssize_t j, part, n = band.n_columns, size = sizeof(number), joined = 1, done
    cdef Py_ssize_t step = band.column_step if n > 1 else band.row_step
    if band.row_step == n * step:
        while joined * n * size < LANE_BYTES and 8 * joined <= band.n_rows:
            joined *= 2
    done = band.n_rows // joined
    clear(lows, highs, joined * n)
    if step == size:  # A constant step lets the compiler vectorise.
        scan_rows(band.data, done, joined * band.row_step, joined * n, sizeof(number), lows, highs)
    else:
        scan_rows(band.data, done, joined * band.row_step, joined * n, step, lows, highs)
    done *= joined
    if done < band.n_rows:
        scan_row(band.data + done * band.row_step, (band.n_rows - done) * n, step, lows, highs)
    while joined > 1:
        joined //= 2
        part = joined * n
        for j in range(part):
            lows[j] = lesser(lows[part + j], lows[j])
            highs[j] = greater(highs[part + j], highs[j])


cdef Py_ssize_t scan_groups(
    const Grid* grid, const Groups* grouping, number* lows, number* highs
) noexcept nogil:
    cdef Grid band = grid[0]  # Local copies, which the stores below cannot alias.
    cdef Groups groups = grouping[0]
    cdef Py_ssize_t i, n = band.n_columns
    cdef size_t group
    clear(lows, highs, groups.count * n)
    for i in range(band.n_rows):
        group = group_of(&groups, i)
        if group >= <size_t>groups.count:
            return i
        scan_row(
            band.data + i * band.row_step, n, band.column_step, lows + group * n, highs + group * n
        )
    return -1


cdef Py_ssize_t run(Job* job, const number* _) noexcept nogil:
    """Widen the job's bounds, a band at a time. Returns the first row with a bad id, or -1."""
    cdef const Grid* grid = job.grid
    cdef const Groups* groups = job.groups
    cdef number* lows = <number*>job.lows
    cdef number* highs = <number*>job.highs
    cdef Grid band = grid[0]
    cdef Py_ssize_t first = 0, width = job.width, group, j, lane, bad_row
    while first < grid.n_columns:
        band.data = grid.data + first * grid.column_step
        band.n_columns = min(width, grid.n_columns - first)
        if groups.ids == NULL:
            scan_band(&band, lows, highs)
        else:
            bad_row = scan_groups(&band, groups, lows, highs)
            if bad_row >= 0:
                return bad_row
        for group in range(groups.count):
            for j in range(band.n_columns):
                lane = group * band.n_columns + j
                if lows[lane] <= highs[lane]:
                    widen(
                        job.out + group * grid.n_columns + first + j,
                        exactly(lows[lane]),
                        exactly(highs[lane]),
                    )
        first += width
    return -1


cdef Py_ssize_t scan_exact(const Grid* grid, const Groups* groups, Bounds* out) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef size_t group
    cdef Exact value
    for i in range(grid.n_rows):
        group = 0 if groups.ids == NULL else group_of(groups, i)
        if group >= <size_t>groups.count:
            return i
        for j in range(grid.n_columns):
            value = (<const Exact*>grid.data)[i * grid.n_columns + j]
            widen(out + group * grid.n_columns + j, value, value)
    return -1


cpdef cnp.ndarray empty(Py_ssize_t n_columns, Py_ssize_t n_groups=0):
    """The bounds of no rows. They have a leading axis if there are groups."""
    cdef cnp.npy_intp[3] shape = [n_groups, n_columns, 4]
    cdef bint flat = n_groups == 0
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(3 - flat, &shape[flat], cnp.NPY_FLOAT64, 0)
    cdef Bounds* bounds = <Bounds*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t j
    for j in range(cnp.PyArray_SIZE(result) // 4):
        bounds[j] = Bounds(Exact(INFINITY, 0), Exact(-INFINITY, 0))
    return result


def find(cnp.ndarray block not None, cnp.ndarray ids=None, Py_ssize_t n_groups=0):
    """The bounds of each column of `block`, for each group if `ids` gives each row's."""
    cdef Grid grid = grid_of(block)
    cdef Groups groups = Groups(NULL, UINT32, 1)
    cdef Py_ssize_t width = BAND, bad_row
    if (ids is None) != (n_groups == 0):
        raise ValueError("the kernel needs ids together with their number of groups")
    if ids is not None:
        if kind_of(ids) == UINT8 or kind_of(ids) == UINT16:
            groups.kind = kind_of(ids)
        groups.ids, groups.count = readable(ids, groups.kind, grid.n_rows), n_groups
    if runs_down_columns(&grid):
        width = 1 if ids is None else PREFETCHED
    cdef cnp.ndarray result = empty(grid.n_columns, n_groups)
    cdef Bounds* out = <Bounds*>cnp.PyArray_DATA(result)
    cdef size_t room = 8 * groups.count * min(width, grid.n_columns) + 2 * LANE_BYTES
    room += -room % 64
    cdef char* scratch = <char*>PyMem_RawMalloc(2 * room + 64)
    if scratch == NULL:
        raise MemoryError
    cdef char* lanes = scratch + (-<size_t>scratch) % 64  # No vector straddles two cache lines.
    cdef Job job = Job(&grid, &groups, width, lanes, lanes + room, out)
    with nogil:
        if grid.is_exact:
            bad_row = scan_exact(&grid, &groups, out)
        else:
            bad_row = run_by_kind(grid.kind, &job, NULL)
    PyMem_RawFree(scratch)
    if bad_row >= 0:
        raise IndexError(f"the id at row {bad_row} is not below {n_groups}")
    return result


def merge(cnp.ndarray total not None, cnp.ndarray part not None, Py_ssize_t first=0):
    """Widen `total` by `part`, whose columns start at column `first` of `total`."""
    cdef int ndim = cnp.PyArray_NDIM(total)
    if not 2 <= ndim <= 3 or cnp.PyArray_NDIM(part) != ndim:
        raise ValueError("the kernel needs two arrays of bounds with the same axes")
    cdef Py_ssize_t n_groups = cnp.PyArray_DIM(total, 0) if ndim == 3 else 1, group, j
    cdef Py_ssize_t width = cnp.PyArray_DIM(total, ndim - 2), n = cnp.PyArray_DIM(part, ndim - 2)
    cdef Bounds* ours = <Bounds*>writable(total, FLOAT64, n_groups * width * 4)
    cdef const Bounds* theirs = <const Bounds*>readable(part, FLOAT64, n_groups * n * 4)
    if not 0 <= first <= width - n:
        raise IndexError("the part's columns lie outside the total's")
    for group in range(n_groups):
        for j in range(n):
            widen(ours + group * width + first + j, theirs[j].low, theirs[j].high)
        theirs += n


def has_infinity(cnp.ndarray bounds not None):
    """Whether any column holds an infinity."""
    cdef Py_ssize_t j, n = cnp.PyArray_SIZE(bounds) // 4
    cdef const Bounds* columns = <const Bounds*>readable(bounds, FLOAT64, 4 * n)
    cdef bint infinite = False
    for j in range(n):
        infinite |= (columns[j].low.head == -INFINITY) | (columns[j].high.head == INFINITY)
    return infinite


def count_empty(cnp.ndarray bounds not None):
    """How many columns hold no value."""
    cdef Py_ssize_t j, n = cnp.PyArray_SIZE(bounds) // 4, n_empty = 0
    cdef const Bounds* columns = <const Bounds*>readable(bounds, FLOAT64, 4 * n)
    for j in range(n):
        n_empty += columns[j].low.head > columns[j].high.head
    return n_empty
