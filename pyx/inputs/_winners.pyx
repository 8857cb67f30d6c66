"""Finds the position of the highest score in each row, for scores of any layout.

Floats are compared as integers. Apart from its sign bit, an IEEE float's bits grow with its
magnitude, so the magnitude with the sign applied is a *rank* that sorts as the float does, with
-0.0 equal to 0.0, and a magnitude above infinity's is NaN. One loop therefore serves float16,
bfloat16, float32 and float64, and the compiler may vectorise its maxima, which it may not do for
floats.

Long adjacent rows are searched one by one. Any other layout keeps a running best for a block of
rows side by side and sweeps the classes, which reads planes of pixels in order and has no branch
to mispredict on short rows.
"""

cimport numpy as cnp
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
)

from arrays cimport (
    BOOL, FLOAT16, FLOAT32, FLOAT64, INT8, INT32, INT64, UINT8, UINT16,
    Kind, kind_of, prefetch, writable,
)

cnp.import_array()

cdef enum:
    MAX_CLASSES = 32768  # Positions are kept in the ranks' type, which may have only 16 bits.
    PLANE_ROWS = 2048  # A block's best ranks and positions stay in the first-level cache.
    SHORT_ROW_BYTES = 8192  # So does a block of short rows, which is read once for each class.
    LONG_ROW = 96  # From this many adjacent scores on, a row fills enough vectors by itself.
    STRIP_BYTES = 1024  # Prefetching this much at a time keeps both memory and the search busy.
    BYTES_AHEAD = 4096
    LINE = 64

# The unsigned types of 16 bits and more hold the bits of floats.
ctypedef fused score:
    int8_t
    uint8_t
    int32_t
    int64_t
    uint16_t
    uint32_t
    uint64_t

ctypedef fused rank:
    int16_t
    int32_t
    int64_t

# Rows that are evenly spaced in memory. Steps count items.
cdef struct Rows:
    Py_ssize_t n
    Py_ssize_t n_classes
    Py_ssize_t row_step
    Py_ssize_t class_step
    int64_t infinity  # Its bits, in a type of floats.
    bint refuse_ties


cdef inline rank magnitude_of(score value, rank zero) noexcept nogil:
    """A float's bits without the sign, and zero for an integer. `zero` only selects the type."""
    if score is uint16_t or score is uint32_t or score is uint64_t:
        return <rank>(value & (<score>-1 >> 1))
    else:
        return zero


cdef inline rank rank_of(score value, rank zero) noexcept nogil:
    cdef rank sign
    if score is uint16_t or score is uint32_t or score is uint64_t:
        sign = <rank>value >> (8 * sizeof(rank) - 1)
        return (magnitude_of(value, zero) ^ sign) - sign
    else:
        return <rank>value


cdef inline void fetch(const score* start, Py_ssize_t ahead, Py_ssize_t n) noexcept nogil:
    """Ask early for `n` scores that lie `ahead` items on. An address past the end is harmless."""
    cdef size_t line, address = <size_t>start + <size_t>ahead * sizeof(score)
    for line in range((<size_t>n * sizeof(score) + LINE - 1) // LINE):
        prefetch(<const void*>(address + line * LINE))


cdef inline const score* column_at(
    const score* data, Rows rows, Py_ssize_t position, score* copy
) noexcept nogil:
    """One class's scores, next to each other. Compilers vectorise a strided search badly."""
    cdef Py_ssize_t i, octet
    data += position * rows.class_step
    if rows.row_step == 1:
        return data
    for octet in range(rows.n // 8):  # Eight at a time, GCC builds whole vectors.
        for i in range(8):
            copy[8 * octet + i] = data[(8 * octet + i) * rows.row_step]
    for i in range(rows.n - rows.n % 8, rows.n):
        copy[i] = data[i * rows.row_step]
    return copy


cdef inline bint side_by_side(
    const score* data, Rows rows, rank zero, int32_t* winners
) noexcept nogil:
    cdef score copy[PLANE_ROWS]
    cdef rank best[PLANE_ROWS]
    cdef rank place[PLANE_ROWS]
    cdef rank value, position, largest = 0, n_best
    cdef const score* column
    cdef Py_ssize_t i, j, start, stop, ahead, n = rows.n, n_equal = 0
    for j in range(rows.n_classes):
        column, position = column_at(data, rows, j, <score*>copy), <rank>j
        for i in range(0 if j else n):
            best[i], place[i] = rank_of(column[i], zero), 0
        if rows.row_step != 1:  # Each class fetches its share of the next block of short rows.
            ahead = (rows.n_classes + j) * n
        else:  # Each plane fetches the next, and the last one the next block's first.
            ahead = (j + 1) * rows.class_step if j + 1 < rows.n_classes else n
        stop = 0
        while stop < n:
            start, stop = stop, min(stop + STRIP_BYTES // <Py_ssize_t>sizeof(rank), n)
            fetch(data, ahead + start, stop - start)
            for i in range(start, stop):
                largest = max(largest, magnitude_of(column[i], zero))
                value = rank_of(column[i], zero)
                # Positions only grow, so a maximum selects the new one without a masked store.
                place[i] = max(place[i], <rank>(position if value > best[i] else zero))
                best[i] = max(best[i], value)
    for i in range(n):
        winners[i] = <int32_t>place[i]
    for j in range(rows.n_classes if rows.refuse_ties else 0):
        column, n_best = column_at(data, rows, j, <score*>copy), 0
        for i in range(n):
            n_best += rank_of(column[i], zero) == best[i]
        n_equal += n_best
    return largest <= rows.infinity and n_equal <= n


cdef inline bint one_by_one(
    const score* data, Rows rows, rank zero, int32_t* winners
) noexcept nogil:
    """Finds the strip that holds a row's highest score, and then its place in that strip."""
    cdef rank best, top, largest = 0, n_best, total, position, is_best
    cdef const score* row
    cdef Py_ssize_t i, j, start, stop, best_start, n = rows.n_classes
    cdef Py_ssize_t strip = STRIP_BYTES // sizeof(rank)
    cdef bint is_tied, has_tie = False
    for i in range(rows.n):
        row = data + i * rows.row_step
        best, best_start, stop, is_tied = rank_of(row[0], zero), 0, 0, False
        while stop < n:
            start, stop = stop, min(stop + strip, n)
            fetch(row, start + BYTES_AHEAD // sizeof(score), stop - start)
            top = rank_of(row[start], zero)
            for j in range(start, stop):
                largest = max(largest, magnitude_of(row[j], zero))
                top = max(top, rank_of(row[j], zero))
            is_tied = (is_tied & (top < best)) | ((top == best) & (start > 0))
            best_start += (start - best_start) * (top > best)
            best = max(best, top)
        # If just one score equals the best, the sum of the positions of those that do is its own.
        n_best, total, position = 0, 0, 0
        stop = min(best_start + strip, n)
        for j in range(best_start, stop):
            is_best = rank_of(row[j], zero) == best
            n_best = <rank>(n_best + is_best)
            total = <rank>(total + (position & -is_best))
            position = <rank>(position + 1)
        j = best_start + (total if n_best == 1 else 0)
        while n_best > 1 and j + 1 < stop and rank_of(row[j], zero) != best:
            j += 1
        winners[i] = <int32_t>j
        has_tie |= is_tied | (n_best > 1)
    return largest <= rows.infinity and not (has_tie and rows.refuse_ties)


cdef bint search(const score* data, rank zero, Rows rows, void* out, bint is_narrow) noexcept nogil:
    cdef int32_t winners[PLANE_ROWS]
    cdef Py_ssize_t i, start = 0, size = rows.n, step = PLANE_ROWS
    cdef const score* block
    cdef bint is_regular = True, is_long = rows.class_step == 1 and rows.n_classes >= LONG_ROW
    if rows.class_step == 1 and not is_long:
        step = SHORT_ROW_BYTES // (rows.n_classes * sizeof(score))
        step = min((step + 31) // 32 * 32, PLANE_ROWS)  # Whole vectors of rows.
    while start < size:
        rows.n, block = min(step, size - start), data + start * rows.row_step
        if is_long:
            is_regular &= one_by_one(block, rows, zero, winners)
        else:
            is_regular &= side_by_side(block, rows, zero, winners)
        if is_narrow:
            for i in range(rows.n):
                (<uint8_t*>out)[start + i] = <uint8_t>winners[i]
        else:
            for i in range(rows.n):
                (<int32_t*>out)[start + i] = winners[i]
        start += rows.n
    return is_regular


cdef bint search_any(const char* data, Kind kind, Rows rows, void* out, bint narrow) noexcept nogil:
    if kind == FLOAT16 or kind == UINT16:
        rows.infinity = 0x7C00 if kind == FLOAT16 else 0x7F80
        return search(<const uint16_t*>data, <int16_t>0, rows, out, narrow)
    if kind == FLOAT32:
        rows.infinity = 0x7F800000
        return search(<const uint32_t*>data, <int32_t>0, rows, out, narrow)
    if kind == FLOAT64:
        rows.infinity = 0x7FF0000000000000LL
        return search(<const uint64_t*>data, <int64_t>0, rows, out, narrow)
    if kind == INT8:
        return search(<const int8_t*>data, <int16_t>0, rows, out, narrow)
    if kind == INT32:
        return search(<const int32_t*>data, <int32_t>0, rows, out, narrow)
    if kind == INT64:
        return search(<const int64_t*>data, <int64_t>0, rows, out, narrow)
    return search(<const uint8_t*>data, <int16_t>0, rows, out, narrow)


def find(cnp.ndarray scores not None, Py_ssize_t start, cnp.ndarray out not None, bint refuse_ties):
    """Write the position of the first highest score of each row from `start` on, to fill `out`.

    The classes are on the last axis, and rows count over the others in C order. uint16 stands for
    bfloat16. The answer is False if a score is NaN or, with `refuse_ties`, a row has several
    winners. Every row gets a valid position even then.
    """
    cdef Kind kind = kind_of(scores)
    cdef int axis, last = scores.ndim - 1, inner = last - 1
    cdef Py_ssize_t itemsize = cnp.PyArray_ITEMSIZE(scores), size = cnp.PyArray_SIZE(out)
    cdef Py_ssize_t done = 0, length = 1, index, offset
    cdef bint is_regular = True, is_narrow = kind_of(out) == UINT8
    cdef char* winners = <char*>writable(out, UINT8 if is_narrow else INT32, size)
    cdef Rows rows = Rows(0, 0, 0, 0, 0, refuse_ties)
    if kind not in (BOOL, INT8, UINT8, INT32, INT64, UINT16, FLOAT16, FLOAT32, FLOAT64):
        raise TypeError("the kernel cannot read this dtype, byte order or alignment")
    if last < 1 or not 0 < scores.shape[last] <= (256 if is_narrow else MAX_CLASSES):
        raise ValueError("the kernel needs rows of scores whose positions fit the output")
    rows.n_classes, rows.class_step = scores.shape[last], scores.strides[last] // itemsize
    if not 0 <= start <= cnp.PyArray_SIZE(scores) // rows.n_classes - size:
        raise IndexError("the rows lie outside the scores")
    # The innermost axes join into one stretch of rows for as long as they stay evenly spaced.
    while inner >= 0:
        if length == 1:
            rows.row_step = scores.strides[inner] // itemsize
        elif scores.shape[inner] > 1 and scores.strides[inner] != length * rows.row_step * itemsize:
            break
        length *= scores.shape[inner]
        inner -= 1
    with nogil:
        while done < size:
            index, offset = (start + done) // length, (start + done) % length
            rows.n = min(length - offset, size - done)
            offset *= rows.row_step * itemsize
            for axis in range(inner, -1, -1):
                offset += index % scores.shape[axis] * scores.strides[axis]
                index //= scores.shape[axis]
            is_regular &= search_any(scores.data + offset, kind, rows, winners, is_narrow)
            winners += rows.n * (1 if is_narrow else 4)
            done += rows.n
    return is_regular
