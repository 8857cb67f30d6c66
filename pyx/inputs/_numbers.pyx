"""Reads Python's own floats and integers into an array, which NumPy does several times more slowly.

NumPy first walks a list to discover its shape and dtype. This kernel assumes the common case of a
vector or matrix of plain numbers, and gives None at the first item that says otherwise, so that
the caller can leave the rest to NumPy. It runs no Python code, so a list cannot change under it.
"""

cimport numpy as cnp
from cpython.bool cimport PyBool_Check
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact
from cpython.ref cimport PyObject
from cpython.sequence cimport PySequence_Fast_GET_SIZE, PySequence_Fast_ITEMS
from libc.math cimport NAN
from libc.stdint cimport int64_t

cnp.import_array()

ctypedef fused cell:
    int64_t
    double


cdef inline bint read(object item, cell* out) except -1:
    """Store `item` if it is a plain number that the cell holds exactly."""
    cdef int overflow = 0
    cdef long long whole
    if cell is double and PyFloat_CheckExact(item):
        out[0] = <cell>PyFloat_AS_DOUBLE(item)
        return True
    if not (PyLong_CheckExact(item) or (cell is double and PyBool_Check(item))):
        return False
    whole = PyLong_AsLongLongAndOverflow(item, &overflow)
    out[0] = <cell>whole
    return not overflow and (cell is int64_t or -9007199254740992 <= whole <= 9007199254740992)


cdef inline bint is_sequence(object item) noexcept:
    return type(item) is list or type(item) is tuple


cdef bint read_rows(PyObject** rows, cnp.ndarray result, cell* out) except -1:
    """Fill `result` from a sequence for each of its rows, or from one if it is a vector."""
    cdef Py_ssize_t i, j, width = result.shape[result.ndim - 1]
    cdef PyObject** items
    cdef bint has_float = False
    for i in range(result.shape[0] if result.ndim == 2 else 1):
        if not is_sequence(<object>rows[i]) or PySequence_Fast_GET_SIZE(<object>rows[i]) != width:
            return False
        items = PySequence_Fast_ITEMS(<object>rows[i])
        for j in range(width):
            if not read(<object>items[j], out + i * width + j):
                return False
            has_float |= PyFloat_CheckExact(<object>items[j])
    return cell is int64_t or has_float  # Booleans without a float are no floats to NumPy.


def from_list(items):
    """Numbers, or equally long rows of them, as int64 or else float64. None for anything else."""
    if not is_sequence(items) or not items:
        return None
    cdef int ndim = 2 if is_sequence(items[0]) else 1
    cdef cnp.npy_intp[2] shape = [len(items), len(items[0]) if ndim == 2 else 1]
    if not shape[1]:
        return None
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(ndim, shape, cnp.NPY_INT64, 0)
    cdef PyObject* whole = <PyObject*>items
    cdef PyObject** rows = PySequence_Fast_ITEMS(items) if ndim == 2 else &whole
    if read_rows(rows, result, <int64_t*>result.data):
        return result
    return result.view("f8") if read_rows(rows, result, <double*>result.data) else None


def from_objects(cnp.ndarray block not None):
    """A matrix of objects as float64, if all are plain numbers or None. Else None."""
    if block.ndim != 2 or not (cnp.PyArray_ISOBJECT(block) and cnp.PyArray_ISALIGNED(block)):
        return None
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(2, cnp.PyArray_DIMS(block), cnp.NPY_FLOAT64, 0)
    cdef double* out = <double*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t i, j
    cdef PyObject* item
    for i in range(cnp.PyArray_DIM(block, 0)):
        for j in range(cnp.PyArray_DIM(block, 1)):
            item = (<PyObject**>cnp.PyArray_GETPTR2(block, i, j))[0]
            if item == NULL or item == <PyObject*>None:
                out[0] = NAN
            elif not read(<object>item, out):
                return None
            out += 1
    return result
