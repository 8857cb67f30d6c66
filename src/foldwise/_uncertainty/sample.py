"""Reads true values and predictions in any container, and hands them to their kind of metric."""

from functools import cached_property, partial, reduce
from typing import Any, Literal

import numpy as np

from foldwise._confusion import metrics
from foldwise._confusion.given import distinct_labels
from foldwise._confusion.orders import merged_order, order_of, sorting
from foldwise._inputs.arrays import Array, is_sparse, row_count, shape_of
from foldwise._inputs.containers import column_names
from foldwise._inputs.labels.classes import joined, position_of, positions_in, sort_classes
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.labels.indicators import as_indicator
from foldwise._inputs.labels.names import check_names, check_same_columns
from foldwise._inputs.labels.truth import are_self_explanatory
from foldwise._inputs.numeric.scores import as_scores
from foldwise._losses.amounts import as_amounts
from foldwise._losses.sums import Losses
from foldwise._tuning.uncertainty import MIN_CLASS_ROWS, MIN_COMPARED_CLASS_ROWS
from foldwise._uncertainty import scores
from foldwise._uncertainty.areas import AREAS, Column, FoldIds
from foldwise._uncertainty.choices import Choice, check_no_options, code_of
from foldwise._uncertainty.comparison import Comparison
from foldwise._uncertainty.findings import Finding
from foldwise._uncertainty.labels import of_labels
from foldwise._uncertainty.means import AMOUNTS, LOSSES, of_amounts
from foldwise._uncertainty.refusals import check_level
from foldwise._uncertainty.units import Units

Input = Literal["labels", "scores", "amounts"]

_INPUTS: dict[str, Input] = {
    **dict.fromkeys([*metrics.OVERALL, *metrics.RATES], "labels"),
    **dict.fromkeys([*AREAS, *LOSSES], "scores"),
    **dict.fromkeys(AMOUNTS, "amounts"),
}


def input_of(metric: str) -> Input:
    """The kind of prediction that a metric takes."""
    if not isinstance(metric, str) or metric not in _INPUTS:
        raise ValueError(f"metric must be one of {[*_INPUTS]}, got {metric!r}.")
    return _INPUTS[metric]


class Sample:
    """The rows that models are judged on. They are read once, for any number of metrics.

    Areas compare rows only within each of the `folds`, and are averaged over those that hold both
    sides. `classes` names the columns of scores, and orders the results by class. `positive` is the
    class that a vector of scores is for, and on which two columns are judged.
    """

    def __init__(
        self,
        y_true: Any,
        groups: Any = None,
        sample_weight: Any = None,
        folds: Any = None,
        classes: Any = None,
        positive: Any = None,
    ) -> None:
        self._n_rows = row_count(y_true, "y_true")
        if not self._n_rows:
            raise ValueError("y_true has no rows.")
        self._y_true, self._fold_ids, self._positive = y_true, folds, positive
        self._classes = None if classes is None else distinct_labels(classes)
        self._units = Units(self._n_rows, groups, sample_weight)

    def value(self, metric: str, y_pred: Any, label: Any = None, average: str | None = None) -> Any:
        return self._find(Choice(metric, label, average), y_pred=y_pred).values()[0]

    def interval(
        self,
        metric: str,
        y_pred: Any,
        label: Any = None,
        average: str | None = None,
        level: float = 0.95,
    ) -> tuple[Any, Any]:
        return self.estimate(metric, y_pred, label, average, level)[1:]

    def estimate(
        self,
        metric: str,
        y_pred: Any,
        label: Any = None,
        average: str | None = None,
        level: float = 0.95,
    ) -> tuple[Any, Any, Any]:
        """The value and its two bounds."""
        check_level(level)
        finding = self._find(Choice(metric, label, average), y_pred=y_pred)
        low, high = finding.interval(level)
        return finding.values()[0], low, high

    def compare(
        self,
        metric: str,
        first: Any,
        second: Any,
        label: Any = None,
        average: str | None = None,
        level: float = 0.95,
    ) -> Comparison:
        check_level(level)
        finding = self._find(Choice(metric, label, average), first=first, second=second)
        label = label if finding.classes is None else finding.classes
        (of_first, of_second), (low, high, p_value) = finding.values(), finding.difference(level)
        return Comparison(metric, of_first, of_second, low, high, p_value, level, label, average)

    def _find(self, choice: Choice, **models: Any) -> Finding:
        kind = input_of(choice.metric)
        for name, model in models.items():
            if (n_rows := row_count(model, name)) != self._n_rows:
                raise ValueError(f"{name} has {n_rows:,} rows, but y_true has {self._n_rows:,}.")
        needed = MIN_CLASS_ROWS if len(models) == 1 else MIN_COMPARED_CLASS_ROWS
        if kind == "labels":
            finding = self._of_labels(choice, models, needed)
        elif kind == "scores":
            finding = self._of_scores(choice, models, needed)
        else:
            finding = self._of_amounts(choice, models)
        return finding._replace(refusal=self._units.refusal or finding.refusal)

    @cached_property
    def _truth(self) -> tuple[Array, Any]:
        """The classes and each row's code, or for a multilabel target its indicators."""
        y_true = self._y_true
        shape = shape_of(y_true, "y_true")
        if len(shape) > 2:
            raise ValueError(
                f"y_true has shape {shape}, but needs a label or a row of labels for each row. For "
                "masks, flatten the truth and the predictions, and give each pixel its image as "
                "its group: groups=np.arange(len(masks)).repeat(masks[0].size)."
            )
        if is_sparse(y_true) or (len(shape) == 2 and shape[1] > 1):
            classes = np.arange(shape[1]) if self._classes is None else self._classes
            return classes, self._indicators(y_true, "y_true", len(classes))
        found = encode(y_true, "y_true")
        classes = found.classes if self._classes is None else self._classes
        return classes, _among(classes, found.classes, self._units.kept(found.codes), "y_true")

    @cached_property
    def _folds(self) -> FoldIds:
        if self._fold_ids is None:
            return FoldIds()
        ids = encode(self._fold_ids, "folds")
        return FoldIds(self._units.kept(ids.codes).astype(np.int64), len(ids.classes))

    def _indicators(self, obj: Any, name: str, n_labels: int) -> Any:
        from scipy.sparse import csr_array

        matrix = csr_array(as_indicator(obj, name) > 0)
        if matrix.shape[1] != n_labels:
            raise ValueError(
                f"{name} has {matrix.shape[1]} columns, but there are {n_labels} labels."
            )
        check_same_columns(column_names(obj), column_names(self._y_true))
        return self._units.kept(matrix)

    def _of_labels(self, choice: Choice, models: dict[str, Any], needed: int) -> Finding:
        choice.check()
        classes, truth = self._truth
        if truth.ndim == 2:
            preds = [self._indicators(model, name, len(classes)) for name, model in models.items()]
            return of_labels(choice, classes, truth, preds, self._units, needed)
        found = {name: encode(model, name) for name, model in models.items()}
        if self._classes is None:
            names = " and ".join(["y_true", *models])
            every = joined([classes, *(column.classes for column in found.values())], names)
            true_classes, classes = classes, sort_classes(every, names)[0]
            orders = map(order_of, [self._y_true, *models.values()])
            if order := reduce(partial(merged_order, names=names), orders):  # As in `confusion`.
                classes = classes[sorting(classes, order, names)]
            truth = _among(classes, true_classes, truth, "y_true")
        preds = [
            _among(classes, column.classes, self._units.kept(column.codes), name)
            for name, column in found.items()
        ]
        return of_labels(choice, classes, truth, preds, self._units, needed)

    def _of_scores(self, choice: Choice, models: dict[str, Any], needed: int) -> Finding:
        metric, label, average = choice
        if average not in (None, "macro", "weighted") or (average and metric in LOSSES):
            allowed = "no average" if metric in LOSSES else "the average 'macro' or 'weighted'"
            raise ValueError(f"{metric} takes {allowed}, got {average!r}.")
        if label is not None and average is not None:
            raise ValueError("Pass either a label or an average, not both.")
        classes, truth = self._truth
        given = {name: self._scores(model, name) for name, model in models.items()}
        has_vector = any(array.ndim == 1 for array in given.values())
        if (
            label is not None
            or has_vector
            or (truth.ndim == 1 and len(classes) == 2 and not average)
        ):
            label = self._positive_class(label, has_vector)
            codes, classes = [position_of(classes, label)], np.array([label])
        elif metric in LOSSES and truth.ndim == 1:
            return scores.of_tables(metric, truth, given, self._units)
        else:
            codes = [*range(len(classes))]
        rows_of = truth if truth.ndim == 1 else truth.toarray("F")
        columns = [
            Column(
                truth == code if truth.ndim == 1 else rows_of[:, code],
                [array if array.ndim == 1 else array[:, code] for array in given.values()],
            )
            for code in codes
        ]
        if metric in LOSSES:
            return scores.of_columns(metric, columns, [*given], self._units)
        return scores.of_areas(metric, classes, columns, average, self._units, self._folds, needed)

    def _scores(self, model: Any, name: str) -> Array:
        """A vector, or a table with a column for each class in order."""
        classes, truth = self._truth
        array = self._units.kept(as_scores(model, name))
        if array.size == len(array) and truth.ndim == 1:
            return np.asarray(array.reshape(-1))
        if array.shape[1:] != classes.shape:
            raise ValueError(
                f"{name} has shape {array.shape}, but needs a column for each of the "
                f"{len(classes)} classes of y_true. For one class, pass its scores and label=."
            )
        if truth.ndim == 1:
            check_names(
                column_names(model), classes.tolist(), f"The columns of {name}", "the classes"
            )
        else:
            check_same_columns(column_names(model), column_names(self._y_true))
        return np.asarray(array)

    def _positive_class(self, label: Any, has_vector: bool) -> Any:
        classes, _ = self._truth
        label = self._positive if label is None else label
        if label is not None:
            if len(classes) > 1 or not has_vector:  # Rows of one class may all be negatives.
                code_of(classes, label)
            return label
        if not has_vector:
            return classes[1]
        if not are_self_explanatory(classes):
            raise ValueError(
                f"y_true holds {classes}, so it is not clear which class the scores are for. Name "
                "it with label=, or pass a column of scores for each class."
            )
        return 1

    def _of_amounts(self, choice: Choice, models: dict[str, Any]) -> Finding:
        check_no_options(*choice)
        outputs = []
        for name, model in models.items():
            truth, pred = (
                self._units.kept(array.reshape(self._n_rows, -1)).T
                for array in as_amounts(self._y_true, model)
            )
            pairs = zip(truth, pred, strict=True)
            outputs.append([Losses("squared", *pair, ("y_true", name)) for pair in pairs])
        return of_amounts(choice.metric, outputs, self._units)


def _among(classes: Array, own_classes: Array, codes: Array, name: str) -> Array:
    """Codes of `own_classes` as codes of `classes`."""
    positions = positions_in(classes, own_classes, f"labels and {name}")
    if (positions < 0).any():
        stray = own_classes[positions.argmin()]
        raise ValueError(f"{name} holds the label {stray}, which is not among {classes}.")
    return codes if (positions == np.arange(len(positions))).all() else positions[codes]
