# What happens to a block's losses once a formula has put them in a buffer: they are weighted,
# copied out if the caller wants each row's, and summed. Sums run in a fixed number of lanes, so
# that they vectorise and yet have the same bits in every build. The logarithm is here because a
# plain sum of logarithms can be taken without most of them.

cimport numpy as cnp
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from arrays cimport FLOAT64, readable, writable

cdef enum:
    ROWS = 512  # A block's buffers and its input fit in the first-level cache together.
    LANES = 16  # Independent running sums, which fill four vectors. They fix the order of a sum.
    PRODUCTS = ROWS // 16  # Running products of a block's probabilities.

# Where the losses go. `weights` and `out` may be NULL.
cdef struct Sink:
    const double* weights
    double* out
    double total


cdef inline double lane_sum(const double* values, Py_ssize_t n) noexcept nogil:
    cdef double lanes[LANES]
    cdef double total = 0
    cdef Py_ssize_t i, lane, whole = n - n % LANES
    if whole:
        for lane in range(LANES):
            lanes[lane] = 0
        for i in range(whole // LANES):
            for lane in range(LANES):
                lanes[lane] += values[i * LANES + lane]
        for lane in range(LANES // 4):
            total += (lanes[lane] + lanes[lane + 4]) + (lanes[lane + 8] + lanes[lane + 12])
    for i in range(whole, n):
        total += values[i]
    return total


cdef inline void drain(Sink* sink, double* losses, Py_ssize_t start, Py_ssize_t n) noexcept nogil:
    cdef const double* weights = sink.weights
    cdef Py_ssize_t i
    if weights:
        for i in range(n):
            losses[i] *= weights[start + i]
    if sink.out:
        memcpy(sink.out + start, losses, n * sizeof(double))
    sink.total += lane_sum(losses, n)


cdef inline Sink sink_of(cnp.ndarray weights, cnp.ndarray out, Py_ssize_t n_rows) except *:
    cdef Sink sink = Sink(NULL, NULL, 0)
    if weights is not None:
        sink.weights = <const double*>readable(weights, FLOAT64, n_rows)
    if out is not None:
        sink.out = <double*>writable(out, FLOAT64, n_rows)
    return sink


cdef inline double weight_of(const Sink* sink, Py_ssize_t n_rows) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t start = 0
    if not sink.weights:
        return n_rows
    while start < n_rows:
        total += lane_sum(sink.weights + start, min(<Py_ssize_t>ROWS, n_rows - start))
        start += ROWS
    return total


cdef inline double minus_log(double x) noexcept nogil:
    """-log(x) of a positive normal number, within three units in the last place.

    Unlike the C library's, this vectorises, and gives the same bits on every platform. It writes
    x as 2**e * m with m between sqrt(1/2) and sqrt(2), and sums the series of
    log(m) = 2 * atanh(s), where s = (m - 1) / (m + 1) is at most 0.172.
    """
    cdef uint64_t bits, exponent, root_half = 0x3FE6A09E667F3BCDULL, one = 0x3FF0000000000000ULL
    cdef double m, e, s, z, zz, even, odd
    memcpy(&bits, &x, 8)
    exponent = (bits + (one - root_half)) >> 52
    bits += one - (exponent << 52)
    memcpy(&m, &bits, 8)
    # Placed in the low bits of 2**52, the exponent becomes a double without a cast.
    exponent |= 0x4330000000000000ULL
    memcpy(&e, &exponent, 8)
    s = (m - 1) / (m + 1)
    z = s * s
    zz = z * z
    odd = 2.0 / 3 + zz * (2.0 / 7 + zz * (2.0 / 11 + zz * (2.0 / 15 + zz * (2.0 / 19))))
    even = 2.0 / 5 + zz * (2.0 / 9 + zz * (2.0 / 13 + zz * (2.0 / 17)))
    return (2.0**52 + 1023 - e) * 0.6931471805599453 - (s + s + s * (z * odd + zz * even))


cdef inline double sum_by_products(const double* probabilities, Py_ssize_t n) noexcept nogil:
    """The sum of -log(p), with one logarithm for a product of 16 probabilities.

    Each is at least 2**-52, so a product cannot underflow. It errs by about 1e-16 for each row.
    """
    cdef double products[PRODUCTS]
    cdef Py_ssize_t i, lane, whole = n - n % PRODUCTS
    for lane in range(PRODUCTS):
        products[lane] = probabilities[whole + lane] if whole + lane < n else 1
    for i in range(whole // PRODUCTS):
        for lane in range(PRODUCTS):
            products[lane] *= probabilities[i * PRODUCTS + lane]
    for lane in range(PRODUCTS):
        products[lane] = minus_log(products[lane])
    return lane_sum(products, PRODUCTS)


cdef inline void drain_logs(
    Sink* sink, double* probabilities, Py_ssize_t start, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double total
    if not (sink.weights or sink.out):
        total = sum_by_products(probabilities, n)
        if total >= 0.001 * n:  # Beside smaller losses, the error of the products could show.
            sink.total += total
            return
    for i in range(n):
        probabilities[i] = minus_log(probabilities[i])
    drain(sink, probabilities, start, n)
