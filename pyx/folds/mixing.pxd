# The two pieces of the SplitMix64 generator (Steele, Lea and Flood, 2014), from which the folds of
# `fold_ids_by_key` and of Dask's `fold_ids` are worked out. Any change here moves those folds.

from libc.stdint cimport uint64_t


cdef inline uint64_t advanced(uint64_t state, uint64_t n_steps) noexcept nogil:
    """The generator's state after `n_steps`, each of which adds 2**64 over the golden ratio."""
    return state + n_steps * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t mix(uint64_t word) noexcept nogil:
    """The output function: a bijection in which each bit of `word` affects every other."""
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9ULL
    word = (word ^ word >> 27) * 0x94D049BB133111EBULL
    return word ^ word >> 31
