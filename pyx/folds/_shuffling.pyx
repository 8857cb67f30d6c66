"""NumPy's shuffle, draw for draw, in two halves: drawing swap targets and applying them.

It is the Fisher-Yates shuffle, which walks from the last position down to position 1 and swaps each
with a random target at or below it. NumPy draws a target by masking a random word to as many bits
as the position has, until the result is in range. Drawing many targets before applying any lets the
swaps fetch their memory early, and lets two threads share the work. For an integer seed the words
come from our own Mersenne Twister (Matsumoto and Nishimura, 1998), whose loops vectorise.
`targets[i]` always belongs to position `low + i`.
"""

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy
from numpy.random cimport bitgen_t

from arrays cimport UINT8, UINT32, Kind, kind_of, prefetch, readable, writable
from ids cimport fold_t, id_kind, run_lengths

import numpy as np

cnp.import_array()

cdef enum:
    WORDS = 624  # The size of MT19937's state, and the lag of its recurrence.
    LAG = 397
    BLOCK = 2048  # The targets of a block stay in the first-level cache.
    AHEAD = 64  # How many swaps early a target is fetched.
    # The draws that repay copying a NumPy generator's state out and back, which the sweep's
    # "global state" cases exercise.
    WORTH_COPYING = 20000

ctypedef fused item_t:
    uint8_t
    uint32_t
    uint64_t

cdef struct Source:
    bitgen_t* foreign  # Where words come from, or NULL if from `key`.
    bint is_twister  # Then one call can fetch two words, the high half first.
    uint32_t key[WORDS]
    uint32_t words[WORDS]
    Py_ssize_t used


cdef inline uint32_t twist(uint32_t word, uint32_t following, uint32_t lagged) noexcept nogil:
    cdef uint32_t joined = (word & 0x80000000U) | (following & 0x7FFFFFFFU)
    return lagged ^ (joined >> 1) ^ ((0U - (joined & 1U)) & 0x9908B0DFU)


cdef void temper(Source* source) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint32_t word
    for i in range(WORDS):
        word = source.key[i]
        word ^= word >> 11
        word ^= (word << 7) & 0x9D2C5680U
        word ^= (word << 15) & 0xEFC60000U
        source.words[i] = word ^ (word >> 18)


cdef void fetch(bitgen_t generator, bint in_pairs, uint32_t* words, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i, n_pairs = n // 2 if in_pairs else 0
    cdef uint64_t pair
    for i in range(n_pairs):
        pair = generator.next_uint64(generator.state)
        words[2 * i], words[2 * i + 1] = <uint32_t>(pair >> 32), <uint32_t>pair
    for i in range(2 * n_pairs, n):
        words[i] = generator.next_uint32(generator.state)


cdef void refill(Source* source, int64_t surely_needed) noexcept nogil:
    cdef uint32_t* key = source.key
    cdef Py_ssize_t i
    if source.foreign:  # One word too many would leave the generator in another state.
        source.used = WORDS - min(surely_needed, <int64_t>WORDS)
        fetch(source.foreign[0], source.is_twister, source.words + source.used, WORDS - source.used)
        return
    for i in range(WORDS - LAG):
        key[i] = twist(key[i], key[i + 1], key[i + LAG])
    for i in range(WORDS - LAG, WORDS - 1):
        key[i] = twist(key[i], key[i + 1], key[i + LAG - WORDS])
    key[WORDS - 1] = twist(key[WORDS - 1], key[0], key[LAG - 1])
    temper(source)
    source.used = 0


cdef inline uint64_t covering_mask(uint64_t value) noexcept nogil:
    """Every bit up to the highest of a 32-bit value."""
    value |= value >> 1
    value |= value >> 2
    value |= value >> 4
    value |= value >> 8
    return value | value >> 16


cdef void draw_targets(Source* source, uint64_t low, uint64_t n, uint32_t* targets) noexcept nogil:
    cdef uint64_t position = low + n - 1, mask, stop, target
    cdef Py_ssize_t used
    while position >= low:
        if source.used == WORDS:
            refill(source, position - low + 1)
        mask = covering_mask(position)
        stop = max(low - 1, mask >> 1)
        used = source.used
        while used < WORDS and position > stop:
            target = source.words[used] & mask
            used += 1
            # A rejected target is overwritten by the next, which spares a branch.
            targets[position - low] = <uint32_t>target
            position = position - 1 + (position < target)
        source.used = used


cdef bint apply_swaps(
    item_t* items, Py_ssize_t low, Py_ssize_t n, const uint32_t* targets
) noexcept nogil:
    cdef Py_ssize_t i, target
    for i in range(n - 1, -1, -1):
        if i >= AHEAD:
            prefetch(items + min(<Py_ssize_t>targets[i - AHEAD], low + i))
        target = targets[i]
        if target > low + i:
            return False
        items[target], items[low + i] = items[low + i], items[target]
    return True


cdef bint swap_items(
    char* items, Py_ssize_t itemsize, Py_ssize_t low, Py_ssize_t n, const uint32_t* targets
) noexcept nogil:
    if itemsize == 1:
        return apply_swaps(<uint8_t*>items, low, n, targets)
    if itemsize == 4:
        return apply_swaps(<uint32_t*>items, low, n, targets)
    return apply_swaps(<uint64_t*>items, low, n, targets)


cdef void shuffle_run(Source* source, char* items, Py_ssize_t itemsize, int64_t n) noexcept nogil:
    cdef uint32_t targets[BLOCK]
    cdef int64_t low
    while n > 1:
        low = max(n - BLOCK, 1)
        draw_targets(source, low, n - low, targets)
        swap_items(items, itemsize, low, n - low, targets)
        n = low


cdef char* shufflable(cnp.ndarray items) except NULL:
    if items is None or cnp.PyArray_ITEMSIZE(items) == 2:
        raise TypeError("the kernel shuffles items of 1, 4 or 8 bytes")
    return <char*>writable(items, kind_of(items), cnp.PyArray_SIZE(items))


cdef int check_positions(int64_t low, int64_t n, int64_t size) except -1:
    if not 1 <= low <= size - n:
        raise ValueError("the kernel needs positions from 1 up to the last item")
    return 0


cdef class Draws:
    """The random words of `RandomState(seed)`, or of a bit generator, which it advances."""

    cdef Source source
    cdef object generator, lock, unlock
    cdef bitgen_t* bitgen

    def __cinit__(self, seed):
        cdef uint32_t word, i
        self.source.used = WORDS
        if isinstance(seed, int):
            word = seed
            for i in range(WORDS):
                self.source.key[i] = word
                word = 1812433253U * (word ^ (word >> 30)) + i + 1
        else:
            self.bitgen = <bitgen_t*>PyCapsule_GetPointer(seed.capsule, "BitGenerator")
            self.generator, self.lock, self.unlock = seed, seed.lock.acquire, seed.lock.release
            self.source.is_twister = type(seed) is np.random.MT19937

    cdef int borrow(self, int64_t n_draws) except -1:
        """Lock the caller's generator, if there is one, until `give_back`."""
        if self.generator is None:
            return 0
        self.lock()
        self.source.foreign, self.source.used = self.bitgen, WORDS
        if n_draws >= WORTH_COPYING and self.source.is_twister:
            try:
                self.copy_state(self.generator.state["state"])
            except BaseException:
                self.unlock()
                raise
        return 0

    cdef int copy_state(self, dict state) except -1:
        memcpy(self.source.key, readable(state["key"], UINT32, WORDS), sizeof(self.source.key))
        temper(&self.source)
        self.source.foreign, self.source.used = NULL, min(max(state["pos"], 0), WORDS)
        return 0

    cdef int give_back(self) except -1:
        if self.generator is None:
            return 0
        try:
            if not self.source.foreign:
                state = {"key": self.source.key, "pos": self.source.used}
                self.generator.state = {"bit_generator": "MT19937", "state": state}
        finally:
            self.unlock()
        return 0

    def draw(self, int64_t low, cnp.ndarray targets not None):
        """Fill `targets` for the positions from `low` on, last position first."""
        cdef Py_ssize_t n = cnp.PyArray_SIZE(targets)
        cdef uint32_t* out = <uint32_t*>writable(targets, UINT32, n)
        check_positions(low, n, UINT32_MAX)
        self.borrow(n)
        with nogil:
            draw_targets(&self.source, low, n, out)
        self.give_back()

    cpdef shuffle(self, cnp.ndarray items, cnp.ndarray lengths=None):
        """Shuffle `items` in place or, given their `lengths`, each run of them in turn."""
        cdef char* data = shufflable(items)
        cdef int64_t n = cnp.PyArray_SIZE(items)
        cdef Py_ssize_t run, n_runs = 1, itemsize = cnp.PyArray_ITEMSIZE(items)
        cdef const int64_t* length = &n
        if n > UINT32_MAX:
            raise ValueError("the kernel shuffles fewer than 2**32 items")
        if lengths is not None:
            length, n_runs = run_lengths(lengths, n), cnp.PyArray_SIZE(lengths)
        self.borrow(n)
        with nogil:
            for run in range(n_runs):
                shuffle_run(&self.source, data, itemsize, length[run])
                data += length[run] * itemsize
        self.give_back()

    def permutation(self, cnp.npy_intp n):
        """The int64 numbers below `n`, shuffled."""
        cdef cnp.ndarray rows = cnp.PyArray_Arange(0, n, 1, cnp.NPY_INT64)
        self.shuffle(rows)
        return rows


def swap(cnp.ndarray items not None, int64_t low, cnp.ndarray targets not None):
    """Apply the swaps that `Draws.draw` drew."""
    cdef char* data = shufflable(items)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(targets), itemsize = cnp.PyArray_ITEMSIZE(items)
    cdef const uint32_t* drawn = <const uint32_t*>readable(targets, UINT32, n)
    cdef bint valid
    check_positions(low, n, cnp.PyArray_SIZE(items))
    with nogil:
        valid = swap_items(data, itemsize, low, n, drawn)
    if not valid:
        raise IndexError("the kernel needs targets at or below their positions")


cdef bint undo_swaps(
    fold_t* ids, Py_ssize_t low, Py_ssize_t n, const uint32_t* targets
) noexcept nogil:
    cdef Py_ssize_t i, target
    for i in range(n):
        if i + AHEAD < n:
            prefetch(ids + min(<Py_ssize_t>targets[i + AHEAD], low + i))
        target = targets[i]
        if target > low + i:
            return False
        ids[target], ids[low + i] = ids[low + i], ids[target]
    return True


def unswap(cnp.ndarray ids not None, int64_t low, cnp.ndarray targets not None):
    """As `swap` in reverse, which takes an id from each shuffled position back to its row."""
    cdef Kind kind = id_kind(ids)
    cdef void* data = writable(ids, kind, cnp.PyArray_SIZE(ids))
    cdef Py_ssize_t n = cnp.PyArray_SIZE(targets)
    cdef const uint32_t* drawn = <const uint32_t*>readable(targets, UINT32, n)
    cdef bint valid
    check_positions(low, n, cnp.PyArray_SIZE(ids))
    with nogil:
        if kind == UINT8:
            valid = undo_swaps(<uint8_t*>data, low, n, drawn)
        else:
            valid = undo_swaps(<int32_t*>data, low, n, drawn)
    if not valid:
        raise IndexError("the kernel needs targets at or below their positions")
