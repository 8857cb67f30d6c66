"""Numbers the distinct labels of any type as they first appear, through a hash table.

A batch of rows is hashed before any is looked up, so that their cache misses overlap.
"""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport Py_EQ, PyObject, PyObject_RichCompareBool
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from arrays cimport INT32, prefetch, writable
from codes cimport MAX_KEY

cnp.import_array()

cdef enum:
    BATCH = 128
    CACHED_BITS = 14  # Up to this size, the slots and the labels that they lead to stay in cache.
    RECENT_BITS = 10

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL

cdef struct Slot:
    uint64_t hash
    int32_t code
    int32_t row_after  # One past the first row with this label, so that zero means empty.

cdef struct Slots:
    Slot* first
    int bits


cdef inline Slot* home_of(Slots slots, uint64_t label_hash) noexcept nogil:
    return slots.first + (label_hash >> (64 - slots.bits))


cdef inline Slot* after(Slots slots, Slot* slot) noexcept nogil:
    return slots.first + ((slot - slots.first + 1) & ((<size_t>1 << slots.bits) - 1))


cdef inline Slot* candidate(Slots slots, Slot* slot, uint64_t label_hash) noexcept nogil:
    """From `slot` on, the first that has this hash or is empty."""
    while slot.hash != label_hash and slot.row_after:
        slot = after(slots, slot)
    return slot


cdef class Table:
    cdef cnp.ndarray memory  # NumPy asks for huge pages, which a large table needs.
    cdef Slots slots

    def __cinit__(self):
        self.allocate(9)

    cdef int allocate(self, int bits) except -1:
        cdef cnp.npy_intp size = sizeof(Slot) << bits
        self.memory = cnp.PyArray_ZEROS(1, &size, cnp.NPY_UINT8, 0)
        self.slots = Slots(<Slot*>self.memory.data, bits)
        return 0

    cdef inline int make_room(self, Py_ssize_t n_codes) except -1 nogil:
        """For one more batch. A collision is a mispredicted branch, so a small table is sparse."""
        if n_codes << (3 if self.slots.bits <= CACHED_BITS else 1) > <size_t>1 << self.slots.bits:
            with gil:
                self.grow()
        return 0

    cdef int grow(self) except -1:
        cdef Slots old = self.slots
        cdef Slot* slot
        cdef size_t i
        _kept_alive = self.memory
        self.allocate(old.bits + (2 if old.bits <= CACHED_BITS else 1))
        with nogil:
            for i in range(<size_t>1 << old.bits):
                if old.first[i].row_after:
                    slot = home_of(self.slots, old.first[i].hash)
                    while slot.row_after:
                        slot = after(self.slots, slot)
                    slot[0] = old.first[i]
        return 0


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


cdef inline uint64_t mixed(uint64_t word) noexcept nogil:
    """A hash whose high bits are well mixed. No two words share one."""
    word *= GOLDEN
    return (word ^ word >> 32) * GOLDEN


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
            hashes[i] = word_at(items + (i + 1) * size - 8, 8) * GOLDEN
        for word in range((size - 1) // 8):
            for i in range(n):
                hashes[i] = GOLDEN * (
                    rotated(hashes[i], 29) ^ word_at(items + i * size + 8 * word, 8)
                )


cdef inline bint same_long_item(const char* left, const char* right, size_t size) noexcept nogil:
    cdef uint64_t differences = word_at(left + size - 8, 8) ^ word_at(right + size - 8, 8)
    cdef size_t offset = 0
    while offset + 8 < size and not differences:
        differences = word_at(left + offset, 8) ^ word_at(right + offset, 8)
        offset += 8
    return not differences


cdef Py_ssize_t number_items(
    Table table, const char* items, Py_ssize_t n_rows, size_t size, int32_t* codes,
    int32_t* first_rows, Py_ssize_t limit,
) except -1 nogil:
    cdef uint64_t hashes[BATCH]
    cdef Py_ssize_t start = 0, n, i, row, n_codes = 0
    cdef Slots slots
    cdef Slot* slot
    while start < n_rows and n_codes <= limit:
        table.make_room(n_codes)
        slots, n = table.slots, min(<Py_ssize_t>BATCH, n_rows - start)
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
    cdef Table table = Table()
    with nogil:
        n_codes = number_items(table, items.data, n, size, codes, <int32_t*>first_rows.data, limit)
    return first_rows[:n_codes]


cdef inline PyObject* object_at(cnp.ndarray items, Py_ssize_t row) noexcept:
    cdef PyObject* item
    memcpy(&item, items.data + row * items.strides[0], sizeof(item))
    return item if item else <PyObject*>None


cdef inline size_t recent_place(PyObject* item) noexcept:
    return <size_t>item * GOLDEN >> (64 - RECENT_BITS)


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
    cdef list words = []
    cdef Table table = Table()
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
        table.make_room(len(words))
        n = 0
        for row in range(start, min(start + BATCH, n_rows)):
            item = object_at(items, row)
            if recent[recent_place(item)] == item:
                codes[row] = recent_codes[recent_place(item)]
            else:
                rows[n], hashes[n] = row, mixed(hash(<object>item))
                prefetch(home_of(table.slots, hashes[n]))
                n += 1
        if table.slots.bits > CACHED_BITS:
            for i in range(n):
                likely[i] = candidate(table.slots, home_of(table.slots, hashes[i]), hashes[i]).code
                prefetch(PySequence_Fast_ITEMS(words) + likely[i])
            for i in range(n):
                prefetch(PyList_GET_ITEM(words, likely[i]))
                prefetch(<char*>PyList_GET_ITEM(words, likely[i]) + 56)  # Where a string's text is.
        for i in range(n):
            item = object_at(items, rows[i])
            codes[rows[i]] = code_of(table.slots, words, <object>item, hashes[i])
            recent[recent_place(item)], recent_codes[recent_place(item)] = item, codes[rows[i]]
    return words, out
