# The state that the steps of `_balancing.pyx` share: the items with their labels, the part that
# holds each, and how much of each label every part holds. Counts are kept as doubles, which are
# exact far beyond the row limit. Random numbers come from SplitMix64, the same on every platform.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from mixing cimport advanced, mix

cdef struct Entry:
    int32_t label
    uint32_t count

cdef struct Label:
    double total  # Its count over all items,
    double placed  # over those placed so far,
    double rate  # and per row.
    double unplaced_squares  # The sum of `surplus_of` squared over size, for the items to come.
    double gain  # How much its lag tilts the odds of the current item.
    double weight  # What a squared miss of its share costs.
    int64_t first, n_items  # Where its items stand in `holders`.

cdef struct Placement:
    Py_ssize_t n_items, n_labels, n_parts, n_entries
    uint64_t state
    bint are_rows  # Every item is one row.
    bint are_unequal  # The parts' shares differ.
    # Rows of extra room that the parts share. Without them, the smallest items would always fill
    # the last gaps, which are as large in a small part as in any other.
    double slack
    int64_t steps  # The entries and items looked at, which bound the searches.
    const int64_t* sizes
    const double* shares
    const double* targets
    int64_t* starts
    Entry* entries
    Label* labels  # One more than `n_labels`. Every row carries the last, which counts rows.
    double* held  # Labels by parts.
    double* rows  # The last row of `held`.
    double* lows  # Labels by parts: each share, rounded down and up.
    double* highs
    const uint32_t* order
    uint32_t* holders  # Each label's items, the last to be drawn first.
    int32_t* part_of


cdef inline double square(double value) noexcept nogil:
    return value * value


cdef inline double uniform(Placement* p) noexcept nogil:
    p.state = advanced(p.state, 1)
    return <int64_t>(mix(p.state) >> 11) * (1.0 / 9007199254740992.0)


cdef inline void add(Placement* p, Py_ssize_t item, Py_ssize_t part, double sign) noexcept nogil:
    cdef int64_t i
    for i in range(p.starts[item], p.starts[item + 1]):
        p.held[p.entries[i].label * p.n_parts + part] += sign * p.entries[i].count
    p.rows[part] += sign * p.sizes[item]


cdef inline void move(Placement* p, Py_ssize_t item, Py_ssize_t part) noexcept nogil:
    add(p, item, p.part_of[item], -1)
    add(p, item, part, 1)
    p.part_of[item] = <int32_t>part
