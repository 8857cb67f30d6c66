"""Places whole groups in folds, one at a time, each where it leaves the folds most even.

All three rules are greedy, and their callers put the groups that are hardest to place first.
Without classes, a group goes to the lightest fold, which a heap finds in logarithmic time. With
classes, every fold is weighed: `ByShares` by the squared shares of the group's own classes, and
`ByDeviation` exactly as scikit-learn's StratifiedGroupKFold does. Any change here moves the folds.
"""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint64_t

from arrays cimport INT32, INT64, prefetch, readable
from ids cimport check_fold_count, run_lengths

import numpy as np

cnp.import_array()

cdef enum:
    STEPS_PER_BATCH = 10000000  # Ctrl-C is noticed between two batches.
    AHEAD = 8  # How many groups early their labels are fetched.


def fill_lightest(cnp.ndarray sizes not None, int32_t n_folds):
    """The fold of each group, when each in turn goes to the first of the lightest folds."""
    cdef Py_ssize_t group, place, child, n_groups = cnp.PyArray_SIZE(sizes)
    cdef const int64_t* size = run_lengths(sizes, min(sizes.sum(), UINT32_MAX))
    check_fold_count(n_folds, INT32)
    # A fold is its rows times 2**32 plus its number, so that one comparison also breaks ties.
    cdef cnp.ndarray nodes = np.arange(n_folds, dtype=np.uint64)
    cdef cnp.ndarray folds = np.empty(n_groups, np.int32)
    cdef uint64_t* heap = <uint64_t*>cnp.PyArray_DATA(nodes)
    cdef int32_t* out = <int32_t*>cnp.PyArray_DATA(folds)
    cdef uint64_t node
    with nogil:
        for group in range(n_groups):
            out[group] = <int32_t>(heap[0] & UINT32_MAX)
            node, place, child = heap[0] + (<uint64_t>size[group] << 32), 0, 1
            while child < n_folds:
                child += child + 1 < n_folds and heap[child + 1] < heap[child]
                if node < heap[child]:
                    break
                heap[place] = heap[child]
                place, child = child, 2 * child + 1
            heap[place] = node
    return folds


cdef double pairwise_sum(const double* values, Py_ssize_t n) noexcept nogil:
    """Add in the order of `np.sum`, on which scikit-learn's ties depend."""
    cdef double lanes[8]
    cdef double total = 0
    cdef Py_ssize_t i, lane, whole = n - n % 8, half = n // 16 * 8
    if n > 128:
        return pairwise_sum(values, half) + pairwise_sum(values + half, n - half)
    if whole:
        for lane in range(8):
            lanes[lane] = values[lane]
        for i in range(1, whole // 8):
            for lane in range(8):
                lanes[lane] += values[8 * i + lane]
        total = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + (
            (lanes[4] + lanes[5]) + (lanes[6] + lanes[7])
        )
    for i in range(whole, n):
        total += values[i]
    return total


cdef class Placer:
    """What the two rules with classes share: each group's rows per class, and each fold's so far.

    `sizes` holds the rows per group. `labels` holds every row's class, group after group.
    A placer serves one call of `place`.
    """

    cdef Py_ssize_t n_groups, n_classes, n_folds, n_present
    cdef int64_t n_rows
    cdef list arrays  # Keeps alive what the pointers below lead to.
    cdef const int64_t* sizes
    cdef const int64_t* starts
    cdef const int32_t* labels
    cdef double* class_rows
    cdef double* fold_rows
    cdef double* held  # Classes by folds.
    cdef double* group  # The current group's rows per class.
    cdef int32_t* present  # The classes in it.

    def __cinit__(self, sizes, labels, Py_ssize_t n_classes, Py_ssize_t n_folds):
        cdef int64_t row
        self.arrays = []
        self.n_groups, self.n_classes, self.n_folds = len(sizes), n_classes, n_folds
        if n_classes < 1 or self.n_folds < 1:
            raise ValueError("the kernel needs a class and a fold")
        self.n_rows = len(labels)
        self.sizes = run_lengths(self.keep(sizes), self.n_rows)
        self.starts = <const int64_t*>readable(
            self.keep(sizes.cumsum() - sizes), INT64, self.n_groups
        )
        self.class_rows, self.group = self.zeros(n_classes), self.zeros(n_classes)
        self.fold_rows, self.held = self.zeros(self.n_folds), self.zeros((n_classes, self.n_folds))
        self.present = <int32_t*>cnp.PyArray_DATA(self.keep(np.empty(n_classes + 1, np.int32)))
        self.labels = <const int32_t*>readable(self.keep(labels), INT32, self.n_rows)
        for row in range(self.n_rows):
            if not 0 <= self.labels[row] < n_classes:
                raise ValueError("the kernel needs labels below the number of classes")
            self.class_rows[self.labels[row]] += 1

    cdef cnp.ndarray keep(self, cnp.ndarray array):
        self.arrays.append(array)
        return array

    cdef double* zeros(self, shape) except NULL:
        return <double*>cnp.PyArray_DATA(self.keep(np.zeros(shape)))

    cdef void read_group(self, Py_ssize_t group) noexcept nogil:
        cdef int64_t row
        cdef Py_ssize_t i, label, n_present = 0
        for i in range(self.n_present):
            self.group[self.present[i]] = 0
        for row in range(self.starts[group], self.starts[group] + self.sizes[group]):
            label = self.labels[row]
            self.present[n_present] = <int32_t>label
            n_present += self.group[label] == 0
            self.group[label] += 1
        self.n_present = n_present

    cdef Py_ssize_t best_fold(self, double size, double largest_left) noexcept nogil:
        return 0

    cdef void add_group(self, Py_ssize_t fold) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.n_present):
            self.held[self.present[i] * self.n_folds + fold] += self.group[self.present[i]]

    def place(self, cnp.ndarray order not None):
        """Each group's fold, when they are placed in this order. No fold is left empty."""
        cdef const int64_t* groups = <const int64_t*>readable(order, INT64, self.n_groups)
        cdef cnp.ndarray folds = np.zeros(self.n_groups, np.int32)
        cdef int32_t* out = <int32_t*>cnp.PyArray_DATA(folds)
        cdef Py_ssize_t i, start, group, fold, n_empty = self.n_folds, first_empty = 0
        cdef Py_ssize_t batch = 1 + STEPS_PER_BATCH // (
            self.n_folds * (self.n_folds + self.n_classes)
        )
        cdef double* largest_left = self.zeros(self.n_groups + 1)
        for i in reversed(range(self.n_groups)):
            if not 0 <= groups[i] < self.n_groups:
                raise ValueError("the kernel needs an order of the groups")
            largest_left[i] = max(largest_left[i + 1], <double>self.sizes[groups[i]])
        for start in range(0, self.n_groups, batch):
            PyErr_CheckSignals()
            with nogil:
                for i in range(start, min(start + batch, self.n_groups)):
                    if i + 2 * AHEAD < self.n_groups:
                        prefetch(self.sizes + groups[i + 2 * AHEAD])
                        prefetch(self.starts + groups[i + 2 * AHEAD])
                        prefetch(self.labels + self.starts[groups[i + AHEAD]])
                    group = groups[i]
                    self.read_group(group)
                    fold = self.best_fold(self.sizes[group], largest_left[i])
                    if self.fold_rows[fold] and n_empty >= self.n_groups - i:
                        while self.fold_rows[first_empty] and first_empty < self.n_folds - 1:
                            first_empty += 1
                        fold = first_empty
                    n_empty -= self.fold_rows[fold] == 0
                    self.fold_rows[fold] += self.sizes[group]
                    self.add_group(fold)
                    out[group] = <int32_t>fold
        return folds


cdef class ByShares(Placer):
    """Keeps each fold near its share of every class and of the rows, which all weigh alike."""

    cdef double* costs
    cdef double n_placed

    def __cinit__(self, sizes, labels, Py_ssize_t n_classes, Py_ssize_t n_folds):
        self.costs = self.zeros(self.n_folds)

    cdef Py_ssize_t best_fold(self, double size, double largest_left) noexcept nogil:
        cdef Py_ssize_t i, fold, label, best = 0
        cdef double rows, cost, lowest = INFINITY, weight = size / square(self.n_rows)
        cdef double share = 1.0 / self.n_folds
        for fold in range(self.n_folds):
            self.costs[fold] = weight * (2 * self.fold_rows[fold] + size)
        for i in range(self.n_present):
            label = self.present[i]
            rows = self.group[label]
            weight = rows / square(self.class_rows[label])
            for fold in range(self.n_folds):
                self.costs[fold] += weight * (2 * self.held[label * self.n_folds + fold] + rows)
        for fold in range(self.n_folds):
            # A fold that is a whole group ahead waits, or many tiny classes would skew the sizes.
            if self.fold_rows[fold] - share * self.n_placed < largest_left:
                cost = self.costs[fold] / share
                best = fold if cost < lowest else best
                lowest = min(cost, lowest)
        self.n_placed += size
        return best


cdef class ByDeviation(Placer):
    """StratifiedGroupKFold's rule: the least mean deviation of each class's parts over the folds.

    Every float operation has the order of `np.std` and `np.mean`.
    """

    cdef double* parts  # `held` as a fraction of each class.
    cdef double* deviations  # Folds by classes: how each would stand with the group in that fold.
    cdef double* squares

    def __cinit__(self, sizes, labels, Py_ssize_t n_classes, Py_ssize_t n_folds):
        self.parts = self.zeros((n_classes, self.n_folds))
        self.deviations = self.zeros((self.n_folds, n_classes))
        self.squares = self.zeros(max(n_classes, self.n_folds))

    def unevenness(self):
        """The standard deviation of each group's rows per class."""
        cdef cnp.ndarray result = np.empty(self.n_groups)
        cdef double* out = <double*>cnp.PyArray_DATA(result)
        cdef Py_ssize_t start, group, label, batch = 1 + STEPS_PER_BATCH // self.n_classes
        cdef double mean
        for start in range(0, self.n_groups, batch):
            PyErr_CheckSignals()
            with nogil:
                for group in range(start, min(start + batch, self.n_groups)):
                    self.read_group(group)
                    mean = <double>self.sizes[group] / self.n_classes
                    for label in range(self.n_classes):
                        self.squares[label] = square(self.group[label] - mean)
                    out[group] = sqrt(pairwise_sum(self.squares, self.n_classes) / self.n_classes)
        return result

    cdef Py_ssize_t best_fold(self, double size, double largest_left) noexcept nogil:
        cdef Py_ssize_t i, fold, label, best = 0, n_folds = self.n_folds, n_classes = self.n_classes
        cdef double before, score, lowest = INFINITY
        cdef double* parts
        for i in range(self.n_present):
            label = self.present[i]
            parts = self.parts + label * n_folds
            for fold in range(n_folds):
                before = parts[fold]
                parts[fold] = (
                    self.held[label * n_folds + fold] + self.group[label]
                ) / self.class_rows[label]
                self.deviations[fold * n_classes + label] = deviation(
                    parts, n_folds, self.squares if n_classes == 1 else NULL
                )
                parts[fold] = before
        for fold in range(n_folds):
            score = pairwise_sum(self.deviations + fold * n_classes, n_classes) / n_classes
            if score < lowest or (
                fabs(score - lowest) <= 1e-8 + 1e-5 * lowest  # `np.isclose`
                and self.fold_rows[fold] < self.fold_rows[best]
            ):
                best, lowest = fold, score
        return best

    cdef void add_group(self, Py_ssize_t fold) noexcept nogil:
        cdef Py_ssize_t i, other, label, cell
        cdef double chosen
        Placer.add_group(self, fold)
        for i in range(self.n_present):
            label = self.present[i]
            cell = label * self.n_folds + fold
            self.parts[cell] = self.held[cell] / self.class_rows[label]
            chosen = self.deviations[fold * self.n_classes + label]
            for other in range(self.n_folds):
                self.deviations[other * self.n_classes + label] = chosen


cdef inline double square(double value) noexcept nogil:
    return value * value


cdef inline double deviation(const double* values, Py_ssize_t n, double* squares) noexcept nogil:
    """`np.std` down a column: in plain order, or pairwise (through `squares`) for a lone column."""
    cdef Py_ssize_t i
    cdef double mean = 0, total = 0
    if squares:
        mean = pairwise_sum(values, n) / n
        for i in range(n):
            squares[i] = square(values[i] - mean)
        return sqrt(pairwise_sum(squares, n) / n)
    for i in range(n):
        mean += values[i]
    mean /= n
    for i in range(n):
        total += square(values[i] - mean)
    return sqrt(total / n)
