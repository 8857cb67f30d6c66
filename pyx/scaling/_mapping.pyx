# Applies each column's map to a table. A short run of cells, called a strip, is loaded as doubles,
# mapped, clipped and stored while it is in the first-level cache. Cells that already have the
# result's type and lie without gaps skip the loading and storing. The maps are repeated for each
# row of a strip, so that narrow tables vectorise too, and steps that no column needs are left out.
# An infinity is noted on the way, so that the input needs no pass of its own.

cimport cython
cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from arrays cimport FLOAT32, FLOAT64, INT64, UINT64, number, prefetch, readable
from grid cimport MAP_FIELDS, Exact, Grid, Map, exactly, grid_of, runs_down_columns

cnp.import_array()

cdef enum:
    STRIP = 512  # Cells that pass through all stages together, in the first-level cache.
    PADDED_STRIP = 536  # Arrays 4,096 bytes apart would compete for the same cache sets.
    LONG_ROW = 24  # A gathered row of this many cells is a strip by itself.
    AHEAD = 16  # How many rows early a gathered row is fetched.

# The maps of a band of columns, repeated for each row of a strip, so that a strip is one flat loop.
cdef struct Stencil:
    double shrink[PADDED_STRIP]
    double start[PADDED_STRIP]
    double tail[PADDED_STRIP]
    double width[PADDED_STRIP]
    double gain[PADDED_STRIP]
    double base[PADDED_STRIP]
    double end[PADDED_STRIP]
    double grow[PADDED_STRIP]

# A band of one column needs no stencil.
ctypedef fused maps_t:
    Map
    Stencil

# The steps that a band's maps need.
cdef struct Steps:
    bint tails  # Some cell or start needs its second double, or some difference could overflow.
    bint locates  # Some map subtracts a start or divides by a width.
    bint stretches  # Some map leads to another interval than 0 to 1.
    bint multiplies  # Each `width` has been replaced by its reciprocal.

cdef struct Task:
    Grid source
    Grid target
    const int64_t* rows  # NULL to take every row in turn
    bint clips
    double floor
    double ceiling

# A strip to load, as doubles and, unless `tails` is NULL, what those leave out.
cdef struct Job:
    const Task* task
    Py_ssize_t first
    Py_ssize_t n_rows
    double* heads
    double* tails

include "by_kind.pxi"


cdef inline const char* source_row(const Task* task, Py_ssize_t i) noexcept nogil:
    return task.source.data + (i if task.rows == NULL else task.rows[i]) * task.source.row_step


cdef inline const char* next_row(const Task* task, Py_ssize_t i) noexcept nogil:
    """`source_row`, which also prefetches. GCC drops a call that does nothing else."""
    cdef Py_ssize_t j
    if task.rows != NULL and i + AHEAD < task.target.n_rows:
        for j in range(0, task.source.n_columns, 8):
            prefetch(source_row(task, i + AHEAD) + j * task.source.column_step)
    return source_row(task, i)


cdef inline bint is_flat(const Grid* band, Py_ssize_t size) noexcept nogil:
    """Whether the cells follow one another without gaps, row after row."""
    cdef bint dense_rows = band.n_columns == 1 or band.column_step == size
    return dense_rows and band.row_step == band.n_columns * size


cdef inline void load_row(
    const char* row, Py_ssize_t n, Py_ssize_t step, double* heads, double* tails, const number* _
) noexcept nogil:
    cdef Py_ssize_t j
    cdef Exact value
    if tails == NULL:
        for j in range(n):
            heads[j] = exactly((<const number*>(row + j * step))[0]).head
    else:
        for j in range(n):
            value = exactly((<const number*>(row + j * step))[0])
            heads[j], tails[j] = value.head, value.tail


cdef Py_ssize_t run(Job* job, const number* _) noexcept nogil:
    cdef const Task* task = job.task
    cdef Py_ssize_t first = job.first, n_rows = job.n_rows
    cdef double* heads = job.heads
    cdef double* tails = job.tails
    cdef Py_ssize_t i, n = task.source.n_columns, step = task.source.column_step
    cdef const char* row
    if task.rows == NULL and is_flat(&task.source, sizeof(number)):
        n_rows, n, step = 1, n_rows * n, sizeof(number)
    if n == 1 and tails == NULL:
        for i in range(n_rows):
            heads[i] = <double>(<const number*>source_row(task, first + i))[0]
        return 0
    for i in range(n_rows):
        row = next_row(task, first + i)
        if step == sizeof(number):  # A constant step lets the compiler vectorise.
            load_row(row, n, sizeof(number), heads + i * n, tails + i * n if tails else NULL, _)
        else:
            load_row(row, n, step, heads + i * n, tails + i * n if tails else NULL, _)
    return 0


cdef void load(
    const Task* task, Py_ssize_t first, Py_ssize_t n_rows, double* heads, double* tails
) noexcept nogil:
    cdef Py_ssize_t i, j, n = task.source.n_columns
    cdef const Exact* row
    cdef Job job = Job(task, first, n_rows, heads, tails)
    if task.source.is_exact:
        for i in range(n_rows):
            row = <const Exact*>source_row(task, first + i)
            for j in range(n):
                heads[i * n + j], tails[i * n + j] = row[j].head, row[j].tail
    else:
        run_by_kind(task.source.kind, &job, NULL)


cdef void store(
    const double* values, const Grid* target, Py_ssize_t n_rows, cython.floating* out
) noexcept nogil:
    cdef Py_ssize_t i, j, n = target.n_columns
    cdef char* row
    if is_flat(target, sizeof(out[0])):
        for j in range(n_rows * n):
            out[j] = <cython.floating>values[j]
        return
    for i in range(n_rows):
        row = <char*>out + i * target.row_step
        for j in range(n):
            (<cython.floating*>(row + j * target.column_step))[0] = (
                <cython.floating>values[i * n + j]
            )


cdef inline uint64_t infinity_flag(double value) noexcept nogil:
    """A word whose top bit says whether `value` is infinite. SSE2 cannot compare 64-bit words."""
    cdef uint64_t bits
    cdef double size = fabs(value)
    memcpy(&bits, &size, 8)
    return (bits ^ (<uint64_t>0x7FF << 52)) - 1


cdef inline Map map_at(const maps_t* maps, Py_ssize_t j) noexcept nogil:
    if maps_t is Map:
        return maps[0]
    else:
        return Map(
            maps.shrink[j], maps.start[j], maps.tail[j], maps.width[j],
            maps.gain[j], maps.base[j], maps.end[j], maps.grow[j],
        )


cdef inline double stretched(double position, Map map) noexcept nogil:
    # Rounding could make position 1 miss the upper end, so that end is set outright. A position
    # below 1 cannot round past it.
    cdef double inside = position * map.gain + map.base
    return (map.end if position == 1 else inside) * map.grow


cdef inline bint map_strip(
    const cython.floating* heads, const double* tails, const maps_t* maps, Steps steps,
    Py_ssize_t n, cython.floating* out,
) noexcept nogil:
    """Map `n` values with only the steps that they need. Says whether one was infinite."""
    cdef Py_ssize_t j
    cdef uint64_t flags = 0
    cdef Map map
    if tails != NULL:
        for j in range(n):
            flags, map = flags | infinity_flag(heads[j]), map_at(maps, j)
            out[j] = ((heads[j] * map.shrink - map.start) + (tails[j] - map.tail)) / map.width
        for j in range(n if steps.stretches else 0):
            out[j] = stretched(out[j], map_at(maps, j))
    elif steps.multiplies:
        for j in range(n):
            flags, map = flags | infinity_flag(heads[j]), map_at(maps, j)
            out[j] = (heads[j] - map.start) * map.width
    elif not steps.stretches:
        for j in range(n):
            flags, map = flags | infinity_flag(heads[j]), map_at(maps, j)
            out[j] = (heads[j] - map.start) / map.width
    elif steps.locates:
        for j in range(n):
            flags, map = flags | infinity_flag(heads[j]), map_at(maps, j)
            out[j] = stretched((heads[j] - map.start) / map.width, map)
    else:
        for j in range(n):
            flags |= infinity_flag(heads[j])
            out[j] = stretched(heads[j], map_at(maps, j))
    return flags >> 63


cdef inline bint map_and_clip(
    const Task* task, const cython.floating* heads, const double* tails, Map only,
    const Stencil* stencil, Steps steps, Py_ssize_t n, cython.floating* out,
) noexcept nogil:
    cdef Py_ssize_t j
    cdef cython.floating value, floor = task.floor, ceiling = task.ceiling
    cdef bint infinite
    if task.source.n_columns == 1:
        infinite = map_strip(heads, tails, &only, steps, n, out)
    else:
        infinite = map_strip(heads, tails, stencil, steps, n, out)
    for j in range(n if task.clips else 0):
        value = floor if floor > out[j] else out[j]
        out[j] = ceiling if ceiling < value else value
    return infinite


cdef inline bint lies_in_runs(const Grid* band, Py_ssize_t size, Py_ssize_t height) noexcept nogil:
    """Whether the cells of a strip follow one another without gaps."""
    return band.column_step == size if height == 1 else is_flat(band, size)


cdef Steps steps_for(const Task* task, const Map* maps) noexcept nogil:
    cdef Steps steps = Steps(task.source.is_exact, False, False, False)
    cdef bint wide_integers = task.source.kind == INT64 or task.source.kind == UINT64
    cdef bint extreme = False
    cdef Py_ssize_t j
    for j in range(task.source.n_columns):
        steps.tails |= (maps[j].shrink != 1) | (maps[j].tail != 0)
        steps.tails |= wide_integers and fabs(maps[j].start) + fabs(maps[j].width) >= 2.0**52
        steps.locates |= (maps[j].start != 0) | (maps[j].width != 1)
        steps.stretches |= (maps[j].gain != 1) | (maps[j].base != 0) | (maps[j].grow != 1)
    # Multiplying by a reciprocal is faster than dividing, but can be off in a double's last bit.
    # Rounding the result to float32 hides that, except at a tie, and no end of a range is a tie.
    if task.source.kind == task.target.kind == FLOAT32 and not (steps.tails or steps.stretches):
        for j in range(task.source.n_columns):
            extreme |= (fabs(maps[j].width) < 1e-290) | (fabs(maps[j].width) > 1e290)
        steps.multiplies = not extreme
    return steps


cdef void fill_stencil(
    Stencil* stencil, const Map* maps, Steps steps, Py_ssize_t height, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef double width
    for j in range(n):
        width = 1 / maps[j].width if steps.multiplies else maps[j].width
        for i in range(height):
            stencil.start[i * n + j], stencil.width[i * n + j] = maps[j].start, width
        for i in range(height if steps.tails else 0):
            stencil.shrink[i * n + j], stencil.tail[i * n + j] = maps[j].shrink, maps[j].tail
        for i in range(height if steps.stretches else 0):
            stencil.gain[i * n + j], stencil.base[i * n + j] = maps[j].gain, maps[j].base
            stencil.end[i * n + j], stencil.grow[i * n + j] = maps[j].end, maps[j].grow


cdef bint map_band(const Task* task, const Map* maps) noexcept nogil:
    cdef Stencil stencil
    cdef Map only = maps[0]
    cdef Steps steps = steps_for(task, maps)
    cdef double heads[STRIP]
    cdef double spare[STRIP]
    cdef Py_ssize_t n = task.source.n_columns, first = 0, n_rows, n_cells
    # Each entry of the stencil should be used several times.
    cdef Py_ssize_t height = STRIP if n == 1 else min(STRIP // n, task.target.n_rows // 4 + 1)
    if task.rows != NULL and n >= LONG_ROW:
        height = 1
    elif height > 8:
        height -= height % 8  # A strip is then a whole number of vectors.
    if n > 1:
        fill_stencil(&stencil, maps, steps, height, n)
    elif steps.multiplies:
        only.width = 1 / only.width

    # Cells of the target's type that lie in a run need no loading or storing.
    cdef Py_ssize_t size = 4 if task.target.kind == FLOAT32 else 8
    cdef bint stores = not lies_in_runs(&task.target, size, height)
    cdef bint loads = steps.tails or task.source.kind != task.target.kind or not (
        (task.rows == NULL or height == 1) and lies_in_runs(&task.source, size, height)
    )
    if size == 4 and (loads or stores):  # The buffer between the stages holds doubles.
        loads = stores = True

    cdef double* tails = &spare[0] if steps.tails else NULL
    cdef const char* values = <const char*>heads
    cdef char* out
    cdef bint infinite = False
    while first < task.target.n_rows:
        n_rows = min(height, task.target.n_rows - first)
        out, n_cells = task.target.data + first * task.target.row_step, n_rows * n
        if loads:
            load(task, first, n_rows, heads, tails)
        else:
            values = next_row(task, first)
        if size == 4 and not stores:
            infinite |= map_and_clip(
                task, <const float*>values, NULL, only, &stencil, steps, n_cells, <float*>out
            )
        else:
            infinite |= map_and_clip(
                task, <const double*>values, tails, only, &stencil, steps, n_cells,
                &heads[0] if stores else <double*>out,
            )
        if stores and size == 4:
            store(heads, &task.target, n_rows, <float*>out)
        elif stores:
            store(heads, &task.target, n_rows, <double*>out)
        first += height
    return infinite


cdef bint map_table(const Task* task, const Map* maps) noexcept nogil:
    cdef Task band = task[0]
    cdef Py_ssize_t first = 0, width = 1 if runs_down_columns(&task.target) else STRIP
    cdef bint infinite = False
    while first < task.source.n_columns:
        band.source.data = task.source.data + first * task.source.column_step
        band.target.data = task.target.data + first * task.target.column_step
        band.source.n_columns = band.target.n_columns = min(width, task.source.n_columns - first)
        infinite |= map_band(&band, maps + first)
        first += width
    return infinite


def apply(
    cnp.ndarray block not None,
    cnp.ndarray plan not None,
    cnp.ndarray out not None,
    tuple limits=None,
    cnp.ndarray rows=None,
):
    """Map `block[rows]` into `out`, clipped to `limits`. Says whether it met an infinity."""
    cdef Task task = Task(grid_of(block), grid_of(out), NULL, limits is not None, 0, 0)
    cdef Py_ssize_t i, n_rows = task.target.n_rows, n_columns = task.source.n_columns
    cdef const Map* maps = <const Map*>readable(plan, FLOAT64, n_columns * MAP_FIELDS)
    cdef bint infinite = False, outside = False
    if task.target.is_exact or (task.target.kind != FLOAT32 and task.target.kind != FLOAT64):
        raise TypeError("the kernel writes a matrix of float32 or float64")
    if not cnp.PyArray_ISWRITEABLE(out):
        raise ValueError("the kernel needs a writable array")
    if task.target.n_columns != n_columns or (rows is None and task.source.n_rows != n_rows):
        raise ValueError("the kernel needs an output of the input's shape")
    if limits is not None:
        task.floor, task.ceiling = limits
    if rows is not None:
        task.rows = <const int64_t*>readable(rows, INT64, n_rows)
    with nogil:
        for i in range(n_rows if task.rows != NULL else 0):
            outside |= <uint64_t>task.rows[i] >= <uint64_t>task.source.n_rows
        if not outside:
            infinite = map_table(&task, maps)
    if outside:
        raise IndexError(f"a row to gather lies outside the {task.source.n_rows} rows")
    return infinite
