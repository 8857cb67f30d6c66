"""The independent parts of the data, which are groups or else rows, and the rows' weights."""

from functools import cached_property
from typing import Any

import numpy as np

from foldwise._confusion.groups import read_groups
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.numeric.scores import as_score_weights
from foldwise._tuning.uncertainty import MIN_EFFECTIVE_GROUPS
from foldwise._uncertainty import refusals
from foldwise._uncertainty.bounds import effective_count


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
        return max(self.effective_rows / self.effective_units, 1)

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
        if not weights.all():
            self._kept = np.flatnonzero(weights)
            weights = weights[self._kept]
        return None if weights.min() == 1 else weights

    def _read_groups(self, groups: Any, n_rows: int) -> None:
        keys, codes = read_groups(groups, (n_rows,)).encoded()
        codes = self.kept(codes).astype(np.int64)
        sizes = np.bincount(codes, minlength=len(keys)).astype(np.float64)
        if sizes.max() == 1:
            return
        self.codes, self.count = codes, len(keys)
        if self.weights is None:
            self.sizes = sizes
        if (effective := _effective(sizes)) < MIN_EFFECTIVE_GROUPS:
            self.refusal = refusals.few_groups(keys.values, sizes, effective)


def _effective(sizes: Array) -> float:
    return float(effective_count(sizes.sum(), (sizes * sizes).sum()))
