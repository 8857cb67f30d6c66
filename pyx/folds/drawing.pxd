# Places one item at random, with odds in proportion to the room that each part has left. That
# alone would give every item exactly a part's share as its chance. The odds are then tilted towards
# the parts that lag behind in the item's labels. A lag is zero on average, so the tilt evens out
# the labels without favouring an item. It grows as a label's items run out, and by the last one it
# is strong enough to close the lag. Parts of equal shares need no draw, since the caller's shuffle
# of them is fair already, and so the likeliest takes the item.

from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from placement cimport Entry, Label, Placement, square, uniform

cdef enum:
    LANES = 6  # The parts whose odds are summed at once, in registers. Arrays are padded for it.


cdef inline int bit_length(uint64_t value) noexcept nogil:
    cdef int n_bits = 0
    while value:
        value, n_bits = value >> 1, n_bits + 1
    return n_bits


cdef inline double surplus_of(Placement* p, Py_ssize_t item, Entry entry) noexcept nogil:
    """How much more of a label the item has than an average one of its size."""
    return entry.count - p.labels[entry.label].rate * p.sizes[item]


cdef inline double room_in(Placement* p, Py_ssize_t part) noexcept nogil:
    return p.targets[part] + p.slack * p.shares[part] - p.rows[part]


cdef inline void find_odds(Placement* p, Py_ssize_t item, double* odds) noexcept nogil:
    """Write the item's chance of each part, which can be negative, and count it as placed."""
    cdef Label* label
    cdef Label* every = p.labels + p.n_labels
    cdef Py_ssize_t i, part, first = 0, n_parts = p.n_parts
    cdef const double* held
    cdef double sums[LANES]
    cdef double surplus, gain, due = 0, by_size = 0, leverage = 0
    cdef double per_row_left = 1 / (every.total + p.slack - every.placed)
    cdef double per_row = 1.0 / p.sizes[item]
    for i in range(p.starts[item], p.starts[item + 1]):
        # This is the item's part in a least-squares fit of the label's lag by the items left.
        label = p.labels + p.entries[i].label
        surplus = surplus_of(p, item, p.entries[i])
        gain = (1 - label.rate) * surplus * per_row / max(label.unplaced_squares, 1e-6)
        label.gain = gain
        due += gain * label.placed
        by_size += gain * label.rate  # A part that lags in rows is expected to lag in labels.
        leverage += gain * surplus
        label.placed += p.entries[i].count
        label.unplaced_squares -= square(surplus) * per_row
    while first < n_parts:
        for part in range(LANES):
            sums[part] = 0
        for i in range(p.starts[item], p.starts[item + 1]):
            held = p.held + p.entries[i].label * n_parts + first
            gain = p.labels[p.entries[i].label].gain
            for part in range(LANES):
                sums[part] -= gain * held[part]
        memcpy(odds + first, sums, sizeof(sums))
        first += LANES
    # Having more rows must never make a part likelier, or its lead would feed itself.
    by_size = min(max(by_size, -per_row_left), per_row_left)
    due -= by_size * every.placed
    gain = 1 / max(leverage, 1.0)  # One item cannot close the lags of many labels at once.
    for part in range(n_parts):
        odds[part] = gain * (odds[part] + due * p.shares[part] + by_size * p.rows[part])
    # Negative odds are cut off, so a wild tilt would favour small parts. A group's many
    # labels, lagging together, can give one, and are held to twice the untilted odds.
    gain = 1
    if p.are_unequal and not p.are_rows and p.starts[item + 1] - p.starts[item] > 1:
        for part in range(n_parts):
            if room_in(p, part) > 0 and odds[part]:
                gain = min(gain, 2 * room_in(p, part) * per_row_left / fabs(odds[part]))
    for part in range(n_parts):
        odds[part] = gain * odds[part] + room_in(p, part) * per_row_left
    every.placed += p.sizes[item]


cdef inline Py_ssize_t choose(
    Placement* p, double size, double filler, bint must_be_empty, double* odds
) noexcept nogil:
    """Draw among the parts that the item fits or, if there is none, take the roomiest.

    It may overfill a part by less than the gap that the `filler`, the rows of much smaller
    items, would leave there.
    """
    cdef Py_ssize_t part, best = 0
    cdef double room, merit, highest = -INFINITY, total = 0
    cdef bint fits
    for part in range(p.n_parts):
        room = room_in(p, part)
        fits = size - room < max(room - filler, 0.5)
        merit = odds[part] if fits else room - 1e12
        if must_be_empty and p.rows[part]:
            fits, merit = False, -INFINITY
        best, highest = part if merit > highest else best, max(merit, highest)
        total += max(odds[part], 0.0) if fits else 0
        odds[part] = total
    if not (total > 0 and p.are_unequal):
        return best
    total, best = total * uniform(p), 0
    for part in range(p.n_parts - 1):
        best += odds[part] <= total
    return best
