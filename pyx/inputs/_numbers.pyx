"""Reads tables of Python floats and integers, which NumPy converts ten times more slowly."""

cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact
from cpython.ref cimport PyObject
from libc.math cimport NAN

cnp.import_array()


cdef inline bint read(object item, double* out) except -1:
    """Store `item` if it is None or a plain number that a double holds exactly."""
    cdef int overflow = 0
    cdef long long whole
    if PyFloat_CheckExact(item):
        out[0] = PyFloat_AS_DOUBLE(item)
        return True
    if PyLong_CheckExact(item) or item is True or item is False:
        whole = PyLong_AsLongLongAndOverflow(item, &overflow)
        out[0] = <double>whole
        return not overflow and -9007199254740992 <= whole <= 9007199254740992
    out[0] = NAN
    return item is None


def from_lists(list rows not None):
    """Equally long lists or tuples of plain numbers as a float64 matrix; else None."""
    if not rows or type(rows[0]) not in (list, tuple):
        return None
    cdef cnp.npy_intp[2] shape = [len(rows), len(rows[0])]
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, 0)
    cdef double* out = <double*>cnp.PyArray_DATA(result)
    for row in rows:
        if type(row) not in (list, tuple) or len(row) != shape[1]:
            return None
        for item in row:
            if not read(item, out):
                return None
            out += 1
    return result


def from_objects(cnp.ndarray block not None):
    """An object matrix of plain numbers as a float64 matrix; else None."""
    if block.ndim != 2 or not (cnp.PyArray_ISOBJECT(block) and cnp.PyArray_ISALIGNED(block)):
        return None
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(2, cnp.PyArray_DIMS(block), cnp.NPY_FLOAT64, 0)
    cdef double* out = <double*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t i, j
    cdef PyObject* item
    for i in range(cnp.PyArray_DIM(block, 0)):
        for j in range(cnp.PyArray_DIM(block, 1)):
            item = (<PyObject**>cnp.PyArray_GETPTR2(block, i, j))[0]
            if item == NULL or not read(<object>item, out):
                return None
            out += 1
    return result
