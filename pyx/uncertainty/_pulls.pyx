"""How hard a row pulls on the area under the ROC curve, or on average precision.

A row's pull is how much higher the area is with it than without it, for each unit of its weight.
It depends only on the row's score and class, so one sweep over the distinct scores finds them all.
For the ROC curve it comes from the row's placement, which is the share of the other class that it
outranks or is outranked by (DeLong, DeLong and Clarke-Pearson, Biometrics 44, 1988). The area is
the mean placement. For average precision, a row also changes the precision of every positive that
scores no higher than it does.
"""

cimport numpy as cnp
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t, uint8_t

from arrays cimport BOOL, FLOAT64, INT32, INT64, readable, writable

cnp.import_array()

# The weight of each class at each score of one curve, highest score first.
cdef struct Curve:
    const double* positives
    const double* negatives
    Py_ssize_t size
    double all_positives
    double all_negatives


cdef double roc_pulls(const Curve* curve, double* pulls) noexcept nogil:
    cdef double positives_above = 0, negatives_above = 0, wins = 0, area
    cdef double per_pair = 1 / (curve.all_positives * curve.all_negatives)
    cdef Py_ssize_t i
    for i in range(curve.size):  # A tie counts half.
        pulls[2 * i] = positives_above + 0.5 * curve.positives[i]
        pulls[2 * i + 1] = curve.all_negatives - negatives_above - 0.5 * curve.negatives[i]
        wins += curve.positives[i] * pulls[2 * i + 1]
        positives_above += curve.positives[i]
        negatives_above += curve.negatives[i]
    area = wins / (curve.all_positives * curve.all_negatives)
    for i in range(curve.size):
        pulls[2 * i] = (pulls[2 * i] - area * curve.all_positives) * per_pair
        pulls[2 * i + 1] = (pulls[2 * i + 1] - area * curve.all_negatives) * per_pair
    return area


cdef double precision_pulls(const Curve* curve, double row_weight, double* pulls) noexcept nogil:
    """Without a row, the precision at each score from its own down changes by that precision's
    distance from the row's class, divided by the weight of the other rows flagged there."""
    cdef double hits = 0, flagged = 0, area = 0, raising = 0, lowering = 0
    cdef double precision, per_other, own
    cdef Py_ssize_t i
    for i in range(curve.size):  # Each score's two places hold these until the second sweep.
        hits += curve.positives[i]
        flagged += curve.positives[i] + curve.negatives[i]
        pulls[2 * i] = hits / flagged if flagged else 0
        pulls[2 * i + 1] = 1 / max(flagged - row_weight, 0.5 * flagged) if flagged else 0
        area += curve.positives[i] * pulls[2 * i]
    area /= curve.all_positives
    for i in range(curve.size - 1, -1, -1):
        precision, per_other = pulls[2 * i], pulls[2 * i + 1]
        lowering += curve.positives[i] * precision * per_other
        raising += curve.positives[i] * (1 - precision) * per_other
        own = min(row_weight, curve.positives[i]) * (1 - precision) * per_other
        pulls[2 * i] = -lowering / curve.all_positives
        pulls[2 * i + 1] = (precision - area + raising - own) / curve.all_positives
    return area


def by_score(
    bint is_roc,
    cnp.ndarray offsets not None,
    cnp.ndarray positives not None,
    cnp.ndarray negatives not None,
    double row_weight,
):
    """Each curve's area, and the pulls of a negative and of a positive row at each of its scores.

    Curve `c` lies between `offsets[c]` and `offsets[c + 1]`. One that lacks a class has the area
    NaN and pulls of zero. Average precision's pulls are exact for a row of weight `row_weight`.
    """
    cdef cnp.npy_intp n_curves = cnp.PyArray_SIZE(offsets) - 1
    cdef cnp.npy_intp[2] shape = [cnp.PyArray_SIZE(positives), 2]
    cdef const int64_t* edges = <const int64_t*>readable(offsets, INT64, n_curves + 1)
    cdef const double* all_positives = <const double*>readable(positives, FLOAT64, shape[0])
    cdef const double* all_negatives = <const double*>readable(negatives, FLOAT64, shape[0])
    cdef cnp.ndarray areas = cnp.PyArray_EMPTY(1, &n_curves, cnp.NPY_FLOAT64, 0)
    cdef cnp.ndarray pulls = cnp.PyArray_ZEROS(2, shape, cnp.NPY_FLOAT64, 0)
    cdef double* area = <double*>writable(areas, FLOAT64, n_curves)
    cdef double* out = <double*>writable(pulls, FLOAT64, 2 * shape[0])
    cdef Py_ssize_t c, i, start, stop
    cdef Curve curve
    with nogil:
        for c in range(n_curves):
            start, stop = edges[c], edges[c + 1]
            if not 0 <= start <= stop <= shape[0]:
                raise IndexError("the kernel needs offsets that ascend within the scores")
            curve = Curve(all_positives + start, all_negatives + start, stop - start, 0, 0)
            for i in range(curve.size):
                curve.all_positives += curve.positives[i]
                curve.all_negatives += curve.negatives[i]
            if not (curve.all_positives > 0 and curve.all_negatives > 0):
                area[c] = NAN
            elif is_roc:
                area[c] = roc_pulls(&curve, out + 2 * start)
            else:
                area[c] = precision_pulls(&curve, row_weight, out + 2 * start)
    return areas, pulls


def add_by_row(
    cnp.ndarray pulls not None,
    cnp.ndarray positions not None,
    cnp.ndarray is_positive not None,
    cnp.ndarray weights,
    cnp.ndarray groups,
    cnp.ndarray sums not None,
    double negative_factor=1,
    double positive_factor=1,
):
    """Add each row's weighted pull to `sums`, given the position of its score among `pulls`.

    With `groups`, `sums` has the shape (groups, 2), for the negative and the positive rows of each.
    Without, it has an item for each row. Each pull is added times its side's factor, and their
    total without the factors is returned.
    """
    cdef Py_ssize_t row, n = cnp.PyArray_SIZE(positions), n_scores = cnp.PyArray_SIZE(pulls) // 2
    cdef Py_ssize_t n_groups = cnp.PyArray_SIZE(sums) // 2
    cdef const double* pull = <const double*>readable(pulls, FLOAT64, 2 * n_scores)
    cdef const int64_t* position = <const int64_t*>readable(positions, INT64, n)
    cdef const uint8_t* flag = <const uint8_t*>readable(is_positive, BOOL, n)
    cdef const double* weight = NULL
    cdef const int32_t* group = NULL
    cdef double* out = <double*>writable(sums, FLOAT64, n if groups is None else 2 * n_groups)
    cdef int64_t at, unit
    cdef double[2] factors = [negative_factor, positive_factor]
    cdef double weighted, total = 0
    cdef int side
    if weights is not None:
        weight = <const double*>readable(weights, FLOAT64, n)
    if groups is not None:
        group = <const int32_t*>readable(groups, INT32, n)
    with nogil:
        for row in range(n):
            at, side, unit = position[row], flag[row] != 0, group[row] if group else 0
            if not 0 <= at < n_scores or (group and not 0 <= unit < n_groups):
                raise IndexError("the kernel needs positions and groups within their arrays")
            unit = 2 * unit + side if group else row
            weighted = pull[2 * at + side] * (weight[row] if weight else 1.0)
            out[unit] += weighted * factors[side]
            total += weighted
    return total
