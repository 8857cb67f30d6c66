"""Rows in order of group and descending score, as sorted tags that hold their row numbers."""

from operator import add, iadd
from typing import NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, block
from foldwise._kernels import _ordering, _ranking
from foldwise._scores.ranking import sort_words
from foldwise._threads import for_chunks, reduce_chunks, thread_count
from foldwise._tuning.scores import RANKING_GRAIN, SORT_GRAIN

_TAG_BITS = 63


class Layout(NamedTuple):
    """The bits at which a tag's score and group begin, and how many of the score's do not fit."""

    score_shift: int
    group_shift: int
    lost_bits: int


class Ordering(NamedTuple):
    """The sorted tags, and the score of each."""

    tags: Array
    layout: Layout
    values: Array

    def rows(self) -> Array:
        rows: Array = self.tags.view(np.int64) & (1 << self.layout.score_shift) - 1
        rows >>= 1
        return rows


def order(
    values: Array, is_positive: Array | None, groups: Array | None, n_groups: int
) -> Ordering:
    """Sort rows whose scores are `sortable`.

    The input alone fixes the order of tied rows, so their weights always add up to the same bits.
    """
    n_rows = len(values)
    tags = np.empty(n_rows, np.uint64)
    if not n_rows:
        return Ordering(tags, Layout(1, 1, 0), values)
    ends: tuple[int, ...] = reduce_chunks(
        lambda a, b: _ordering.extent(values[a:b]), add, n_rows, RANKING_GRAIN
    )
    highest = max(ends)
    score_bits = (highest - min(ends)).bit_length()
    score_shift = (n_rows - 1).bit_length() + 1
    group_bits = (n_groups - 1).bit_length()
    kept_bits = min(score_bits, _TAG_BITS - group_bits - score_shift)
    layout = Layout(score_shift, score_shift + kept_bits, score_bits - kept_bits)

    def tag(start: int, stop: int) -> None:
        _ordering.distances(values[start:stop], highest, tags[start:stop])
        labels = None if is_positive is None else block(is_positive, start, stop)
        codes = None if groups is None else block(groups, start, stop, np.int32)
        _ordering.tag(tags[start:stop], layout, start, labels, codes)

    for_chunks(tag, n_rows, SORT_GRAIN)
    if step := _ranking.direction(tags, score_shift):  # A ranked list needs no sorting.
        tags = np.ascontiguousarray(tags[::step])
    elif kept_bits + group_bits <= _ordering.COUNTING_SORT_BITS:  # Such as votes or grades.
        unsorted, tags = tags, np.empty_like(tags)
        _ordering.counting_sort(unsorted, layout, tags)
    else:
        sort_words(tags, 0, thread_count())
    ordering = Ordering(tags, layout, np.empty_like(values))

    def fetch(start: int, stop: int) -> None:
        _ordering.fetch(tags[start:stop], layout, values, ordering.values[start:stop])

    for_chunks(fetch, n_rows, SORT_GRAIN)
    if layout.lost_bits:
        _order_close_scores(ordering, highest)
    return ordering


def _order_close_scores(ordering: Ordering, highest: int) -> None:
    """Finish the order within runs of scores that differ only in the bits that their tags lost.

    Each such run becomes a group of a second, smaller sort, by those bits alone.
    """
    tags, (shift, _, lost_bits), values = ordering

    def find_disorder(start: int, stop: int) -> list[Array]:
        slots = (values[start + 1 : stop + 1] > values[start:stop]).nonzero()[0]
        if not len(slots):
            return []
        slots += start
        runs = tags[slots] >> shift
        return [runs[runs == tags[slots + 1] >> shift]]

    found = reduce_chunks(find_disorder, iadd, len(tags) - 1, RANKING_GRAIN)
    if not any(map(len, found)):
        return
    runs = np.concatenate(found)
    runs = runs[np.append(True, runs[1:] != runs[:-1])]
    # The runs are in order among themselves, which is all that a search for their edges needs.
    starts, stops = tags.searchsorted(runs << shift), tags.searchsorted(runs + 1 << shift)
    lengths = stops - starts
    slots = np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)
    low_bits = np.empty(len(slots), np.uint64)
    _ordering.distances(values[slots], highest, low_bits)
    low_bits &= (1 << lost_bits) - 1
    codes = np.repeat(np.arange(len(runs), dtype=np.int32), lengths)
    moved = slots[order(-low_bits.view(np.int64), None, codes, len(runs)).rows()]
    tags[slots], values[slots] = tags[moved], values[moved]
