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
from foldwise._kernels import _dictionaries, _encoding, _texts
from foldwise._threads import for_chunks, thread_count

_LEAST_GRAIN, _MOST_GRAIN = 100_000, 2**22
_POLARS_QUERY_ROWS = 5_000  # Below this, asking for codes costs more than hashing the text.


def from_dictionary(column: Any) -> tuple[Array, Array] | None:
    """The words and positions of a categorical column, or of text in Arrow's layout."""
    if is_instance(column, "pandas", "Categorical"):
        return None if has_nulls(column) else (_plain(column.categories), column.codes)
    if is_instance(column, "pandas.arrays", "ArrowExtensionArray"):
        column = column.__arrow_array__()
    if is_instance(column, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(column)
    if is_instance(column, "polars", "Series"):
        return _from_polars(column)
    return None


def from_objects(items: Array, name: str, *, spell_out_mixed: bool) -> tuple[Array, Array]:
    """The words and positions of a vector of objects. Equal objects are one word."""
    try:
        words, positions = _dictionaries.factorize_objects(items)
    except TypeError as error:
        raise ValueError(
            f"{name} holds something that is not a label ({error}). Sequence of sequences are no "
            "longer supported as a legacy multi-label data representation."
        ) from error
    if spell_out_mixed and len({isinstance(w, str) for w in words if not is_missing(w)}) > 1:
        spelled = (item if is_missing(item) else str(item) for item in items)
        words, positions = _dictionaries.factorize_objects(np.fromiter(spelled, object))
    return exact_array(words), positions


def from_fixed_width(items: Array) -> tuple[Array, Array]:
    """The words and positions of a vector whose items are equal when their bytes are."""
    return _number_in_chunks(lambda start, stop: _by_bytes(block(items, start, stop)), len(items))


def _by_bytes(items: Array) -> tuple[Array, Array]:
    positions = np.empty(len(items), np.int32)
    return items[_dictionaries.factorize(items, positions)], positions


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
        _encoding.recode(clean(found[start][1]), 0, tables[start], positions[start:stop])

    for_chunks(translate, n_rows, grain)
    return words, positions


def _plain(words: Any) -> Array:
    array = np.asarray(words)
    return exact_array(array.tolist()) if array.dtype.kind == "O" else array


def _from_text(column: Any) -> tuple[Array, Array]:
    def number(start: int, stop: int) -> tuple[Array, Array]:
        words, positions = _texts.factorize(column.slice(start, stop - start))
        return exact_array(words), positions

    return _number_in_chunks(number, len(column))


def _from_arrow(column: Any) -> tuple[Array, Array] | None:
    import pyarrow as pa

    if column.null_count or not len(column):
        return None
    is_chunked = isinstance(column, pa.ChunkedArray)
    if pa.types.is_dictionary(column.type):
        if is_chunked:
            column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        return _plain(column.dictionary), column.indices.to_numpy()
    if column.type in (pa.string(), pa.large_string(), pa.string_view()):
        return _from_text(column if is_chunked else pa.chunked_array([column]))
    return None


def _from_polars(column: Any) -> tuple[Array, Array] | None:
    import polars as pl

    dtype = column.dtype
    if not isinstance(dtype, pl.String | pl.Categorical | pl.Enum):
        return None
    if column.has_nulls() or not len(column):
        return None
    column = column.alias("")  # A name with a NUL in it could not be exported.
    if isinstance(dtype, pl.String):
        return _from_text(column)
    if len(column) < _POLARS_QUERY_ROWS:
        return _from_text(column.cast(pl.String))
    codes = column.to_physical().to_numpy()
    if isinstance(dtype, pl.Enum):
        return exact_array(dtype.categories.to_list()), codes

    # A Categorical's codes count the categories of every such column in the process.
    def number(start: int, stop: int) -> tuple[Array, Array]:
        positions = np.empty(stop - start, np.int32)
        first_rows = _dictionaries.factorize(block(codes, start, stop), positions)
        return exact_array(column.slice(start).gather(first_rows).to_list()), positions

    return _number_in_chunks(number, len(column))
