"""Rows in order of descending score. Sorting values is several times faster than an arg-sort."""

from collections.abc import Callable
from operator import add
from typing import NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, block, clean
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.numeric.scores import sortable
from foldwise._inputs.numeric.weights import sum_dtype
from foldwise._kernels import _ranking
from foldwise._threads import for_chunks, reduce_chunks, thread_count

GRAIN = 200_000
_SORT_GRAIN = 40_000
_LONG_RUN = 500


class Side(NamedTuple):
    """The sorted words of the rows on one side of zero, and their weights."""

    words: Array
    weights: Array | None


class Ranking(NamedTuple):
    """`restore` turns scores of `score_dtype` back into the caller's dtype."""

    from_zero: Side
    below_zero: Side
    score_dtype: np.dtype[np.generic]
    restore: Callable[[Array], Array]


def rank(is_positive: Array, scores: Array, weights: Array | None) -> Ranking:
    """Sort the rows, leaving out those of weight zero."""
    if weights is not None:
        weights = clean(weights, sum_dtype(weights))
        if np.count_nonzero(has_weight := weights != 0) < len(weights):
            (rows,) = has_weight.nonzero()  # Three masks would each branch on every row.
            is_positive, scores, weights = is_positive[rows], scores[rows], weights[rows]
    values, restore = sortable(scores)
    words, weights, split = _pack(is_positive, values, weights)
    if weights is None:
        upper, lower = words[:split], words[split:]
        if (step := _ranking.direction(upper, False)) and (
            other := _ranking.direction(lower, False)
        ):
            upper, lower = clean(upper[::step]), clean(lower[::other])
        else:
            _sort(words, split, thread_count())
        return Ranking(Side(upper, None), Side(lower, None), values.dtype, restore)
    from_zero = _sort_with_weights(words[:split], weights[:split])
    below_zero = _sort_with_weights(words[split:], weights[split:])
    return Ranking(from_zero, below_zero, values.dtype, restore)


def _pack(
    is_positive: Array, values: Array, weights: Array | None
) -> tuple[Array, Array | None, int]:
    def count_below_zero(start: int, stop: int) -> list[tuple[int, int]]:
        return [(start, int(np.count_nonzero(values[start:stop] < 0)))]

    n_below = 0
    lower_rows = {}
    for start, n_rows in reduce_chunks(count_below_zero, add, len(values), GRAIN):
        lower_rows[start] = n_below, n_rows
        n_below += n_rows
    split = len(values) - n_below
    words = np.empty(len(values), np.uint32 if values.itemsize == 4 else np.uint64)
    # With every score on one side of zero, the rows keep their order.
    moved = None if weights is None or not 0 < split < len(values) else np.empty_like(weights)

    def pack_chunk(start: int, stop: int) -> None:
        before, n_rows = lower_rows[start]
        chunk_weights = None if weights is None or moved is None else weights[start:stop]
        rows = values[start:stop], block(is_positive, start, stop), chunk_weights
        if not _ranking.pack(*rows, words, moved, start - before, split + before, n_rows):
            raise ValueError("y_score changed while it was read.")

    for_chunks(pack_chunk, len(values), GRAIN)
    return words, weights if moved is None else moved, split


def _sort(words: Array, split: int, n_threads: int) -> None:
    """Sort each side of `split` in place. Partitioning first gives threads equal shares."""
    if n_threads < 2 or len(words) < 2 * _SORT_GRAIN:
        words[:split].sort()
        words[split:].sort()
        return
    n_left = n_threads // 2
    cut = len(words) * n_left // n_threads
    if cut < split:
        words[:split].partition(cut)
    else:
        words[split:].partition(cut - split)
    shares = [
        (words[:cut], min(split, cut), n_left),
        (words[cut:], max(split - cut, 0), n_threads - n_left),
    ]
    for_chunks(lambda share, _: _sort(*shares[share]), 2, 1)


def _sort_with_weights(words: Array, weights: Array) -> Side:
    """Sort tags, each the leading bits of a score and then a row number, and fetch their rows.

    The input fixes the order of tied rows, so their weights always add up to the same bits.
    """
    if step := _ranking.direction(words, True):  # A ranked list needs no sorting.
        return Side(clean(words[::step]), clean(weights[::step]))
    n_rows = len(words)
    low, high = (word >> 1 for word in Labels("y_score", words).bounds())
    row_bits = n_rows.bit_length()
    lost_bits = max((high - low).bit_length() + row_bits - 64, 0)
    tags = np.empty(n_rows, np.uint64)
    # Fresh memory is dear, so each weight takes the place of the tag that fetched it.
    sorted_words, sorted_weights = np.empty_like(words), tags.view(weights.dtype)
    if _ranking.deal(words, weights, low, sorted_words, sorted_weights):
        return Side(sorted_words, sorted_weights)  # Votes and grades need only be counted.

    def tag(start: int, stop: int) -> None:
        _ranking.tag(words[start:stop], low, lost_bits, row_bits, start, tags[start:stop])

    def fetch(start: int, stop: int) -> None:
        out = sorted_words[start:stop], sorted_weights[start:stop]
        _ranking.fetch(tags[start:stop], row_bits, words, weights, *out)

    for_chunks(tag, n_rows, GRAIN)
    _sort(tags, 0, thread_count())
    for_chunks(fetch, n_rows, GRAIN // 4)
    if lost_bits:
        _settle(sorted_words, sorted_weights, low, lost_bits)
    return Side(sorted_words, sorted_weights)


def _settle(words: Array, weights: Array, low: int, lost_bits: int) -> None:
    """Finish the order within runs of scores so close that their tags could not tell them apart."""

    def find_unsettled(start: int, stop: int) -> list[Array]:
        codes = words[start : stop + 1] >> 1
        return [(codes[1:][codes[1:] < codes[:-1]] - low) >> lost_bits]

    runs = np.concatenate(reduce_chunks(find_unsettled, add, len(words) - 1, _SORT_GRAIN))
    if not len(runs):
        return
    first_codes = (runs[np.append(True, runs[1:] != runs[:-1])] << lost_bits) + low
    last_codes = np.minimum(first_codes + ((1 << lost_bits) - 1), 2**63 - 1)
    # The runs are in order among themselves, which is all that a search for their edges needs.
    starts = words.searchsorted(first_codes << 1)
    stops = words.searchsorted(last_codes << 1 | 1, "right")

    is_long = stops - starts > _LONG_RUN
    for run in map(slice, starts[is_long], stops[is_long]):
        words[run], weights[run] = _sort_with_weights(words[run], weights[run])
    lengths = np.where(is_long, 0, stops - starts)
    slots = np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)
    order = slots[(words[slots] >> 1).argsort(kind="stable")]
    words[slots], weights[slots] = words[order], weights[order]
