"""The formulas that turn counts into metrics.

Every metric of labels depends only on each class's four outcomes: true positives, false negatives,
false positives and true negatives. So a confusion matrix is first reduced to outcomes, of shape
(..., 4, classes), and the formulas read those. Leading axes are a batch, such as the matrices of a
stack, and a metric without any comes back as a float. The loops are compiled because a small call
would otherwise spend most of its time starting NumPy's functions, and a large one on temporaries.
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


cdef inline object unwrapped(cnp.ndarray values):
    return values if values.ndim else (<double*>values.data)[0]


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
    """Work out each class's true negatives from the other three outcomes.

    Subtracting those three from the total would cancel if one class had a huge weight. Instead the
    totals of the other classes are added up, in one sweep from each end. The true negatives are
    then their true rows less this class's false positives, or else their predicted rows less its
    false negatives. Of the two, the one that subtracts the smaller number is used.
    """
    cdef count others[2]
    cdef count* wrong = outcomes + FN * k
    cdef Py_ssize_t step, label
    cdef int sweep, side
    for sweep in range(2):
        others[0] = others[1] = 0
        for step in range(k):
            label = k - 1 - step if sweep else step
            side = fabs(<double>wrong[k + label]) > fabs(<double>wrong[label])
            if sweep:
                outcomes[TN * k + label] += others[side]
                outcomes[TN * k + label] -= wrong[(1 - side) * k + label]
            else:
                outcomes[TN * k + label] = others[side]
            others[0] += outcomes[label] + wrong[label]
            others[1] += outcomes[label] + wrong[k + label]


cdef void sum_matrices(const count* matrix, Batch batch, count* outcomes) noexcept nogil:
    cdef Py_ssize_t row, column, k = batch.n_classes
    cdef count cell, missed
    for _ in range(batch.size):
        for row in range(k):
            missed = 0
            for column in range(k):
                cell = matrix[row * k + column] if column != row else 0
                missed += cell
                outcomes[FP * k + column] += cell
            outcomes[TP * k + row], outcomes[FN * k + row] = matrix[row * k + row], missed
        fill_true_negatives(outcomes, k)
        matrix += k * k
        outcomes += 4 * k


def outcomes_of(cnp.ndarray matrices):
    """The outcomes of matrices of shape (..., classes, classes)."""
    cdef Batch batch = batch_of(matrices, True)
    cdef cnp.ndarray outcomes = result_for(matrices, 2, cnp.PyArray_TYPE(matrices))
    with nogil:
        if batch.is_whole:
            sum_matrices(<const int64_t*>batch.counts, batch, <int64_t*>outcomes.data)
        else:
            sum_matrices(<const double*>batch.counts, batch, <double*>outcomes.data)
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
    cdef double* values = <double*>result.data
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
                values[index] = averaged(&formula, &batch, index, average, &n_undefined)
                continue
            for label in range(batch.n_classes):
                read_class(&batch, index, label, outcome)
                values[index * batch.n_classes + label] = divide(&formula, outcome, &n_undefined)
    return unwrapped(result), n_undefined


# MCC and kappa are ratios of these four sums over the classes (for MCC, see Gorodkin 2004,
# "Comparing two K-category assignments by a K-category correlation coefficient"). The usual forms
# subtract two numbers near the squared total. Written in outcomes, no such large terms cancel.
cdef enum:
    COVARIANCE
    TRUE_VARIANCE
    PRED_VARIANCE
    CHANCE_ERROR

ctypedef double (*ratio_of_sums)(const double* sums) noexcept nogil


cdef inline void add_agreement(const double* outcome, double unit, double* sums) noexcept nogil:
    cdef double tp = outcome[TP] / unit, fn = outcome[FN] / unit
    cdef double fp = outcome[FP] / unit, tn = outcome[TN] / unit
    sums[COVARIANCE] += tp * tn - fn * fp
    sums[TRUE_VARIANCE] += (tp + fn) * (fp + tn)
    sums[PRED_VARIANCE] += (tp + fp) * (fn + tn)
    sums[CHANCE_ERROR] += (tp + fn) * (fn + tn)


cdef inline void sum_agreement(const Batch* batch, Py_ssize_t index, double* sums) noexcept nogil:
    """Counts are first divided by about their total, so that products neither overflow nor vanish.

    The divisor is a power of two, which rounds nothing.
    """
    cdef double outcome[4]
    cdef double unit = 1
    cdef int exponent
    cdef Py_ssize_t label
    sums[0] = sums[1] = sums[2] = sums[3] = 0
    for label in range(batch.n_classes):
        read_class(batch, index, label, outcome)
        if label == 0:
            unit = fabs(outcome[TP]) + fabs(outcome[FN]) + fabs(outcome[FP]) + fabs(outcome[TN])
            frexp(unit, &exponent)
            unit = ldexp(0.5, exponent)
        add_agreement(outcome, unit, sums)


cdef double mcc_ratio(const double* sums) noexcept nogil:
    if sums[TRUE_VARIANCE] == 0 or sums[PRED_VARIANCE] == 0:
        return 0
    return (sums[COVARIANCE] / fabs(sums[TRUE_VARIANCE])) * sqrt(
        sums[TRUE_VARIANCE] / sums[PRED_VARIANCE]
    )


cdef double kappa_ratio(const double* sums) noexcept nogil:
    return sums[COVARIANCE] / sums[CHANCE_ERROR] if sums[CHANCE_ERROR] != 0 else NAN


cdef object ratios(cnp.ndarray source, bint holds_sums, ratio_of_sums ratio):
    """`source` holds outcomes, or else sums in the place of one class's outcomes."""
    cdef Batch batch = batch_of(source, False)
    cdef cnp.ndarray result = result_for(source, 0, cnp.NPY_FLOAT64)
    cdef double sums[4]
    cdef Py_ssize_t index
    with nogil:
        for index in range(batch.size):
            if holds_sums:
                read_class(&batch, index, 0, sums)
            else:
                sum_agreement(&batch, index, sums)
            (<double*>result.data)[index] = ratio(sums)
    return unwrapped(result)


def mcc(cnp.ndarray outcomes):
    """Matthews' correlation, which is zero if truth or prediction never varies."""
    return ratios(outcomes, False, mcc_ratio)


def kappa(cnp.ndarray outcomes):
    """Cohen's kappa, which is NaN if chance alone would make no error."""
    return ratios(outcomes, False, kappa_ratio)


def agreement_terms(cnp.ndarray outcomes):
    """What each class adds to the four sums behind MCC and kappa, in the shape of `outcomes`."""
    cdef Batch batch = batch_of(outcomes, False)
    cdef cnp.ndarray result = result_for(outcomes, 2, cnp.NPY_FLOAT64)
    cdef double outcome[4]
    cdef double terms[4]
    cdef Py_ssize_t index, label, row
    with nogil:
        for index in range(batch.size):
            for label in range(batch.n_classes):
                read_class(&batch, index, label, outcome)
                terms[0] = terms[1] = terms[2] = terms[3] = 0
                add_agreement(outcome, 1, terms)
                for row in range(4):
                    (<double*>result.data)[(index * 4 + row) * batch.n_classes + label] = terms[row]
    return result


def mcc_of_sums(cnp.ndarray sums not None):
    """`mcc` from sums of `agreement_terms` over the classes, of shape (..., 4)."""
    return ratios(cnp.PyArray_GETCONTIGUOUS(sums)[..., None], True, mcc_ratio)


def kappa_of_sums(cnp.ndarray sums not None):
    """`kappa` from sums of `agreement_terms` over the classes, of shape (..., 4)."""
    return ratios(cnp.PyArray_GETCONTIGUOUS(sums)[..., None], True, kappa_ratio)
