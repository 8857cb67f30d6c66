"""Shares out labelled items, so that each part gets its share of the rows and of each label.

An item is a row or a group. It has a size in rows, and a count for each label that it carries. The
work has three steps, of which only the first is always taken.

`draw` places the items one by one, in a way that favours none (drawing.pxd). `refine` then
exchanges pairs for as long as that brings the labels nearer their shares, and `cover` brings a
label to a part that has none of it, where the sizes allow (exchanges.pxd). Both stop after a fixed
multiple of the work of reading the items. Any change to these moves the folds.
"""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport ceil, floor
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from arrays cimport FLOAT64, INT32, UINT32, prefetch, readable
from drawing cimport LANES, bit_length, choose, find_odds, surplus_of
from exchanges cimport bring, exchange, sole_label
from ids cimport run_lengths
from placement cimport Entry, Label, Placement, add, square, uniform

import numpy as np

cnp.import_array()

cdef enum:
    AHEAD = 8  # How many items early their labels are fetched.
    ITEMS_PER_BATCH = 4096  # Ctrl-C is noticed between two batches.
    PATIENCE = 100  # The sweeps without a gain after which `refine` stops.
    SPARE_STEPS = 1000000  # A few milliseconds, which let a small problem be searched well.


def merge_rows(
    cnp.ndarray lengths not None, cnp.ndarray labels not None, Py_ssize_t n_labels,
    cnp.ndarray rows not None, cnp.ndarray sizes not None,
):
    """Each group's number of distinct labels, those labels, and their counts.

    `labels` holds `lengths[row]` labels for each row. `rows` lists the rows group after group.
    """
    cdef Py_ssize_t n_rows = cnp.PyArray_SIZE(lengths), n = cnp.PyArray_SIZE(labels)
    cdef Py_ssize_t group, i, j, label, start, done = 0, used = 0, n_groups = len(sizes)
    cdef const int64_t* length = run_lengths(lengths, n)
    cdef const int64_t* size = run_lengths(sizes, n_rows)
    cdef const int32_t* given = <const int32_t*>readable(labels, INT32, n)
    cdef const uint32_t* row = <const uint32_t*>readable(rows, UINT32, n_rows)
    cdef list kept = [lengths.cumsum(), np.full(n_labels, -1, np.int64)]
    cdef list merged = [np.empty(n_groups, np.int64), np.empty(n, np.int32), np.zeros(n, np.uint32)]
    cdef const int64_t* ends = <int64_t*>cnp.PyArray_DATA(kept[0])
    cdef int64_t* places = <int64_t*>cnp.PyArray_DATA(kept[1])  # Where a label was last written.
    cdef int64_t* n_distinct = <int64_t*>cnp.PyArray_DATA(merged[0])
    cdef int32_t* distinct = <int32_t*>cnp.PyArray_DATA(merged[1])
    cdef uint32_t* counts = <uint32_t*>cnp.PyArray_DATA(merged[2])
    with nogil:
        for group in range(n_groups):
            start = used
            for i in range(done, done + size[group]):
                if row[i] >= n_rows:
                    raise IndexError("the kernel needs rows that exist")
                for j in range(ends[row[i]] - length[row[i]], ends[row[i]]):
                    label = given[j]
                    if not 0 <= label < n_labels or (places[label] < start and used == n):
                        raise IndexError("the kernel needs labels that exist, and each row once")
                    if places[label] < start:
                        places[label], distinct[used] = used, <int32_t>label
                        used += 1
                    counts[places[label]] += 1
            done += size[group]
            n_distinct[group] = used - start
    return merged[0], merged[1][:used], merged[2][:used]


cdef class Balancer:
    """Items with `lengths` entries each of `labels` and `counts`, and parts to put them in.

    A part should get `shares` of each label, and `targets` rows. Call `draw` first, and once.
    """

    cdef Placement placement
    cdef list arrays  # Keeps alive what the placement's pointers lead to.
    cdef readonly cnp.ndarray parts, counts

    def __cinit__(
        self, sizes, lengths, labels, counts, Py_ssize_t n_labels, shares, targets, uint64_t seed
    ):
        cdef Placement* p = &self.placement
        cdef Py_ssize_t item, i, n = len(labels)
        cdef Label* label
        self.arrays, p.state = [sizes, shares, targets], seed
        p.n_items, p.n_labels, p.n_parts = len(sizes), n_labels, len(shares)
        p.n_entries = n
        if n_labels < 0 or not 0 < p.n_parts <= p.n_items == len(lengths) <= UINT32_MAX:
            raise ValueError("the kernel needs a part, and an item for each part")
        p.are_rows, p.are_unequal = sizes.max() == 1, shares.min() != shares.max()
        if p.are_unequal:
            p.slack = min(sizes.sum() / p.n_items - sizes.min(), sizes.sum() / 100)
        p.sizes = run_lengths(sizes, sizes.sum())
        p.shares = <const double*>readable(shares, FLOAT64, p.n_parts)
        p.targets = <const double*>readable(targets, FLOAT64, p.n_parts)
        cdef const int64_t* length = run_lengths(lengths, n)
        cdef const int32_t* given = <const int32_t*>readable(labels, INT32, n)
        cdef const uint32_t* count = <const uint32_t*>readable(counts, UINT32, n)
        p.starts = <int64_t*>self.zeros(p.n_items + 1, sizeof(int64_t))
        p.entries = <Entry*>self.zeros(n + 1, sizeof(Entry))
        p.labels = <Label*>self.zeros(n_labels + 1, sizeof(Label))
        self.parts = np.zeros(p.n_items, np.int32)
        self.counts = np.zeros((n_labels + 1 + LANES, p.n_parts))[:n_labels]
        p.part_of = <int32_t*>cnp.PyArray_DATA(self.parts)
        p.held = <double*>cnp.PyArray_DATA(self.counts)
        p.rows = p.held + n_labels * p.n_parts
        for item in range(p.n_items):
            p.starts[item + 1] = p.starts[item] + length[item]
            p.labels[n_labels].total += p.sizes[item]
        for i in range(n):
            if not 0 <= given[i] < n_labels:
                raise IndexError("the kernel needs labels that exist")
            p.entries[i] = Entry(given[i], count[i])
            p.labels[given[i]].total += count[i]
            p.labels[given[i]].n_items += 1
        for i in range(n_labels + 1):
            label = p.labels + i
            label.rate = label.total / p.labels[n_labels].total
            label.weight = 1 / max(label.total, 1.0)
            label.first = (label - 1).first + (label - 1).n_items if i else 0

    @property
    def can_refine(self):
        """Among unequal parts, exchanges would drive large or unusual groups into the largest."""
        return self.placement.are_rows or not self.placement.are_unequal

    cdef void* zeros(self, Py_ssize_t n, Py_ssize_t itemsize) except NULL:
        self.arrays.append(np.zeros((n * itemsize + 7) // 8, np.int64))
        return cnp.PyArray_DATA(self.arrays[len(self.arrays) - 1])

    def ranks(self):
        """A uint16 for each item, which is lower the more of the rows or of a label it holds.

        Such items are best drawn first, while others can still make up for them. A random factor
        lets similar items change places, or the smallest would always be left to fill the gaps.
        """
        cdef Placement* p = &self.placement
        cdef cnp.ndarray result = np.empty(p.n_items, np.uint16)
        cdef uint16_t* out = <uint16_t*>cnp.PyArray_DATA(result)
        cdef Py_ssize_t item, i
        cdef double total
        cdef uint64_t bits
        cdef Entry entry
        with nogil:
            for item in range(p.n_items):
                total = square(p.sizes[item] * p.labels[p.n_labels].weight)
                for i in range(p.starts[item], p.starts[item + 1]):
                    entry = p.entries[i]
                    total += square(entry.count * p.labels[entry.label].weight)
                total *= 1 + (15 if p.are_unequal else 1) * uniform(p)
                memcpy(&bits, &total, 8)
                out[item] = <uint16_t>~(bits >> 47)  # The exponent, and five bits after it.
        return result

    def draw(self, cnp.ndarray order not None):
        """Place the items in this order. No part is left empty."""
        cdef Placement* p = &self.placement
        cdef Py_ssize_t i, j, item, part, n_empty = p.n_parts
        cdef double* odds = <double*>self.zeros(p.n_parts + LANES, sizeof(double))
        cdef double* rows_left = <double*>self.zeros(65, sizeof(double))  # By bit length of size.
        cdef double filler
        cdef Label* label
        order = order.copy()
        self.arrays.append(order)
        p.order = <const uint32_t*>readable(order, UINT32, p.n_items)
        if order.max() >= p.n_items or not np.bincount(order, minlength=p.n_items).all():
            p.order = NULL
            raise IndexError("the kernel needs an order of the items")
        head_starts = self.head_starts()
        self.counts += head_starts
        with nogil:
            for item in range(p.n_items):
                rows_left[bit_length(p.sizes[item])] += p.sizes[item]
                for j in range(p.starts[item], p.starts[item + 1]):
                    label = p.labels + p.entries[j].label
                    label.unplaced_squares += (
                        square(surplus_of(p, item, p.entries[j])) / p.sizes[item]
                    )
            if p.slack:  # Labels get some too, as if half an average item were always to come.
                for j in range(p.n_labels):
                    p.labels[j].unplaced_squares *= 1 + 0.5 / max(p.labels[j].n_items, 1)
            for i in range(p.n_items):
                if not i % ITEMS_PER_BATCH:
                    with gil:
                        PyErr_CheckSignals()
                if i + 2 * AHEAD < p.n_items:
                    prefetch(p.sizes + p.order[i + 2 * AHEAD])
                    prefetch(p.starts + p.order[i + 2 * AHEAD])
                    prefetch(p.entries + p.starts[p.order[i + AHEAD]])
                item, filler = p.order[i], 0
                rows_left[bit_length(p.sizes[item])] -= p.sizes[item]
                for j in range(bit_length(p.sizes[item]) - 1):
                    filler += rows_left[j]
                find_odds(p, item, odds)
                part = choose(p, p.sizes[item], filler, n_empty >= p.n_items - i, odds)
                n_empty -= p.rows[part] == 0
                add(p, item, part, 1)
                p.part_of[item] = <int32_t>part
        np.rint(self.counts - head_starts, self.counts)

    cdef head_starts(self):
        """The counts that leave each unequal part a whole number of each label's rows to get.

        A part that is due half a row would otherwise take one in most draws, as it gets a chance at
        each. So the shares are first rounded at random, up or down, in a way that keeps their mean.
        """
        cdef Placement* p = &self.placement
        cdef Py_ssize_t label, part
        cdef double due, carried
        if not (p.are_rows and p.are_unequal):
            return 0
        cdef cnp.ndarray result = np.empty((p.n_labels, p.n_parts))
        cdef double* out = <double*>cnp.PyArray_DATA(result)
        for label in range(p.n_labels):
            carried = uniform(p)
            for part in range(p.n_parts):
                due = p.shares[part] * p.labels[label].total
                out[label * p.n_parts + part] = due - floor(carried + due)
                carried += out[label * p.n_parts + part]
        return result

    cdef int list_holders(self) except -1:
        cdef Placement* p = &self.placement
        cdef Py_ssize_t i, j, label
        cdef int64_t* used
        if not p.order:
            raise ValueError("the kernel needs the items to be drawn first")
        if not p.holders:
            used = <int64_t*>self.zeros(p.n_labels + 1, sizeof(int64_t))
            p.holders = <uint32_t*>self.zeros(p.n_entries + 1, sizeof(uint32_t))
            for i in reversed(range(p.n_items)):
                for j in range(p.starts[p.order[i]], p.starts[p.order[i] + 1]):
                    label = p.entries[j].label
                    p.holders[p.labels[label].first + used[label]] = p.order[i]
                    used[label] += 1
        return 0

    def refine(self):
        """Exchange items while that lowers the squared misses, each over its label's total."""
        cdef Placement* p = &self.placement
        cdef Py_ssize_t label, part, n_cells = (p.n_labels + 1) * p.n_parts, n_idle = 0
        cdef int64_t limit = SPARE_STEPS + max(2, p.n_parts // 4) * (p.n_entries + n_cells)
        cdef double due
        self.list_holders()
        p.lows = <double*>self.zeros(n_cells, sizeof(double))
        p.highs = <double*>self.zeros(n_cells, sizeof(double))
        p.labels[p.n_labels].weight *= p.n_labels  # Rows count as all labels together.
        for label in range(p.n_labels + 1):
            for part in range(p.n_parts):
                due = p.shares[part] * p.labels[label].total
                p.lows[label * p.n_parts + part] = floor(due + 1e-6)
                p.highs[label * p.n_parts + part] = ceil(due - 1e-6)
        p.steps = 0
        with nogil:
            while n_idle < PATIENCE and p.steps < limit:
                n_idle += 1
                for label in range(p.n_labels + 1):
                    while p.steps < limit and exchange(p, label):
                        n_idle = 0

    def cover(self, cnp.ndarray lots not None):
        """Give each part every label that has an item for each. `lots` is a random item order."""
        cdef Placement* p = &self.placement
        cdef Py_ssize_t i, part, label, item, first, start, n
        cdef const uint32_t* listed = <const uint32_t*>readable(lots, UINT32, p.n_items)
        cdef uint32_t* moved = <uint32_t*>self.zeros(4 * p.n_items, sizeof(uint32_t))
        cdef int64_t limit = SPARE_STEPS + 64 * (p.n_entries + p.n_items) // p.n_parts
        if lots.max() >= p.n_items:
            raise IndexError("the kernel needs an order of the items")
        self.list_holders()
        with nogil:
            for part in range(p.n_parts):
                p.steps = 0
                first = <Py_ssize_t>(uniform(p) * p.n_labels)  # In case not all fit.
                for label in range(first, first + p.n_labels):
                    label %= p.n_labels
                    n = p.labels[label].n_items
                    if n < p.n_parts or p.held[label * p.n_parts + part]:
                        continue
                    start = <Py_ssize_t>(uniform(p) * n)
                    for i in range(n):
                        item = p.holders[p.labels[label].first + (start + i) % n]
                        if p.steps > limit or (
                            sole_label(p, item) < 0 and bring(p, item, part, listed, moved)
                        ):
                            break
