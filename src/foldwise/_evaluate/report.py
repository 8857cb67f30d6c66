"""The printed report of an evaluation."""

from __future__ import annotations

from collections import defaultdict
from math import isnan
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from foldwise._confusion import ConfusionMatrix, display
from foldwise._confusion.display import Listing, count_text, label_text, metric_text
from foldwise._evaluate.record import Record
from foldwise._inputs.arrays import Array
from foldwise._uncertainty.refusals import TooLittleData
from foldwise._uncertainty.sample import input_of

if TYPE_CHECKING:
    from foldwise._evaluate.result import Evaluation

_AREAS = "roc_auc", "average_precision"


class Line(NamedTuple):
    """A metric in the report."""

    title: str
    metric: str
    average: str | None = None


def listings(result: Evaluation) -> list[Listing]:
    """The parts of the report. A listing without rows is a line of text."""
    parts = [Listing(_heading(result), [])]
    if result._task == "classes":
        matrix = result.confusion
        parts += [display.matrix_listing(matrix), _by_class(matrix)]
    elif result._task == "multilabel":
        parts.append(_by_label(result))
    metrics, notes = _metrics(result)
    return [*parts, metrics, *(Listing(note, []) for note in notes)]


def of_counts(counts: Any, metric: str, label: Any, average: str | None) -> Any:
    """A metric of a matrix or a stack. Only rates take a label or an average."""
    options = {} if label is None and average is None else {"label": label, "average": average}
    return getattr(counts, metric)(**options)


def _heading(result: Evaluation) -> str:
    record, n_predictions = result._record, len(result.predictions)
    if record is None:
        return f"Evaluation of {n_predictions:,} rows in {len(result.folds):,} folds"
    facts = [f"Evaluation of {record.n_tested_rows:,} rows in {_counted(record.n_folds, 'fold')}"]
    if record.n_tested_rows < n_predictions:
        facts.append(f"{n_predictions:,} predictions")
    if record.groups is not None:
        facts.append(_counted(int(np.count_nonzero(np.bincount(record.groups))), "group"))
    if record.weights is not None:
        facts.append("weighted")
    if record.positive is not None:
        facts.append(f"positive class: {label_text(record.positive)}")
    if record.is_scaled:
        facts.append("X min-max scaled by each fold's training rows")
    return ", ".join(facts)


def _by_class(matrix: ConfusionMatrix) -> Listing:
    size = "weight" if matrix.weighted else "rows"
    return _rates("class", matrix.labels, size, matrix.counts.sum(axis=1), matrix, None)


def _by_label(result: Evaluation) -> Listing:
    stack = result.confusion
    size = "weight" if stack.weighted else "rows"
    return _rates("label", stack.keys, size, stack.counts[:, 1].sum(axis=1), stack, 1)


def _rates(kind: str, names: Array, size: str, sizes: Array, counts: Any, label: Any) -> Listing:
    titles = "precision", "recall", "specificity", "F1"
    rates = [getattr(counts, title.lower())(label) for title in titles]

    def describe(place: int) -> list[str]:
        texts = [metric_text(values[place]) for values in rates]
        return [label_text(names[place]), count_text(sizes[place]), *texts]

    return display.listing(f"Rates by {kind}", ["", size, *titles], len(names), describe)


def _lines(record: Record | None) -> list[Line]:
    if record and record.task == "amounts":
        return [Line("RMSE", "rmse"), Line("MAE", "mae"), Line("R2", "r2")]
    is_binary = record is not None and record.positive is not None
    macro_f1 = Line("macro F1", "f1", average="macro")
    if record and record.task == "multilabel":
        micro_f1 = Line("micro F1", "f1", average="micro")
        lines = [Line("accuracy, whole rows", "accuracy"), micro_f1, macro_f1]
    else:
        f1 = Line("F1", "f1") if is_binary else macro_f1
        balanced = Line("balanced accuracy", "balanced_accuracy")
        lines = [Line("accuracy", "accuracy"), balanced, f1, Line("MCC", "mcc")]
    if record and record.scores is not None and np.isfinite(record.scores).all():
        macro = "" if is_binary else "macro "
        lines.append(Line(f"{macro}AUC", "roc_auc"))
        lines.append(Line(f"{macro}average precision", "average_precision"))
        if record.are_probabilities:
            title = "log loss, mean of labels" if record.task == "multilabel" else "log loss"
            lines.append(Line(title, "log_loss"))
    return lines


def _metrics(result: Evaluation) -> tuple[Listing, list[str]]:
    """The listing of metrics, and the notes that explain its gaps."""
    record, lines = result._record, _lines(result._record)
    text = _amount_text if result._task == "amounts" else metric_text
    rows = [["", "value", "95% interval", "fold mean", "std", "min", "max"]]
    refused = defaultdict(list)
    for line, by_fold in zip(lines, _by_fold(result, lines), strict=True):
        value, low, high, reason = _estimate(result, line)
        if line.metric in _AREAS and isnan(value):
            reason = "no fold has both positive and negative rows"
        if reason:
            refused[reason].append(line.title)
        known = by_fold[~np.isnan(by_fold)]
        spread = [known.mean(), known.std(), known.min(), known.max()] if len(known) else []
        interval = "-" if isnan(low) else f"{text(low)} to {text(high)}"
        rows.append([line.title, text(value), interval, *(map(text, spread or [np.nan] * 4))])

    notes = []
    if result._task == "classes":
        matrix = result.confusion
        sizes = matrix.counts.sum(axis=1)
        largest, share = label_text(matrix.labels[sizes.argmax()]), sizes.max() / sizes.sum()
        notes.append(f"Always guessing the largest class, {largest}, has accuracy {share:.3f}.")
    if result._task == "amounts":
        notes.append("Each value pools the rows of all folds.")
    elif any(line.metric in _AREAS for line in lines):
        each = "" if record and record.positive is not None else " that have the class or label"
        notes.append(f"AUC and average precision are means over the folds{each}.")
        notes.append("The other values pool the rows of all folds.")
    elif record and record.scores is not None:
        notes.append("Some scores are NaN or infinite, so there is no AUC or log loss.")
    if record and record.periods is record.fold_ids:
        notes.append(
            "Intervals take each fold as one group, because the rows are not in the order of time. "
            "For closer bounds, make the folds with time_folds, or pass periods as groups."
        )
    elif record and record.periods is not None:
        n_runs = len(np.unique(record.periods))
        notes.append(f"Intervals take {n_runs:,} runs of time as independent.")
    elif record and record.follows_time:
        notes.append("Intervals take the groups as independent, whatever they share in time.")
    notes += [f"No interval for {', '.join(names)}: {why}." for why, names in refused.items()]
    return Listing("Metrics", rows), ["\n".join(notes)] if notes else []


def _estimate(result: Evaluation, line: Line) -> tuple[float, float, float, str | None]:
    """The value and bounds of a metric, and the reason if it has no bounds."""
    options = result._options(line.metric, None, line.average)
    reason = "the result does not say whether its rows had groups"
    if result._record is not None:
        output = result._output_for(line.metric)
        try:
            return *result._sample_for(line.metric).estimate(line.metric, output, **options), None
        except TooLittleData as refusal:
            reason = refusal.reason
    return result.metric(line.metric, **options), np.nan, np.nan, reason


def _by_fold(result: Evaluation, lines: list[Line]) -> list[Array]:
    """Each line's value in each fold that has any weight."""
    record, ids = result._record, result.fold_ids
    folds = np.split(ids.argsort(kind="stable"), np.bincount(ids).cumsum()[:-1])
    if record and record.weights is not None:
        folds = [entries for entries in folds if record.weights[entries].any()]

    def values(line: Line) -> Any:
        options = result._options(line.metric, None, line.average)
        if result._task == "classes" and input_of(line.metric) == "labels":
            return of_counts(result.by_fold, line.metric, **options)
        output, classes = result._output_for(line.metric), result._classes_for(line.metric)
        return [
            result._sample_of(line.metric, entries, classes).value(
                line.metric, output[entries], **options
            )
            for entries in folds
            if line.metric != "r2" or len(entries) > 1  # One row has no variance to explain.
        ]

    return [np.array(values(line), float) for line in lines]


def _amount_text(amount: float) -> str:
    """Four digits, since the errors of a regressor come in any unit."""
    return (
        "-" if isnan(amount) else f"{amount:,.0f}" if 1e3 <= abs(amount) < 1e12 else f"{amount:.4g}"
    )


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
