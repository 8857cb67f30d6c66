"""What a cross-validation found."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foldwise._confusion import ConfusionStack
from foldwise._confusion.display import Listing, Printable
from foldwise._confusion.immutable import frozen
from foldwise._confusion.metrics import RATES
from foldwise._evaluate import report
from foldwise._evaluate.record import Record, Task, are_same, in_columns
from foldwise._folds import Folds
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.classes import position_of
from foldwise._public import PublicName, shared_text
from foldwise._scores import ScoreCounts, ScoreStack, score_counts, score_counts_by_label
from foldwise._uncertainty import Comparison
from foldwise._uncertainty.choices import code_of
from foldwise._uncertainty.sample import Sample, input_of

_NEED_PROBABILITIES = "log_loss", "brier", "calibration_error"
_TASK_NAMES = {"classes": "a classifier", "multilabel": "a multilabel classifier"}
_WHAT_APPLIES = {
    "multilabel": "Use confusion, which has a matrix for each label, or metric.",
    "amounts": "Use predictions, or metric with 'rmse', 'mse', 'mae' or 'r2'.",
}
# The fields of a record that two results must share to be paired, as an error names them.
_SHARED = {
    "task": "tasks",
    "rows": "rows or folds",
    "fold_ids": "folds",
    "truth": "rows: their values of y differ",
    "classes": "classes, or another order of them",
    "follows_time": "kinds of splitter",
    "time_ids": "times",
    "groups": "groups",
    "weights": "weights",
}

_documented = shared_text(
    metric="""
    metric : str
        The name of a metric of `ConfusionMatrix` or `ScoreCounts`, or for a regressor "mse",
        "rmse", "mae" or "r2". "roc_auc" and "average_precision" compare rows only within a fold,
        and are averaged over the folds. They rank by `scores`, so probabilities that round to 0 or
        1 tie. Every other metric pools the rows.
    """,
    classes="""
    label : label, optional
        The class or label to judge. With two classes, the positive one by default.
    average : {"macro", "weighted", "micro"}, optional
        How to combine the classes instead. Areas of several classes are "macro" by default.
    """,
    level="""
    level : float, default=0.95
        The share of samples in which the bounds are to hold the true value.
    """,
    example="""
    >>> import foldwise as fw
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> result = fw.evaluate(GaussianNB(), X, y, random_state=0)
    """,
)


@_documented
class Evaluation(Printable):
    """The result of `evaluate`. Print it for a report.

    Its intervals and comparisons describe the models that were fitted, on further rows like these.
    They do not cover the luck of another training set. An attribute that does not apply to the
    task raises an AttributeError that says what does.

    Parameters
    ----------
    folds : Folds or None
        The fold that tested each row, if each was tested once.
    by_fold : ConfusionStack or None
        The counts of each fold, or for a multilabel target of each label.
    predictions : array-like
        The out-of-fold predictions.
    record : dict, optional
        What else `evaluate` kept. Without it there are counts, but no scores or intervals.

    Examples
    --------
    $example
    >>> result.scores.shape
    (569, 2)
    """

    __slots__ = ("_counts", "_folds", "_predictions", "_record", "_samples")

    def __init__(
        self,
        folds: Folds | None,
        by_fold: ConfusionStack | None,
        predictions: ArrayLike,
        record: dict[str, Any] | None = None,
    ) -> None:
        self._folds, self._predictions = folds, frozen(np.array(predictions))
        self._record = None if record is None else Record(**record)
        self._counts = by_fold
        if by_fold is not None and not self._are_rows_independent():
            self._counts = by_fold._with_dependent_rows()
        self._samples: dict[tuple[str, bool], Sample] = {}

    @property
    def predictions(self) -> NDArray[Any]:
        """What the model that was not trained on it predicted, for each of `rows`."""
        return self._predictions

    @property
    def scores(self) -> NDArray[Any]:
        """Probabilities, or else decision values, for each of `rows`.

        The columns are `confusion.labels`, or the labels of a multilabel target. A class that a
        fold's model never saw has probability 0, or the lowest decision value there is.
        """
        record, scores = self._scored("scores")
        if self._task == "multilabel":
            return scores
        # A label that is predicted but never true has a column in the matrix, and so one here.
        labels = self.by_fold.labels
        return frozen(in_columns(scores, self._classes(), labels, record.are_probabilities))

    @property
    def rows(self) -> NDArray[Any]:
        """Each prediction's row: in order if each was tested once, or else fold after fold."""
        record = self._record
        return frozen(np.arange(len(self._predictions))) if record is None else record.rows

    @property
    def fold_ids(self) -> NDArray[Any]:
        """The fold that made each prediction, counting from 0."""
        return self.folds.ids if self._record is None else self._record.fold_ids

    @property
    def folds(self) -> Folds:
        """The fold that tested each row, if each was tested once."""
        if self._folds is None:
            raise AttributeError(
                "cv did not test each row exactly once, so there is no Folds. Use rows and "
                "fold_ids, which give the row and the fold of each prediction."
            )
        return self._folds

    @property
    def confusion(self) -> Any:
        """The `ConfusionMatrix` of all folds, or for a multilabel target a stack by label."""
        counts = self._require("confusion", "classes", "multilabel")
        return counts if self._task == "multilabel" else counts.total()

    @property
    def by_fold(self) -> ConfusionStack:
        """The counts of each fold, whose keys run from 0."""
        return self._require("by_fold", "classes")

    @property
    def score_counts(self) -> ScoreCounts | ScoreStack:
        """The scores of all folds pooled: a `ScoreCounts` for two classes, or else a stack.

        Pooling compares scores of different models, so take areas from `metric`.
        """
        (record, scores), classes = self._scored("score_counts"), self._classes()
        truth, weights = record.truth, record.weights
        counts: ScoreCounts | ScoreStack
        if record.positive is None:
            counts = score_counts_by_label(truth, scores, labels=classes, sample_weight=weights)
        else:
            column = scores[:, position_of(classes, record.positive)]
            counts = score_counts(truth, column, pos_label=record.positive, sample_weight=weights)
        return counts if self._are_rows_independent() else counts._with_dependent_rows()

    @_documented
    def metric(self, metric: str, *, label: Any = None, average: str | None = None) -> Any:
        """A metric of the out-of-fold predictions, with the weights of the run.

        Parameters
        ----------
        $metric
        $classes

        Returns
        -------
        float or ndarray
            A rate of several classes has a value for each, without `label` or `average`.

        Examples
        --------
        $example
        >>> round(result.metric("roc_auc"), 2)
        0.99
        """
        if metric == "calibration_error":
            return self._calibration_error(label, average)
        options = self._options(metric, label, average)
        if self._record is None and input_of(metric) == "labels":
            return report.of_counts(self.confusion, metric, **options)
        return self._sample_for(metric).value(metric, self._output_for(metric), **options)

    @_documented
    def interval(
        self, metric: str, *, label: Any = None, average: str | None = None, level: float = 0.95
    ) -> tuple[Any, Any]:
        """Bounds on a metric, which allow for the groups, weights and repeated rows of the run.

        Parameters
        ----------
        $metric
        $classes
        $level

        Returns
        -------
        low, high : float or ndarray
            Each is shaped like the metric. Where the data are too few, a float is refused with a
            ValueError, and an array holds NaN.

        Examples
        --------
        $example
        >>> [round(bound, 2) for bound in result.interval("accuracy")]
        [0.92, 0.96]
        """
        sample, options = self._sample_for(metric), self._options(metric, label, average)
        return sample.interval(metric, self._output_for(metric), level=level, **options)

    @_documented
    def compare(
        self,
        other: Evaluation,
        metric: str,
        *,
        label: Any = None,
        average: str | None = None,
        level: float = 0.95,
    ) -> Comparison:
        """Whether another model is better than this one, paired row by row.

        Parameters
        ----------
        other : Evaluation
            A result for the same rows, folds, groups and weights. It is the second model.
        $metric
        $classes
        $level

        Returns
        -------
        Comparison
            Its difference is the other's metric minus this one's. It prints as a sentence.

        Examples
        --------
        $example
        >>> other = fw.evaluate(GaussianNB(), X[:, :2], y, cv=result.folds)
        >>> result.compare(other, "roc_auc").high < 0
        True
        """
        if not isinstance(other, Evaluation):
            raise TypeError(f"other must be a result of evaluate, got {type(other).__name__}.")
        differences = self._whole_record().differences(other._whole_record())
        if unshared := [text for name, text in _SHARED.items() if name in differences]:
            raise ValueError(
                f"These results come from different {unshared[0]}, so they cannot be paired. Give "
                "both runs the same y, groups and sample_weight, and the same folds: one splitter "
                "with an integer seed, the same random_state, or cv=result.folds."
            )
        first, second = self._output_for(metric), other._output_for(metric)
        sample = self._sample_for(metric)
        if self._task == "classes" and input_of(metric) == "labels":
            # The other model may predict a label that this one never does.
            sample = self._sample_of(metric, slice(None), (self.confusion + other.confusion).labels)
        options = self._options(metric, label, average)
        return sample.compare(metric, first, second, level=level, **options)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Evaluation):
            return NotImplemented
        ours, theirs = self._record, other._record
        same_record = not ours.differences(theirs) if ours and theirs else ours is theirs
        same_counts = (self._folds, self._counts) == (other._folds, other._counts)
        return same_record and same_counts and are_same(self._predictions, other._predictions)

    def __hash__(self) -> int:
        return hash((self._counts, self._predictions.shape))

    def __reduce__(self) -> tuple[Any, ...]:
        make = PublicName("foldwise:Evaluation") if type(self) is Evaluation else type(self)
        record = self._record and self._record.as_dict()
        return make, (self._folds, self._counts, self._predictions, record)

    def _listings(self) -> list[Listing]:
        return report.listings(self)

    @property
    def _task(self) -> Task:
        return "classes" if self._record is None else self._record.task

    def _are_rows_independent(self) -> bool:
        """A result without a record may have had groups."""
        return self._record is not None and self._record.units is None

    def _require(self, attribute: str, *tasks: Task) -> ConfusionStack:
        """The counts, once the task is seen to be one that `attribute` applies to."""
        if self._task not in tasks or self._counts is None:
            model = _TASK_NAMES.get(self._task, "a regressor")
            raise AttributeError(
                f"{attribute} does not apply to {model}. {_WHAT_APPLIES[self._task]}"
            )
        return self._counts

    def _whole_record(self, error: type[Exception] = ValueError) -> Record:
        if self._record is None:
            raise error(
                "This result holds only counts and predictions, as foldwise 0.1.0 stored them, and "
                "does not say whether the rows had groups. Evaluate again with cv=result.folds "
                "and any groups, or give fw.interval or fw.compare the predictions, y and groups."
            )
        return self._record

    def _scored(self, attribute: str) -> tuple[Record, Array]:
        """The record and its scores, if there are any for `attribute` to be made of."""
        self._require(attribute, "classes", "multilabel")
        record = self._whole_record(AttributeError)
        if record.scores is None:
            raise AttributeError(
                "The estimator gives no probability or decision value for each class, so there are "
                "no scores. Use predictions, confusion, or a metric of labels such as 'accuracy'."
            )
        return record, record.scores

    def _classes(self) -> Array:
        classes = self._whole_record().classes
        assert classes is not None
        return classes

    def _classes_for(self, metric: str) -> Array | None:
        """Scores are for the classes of `y`, while predictions may hold other labels too."""
        is_counted = self._task == "classes" and input_of(metric) == "labels"
        return self.by_fold.labels if is_counted else self._whole_record().classes

    def _sample_for(self, metric: str) -> Sample:
        """All the rows. A sample is kept, so that labels and groups are encoded only once."""
        if (key := (input_of(metric), metric == "roc_auc")) not in self._samples:
            self._samples[key] = self._sample_of(metric, slice(None), self._classes_for(metric))
        return self._samples[key]

    def _sample_of(self, metric: str, entries: slice | Array, classes: Array | None) -> Sample:
        record = self._whole_record()
        units, weights, positive = record.units, record.weights, record.positive
        if metric == "roc_auc" and positive is not None:
            # Both classes have the same AUC, unless probabilities tie by rounding to 1 in one
            # column. This is the column that `cross_validate` reads.
            positive = max(self._classes())
        return Sample(
            record.truth[entries],
            groups=None if units is None else units[entries],
            sample_weight=None if weights is None else weights[entries],
            folds=record.fold_ids[entries],
            classes=classes,
            positive=positive,
        )

    def _options(self, metric: str, label: Any, average: str | None) -> dict[str, Any]:
        if metric in RATES and label is None and average is None and self._record:
            label = self._record.positive
        return {"label": label, "average": average}

    def _calibration_error(self, label: Any, average: str | None) -> Any:
        """The one metric that has no interval, and so is not among those of a `Sample`."""
        scores = self._output_for("calibration_error")
        if average is not None:
            raise ValueError("calibration_error takes no average.")
        counts = self.score_counts
        if label is not None:
            record, classes = self._whole_record(), self._classes()
            column = code_of(classes, label)
            is_class = (
                record.truth[:, column] if self._task == "multilabel" else record.truth == label
            )
            counts = score_counts(is_class, scores[:, column], sample_weight=record.weights)
        return counts.calibration_error()

    def _output_for(self, metric: str) -> Array:
        """The predictions or the scores, whichever `metric` judges."""
        needed = "scores" if metric in _NEED_PROBABILITIES else input_of(metric)
        record = self._whole_record()
        if (needed == "amounts") != (self._task == "amounts"):
            model = _TASK_NAMES.get(self._task, "a regressor")
            instead = "'accuracy' or 'roc_auc'" if needed == "amounts" else "'rmse', 'mae' or 'r2'"
            raise ValueError(f"{metric!r} does not apply to {model}. Use one such as {instead}.")
        if needed != "scores":
            return self._predictions
        if record.scores is None:
            raise ValueError(
                f"{metric!r} needs scores, but the estimator gives no probability or decision "
                "value for each class. Use a metric of labels, such as 'accuracy'."
            )
        if metric in _NEED_PROBABILITIES and not record.are_probabilities:
            raise ValueError(
                f"{metric!r} needs probabilities, but the estimator gives only decision values. "
                "Use 'roc_auc' or 'average_precision', or wrap it in CalibratedClassifierCV."
            )
        return record.scores
