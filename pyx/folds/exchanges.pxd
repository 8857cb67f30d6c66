# Improves a placement by moving a few items. `exchange` is one step of a local search: it takes an
# item from a part with too much of a label, and looks for the best one to send back. A count costs
# nothing while it is one of the two whole numbers around its share, or else a row with a unique
# label would always be driven into the largest part. `bring` gives a part a label that it lacks.

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t, uint32_t

from placement cimport Entry, Placement, move, square, uniform

cdef enum:
    CANDIDATES = 48  # The items that are weighed for each side of an exchange. It fixes the folds.


cdef inline double miss(Placement* p, Py_ssize_t cell, double change) noexcept nogil:
    """How far a changed count would lie from the two whole numbers around its share."""
    cdef double count = p.held[cell] + change
    return max(p.lows[cell] - count, count - p.highs[cell], 0.0)


cdef inline double shift_cost(
    Placement* p, Py_ssize_t label, double count, Py_ssize_t source, Py_ssize_t target
) noexcept nogil:
    source, target = label * p.n_parts + source, label * p.n_parts + target
    return p.labels[label].weight * (
        square(miss(p, source, -count)) - square(miss(p, source, 0))
        + square(miss(p, target, count)) - square(miss(p, target, 0))
    )


cdef inline Py_ssize_t cheapest(
    Placement* p, Py_ssize_t label, Py_ssize_t source, Py_ssize_t target, double returned,
    double enough, double* cost,
) noexcept nogil:
    """Among some items with `label` in `source`, the best to move to `target`, or -1.

    Its change to the rows counts only against the `returned` rows that go the other way.
    The search ends at the first whose `cost` is below `enough`. If any will do, it starts from
    the other end, with the items that were drawn first.
    """
    cdef bint is_any = label == p.n_labels
    cdef Py_ssize_t i, item, best = -1
    cdef Py_ssize_t _, n = p.n_items if is_any else p.labels[label].n_items
    cdef double own
    cost[0] = INFINITY
    for _ in range(min(2 * n, CANDIDATES * p.n_parts)):
        # The items that were drawn last make the finest changes, so they come up most often.
        own = uniform(p)
        own *= own * own
        i = n - 1 - <Py_ssize_t>(n * own * own) if enough == INFINITY else <Py_ssize_t>(n * own)
        item = p.order[n - 1 - i] if is_any else p.holders[p.labels[label].first + i]
        p.steps += 1
        if p.part_of[item] != source:
            continue
        own = 0
        if returned:
            own = shift_cost(p, p.n_labels, p.sizes[item] - returned, source, target)
        for i in range(p.starts[item], p.starts[item + 1]):
            own += shift_cost(p, p.entries[i].label, p.entries[i].count, source, target)
        p.steps += p.starts[item + 1] - p.starts[item]
        if own < cost[0]:
            best, cost[0] = item, own
            if own < enough:
                break
    return best


cdef inline bint exchange(Placement* p, Py_ssize_t label) noexcept nogil:
    """Try to move some of `label` from a part with too much to one with too little."""
    cdef Py_ssize_t i, part, other, first, second, third, over = 0, under = 0
    cdef Py_ssize_t wanted = p.n_labels, cells = label * p.n_parts
    cdef double lead, there, back, rival, enough
    cdef double most = -INFINITY, least = INFINITY, worst = 0
    for part in range(p.n_parts):
        worst = max(worst, miss(p, cells + part, 0))
        lead = p.held[cells + part] - p.shares[part] * p.labels[label].total
        lead += 0.99 * uniform(p)  # Parts that are about as far off take turns.
        over, most = part if lead > most else over, max(lead, most)
        under, least = part if lead < least else under, min(lead, least)
    p.steps += p.n_parts
    if worst and uniform(p) < 0.25:  # A miss may have to pass through a third part.
        part = <Py_ssize_t>(uniform(p) * p.n_parts)
        over, under = (over, part) if uniform(p) < 0.5 else (part, under)
    if not worst or over == under:
        return False
    enough = 0.9 * shift_cost(p, label, 1, over, under)  # It would upset little else.
    if uniform(p) < 0.3:  # The way out may be to trade two items that share a rare label.
        enough = INFINITY
    first = cheapest(p, label, over, under, 0, enough, &there)
    if first < 0:
        return False
    move(p, first, under)
    # The rows are judged for the two moves together, from where they stood before either.
    p.rows[over] += p.sizes[first]
    p.rows[under] -= p.sizes[first]
    enough = -there - 1e-15
    second = cheapest(p, p.n_labels, under, over, p.sizes[first], enough, &back)
    least = 0
    for i in range(p.starts[first], p.starts[first + 1]):
        other = p.entries[i].label
        rival = shift_cost(p, other, 1, under, over)
        wanted, least = other if rival < least else wanted, min(rival, least)
    # Look also among the items that would mend what the move upset most.
    if wanted != p.n_labels and back >= enough:
        third = cheapest(p, wanted, under, over, p.sizes[first], enough, &rival)
        second, back = third if rival < back else second, min(rival, back)
    p.rows[over] -= p.sizes[first]
    p.rows[under] += p.sizes[first]
    if there + back <= 1e-15 and second != first:
        move(p, second, over)
        return there + back < -1e-15
    move(p, first, over)
    return False


cdef inline Py_ssize_t sole_label(Placement* p, Py_ssize_t item) noexcept nogil:
    """A label that its part would lose with the item, though all parts could have it, or -1."""
    cdef int64_t i
    cdef Entry entry
    for i in range(p.starts[item], p.starts[item + 1]):
        entry = p.entries[i]
        p.steps += 1
        if p.labels[entry.label].n_items >= p.n_parts:
            if p.held[entry.label * p.n_parts + p.part_of[item]] <= entry.count:
                return entry.label
    return -1


cdef inline Py_ssize_t stand_in(
    Placement* p, Py_ssize_t item, Py_ssize_t label, Py_ssize_t source, double most_saved
) noexcept nogil:
    """The smallest item with `label` that `source` can spare in place of this one, or -1."""
    cdef Py_ssize_t i, other, best = item
    for i in range(min(p.labels[label].n_items, <int64_t>CANDIDATES)):
        other = p.holders[p.labels[label].first + i]
        p.steps += 1
        if p.part_of[other] == source and p.sizes[item] - most_saved <= p.sizes[other]:
            if p.sizes[other] < p.sizes[best] and sole_label(p, other) < 0:
                best = other
    return -1 if best == item else best


cdef inline bint bring(
    Placement* p, Py_ssize_t item, Py_ssize_t part, const uint32_t* lots, uint32_t* moved
) noexcept nogil:
    """Move `item` to `part` and make room for it, or else change nothing and return False.

    Items that the part can spare go back first. Then those that it needs give way to smaller ones
    with the same label. No step frees much more room than is wanted, so a large item stays where
    it was drawn. A part may miss its size by as much as `item`, within a sixth of the part.
    `moved` has room for four times the items.
    """
    cdef Py_ssize_t i, other, label, smaller, source = p.part_of[item], n_moved = 0
    cdef Py_ssize_t start = <Py_ssize_t>(uniform(p) * p.n_items)
    cdef double size = p.sizes[item], excess = p.rows[part] - p.targets[part]
    cdef double allowed = max(fabs(excess), min(size, p.targets[part] / 6)) + 1e-6
    cdef double allowed_there = max(
        fabs(p.rows[source] - p.targets[source]), min(2 * size, p.targets[source] / 6)
    )
    move(p, item, part)
    for i in range(2 * p.n_items):
        excess = p.rows[part] - p.targets[part]
        if excess <= (min(size / 2, allowed) if i < min(p.n_items, 4 * CANDIDATES) else allowed):
            break
        other = lots[(start + i) % p.n_items]
        p.steps += 1
        if p.part_of[other] != part or other == item:
            continue
        label = sole_label(p, other)
        if label < 0 and p.sizes[other] <= excess + allowed:
            move(p, other, source)
            moved[n_moved] = <uint32_t>other
            n_moved += 1
        elif label >= 0 and i >= p.n_items:
            smaller = stand_in(p, other, label, source, excess + allowed)
            if smaller < 0:
                continue
            move(p, smaller, part)
            if sole_label(p, other) >= 0:  # It was needed for a second label.
                move(p, smaller, source)
                continue
            move(p, other, source)
            moved[n_moved], moved[n_moved + 1] = <uint32_t>smaller, <uint32_t>other
            n_moved += 2
    if p.rows[part] - p.targets[part] <= allowed:
        if fabs(p.rows[source] - p.targets[source]) <= allowed_there + 1e-6:
            return True
    for i in reversed(range(n_moved)):
        move(p, moved[i], source if p.part_of[moved[i]] == part else part)
    move(p, item, source)
    return False
