"""The three tasks: how each reads `y`, balances its folds, and reads a fitted model's output."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier, is_regressor

from foldwise._confusion import ConfusionStack, confusion, confusion_by, confusion_by_label
from foldwise._confusion.given import distinct_labels
from foldwise._evaluate.record import Task, in_columns
from foldwise._inputs.arrays import Array, as_array, as_reals, at, is_sparse, shape_of
from foldwise._inputs.containers import column_names, container
from foldwise._inputs.labels.classes import position_of
from foldwise._inputs.labels.column import UnsupportedTarget
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.labels.indicators import as_indicator


class Output(NamedTuple):
    """What one fold's model says of its test rows."""

    predictions: Array
    scores: Array | None = None
    are_probabilities: bool = False


class Target:
    """A regressor's amounts, and the base of the other tasks.

    `truth` is the array that predictions are judged against, and `y` what the estimator is given.
    """

    task: Task = "amounts"
    classes: Array | None = None  # What the columns of scores stand for.
    positive: Any = None

    def __init__(self, y: Any) -> None:
        amounts = as_reals(as_array(y, "y"), "y")
        if amounts.ndim > 2:
            raise ValueError(
                f"y must be a column of amounts or several, got shape {amounts.shape}."
            )
        if not (is_finite := np.isfinite(amounts)).all():
            where = at(int(is_finite.argmin()), amounts.shape)
            raise ValueError(f"Input y contains NaN or infinity {where}.")
        self.truth = self.y = amounts[:, 0] if amounts.shape[1:] == (1,) else amounts

    def balancing(self) -> dict[str, Any]:
        """The keywords of `assign_folds` that share out the target."""
        return {}

    def output(self, model: Any, X: Any, train: Array, n_rows: int) -> Output:
        """Ask `model`, which was fitted on the rows `train`, about the `n_rows` rows of `X`."""
        return Output(self._predictions(model, X, n_rows))

    def _predictions(self, model: Any, X: Any, n_rows: int) -> Array:
        return _dense(model.predict(X), "predict").reshape(n_rows, *self.truth.shape[1:])


class Classes(Target):
    """One label for each row."""

    task = "classes"

    def __init__(self, y: Any, pos_label: Any) -> None:
        try:
            encoded = encode(y, "y")
        except UnsupportedTarget as error:
            error.add_note("The estimator is a classifier. To predict amounts, pass a regressor.")
            raise
        self.truth = self.y = encoded.values()
        # Counting a row of each class as the user gave it keeps the order of ordered categories.
        examples = np.empty(len(encoded.classes), np.int64)
        examples[encoded.codes] = np.arange(encoded.size)
        column = container(y, "y").take(examples)
        self._each_class = confusion(column, column)
        self.classes: Array = self._each_class.labels
        self.positive = _positive_class(encoded.classes, encoded.counts, pos_label)

    def balancing(self) -> dict[str, Any]:
        return {"stratify": self.truth}

    def output(self, model: Any, X: Any, train: Array, n_rows: int) -> Output:
        predictions = self._predictions(model, X, n_rows)
        known = getattr(model, "classes_", None)
        known = np.unique(self.truth[train]) if known is None else as_array(known, "classes_")
        if (method := _scoring_method(model, len(known))) is None:
            return Output(predictions)
        scores = _dense(getattr(model, method)(X), method).reshape(n_rows, -1)
        is_probability = method == "predict_proba"
        if scores.shape[1] == 1 and len(known) == 2:  # One column stands for the second class.
            scores = np.hstack([1 - scores if is_probability else -scores, scores])
        if scores.shape[1] != len(known):
            raise ValueError(f"{method} gave {scores.shape[1]} columns for {len(known)} classes.")
        return Output(
            predictions, in_columns(scores, known, self.classes, is_probability), is_probability
        )

    def count(
        self, fold_ids: Array, truth: Array, predictions: Array, weights: Array | None
    ) -> ConfusionStack:
        """Each fold's matrix, over every class of `y` and any other that a model predicted."""
        predicted = encode(predictions, "The predictions").classes
        labels = (self._each_class + confusion(predicted, predicted)).labels
        return confusion_by(fold_ids, truth, predictions, labels=labels, sample_weight=weights)


class Multilabel(Target):
    """A column of 0 and 1 for each label."""

    task = "multilabel"

    def __init__(self, y: Any) -> None:
        indicator = (as_indicator(y, "y") > 0).astype(np.int8)
        self.truth = _dense(indicator, "y")
        self.y = indicator if is_sparse(y) else self.truth.astype(np.int64)
        names = column_names(y) or range(indicator.shape[1])
        self.classes: Array = distinct_labels(list(names))

    def balancing(self) -> dict[str, Any]:
        return {"stratify": self.y, "balance": "labels"}

    def output(self, model: Any, X: Any, train: Array, n_rows: int) -> Output:
        predictions = as_indicator(self._predictions(model, X, n_rows), "The predictions") > 0
        if (method := _scoring_method(model, 2)) is None:
            return Output(predictions.astype(np.int8))
        scores, is_probability = getattr(model, method)(X), method == "predict_proba"
        if isinstance(scores, list):  # A table for each label, of the values that it was seen with.
            tables = zip(scores, model.classes_, strict=True)
            scores = np.hstack(
                [in_columns(*each, np.array([1]), is_probability) for each in tables]
            )
        scores = _dense(scores, method).reshape(predictions.shape)
        return Output(predictions.astype(np.int8), scores, is_probability)

    def count(self, truth: Array, predictions: Array, weights: Array | None) -> ConfusionStack:
        """Each label's matrix."""
        return confusion_by_label(truth, predictions, labels=self.classes, sample_weight=weights)


def read_target(estimator: Any, y: Any, pos_label: Any) -> Target:
    """`y` as the kind of target that `estimator` learns."""
    if isinstance(estimator, type) or not hasattr(estimator, "__sklearn_tags__"):
        raise _not_a_model(estimator)
    target: Target
    if is_classifier(estimator):
        shape = shape_of(y, "y")
        target = Multilabel(y) if len(shape) == 2 and shape[1] > 1 else Classes(y, pos_label)
    elif is_regressor(estimator):
        target = Target(y)
    else:
        raise _not_a_model(estimator)
    if pos_label is not None and target.positive is None:
        raise ValueError(
            "pos_label applies only to a y of two classes. For one of several classes or labels, "
            "pass label to the result's metric, interval or compare."
        )
    return target


def _not_a_model(estimator: Any) -> TypeError:
    message = f"estimator must be an instance of a classifier or regressor, got {estimator!r:.80}."
    last = estimator
    while isinstance(getattr(last, "steps", None), list):
        last = last.steps[-1][1]
    for mixin in ClassifierMixin, RegressorMixin:
        if isinstance(last, mixin):
            message += (
                f" scikit-learn overlooks a mixin that comes after BaseEstimator: write "
                f"class {type(last).__name__}({mixin.__name__}, BaseEstimator)."
            )
    return TypeError(message)


def _positive_class(classes: Array, counts: Array, pos_label: Any) -> Any:
    """Of two classes: `pos_label`, or else 1 or True, or else the rarer, or else the second."""
    if len(classes) != 2:
        return None
    if pos_label is not None:
        if (code := position_of(classes, pos_label)) < 0:
            raise ValueError(f"pos_label={pos_label!r} is not one of the classes of y, {classes}.")
    elif classes.dtype.kind not in "biuf" or (code := position_of(classes, 1)) < 0:
        code = int(counts[1] <= counts[0])
    return classes[code]


def _scoring_method(model: Any, n_classes: int) -> str | None:
    """The name of the method that scores each class, if the fitted model has one."""
    if hasattr(model, "predict_proba"):
        return "predict_proba"
    # A support vector machine can be set to score each pair of classes instead. Three classes have
    # three pairs, so the shape of the scores would not show it.
    settings = model.get_params() | getattr(model, "best_params_", {})
    shapes = [value for name, value in settings.items() if name.endswith("decision_function_shape")]
    scores_pairs = n_classes > 2 and "ovo" in shapes
    return "decision_function" if hasattr(model, "decision_function") and not scores_pairs else None


def _dense(values: Any, name: str) -> Array:
    return as_array(values.toarray() if is_sparse(values) else values, name)
