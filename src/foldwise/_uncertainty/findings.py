"""What one pass over the rows finds out about one or two models, and the answers that follow."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._uncertainty.bounds import Influence, bounds, mcnemar, paired
from foldwise._uncertainty.refusals import TooLittleData


class Finding(NamedTuple):
    """The methods answer with a float for `slot`, or with arrays if there are `classes`."""

    models: list[Influence]
    refusal: TooLittleData | None = None
    slot: int = 0
    classes: Array | None = None
    exact_bounds: Callable[[float], Any] | None = None  # Of the first model, for a level.
    discordant: tuple[int, int] | None = (
        None  # The rows that only one model or the other gets right.
    )
    is_delong: bool = False

    def values(self) -> list[Any]:
        return [self._shaped(model.value) for model in self.models]

    def interval(self, level: float) -> list[Any]:
        if self.exact_bounds:
            return self._unless_refused(self.exact_bounds(level))
        return self._unless_refused(bounds(self.models[0], level))

    def difference(self, level: float) -> list[Any]:
        """The bounds of the second model's value minus the first's, and the p-value."""
        first, second = self.models
        low, high, p_value = paired(first, second, level, self.is_delong)
        if self.discordant:
            p_value[self.slot] = mcnemar(*self.discordant)
            # The test is exact and the bounds are not, so they yield to it about holding zero.
            if p_value[self.slot] >= 1 - level:
                low, high = np.minimum(low, 0), np.maximum(high, 0)
        return self._unless_refused([low, high, p_value])

    def _unless_refused(self, answers: Any) -> list[Any]:
        if self.refusal and self.classes is None:
            raise TooLittleData(self.refusal.reason, self.refusal.remedy)
        is_void = np.isnan([model.value for model in self.models]).any(axis=0) | bool(self.refusal)
        return [self._shaped(np.where(is_void, np.nan, answer)) for answer in answers]

    def _shaped(self, by_slot: Array) -> Any:
        return float(by_slot[self.slot]) if self.classes is None else by_slot
