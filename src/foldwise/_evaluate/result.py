"""What a cross-validation found, and its report."""

from typing import Any

import numpy as np

from foldwise._confusion import display
from foldwise._confusion.counts import frozen, same_items
from foldwise._confusion.display import Table, count_text, label_text, score_text
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise._confusion.stack import ConfusionStack
from foldwise._folds import Folds
from foldwise._inputs.arrays import Array


class Evaluation:
    """The result of `evaluate`. Print it for a report."""

    __module__ = "foldwise"
    __slots__ = ("_by_fold", "_folds", "_predictions")

    def __init__(self, folds: Folds, by_fold: ConfusionStack, predictions: Any) -> None:
        self._folds, self._by_fold = folds, by_fold
        self._predictions = frozen(np.array(predictions))

    @property
    def confusion(self) -> ConfusionMatrix:
        """The counts of all folds together."""
        return ConfusionMatrix._adopt(self._by_fold.counts.sum(axis=0), self._by_fold.labels)

    @property
    def by_fold(self) -> ConfusionStack:
        """The counts of each fold, whose keys run from 0."""
        return self._by_fold

    @property
    def predictions(self) -> Array:
        """For each row, what the model that was not trained on it predicted."""
        return self._predictions

    @property
    def folds(self) -> Folds:
        """The fold that tested each row."""
        return self._folds

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Evaluation):
            return NotImplemented
        same_counts = (self._folds, self._by_fold) == (other._folds, other._by_fold)
        return same_counts and same_items(self._predictions, other._predictions)

    def __hash__(self) -> int:
        return hash(self._by_fold)

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluation, (self._folds, self._by_fold, self._predictions)

    def __repr__(self) -> str:
        return "\n\n".join(map(display.as_text, self._tables()))

    def _repr_html_(self) -> str:
        return "".join(map(display.as_html, self._tables()))

    def _tables(self) -> list[Table]:
        pooled = self.confusion
        return [display.matrix_table(pooled), _by_class(pooled), _spread(pooled, self._by_fold)]


def _by_class(matrix: ConfusionMatrix) -> Table:
    rates = {
        "precision": matrix.precision(),
        "recall": matrix.recall(),
        "specificity": matrix.specificity(),
        "F1": matrix.f1(),
    }

    def describe(place: int) -> list[str]:
        texts = [score_text(values[place]) for values in rates.values()]
        return [label_text(matrix.labels[place]), count_text(matrix.counts[place].sum()), *texts]

    return display.listing("Rates by class", ["", "rows", *rates], len(matrix.labels), describe)


def _spread(pooled: ConfusionMatrix, by_fold: ConfusionStack) -> Table:
    rows = [["", "pooled", "mean", "std", "min", "max"]]
    for name, headline in display.HEADLINES.items():
        values = headline(by_fold)
        summary = headline(pooled), values.mean(), values.std(), values.min(), values.max()
        rows.append([name, *map(score_text, summary)])
    return Table(f"Scores over {len(by_fold):,} folds", rows)
