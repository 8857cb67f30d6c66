"""The one reduction behind every loss: each row's loss, weighted and summed in float64."""

from math import isfinite
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from foldwise._inputs.arrays import Array, at, clean, missing_value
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

    def merge(self, other: "Total") -> "Total":
        sums_to_one = self.rows_sum_to_one and other.rows_sum_to_one
        return Total(self.loss + other.loss, self.weight + other.weight, sums_to_one)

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
    """

    loss: Loss
    truth: Array
    predicted: Array
    names: tuple[str, str] = ("y_true", "y_pred")
    first: int = 0
    lookup: Array | None = None
    k: int = 1

    def total(self, weights: Array | None = None, out: Array | None = None) -> Total:
        """The sum over all rows. Each row's term is also written to `out`, if that is given."""

        def work(start: int, stop: int) -> Total:
            return self.of_rows(start, stop, weights, None if out is None else out[start:stop])

        n_rows = len(self.predicted)
        if self.predicted.size < LOSS_SUM_CELLS:
            return self.of_rows(0, n_rows, weights, out)
        grain = max(LOSS_SUM_CELLS * n_rows // self.predicted.size, 1)
        return reduce_chunks(work, Total.merge, n_rows, grain)

    def each_row(self) -> Array:
        """Each row's own loss. Amounts must have a single column."""
        losses = np.empty(len(self.predicted))
        self.total(out=losses)
        return losses

    def of_rows(self, start: int, stop: int, weights: Array | None, out: Array | None) -> Total:
        """The sum over one chunk. `weights` covers all rows, and `out` only these."""
        loss, truth, predicted, _, first, lookup, k = self
        if stop - start < len(predicted):
            truth, predicted = truth[start:stop], predicted[start:stop]
        if weights is not None:
            weights = clean(weights[start:stop], _FLOAT64)
        if loss in _OF_AMOUNTS:
            total = Total(*_sums.of_amounts(loss, _reals(truth), _reals(predicted), weights, out))
        else:
            eps = _EPS_BY_CHAR.get(predicted.dtype.char, _EPS_BY_CHAR["d"])
            truth = _reals(truth) if truth.dtype.kind == "f" else clean(truth)
            scores = _reals(predicted)
            total = Total(
                *_sums.of_scores(loss, truth, first, lookup, scores, weights, out, eps, k)
            )
        if not isfinite(total.loss if type(total.loss) is float else total.loss.max()):
            self._check_rows(start, stop)
        return total

    def _check_rows(self, start: int, stop: int) -> None:
        """Raise for whatever made these rows' sum NaN or infinite, unless it only overflowed."""
        for name, array in zip(self.names, (self.truth, self.predicted), strict=True):
            cells = _reals(array[start:stop]).ravel()
            is_bad = ~np.isfinite(cells)
            if array is self.predicted and self.loss in ("log", "brier") and not is_bad.any():
                is_bad = (cells < 0) | (cells > 1)
            if is_bad.any():
                index = int(is_bad.argmax())
                raise _refusal(name, cells[index], start * array[0].size + index, array.shape)
        if self.loss not in _OF_AMOUNTS:
            positions = self.truth[start:stop].astype(np.float64) - self.first
            if self.lookup is None:
                known = np.arange(max(self.predicted[0].size, 2))
            else:
                known = np.flatnonzero(self.lookup >= 0)
            if not (is_known := np.isin(positions, known)).all():
                raise ValueError(
                    f"The class of {self.names[0]} at row {start + int(is_known.argmin())} has no "
                    f"column in {self.names[1]}."
                )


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


def _refusal(name: str, value: float, index: int, shape: tuple[int, ...]) -> ValueError:
    if np.isnan(value):
        return missing_value(name, index, shape)
    if np.isinf(value):
        return ValueError(f"Input {name} contains infinity {at(index, shape)}.")
    side = "greater than 1" if value > 1 else "lower than 0"
    return ValueError(
        f"{name} contains values {side}: {value} {at(index, shape)}. This loss needs "
        "probabilities, such as those of predict_proba, and not logits or margins."
    )
