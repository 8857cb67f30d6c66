"""From rows to tiers: sorts the rows, and adds up those that tie."""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array, clean
from foldwise._inputs.numeric.scores import sortable
from foldwise._inputs.numeric.weights import sum_dtype
from foldwise._kernels import _ordering, _ranking, _tiers
from foldwise._scores.ordering import order
from foldwise._scores.ranking import chunks_of_whole_ties, map_chunks, ranked_chunks
from foldwise._scores.tiers import Tiers
from foldwise._tuning.scores import SORT_GRAIN


class Rows(NamedTuple):
    """Vectors with an item for each row. `groups` holds codes below `n_groups`.

    In place of `is_positive`, rows that stand for many have `weights` for their positive class and
    `negative_weights` for the other.
    """

    is_positive: Array | None
    scores: Array
    weights: Array | None = None
    groups: Array | None = None
    n_groups: int = 1
    negative_weights: Array | None = None

    def where(self, is_kept: Array) -> "Rows":
        if np.count_nonzero(is_kept) == len(is_kept):
            return self
        (kept,) = is_kept.nonzero()  # A mask would branch on every row of every vector.
        vectors = self._asdict().items()
        return self._replace(**{name: v.take(kept) for name, v in vectors if np.ndim(v)})

    def with_weight(self) -> "Rows":
        """Without the rows of weight zero, which give no threshold."""
        return self if self.weights is None else self.where(self.weights != 0)


class Sweep(NamedTuple):
    """False and true positives as the threshold falls through the distinct scores.

    The counts have one item more than `thresholds`: they start at zero, above every score.
    """

    fps: Array
    tps: Array
    thresholds: Array

    def outcomes(self, start: int, stop: int) -> tuple[Array, Array, Array, Array]:
        """TN, FP, FN and TP at these thresholds."""
        fps, tps = self.fps[start + 1 : stop + 1], self.tps[start + 1 : stop + 1]
        return self.fps[-1] - fps, fps, self.tps[-1] - tps, tps


def count(rows: Rows, positions: Array | None = None) -> Tiers:
    """The tiers of these rows. If given, `positions` gets the number of each row's tier."""
    offsets, scores, positives, negatives = _tally(rows, sum_dtype(rows.weights), positions)
    return Tiers(offsets, scores, positives[1:], negatives[1:])


def sweep(rows: Rows, dtype: type = np.float64) -> Sweep:
    offsets, scores, tps, fps = _tally(rows.with_weight(), dtype, None)
    _tiers.accumulate(offsets, tps[1:], fps[1:])
    return Sweep(fps, tps, scores)


def _tally(rows: Rows, dtype: type, positions: Array | None) -> tuple[Array, Array, Array, Array]:
    """The four arrays of `Tiers`, but with a zero before the counts for a `Sweep` to start on."""
    values, restore = sortable(rows.scores)
    offsets = np.zeros(rows.n_groups + 1, np.int64)
    is_plain = rows.weights is None and rows.groups is None and positions is None
    if is_plain and rows.is_positive is not None:
        scores, *counts = _tally_words(rows.is_positive, values, dtype)
        offsets[1:] = len(scores)
    else:
        scores, *counts = _tally_tags(rows, values, dtype, offsets, positions)
    return offsets, restore(scores), counts[0], counts[1]


def _tally_words(is_positive: Array, values: Array, dtype: type) -> list[Array]:
    chunks = ranked_chunks(is_positive, values)
    sizes = map_chunks(lambda chunk: _ranking.distinct(chunk[0]), chunks, len(values))
    return _filled(lambda i, _, *out: _ranking.count_ties(*chunks[i], *out), sizes, values, dtype)


def _tally_tags(
    rows: Rows, values: Array, dtype: type, offsets: Array, positions: Array | None
) -> list[Array]:
    tags, layout, values = order(values, rows.is_positive, rows.groups, rows.n_groups)
    weights, negative_weights = (
        None if side is None else clean(side, dtype)
        for side in (rows.weights, rows.negative_weights)
    )
    chunks = chunks_of_whole_ties(tags, layout.score_shift, SORT_GRAIN)
    sizes = map_chunks(
        lambda at: _ordering.distinct(tags[at], layout, values[at]), chunks, len(tags)
    )
    stops = offsets[1:]

    def fill(i: int, first: int, scores: Array, positives: Array, negatives: Array) -> None:
        source = tags[chunks[i]], layout, values[chunks[i]], len(tags), weights, negative_weights
        _ordering.count_ties(*source, scores, positives, negatives, first, stops, positions)

    arrays = _filled(fill, sizes, values, dtype)
    # A chunk's last group may go on in the next, so the kernel leaves its end to be set here.
    for chunk, stop in zip(chunks, accumulate(sizes), strict=True):
        group = tags.item(chunk.stop - 1) >> layout.group_shift
        stops[group] = max(stops[group], stop)
    if rows.n_groups > 1:  # A group without rows ends where the one before it does.
        np.maximum.accumulate(offsets, out=offsets)
    return arrays


def _filled(
    fill: Callable[[int, int, Array, Array, Array], None],
    sizes: list[int],
    values: Array,
    dtype: type,
) -> list[Array]:
    """Scores and counts, once `fill` has written each chunk's number of tiers."""
    edges = [0, *accumulate(sizes)]
    scores = np.empty(edges[-1], values.dtype)
    positives: Array = np.empty(edges[-1] + 1, dtype)
    negatives = np.empty_like(positives)
    positives[0] = negatives[0] = 0

    def fill_chunk(i: int) -> None:
        slots = slice(edges[i] + 1, edges[i + 1] + 1)
        fill(i, edges[i], scores[edges[i] : edges[i + 1]], positives[slots], negatives[slots])

    map_chunks(fill_chunk, range(len(sizes)), len(values))
    return [scores, positives, negatives]
