"""Numbers the distinct values of a column, in the order in which they first appear.

The values may be items of a fixed width, strings in Arrow's layout, or Python objects. All three
go through one hash table with open addressing and linear probing, which stores no value itself:
a slot holds a hash and an entry, and values are compared where they lie.

With many distinct values, nearly every look-up misses the cache. So rows are hashed a block at a
time, and the slots and values that the block will need are prefetched before any is compared. The
misses then overlap instead of following one another.
"""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport Py_EQ, PyObject
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from arrays cimport INT32, prefetch, writable
from stream cimport Batch, Layout, Text, batch_in, export, layout_of, text_at, total_rows

cnp.import_array()

# Declared `nogil` so that the shared loop may name them. They are only reached with the lock held.
cdef extern from "Python.h" nogil:
    int PyObject_RichCompareBool(PyObject*, PyObject*, int) except -1
    bint PyUnicode_CheckExact(PyObject*)
    Py_ssize_t PyUnicode_GET_LENGTH(PyObject*)
    int PyUnicode_KIND(PyObject*)
    void* PyUnicode_DATA(PyObject*)

cdef enum:
    BLOCK = 128  # Enough rows to keep the memory busy, and few enough to stay in the L1 cache.
    FIRST_BITS = 9  # The smallest table that has room for a block when it is not yet crowded.
    CACHED_BITS = 14  # Up to this size, the slots and the values that they lead to stay in cache.
    RECENT_BITS = 10  # The addresses of this many objects, 12 KB with their entries, fit in L1.
    MOST_ROWS = 1 << 30  # Entries and rows are stored in 32 bits.

cdef struct Slot:
    uint64_t hash
    int32_t entry
    int32_t row_after  # One past the value's first row, or zero if the slot is empty.

cdef struct Table:
    Slot* slots
    int bits  # There are 2**bits slots.
    Py_ssize_t n_entries
    Text* values  # By entry, for strings and objects. An object is the `start` of a `Text`.

# One block of rows, in each of the three forms.
cdef struct Items:
    const char* first  # Row 0 of the whole array.
    size_t size
    Py_ssize_t start
    int32_t* first_rows

cdef struct Texts:
    Text texts[BLOCK]

cdef struct Objects:
    PyObject* objects[BLOCK]

ctypedef fused Rows:
    Items
    Texts
    Objects


# Hashing. The multiplier is 2**64 over the golden ratio, so the high bits are the well-mixed ones.

cdef inline uint64_t word_at(const char* address, size_t size) noexcept nogil:
    cdef uint64_t word = 0
    memcpy(&word, address, size)
    return word


cdef inline uint64_t rotated(uint64_t word, int bits) noexcept nogil:
    return word << bits | word >> (64 - bits)


cdef inline uint64_t short_word(const char* item, size_t size) noexcept nogil:
    """All of an item of 1 to 8 bytes, by reads that may overlap but never pass its end."""
    if size >= 4:
        return word_at(item, 4) ^ rotated(word_at(item + size - 4, 4), 32)
    return <uint8_t>item[0] | <uint8_t>item[size // 2] << 8 | <uint8_t>item[size - 1] << 16


cdef inline uint64_t scrambled(uint64_t word) noexcept nogil:
    return word * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t folded_in(uint64_t so_far, uint64_t word) noexcept nogil:
    return scrambled(rotated(so_far, 29) ^ word)


cdef inline uint64_t mixed(uint64_t word) noexcept nogil:
    """Each step can be undone, so equal hashes mean equal words, and those need no comparison."""
    word = scrambled(word)
    return scrambled(word ^ word >> 32)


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
        # The rows are the inner loop, so that their multiplications do not wait for one another.
        for i in range(n):
            hashes[i] = scrambled(word_at(items + (i + 1) * size - 8, 8))
        for word in range((size - 1) // 8):
            for i in range(n):
                hashes[i] = folded_in(hashes[i], word_at(items + i * size + 8 * word, 8))


cdef inline uint64_t hash_text(Text text) noexcept nogil:
    """Texts of one size share a hash only if they are equal, or longer than 8 bytes."""
    if text.size <= 8:
        return mixed((short_word(text.start, text.size) if text.size else 0) + text.size)
    cdef uint64_t so_far = scrambled(word_at(text.start + text.size - 8, 8) + text.size)
    cdef size_t word
    for word in range((text.size - 1) // 8):
        so_far = folded_in(so_far, word_at(text.start + 8 * word, 8))
    return so_far


# The table.

cdef inline Slot* home_of(Table table, uint64_t value_hash) noexcept nogil:
    return table.slots + (value_hash >> (64 - table.bits))


cdef inline Slot* after(Table table, Slot* slot) noexcept nogil:
    return table.slots + ((slot - table.slots + 1) & ((<size_t>1 << table.bits) - 1))


cdef inline Slot* candidate(Table table, Slot* slot, uint64_t value_hash) noexcept nogil:
    """From `slot` on, the first that has this hash or is empty."""
    while slot.hash != value_hash and slot.row_after:
        slot = after(table, slot)
    return slot


cdef inline bint is_crowded(const Table* table) noexcept nogil:
    """If not, it holds another block. Collisions mispredict, so a small table stays sparse."""
    return table.n_entries << (3 if table.bits <= CACHED_BITS else 1) > <int64_t>1 << table.bits


cdef int resize(Table* table, list memory, bint keeps_values) except -1:
    """Give a new or crowded table more slots, which `memory` keeps alive."""
    cdef Table old = table[0]
    table.bits = max(<int>FIRST_BITS, old.bits + (2 if old.bits <= CACHED_BITS else 1))
    cdef cnp.npy_intp i, size = sizeof(Slot) << table.bits
    # NumPy asks the system for the huge pages that a large table needs.
    cdef cnp.ndarray slots = cnp.PyArray_ZEROS(1, &size, cnp.NPY_UINT8, 0)
    size = sizeof(Text) * ((<int64_t>1 << (table.bits - 1)) + BLOCK) if keeps_values else 0
    cdef cnp.ndarray values = cnp.PyArray_EMPTY(1, &size, cnp.NPY_UINT8, 0)
    cdef Slot* slot
    table.slots, table.values = <Slot*>slots.data, <Text*>values.data
    if old.n_entries:
        with nogil:
            memcpy(table.values, old.values, sizeof(Text) * old.n_entries * keeps_values)
            for i in range(<int64_t>1 << old.bits):
                if old.slots[i].row_after:
                    slot = home_of(table[0], old.slots[i].hash)
                    while slot.row_after:
                        slot = after(table[0], slot)
                    slot[0] = old.slots[i]
    memory[:] = [slots, values]
    return 0


cdef inline bint long_items_differ(const char* left, const char* right, size_t size) noexcept nogil:
    cdef uint64_t differences = word_at(left + size - 8, 8) ^ word_at(right + size - 8, 8)
    cdef size_t offset = 0
    while offset + 8 < size and not differences:
        differences = word_at(left + offset, 8) ^ word_at(right + offset, 8)
        offset += 8
    return differences != 0


cdef inline bint objects_differ(PyObject* left, PyObject* right) except -1 nogil:
    """Equal strings have equally wide characters, so their bytes can be compared directly."""
    if left == right:
        return False
    if not (PyUnicode_CheckExact(left) and PyUnicode_CheckExact(right)):
        return not PyObject_RichCompareBool(left, right, Py_EQ)
    cdef Py_ssize_t length = PyUnicode_GET_LENGTH(left), width = PyUnicode_KIND(left)
    if length != PyUnicode_GET_LENGTH(right) or width != PyUnicode_KIND(right):
        return True
    return memcmp(PyUnicode_DATA(left), PyUnicode_DATA(right), length * width) != 0


cdef inline Text value_in(Table table, const Slot* slot, const Rows* rows) noexcept nogil:
    """The value that a full slot stands for."""
    if Rows is Items:
        return Text(rows.first + (slot.row_after - 1) * rows.size, rows.size)
    else:
        return table.values[slot.entry]


cdef inline Text value_at(const Rows* rows, Py_ssize_t i) noexcept nogil:
    if Rows is Items:
        return Text(rows.first + (rows.start + i) * rows.size, rows.size)
    elif Rows is Texts:
        return rows.texts[i]
    else:
        return Text(<const char*>rows.objects[i], 64)  # A string's text starts within 64 bytes.


cdef inline bint differ(Text known, Text value, const Rows* rows) except -1 nogil:
    """For two values with one hash."""
    if Rows is Objects:
        return objects_differ(<PyObject*>known.start, <PyObject*>value.start)
    else:
        if known.size != value.size:
            return True
        return value.size > 8 and long_items_differ(known.start, value.start, value.size)


cdef inline void prefetch_block(
    Table table, const Rows* rows, const uint64_t* hashes, Py_ssize_t n
) noexcept nogil:
    """Follow the chain from hash to slot to value, one link at a time for all rows."""
    cdef const Slot* slots[BLOCK]
    cdef Text value
    cdef Py_ssize_t i
    for i in range(n):
        prefetch(home_of(table, hashes[i]))
    if Rows is Items:
        if rows.size <= 8:
            return
    for i in range(n):
        slots[i] = candidate(table, home_of(table, hashes[i]), hashes[i])
        if Rows is not Items:
            prefetch(table.values + slots[i].entry)
    for i in range(n):
        if slots[i].row_after:
            value = value_in(table, slots[i], rows)
            prefetch(value.start)
            prefetch(value.start + value.size - (value.size > 0))


cdef inline int number_block(
    Table* shared, const Rows* block, const uint64_t* hashes, Py_ssize_t n, int32_t* entries
) except -1 nogil:
    """Give each of `n` rows its entry, adding the values that are new."""
    cdef Table table = shared[0]  # A local copy can stay in registers.
    cdef Slot* slot
    cdef Py_ssize_t i
    if table.bits > CACHED_BITS:
        prefetch_block(table, block, hashes, n)
    for i in range(n):
        slot = candidate(table, home_of(table, hashes[i]), hashes[i])
        while slot.row_after and differ(value_in(table, slot, block), value_at(block, i), block):
            slot = candidate(table, after(table, slot), hashes[i])
        if not slot.row_after:
            slot[0] = Slot(hashes[i], table.n_entries, 1)
            if Rows is Items:
                block.first_rows[table.n_entries] = <int32_t>(block.start + i)
                slot.row_after += block.start + i
            else:
                table.values[table.n_entries] = value_at(block, i)
            table.n_entries += 1
        entries[i] = slot.entry
    shared.n_entries = table.n_entries
    return 0


def factorize(cnp.ndarray items not None, cnp.ndarray out not None, Py_ssize_t limit=MOST_ROWS):
    """Write the entries of fixed-width items to `out`, and give the first row of each entry.

    Items are equal when their bytes are. It stops early once it has found more than `limit`.
    """
    cdef cnp.npy_intp n, n_rows = cnp.PyArray_SIZE(items), size = cnp.PyArray_ITEMSIZE(items)
    cdef int32_t* entries = <int32_t*>writable(out, INT32, n_rows)
    if not cnp.PyArray_IS_C_CONTIGUOUS(items) or size == 0 or n_rows > MOST_ROWS:
        raise ValueError(f"the kernel needs at most {MOST_ROWS} contiguous items of some width")
    cdef cnp.ndarray first_rows = cnp.PyArray_EMPTY(1, &n_rows, cnp.NPY_INT32, 0)
    cdef Items block = Items(items.data, size, 0, <int32_t*>first_rows.data)
    cdef uint64_t hashes[BLOCK]
    cdef Table table = Table(NULL, 0, 0, NULL)
    cdef list memory = []
    while block.start < n_rows and table.n_entries <= limit:
        resize(&table, memory, False)
        with nogil:
            while block.start < n_rows and table.n_entries <= limit and not is_crowded(&table):
                n = min(<cnp.npy_intp>BLOCK, n_rows - block.start)
                hash_items(block.first + block.start * size, n, size, hashes)
                number_block(&table, &block, hashes, n, entries + block.start)
                block.start += n
    return first_rows[:table.n_entries]


def factorize_text(column):
    """The distinct strings of a column that has `__arrow_c_stream__`, and each row's entry."""
    own_format, _, batches = export(column)
    cdef Layout layout = layout_of(own_format)
    cdef cnp.npy_intp row, i, n, n_rows = total_rows(batches)
    if n_rows > MOST_ROWS:
        raise ValueError(f"the kernel needs at most {MOST_ROWS} strings")
    cdef cnp.ndarray out = cnp.PyArray_EMPTY(1, &n_rows, cnp.NPY_INT32, 0)
    cdef int32_t* entries = <int32_t*>out.data
    cdef const Batch* batch
    cdef Texts block
    cdef uint64_t hashes[BLOCK]
    cdef Table table = Table(NULL, 0, 0, NULL)
    cdef list memory = []
    resize(&table, memory, True)
    for capsule in batches:
        batch, row = batch_in(capsule), 0
        if batch.null_count > 0:
            raise ValueError("the kernel cannot number nulls")
        with nogil:
            while row < batch.length:
                if is_crowded(&table):
                    with gil:
                        resize(&table, memory, True)
                n = min(<int64_t>BLOCK, batch.length - row)
                for i in range(n):
                    block.texts[i] = text_at(batch, layout, row + i)
                    hashes[i] = hash_text(block.texts[i])
                number_block(&table, &block, hashes, n, entries)
                row += n
                entries += n
    return [
        PyUnicode_DecodeUTF8(table.values[i].start, table.values[i].size, NULL)
        for i in range(table.n_entries)
    ], out


cdef inline PyObject* object_at(cnp.ndarray items, Py_ssize_t row) noexcept:
    cdef PyObject* item
    memcpy(&item, items.data + row * items.strides[0], sizeof(item))
    return item if item else <PyObject*>None


cdef inline size_t recent_place(PyObject* item) noexcept:
    return scrambled(<size_t>item) >> (64 - RECENT_BITS)


def factorize_objects(cnp.ndarray items not None):
    """The distinct objects of a vector, told apart as by a dict, and each row's entry."""
    if items.ndim != 1 or cnp.PyArray_TYPE(items) != cnp.NPY_OBJECT:
        raise TypeError("the kernel needs a vector of objects")
    cdef cnp.npy_intp start, stop, row, i, n, n_rows = items.shape[0]
    if n_rows > MOST_ROWS:
        raise ValueError(f"the kernel needs at most {MOST_ROWS} objects")
    cdef cnp.ndarray out = cnp.PyArray_EMPTY(1, &n_rows, cnp.NPY_INT32, 0)
    cdef int32_t* entries = <int32_t*>out.data
    cdef Objects block
    cdef uint64_t hashes[BLOCK]
    cdef Py_ssize_t rows[BLOCK]
    cdef int32_t found[BLOCK]
    cdef Table table = Table(NULL, 0, 0, NULL)
    cdef list memory = [], values = [], alive = [None] * BLOCK
    # Rows often share one object, and its address is much cheaper to look up than its value.
    cdef PyObject* recent[1 << RECENT_BITS]
    cdef int32_t recent_entries[1 << RECENT_BITS]
    cdef PyObject* item
    memset(recent, 0, sizeof(recent))
    resize(&table, memory, True)
    for start in range(0, n_rows, BLOCK):
        PyErr_CheckSignals()
        if is_crowded(&table):
            resize(&table, memory, True)
        n, stop = 0, min(start + BLOCK, n_rows)
        for row in range(start, stop if table.n_entries >> RECENT_BITS else start):
            prefetch(object_at(items, row))
        for row in range(start, stop):
            item = object_at(items, row)
            if recent[recent_place(item)] == item:
                entries[row] = recent_entries[recent_place(item)]
            else:
                alive[n] = <object>item  # A `__hash__` or `__eq__` could drop it from the vector.
                block.objects[n], rows[n], hashes[n] = item, row, mixed(hash(<object>item))
                n += 1
        number_block(&table, &block, hashes, n, found)
        for i in range(n):
            item = block.objects[i]
            if found[i] == len(values):
                values.append(<object>item)
            entries[rows[i]] = recent_entries[recent_place(item)] = found[i]
            recent[recent_place(item)] = item
    return values, out
