# Takes hold of a column's or a frame's own memory through Arrow's C stream interface, so that a
# kernel can read the data of polars, pyarrow or any other producer without a copy and without
# linking to Arrow. The producer lends each batch of rows until its `release` is called. Here a
# capsule owns each batch, so the memory lives exactly as long as the capsule does.
# https://arrow.apache.org/docs/format/CStreamInterface.html

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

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

# The three ways in which Arrow lays out a column of strings.
cdef enum Layout:
    OFFSETS_32
    OFFSETS_64
    VIEWS  # 16 bytes: a size, and then up to 12 bytes of text, or a prefix, buffer and offset.

cdef struct Text:  # UTF-8, with no terminator.
    const char* start
    size_t size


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


cdef inline int64_t total_rows(list batches) except -1:
    cdef int64_t n_rows = 0
    for capsule in batches:
        n_rows += batch_in(capsule).length
    return n_rows


cdef inline Layout layout_of(bytes format) except *:
    if format == b"u":
        return OFFSETS_32
    if format == b"U":
        return OFFSETS_64
    if format == b"vu":
        return VIEWS
    raise TypeError("the kernel needs a column of strings")


cdef inline int32_t int32_at(const char* address) noexcept nogil:
    cdef int32_t value
    memcpy(&value, address, 4)
    return value


cdef inline Text text_at(const Batch* batch, Layout layout, int64_t row) noexcept nogil:
    """The string in this row of the batch, counted from its `offset`. It must not be null."""
    cdef const char* entry = <const char*>batch.buffers[1]
    cdef int64_t ends[2]
    cdef int32_t size
    row += batch.offset
    if layout == VIEWS:
        entry += 16 * row
        size = int32_at(entry)
        if size <= 12:
            return Text(entry + 4, size)
        return Text(
            <const char*>batch.buffers[2 + int32_at(entry + 8)] + int32_at(entry + 12), size
        )
    if layout == OFFSETS_32:
        ends[0], ends[1] = int32_at(entry + 4 * row), int32_at(entry + 4 * row + 4)
    else:
        memcpy(ends, entry + 8 * row, 16)
    return Text(<const char*>batch.buffers[2] + ends[0], ends[1] - ends[0])
