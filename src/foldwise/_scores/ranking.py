"""Unweighted rows in order of descending score, each packed with its class into one word."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from operator import add, iadd
from typing import TypeVar

import numpy as np

from foldwise._inputs.arrays import Array, block
from foldwise._inputs.numeric.scores import sortable
from foldwise._kernels import _ranking
from foldwise._threads import for_chunks, reduce_chunks, thread_count
from foldwise._tuning.scores import RANKING_GRAIN, SORT_GRAIN

T = TypeVar("T")
Chunk = TypeVar("Chunk")


def ranked_chunks(is_positive: Array, values: Array) -> list[tuple[Array, bool]]:
    """The sorted words in chunks of whole ties, each with whether its scores are below zero."""
    words, split = _pack(is_positive, values)
    sides = words[:split], words[split:]
    steps = [_ranking.direction(side, 0) for side in sides]
    if not all(steps):
        sort_words(words, split, thread_count())
    elif -1 in steps:  # A ranked list needs no sorting.
        for side, step in zip(sides, steps, strict=True):
            side[:] = side[::step]
    return [
        (side[rows], below_zero)
        for side, below_zero in zip(sides, (False, True), strict=True)
        for rows in chunks_of_whole_ties(side, 1, RANKING_GRAIN)
    ]


def concordance(is_positive: Array, scores: Array) -> float:
    """The ROC area, as the exact share of pairs that the positive row wins."""
    values, _ = sortable(scores)
    chunks = [words for words, _ in ranked_chunks(is_positive, values)]
    counted = map_chunks(lambda words: (len(words), *_ranking.pairs(words)), chunks, len(values))
    n_rows, positives, half_wins = reduce(_merge_pairs, counted)
    return half_wins / (2 * positives * (n_rows - positives))


def sort_words(words: Array, split: int, n_threads: int) -> None:
    """Sort each side of `split` in place. Partitioning first gives threads equal shares."""
    if n_threads < 2 or len(words) < 2 * SORT_GRAIN:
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
    for_chunks(lambda share, _: sort_words(*shares[share]), 2, 1)


def chunks_of_whole_ties(words: Array, shift: int, grain: int) -> list[slice]:
    """Cut sorted words into chunks, but never between two that agree above `shift`."""
    if len(words) < 2 * grain:
        return [slice(0, len(words))] if len(words) else []
    n_chunks = 1 << (len(words) // grain).bit_length() - 1  # A power of two shares out evenly.
    edges = words.searchsorted(words[:: len(words) // n_chunks + 1] >> shift << shift)
    return [slice(*pair) for pair in pairwise(sorted({*edges.tolist(), len(words)}))]


def map_chunks(work: Callable[[Chunk], T], chunks: Sequence[Chunk], n_rows: int) -> list[T]:
    """`work` of each chunk, on threads if the rows in all of them repay that."""
    if n_rows < 2 * SORT_GRAIN:
        return [work(chunk) for chunk in chunks]
    return reduce_chunks(lambda a, b: [work(chunk) for chunk in chunks[a:b]], iadd, len(chunks), 1)


def _pack(is_positive: Array, values: Array) -> tuple[Array, int]:
    """Each row's word, and how many rows are not below zero. Their words come first."""

    def count_below_zero(start: int, stop: int) -> list[tuple[int, int]]:
        return [(start, int(np.count_nonzero(values[start:stop] < 0)))]

    n_below = 0
    lower_rows = {}
    for start, n_rows in reduce_chunks(count_below_zero, add, len(values), RANKING_GRAIN):
        lower_rows[start] = n_below, n_rows
        n_below += n_rows
    split = len(values) - n_below
    words = np.empty(len(values), np.uint32 if values.itemsize == 4 else np.uint64)

    def pack_chunk(start: int, stop: int) -> None:
        before, n_rows = lower_rows[start]
        rows = values[start:stop], block(is_positive, start, stop)
        _ranking.pack(*rows, words, start - before, split + before, n_rows)

    for_chunks(pack_chunk, len(values), RANKING_GRAIN)
    return words, split


def _merge_pairs(above: tuple[int, int, int], below: tuple[int, int, int]) -> tuple[int, int, int]:
    """Each holds its rows, its positive rows and their half wins."""
    (rows_above, positives_above, wins_above), (rows, positives, wins) = above, below
    across = 2 * positives_above * (rows - positives)
    return rows_above + rows, positives_above + positives, wins_above + wins + across
