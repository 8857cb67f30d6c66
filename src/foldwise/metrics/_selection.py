"""Picks the outcomes that a call of a rate asks about, and turns them into its answer."""

from math import inf, nan
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import UndefinedMetricWarning

from foldwise._confusion import formulas
from foldwise._confusion.counting import Outcomes
from foldwise._confusion.formulas import AVERAGES, FN, MACRO, MICRO, PER_CLASS, TP, Rate
from foldwise._confusion.multilabel import Indicators
from foldwise._inputs.arrays import Array
from foldwise._inputs.caller import warn
from foldwise._inputs.labels.classes import position_of
from foldwise._kernels import _formulas
from foldwise.metrics._matrices import chosen_outcomes, count_dtype, outcomes_at
from foldwise.metrics._targets import MULTILABEL

KERNEL_AVERAGES = {**AVERAGES, "binary": MICRO, "samples": MACRO}


class Measure(NamedTuple):
    """A rate, its name and what is lacking when it is undefined. Without a name it is quiet."""

    rate: Rate
    name: str | None
    lacking: str


PRECISION = Measure(formulas.PRECISION, "precision", "predicted")
RECALL = Measure(formulas.RECALL, "recall", "true")
F1 = Measure(formulas.F1, "f-score", "true nor predicted")
JACCARD = Measure(formulas.JACCARD, "jaccard", "true or predicted")
SPECIFICITY = Measure(formulas.SPECIFICITY, "specificity", "negative")


class Selection(NamedTuple):
    """The outcomes that a call asks about, and how to average their rates."""

    outcomes: Array
    average: str | None
    row_weights: Array | None = None

    def rates(self, measure: Measure, zero_division: Any) -> Any:
        outcomes, average, row_weights = self
        warns = isinstance(zero_division, str)
        how = KERNEL_AVERAGES[average] if row_weights is None else PER_CLASS
        fill = 0.0 if warns else zero_division
        value, n_undefined = _formulas.rate(outcomes, measure.rate.terms, how, fill, False)
        if n_undefined and warns and measure.name:
            _warn_of_undefined(measure, average, average == "micro" or outcomes.shape[1] == 1)
        return value if row_weights is None else _mean_of_defined(value, row_weights)


def select(
    counted: Outcomes | Indicators, labels: Any, pos_label: Any, average: str | None
) -> Selection:
    if average == "binary":
        return Selection(_positive_class(counted, pos_label), average)
    if pos_label is not None and pos_label != 1:
        warn(
            f"Note that pos_label (set to {pos_label!r}) is ignored when average != 'binary' "
            f"(got {average!r}). You may use labels=[pos_label] to specify a single positive class."
        )
    outcomes = chosen_outcomes(counted, labels, average == "samples")
    by_row = average == "samples" and isinstance(counted, Indicators)
    return Selection(outcomes, average, counted.weights if by_row else None)  # type: ignore[union-attr]


def support_of(selection: Selection, counted: Outcomes | Indicators, sample_weight: Any) -> Array:
    support: Array = selection.outcomes[TP] + selection.outcomes[FN]
    return support.astype(count_dtype(counted, sample_weight), copy=False)


def _positive_class(counted: Outcomes | Indicators, pos_label: Any) -> Array:
    if isinstance(counted, Indicators):
        raise _not_binary(MULTILABEL, [*AVERAGES, "samples"])
    if len(counted.classes) > 2:
        raise _not_binary("multiclass", [*AVERAGES])
    position = position_of(counted.classes, pos_label)
    if position < 0 and len(counted.classes) == 2:
        raise ValueError(
            f"pos_label={pos_label} is not a valid label. It should be one of {counted.classes}"
        )
    return outcomes_at(counted, [position])


def _not_binary(kind: str, averages: list[str | None]) -> ValueError:
    return ValueError(
        f"Target is {kind} but average='binary'. Please choose another average setting, "
        f"one of {averages}."
    )


def f_beta(beta: float) -> Measure:
    if beta == 1:
        return F1
    return Measure(formulas.f_beta(beta), None if beta in (0, inf) else F1.name, F1.lacking)


def _mean_of_defined(values: Array, weights: Array) -> float:
    is_defined = values == values
    values, weights = values[is_defined], weights[is_defined].astype(np.float64)
    if total := weights.sum():
        return float((values * weights).sum() / total)
    return float(values.mean()) if len(values) else nan


def _warn_of_undefined(measure: Measure, average: str | None, is_single: bool) -> None:
    unit, part = ("sample", "label") if average == "samples" else ("label", "sample")
    warn(
        f"{str(measure.name).capitalize()} is ill-defined and being set to 0.0 "
        f"{'due to' if is_single else f'in {unit}s with'} no {measure.lacking} {part}s. "
        "Use `zero_division` parameter to control this behavior.",
        UndefinedMetricWarning,
    )
