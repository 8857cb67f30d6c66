"""Deals rows into folds by a permutation that is worked out one item at a time, from a seed.

No array of the permutation exists, so each chunk can be dealt on its own. The items are laid out on
a grid just larger than their number. A Feistel network then shifts each item's column by a hash of
its row, and its row by a hash of its column, for several rounds, each of which is reversible. A
result outside the items goes through the network again, which is known as cycle walking (Black and
Rogaway, "Ciphers with Arbitrary Finite Domains", 2002). Any change here moves every seed's folds.
"""

cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from arrays cimport INT64, UINT8, Kind, readable, writable
from ids cimport check_fold_count, code_t, fold_t, id_kind
from mixing cimport advanced, mix

cnp.import_array()

cdef int64_t MAX_SIZE = 1LL << 62  # Each side of the grid fits in 32 bits.

cdef struct Network:
    uint64_t seed
    uint64_t size
    uint64_t height
    int width_bits
    int n_rounds


cdef Network network_for(uint64_t size, uint64_t seed) noexcept nogil:
    cdef Network network
    cdef int bits = 1
    while (size - 1) >> bits:
        bits += 1
    network.seed = seed
    network.size = size
    network.width_bits = (bits + 1) // 2
    network.height = ((size - 1) >> network.width_bits) + 1
    network.n_rounds = 2 + 24 // bits  # A small grid mixes slowly.
    return network


cdef inline uint64_t permuted(uint64_t item, const Network* network) noexcept nogil:
    cdef uint64_t row, column, seed, mask = (1ULL << network.width_bits) - 1
    cdef int _
    while True:
        row, column, seed = item >> network.width_bits, item & mask, network.seed
        for _ in range(network.n_rounds):
            seed = advanced(seed, 1)
            column = (column + mix(seed + row)) & mask
            seed = advanced(seed, 1)
            row += (mix(seed + column) >> 32) * network.height >> 32
            row = min(row, row - network.height)  # The difference wraps unless it is needed.
        item = row << network.width_bits | column
        if item < network.size:
            return item


cdef bint deal_rows(
    const code_t* codes, Py_ssize_t n, const Network* networks, const int64_t* starts,
    int64_t* ranks, Py_ssize_t n_classes, uint64_t n_folds, fold_t* ids,
) noexcept nogil:
    cdef Py_ssize_t row, code
    cdef uint64_t rank
    for row in range(n):
        code = codes[row]
        if not 0 <= code < n_classes:
            return False
        rank = ranks[code]
        if rank >= networks[code].size:  # It might never walk back among the items.
            return False
        ranks[code] = rank + 1
        ids[row] = <fold_t>((<uint64_t>starts[code] + permuted(rank, &networks[code])) % n_folds)
    return True


def deal(
    cnp.ndarray codes not None, cnp.ndarray sizes not None, cnp.ndarray starts not None,
    cnp.ndarray ranks not None, uint64_t seed, int32_t n_folds, cnp.ndarray ids not None,
):
    """Give each row the fold `(start + permuted rank) % n_folds`, and advance its class's rank.

    Each class has its own permutation of `range(size)`, chosen by `seed` and its start. Returns
    False if a code or a rank is out of range.
    """
    cdef Kind code_kind = id_kind(codes), fold_kind = id_kind(ids)
    cdef Py_ssize_t code, n = cnp.PyArray_SIZE(codes), n_classes = cnp.PyArray_SIZE(sizes)
    cdef const void* source = readable(codes, code_kind, n)
    cdef const int64_t* size = <const int64_t*>readable(sizes, INT64, n_classes)
    cdef const int64_t* start = <const int64_t*>readable(starts, INT64, n_classes)
    cdef int64_t* rank = <int64_t*>writable(ranks, INT64, n_classes)
    cdef void* out = writable(ids, fold_kind, n)
    cdef bint in_range
    check_fold_count(n_folds, fold_kind)
    cdef Network* networks = <Network*>PyMem_Malloc(n_classes * sizeof(Network))
    if not networks:
        raise MemoryError
    try:
        for code in range(n_classes):
            if not 0 < size[code] <= MAX_SIZE:
                raise ValueError("the kernel needs classes of 1 to 2**62 rows")
            networks[code] = network_for(size[code], mix(seed ^ mix(start[code])))
        with nogil:
            if code_kind == UINT8 and fold_kind == UINT8:
                in_range = deal_rows(
                    <const uint8_t*>source, n, networks, start, rank, n_classes, n_folds,
                    <uint8_t*>out,
                )
            elif code_kind == UINT8:
                in_range = deal_rows(
                    <const uint8_t*>source, n, networks, start, rank, n_classes, n_folds,
                    <int32_t*>out,
                )
            elif fold_kind == UINT8:
                in_range = deal_rows(
                    <const int32_t*>source, n, networks, start, rank, n_classes, n_folds,
                    <uint8_t*>out,
                )
            else:
                in_range = deal_rows(
                    <const int32_t*>source, n, networks, start, rank, n_classes, n_folds,
                    <int32_t*>out,
                )
    finally:
        PyMem_Free(networks)
    return in_range
