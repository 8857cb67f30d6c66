"""The main rates of every class, as text or as a dict."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foldwise._confusion.counting import Outcomes, count_outcomes
from foldwise._confusion.formulas import FN, TP
from foldwise._confusion.multilabel import Indicators
from foldwise._inputs.arrays import Array, is_array_like
from foldwise._inputs.caller import warn
from foldwise._inputs.labels.classes import as_classes, positions_in
from foldwise._inputs.labels.column import Labels
from foldwise.metrics import _face
from foldwise.metrics._face import dense_or_none, like_sklearn
from foldwise.metrics._label_text import documented
from foldwise.metrics._selection import F1, PRECISION, RECALL, Selection, select, support_of
from foldwise.metrics._targets import naming_mixed_kinds, read_targets

_HEADINGS = ("precision", "recall", "f1-score", "support")

Row = tuple[Any, ...]  # A name, then a value under each heading.


@documented
@like_sklearn(
    y_true=is_array_like,
    y_pred=is_array_like,
    labels=dense_or_none,
    target_names=dense_or_none,
    sample_weight=dense_or_none,
    digits=lambda digits: isinstance(digits, Integral) and int(digits) >= 0,
    output_dict=_face.boolean,
    zero_division=_face.zero_division(nan=True),
)
def classification_report(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    target_names: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: str | float = "warn",
) -> Any:
    """Precision, recall, F1 and support of each class, and their averages.

    Parameters
    ----------
    $targets
    $labels
    target_names : array-like of str, optional
        What to call each of `labels`.
    $sample_weight
    digits : int, default 2
        The decimals of the text. A dict is not rounded.
    output_dict : bool, default False
        Return a dict in place of text.
    $zero_division

    Returns
    -------
    str or dict
        A line, or a dict of the four values, for each class and each average.

    Examples
    --------
    >>> from foldwise.metrics import classification_report
    >>> report = classification_report(["a", "b", "b"], ["a", "a", "b"], output_dict=True)
    >>> report["b"]["recall"], report["b"]["support"]
    (0.5, 2.0)
    """
    with naming_mixed_kinds(y_true, y_pred):
        targets = read_targets(y_true, y_pred, sample_weight)
        if isinstance(targets, Indicators):
            counted: Outcomes | Indicators = targets
            present = np.arange(targets.truth.shape[1])
        else:
            counted = count_outcomes(*targets)
            present = _as_printed(counted, targets[0])
    classes = present if labels is None else as_classes(labels, "labels")
    names = _class_names(classes, target_names, labels is not None)

    def main_rates(selection: Selection) -> list[Any]:
        return [selection.rates(measure, zero_division) for measure in (PRECISION, RECALL, F1)]

    by_class = select(counted, labels, None, None)
    support = support_of(by_class, counted, sample_weight)
    columns = (column.tolist() for column in (*main_rates(by_class), support))
    class_rows: list[Row] = list(zip(names, *columns, strict=False))
    selections = {
        f"{average} avg": by_class._replace(average=average)
        for average in ("micro", "macro", "weighted")
    }
    if isinstance(counted, Indicators):
        selections["samples avg"] = select(counted, labels, None, "samples")
    elif labels is None or positions_in(classes, present, "labels and y_true").min() >= 0:
        selections = {"accuracy": selections.pop("micro avg"), **selections}
    total = support.sum().item()
    summary_rows = [(name, *main_rates(selection), total) for name, selection in selections.items()]
    if output_dict:
        return _as_dict(class_rows, summary_rows)
    return _as_text(class_rows, summary_rows, max(map(len, names), default=0), digits)


def _as_printed(counted: Outcomes, truth: Labels) -> Array:
    """Whole-number predictions held as floats do not turn the class 1 into 1.0."""
    dtype = (truth.entries if truth.dictionary is None else truth.dictionary).dtype
    if dtype.kind in "biu" and (counted.seen[TP] | counted.seen[FN]).all():
        return counted.classes.astype(dtype)
    return counted.classes


def _class_names(classes: Array, target_names: Any, were_listed: bool) -> list[Any]:
    if target_names is None:
        return [str(label) for label in classes]
    sizes = f"{len(classes)}, does not match size of target_names, {len(target_names)}"
    if len(classes) != len(target_names):
        if not were_listed:
            raise ValueError(f"Number of classes, {sizes}. Try specifying the labels parameter.")
        warn(f"labels size, {sizes}. The shorter of the two is used.")
    return list(target_names)


def _as_dict(class_rows: list[Row], summary_rows: list[Row]) -> dict[Any, Any]:
    report: dict[Any, Any] = {}
    for name, *values in class_rows + summary_rows:
        entry = dict(zip(_HEADINGS, map(float, values), strict=True))
        if report.setdefault(name, entry) is not entry and (
            repr(report[name]) != repr(entry)  # As text, NaN equals itself.
            or any(name == row[0] for row in summary_rows)
        ):
            raise ValueError(
                f"Two rows of the report are called {name!r}, and a dict would lose one. "
                "Rename the class in target_names."
            )
    if summary_rows[0][0] == "accuracy":
        report["accuracy"] = summary_rows[0][1]
    return report


def _as_text(class_rows: list[Row], summary_rows: list[Row], longest_name: int, digits: int) -> str:
    width = max(longest_name, len("weighted avg"), digits)

    def line(name: str, *cells: Any) -> str:
        return f"{name:>{width}} " + "".join([f" {cell:>9}" for cell in cells]) + "\n"

    def rates_line(row: Row, n_blank: int = 0) -> str:
        texts = [f"{value:.{digits}f}" for value in row[1 + n_blank : 4]]
        return line(row[0], *[""] * n_blank, *texts, row[4])

    summary = (rates_line(row, 2 * (row[0] == "accuracy")) for row in summary_rows)
    return "\n".join([line("", *_HEADINGS), "".join(map(rates_line, class_rows)), "".join(summary)])
