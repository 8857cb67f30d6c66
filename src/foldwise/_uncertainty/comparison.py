"""The verdict on two models, as a value."""

from __future__ import annotations

from dataclasses import dataclass, fields
from html import escape
from math import isfinite, isnan
from typing import Any

import numpy as np

from foldwise._confusion.display import label_text, shown
from foldwise._confusion.metrics import RATES
from foldwise._public import PublicName

_LOWER_IS_BETTER = {
    *(name for name, rate in RATES.items() if rate.worst == 1),
    *("error_rate", "log_loss", "brier", "mse", "rmse", "mae"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """How two models differ on the same rows. It prints as a sentence that says which is better.

    `compare` makes one. For a rate without a label or an average, each number is an array with an
    entry for each class in `label`.

    Parameters
    ----------
    metric : str
        The name of the metric.
    first, second : float
        Its value for each model.
    low, high : float
        The bounds of `difference`.
    p_value : float
        How often two equally good models would differ this much by chance, in either direction.
    level : float, default=0.95
        The confidence of the bounds. A model is called better if `p_value` is under `1 - level`.
    label : optional
        The class that the metric is about.
    average : str, optional
        How the metric was averaged over the classes.

    Examples
    --------
    >>> import foldwise as fw
    >>> truth = [1] * 100
    >>> verdict = fw.compare("accuracy", truth, [1] * 80 + [0] * 20, [1] * 95 + [0] * 5)
    >>> verdict.first, verdict.second, round(verdict.difference, 2)
    (0.8, 0.95, 0.15)
    >>> verdict.low > 0 and verdict.p_value < 0.001
    True
    """

    metric: str
    first: Any
    second: Any
    low: Any
    high: Any
    p_value: Any
    level: float = 0.95
    label: Any = None
    average: str | None = None

    def __post_init__(self) -> None:
        for field, part in zip(fields(self), self._parts(), strict=True):
            if isinstance(part, np.ndarray):
                own = part.copy()
                own.flags.writeable = False
                object.__setattr__(self, field.name, own.view())

    @property
    def difference(self) -> Any:
        """The second model's value minus the first's."""
        return self.second - self.first

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Comparison) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        maker = PublicName("foldwise:Comparison") if type(self) is Comparison else type(self)
        return maker, self._parts()

    def __repr__(self) -> str:
        return "\n".join(self._sentences())

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(sentence)}</p>" for sentence in self._sentences())

    def _parts(self) -> tuple[Any, ...]:
        return tuple(getattr(self, field.name) for field in fields(self))

    def _key(self) -> tuple[Any, ...]:
        """The parts as plain items, with None for NaN so that a value equals its copy."""
        listed = (np.ravel(part).tolist() for part in self._parts())
        return tuple(tuple(item if item == item else None for item in part) for part in listed)

    def _sentences(self) -> list[str]:
        numbers = self.first, self.second, self.low, self.high, self.p_value
        if not np.ndim(self.first):
            return [self._sentence(self.label, *numbers)]
        return [
            "..." if at is None else self._sentence(self.label[at], *(n[at] for n in numbers))
            for at in shown(len(self.first))
        ]

    def _sentence(
        self, label: Any, first: float, second: float, low: float, high: float, p_value: float
    ) -> str:
        name = f"{self.average} {self.metric}" if self.average else self.metric
        name = name if label is None else f"{name} for class {label_text(label)}"
        if isnan(p_value) or not isfinite(high - low):
            return f"There is too little data to compare the models' {name}."
        # Enough digits to show the interval's width, and so any difference that matters.
        first_text, second_text = _texts(first, second, high - low, 3)
        chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
        basis = f"({self.level * 100:.10g}% confidence, {chance})"
        gain = second - first
        if self.metric in _LOWER_IS_BETTER:
            gain, low, high = -gain, -high, -low
        if p_value >= 1 - self.level:
            worse, better = _texts(abs(low), abs(high), high - low, 2)
            return (
                f"These rows cannot tell which model is better: {name} is {first_text} for "
                f"the first and {second_text} for the second, which could be anywhere from "
                f"{worse} worse to {better} better {basis}. If a gap that large would matter, "
                "test on more data."
            )
        winner, values = "second", f"{second_text} against {first_text}"
        if gain < 0:
            winner, values, low, high = "first", f"{first_text} against {second_text}", -high, -low
        least, most = _texts(max(low, 0), high, high - low, 2)
        return (
            f"The {winner} model is better: its {name} is {values}, and its true lead is likely "
            f"between {least} and {most} {basis}."
        )


def _texts(left: float, right: float, width: float, least_digits: int) -> list[str]:
    """Two numbers, with a digit more for each power of ten by which they exceed `width`."""
    scale = max(abs(left), abs(right)) / width if width > 0 else 1
    digits = int(min(np.log10(max(scale, 1)) + least_digits, 15))
    texts = [f"{number:.{digits}g}" for number in (left, right)]
    return [f"{float(t):,.15g}" if 1 <= abs(float(t)) < 1e15 else t for t in texts]
