"""What people look at in score counts: matrices at thresholds, listings, reports and plots."""

from __future__ import annotations

from abc import abstractmethod
from math import isnan
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise._confusion.display import Printable, count_text, label_text, metric_text
from foldwise._inputs.arrays import Array, as_array, as_reals, is_array_like
from foldwise._public import shared_text
from foldwise._scores import measures
from foldwise._scores.methods import ScoreMetrics, Value, documented
from foldwise._scores.tiers import Tiers

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_RANKING_HEADINGS = {"roc_auc": "ROC AUC", "average_precision": "average precision"}
_LOSS_HEADINGS = {"log_loss": "log loss", "brier": "Brier"}
_BOUNDS = "ROC AUC bounds"
_BOUND_DIGITS = 6

_plot = shared_text(
    ax="""
    ax : matplotlib.axes.Axes, optional
        Where to draw, over any earlier lines. By default, on a new figure. Needs the `plot` extra.
    """,
    name="""
    name : str, optional
        What the legend calls these counts. A stack puts it before each key.

    Returns
    -------
    matplotlib.axes.Axes
        With a line for each key of a stack. The legend lists up to 30 lines.
    """,
    bins="$bins",
    counts="$counts",
)


class ScoreViews(ScoreMetrics[Value], Printable):
    __slots__ = ()

    @documented
    def report(self) -> pd.DataFrame:
        """The size and every metric, as a pandas data frame.

        Returns
        -------
        pandas.DataFrame
            One row, or one for each key of a stack. The columns are `rows`, `positives`, `roc_auc`,
            `average_precision`, `log_loss`, `brier` and `calibration_error`. Merged scores add
            `roc_auc_low` and `roc_auc_high`. What a method would refuse is NaN.

        $counts
        >>> counts.report()[["rows", "positives", "roc_auc"]].round(3)
           rows  positives  roc_auc
        0     6          3    0.889
        """
        import pandas as pd

        return pd.DataFrame(measures.summary(self._ranked()), self._index())

    @documented
    @_plot
    def plot_roc(self, ax: Axes | None = None, *, name: str | None = None) -> Axes:
        """Draw the true positive rate against the false positive rate.

        Parameters
        ----------
        $ax
        $name

        $counts
        >>> counts.plot_roc().get_legend().get_texts()[0].get_text()
        'AUC 0.889'
        """
        from foldwise._scores import plot

        return plot.roc(self._ranked(), self._line_names(name), ax)

    @documented
    @_plot
    def plot_precision_recall(self, ax: Axes | None = None, *, name: str | None = None) -> Axes:
        """Draw precision against recall, in the steps whose area is the average precision.

        Parameters
        ----------
        $ax
        $name

        $counts
        >>> counts.plot_precision_recall(name="forest").get_legend().get_texts()[0].get_text()
        'forest (AP 0.917)'
        """
        from foldwise._scores import plot

        return plot.precision_recall(self._ranked(), self._line_names(name), ax)

    @documented
    @_plot
    def plot_calibration(
        self, ax: Axes | None = None, *, bins: int = 10, name: str | None = None
    ) -> Axes:
        """Draw each bin's share of positive rows against its mean score.

        Parameters
        ----------
        $ax
        $bins
        $name

        $counts
        >>> counts.plot_calibration(bins=2).get_legend().get_texts()[0].get_text()
        'error 0.100'
        """
        from foldwise._scores import plot

        found = self._bins("plot_calibration", bins)
        self._sure(f"calibration(bins={bins})", found.calibration())
        return plot.calibration(found, self._line_names(name), ax)

    @abstractmethod
    def _index(self) -> pd.Index | None:
        """The keys as the index of a report, if there are keys."""

    @abstractmethod
    def _names(self) -> list[str] | None:
        """The keys as text, if there are keys."""

    def _line_names(self, name: str | None) -> list[str]:
        keys = self._names()
        if keys is None:
            return ["" if name is None else str(name)]
        return keys if name is None else [f"{name}: {key}" for key in keys]

    def _matrices(self, threshold: Any, by_key: bool = False) -> tuple[Array, Array]:
        """The thresholds as an array, and the counts by segment and threshold.

        With `by_key`, each threshold is for one segment only.
        """
        tiers = self._ranked()
        as_given = as_array(threshold if is_array_like(threshold) else [threshold], "threshold")
        shape = as_given.shape if is_array_like(threshold) else ()
        given = as_reals(np.atleast_1d(as_given), "threshold", "biufmM")
        if given.ndim != 1 or np.isnan(given).any():
            raise ValueError(f"threshold must be a number or a vector of them, got {threshold!r}.")
        compared, dtype = given, tiers.scores.dtype
        items = threshold if isinstance(threshold, list | tuple | range) else [threshold]
        if dtype.kind == "f" and all(type(item) in (int, float) for item in items):
            with np.errstate(over="ignore"):
                compared = given.astype(dtype)
        elif dtype.kind in "mM" and given.dtype.kind == "f" and np.isinf(given).all():
            tiers = tiers._replace(scores=tiers.scores.view(np.int64), merged=None)
        elif len(tiers.scores) and (dtype.kind in "mM") != (given.dtype.kind in "mM"):
            raise ValueError(f"A threshold of {given.dtype} cannot be set on scores of {dtype}.")
        descending = np.zeros(1, np.intp) if by_key else compared.argsort()[::-1]
        found = measures.matrices(tiers, compared[:, None] if by_key else compared[descending])
        counts = self._sure("a rate at this threshold", found)
        return given.reshape(shape), counts.take(descending.argsort(), axis=1)

    def _traits_text(self) -> str:
        text = f"positive: {label_text(self.pos_label)}"
        if self._traits.columns_guessed:
            text += ", assuming that the first column is class 0"
        return text if self.exact else f"{text}, merged to max_size: {self.max_size:,}"

    def _headings(self, tiers: Tiers) -> list[str]:
        losses: dict[str, str] = _LOSS_HEADINGS if measures.are_probabilities(tiers).any() else {}
        return [
            *(["total weight", "positive weight"] if self.weighted else ["rows", "positives"]),
            *_RANKING_HEADINGS.values(),
            *losses.values(),
            *([] if self.exact else [_BOUNDS]),
        ]

    def _texts(self, tiers: Tiers, headings: list[str] | None = None) -> dict[str, str]:
        """The cells of a listing for one segment."""
        headings = headings or self._headings(tiers)
        found = {name: column.item() for name, column in measures.summary(tiers).items()}
        texts = {
            headings[0]: count_text(found["rows"]),
            headings[1]: count_text(found["positives"]),
        }
        for name, heading in (_RANKING_HEADINGS | _LOSS_HEADINGS).items():
            texts[heading] = metric_text(found[name])
        low, high = (found.get(f"roc_auc_{end}", found["roc_auc"]) for end in ("low", "high"))
        # Rounded outwards, the printed bounds still hold.
        scale = 10**_BOUND_DIGITS
        low, high = np.floor(low * scale) / scale, np.ceil(high * scale) / scale
        texts[_BOUNDS] = (
            "-" if isnan(low) else f"{low:.{_BOUND_DIGITS}f} to {high:.{_BOUND_DIGITS}f}"
        )
        return {heading: texts[heading] for heading in headings}
