"""Gives each distinct label a small number."""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from arrays cimport INT32, INT64, UINT8, kind_of, readable, writable
from codes cimport BLOCK, MAX_KEY, Column, block_size, column_of, read_codes

cnp.import_array()

cdef enum:
    LANES = 4  # Separate tallies, so that a run of equal codes does not wait on one counter.
    FEW_CODES = 256
    CACHE_BITS = 10

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL

ctypedef fused output:
    uint8_t
    int32_t


cdef cnp.ndarray empty(cnp.npy_intp size, int type_number):
    return cnp.PyArray_EMPTY(1, &size, type_number, 0)


cdef bint tally_codes(const Column* column, int64_t* counts) noexcept nogil:
    cdef uint32_t codes[BLOCK]
    cdef int64_t lanes[FEW_CODES * LANES]
    cdef Py_ssize_t start = 0, n, i
    cdef bint few = column.width <= FEW_CODES
    if few:
        memset(lanes, 0, column.width * LANES * sizeof(int64_t))
    while start < column.size:
        n = block_size(column, start)
        if not read_codes(column, start, n, codes):
            return False
        if few:
            for i in range(n):
                codes[i] = codes[i] * LANES + (<uint32_t>i & (LANES - 1))
            for i in range(n):
                lanes[codes[i]] += 1
        else:
            for i in range(n):
                counts[codes[i]] += 1
        start += n
    if few:
        for i in range(column.width * LANES):
            counts[i // LANES] += lanes[i]
    return True


def tally(cnp.ndarray keys not None, int64_t base, cnp.ndarray counts not None):
    """Add one to `counts[key - base]` for each key. False if a key is out of range."""
    cdef Column column = column_of(keys, cnp.PyArray_SIZE(keys), base, cnp.PyArray_SIZE(counts))
    cdef int64_t* totals = <int64_t*>writable(counts, INT64, column.width)
    cdef bint valid
    with nogil:
        valid = tally_codes(&column, totals)
    return valid


cdef bint look_up(const Column* column, const int32_t* table, output* out) noexcept nogil:
    cdef uint32_t codes[BLOCK]
    cdef Py_ssize_t start = 0, n, i
    cdef bint is_identity = column.width <= column.size
    if is_identity:
        for i in range(column.width):
            is_identity &= table[i] == i
    while start < column.size:
        n = block_size(column, start)
        if not read_codes(column, start, n, codes):
            return False
        if is_identity:
            for i in range(n):
                out[start + i] = <output>codes[i]
        else:
            for i in range(n):
                out[start + i] = <output>table[codes[i]]
        start += n
    return True


def recode(cnp.ndarray keys not None, int64_t base, cnp.ndarray table not None, cnp.ndarray out):
    """Write `table[key - base]` to uint8 or int32 `out`. False if a key is out of range."""
    cdef Column column = column_of(keys, cnp.PyArray_SIZE(keys), base, cnp.PyArray_SIZE(table))
    cdef const int32_t* entries = <const int32_t*>readable(table, INT32, column.width)
    cdef bint valid, narrow = out is not None and kind_of(out) == UINT8
    cdef void* codes = writable(out, UINT8 if narrow else INT32, column.size)
    with nogil:
        if narrow:
            valid = look_up(&column, entries, <uint8_t*>codes)
        else:
            valid = look_up(&column, entries, <int32_t*>codes)
    return valid


cdef inline uint64_t word_at(const char* address, size_t size) noexcept nogil:
    cdef uint64_t word = 0
    memcpy(&word, address, size)
    return word


cdef inline uint64_t short_word(const char* item, size_t size) noexcept nogil:
    """All of an item of up to 8 bytes, read without passing its end."""
    if size >= 4:
        return word_at(item, 4) ^ rotated(word_at(item + size - 4, 4), 32)
    return <uint8_t>item[0] | <uint8_t>item[size // 2] << 8 | <uint8_t>item[size - 1] << 16


cdef inline uint64_t rotated(uint64_t word, int bits) noexcept nogil:
    return word << bits | word >> (64 - bits)


cdef inline uint64_t hash_of(const char* item, size_t size) noexcept nogil:
    """A hash whose high bits are well mixed. Items of up to 8 bytes never share one."""
    cdef uint64_t mixed = 0
    cdef size_t offset = 0
    if size <= 8:
        mixed = short_word(item, size) * GOLDEN
        return (mixed ^ mixed >> 32) * GOLDEN
    while offset + 8 < size:
        mixed = rotated((mixed ^ word_at(item + offset, 8)) * GOLDEN, 29)
        offset += 8
    return (mixed ^ word_at(item + size - 8, 8)) * GOLDEN


cdef inline bint same_long_item(const char* left, const char* right, size_t size) noexcept nogil:
    cdef uint64_t differences = word_at(left + size - 8, 8) ^ word_at(right + size - 8, 8)
    cdef size_t offset = 0
    while offset + 8 < size and not differences:
        differences = word_at(left + offset, 8) ^ word_at(right + offset, 8)
        offset += 8
    return not differences


cdef struct Slot:
    uint64_t hash
    int32_t code
    int32_t row_after  # One past the first row with this item, so that zero means empty.


cdef Slot* regrown(Slot* slots, int bits) noexcept nogil:
    """Move the slots to a table with one more bit. NULL if there is no memory for it."""
    cdef size_t old, new, n_old = <size_t>1 << bits
    cdef Slot* grown = <Slot*>calloc(2 * n_old, sizeof(Slot))
    for old in range(n_old if grown else 0):
        if slots[old].row_after:
            new = slots[old].hash >> (63 - bits)
            while grown[new].row_after:
                new = (new + 1) & (2 * n_old - 1)
            grown[new] = slots[old]
    free(slots)
    return grown


cdef Py_ssize_t number_items(
    const char* items, Py_ssize_t n, size_t size, int32_t* codes, int32_t* first_rows
) noexcept nogil:
    """The number of distinct items, or -1 if memory ran out."""
    cdef int bits = 6 if n < BLOCK else 10
    cdef Slot* slots = <Slot*>calloc(<size_t>1 << bits, sizeof(Slot))
    cdef Slot* slot
    cdef Py_ssize_t row, n_codes = 0
    cdef uint64_t item_hash
    cdef size_t position
    for row in range(n if slots else 0):
        item_hash = hash_of(items + row * size, size)
        position = item_hash >> (64 - bits)
        slot = slots + position
        while slot.row_after and not (
            slot.hash == item_hash and (
                size <= 8
                or same_long_item(items + (slot.row_after - 1) * size, items + row * size, size)
            )
        ):
            position = (position + 1) & ((<size_t>1 << bits) - 1)
            slot = slots + position
        if slot.row_after:
            codes[row] = slot.code
            continue
        slot.hash, slot.code, slot.row_after = item_hash, <int32_t>n_codes, <int32_t>row + 1
        codes[row], first_rows[n_codes] = slot.code, <int32_t>row
        n_codes += 1
        # A collision costs a mispredicted branch, so a table that fits the cache stays sparse.
        if n_codes << (3 if bits < 15 else 1) > <Py_ssize_t>1 << bits:
            slots = regrown(slots, bits)
            bits += 1
            if not slots:
                break
    if not slots:
        return -1
    free(slots)
    return n_codes


def factorize(cnp.ndarray items not None, cnp.ndarray out not None):
    """Number fixed-width items by their bytes, as they first appear. Gives each first row."""
    cdef Py_ssize_t n_codes, n = cnp.PyArray_SIZE(items), size = cnp.PyArray_ITEMSIZE(items)
    cdef int32_t* codes = <int32_t*>writable(out, INT32, n)
    if not cnp.PyArray_IS_C_CONTIGUOUS(items) or size == 0 or n > MAX_KEY:
        raise ValueError(f"the kernel needs at most {MAX_KEY} contiguous items of some width")
    cdef cnp.ndarray first_rows = empty(n, cnp.NPY_INT32)
    with nogil:
        n_codes = number_items(items.data, n, size, codes, <int32_t*>first_rows.data)
    if n_codes < 0:
        raise MemoryError("no memory for a table of the distinct labels")
    return first_rows[:n_codes]


def factorize_objects(cnp.ndarray items not None):
    """The distinct objects of a 1-D array, as they first appear, and each row's position."""
    if items.ndim != 1 or cnp.PyArray_TYPE(items) != cnp.NPY_OBJECT:
        raise TypeError("the kernel needs a vector of objects")
    cdef Py_ssize_t row, n = items.shape[0]
    cdef cnp.ndarray out = empty(n, cnp.NPY_INT32)
    cdef int32_t* codes = <int32_t*>out.data
    cdef dict positions = {}
    # Rows often share one object, and its address is much cheaper to look up than its value.
    cdef PyObject* cached[1 << CACHE_BITS]
    cdef int32_t cached_codes[1 << CACHE_BITS]
    cdef PyObject* item
    cdef size_t slot
    memset(cached, 0, sizeof(cached))
    for row in range(n):
        memcpy(&item, items.data + row * items.strides[0], sizeof(item))
        item = item if item else <PyObject*>None
        slot = <size_t>item * GOLDEN >> (64 - CACHE_BITS)
        if cached[slot] != item:
            label = <object>item
            code = positions.get(label)
            if code is None:
                code = positions[label] = len(positions)
            cached[slot], cached_codes[slot] = item, code
        codes[row] = cached_codes[slot]
        if not row & 0xFFFF:
            PyErr_CheckSignals()
    return list(positions), out


def read_integers(list items not None):
    """The list as an int64 array, or None unless it holds only `int` objects that fit."""
    cdef Py_ssize_t row
    cdef cnp.ndarray out = empty(len(items), cnp.NPY_INT64)
    cdef int overflow = 0
    for row in range(len(items)):
        if not PyLong_CheckExact(items[row]):
            return None
        (<int64_t*>out.data)[row] = PyLong_AsLongLongAndOverflow(items[row], &overflow)
        if overflow:
            return None
    return out
