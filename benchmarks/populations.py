"""Populations whose true metrics are known, for the simulation in honesty.py.

Groups change how rows hang together and never a single row's distribution, so the truth is that of
independent rows. The two models of a draw are equally good, and they make related mistakes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats
from scipy.special import expit, logit, ndtr, ndtri, softmax
from sklearn import metrics as sklearn_metrics

import foldwise as fw
from foldwise import metrics

MODEL_CORRELATION = 0.6


@dataclass(frozen=True)
class Layout:
    """How the rows were sampled. `groups` counts as (sum of sizes)^2 / (sum of squared sizes)."""

    rows: int
    groups: int = 0
    skewed: bool = False
    correlation: float = 0.0  # Of the noise within a group, and the share that has its class.
    weighted: bool = False
    folds: int = 0

    def __str__(self):
        text = f"{self.rows} {'weighted ' * self.weighted}rows"
        if self.groups:
            sizes = "skewed" if self.skewed else "equal"
            text += f" in {self.groups} {sizes} groups, correlation {self.correlation}"
        return text + f", {self.folds} folds" * bool(self.folds)

    @property
    def is_plain(self):
        return not (self.groups or self.weighted or self.folds)

    @cached_property
    def ids(self):
        """Each row's group. Skewed sizes are log-normal, in as many groups as it takes."""
        if not self.groups:
            return None
        for count in range(self.groups, self.rows):
            shares = np.exp(self.skewed * ndtri((np.arange(count) + 0.5) / count))
            edges = np.round(shares.cumsum() / shares.sum() * self.rows).astype(int)
            sizes = np.diff(edges, prepend=0)
            if self.rows**2 >= self.groups * (sizes**2).sum():
                return np.arange(count).repeat(sizes)
        raise ValueError(f"{self} cannot be made.")

    def options(self, rng):
        weights = rng.lognormal(0, 0.7, self.rows) if self.weighted else None
        units = np.arange(self.rows) if self.ids is None else self.ids
        folds = units % self.folds if self.folds else None
        return {"groups": self.ids, "sample_weight": weights, "folds": folds}

    def classes(self, shares, rng):
        own = shares.cumsum()[:-1].searchsorted(rng.random(self.rows))
        if not self.groups:
            return own
        shared = shares.cumsum()[:-1].searchsorted(rng.random(self.ids[-1] + 1))[self.ids]
        return np.where(rng.random(self.rows) < self.correlation, shared, own)

    def noise(self, rng):
        """A standard normal value for each of two models and each row."""
        parts = rng.normal(size=(3, self.rows))
        if self.groups:
            shared = rng.normal(size=(3, self.ids[-1] + 1))[:, self.ids]
            parts = self.correlation**0.5 * shared + (1 - self.correlation) ** 0.5 * parts
        return MODEL_CORRELATION**0.5 * parts[0] + (1 - MODEL_CORRELATION) ** 0.5 * parts[1:]


@dataclass(frozen=True)
class Labels:
    """A classifier whose mistakes favour the larger classes.

    It errs at one rate in every class, unless that rate climbs to `last_error_rate` for the last.
    """

    n_classes: int
    balance: str | float  # "even", "Zipf", or the share of positives.
    error_rate: float
    last_error_rate: float | None = None

    def __str__(self):
        wrong = " to ".join(f"{r:.1%}" for r in (self.error_rate, self.last_error_rate) if r)
        if isinstance(self.balance, str):
            return f"{self.n_classes} {self.balance} classes, {wrong} wrong"
        return f"{self.balance:.0%} positives, {wrong} wrong"

    @cached_property
    def error_rates(self):
        return np.linspace(self.error_rate, self.last_error_rate or self.error_rate, self.n_classes)

    @cached_property
    def shares(self):
        if not isinstance(self.balance, str):
            return np.array([1 - self.balance, self.balance])
        sizes = np.arange(1.0, self.n_classes + 1) ** -(self.balance == "Zipf")
        return sizes / sizes.sum()

    @cached_property
    def cells(self):
        mistaken = self.shares * (1 - np.eye(self.n_classes))
        mistaken *= (self.error_rates / mistaken.sum(axis=1))[:, None]
        return self.shares[:, None] * (mistaken + np.diag(1 - self.error_rates))

    def truth(self, metric, options):
        return getattr(fw.ConfusionMatrix(self.cells, range(self.n_classes)), metric)(**options)

    def draw(self, layout, rng):
        y = layout.classes(self.shares, rng)
        # A mistake picks among the other classes' shares, by stepping over the true one's.
        edges, own = self.shares.cumsum(), self.shares[y]
        spots = rng.random((2, len(y))) * (1 - own)
        others = edges[:-1].searchsorted(spots + own * (spots >= edges[y] - own))
        return y, np.where(ndtr(layout.noise(rng)) < self.error_rates[y], others, y)

    def draw_stack(self, layout, n_samples, rng):
        """Many samples of independent rows as one value, and the rows of each class in each."""
        counts = rng.multinomial(layout.rows, self.cells.ravel(), n_samples)
        counts = counts.reshape(n_samples, *self.cells.shape)
        return fw.ConfusionStack(counts, range(self.n_classes), range(n_samples)), counts.sum(2)


@dataclass(frozen=True)
class Scores:
    """Normal scores `gap` apart. A share of the positives may be `hidden` among the negatives."""

    positives: float
    gap: float
    hidden: float = 0.0

    def __str__(self):
        text = f"{self.positives:.0%} positives, AUC {1 - self.error_rate:.4f}"
        return text + f", {self.hidden:.0%} of them hidden" * bool(self.hidden)

    @property
    def shares(self):
        return np.array([1 - self.positives, self.positives])

    @property
    def error_rate(self):
        """The share of pairs that are ranked wrongly, which is one minus the AUC."""
        return (1 - self.hidden) * ndtr(-self.gap / 2**0.5) + self.hidden / 2

    def truth(self, metric, options):
        grid = np.linspace(-8, 8 + self.gap, 20_001)
        negative = stats.norm.pdf(grid)
        positive = (1 - self.hidden) * stats.norm.pdf(grid - self.gap) + self.hidden * negative
        weights = (self.shares[:, None] * [negative, positive]).ravel()
        name = {"brier": "brier_score_loss", "log_loss": "log_loss"}.get(metric, f"{metric}_score")
        y, scores = np.repeat([0, 1], len(grid)), np.tile(self._probability(grid), 2)
        return getattr(sklearn_metrics, name)(y, scores, sample_weight=weights)

    def draw(self, layout, rng):
        y = layout.classes(self.shares, rng)
        is_shown = y * (ndtr(layout.noise(rng)) >= self.hidden) if self.hidden else y
        # Noise helps or harms both classes alike, as an easy or a hard group would.
        return y, self._probability(self.gap * is_shown + (2 * y - 1) * layout.noise(rng))

    def draw_stack(self, layout, n_samples, rng):
        y, (scores, _) = self.draw(Layout(n_samples * layout.rows), rng)
        stack = fw.score_counts_by(np.arange(n_samples).repeat(layout.rows), y, scores)
        positives = y.reshape(n_samples, -1).sum(axis=1)
        return stack, np.stack([layout.rows - positives, positives], axis=1)

    def _probability(self, x):
        return expit(self.gap * (x - self.gap / 2) + logit(self.positives))


@dataclass(frozen=True)
class ScoreTables:
    """A probability for each of some Zipf classes, from normal logits that favour the true one."""

    n_classes: int
    gap: float

    def __str__(self):
        return f"scores for {self.n_classes} Zipf classes, AUC {1 - self.error_rate:.2f}"

    @property
    def shares(self):
        return Labels(self.n_classes, "Zipf", 0).shares

    @cached_property
    def error_rate(self):
        return 1 - self.truth("roc_auc", {})

    def truth(self, metric, options):
        """The value on so many rows that its error is small beside that of any sample."""
        y, (scores, _) = self._many_rows
        if metric in ("roc_auc", "average_precision"):
            return getattr(fw.score_counts_by_label(y, scores), metric)().mean()
        return (metrics.log_loss if metric == "log_loss" else metrics.brier_score_loss)(y, scores)

    def draw(self, layout, rng):
        y = layout.classes(self.shares, rng)
        logits = np.stack([layout.noise(rng) for _ in self.shares], axis=2)
        logits += self.gap * np.eye(self.n_classes)[y]
        return y, softmax(self.gap * logits + np.log(self.shares), axis=2)

    @cached_property
    def _many_rows(self):
        return self.draw(Layout(400_000), np.random.default_rng(0))


TAILS = {
    "normal": stats.norm(),
    "t(5)": stats.t(5),
    "t(3)": stats.t(3),
    "log-normal": stats.lognorm(1),
}


@dataclass(frozen=True)
class Amounts:
    """A standard normal target, predicted with errors of a given law and size."""

    tails: str
    scale: float = 0.5

    shares, error_rate = np.ones(1), 1

    def __str__(self):
        return f"{self.tails} errors"

    def truth(self, metric, options):
        mse = self.scale**2 * TAILS[self.tails].moment(2)
        if metric == "mae":
            return self.scale * TAILS[self.tails].expect(abs)
        return {"mse": mse, "rmse": mse**0.5, "r2": 1 - mse}[metric]

    def draw(self, layout, rng):
        y, noise = layout.noise(rng)[0], layout.noise(rng)
        errors = noise if self.tails == "normal" else TAILS[self.tails].ppf(ndtr(noise))
        return y, y + self.scale * errors
