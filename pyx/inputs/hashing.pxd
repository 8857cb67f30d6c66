# A hash table that numbers labels. Its users hash a batch of rows before they look any up, so
# that the cache misses overlap.

cimport numpy as cnp
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy

cdef enum:
    BATCH = 128
    CACHED_BITS = 14  # Up to this size, the slots and the labels that they lead to stay in cache.

cdef struct Slot:
    uint64_t hash
    int32_t code
    int32_t row_after  # Zero if empty. Users that compare rows store one past the label's first.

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


cdef inline Slots new_slots(int bits, list memory) except *:
    """`memory` keeps them alive. NumPy asks for the huge pages that a large table needs."""
    cdef cnp.npy_intp size = sizeof(Slot) << bits
    cdef cnp.ndarray array = cnp.PyArray_ZEROS(1, &size, cnp.NPY_UINT8, 0)
    memory.append(array)
    return Slots(<Slot*>cnp.PyArray_DATA(array), bits)


cdef inline Slots first_slots(list memory) except *:
    return new_slots(9, memory)


cdef inline bint is_crowded(Slots slots, size_t n_codes) noexcept nogil:
    """If not, it holds another batch. Collisions mispredict, so a small table stays sparse."""
    return n_codes << (3 if slots.bits <= CACHED_BITS else 1) > <size_t>1 << slots.bits


cdef inline Slots regrown(Slots old, list memory) except *:
    cdef Slots slots = new_slots(old.bits + (2 if old.bits <= CACHED_BITS else 1), memory)
    cdef Slot* slot
    cdef size_t i
    with nogil:
        for i in range(<size_t>1 << old.bits):
            if old.first[i].row_after:
                slot = home_of(slots, old.first[i].hash)
                while slot.row_after:
                    slot = after(slots, slot)
                slot[0] = old.first[i]
    del memory[0]
    return slots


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


cdef inline uint64_t scrambled(uint64_t word) noexcept nogil:
    return word * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t folded_in(uint64_t so_far, uint64_t word) noexcept nogil:
    return scrambled(rotated(so_far, 29) ^ word)


cdef inline uint64_t mixed(uint64_t word) noexcept nogil:
    """A hash whose high bits are well mixed. No two words share one."""
    word = scrambled(word)
    return scrambled(word ^ word >> 32)


cdef inline bint same_long_item(const char* left, const char* right, size_t size) noexcept nogil:
    cdef uint64_t differences = word_at(left + size - 8, 8) ^ word_at(right + size - 8, 8)
    cdef size_t offset = 0
    while offset + 8 < size and not differences:
        differences = word_at(left + offset, 8) ^ word_at(right + offset, 8)
        offset += 8
    return not differences
