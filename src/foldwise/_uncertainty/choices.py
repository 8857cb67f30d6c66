"""Which metric of counts a call means, and which classes it cannot do without."""

from typing import Any, NamedTuple

import numpy as np

from foldwise._confusion import metrics
from foldwise._confusion.formulas import AVERAGES, Rate
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.classes import position_of
from foldwise._uncertainty import refusals

_INSTEAD = "'accuracy', or a rate of one class such as 'recall' with label="

# With one label for each row, these are shares of right or wrong rows by another name.
_SHARES_OF_ROWS = {
    ("precision", "micro"): "recall",
    ("recall", "micro"): "recall",
    ("recall", "weighted"): "recall",
    ("f1", "micro"): "recall",
    ("false_negative_rate", "micro"): "false_negative_rate",
    ("false_negative_rate", "weighted"): "false_negative_rate",
}


class Choice(NamedTuple):
    metric: str
    label: Any
    average: str | None

    def check(self) -> None:
        if self.metric not in metrics.RATES and self.metric not in metrics.OVERALL:
            names = [*metrics.OVERALL, *metrics.RATES]
            raise ValueError(f"metric must be one of {names}, got {self.metric!r}.")
        if self.metric in metrics.OVERALL:
            check_no_options(*self)
        if self.average not in AVERAGES:
            raise ValueError(f"average must be one of {[*AVERAGES]}, got {self.average!r}.")
        if self.label is not None and self.average is not None:
            raise ValueError("Pass either a label or an average, not both.")

    @property
    def is_by_class(self) -> bool:
        return self.metric in metrics.RATES and self.average is None

    def share_of_rows(self, with_other_names: bool) -> Rate | None:
        """The rate that gives this metric, if right rows are true positives and the rest missed."""
        name = {"accuracy": "recall", "error_rate": "false_negative_rate"}.get(self.metric)
        if with_other_names and self.average:
            name = _SHARES_OF_ROWS.get((self.metric, self.average))
        return metrics.RATES[name] if name else None

    def lacking(self, rows: Array, is_seen: Array, needed: int) -> Array:
        """Which classes are too small for a metric of all classes, given each one's true rows."""
        is_small = is_seen & (rows < needed)
        if self.average == "micro":
            return np.zeros_like(is_small)
        if self.average == "macro":
            return np.asarray(is_small)
        if self.metric == "balanced_accuracy":
            return np.asarray(is_small & (rows > 0))
        total = rows.sum(axis=-1, keepdims=True)
        matter = total - rows.max(axis=-1, keepdims=True, initial=0) < needed
        if self.average == "weighted":
            matter |= (rows * is_small).sum(axis=-1, keepdims=True) ** 2 > total
        return np.asarray(is_small & matter)

    def is_refused(self, rows: Array, is_seen: Array, needed: int) -> Any:
        is_alone = (np.count_nonzero(rows, axis=-1) == 1) & (self.average != "micro")
        return self.lacking(rows, is_seen, needed).any(axis=-1) | is_alone

    def check_classes(self, classes: Array, rows: Array, is_seen: Array, needed: int) -> None:
        if (lacking := self.lacking(rows, is_seen, needed)).any():
            raise refusals.small_classes(classes[lacking], needed, _INSTEAD)
        if self.is_refused(rows, is_seen, needed):
            raise refusals.one_class(_INSTEAD)


def check_no_options(metric: str, label: Any, average: str | None) -> None:
    if label is not None or average is not None:
        raise ValueError(f"{metric} is one value for all rows: it takes no label or average.")


def code_of(classes: Array, label: Any) -> int:
    if (code := position_of(classes, label)) < 0:
        raise ValueError(f"label {label!r} is not one of the labels, {classes}.")
    return code
