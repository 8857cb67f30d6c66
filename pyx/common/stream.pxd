# Takes hold of a column's or frame's own memory, through Arrow's C stream interface.

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from libc.stdint cimport int64_t, uint8_t

# The layout of these three is fixed by the interface.
cdef struct Schema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags, n_children
    Schema** children
    Schema* dictionary
    void (*release)(Schema*) noexcept nogil
    void* private_data

cdef struct Batch:
    int64_t length, null_count, offset, n_buffers, n_children
    const uint8_t** buffers
    Batch** children
    Batch* dictionary
    void (*release)(Batch*) noexcept nogil
    void* private_data

cdef struct Stream:
    int (*get_schema)(Stream*, Schema*) noexcept nogil
    int (*get_next)(Stream*, Batch*) noexcept nogil
    const char* (*get_last_error)(Stream*) noexcept nogil
    void (*release)(Stream*) noexcept nogil
    void* private_data


cdef inline Batch* batch_in(object capsule) noexcept:
    return <Batch*>PyCapsule_GetPointer(capsule, NULL)


cdef inline void drop_batch(object capsule) noexcept:
    cdef Batch* batch = batch_in(capsule)
    if batch.release:
        batch.release(batch)
    PyMem_Free(batch)


cdef inline int check(int error) except -1:
    if error:
        raise OSError(error, "the data could not be exported")
    return 0


cdef inline bytes format_of(const Schema* schema):
    return b"" if schema.dictionary else schema.format


cdef inline tuple export(object source):
    """Its format, those of its children, and a capsule for each batch that has rows."""
    owner = source.__arrow_c_stream__()  # It releases the stream when it is dropped.
    cdef Stream* stream = <Stream*>PyCapsule_GetPointer(owner, "arrow_array_stream")
    cdef Schema schema
    cdef Batch* batch
    cdef list batches = []
    check(stream.get_schema(stream, &schema))
    try:
        formats = format_of(&schema), [
            format_of(schema.children[j]) for j in range(schema.n_children)
        ]
    finally:
        schema.release(&schema)
    while True:
        batch = <Batch*>PyMem_Calloc(1, sizeof(Batch))
        if not batch:
            raise MemoryError
        capsule = PyCapsule_New(batch, NULL, drop_batch)
        check(stream.get_next(stream, batch))
        if not batch.release:
            return (*formats, batches)
        if batch.length:
            batches.append(capsule)
