"""What one confusion matrix and a stack of them share: their counts and every metric."""

from abc import ABC, abstractmethod
from functools import partial
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from foldwise._confusion import intervals, metrics
from foldwise._confusion.intervals import Metric
from foldwise._inputs.arrays import Array, as_array, unboxed
from foldwise._inputs.labels.classes import as_classes, position_of
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.numeric.weights import MAX_INTEGER_TOTAL
from foldwise._inputs.seeds import Seed, as_generator
from foldwise._kernels import _formulas

Score = TypeVar("Score", float, Array)
Average = Literal["micro", "macro", "weighted"] | None


class Counts(ABC, Generic[Score]):
    """Tables whose rows are the true labels and whose columns are the predicted ones.

    A per-class rate takes a `label`, an `average` ("macro", "weighted" or "micro"), or neither,
    which gives an array in the order of `labels`. It is NaN for a class where it is undefined.
    Averages leave out a class that is neither true nor predicted for any row, and give the worst
    score to any other class where the rate is undefined.
    """

    __slots__ = ("_counts", "_labels", "_weighted")

    def _keep(self, counts: Array, labels: Array, weighted: bool) -> None:
        self._counts, self._labels, self._weighted = frozen(counts), frozen(labels), weighted

    @property
    def counts(self) -> Array:
        """The read-only counts: int64, or float64 for fractional weights."""
        return self._counts

    @property
    def labels(self) -> Array:
        """The class of each row and column."""
        return self._labels

    @property
    def weighted(self) -> bool:
        """Whether the counts are sums of sample weights, and not numbers of rows."""
        return self._weighted

    def accuracy(self) -> Score:
        """The share of rows that were predicted right."""
        return self._overall(metrics.accuracy)

    def error_rate(self) -> Score:
        """The share of rows that were predicted wrong, or misclassification rate."""
        return self._overall(metrics.error_rate)

    def balanced_accuracy(self) -> Score:
        """The mean recall of the classes that are true for some row."""
        return self._overall(metrics.balanced_accuracy)

    def mcc(self) -> Score:
        """Matthews' correlation coefficient. It is 0 if truth or prediction never varies."""
        return self._overall(_formulas.mcc)

    def kappa(self) -> Score:
        """Cohen's kappa: agreement beyond chance. It is NaN if there is only one class."""
        return self._overall(_formulas.kappa)

    def precision(self, label: Any = None, *, average: Average = None) -> Any:
        """TP / (TP + FP): how often a prediction of the class is right."""
        return self._rate("precision", label, average)

    def recall(self, label: Any = None, *, average: Average = None) -> Any:
        """TP / (TP + FN): sensitivity, detection rate or true positive rate."""
        return self._rate("recall", label, average)

    def specificity(self, label: Any = None, *, average: Average = None) -> Any:
        """TN / (TN + FP): the true negative rate."""
        return self._rate("specificity", label, average)

    def false_positive_rate(self, label: Any = None, *, average: Average = None) -> Any:
        """FP / (TN + FP): the false alarm rate, one minus specificity."""
        return self._rate("false_positive_rate", label, average)

    def false_negative_rate(self, label: Any = None, *, average: Average = None) -> Any:
        """FN / (TP + FN): the miss rate, one minus recall."""
        return self._rate("false_negative_rate", label, average)

    def f1(self, label: Any = None, *, average: Average = None) -> Any:
        """2 TP / (2 TP + FP + FN): the harmonic mean of precision and recall, or Dice score."""
        return self._rate("f1", label, average)

    def jaccard(self, label: Any = None, *, average: Average = None) -> Any:
        """TP / (TP + FP + FN): intersection over union."""
        return self._rate("jaccard", label, average)

    def interval(
        self,
        metric: str,
        *,
        label: Any = None,
        average: Average = None,
        level: float = 0.95,
        random_state: Seed = None,
    ) -> tuple[Any, Any]:
        """The low and high bound of the metric with this name, each shaped like the metric.

        The bounds say how far the score may be from its value on unlimited data, if the rows are
        an independent sample. Weighted counts are refused.
        """
        if metric not in metrics.RATES and metric not in metrics.OVERALL:
            names = [*metrics.OVERALL, *metrics.RATES]
            raise ValueError(f"metric must be one of {names}, got {metric!r}.")
        if metric in metrics.OVERALL and (label is not None or average is not None):
            raise ValueError(
                f"{metric} is one score for all classes: it takes no label or average."
            )
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.95, got {level!r}.")
        if self._weighted:
            raise ValueError(
                "Weighted counts have no interval: sums of weights do not say how many rows they "
                "rest on. If each weight is a number of repeated rows, pass the counts to "
                "ConfusionMatrix."
            )
        classes, rng = self._classes_for(label, average), as_generator(random_state)
        formula = metrics.OVERALL.get(metric) or partial(
            metrics.rate, metrics.RATES[metric], average
        )

        def bounds_of(table: Array) -> Array:
            if metric in metrics.OVERALL or average is not None:
                over = "seen" if average == "macro" else "rows"
                over = "true" if metric == "balanced_accuracy" else over
                return intervals.overall_interval(formula, table, level, rng, over)
            outcomes = _formulas.outcomes_of(table)[:, classes]
            bounds = intervals.per_class_interval(formula, outcomes, level, rng)
            return bounds if label is None else bounds[:, 0]

        return self._bounds(bounds_of)

    @abstractmethod
    def _score(self, metric: Metric) -> Any:
        """`metric` of the outcomes of each table."""

    @abstractmethod
    def _bounds(self, bounds_of: Metric) -> tuple[Any, Any]:
        """`bounds_of` each table, as all the low bounds and all the high ones."""

    def _overall(self, metric: Metric) -> Score:
        value: Score = self._score(metric)
        return value

    def _rate(self, name: str, label: Any, average: Average) -> Any:
        metric = partial(metrics.rate, metrics.RATES[name], average)
        if label is None:
            return self._score(metric)
        position = self._classes_for(label, average).start
        values = self._score(lambda outcomes: metric(outcomes)[..., position])
        return values if values.ndim else float(values)

    def _classes_for(self, label: Any, average: Average) -> slice:
        if label is None:
            return slice(None)
        if average is not None:
            raise ValueError("Pass either a label or an average, not both.")
        position = position_of(self._labels, label)
        if position < 0:
            raise ValueError(f"label {label!r} is not one of the labels, {self._labels}.")
        return slice(position, position + 1)

    def _has_same_counts(self, other: "Counts[Any]") -> bool:
        return (
            self._weighted == other._weighted
            and same_items(self._labels, other._labels)
            and np.array_equal(self._counts, other._counts)
        )


def frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array.view()  # A view of a read-only array cannot be made writable again.


def same_items(left: Array, right: Array) -> bool:
    if left.dtype.kind == right.dtype.kind:
        return np.array_equal(left, right)
    return bool(left.tolist() == right.tolist())


def distinct_labels(labels: Any, name: str = "labels") -> Array:
    """A copy of the user's list of classes, in which none may repeat."""
    classes = np.array(as_classes(labels, name))
    distinct, _, repeats = encode(classes, name)
    if len(distinct) < len(classes):
        raise ValueError(f"{name} lists {distinct[repeats.argmax()]} more than once.")
    return classes


def checked_counts(counts: Any, shape: tuple[int, ...], weighted: bool) -> tuple[Array, bool]:
    """A copy of the user's table in the dtype that it needs, and whether it is weighted."""
    table = unboxed(as_array(counts, "counts"))
    if table.shape != shape:
        raise ValueError(f"counts must have shape {shape} to match the labels, got {table.shape}.")
    if table.dtype.kind not in "biuf" or not np.isfinite(table).all():
        raise ValueError("counts must hold finite numbers.")
    is_fractional = table.dtype.kind == "f" and (weighted or bool((table % 1).any()))
    if not weighted and (table < 0).any():
        raise ValueError("counts must not be negative, unless they are sums of weights.")
    if not is_fractional:
        check_total(table)
    dtype = np.float64 if is_fractional else np.int64
    return np.array(table, dtype, order="C"), bool(weighted) or is_fractional


def check_total(*tables: Array) -> None:
    totals = sum(np.abs(table, dtype=np.float64).sum(axis=(-2, -1)) for table in tables)
    if np.any(totals > MAX_INTEGER_TOTAL):
        raise OverflowError("The counts add up to more than int64 holds.")
