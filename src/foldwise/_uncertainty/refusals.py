"""When the data are too few for an honest answer, and what to tell the user."""

from typing import Any

from foldwise._inputs.arrays import Array
from foldwise._tuning.uncertainty import MIN_EFFECTIVE_GROUPS

_MAX_NAMES = 5


class TooLittleData(ValueError):
    """No honest interval exists. `reason` is the cause alone, short enough for a report."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(reason, remedy)
        self.reason, self.remedy = reason, remedy

    def __str__(self) -> str:
        return f"Too little data for an honest answer: {self.reason}. {self.remedy}"


def small_classes(classes: Array, needed: int, instead: str) -> TooLittleData:
    """The refusal for `classes` that have under `needed` rows."""
    subject = "class {} has" if len(classes) == 1 else "classes {} have"
    return TooLittleData(
        f"{subject.format(_listed(classes))} under {needed} rows",
        f"Collect more rows of them, or use {instead}.",
    )


def few_negatives(classes: Array, needed: int, instead: str) -> TooLittleData:
    return TooLittleData(
        f"under {needed} rows are not of class {_listed(classes)}",
        f"Collect more of the others, or use {instead}.",
    )


def one_class(instead: str) -> TooLittleData:
    return TooLittleData("only one class has rows", f"Collect rows of another, or use {instead}.")


def few_groups(keys: Array, sizes: Array, effective: float) -> TooLittleData:
    largest = keys[(-sizes).argsort(kind="stable")]
    return TooLittleData(
        f"allowing for their sizes, the groups count as {effective:.3g} and not the "
        f"{MIN_EFFECTIVE_GROUPS} needed",
        f"From the largest down, they are {_listed(largest)}. No metric has an interval for new "
        "groups until there are more. For further rows of these same groups, ask for 'accuracy' or "
        "another metric of each one: confusion_by(groups, y_true, y_pred).interval('accuracy'), or "
        "call fw.interval or fw.compare on one group's rows, without groups.",
    )


def check_level(level: Any) -> None:
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, got {level!r}.")


def _listed(names: Array) -> str:
    shown = ", ".join(
        repr(n) if isinstance(n, str) else str(n) for n in names[:_MAX_NAMES].tolist()
    )
    return shown if len(names) <= _MAX_NAMES else f"{shown} and {len(names) - _MAX_NAMES:,} more"
