"""The metrics that a confusion matrix and a stack of them offer as methods."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from foldwise._confusion import metrics
from foldwise._confusion.base import ConfusionBase, check_has_interval
from foldwise._confusion.formulas import FN, FP, TP
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.classes import position_of
from foldwise._kernels import _formulas
from foldwise._public import shared_text

Value = TypeVar("Value", float, Array)
Average = Literal["micro", "macro", "weighted"] | None
Formula = Callable[[Array], Any]

_MATRIX = """
    Examples
    --------
    >>> import foldwise as fw
    >>> matrix = fw.ConfusionMatrix([[6, 2], [1, 3]], ["healthy", "ill"])
"""
_LABEL_AND_AVERAGE = """
    label : optional
        The one class to report, against all the others.
    average : {"macro", "weighted", "micro"}, optional
        The mean over classes, the mean weighted by their true rows, or the rate of their pooled
        counts. It leaves out an ignored class, and one that is neither true nor predicted for any
        row. Any other class whose rate is undefined counts with the worst value.
"""
_documented = shared_text(
    label_and_average=_LABEL_AND_AVERAGE,
    matrix=_MATRIX,
    overall=f"""
    Returns
    -------
    float or ndarray
        One number for a matrix, and one for each key of a stack.
    {_MATRIX}""",
    rate=f"""
    Parameters
    ----------{_LABEL_AND_AVERAGE}
    Returns
    -------
    float or ndarray
        Without `label` or `average`, a rate for each of `labels`. A rate with a denominator of
        zero is NaN. A stack adds a leading axis, in the order of `keys`.
    {_MATRIX}""",
)


class MetricMethods(ConfusionBase, ABC, Generic[Value]):
    """Every metric of counts. `Value` is the type of a metric that has one number for a matrix."""

    __slots__ = ()

    @_documented
    def accuracy(self) -> Value:
        """The share of rows that were predicted right.

        $overall
        >>> matrix.accuracy()
        0.75
        """
        return self._overall(metrics.accuracy)

    @_documented
    def error_rate(self) -> Value:
        """The share of rows that were predicted wrong, or misclassification rate.

        $overall
        >>> matrix.error_rate()
        0.25
        """
        return self._overall(metrics.error_rate)

    @_documented
    def balanced_accuracy(self) -> Value:
        """The mean recall of the classes that are true for some row.

        $overall
        >>> matrix.balanced_accuracy()
        0.75
        """
        return self._overall(metrics.balanced_accuracy)

    @_documented
    def mcc(self) -> Value:
        """Matthews' correlation coefficient. It is 0 if truth or prediction never varies.

        $overall
        >>> round(matrix.mcc(), 3)
        0.478
        """
        return self._overall(_formulas.mcc)

    @_documented
    def kappa(self) -> Value:
        """Cohen's kappa: agreement beyond chance. It is NaN if there is only one class.

        $overall
        >>> round(matrix.kappa(), 3)
        0.471
        """
        return self._overall(_formulas.kappa)

    @_documented
    def precision(self, label: Any = None, *, average: Average = None) -> Any:
        """TP / (TP + FP): the positive predictive value (PPV), or how often an alarm is right.

        $rate
        >>> matrix.precision("ill")
        0.6
        """
        return self._rate("precision", label, average)

    @_documented
    def recall(self, label: Any = None, *, average: Average = None) -> Any:
        """TP / (TP + FN): sensitivity, detection rate or true positive rate.

        $rate
        >>> matrix.recall("ill")
        0.75
        """
        return self._rate("recall", label, average)

    @_documented
    def specificity(self, label: Any = None, *, average: Average = None) -> Any:
        """TN / (TN + FP): the true negative rate.

        $rate
        >>> matrix.specificity("ill")
        0.75
        """
        return self._rate("specificity", label, average)

    @_documented
    def negative_predictive_value(self, label: Any = None, *, average: Average = None) -> Any:
        """TN / (TN + FN): the NPV, or how often it is right to rule the class out.

        $rate
        >>> round(matrix.negative_predictive_value("ill"), 3)
        0.857
        """
        return self._rate("negative_predictive_value", label, average)

    @_documented
    def false_positive_rate(self, label: Any = None, *, average: Average = None) -> Any:
        """FP / (TN + FP): the false alarm rate, one minus specificity.

        $rate
        >>> matrix.false_positive_rate("ill")
        0.25
        """
        return self._rate("false_positive_rate", label, average)

    @_documented
    def false_negative_rate(self, label: Any = None, *, average: Average = None) -> Any:
        """FN / (TP + FN): the miss rate, one minus sensitivity.

        $rate
        >>> matrix.false_negative_rate("ill")
        0.25
        """
        return self._rate("false_negative_rate", label, average)

    @_documented
    def f1(self, label: Any = None, *, average: Average = None) -> Any:
        """2 TP / (2 TP + FP + FN): the harmonic mean of precision and recall, or Dice coefficient.

        $rate
        >>> matrix.f1().round(3)
        array([0.8  , 0.667])
        """
        return self._rate("f1", label, average)

    @_documented
    def jaccard(self, label: Any = None, *, average: Average = None) -> Any:
        """TP / (TP + FP + FN): intersection over union (IoU), whose macro average is the mean IoU.

        $rate
        >>> round(matrix.jaccard(average="macro"), 3)
        0.583
        """
        return self._rate("jaccard", label, average)

    @_documented
    def interval(
        self,
        metric: str,
        *,
        label: Any = None,
        average: Average = None,
        level: float = 0.95,
        random_state: Any = None,
    ) -> tuple[Any, Any]:
        """How far a metric may be from its value on unlimited data, if the rows are independent.

        For weighted, grouped or repeated rows, use `foldwise.interval`.

        Parameters
        ----------
        metric : str
            The name of one of this value's metrics, such as "accuracy" or "f1".
        $label_and_average
        level : float, default 0.95
            The share of samples whose bounds should hold the true value.
        random_state : optional
            It has no effect, because the bounds involve no random draws.

        Returns
        -------
        low, high : float or ndarray
            The bounds, each shaped like the metric. Where classes have too few rows for honest
            bounds, an array holds NaN, and a single number raises ValueError instead.

        $matrix
        >>> low, high = matrix.interval("recall", label="ill")
        >>> round(low, 2), round(high, 2)
        (0.28, 0.97)
        """
        from foldwise._uncertainty.matrices import matrix_interval

        check_has_interval(self._traits.independent, self._weighted)
        is_class = np.ones(len(self._labels), bool)
        is_class[list(self._traits.ignored)] = False
        return matrix_interval(
            self._counts,
            self._labels,
            metric,
            label=label,
            average=average,
            level=level,
            averaged=is_class,
        )

    @abstractmethod
    def _apply(self, formula: Formula) -> Any:
        """`formula` of the counts. A stack passes several matrices at a time."""

    def _overall(self, metric: Formula) -> Value:
        # To predict an ignored class is still to predict something, which chance must allow for.
        value: Value = self._apply(lambda counts: metric(self._outcomes(counts, keep_ignored=True)))
        return value

    def _rate(self, name: str, label: Any, average: Average) -> Any:
        def rates(counts: Array) -> Any:
            return metrics.rate(metrics.RATES[name], average, self._outcomes(counts))

        if label is None:
            return self._apply(rates)
        code = self._code_of(label, average)
        values = self._apply(lambda counts: rates(counts)[..., code])
        return values if values.ndim else float(values)

    def _code_of(self, label: Any, average: Average) -> int:
        if average is not None:
            raise ValueError("Pass either a label or an average, not both.")
        code = position_of(self._labels, label)
        if code < 0:
            raise ValueError(f"label {label!r} is not one of the labels, {self._labels}.")
        return code

    def _report_columns(self) -> tuple[Array, dict[str, Array]]:
        """The classes of a report, and its columns, in which the class varies fastest."""
        outcomes = np.delete(self._outcomes(self._counts), self._traits.ignored, axis=-1)
        outcomes = np.ascontiguousarray(outcomes)
        hits = outcomes[..., TP, :]
        columns = {"support": hits + outcomes[..., FN, :], "predicted": hits + outcomes[..., FP, :]}
        for name, rate in metrics.RATES.items():
            columns[name] = metrics.rate(rate, None, outcomes)
        flat = {name: values.ravel() for name, values in columns.items()}
        return np.delete(self._labels, self._traits.ignored), flat
