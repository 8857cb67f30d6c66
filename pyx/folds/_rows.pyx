"""Moves between fold ids, class codes and row numbers.

Listing a fold's rows is most of a splitter's work, and in shuffled folds a branch on each row
cannot be predicted. So `select` packs the answers for eight rows into a byte, looks up where the
set bits stand, always writes eight row numbers, and advances by as many as were wanted. `deal` and
`sort_rows` are the last step of a counting sort: each class has a cursor, which its rows advance.
"""

cimport numpy as cnp
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from arrays cimport INT64, UINT8, UINT32, Kind, readable, writable
from ids cimport check_fold_count, code_t, fold_t, id_kind, run_lengths

cnp.import_array()

cdef enum:
    BLOCK = 2048  # The flags of a block stay in the first-level cache.
    BYTE_SUM = 224  # The most items, in whole vectors of 32, whose count fits in a byte.

# For each pattern of eight flags: where the set ones stand, and how many they are.
cdef int64_t[256][8] set_places
cdef uint8_t[256] set_count


cdef inline uint8_t pattern_of(const uint8_t* flags) noexcept nogil:
    """Eight flags as the bits of a byte. The product gathers their low bits in its top byte."""
    cdef uint64_t word
    memcpy(&word, flags, 8)
    return (word * 0x0102040810204080ULL) >> 56


cdef void tabulate_patterns() noexcept:
    cdef uint8_t flags[8]
    cdef int bits, place, pattern
    for bits in range(256):
        for place in range(8):
            flags[place] = bits >> place & 1
        pattern = pattern_of(flags)  # This is not `bits` in every byte order.
        set_count[pattern] = 0
        for place in range(8):
            if flags[place]:
                set_places[pattern][set_count[pattern]] = place
                set_count[pattern] += 1


tabulate_patterns()


cdef Py_ssize_t count_equal(const fold_t* ids, Py_ssize_t n, fold_t fold) noexcept nogil:
    cdef Py_ssize_t start = 0, i, total = 0
    cdef uint8_t subtotal  # A vector adds eight times as many bytes at once as words.
    while start < n:
        subtotal = 0
        for i in range(min(n - start, <Py_ssize_t>BYTE_SUM)):
            subtotal += ids[start + i] == fold
        total += subtotal
        start += BYTE_SUM
    return total


def count(cnp.ndarray ids not None, int32_t fold):
    """How many of `ids` equal `fold`."""
    cdef Kind kind = id_kind(ids)
    cdef Py_ssize_t total = 0, n = cnp.PyArray_SIZE(ids)
    cdef const void* data = readable(ids, kind, n)
    with nogil:
        if kind != UINT8:
            total = count_equal(<const int32_t*>data, n, fold)
        elif 0 <= fold < 256:
            total = count_equal(<const uint8_t*>data, n, <uint8_t>fold)
    return total


cdef bint list_rows(
    const fold_t* ids, Py_ssize_t n, fold_t fold, uint8_t outside, int64_t first_row,
    int64_t* rows, Py_ssize_t room,
) noexcept nogil:
    cdef uint8_t flags[BLOCK]
    cdef int64_t eight[8]
    cdef Py_ssize_t start = 0, size, i, j
    cdef uint8_t pattern, any_set, all_set
    while start < n:
        size, any_set, all_set = min(n - start, <Py_ssize_t>BLOCK), 0, 1
        for i in range(size):
            flags[i] = (ids[start + i] == fold) ^ outside
            any_set, all_set = any_set | flags[i], all_set & flags[i]
        i = 0 if any_set else size
        if all_set and size <= room:  # Unshuffled folds have whole blocks of wanted rows.
            for j in range(size):
                rows[j] = first_row + start + j
            rows, room, i = rows + size, room - size, size
        while i + 8 <= size and room >= 8:  # Write eight rows, and keep those that count.
            pattern = pattern_of(flags + i)
            for j in range(8):
                eight[j] = set_places[pattern][j] + first_row + start + i
            for j in range(8):
                rows[j] = eight[j]
            rows += set_count[pattern]
            room -= set_count[pattern]
            i += 8
        for j in range(i, size):
            if flags[j]:
                if not room:
                    return False
                rows[0] = first_row + start + j
                rows += 1
                room -= 1
        start += size
    return room == 0


def select(
    cnp.ndarray ids not None, int32_t fold, bint outside, int64_t first_row,
    cnp.ndarray rows not None,
):
    """List the rows in `fold`, or those `outside` it, which must just fill `rows`."""
    cdef Kind kind = id_kind(ids)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(ids), room = cnp.PyArray_SIZE(rows)
    cdef const void* data = readable(ids, kind, n)
    cdef int64_t* out = <int64_t*>writable(rows, INT64, room)
    cdef bint valid
    if kind == UINT8 and not 0 <= fold < 256:
        raise ValueError("the kernel needs a fold that the ids can hold")
    with nogil:
        if kind == UINT8:
            valid = list_rows(<const uint8_t*>data, n, <uint8_t>fold, outside, first_row, out, room)
        else:
            valid = list_rows(<const int32_t*>data, n, fold, outside, first_row, out, room)
    if not valid:
        raise IndexError("the kernel needs room for exactly the rows that it lists")


cdef bint note_arrivals(
    const code_t* codes, Py_ssize_t n, Py_ssize_t n_classes, uint8_t* seen, int64_t* order
) noexcept nogil:
    cdef Py_ssize_t row, code, n_seen = 0
    for row in range(n):
        code = codes[row]
        if not 0 <= code < n_classes:
            return False
        if not seen[code]:
            seen[code] = True
            order[n_seen] = code
            n_seen += 1
            if n_seen == n_classes:
                break
    return n_seen == n_classes


def arrival_order(cnp.ndarray codes not None, cnp.ndarray order not None):
    """Fill `order` with the classes as they first appear."""
    cdef Kind kind = id_kind(codes)
    cdef cnp.npy_intp n = cnp.PyArray_SIZE(codes), n_classes = cnp.PyArray_SIZE(order)
    cdef const void* data = readable(codes, kind, n)
    cdef int64_t* out = <int64_t*>writable(order, INT64, n_classes)
    cdef cnp.ndarray scratch = cnp.PyArray_ZEROS(1, &n_classes, cnp.NPY_UINT8, 0)
    cdef uint8_t* seen = <uint8_t*>cnp.PyArray_DATA(scratch)
    cdef bint valid
    with nogil:
        if kind == UINT8:
            valid = note_arrivals(<const uint8_t*>data, n, n_classes, seen, out)
        else:
            valid = note_arrivals(<const int32_t*>data, n, n_classes, seen, out)
    if not valid:
        raise IndexError("the kernel needs codes that use every class and no other")


cdef inline fold_t* repeat(fold_t* ids, int64_t first, int64_t stop, int64_t times) noexcept nogil:
    cdef int64_t fold, i
    if times:
        for fold in range(first, stop):
            for i in range(times):
                ids[i] = <fold_t>fold
            ids += times
    return ids


cdef void spread_runs(
    fold_t* ids, const int64_t* lengths, Py_ssize_t n_runs, int64_t n_folds
) noexcept nogil:
    cdef int64_t each, stop, wrapped, turn = 0
    cdef Py_ssize_t run
    for run in range(n_runs):
        each = lengths[run] // n_folds
        stop = turn + lengths[run] % n_folds
        wrapped = max(stop - n_folds, 0)
        ids = repeat(ids, 0, wrapped, each + 1)
        ids = repeat(ids, wrapped, turn, each)
        ids = repeat(ids, turn, stop - wrapped, each + 1)
        ids = repeat(ids, stop - wrapped, n_folds, each)
        turn = stop if stop < n_folds else wrapped


def spread(cnp.ndarray ids not None, int32_t n_folds, cnp.ndarray lengths=None):
    """Give each run of `ids` an even share of every fold, in order. Folds take extras in turn."""
    cdef Kind kind = id_kind(ids)
    cdef int64_t n = cnp.PyArray_SIZE(ids)
    cdef void* data = writable(ids, kind, n)
    cdef const int64_t* length = &n
    cdef Py_ssize_t n_runs = 1
    check_fold_count(n_folds, kind)
    if lengths is not None:
        length, n_runs = run_lengths(lengths, n), cnp.PyArray_SIZE(lengths)
    with nogil:
        if kind == UINT8:
            spread_runs(<uint8_t*>data, length, n_runs, n_folds)
        else:
            spread_runs(<int32_t*>data, length, n_runs, n_folds)


cdef bint deal_ids(
    const code_t* codes, Py_ssize_t n, int64_t* cursors, size_t n_classes,
    const fold_t* deck, size_t deck_size, fold_t* ids,
) noexcept nogil:
    cdef Py_ssize_t row
    cdef size_t code, place
    for row in range(n):
        code = <size_t>codes[row]
        if code >= n_classes:
            return False
        place = <size_t>cursors[code]
        if place >= deck_size:
            return False
        cursors[code] = place + 1
        ids[row] = deck[place]
    return True


cdef bint deal_by_kind(
    const code_t* codes, Py_ssize_t n, int64_t* cursors, size_t n_classes,
    const void* deck, size_t deck_size, void* ids, Kind kind,
) noexcept nogil:
    if kind == UINT8:
        return deal_ids(
            codes, n, cursors, n_classes, <const uint8_t*>deck, deck_size, <uint8_t*>ids
        )
    return deal_ids(codes, n, cursors, n_classes, <const int32_t*>deck, deck_size, <int32_t*>ids)


def deal(
    cnp.ndarray codes not None, cnp.ndarray cursors not None, cnp.ndarray deck not None,
    cnp.ndarray ids not None,
):
    """Give each row the id in `deck` at its class's cursor, which moves on."""
    cdef Kind code_kind = id_kind(codes), kind = id_kind(ids)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(codes), n_classes = cnp.PyArray_SIZE(cursors)
    cdef Py_ssize_t size = cnp.PyArray_SIZE(deck)
    cdef const void* data = readable(codes, code_kind, n)
    cdef int64_t* cursor = <int64_t*>writable(cursors, INT64, n_classes)
    cdef const void* cards = readable(deck, kind, size)
    cdef void* out = writable(ids, kind, n)
    cdef bint valid
    with nogil:
        if code_kind == UINT8:
            valid = deal_by_kind(<const uint8_t*>data, n, cursor, n_classes, cards, size, out, kind)
        else:
            valid = deal_by_kind(<const int32_t*>data, n, cursor, n_classes, cards, size, out, kind)
    if not valid:
        raise IndexError("the kernel needs codes and cursors within range")


cdef bint write_sorted_rows(
    const code_t* codes, size_t n, int64_t* cursors, size_t n_classes, uint32_t* rows
) noexcept nogil:
    cdef size_t row, code, place
    for row in range(n):
        code = <size_t>codes[row]
        if code >= n_classes:
            return False
        place = <size_t>cursors[code]
        if place >= n:
            return False
        cursors[code] = place + 1
        rows[place] = <uint32_t>row
    return True


def sort_rows(cnp.ndarray codes not None, cnp.ndarray cursors not None, cnp.ndarray rows not None):
    """Write each row's number at its class's cursor, which moves on."""
    cdef Kind kind = id_kind(codes)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(codes), n_classes = cnp.PyArray_SIZE(cursors)
    cdef const void* data = readable(codes, kind, n)
    cdef int64_t* cursor = <int64_t*>writable(cursors, INT64, n_classes)
    cdef uint32_t* out = <uint32_t*>writable(rows, UINT32, n)
    cdef bint valid
    if <uint64_t>n > UINT32_MAX:
        raise ValueError("the kernel sorts fewer than 2**32 rows")
    with nogil:
        if kind == UINT8:
            valid = write_sorted_rows(<const uint8_t*>data, n, cursor, n_classes, out)
        else:
            valid = write_sorted_rows(<const int32_t*>data, n, cursor, n_classes, out)
    if not valid:
        raise IndexError("the kernel needs codes and cursors within range")
