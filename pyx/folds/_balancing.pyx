"""Shares out labelled items, so that each part gets its share of the rows and of each label.

An item is a row or a group. It has a size in rows, and a count for each label that it carries. The
work has three steps, of which only the first is always taken.

`draw` places each item at random, with odds in proportion to the room that each part has left. That
alone would give every item exactly a part's share as its chance. The odds are then tilted towards
the parts that lag behind in the item's labels. A lag is zero on average, so the tilt evens out the
labels without favouring an item. It grows as a label's items run out, and by the last one it is
strong enough to close the lag. Parts of equal shares need no draw, since the caller's shuffle of
them is fair already, and so the likeliest takes the item.

`refine` then exchanges pairs of items for as long as that brings the labels nearer their shares.
`cover` brings a label to a part that has none of it, where the sizes allow. Both stop after a fixed
multiple of the work of reading the items. Any change here moves every seed's folds.
"""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, ceil, fabs, floor
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from arrays cimport FLOAT64, INT32, UINT32, prefetch, readable
from ids cimport run_lengths
from mixing cimport advanced, mix

import numpy as np

cnp.import_array()

cdef enum:
    AHEAD = 8  # How many items early their labels are fetched.
    ITEMS_PER_BATCH = 4096  # Ctrl-C is noticed between two batches.
    LANES = 6  # The parts whose odds are summed at once, in registers. Arrays are padded for it.
    CANDIDATES = 48  # The items that are weighed for each side of an exchange.
    PATIENCE = 100  # The sweeps without a gain after which `refine` stops.
    SPARE_STEPS = 1000000  # A few milliseconds, which let a small problem be searched well.

cdef struct Entry:
    int32_t label
    uint32_t count

cdef struct Label:
    double total  # Its count over all items,
    double placed  # over those placed so far,
    double rate  # and per row.
    double unplaced_squares  # The sum of `surplus` squared over size, for the items to come.
    double gain  # How much its lag tilts the odds of the current item.
    double weight  # What a squared miss of its share costs.
    int64_t first, n_items  # Where its items stand in `holders`.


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

    cdef Py_ssize_t n_items, n_labels, n_parts, n_entries
    cdef uint64_t state
    cdef readonly bint are_unequal
    # Rows of extra room that the parts share. Without them, the smallest items would always fill
    # the last gaps, which are as large in a small part as in any other.
    cdef double slack
    cdef int64_t steps  # The entries and items looked at, which bound the searches.
    cdef list arrays  # Keeps alive what the pointers below lead to.
    cdef const int64_t* sizes
    cdef const double* shares
    cdef const double* targets
    cdef int64_t* starts
    cdef Entry* entries
    cdef Label* labels  # One more than `n_labels`. Every row carries the last, which counts rows.
    cdef double* held  # Labels by parts.
    cdef double* rows  # The last row of `held`.
    cdef double* lows  # Labels by parts: each share, rounded down and up.
    cdef double* highs
    cdef const uint32_t* order
    cdef uint32_t* holders  # Each label's items, the last to be drawn first.
    cdef int32_t* part_of
    cdef readonly cnp.ndarray parts, counts

    def __cinit__(
        self, sizes, lengths, labels, counts, Py_ssize_t n_labels, shares, targets, uint64_t seed
    ):
        cdef Py_ssize_t item, i, n = len(labels)
        cdef Label* label
        self.arrays, self.state = [sizes, shares, targets], seed
        self.n_items, self.n_labels, self.n_parts = len(sizes), n_labels, len(shares)
        self.n_entries = n
        if n_labels < 0 or not 0 < self.n_parts <= self.n_items == len(lengths) <= UINT32_MAX:
            raise ValueError("the kernel needs a part, and an item for each part")
        self.are_unequal = shares.min() != shares.max()
        if self.are_unequal:
            self.slack = min(sizes.sum() / self.n_items - sizes.min(), sizes.sum() / 100)
        self.sizes = run_lengths(sizes, sizes.sum())
        self.shares = <const double*>readable(shares, FLOAT64, self.n_parts)
        self.targets = <const double*>readable(targets, FLOAT64, self.n_parts)
        cdef const int64_t* length = run_lengths(lengths, n)
        cdef const int32_t* given = <const int32_t*>readable(labels, INT32, n)
        cdef const uint32_t* count = <const uint32_t*>readable(counts, UINT32, n)
        self.starts = <int64_t*>self.zeros(self.n_items + 1, sizeof(int64_t))
        self.entries = <Entry*>self.zeros(n + 1, sizeof(Entry))
        self.labels = <Label*>self.zeros(n_labels + 1, sizeof(Label))
        self.parts = np.zeros(self.n_items, np.int32)
        self.counts = np.zeros((n_labels + 1 + LANES, self.n_parts))[:n_labels]
        self.part_of = <int32_t*>cnp.PyArray_DATA(self.parts)
        self.held = <double*>cnp.PyArray_DATA(self.counts)
        self.rows = self.held + n_labels * self.n_parts
        for item in range(self.n_items):
            self.starts[item + 1] = self.starts[item] + length[item]
            self.labels[n_labels].total += self.sizes[item]
        for i in range(n):
            if not 0 <= given[i] < n_labels:
                raise IndexError("the kernel needs labels that exist")
            self.entries[i] = Entry(given[i], count[i])
            self.labels[given[i]].total += count[i]
            self.labels[given[i]].n_items += 1
        for i in range(n_labels + 1):
            label = self.labels + i
            label.rate = label.total / self.labels[n_labels].total
            label.weight = 1 / max(label.total, 1.0)
            label.first = (label - 1).first + (label - 1).n_items if i else 0

    cdef void* zeros(self, Py_ssize_t n, Py_ssize_t itemsize) except NULL:
        self.arrays.append(np.zeros((n * itemsize + 7) // 8, np.int64))
        return cnp.PyArray_DATA(self.arrays[len(self.arrays) - 1])

    cdef inline double uniform(self) noexcept nogil:
        self.state = advanced(self.state, 1)
        return <int64_t>(mix(self.state) >> 11) * (1.0 / 9007199254740992.0)

    cdef inline double surplus(self, Py_ssize_t item, Entry entry) noexcept nogil:
        """How much more of a label the item has than an average one of its size."""
        return entry.count - self.labels[entry.label].rate * self.sizes[item]

    cdef inline void add(self, Py_ssize_t item, Py_ssize_t part, double sign) noexcept nogil:
        cdef int64_t i
        for i in range(self.starts[item], self.starts[item + 1]):
            self.held[self.entries[i].label * self.n_parts + part] += sign * self.entries[i].count
        self.rows[part] += sign * self.sizes[item]

    cdef inline void move(self, Py_ssize_t item, Py_ssize_t part) noexcept nogil:
        self.add(item, self.part_of[item], -1)
        self.add(item, part, 1)
        self.part_of[item] = <int32_t>part

    def ranks(self):
        """A uint16 for each item, which is lower the more of the rows or of a label it holds.

        Such items are best drawn first, while others can still make up for them. A random factor
        lets similar items change places, or the smallest would always be left to fill the gaps.
        """
        cdef cnp.ndarray result = np.empty(self.n_items, np.uint16)
        cdef uint16_t* out = <uint16_t*>cnp.PyArray_DATA(result)
        cdef Py_ssize_t item, i
        cdef double total
        cdef uint64_t bits
        cdef Entry entry
        with nogil:
            for item in range(self.n_items):
                total = square(self.sizes[item] * self.labels[self.n_labels].weight)
                for i in range(self.starts[item], self.starts[item + 1]):
                    entry = self.entries[i]
                    total += square(entry.count * self.labels[entry.label].weight)
                total *= 1 + (15 if self.are_unequal else 1) * self.uniform()
                memcpy(&bits, &total, 8)
                out[item] = <uint16_t>~(bits >> 47)  # The exponent, and five bits after it.
        return result

    def draw(self, cnp.ndarray order not None):
        """Place the items in this order. No part is left empty."""
        cdef Py_ssize_t i, j, item, part, n_empty = self.n_parts
        cdef double* odds = <double*>self.zeros(self.n_parts + LANES, sizeof(double))
        cdef double* rows_left = <double*>self.zeros(65, sizeof(double))  # By bit length of size.
        cdef double filler
        order = order.copy()
        self.arrays.append(order)
        self.order = <const uint32_t*>readable(order, UINT32, self.n_items)
        if order.max() >= self.n_items or not np.bincount(order, minlength=self.n_items).all():
            self.order = NULL
            raise IndexError("the kernel needs an order of the items")
        with nogil:
            for item in range(self.n_items):
                rows_left[bit_length(self.sizes[item])] += self.sizes[item]
                for j in range(self.starts[item], self.starts[item + 1]):
                    self.labels[self.entries[j].label].unplaced_squares += square(
                        self.surplus(item, self.entries[j])
                    ) / self.sizes[item]
            for i in range(self.n_items):
                if not i % ITEMS_PER_BATCH:
                    with gil:
                        PyErr_CheckSignals()
                if i + 2 * AHEAD < self.n_items:
                    prefetch(self.sizes + self.order[i + 2 * AHEAD])
                    prefetch(self.starts + self.order[i + 2 * AHEAD])
                    prefetch(self.entries + self.starts[self.order[i + AHEAD]])
                item, filler = self.order[i], 0
                rows_left[bit_length(self.sizes[item])] -= self.sizes[item]
                for j in range(bit_length(self.sizes[item]) - 1):
                    filler += rows_left[j]
                self.find_odds(item, odds)
                part = self.choose(self.sizes[item], filler, n_empty >= self.n_items - i, odds)
                n_empty -= self.rows[part] == 0
                self.add(item, part, 1)
                self.part_of[item] = <int32_t>part

    cdef inline double room(self, Py_ssize_t part) noexcept nogil:
        return self.targets[part] + self.slack * self.shares[part] - self.rows[part]

    cdef void find_odds(self, Py_ssize_t item, double* odds) noexcept nogil:
        """Write the item's chance of each part, which can be negative, and count it as placed."""
        cdef Label* label
        cdef Label* every = self.labels + self.n_labels
        cdef Py_ssize_t i, part, first = 0, n_parts = self.n_parts
        cdef const double* held
        cdef double sums[LANES]
        cdef double surplus, gain, due = 0, by_size = 0, leverage = 0
        cdef double per_row_left = 1 / (every.total + self.slack - every.placed)
        cdef double per_row = 1.0 / self.sizes[item]
        for i in range(self.starts[item], self.starts[item + 1]):
            # This is the item's part in a least-squares fit of the label's lag by the items left.
            label = self.labels + self.entries[i].label
            surplus = self.surplus(item, self.entries[i])
            gain = (1 - label.rate) * surplus * per_row / max(label.unplaced_squares, 1e-6)
            label.gain = gain
            due += gain * label.placed
            by_size += gain * label.rate  # A part that lags in rows is expected to lag in labels.
            leverage += gain * surplus
            label.placed += self.entries[i].count
            label.unplaced_squares -= square(surplus) * per_row
        while first < n_parts:
            for part in range(LANES):
                sums[part] = 0
            for i in range(self.starts[item], self.starts[item + 1]):
                held = self.held + self.entries[i].label * n_parts + first
                gain = self.labels[self.entries[i].label].gain
                for part in range(LANES):
                    sums[part] -= gain * held[part]
            memcpy(odds + first, sums, sizeof(sums))
            first += LANES
        # Having more rows must never make a part likelier, or its lead would feed itself.
        by_size = min(max(by_size, -per_row_left), per_row_left)
        due -= by_size * every.placed
        gain = 1 / max(leverage, 1.0)  # One item cannot close the lags of many labels at once.
        for part in range(n_parts):
            odds[part] = gain * (odds[part] + due * self.shares[part] + by_size * self.rows[part])
        # Negative odds are cut off, so a wild tilt would favour small parts. Several labels that
        # lag together can give one, and are held to twice the untilted odds.
        gain = 1
        if self.are_unequal and self.starts[item + 1] - self.starts[item] > 1:
            for part in range(n_parts):
                if self.room(part) > 0 and odds[part]:
                    gain = min(gain, 2 * self.room(part) * per_row_left / fabs(odds[part]))
        for part in range(n_parts):
            odds[part] = gain * odds[part] + self.room(part) * per_row_left
        every.placed += self.sizes[item]

    cdef Py_ssize_t choose(
        self, double size, double filler, bint must_be_empty, double* odds
    ) noexcept nogil:
        """Draw among the parts that the item fits or, if there is none, take the roomiest.

        It may overfill a part by less than the gap that the `filler`, the rows of much smaller
        items, would leave there.
        """
        cdef Py_ssize_t part, best = 0
        cdef double room, merit, highest = -INFINITY, total = 0
        cdef bint fits
        for part in range(self.n_parts):
            room = self.room(part)
            fits = size - room < max(room - filler, 0.5)
            merit = odds[part] if fits else room - 1e12
            if must_be_empty and self.rows[part]:
                fits, merit = False, -INFINITY
            best, highest = part if merit > highest else best, max(merit, highest)
            total += max(odds[part], 0.0) if fits else 0
            odds[part] = total
        if not (total > 0 and self.are_unequal):
            return best
        total, best = total * self.uniform(), 0
        for part in range(self.n_parts - 1):
            best += odds[part] <= total
        return best

    cdef int list_holders(self) except -1:
        cdef Py_ssize_t i, j, label
        cdef int64_t* used
        if not self.order:
            raise ValueError("the kernel needs the items to be drawn first")
        if not self.holders:
            used = <int64_t*>self.zeros(self.n_labels + 1, sizeof(int64_t))
            self.holders = <uint32_t*>self.zeros(self.n_entries + 1, sizeof(uint32_t))
            for i in reversed(range(self.n_items)):
                for j in range(self.starts[self.order[i]], self.starts[self.order[i] + 1]):
                    label = self.entries[j].label
                    self.holders[self.labels[label].first + used[label]] = self.order[i]
                    used[label] += 1
        return 0

    cdef inline double miss(self, Py_ssize_t cell, double change) noexcept nogil:
        """How far a changed count would lie from the two whole numbers around its share."""
        cdef double count = self.held[cell] + change
        return max(self.lows[cell] - count, count - self.highs[cell], 0.0)

    cdef inline double shift_cost(
        self, Py_ssize_t label, double count, Py_ssize_t source, Py_ssize_t target
    ) noexcept nogil:
        source, target = label * self.n_parts + source, label * self.n_parts + target
        return self.labels[label].weight * (
            square(self.miss(source, -count)) - square(self.miss(source, 0))
            + square(self.miss(target, count)) - square(self.miss(target, 0))
        )

    cdef Py_ssize_t cheapest(
        self, Py_ssize_t label, Py_ssize_t source, Py_ssize_t target, double returned,
        double enough, double* cost,
    ) noexcept nogil:
        """Among some items with `label` in `source`, the best to move to `target`, or -1.

        Its change to the rows counts only against the `returned` rows that go the other way.
        The search ends at the first whose `cost` is below `enough`. If any will do, it starts from
        the other end, with the items that were drawn first.
        """
        cdef bint is_any = label == self.n_labels
        cdef Py_ssize_t i, item, best = -1
        cdef Py_ssize_t _, n = self.n_items if is_any else self.labels[label].n_items
        cdef double own
        cost[0] = INFINITY
        for _ in range(min(2 * n, CANDIDATES * self.n_parts)):
            # The items that were drawn last make the finest changes, so they come up most often.
            own = self.uniform()
            i = <Py_ssize_t>(n * own * own * own)
            i = n - 1 - i if enough == INFINITY else i
            item = self.order[n - 1 - i] if is_any else self.holders[self.labels[label].first + i]
            self.steps += 1
            if self.part_of[item] != source:
                continue
            own = 0
            if returned:
                own = self.shift_cost(self.n_labels, self.sizes[item] - returned, source, target)
            for i in range(self.starts[item], self.starts[item + 1]):
                own += self.shift_cost(self.entries[i].label, self.entries[i].count, source, target)
            self.steps += self.starts[item + 1] - self.starts[item]
            if own < cost[0]:
                best, cost[0] = item, own
                if own < enough:
                    break
        return best

    cdef bint exchange(self, Py_ssize_t label) noexcept nogil:
        """Try to move some of `label` from a part with too much to one with too little."""
        cdef Py_ssize_t i, part, other, first, second, third, over = 0, under = 0
        cdef Py_ssize_t wanted = self.n_labels, cells = label * self.n_parts
        cdef double lead, there, back, rival, enough
        cdef double most = -INFINITY, least = INFINITY, worst = 0
        for part in range(self.n_parts):
            worst = max(worst, self.miss(cells + part, 0))
            lead = self.held[cells + part] - self.shares[part] * self.labels[label].total
            lead += 0.99 * self.uniform()  # Parts that are about as far off take turns.
            over, most = part if lead > most else over, max(lead, most)
            under, least = part if lead < least else under, min(lead, least)
        self.steps += self.n_parts
        if worst and self.uniform() < 0.25:  # A miss may have to pass through a third part.
            part = <Py_ssize_t>(self.uniform() * self.n_parts)
            over, under = (over, part) if self.uniform() < 0.5 else (part, under)
        if not worst or over == under:
            return False
        enough = 0.9 * self.shift_cost(label, 1, over, under)  # It would upset little else.
        if self.uniform() < 0.3:  # The way out may be to trade two items that share a rare label.
            enough = INFINITY
        first = self.cheapest(label, over, under, 0, enough, &there)
        if first < 0:
            return False
        self.move(first, under)
        # The rows are judged for the two moves together, from where they stood before either.
        self.rows[over] += self.sizes[first]
        self.rows[under] -= self.sizes[first]
        enough = -there - 1e-15
        second = self.cheapest(self.n_labels, under, over, self.sizes[first], enough, &back)
        least = 0
        for i in range(self.starts[first], self.starts[first + 1]):
            other = self.entries[i].label
            rival = self.shift_cost(other, 1, under, over)
            wanted, least = other if rival < least else wanted, min(rival, least)
        # Look also among the items that would mend what the move upset most.
        if wanted != self.n_labels and back >= enough:
            third = self.cheapest(wanted, under, over, self.sizes[first], enough, &rival)
            second, back = third if rival < back else second, min(rival, back)
        self.rows[over] -= self.sizes[first]
        self.rows[under] += self.sizes[first]
        if there + back <= 1e-15 and second != first:
            self.move(second, over)
            return there + back < -1e-15
        self.move(first, over)
        return False

    def refine(self):
        """Exchange items while that lowers the squared misses, each over its label's total."""
        cdef Py_ssize_t label, part, n_cells = (self.n_labels + 1) * self.n_parts, n_idle = 0
        cdef int64_t limit = SPARE_STEPS + 2 * (self.n_entries + n_cells)
        cdef double due
        self.list_holders()
        self.lows = <double*>self.zeros(n_cells, sizeof(double))
        self.highs = <double*>self.zeros(n_cells, sizeof(double))
        self.labels[self.n_labels].weight *= self.n_labels  # Rows count as all labels together.
        for label in range(self.n_labels + 1):
            for part in range(self.n_parts):
                due = self.shares[part] * self.labels[label].total
                self.lows[label * self.n_parts + part] = floor(due + 1e-6)
                self.highs[label * self.n_parts + part] = ceil(due - 1e-6)
        self.steps = 0
        with nogil:
            while n_idle < PATIENCE and self.steps < limit:
                n_idle += 1
                for label in range(self.n_labels + 1):
                    while self.steps < limit and self.exchange(label):
                        n_idle = 0

    cdef bint is_spare(self, Py_ssize_t item) noexcept nogil:
        """Whether its part would keep each of its labels that has an item for every part."""
        cdef int64_t i
        cdef Entry entry
        for i in range(self.starts[item], self.starts[item + 1]):
            entry = self.entries[i]
            self.steps += 1
            if self.labels[entry.label].n_items >= self.n_parts:
                if self.held[entry.label * self.n_parts + self.part_of[item]] <= entry.count:
                    return False
        return True

    cdef bint bring(
        self, Py_ssize_t item, Py_ssize_t part, const uint32_t* lots, uint32_t* sent
    ) noexcept nogil:
        """Move `item` to `part`, and spare items back, unless that leaves either size worse.

        A part may miss its size by as much as the item, if that is within a sixth of the part.
        """
        cdef Py_ssize_t i, other, source = self.part_of[item], n_sent = 0
        cdef Py_ssize_t start = <Py_ssize_t>(self.uniform() * self.n_items)
        cdef double size = self.sizes[item], excess = self.rows[part] - self.targets[part]
        cdef double allowed = max(fabs(excess), min(size, self.targets[part] / 6)) + 1e-6
        cdef double allowed_there = max(
            fabs(self.rows[source] - self.targets[source]), min(2 * size, self.targets[source] / 6)
        )
        self.move(item, part)
        excess += self.sizes[item]
        for i in range(self.n_items):
            if excess <= (min(size / 2, allowed) if i < 4 * CANDIDATES else allowed):
                break
            other = lots[start + i if start + i < self.n_items else start + i - self.n_items]
            self.steps += 1
            if self.part_of[other] == part and self.sizes[other] <= excess + allowed:
                if self.is_spare(other):
                    self.move(other, source)
                    excess -= self.sizes[other]
                    sent[n_sent] = <uint32_t>other
                    n_sent += 1
        if excess <= allowed:
            if fabs(self.rows[source] - self.targets[source]) <= allowed_there + 1e-6:
                return True
        for i in range(n_sent):
            self.move(sent[i], part)
        self.move(item, source)
        return False

    def cover(self, cnp.ndarray lots not None):
        """Give each part every label that has an item for each. `lots` is a random item order."""
        cdef Py_ssize_t i, part, label, item, first, start, n
        cdef const uint32_t* listed = <const uint32_t*>readable(lots, UINT32, self.n_items)
        cdef uint32_t* sent = <uint32_t*>self.zeros(self.n_items, sizeof(uint32_t))
        cdef int64_t limit = SPARE_STEPS + 64 * (self.n_entries + self.n_items) // self.n_parts
        if lots.max() >= self.n_items:
            raise IndexError("the kernel needs an order of the items")
        self.list_holders()
        with nogil:
            for part in range(self.n_parts):
                self.steps = 0
                first = <Py_ssize_t>(self.uniform() * self.n_labels)  # In case not all fit.
                for label in range(first, first + self.n_labels):
                    label %= self.n_labels
                    n = self.labels[label].n_items
                    if n < self.n_parts or self.held[label * self.n_parts + part]:
                        continue
                    start = <Py_ssize_t>(self.uniform() * n)
                    for i in range(n):
                        item = self.holders[self.labels[label].first + (start + i) % n]
                        if self.steps > limit or (
                            self.is_spare(item) and self.bring(item, part, listed, sent)
                        ):
                            break


cdef inline double square(double value) noexcept nogil:
    return value * value


cdef inline int bit_length(uint64_t value) noexcept nogil:
    cdef int n_bits = 0
    while value:
        value, n_bits = value >> 1, n_bits + 1
    return n_bits
