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


cdef inline bint is_spare(Placement* p, Py_ssize_t item) noexcept nogil:
    """Whether its part would keep each of its labels that has an item for every part."""
    cdef int64_t i
    cdef Entry entry
    for i in range(p.starts[item], p.starts[item + 1]):
        entry = p.entries[i]
        p.steps += 1
        if p.labels[entry.label].n_items >= p.n_parts:
            if p.held[entry.label * p.n_parts + p.part_of[item]] <= entry.count:
                return False
    return True


cdef inline bint bring(
    Placement* p, Py_ssize_t item, Py_ssize_t part, const uint32_t* lots, uint32_t* sent
) noexcept nogil:
    """Move `item` to `part`, and spare items back, unless that leaves either size worse.

    A part may miss its size by as much as the item, if that is within a sixth of the part.
    """
    cdef Py_ssize_t i, other, source = p.part_of[item], n_sent = 0
    cdef Py_ssize_t start = <Py_ssize_t>(uniform(p) * p.n_items)
    cdef double size = p.sizes[item], excess = p.rows[part] - p.targets[part]
    cdef double allowed = max(fabs(excess), min(size, p.targets[part] / 6)) + 1e-6
    cdef double allowed_there = max(
        fabs(p.rows[source] - p.targets[source]), min(2 * size, p.targets[source] / 6)
    )
    move(p, item, part)
    excess += p.sizes[item]
    for i in range(p.n_items):
        if excess <= (min(size / 2, allowed) if i < 4 * CANDIDATES else allowed):
            break
        other = lots[start + i if start + i < p.n_items else start + i - p.n_items]
        p.steps += 1
        if p.part_of[other] == part and p.sizes[other] <= excess + allowed:
            if is_spare(p, other):
                move(p, other, source)
                excess -= p.sizes[other]
                sent[n_sent] = <uint32_t>other
                n_sent += 1
    if excess <= allowed:
        if fabs(p.rows[source] - p.targets[source]) <= allowed_there + 1e-6:
            return True
    for i in range(n_sent):
        move(p, sent[i], part)
    move(p, item, source)
    return False
