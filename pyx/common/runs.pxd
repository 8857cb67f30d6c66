# Counts rows that come in runs, as the pixels of a mask and sorted labels do, a run at a time.
#
# Adding such rows one by one is slower than adding random ones, because each increment has to wait
# for the one before it. Finding the ends of the runs is a comparison that vectorises.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from codes cimport BLOCK

# A block is taken to come in runs if its first rows change so seldom. Finding and adding a run
# costs as much as adding about ten rows.
cdef enum:
    PROBED_ROWS = 64
    PROBED_CHANGES = 6

ctypedef fused code:
    uint8_t
    uint32_t


cdef inline bint comes_in_runs(const code* left, const code* right, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    cdef code n_changes = 0
    if n <= PROBED_ROWS or left[0] != left[1]:  # Most blocks of shuffled rows stop here.
        return False
    for i in range(PROBED_ROWS):
        n_changes += (left[i] != left[i + 1]) | (right[i] != right[i + 1])
    return n_changes <= PROBED_CHANGES


cdef inline bint add_runs(
    const code* rows, const code* columns, Py_ssize_t n, uint32_t width, uint32_t limit,
    int64_t* counts,
) noexcept nogil:
    """Add the length of each run of equal pairs to the cell `row * width + column`.

    False if a row or column reaches `limit`.

    Branching at the end of each run would mispredict. So each list below is built by writing every
    candidate to its next free place, and moving on from that place only if the candidate belongs.
    """
    cdef uint8_t is_last[BLOCK + 8]
    cdef uint16_t octets[BLOCK]  # The groups of eight rows in which some run ends.
    cdef uint16_t lasts[BLOCK + 8]
    cdef uint64_t word
    cdef uint32_t row, column
    cdef Py_ssize_t i, j, first, last, n_octets = 0, n_runs = 0, previous = -1
    for i in range(n - 1):
        is_last[i] = (rows[i] != rows[i + 1]) | (columns[i] != columns[i + 1])
    is_last[n - 1] = 1
    memset(is_last + n, 0, 8)
    for i in range((n + 7) // 8):
        memcpy(&word, is_last + 8 * i, 8)
        octets[n_octets] = <uint16_t>(8 * i)
        n_octets += word != 0
    for i in range(n_octets):
        first = octets[i]
        for j in range(8):
            lasts[n_runs] = <uint16_t>(first + j)
            n_runs += is_last[first + j]
    for i in range(n_runs):
        last = lasts[i]
        row, column = rows[last], columns[last]
        if max(row, column) >= limit:
            return False
        counts[row * width + column] += last - previous
        previous = last
    return True
