"""Numbers the distinct items or objects of an array, as they first appear."""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport Py_EQ, PyObject, PyObject_RichCompareBool
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset

from arrays cimport INT32, prefetch, writable
from codes cimport MAX_KEY
from hashing cimport (
    BATCH, CACHED_BITS, Slot, Slots, after, candidate, first_slots, folded_in, home_of, is_crowded,
    mixed, regrown, same_long_item, scrambled, short_word, word_at,
)

cnp.import_array()

cdef enum:
    RECENT_BITS = 10


cdef inline void hash_items(
    const char* items, Py_ssize_t n, size_t size, uint64_t* hashes
) noexcept nogil:
    cdef Py_ssize_t i
    cdef size_t word
    if size == 8:
        for i in range(n):
            hashes[i] = mixed(word_at(items + i * 8, 8))
    elif size < 8:
        for i in range(n):
            hashes[i] = mixed(short_word(items + i * size, size))
    else:
        for i in range(n):
            hashes[i] = scrambled(word_at(items + (i + 1) * size - 8, 8))
        for word in range((size - 1) // 8):
            for i in range(n):
                hashes[i] = folded_in(hashes[i], word_at(items + i * size + 8 * word, 8))


cdef Py_ssize_t number_items(
    Slots slots, list memory, const char* items, Py_ssize_t n_rows, size_t size, int32_t* codes,
    int32_t* first_rows, Py_ssize_t limit,
) except -1 nogil:
    cdef uint64_t hashes[BATCH]
    cdef Py_ssize_t start = 0, n, i, row, n_codes = 0
    cdef Slot* slot
    while start < n_rows and n_codes <= limit:
        if is_crowded(slots, n_codes):
            with gil:
                slots = regrown(slots, memory)
        n = min(<Py_ssize_t>BATCH, n_rows - start)
        hash_items(items + start * size, n, size, hashes)
        if slots.bits > CACHED_BITS:
            for i in range(n):
                prefetch(home_of(slots, hashes[i]))
            for i in range(n if size > 8 else 0):
                row = max(candidate(slots, home_of(slots, hashes[i]), hashes[i]).row_after, 1)
                prefetch(items + (row - 1) * size)
                prefetch(items + row * size - 1)
        for i in range(n):
            row, slot = start + i, candidate(slots, home_of(slots, hashes[i]), hashes[i])
            while size > 8 and slot.row_after and not same_long_item(
                items + (slot.row_after - 1) * size, items + row * size, size
            ):
                slot = candidate(slots, after(slots, slot), hashes[i])
            if not slot.row_after:
                slot[0], first_rows[n_codes] = Slot(hashes[i], n_codes, row + 1), <int32_t>row
                n_codes += 1
            codes[row] = slot.code
        start += n
    return n_codes


def factorize(cnp.ndarray items not None, cnp.ndarray out not None, Py_ssize_t limit=MAX_KEY):
    """Number fixed-width items by their bytes, and give the first row of each.

    It stops early once it has found more than `limit`.
    """
    cdef cnp.npy_intp n_codes, n = cnp.PyArray_SIZE(items), size = cnp.PyArray_ITEMSIZE(items)
    cdef int32_t* codes = <int32_t*>writable(out, INT32, n)
    if not cnp.PyArray_IS_C_CONTIGUOUS(items) or size == 0 or n > MAX_KEY:
        raise ValueError(f"the kernel needs at most {MAX_KEY} contiguous items of some width")
    cdef cnp.ndarray first_rows = cnp.PyArray_EMPTY(1, &n, cnp.NPY_INT32, 0)
    cdef int32_t* firsts = <int32_t*>first_rows.data
    cdef list memory = []
    cdef Slots slots = first_slots(memory)
    with nogil:
        n_codes = number_items(slots, memory, items.data, n, size, codes, firsts, limit)
    return first_rows[:n_codes]


cdef inline PyObject* object_at(cnp.ndarray items, Py_ssize_t row) noexcept:
    cdef PyObject* item
    memcpy(&item, items.data + row * items.strides[0], sizeof(item))
    return item if item else <PyObject*>None


cdef inline size_t recent_place(PyObject* item) noexcept:
    return scrambled(<size_t>item) >> (64 - RECENT_BITS)


cdef inline bint same_object(object left, object right) except -1:
    if type(left) is str and type(right) is str:  # Cython compares these without a call.
        return <str>left == <str>right
    return PyObject_RichCompareBool(left, right, Py_EQ)


cdef inline int32_t code_of(Slots slots, list words, object label, uint64_t label_hash) except -1:
    cdef Slot* slot = candidate(slots, home_of(slots, label_hash), label_hash)
    while slot.row_after and not same_object(words[slot.code], label):
        slot = candidate(slots, after(slots, slot), label_hash)
    if not slot.row_after:
        if len(words) == MAX_KEY:
            raise ValueError(f"the kernel numbers at most {MAX_KEY} distinct objects")
        slot[0] = Slot(label_hash, len(words), 1)
        words.append(label)
    return slot.code


def factorize_objects(cnp.ndarray items not None):
    """The distinct objects of a vector, told apart as by a dict, and each row's position."""
    if items.ndim != 1 or cnp.PyArray_TYPE(items) != cnp.NPY_OBJECT:
        raise TypeError("the kernel needs a vector of objects")
    cdef cnp.npy_intp start, row, i, n, n_rows = items.shape[0]
    cdef cnp.ndarray out = cnp.PyArray_EMPTY(1, &n_rows, cnp.NPY_INT32, 0)
    cdef int32_t* codes = <int32_t*>out.data
    cdef list words = [], memory = []
    cdef Slots slots = first_slots(memory)
    cdef uint64_t hashes[BATCH]
    cdef Py_ssize_t rows[BATCH]
    cdef int32_t likely[BATCH]
    # Rows often share one object, and its address is much cheaper to look up than its value.
    cdef PyObject* recent[1 << RECENT_BITS]
    cdef int32_t recent_codes[1 << RECENT_BITS]
    cdef PyObject* item
    memset(recent, 0, sizeof(recent))
    for start in range(0, n_rows, BATCH):
        PyErr_CheckSignals()
        if is_crowded(slots, len(words)):
            slots = regrown(slots, memory)
        n = 0
        for row in range(start, min(start + BATCH, n_rows)):
            item = object_at(items, row)
            if recent[recent_place(item)] == item:
                codes[row] = recent_codes[recent_place(item)]
            else:
                rows[n], hashes[n] = row, mixed(hash(<object>item))
                prefetch(home_of(slots, hashes[n]))
                n += 1
        if slots.bits > CACHED_BITS:
            for i in range(n):
                likely[i] = candidate(slots, home_of(slots, hashes[i]), hashes[i]).code
                prefetch(PySequence_Fast_ITEMS(words) + likely[i])
            for i in range(n):
                prefetch(PyList_GET_ITEM(words, likely[i]))
                prefetch(<char*>PyList_GET_ITEM(words, likely[i]) + 56)  # Where a string's text is.
        for i in range(n):
            item = object_at(items, rows[i])
            codes[rows[i]] = code_of(slots, words, <object>item, hashes[i])
            recent[recent_place(item)], recent_codes[recent_place(item)] = item, codes[rows[i]]
    return words, out
