"""Labels that are not numbers, as a short list of words and each row's position in it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from foldwise._inputs.arrays import (
    Array,
    block,
    clean,
    exact_array,
    has_nulls,
    is_instance,
    is_missing,
)
from foldwise._kernels import distinct, encode
from foldwise._threads import for_chunks, thread_count

_LEAST_GRAIN, _MOST_GRAIN = 100_000, 2**22
# Below these numbers of rows, setting up a query costs more than making Python strings.
_POLARS_QUERY_ROWS = 7_000
_ARROW_QUERY_ROWS = 900
_FIRST_ROWS = 1_000


def from_dictionary(column: Any) -> tuple[Array, Array] | None:
    """The words and positions of a categorical or text column, as its own library finds them."""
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
        words, positions = distinct.factorize_objects(items)
    except TypeError as error:
        raise ValueError(
            f"{name} holds something that is not a label ({error}). Sequence of sequences are no "
            "longer supported as a legacy multi-label data representation."
        ) from error
    if spell_out_mixed and len({isinstance(w, str) for w in words if not is_missing(w)}) > 1:
        spelled = (item if is_missing(item) else str(item) for item in items)
        words, positions = distinct.factorize_objects(np.fromiter(spelled, object))
    return exact_array(words), positions


def from_fixed_width(items: Array) -> tuple[Array, Array]:
    """The words and positions of a vector whose items are equal when their bytes are."""
    return _number_in_chunks(lambda start, stop: _by_bytes(block(items, start, stop)), len(items))


def _by_bytes(items: Array) -> tuple[Array, Array]:
    positions = np.empty(len(items), np.int32)
    return items[distinct.factorize(items, positions)], positions


def _number_in_chunks(
    number: Callable[[int, int], tuple[Array, Array]], n_rows: int
) -> tuple[Array, Array]:
    """Let each chunk find its own words, and then translate its positions to the joint list."""
    if n_rows < 2 * _LEAST_GRAIN:
        return number(0, n_rows)
    found: dict[int, tuple[Array, Array]] = {}
    # Each chunk may list every word again, so there is about one for each thread.
    grain = min(max(n_rows // (2 * thread_count() - 1), _LEAST_GRAIN), _MOST_GRAIN)
    for_chunks(lambda start, stop: found.update({start: number(start, stop)}), n_rows, grain)
    if len(found) == 1:
        return found[0]

    word_lists = [chunk_words for chunk_words, _ in found.values()]
    listed = np.concatenate(word_lists)
    if listed.dtype.kind == "O":
        words, merged = from_objects(listed, "", spell_out_mixed=False)
    else:
        words, merged = _by_bytes(listed)
    ends = np.cumsum([len(chunk_words) for chunk_words in word_lists])
    tables = dict(zip(found, np.split(merged, ends[:-1]), strict=True))
    positions = np.empty(n_rows, np.uint8 if len(words) <= 256 else np.int32)

    def translate(start: int, stop: int) -> None:
        encode.recode(clean(found[start][1]), 0, tables[start], positions[start:stop])

    for_chunks(translate, n_rows, grain)
    return words, positions


def _plain(words: Any) -> Array:
    array = np.asarray(words)
    return exact_array(array.tolist()) if array.dtype.kind == "O" else array


def _from_arrow(column: Any) -> tuple[Array, Array] | None:
    import pyarrow as pa

    def unpack(encoded: Any) -> tuple[Array, Array]:
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.combine_chunks()
        return _plain(encoded.dictionary), encoded.indices.to_numpy()

    if column.null_count or not len(column):
        return None
    if pa.types.is_dictionary(column.type):
        return unpack(column)
    if column.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return None
    if len(column) < _ARROW_QUERY_ROWS:
        strings = column.to_numpy(zero_copy_only=False)
        return from_objects(strings, "", spell_out_mixed=False)
    return _number_in_chunks(lambda a, b: unpack(column[a:b].dictionary_encode()), len(column))


def _from_polars(column: Any) -> tuple[Array, Array] | None:
    import polars as pl

    def number(start: int, stop: int) -> tuple[Array, Array]:
        # The first rows usually hold every word, and searching them all doubles the cost.
        chunk = column.slice(start, stop - start)
        for rows in (chunk.slice(0, _FIRST_ROWS), chunk):
            encoded = chunk.cast(pl.Enum(rows.unique().cast(pl.String)), strict=False)
            if not encoded.has_nulls():
                break
        return unpack(encoded)

    def unpack(encoded: Any) -> tuple[Array, Array]:
        return exact_array(encoded.dtype.categories.to_list()), encoded.to_physical().to_numpy()

    if column.dtype not in (pl.String, pl.Categorical, pl.Enum) or column.has_nulls():
        return None
    return unpack(column) if column.dtype == pl.Enum else _number_in_chunks(number, len(column))
