"""Reduces each key to a 64-bit digest of its value, and each digest to a fold.

The docstring of `fold_ids_by_key` defines both steps. They use only integer arithmetic and a fixed
byte order, so that every platform gives the same folds, and any change here would move them. Keys
of different kinds start from different tags, which keeps a text apart from a number with the same
bytes. The functions that can meet a missing key return its row, or -1 if there is none.
"""

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.unicode cimport PyUnicode_AsEncodedString, PyUnicode_AsUTF8AndSize
from libc.stdint cimport INT64_MIN, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from arrays cimport FLOAT64, INT64, UINT8, UINT64, Kind, readable, writable
from ids cimport check_fold_count, fold_t, id_kind
from mixing cimport advanced, mix
from stream cimport Batch, Layout, Text, batch_in, export, layout_of, text_at, total_rows

cdef extern from "Python.h":
    const bint PY_LITTLE_ENDIAN
    bint PyUnicode_IS_ASCII(object text)

cnp.import_array()

cpdef enum:
    TEXT = 1
    FLOAT = 2
    RATIO = 3
    INSTANT = 4
    DURATION = 5
    MONTHS = 6
    TUPLE = 7

cdef enum:
    MAX_DEPTH = 100  # A list that holds itself would otherwise overflow the C stack.


cdef inline uint64_t little_endian(const uint8_t* data, size_t size) noexcept nogil:
    """Up to eight bytes as a word. With a constant `size` this is one load."""
    cdef uint64_t word = 0
    cdef size_t i
    if PY_LITTLE_ENDIAN:
        memcpy(&word, data, size)
    else:
        for i in range(size):
            word |= <uint64_t>data[i] << 8 * i
    return word


cdef inline uint64_t unmixed(uint64_t tag, const uint8_t* data, size_t size) noexcept nogil:
    """The digest of some bytes before its last `mix`, which a loop over many rows can vectorise.

    A last word that is not whole comes from loads that overlap, and not byte by byte.
    """
    cdef uint64_t digest = mix(tag), last
    cdef size_t i
    while size and not data[size - 1]:
        size -= 1
    if size >= 8:
        for i in range((size - 1) // 8):
            digest = mix(digest ^ little_endian(data + 8 * i, 8))
        last = little_endian(data + size - 8, 8) >> 8 * (-size % 8)
    elif size >= 4:
        last = little_endian(data, 4) | little_endian(data + size - 4, 4) << 8 * (size - 4)
    elif size:
        last = data[0] | data[size // 2] << 8 * (size // 2) | data[size - 1] << 8 * (size - 1)
    else:
        return tag
    return digest ^ last


cdef inline uint64_t of_bytes(uint64_t tag, const uint8_t* data, size_t size) noexcept nogil:
    return mix(unmixed(tag, data, size))


cdef inline uint64_t of_float(double value) noexcept nogil:
    cdef uint64_t bits
    if -9223372036854775808.0 <= value < 9223372036854775808.0:
        if <double><int64_t>value == value:
            return <uint64_t><int64_t>value
    elif 0 < value < 18446744073709551616.0:
        return <uint64_t>value
    memcpy(&bits, &value, 8)
    return mix(mix(FLOAT) ^ bits)


cdef inline size_t to_utf8(const uint32_t* points, size_t n, uint8_t* out) noexcept nogil:
    """Encode code points into `out`, which has four bytes for each. Returns the bytes used."""
    cdef size_t i, size = 0
    cdef uint32_t point, any_bits = 0
    cdef int n_more
    for i in range(n):
        out[i] = <uint8_t>points[i]
        any_bits |= points[i]
    if any_bits < 0x80:
        return n
    for i in range(n):
        point = points[i]
        n_more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
        out[size] = <uint8_t>((0xFF80 >> n_more if n_more else 0) | point >> 6 * n_more)
        size += 1
        while n_more:
            n_more -= 1
            out[size] = <uint8_t>(0x80 | point >> 6 * n_more & 0x3F)
            size += 1
    return size


cdef int of_object(object key, object simplified, int depth, uint64_t* digest) except -1:
    """Write the digest of `key`. Returns 0 if it, or a part of it, is missing."""
    cdef const char* data
    cdef Py_ssize_t size
    cdef uint64_t part
    cdef int overflow
    if key is None:
        return 0
    if depth > MAX_DEPTH:
        raise ValueError("keys holds a key that is nested too deeply.")
    if isinstance(key, str):
        if PyUnicode_IS_ASCII(key):
            data = PyUnicode_AsUTF8AndSize(key, &size)
            digest[0] = of_bytes(TEXT, <const uint8_t*>data, size)
            return 1
        key = PyUnicode_AsEncodedString(key, "utf-8", "surrogatepass")
    if isinstance(key, bytes):
        digest[0] = of_bytes(TEXT, <bytes>key, len(<bytes>key))
        return 1
    if isinstance(key, int):
        digest[0] = <uint64_t>PyLong_AsLongLongAndOverflow(key, &overflow)
        if not overflow:
            return 1
    elif isinstance(key, float):
        digest[0] = of_float(key)
        return <double>key == <double>key
    elif isinstance(key, tuple):
        digest[0] = mix(TUPLE)
        for item in <tuple>key:
            if not of_object(item, simplified, depth + 1, &part):
                return 0
            digest[0] = part if len(<tuple>key) == 1 else mix(digest[0] ^ part)
        return 1
    return of_object(simplified(key), simplified, depth + 1, digest)


def digest_objects(keys, simplified, cnp.ndarray digests not None):
    """Digest any Python objects. `simplified` turns one that is not read here into one that is."""
    cdef Py_ssize_t row, n = len(keys)
    cdef uint64_t* out = <uint64_t*>writable(digests, UINT64, n)
    for row in range(n):
        if not of_object(keys[row], simplified, 0, out + row):
            return row
    return -1


def digest_floats(cnp.ndarray keys not None, cnp.ndarray digests not None):
    """Digest float64 keys."""
    cdef Py_ssize_t row, first_missing = -1, n = cnp.PyArray_SIZE(keys)
    cdef const double* values = <const double*>readable(keys, FLOAT64, n)
    cdef uint64_t* out = <uint64_t*>writable(digests, UINT64, n)
    with nogil:
        for row in range(n):
            if values[row] != values[row]:
                first_missing = row
                break
            out[row] = of_float(values[row])
    return first_missing


def digest_ticks(
    uint64_t tag, cnp.ndarray ticks not None, uint64_t step, cnp.ndarray digests not None
):
    """Digest, under `tag`, times that are int64 counts of `step`. The least int64 is NaT."""
    cdef Py_ssize_t row, n = cnp.PyArray_SIZE(ticks)
    cdef const int64_t* counts = <const int64_t*>readable(ticks, INT64, n)
    cdef uint64_t* out = <uint64_t*>writable(digests, UINT64, n)
    cdef uint64_t n_missing = 0
    with nogil:
        for row in range(n):
            n_missing += counts[row] == INT64_MIN
            out[row] = mix(mix(tag) ^ <uint64_t>counts[row] * step)
    return ticks.argmin() if n_missing else -1


def digest_padded(cnp.ndarray keys not None, cnp.ndarray digests not None):
    """Digest NumPy's fixed-width strings or bytes."""
    cdef Py_ssize_t row, n = cnp.PyArray_SIZE(keys), width = cnp.PyArray_ITEMSIZE(keys)
    cdef bint is_unicode = cnp.PyArray_TYPE(keys) == cnp.NPY_UNICODE
    cdef const uint8_t* item = <const uint8_t*>cnp.PyArray_DATA(keys)
    cdef uint64_t* out = <uint64_t*>writable(digests, UINT64, n)
    cdef bytearray scratch = bytearray(width)
    cdef uint8_t* utf8 = scratch
    if not (cnp.PyArray_ISSTRING(keys) and cnp.PyArray_ISCARRAY_RO(keys)):
        raise TypeError("the kernel needs contiguous, aligned strings in native byte order")
    with nogil:
        for row in range(n):
            if is_unicode:
                out[row] = of_bytes(TEXT, utf8, to_utf8(<const uint32_t*>item, width // 4, utf8))
            else:
                out[row] = of_bytes(TEXT, item, width)
            item += width


def digest_text(column, cnp.ndarray digests not None):
    """Digest the strings of an Arrow column without nulls, where they lie."""
    own_format, _, batches = export(column)
    cdef Layout layout = layout_of(own_format)
    cdef uint64_t* out = <uint64_t*>writable(digests, UINT64, total_rows(batches))
    cdef Batch batch  # A copy, whose fields the compiler knows that no digest overwrites.
    cdef Text text
    cdef int64_t row
    for capsule in batches:
        batch = batch_in(capsule)[0]
        if batch.null_count > 0:
            raise ValueError("the kernel cannot digest nulls")
        with nogil:
            for row in range(batch.length):
                text = text_at(&batch, layout, row)
                out[row] = unmixed(TEXT, <const uint8_t*>text.start, text.size)
            for row in range(batch.length):
                out[row] = mix(out[row])
        out += batch.length


def digest_bytes(uint64_t tag, bytes data not None):
    """The digest of `data` under `tag`, as a signed integer: a key with that very digest."""
    return <int64_t>of_bytes(tag, data, len(data))


def digest_tuples(list columns not None, cnp.ndarray digests not None):
    """Digest the tuples whose items have the digests in these uint64 columns."""
    cdef Py_ssize_t row, n = cnp.PyArray_SIZE(digests)
    cdef uint64_t* out = <uint64_t*>writable(digests, UINT64, n)
    cdef const uint64_t* words
    digests.fill(mix(TUPLE))
    for column in columns:
        words = <const uint64_t*>readable(column, UINT64, n)
        with nogil:
            for row in range(n):
                out[row] = mix(out[row] ^ words[row])


cdef void write_folds(
    const uint64_t* digests, Py_ssize_t n, uint64_t state, uint64_t n_folds, fold_t* ids
) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(n):
        ids[row] = <fold_t>((mix(advanced(state, digests[row])) >> 32) * n_folds >> 32)


def choose_folds(
    cnp.ndarray digests not None, uint64_t seed, int32_t n_folds, cnp.ndarray ids not None
):
    """Give each row the fold that its digest and the seed determine."""
    cdef Kind kind = id_kind(ids)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(ids)
    cdef const uint64_t* words = <const uint64_t*>readable(digests, UINT64, n)
    cdef void* out = writable(ids, kind, n)
    cdef uint64_t state = mix(advanced(seed, 1))
    check_fold_count(n_folds, kind)
    with nogil:
        if kind == UINT8:
            write_folds(words, n, state, n_folds, <uint8_t*>out)
        else:
            write_folds(words, n, state, n_folds, <int32_t*>out)
