"""Labels that are not numbers, as a short list of words and each row's position in it."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, block, exact_array, has_nulls, is_instance, is_missing
from foldwise._kernels import encode
from foldwise._threads import for_chunks

_GRAIN = 100_000
# Below this many rows, setting up a polars query costs more than making Python strings.
_POLARS_QUERY_ROWS = 2_000


def from_dictionary(column: Any) -> tuple[Array, Array] | None:
    """The words and positions of a categorical or text column, as its own library finds them."""
    if is_instance(column, "pandas", "Series", "Index"):
        if isinstance(column.dtype, np.dtype):
            return None
        column = column.array
    if is_instance(column, "pandas", "Categorical"):
        return None if has_nulls(column) else (_plain(column.categories), column.codes)
    if is_instance(column, "pandas.arrays", "ArrowExtensionArray"):
        column = column.__arrow_array__()
    if is_instance(column, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(column)
    if is_instance(column, "polars", "Series") and len(column) >= _POLARS_QUERY_ROWS:
        return _from_polars(column)
    return None


def from_objects(items: Array, name: str, *, spell_out_mixed: bool) -> tuple[Array, Array]:
    """The words and positions of a vector of objects. Equal objects are one word."""
    try:
        words, positions = encode.factorize_objects(items)
    except TypeError as error:
        raise ValueError(
            f"{name} holds something that is not a label ({error}). Sequence of sequences are no "
            "longer supported as a legacy multi-label data representation."
        ) from error
    if spell_out_mixed and len({isinstance(w, str) for w in words if not is_missing(w)}) > 1:
        spelled = (item if is_missing(item) else str(item) for item in items)
        words, positions = encode.factorize_objects(np.fromiter(spelled, object))
    return exact_array(words), positions


def from_fixed_width(items: Array) -> tuple[Array, Array]:
    """The words and positions of a vector whose items are equal when their bytes are."""
    positions = np.empty(len(items), np.int32)
    found: dict[int, Array] = {}

    def number_chunk(start: int, stop: int) -> None:
        chunk = block(items, start, stop)
        found[start] = chunk[encode.factorize(chunk, positions[start:stop])]

    for_chunks(number_chunk, len(items), _GRAIN)
    if len(found) == 1:
        return found[0], positions

    words, merged = np.unique(np.concatenate([*found.values()]), return_inverse=True)
    ends = np.cumsum([len(chunk_words) for chunk_words in found.values()])
    tables = dict(zip(found, np.split(merged.astype(np.int32), ends[:-1]), strict=True))

    def renumber_chunk(start: int, stop: int) -> None:
        encode.recode(positions[start:stop], 0, tables[start], positions[start:stop])

    for_chunks(renumber_chunk, len(items), _GRAIN)
    return words, positions


def _plain(words: Any) -> Array:
    array = np.asarray(words)
    return exact_array(array.tolist()) if array.dtype.kind == "O" else array


def _from_arrow(column: Any) -> tuple[Array, Array] | None:
    import pyarrow as pa

    if column.null_count or not len(column) or pa.types.is_primitive(column.type):
        return None
    if pa.types.is_nested(column.type):
        return None
    encoded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.combine_chunks()
    if encoded.dictionary.null_count:
        return None
    return _plain(encoded.dictionary), encoded.indices.to_numpy()


def _from_polars(column: Any) -> tuple[Array, Array] | None:
    import polars as pl

    if column.dtype not in (pl.String, pl.Categorical, pl.Enum) or column.has_nulls():
        return None
    if column.dtype != pl.Enum:
        column = column.cast(pl.Enum(column.unique().cast(pl.String)))
    return _plain(column.dtype.categories), column.to_physical().to_numpy()
