"""Checks by simulation that 95% intervals and p-values keep their promises.

    python benchmarks/honesty.py [--samples 200] [--only TEXT] [--show 5]

It prints the weakest cases of each promise, and exits with 1 if one is missed. A case that is close
to its bound is sampled again, up to ten times as much. It misses if it is then past the bound by
more than chance explains. With the same options, the output is always the same.
"""

import argparse
import sys
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from populations import TAILS, Amounts, Labels, Layout, Scores, ScoreTables
from scipy import stats

import foldwise as fw
from foldwise._confusion import metrics
from foldwise._uncertainty.refusals import TooLittleData
from foldwise._uncertainty.sample import Sample

MAX_ROUNDS = 10
MIN_GIVEN = 50  # Fewer intervals than this say too little about a case.
CHANCE = 0.001  # A result this unlikely, if its bound just held, is a miss.

RATES = list(metrics.RATES)
OVERALL = [("balanced_accuracy", None), ("mcc", None), ("kappa", None)]
EVERY_AVERAGE = [*OVERALL, *product(RATES, ["macro", "weighted"]), ("jaccard", "micro")]
for single_rate in "recall", "false_negative_rate":  # Weighted, they are accuracy and error rate.
    EVERY_AVERAGE.remove((single_rate, "weighted"))
EVERY_KIND = [
    *(("accuracy", None), ("balanced_accuracy", None), ("mcc", None)),
    *(("f1", "macro"), ("precision", "weighted"), ("recall", "rarest"), ("f1", "rarest")),
]
OF_SCORES = [(name, None) for name in ("roc_auc", "average_precision", "brier", "log_loss")]
OF_AMOUNTS = [(name, None) for name in ("mse", "rmse", "mae", "r2")]

GROUPED = [
    Layout(200, 20, False, 0.5),
    Layout(1000, 20, False, 0.9),
    Layout(1000, 20, True, 0.5),
    Layout(5000, 100, False, 0.0),
    Layout(2000, 100, True, 0.7),
    Layout(5000, 500, True, 0.5),
    Layout(300, weighted=True),
    Layout(2000, 100, False, 0.5, weighted=True),
    Layout(200, 5, False, 0.5),
    Layout(400, 10, True, 0.5),
]


class Result(NamedTuple):
    promise: str
    measured: float
    bound: float | None  # None if the figure is only reported.
    badness: float  # Orders a promise's results, the weakest last.
    is_close: bool
    is_miss: bool
    case: str


def share_result(promise, hits, bound, case, at_least=True):
    """The share of `hits` that are true, against a bound from below or from above."""
    share, n = hits.mean(), len(hits)
    badness, case = -share if at_least else share, f"{case} ({n} samples)"
    if bound is None:
        return Result(promise, share, None, badness, False, False, case)
    failures, allowed = (n - hits.sum(), 1 - bound) if at_least else (hits.sum(), bound)
    chance = stats.binom.sf(failures - 1, n, allowed)
    return Result(promise, share, bound, badness, chance < 0.8, chance < CHANCE, case)


@dataclass(frozen=True)
class Study:
    """Some metrics, on samples from one population. With `compares`, p-values of two models."""

    population: Labels | Scores | ScoreTables | Amounts
    layout: Layout
    metrics: list
    compares: bool = False

    def __str__(self):
        return f"{'two models, ' * self.compares}{self.population}, {self.layout}"

    def run(self, n_samples):
        rng = np.random.default_rng(zlib.crc32(str(self).encode()))
        found, results, open_metrics = defaultdict(list), {}, self.metrics
        for _ in range(MAX_ROUNDS):
            for metric, rows in self._sample(open_metrics, n_samples, rng).items():
                found[metric].append(rows)
                results[metric] = [*self._judge(metric, *np.concatenate(found[metric]).T)]
            open_metrics = [m for m in open_metrics if any(r.is_close for r in results[m])]
            if not open_metrics:
                break
        return [result for metric in self.metrics for result in results[metric]]

    def _options(self, metric):
        if metric[1] == "rarest":
            return {"label": len(self.population.shares) - 1}
        return {"average": metric[1]} if metric[1] else {}

    @cached_property
    def _truths(self):
        return {m: self.population.truth(m[0], self._options(m)) for m in self.metrics}

    def _sample(self, metrics, n_samples, rng):
        """For each metric and sample: the value or p-value, the bounds, and the smallest class."""
        if self.layout.is_plain and not self.compares and hasattr(self.population, "draw_stack"):
            n_samples *= 5 if len(self.population.shares) * self.layout.rows < 5000 else 1
            stack, class_rows = self.population.draw_stack(self.layout, n_samples, rng)
            return {
                metric: np.column_stack(
                    [
                        getattr(stack, metric[0])(**self._options(metric)),
                        *stack.interval(metric[0], **self._options(metric)),
                        class_rows.min(axis=1),
                    ]
                )
                for metric in metrics
            }
        found, n_classes = defaultdict(list), len(self.population.shares)
        for _ in range(n_samples):
            y, models = self.population.draw(self.layout, rng)
            smallest = np.bincount(y, minlength=n_classes).min() if n_classes > 1 else len(y)
            classes = range(n_classes) if n_classes > 1 else None
            sample = Sample(y, **self.layout.options(rng), classes=classes)
            for metric in metrics:
                found[metric].append((*self._answer(sample, metric, models), smallest))
        return {metric: np.array(rows) for metric, rows in found.items()}

    def _answer(self, sample, metric, models):
        try:
            if not self.compares:
                return sample.estimate(metric[0], models[0], **self._options(metric))
            verdict = sample.compare(metric[0], *models, **self._options(metric))
        except TooLittleData:
            return np.nan, np.nan, np.nan
        return verdict.p_value, verdict.low, verdict.high

    def _judge(self, metric, values, low, high, smallest):
        case = f"{' '.join(filter(None, metric[::-1]))}: {self}"
        is_given = ~np.isnan(low)
        if (is_due := smallest >= 10).any() and not 0 < self.layout.groups < 20:
            refused = 1 - is_given[is_due].mean()
            promise = "Share refused, with 10 rows in each class"
            yield Result(promise, refused, 0, refused, False, refused > 0, case)
        if is_given.sum() < MIN_GIVEN:
            return
        values, low, high = values[is_given], low[is_given], high[is_given]
        if self.compares:
            promise = "Share of p-values under 0.05, for equally good models"
            yield share_result(promise, values < 0.05, 0.08, case, at_least=False)
            return

        covers = (low <= self._truths[metric]) & (self._truths[metric] <= high)
        has_heavy_tails = getattr(self.population, "tails", "normal") != "normal"
        if self.layout.folds:  # The mean area of small folds is not quite the population's area.
            yield share_result(
                "Coverage of the whole area by the mean of folds", covers, None, case
            )
        elif has_heavy_tails or (metric[0] == "log_loss" and getattr(self.population, "hidden", 0)):
            yield share_result("Coverage of unbounded losses on heavy tails", covers, None, case)
        elif self.population.shares.min() * self.layout.rows < 30 or 0 < self.layout.groups < 100:
            yield share_result("Coverage, with small classes or few groups", covers, 0.9, case)
        else:
            yield share_result("Coverage, with 30 rows a class and 100 groups", covers, 0.92, case)
            if self._expected_errors(metric) >= 10:
                width = np.mean(high - low) / np.ptp(np.quantile(values, [0.025, 0.975]))
                slack = 3 / len(values) ** 0.5  # Three standard errors of the central width.
                promise = "Mean width over that of the central 95% of estimates"
                is_close, is_miss = width > 1.5 * (1 - slack / 3), width > 1.5 * (1 + slack)
                yield Result(promise, width, 1.5, width, is_close, is_miss, case)

    def _expected_errors(self, metric):
        """Among the rows that the metric rests on. Small classes limit all but accuracy."""
        rows = self.population.shares * self.layout.rows
        if metric[1] == "rarest":
            return rows.min() * self.population.error_rate
        effective = rows.sum() if metric[0] == "accuracy" else len(rows) ** 2 / (1 / rows).sum()
        return effective * self.population.error_rate


def single_rates():
    """The exact coverage of one rate of independent rows, as a mean over its true values."""
    truths = (np.arange(1000) + 0.5) / 1000
    for n_rows, metric in product([1, 3, 10, 30, 100, 1000, 5000], ["accuracy", "recall", "f1"]):
        hits = np.arange(n_rows + 1)
        counts = np.zeros((len(hits), 2, 2), int)
        counts[:, 1] = np.column_stack([n_rows - hits, hits])
        options = {} if metric == "accuracy" else {"label": 1}
        low, high = fw.ConfusionStack(counts, [0, 1], hits).interval(metric, **options)
        values = 2 * truths / (1 + truths) if metric == "f1" else truths
        first, last = high.searchsorted(values), low.searchsorted(values, "right") - 1
        law = stats.binom(n_rows, truths)
        mean, bound = np.mean(law.cdf(last) - law.cdf(first - 1)), 0.92 if n_rows >= 30 else 0.9
        promise = "Mean coverage of a single rate, independent rows"
        yield Result(promise, mean, bound, -mean, False, mean < bound, f"{metric}: {n_rows} rows")


def thinned_negatives(n_samples):
    """Samples with as many negatives as positives, in which each negative stands for many."""
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    for weight, gap in product([10, 100], [1.5, 2.5, 4]):
        population, weights = Scores(1 / (1 + weight), gap), np.where(y, 1, weight)
        for metric in "roc_auc", "average_precision":
            samples = rng.normal(gap * y, size=(n_samples, len(y)))
            low, high = np.array(
                [fw.interval(metric, y, s, sample_weight=weights) for s in samples]
            ).T
            truth = population.truth(metric, {})
            case = f"{metric}: {population}, 300 rows, negatives weigh {weight}"
            yield share_result(
                "Coverage, with thinned negatives", (low <= truth) & (truth <= high), 0.92, case
            )


def rare_failures(n_samples):
    """Models that fail badly on so few units that a sample may well hold none of them."""
    rng, found = np.random.default_rng(0), defaultdict(list)
    groups, right, y = np.arange(1000) // 40, np.ones(1000, bool), np.arange(300) < 12
    for _ in range(5 * n_samples):
        steady = rng.random(1000) > 0.1
        erratic = rng.random(1000) > np.where(rng.random(25) < 0.1, 0.55, 0.05)[groups]
        low, high = fw.interval("accuracy", right, erratic, groups=groups)
        verdict = fw.compare("accuracy", right, steady, erratic, groups=groups)
        case = "accuracy, 25 groups of which a tenth are 55% wrong and the rest 5%"
        found[f"interval misses: {case}"].append(not low <= 0.9 <= high)
        found[f"p under 0.05: {case}"].append(verdict.p_value < 0.05)

        steady = rng.normal(2**0.5 * stats.norm.ppf(0.9) * y)
        erratic = rng.random(300) + y * np.where(rng.random(300) < 0.1, -1, 1)
        verdict = fw.compare("roc_auc", y, steady, erratic)
        found["p under 0.05: roc_auc, 12 positives of which a tenth rank last"].append(
            verdict.p_value < 0.05
        )

        steady, erratic = rng.normal(size=(2, 100))
        erratic *= np.where(rng.random(100) < 0.1, 8.2, 0.2) ** 0.5
        verdict = fw.compare("rmse", np.zeros(100), steady, erratic)
        found["p under 0.05: rmse, 100 rows of which a tenth hold 82% of the loss"].append(
            verdict.p_value < 0.05
        )

        images = np.arange(1500) // 50
        erratic = rng.random(1500) > np.where(rng.random(30) < 0.07, 0.8, 0.05)[images]
        low, high = fw.interval("accuracy", np.ones(1500, bool), erratic, groups=images)
        case = "accuracy, 30 groups of which 7% are 80% wrong and the rest 5%"
        found[f"interval misses: {case}"].append(not low <= 0.93 * 0.95 + 0.07 * 0.2 <= high)
    for case, errs in found.items():
        yield share_result(
            "Share of wrong answers on rare failures", np.array(errs), None, case, at_least=False
        )


def studies():
    balances = [(2, share) for share in (0.01, 0.1, 0.5)] + [
        *product([3, 10, 100], ["even", "Zipf"])
    ]
    for (k, balance), error, rows in product(
        balances, [0.3, 0.05, 0.005], [30, 100, 500, 2000, 5000]
    ):
        if rows >= 3 * k:
            yield Study(Labels(k, balance, error), Layout(rows), EVERY_AVERAGE)
    for (k, balance), last, rows in product(balances, [0.7, 0.97], [100, 1000, 5000]):
        if rows >= 10 * k:
            yield Study(Labels(k, balance, 0.05, last), Layout(rows), EVERY_AVERAGE)
    rankers = [(0.5, 0), (1.5, 0), (3, 0), (5, 0), (5, 0.05)]
    for share, ranker, rows in product([0.01, 0.1, 0.5], rankers, [30, 100, 500, 2000, 5000]):
        yield Study(Scores(share, *ranker), Layout(rows), OF_SCORES)
    for tails, layout in product(TAILS, [Layout(30), Layout(1000), GROUPED[2], GROUPED[4]]):
        yield Study(Amounts(tails), layout, OF_AMOUNTS)

    classifiers = [
        *(Labels(2, 0.5, 0.2), Labels(2, 0.5, 0.01), Labels(2, 0.1, 0.05), Labels(2, 0.01, 0.2)),
        *(Labels(10, "Zipf", 0.2), Labels(100, "even", 0.2)),
    ]
    scorers = [Scores(0.5, 1.5), Scores(0.5, 4), Scores(0.1, 1.5), Scores(0.01, 2)]
    for layout in GROUPED:
        yield from (Study(population, layout, EVERY_KIND) for population in classifiers)
        yield from (Study(population, layout, OF_SCORES) for population in scorers)
    for layout in Layout(100, folds=5), Layout(1000, folds=10), replace(GROUPED[2], folds=5):
        for population in *scorers[:3], ScoreTables(5, 1.5):
            yield from (Study(population, layout, OF_SCORES[:2], both) for both in (False, True))
    for layout in Layout(100), Layout(1000), GROUPED[2]:
        yield Study(ScoreTables(5, 1.5), layout, OF_SCORES)
    for layout in [Layout(30), Layout(100), Layout(1000), GROUPED[1], GROUPED[2], GROUPED[4]]:
        yield from (Study(population, layout, EVERY_KIND, True) for population in classifiers)
        yield from (Study(population, layout, OF_SCORES, True) for population in scorers)
        yield Study(Amounts("normal"), layout, OF_AMOUNTS, True)


def report(results, n_shown):
    by_promise = defaultdict(list)
    for result in results:
        by_promise[result.promise].append(result)
    for promise, found in sorted(by_promise.items()):
        found.sort(key=lambda result: (result.is_miss, result.badness), reverse=True)
        median = np.median([result.measured for result in found])
        bound = "no bound" if found[0].bound is None else f"bound {found[0].bound}"
        print(f"\n{promise}: {len(found)} cases, median {median:.3f}, {bound}")
        for result in found[:n_shown] if found[0].badness else []:
            print(f"  {result.measured:.3f} {'MISS ' * bool(result.is_miss)}{result.case}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--samples", type=int, default=200, help="samples in each round of a case")
    parser.add_argument("--only", default="", help="run the studies whose name holds this text")
    parser.add_argument("--part", default="1/1", help="run one of several equal parts, as in 2/3")
    parser.add_argument("--show", type=int, default=5, help="cases to print for each promise")
    args = parser.parse_args()
    if args.samples < MIN_GIVEN:
        parser.error(f"--samples must be at least {MIN_GIVEN}")
    part, n_parts = map(int, args.part.split("/"))
    chosen = [study for study in studies() if args.only in str(study)][part - 1 :: n_parts]
    with fw.threads(1):
        results = [*single_rates(), *thinned_negatives(args.samples), *rare_failures(args.samples)]
        results += [result for study in chosen for result in study.run(args.samples)]
    report(results, args.show)
    n_misses = sum(result.is_miss for result in results)
    print(f"\n{n_misses} of {len(results)} checks missed their bound.")
    return int(n_misses > 0)


if __name__ == "__main__":
    sys.exit(main())
