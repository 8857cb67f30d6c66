"""The formulas that turn counts into scores. Each takes any leading batch axes.

Outcomes have the shape (..., 4, classes): true positives, false negatives, false positives and
true negatives. A score without batch axes comes back as a float.
"""

cimport numpy as cnp
from libc.math cimport NAN, fabs, frexp, isnan, ldexp, sqrt
from libc.stdint cimport int64_t

from arrays cimport FLOAT64, INT64, kind_of, readable, writable

cnp.import_array()

cdef enum:
    TP
    FN
    FP
    TN

cdef enum:
    PER_CLASS
    MICRO
    MACRO
    WEIGHTED

ctypedef fused count:
    int64_t
    double

cdef struct Batch:
    const void* counts
    bint is_whole
    Py_ssize_t size
    Py_ssize_t n_classes

# A rate is one weighted sum of the four outcomes over another.
cdef struct Rate:
    double above[4]
    double below[4]
    double undefined
    bint skip_absent


cdef Batch batch_of(cnp.ndarray counts, bint is_square) except *:
    cdef Batch batch
    cdef int axis, ndim = 0 if counts is None else counts.ndim
    if ndim < 2 or counts.shape[ndim - 2] != (counts.shape[ndim - 1] if is_square else 4):
        raise ValueError("the kernel cannot read counts of this shape")
    batch.is_whole = kind_of(counts) == INT64
    batch.counts = readable(counts, INT64 if batch.is_whole else FLOAT64, cnp.PyArray_SIZE(counts))
    batch.n_classes, batch.size = counts.shape[ndim - 1], 1
    for axis in range(ndim - 2):
        batch.size *= counts.shape[axis]
    return batch


cdef cnp.ndarray result_for(cnp.ndarray counts, int extra_axes, int type_number):
    """An array with the batch axes of `counts`, then nothing, (classes,) or (4, classes)."""
    cdef cnp.npy_intp shape[64]
    cdef int axis, ndim = counts.ndim - 2 + extra_axes
    for axis in range(ndim):
        shape[axis] = counts.shape[axis] if axis < counts.ndim - 2 else 4
    if extra_axes:
        shape[ndim - 1] = counts.shape[counts.ndim - 1]
    return cnp.PyArray_ZEROS(ndim, shape, type_number, 0)


cdef inline object unwrapped(cnp.ndarray scores):
    return scores if scores.ndim else (<double*>scores.data)[0]


cdef inline void read_class(
    const Batch* batch, Py_ssize_t index, Py_ssize_t label, double* outcome
) noexcept nogil:
    cdef Py_ssize_t row, at
    for row in range(4):
        at = (index * 4 + row) * batch.n_classes + label
        if batch.is_whole:
            outcome[row] = (<const int64_t*>batch.counts)[at]
        else:
            outcome[row] = (<const double*>batch.counts)[at]


cdef inline void fill_true_negatives(count* outcomes, Py_ssize_t k) noexcept nogil:
    """Sums the other classes: subtracting from the total would cancel beside a large weight."""
    cdef count others[2]
    cdef count* wrong = outcomes + FN * k
    cdef Py_ssize_t step, label
    cdef int sweep, side
    for sweep in range(2):
        others[0] = others[1] = 0
        for step in range(k):
            label = k - 1 - step if sweep else step
            # Side 0 sums truth and takes off false positives; side 1 is its mirror.
            side = fabs(<double>wrong[k + label]) > fabs(<double>wrong[label])
            if sweep:
                outcomes[TN * k + label] += others[side]
                outcomes[TN * k + label] -= wrong[(1 - side) * k + label]
            else:
                outcomes[TN * k + label] = others[side]
            others[0] += outcomes[label] + wrong[label]
            others[1] += outcomes[label] + wrong[k + label]


cdef void sum_tables(const count* table, Batch batch, count* outcomes) noexcept nogil:
    cdef Py_ssize_t row, column, k = batch.n_classes
    cdef count cell, missed
    for _ in range(batch.size):
        for row in range(k):
            missed = 0
            for column in range(k):
                cell = table[row * k + column] if column != row else 0
                missed += cell
                outcomes[FP * k + column] += cell
            outcomes[TP * k + row], outcomes[FN * k + row] = table[row * k + row], missed
        fill_true_negatives(outcomes, k)
        table += k * k
        outcomes += 4 * k


def outcomes_of(cnp.ndarray tables):
    """The outcomes of tables of shape (..., classes, classes)."""
    cdef Batch batch = batch_of(tables, True)
    cdef cnp.ndarray outcomes = result_for(tables, 2, cnp.PyArray_TYPE(tables))
    with nogil:
        if batch.is_whole:
            sum_tables(<const int64_t*>batch.counts, batch, <int64_t*>outcomes.data)
        else:
            sum_tables(<const double*>batch.counts, batch, <double*>outcomes.data)
    return outcomes


def add_true_negatives(cnp.ndarray outcomes):
    """Work out the last row of outcomes from the other three, in place."""
    cdef Batch batch = batch_of(outcomes, False)
    cdef Py_ssize_t index, k = batch.n_classes
    cdef void* counts = writable(outcomes, kind_of(outcomes), batch.size * 4 * k)
    for index in range(batch.size):
        if batch.is_whole:
            fill_true_negatives(<int64_t*>counts + index * 4 * k, k)
        else:
            fill_true_negatives(<double*>counts + index * 4 * k, k)


cdef inline double dot(const double* left, const double* right) noexcept nogil:
    return left[0] * right[0] + left[1] * right[1] + left[2] * right[2] + left[3] * right[3]


cdef inline double divide(
    const Rate* rate, const double* outcome, Py_ssize_t* n_undefined
) noexcept nogil:
    cdef double below = dot(rate.below, outcome)
    n_undefined[0] += below == 0
    return dot(rate.above, outcome) / below if below != 0 else rate.undefined


cdef inline double averaged(
    const Rate* rate, const Batch* batch, Py_ssize_t index, int average, Py_ssize_t* n_undefined
) noexcept nogil:
    cdef double outcome[4]
    cdef double[4] pooled = [0, 0, 0, 0]
    cdef double value, total = 0, weighted_total = 0, support = 0
    cdef Py_ssize_t label, row, n_values = 0
    for label in range(batch.n_classes):
        read_class(batch, index, label, outcome)
        if rate.skip_absent and outcome[TP] == 0 and outcome[FN] == 0 and outcome[FP] == 0:
            continue
        if average == MICRO:
            n_values += 1
            for row in range(4):
                pooled[row] += outcome[row]
            continue
        value = divide(rate, outcome, n_undefined)
        if not isnan(value):
            n_values += 1
            total += value
            support += outcome[TP] + outcome[FN]
            weighted_total += (outcome[TP] + outcome[FN]) * value
    if not n_values:
        return NAN
    if average == MICRO:
        return divide(rate, pooled, n_undefined)
    return weighted_total / support if average == WEIGHTED and support != 0 else total / n_values


def rate(cnp.ndarray outcomes, tuple terms, int average, double undefined, bint skip_absent):
    """A rate for each class or averaged, and how many times its denominator was zero.

    `terms` weighs the four outcomes in the numerator, then in the denominator. A rate with a zero
    denominator is `undefined`. Averages leave out NaN and, with `skip_absent`, unseen classes.
    """
    cdef Batch batch = batch_of(outcomes, False)
    cdef cnp.ndarray result = result_for(outcomes, average == PER_CLASS, cnp.NPY_FLOAT64)
    cdef double* scores = <double*>result.data
    cdef Py_ssize_t index, label, n_undefined = 0
    cdef double outcome[4]
    cdef Rate formula
    if len(terms) != 8:
        raise ValueError("the kernel needs eight terms")
    for index in range(4):
        formula.above[index], formula.below[index] = terms[index], terms[4 + index]
    formula.undefined, formula.skip_absent = undefined, skip_absent
    with nogil:
        for index in range(batch.size):
            if average != PER_CLASS:
                scores[index] = averaged(&formula, &batch, index, average, &n_undefined)
                continue
            for label in range(batch.n_classes):
                read_class(&batch, index, label, outcome)
                scores[index * batch.n_classes + label] = divide(&formula, outcome, &n_undefined)
    return unwrapped(result), n_undefined


# Sums over the classes of products of shares. Shares neither overflow nor vanish, and no two large
# terms are subtracted.
cdef struct Agreement:
    double covariance
    double true_variance
    double pred_variance
    double chance_error


cdef inline Agreement agreement(const Batch* batch, Py_ssize_t index) noexcept nogil:
    cdef Agreement sums = Agreement(0, 0, 0, 0)
    cdef double outcome[4]
    cdef double tp, fn, fp, tn, unit = 1
    cdef int exponent
    cdef Py_ssize_t label
    for label in range(batch.n_classes):
        read_class(batch, index, label, outcome)
        if label == 0:  # Dividing by a power of two rounds nothing.
            unit = fabs(outcome[TP]) + fabs(outcome[FN]) + fabs(outcome[FP]) + fabs(outcome[TN])
            frexp(unit, &exponent)
            unit = ldexp(0.5, exponent)
        tp, fn = outcome[TP] / unit, outcome[FN] / unit
        fp, tn = outcome[FP] / unit, outcome[TN] / unit
        sums.covariance += tp * tn - fn * fp
        sums.true_variance += (tp + fn) * (fp + tn)
        sums.pred_variance += (tp + fp) * (fn + tn)
        sums.chance_error += (tp + fn) * (fn + tn)
    return sums


def mcc(cnp.ndarray outcomes):
    """Matthews' correlation, which is zero if truth or prediction never varies."""
    cdef Batch batch = batch_of(outcomes, False)
    cdef cnp.ndarray result = result_for(outcomes, 0, cnp.NPY_FLOAT64)
    cdef Py_ssize_t index
    cdef Agreement sums
    for index in range(batch.size):
        sums = agreement(&batch, index)
        if sums.true_variance != 0 and sums.pred_variance != 0:
            (<double*>result.data)[index] = (sums.covariance / fabs(sums.true_variance)) * sqrt(
                sums.true_variance / sums.pred_variance
            )
    return unwrapped(result)


def kappa(cnp.ndarray outcomes):
    """Cohen's kappa, which is NaN if chance alone would make no error."""
    cdef Batch batch = batch_of(outcomes, False)
    cdef cnp.ndarray result = result_for(outcomes, 0, cnp.NPY_FLOAT64)
    cdef Py_ssize_t index
    cdef Agreement sums
    for index in range(batch.size):
        sums = agreement(&batch, index)
        (<double*>result.data)[index] = (
            sums.covariance / sums.chance_error if sums.chance_error != 0 else NAN
        )
    return unwrapped(result)
