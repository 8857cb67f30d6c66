"""The independent parts of the data, which are groups or else rows, and the rows' weights."""

from functools import cached_property
from typing import Any

import numpy as np

from foldwise._confusion.groups import read_groups
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.numeric.scores import as_score_weights
from foldwise._tuning.uncertainty import MIN_EFFECTIVE_GROUPS
from foldwise._uncertainty import refusals
from foldwise._uncertainty.bounds import effective_count

# Beside a weight of 1, a smaller one counts as zero, because its square would.
_LEAST_WEIGHT = 1e-150


class Units:
    """Rows of weight zero are left out: pass every other column through `kept`.

    `codes` is None if each row is a unit, and `weights` is None if all rows weigh the same.
    """

    def __init__(self, n_rows: int, groups: Any = None, sample_weight: Any = None) -> None:
        self._kept: Array | None = None
        self.weights = self._read_weights(sample_weight, n_rows)
        self.n_rows = n_rows if self._kept is None else len(self._kept)
        self.codes: Array | None = None
        self.count = self.n_rows
        self.refusal: refusals.TooLittleData | None = None
        if groups is not None:
            self._read_groups(groups, n_rows)

    @property
    def counts_rows(self) -> bool:
        """Whether the units are rows of equal weight."""
        return self.codes is None and self.weights is None

    def kept(self, rows: Any) -> Any:
        return rows if self._kept is None else rows[self._kept]

    def weighted(self, values: Array) -> Array:
        return values if self.weights is None else values * self.weights

    def sums(self, values: Array) -> Array:
        """The weighted sum of `values` over each unit's rows."""
        values = self.weighted(values)
        return values if self.codes is None else np.bincount(self.codes, values, self.count)

    def one_of_each(self, kinds: Labels) -> tuple["Units", Array]:
        """A row for each kind of ungrouped row, and how often to repeat it.

        Its weight and repeats keep the sum of the kind's weights, and the sum of their squares.
        """
        units = Units(len(kinds.classes))
        if self.weights is None:
            return units, kinds.counts.astype(np.float64)
        codes = kinds.codes.astype(np.intp)
        total, squares = (np.bincount(codes, terms) for terms in (self.weights, self.weights**2))
        units.weights = squares / total
        return units, effective_count(total, squares)

    def holders(self, codes: Array) -> tuple[Array, Array]:
        """The weight of each class, and the effective number of groups that hold it."""
        assert self.codes is not None
        pairs = encode(codes.astype(np.intp) * self.count + self.codes, "groups")
        held, classes = np.bincount(pairs.codes, self.weights), pairs.classes // self.count
        sizes = np.bincount(classes, held)
        return sizes, effective_count(sizes, np.bincount(classes, held**2))

    @cached_property
    def sizes(self) -> Array:
        """The weight of each unit."""
        if self.codes is not None:
            return np.bincount(self.codes, self.weights, self.count).astype(np.float64)
        return np.ones(self.count) if self.weights is None else self.weights

    @cached_property
    def effective_rows(self) -> float:
        return self.n_rows if self.weights is None else _effective(self.weights)

    @cached_property
    def effective_units(self) -> float:
        return self.effective_rows if self.codes is None else _effective(self.sizes)

    @property
    def typical_rows(self) -> float:
        """The rows in a typical unit."""
        return 1 if self.codes is None else max(self.effective_rows / self.effective_units, 1)

    def _read_weights(self, sample_weight: Any, n_rows: int) -> Array | None:
        if (given := as_score_weights(sample_weight, n_rows)) is None:
            return None
        weights = given.astype(np.float64)
        if weights.min() < 0:
            row = int(weights.argmin())
            raise ValueError(
                f"sample_weight is {weights[row]} at row {row}. Intervals and comparisons take "
                "sampling weights, which are never negative."
            )
        weights /= weights.max()  # No sum of squares can overflow now.
        if weights.min() < _LEAST_WEIGHT:
            self._kept = np.flatnonzero(weights >= _LEAST_WEIGHT)
            weights = weights[self._kept]
        return None if weights.min() == 1 else weights

    def _read_groups(self, groups: Any, n_rows: int) -> None:
        given = read_groups(groups, (n_rows,))
        keys, column = given.encoded() if len(given.columns) > 1 else (None, given.columns[0])
        found = encode(column, "groups", strict=False)
        codes, sizes = self.kept(found.codes), found.counts
        if self._kept is not None:
            sizes = np.bincount(codes, minlength=len(sizes))
        if sizes.max() == 1:
            return
        self.codes, self.count = codes.astype(np.int32, copy=False), len(sizes)
        if self.weights is None:
            self.sizes = sizes.astype(np.float64)
        if round(effective := _effective(sizes.astype(np.float64))) < MIN_EFFECTIVE_GROUPS:
            names = found.classes if keys is None else keys.values
            self.refusal = refusals.few_groups(names, sizes, effective)


def _effective(sizes: Array) -> float:
    return float(effective_count(sizes.sum(), (sizes * sizes).sum()))
