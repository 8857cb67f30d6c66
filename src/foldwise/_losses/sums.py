"""The one reduction behind every loss: each row's loss, weighted and summed in float64."""

from math import isfinite
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from foldwise._inputs.arrays import Array, at, clean, not_finite
from foldwise._inputs.labels.column import Labels
from foldwise._kernels import _sums
from foldwise._threads import reduce_chunks
from foldwise._tuning.scaling import LOSS_SUM_CELLS

Loss: TypeAlias = Literal["squared", "absolute", "log", "brier", "top_k"]

_OF_AMOUNTS = ("squared", "absolute")
_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_EPS_BY_CHAR = {char: float(np.finfo(char).eps) for char in "efd"}


class Total(NamedTuple):
    """The weighted sum of some rows' losses, by column for amounts that have several."""

    loss: Any
    weight: float
    rows_sum_to_one: bool = True
    seen: int = 0  # A bit for each column that a true class has, if there are at most 32 columns.

    def merge(self, other: "Total") -> "Total":
        sums_to_one = self.rows_sum_to_one and other.rows_sum_to_one
        seen = self.seen | other.seen
        return Total(self.loss + other.loss, self.weight + other.weight, sums_to_one, seen)

    def mean(self) -> Any:
        if not self.weight:
            raise ZeroDivisionError("Weights sum to zero, so the losses have no mean.")
        return self.loss / self.weight


class Losses(NamedTuple):
    """Rows whose losses are computed a block at a time. The arrays may have any real dtype.

    For "squared" and "absolute", `truth` and `predicted` are amounts of one shape.

    For the others, `predicted` has a column of scores for each class, and a row's class has the
    column `truth - first`, or the entry of the int32 `lookup` at that position. A vector holds the
    probabilities of the second of two classes, and its Brier loss is then `(y - p) ** 2`. For a
    table that loss is summed over the columns. Log loss clips at the machine epsilon of the scores'
    dtype. "top_k" is 1 where the true class has one of the `k` highest scores.

    NaN, infinity and a probability outside 0 to 1 are refused, under the arguments' `names`.
    With `names=None` they, and a class without a column, make the total NaN or infinite instead.
    """

    loss: Loss
    truth: Array | Labels
    predicted: Array
    names: tuple[str, str] | None = ("y_true", "y_pred")
    first: int = 0
    lookup: Array | None = None
    k: int = 1

    def total(self, weights: Array | None = None, out: Array | None = None) -> Total:
        """The sum over all rows. Each row's term is also written to `out`, if that is given."""
        n_rows = len(self.predicted)
        if self.predicted.size < LOSS_SUM_CELLS:
            return self.of_rows(0, n_rows, weights, out)

        def work(start: int, stop: int) -> Total:
            return self.of_rows(start, stop, weights, None if out is None else out[start:stop])

        return reduce_chunks(work, Total.merge, n_rows, self.grain())

    def grain(self) -> int:
        """The fewest rows in a thread's chunk. There must be a row."""
        return max(LOSS_SUM_CELLS // self.predicted[0].size, 1)

    def each_row(self) -> Array:
        """Each row's own loss. Amounts must have a single column."""
        losses = np.empty(len(self.predicted))
        self.total(out=losses)
        return losses

    def of_rows(self, start: int, stop: int, weights: Array | None, out: Array | None) -> Total:
        """The sum over one chunk. `weights` covers all rows, and `out` only these."""
        loss, truth, predicted, names, first, lookup, k = self
        truth = truth.block(start, stop) if isinstance(truth, Labels) else truth[start:stop]
        predicted = predicted[start:stop]
        if weights is not None:
            weights = clean(weights[start:stop], _FLOAT64)
        found: tuple[Any, ...]
        if loss in _OF_AMOUNTS:
            # A data frame's cells lie column after column, and putting them in rows would be slow.
            by_column = truth.ndim == 2 and (_is_by_column(truth) or _is_by_column(predicted))
            left, right = (truth.T, predicted.T) if by_column else (truth, predicted)
            found = _sums.of_amounts(loss, _amounts(left), _amounts(right), by_column, weights, out)
        else:
            eps = _EPS_BY_CHAR.get(predicted.dtype.char, _EPS_BY_CHAR["d"])
            truth = _reals(truth) if truth.dtype.kind == "f" else clean(truth)
            scores = _scores(predicted)
            found = _sums.of_scores(loss, truth, first, lookup, scores, weights, out, eps, k)
        total = Total(*found)
        sums = total.loss
        if names and not (isfinite(sums) if type(sums) is float else np.isfinite(sums).all()):
            self._check_rows(truth, predicted, start, names)
        return total

    def _check_rows(self, truth: Array, scores: Array, start: int, names: tuple[str, str]) -> None:
        """Raise for whatever made a chunk's sum NaN or infinite, unless it only overflowed."""
        check_finite(truth, names[0], start)
        check_finite(scores, names[1], start)
        if self.loss in _OF_AMOUNTS:
            return
        if self.loss != "top_k" and (is_outside := (scores < 0) | (scores > 1)).any():
            value, where = _first(scores, is_outside, start)
            # These are scikit-learn's phrases, which programs match.
            below = "less" if self.loss == "brier" and scores.ndim == 1 else "lower"
            side = "greater than 1" if value > 1 else f"{below} than 0"
            raise ValueError(
                f"{names[1]} contains values {side}: {value} {at(*where)}. This loss needs "
                "probabilities, such as those of predict_proba, and not logits or margins."
            )
        lookup = np.arange(max(scores[0].size, 2)) if self.lookup is None else self.lookup
        is_unknown = ~np.isin(truth, np.flatnonzero(lookup >= 0) + self.first)
        if is_unknown.any():
            _, where = _first(truth, is_unknown, start)
            raise ValueError(f"The class of {names[0]} {at(*where)} has no column in {names[1]}.")


def check_finite(block: Array, name: str, start: int = 0) -> None:
    """Refuse NaN or infinity in `block`, which holds the rows of `name` from `start` on."""
    if not (is_finite := np.isfinite(block)).all():
        value, where = _first(block, ~is_finite, start)
        raise not_finite(value, name, *where)


def total_of_counts(
    loss: Loss,
    scores: Array,
    positives: Array,
    negatives: Array,
    edges: Array | None = None,
    name: str = "y_score",
) -> Any:
    """The sum of "log" or "brier" losses, given the weight of each class at each score.

    With `edges`, which ascend from 0 to `len(scores)`, there is a sum for each segment between two.
    """
    sides = [
        (Losses(loss, np.broadcast_to(truth, len(scores)), scores, ("y_true", name)), weights)
        for truth, weights in ((True, positives), (False, negatives))
    ]
    if edges is None:
        return sum(losses.total(weights).loss for losses, weights in sides)

    def work(start: int, stop: int) -> list[tuple[Array, Array]]:
        terms = np.empty((2, stop - start))
        for (losses, weights), out in zip(sides, terms, strict=True):
            losses.of_rows(start, stop, weights, out)
        first, last = edges.searchsorted([start, stop - 1], "right") - 1
        starts = np.maximum(edges[first : last + 2], start) - start
        has_rows = np.flatnonzero(np.diff(starts))
        return [(first + has_rows, np.add.reduceat(terms[0] + terms[1], starts[has_rows]))]

    totals = np.zeros(len(edges) - 1)
    if len(scores):
        for segments, sums in reduce_chunks(work, list.__add__, len(scores), LOSS_SUM_CELLS // 2):
            totals[segments] += sums
    return totals


def _reals(block: Array) -> Array:
    """`block` as the kernel reads it: contiguous, and in float32 or float64."""
    return clean(block, _FLOAT32 if block.dtype.char in "ef" else _FLOAT64)


def _scores(block: Array) -> Array:
    """As `_reals`, but a table that lies column after column, as a data frame does, stays so."""
    if block.ndim == 1 or not _is_by_column(block):
        return _reals(block)
    down, across = block.strides
    is_plain = block.dtype in (_FLOAT32, _FLOAT64) and block.flags.aligned
    return block if is_plain and down == block.itemsize and not across % down else _reals(block.T).T


def _amounts(block: Array) -> Array:
    """As `_reals`, but 64-bit integers stay exact."""
    dtype = block.dtype
    if dtype.kind == "f":
        return clean(block, _FLOAT32 if dtype.itemsize <= 4 else _FLOAT64)
    is_long = dtype.itemsize == 8 and (dtype.kind == "i" or block.max(initial=0) < 2**63)
    return clean(block, np.int64 if is_long else _FLOAT64)


def _is_by_column(table: Array) -> bool:
    return abs(table.strides[0]) < abs(table.strides[1])


def _first(block: Array, is_bad: Array, start: int) -> tuple[Any, tuple[int, tuple[int, ...]]]:
    """The first marked value, and its flat index and a shape that place it in the whole array."""
    index, shape = int(is_bad.argmax()), (start + len(block), *block.shape[1:])
    return block.flat[index], (start * block[0].size + index, shape)
