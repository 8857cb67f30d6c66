"""The metrics that score counts and a stack of them offer as methods."""

from __future__ import annotations

from abc import ABC, abstractmethod
from math import inf, nan
from numbers import Integral
from typing import Any, Generic, TypeVar

import numpy as np

from foldwise._confusion.base import check_has_interval
from foldwise._inputs.arrays import Array
from foldwise._inputs.caller import warn
from foldwise._public import shared_text
from foldwise._scores import best, measures
from foldwise._scores.base import ScoreBase
from foldwise._scores.measures import TOLERANCE, Measure
from foldwise._scores.tiers import Tiers

Value = TypeVar("Value", float, Array)

_COUNTS = """
    Examples
    --------
    >>> import foldwise as fw
    >>> counts = fw.score_counts([0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.4, 0.6, 0.8, 0.9])
"""
documented = shared_text(
    counts=_COUNTS,
    one_number=f"""
    Returns
    -------
    float or ndarray
        One number, or one for each key of a stack. It is NaN where it is undefined.
    {_COUNTS}""",
    bins="""
    bins : int, default 10
        How many bins of equal width cover 0 to 1. A score on an edge is in the lower bin.
    """,
)


class ScoreMetrics(ScoreBase, ABC, Generic[Value]):
    """Every metric of scores. `Value` is the type of a metric that is one number for each key."""

    __slots__ = ()

    @documented
    def roc_auc(self) -> Value:
        """The area under the ROC curve: how often a positive row outscores a negative one.

        A tie counts as half. It takes rows of both classes.

        $one_number
        >>> round(counts.roc_auc(), 3)
        0.889
        """
        return self._answer("roc_auc", measures.roc_auc(self._ranked()))

    @documented
    def roc_auc_bounds(self) -> tuple[Value, Value]:
        """The least and the most that the ROC area of the rows' own scores can be.

        They are equal unless `max_size` has merged scores, and say nothing of sampling error, for
        which there is `interval`. They are never refused, however far apart.

        Returns
        -------
        low, high : float or ndarray
            Two numbers, or two for each key of a stack.

        Examples
        --------
        >>> import foldwise as fw
        >>> fw.score_counts([0, 1, 0, 1], [0.1, 0.41, 0.42, 0.9], max_size=3).roc_auc_bounds()
        (0.75, 1.0)
        """
        _, low, high = measures.roc_auc_with_bounds(self._ranked())
        return self._by_key(low.copy()), self._by_key(high.copy())

    @documented
    def average_precision(self) -> Value:
        """The mean precision at the score of each positive row, without interpolation.

        It takes at least one positive row.

        $one_number
        >>> round(counts.average_precision(), 3)
        0.917
        """
        return self._answer("average_precision", measures.average_precision(self._ranked()))

    @documented
    def log_loss(self) -> Value:
        """The mean of minus the logarithm of the probability that was given to the true class.

        Scores must lie from 0 to 1. As in scikit-learn, they are kept the machine epsilon of their
        dtype away from both ends. `max_size` does not affect the result.

        $one_number
        >>> round(counts.log_loss(), 3)
        0.415
        """
        return self._by_key(measures.mean_loss("log", self._probabilities("log_loss")).values)

    @documented
    def brier(self) -> Value:
        """The Brier score: the mean squared distance between a row's score and its 0 or 1.

        Scores must lie from 0 to 1. `max_size` does not affect the result.

        $one_number
        >>> round(counts.brier(), 3)
        0.137
        """
        return self._by_key(measures.mean_loss("brier", self._probabilities("brier")).values)

    @documented
    def calibration(self, bins: int = 10) -> tuple[Array, Array, Array]:
        """How the share of positive rows compares with their scores, which must lie from 0 to 1.

        Parameters
        ----------
        $bins

        Returns
        -------
        mean_score, positive_share, rows : ndarray
            An item for each bin that has rows, lowest first. `rows` is their weight if they have
            one. A stack gives arrays of shape (n_keys, bins), with NaN and 0 for an empty bin.

        $counts
        >>> mean_score, positive_share, rows = counts.calibration(bins=2)
        >>> mean_score.round(2), positive_share.round(2), rows
        (array([0.23, 0.77]), array([0.33, 0.67]), array([3, 3]))
        """
        found = self._bins("calibration", bins)
        means, shares = self._sure(f"calibration(bins={bins})", found.calibration())
        return self._of_bins(means, shares, found.rows)

    @documented
    def calibration_error(self, bins: int = 10) -> Value:
        """The expected calibration error: how far a row's bin is from calibrated, on average.

        That is the distance between each bin's mean score and its share of positive rows, weighted
        by its rows. Scores must lie from 0 to 1.

        Parameters
        ----------
        $bins

        $one_number
        >>> round(counts.calibration_error(bins=2), 3)
        0.1
        """
        measure = self._bins("calibration_error", bins).calibration_error()
        return self._answer(f"calibration_error(bins={bins})", measure)

    @documented
    def best_threshold(
        self, metric: str | None = None, *, costs: tuple[float, float] | None = None
    ) -> Value:
        """The threshold at which flagging `score >= threshold` does best, by a metric or by cost.

        The metric at that threshold flatters the model, so judge it on other rows.

        Parameters
        ----------
        metric : str, optional
            The name of a metric of `ConfusionMatrix`, such as "f1" or "balanced_accuracy". A rate
            is that of the positive class. A rate of errors is best where it is lowest.
        costs : pair of numbers, optional
            What a false positive costs, and what a false negative does. Pass these or `metric`.

        Returns
        -------
        float or ndarray
            One of the scores, or infinity to flag nobody. Of equally good ones it is the highest.
            A stack has one for each key. It is NaN without rows. Scores that a float cannot hold,
            such as dates, keep their own type.

        $counts
        >>> counts.best_threshold("f1"), counts.best_threshold(costs=(5, 1))
        (0.4, 0.8)
        """
        if (metric is None) == (costs is None):
            raise ValueError(
                'Pass either a metric, such as "f1", or costs=(false_positive, false_negative).'
            )
        merit = best.merit_of_costs(costs) if metric is None else best.merit_of_metric(metric)
        tiers = self._ranked()
        chosen = self._sure("best_threshold", best.best_tiers(tiers, merit))
        scores = tiers.scores[chosen[chosen >= 0]]
        fits = scores.dtype.kind not in "mM" and scores.astype(float).tolist() == scores.tolist()
        thresholds = np.where(np.diff(tiers.offsets), inf, nan).astype(float if fits else object)
        thresholds[chosen >= 0] = scores if fits else list(scores)
        return self._by_key(thresholds)

    def interval(self, metric: str, *, level: float = 0.95) -> tuple[Value, Value]:
        """How far a metric may be from its value on unlimited data, if the rows are independent.

        For weighted or grouped rows, use `foldwise.interval`.

        Parameters
        ----------
        metric : str
            The name of a method, such as "roc_auc", "average_precision", "log_loss" or "brier".
        level : float, default 0.95
            How often such bounds should hold the true value.

        Returns
        -------
        low, high : float or ndarray
            Two numbers, or two for each key of a stack.

        Examples
        --------
        >>> import foldwise as fw
        >>> counts = fw.score_counts([0, 0, 1, 0, 1, 1] * 50, [1, 2, 4, 6, 8, 9] * 50)
        >>> low, high = counts.interval("roc_auc")
        >>> 0.8 < low < counts.roc_auc() < high < 0.95
        True
        """
        from foldwise._uncertainty.score_counts import score_interval

        check_has_interval(self._traits.independent, self.weighted)
        low, high = score_interval(self, metric, level)
        return low, high

    @abstractmethod
    def _by_key(self, values: Array) -> Value:
        """An answer from its value for each segment."""

    def _of_bins(self, means: Array, shares: Array, rows: Array) -> tuple[Array, Array, Array]:
        return means, shares, np.ascontiguousarray(rows)

    def _ranked(self) -> Tiers:
        """The tiers, for a metric. A batch may lack a class that a total should have."""
        if self._traits.columns_guessed and len(self._tiers.scores):
            raise ValueError(
                "No row has class 0, so the columns of y_score could stand for the classes 0, 1, "
                "... or for 1, 2, ... Pass labels to score_counts_by_label to say which."
            )
        if len(self._traits.other_labels) > 1 and not self._traits.pos_label_seen:
            warn(
                f"No row has the positive label {self.pos_label!r}, although y_true has several "
                f"classes, among them {list(self._traits.other_labels)}. Is pos_label misspelled?"
            )
        return self._tiers

    def _probabilities(self, name: str) -> Tiers:
        tiers = self._ranked()
        if not measures.are_probabilities(tiers).all():
            raise ValueError(
                f"{name} needs probabilities from 0 to 1, but the scores run from "
                f"{tiers.scores.min()} to {tiers.highest.max()}. Pass those of predict_proba, "
                "or put logits through a sigmoid."
            )
        return tiers

    def _bins(self, name: str, bins: Any) -> measures.Bins:
        if not isinstance(bins, Integral) or isinstance(bins, bool) or bins < 1:
            raise ValueError(f"bins must be a whole number of bins, at least 1. Got {bins!r}.")
        return measures.binned(self._probabilities(name), int(bins))

    def _sure(self, name: str, measure: Measure) -> Array:
        if not self.exact and not measure.is_sure().all():
            raise ValueError(
                f"max_size={self.max_size} has merged scores, which could have moved {name} by "
                f"{np.nanmax(measure.doubt):.2g}, and more than {TOLERANCE} is refused. Count with "
                "a larger max_size, or with None. roc_auc_bounds, log_loss and brier always answer."
            )
        return measure.values

    def _answer(self, name: str, measure: Measure) -> Value:
        return self._by_key(self._sure(name, measure))
