"""Intervals and comparisons, against ten resamples of a bootstrap, which would need a thousand."""

from functools import partial

import numpy as np
import pandas as pd
import sklearn.metrics  # noqa: F401

import foldwise as fw
from sweeps import Case

FLOOR = 3
N_RESAMPLES = 10
THEIR_NAMES = {"mcc": "matthews_corrcoef", "log_loss": "log_loss", "mse": "mean_squared_error"}


def case(kind, metric, y_true, models, ours=None, **options):
    if ours is None:
        function = fw.interval if len(models) == 1 else fw.compare
        ours = partial(function, metric, y_true, *models, **options)

    def call(library):
        if library is fw:
            return ours()
        rng, truth = np.random.default_rng(0), np.asarray(y_true)
        theirs = getattr(library.metrics, THEIR_NAMES.get(metric, f"{metric}_score"))
        average = {"average": options["average"]} if "average" in options else {}
        resamples = (rng.integers(len(truth), size=len(truth)) for _ in range(N_RESAMPLES))
        return [theirs(truth[r], model[r], **average) for r in resamples for model in models]

    name = f"{'interval' if len(models) == 1 else 'compare'}, {metric}, {kind}"
    return Case(name, FLOOR, call, has_twin=False)


def cases(n_rows):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, n_rows)
    scores = 1 / (1 + np.exp(-rng.normal(y - 0.5, size=(2, n_rows))))
    many = np.arange(n_rows) % max(min(n_rows // 20, 1000), 2)
    guesses = np.where(rng.random((2, n_rows)) < 0.8, many, rng.permutation(many))
    skewed = (rng.random(n_rows) ** 2 * max(n_rows // 50, 30)).astype(int)
    layouts = {
        "independent rows": {},
        "skewed groups": {"groups": skewed},
        "groups as text": {"groups": pd.Series(skewed).astype(str)},
        "groups of two": {"groups": np.arange(n_rows) // 2},
        "weighted": {"sample_weight": rng.random(n_rows)},
    }
    for (kind, layout), n_models in ((item, n) for item in layouts.items() for n in (1, 2)):
        for metric in "roc_auc", "average_precision", "log_loss", "mse", "r2":
            yield case(kind, metric, y, scores[:n_models], **layout)
        for metric in "accuracy", "mcc":
            yield case(kind, metric, y, scores[:n_models] > 0.5, **layout)
        yield case(
            f"many classes, {kind}", "f1", many, guesses[:n_models], average="macro", **layout
        )

    def of_counts():
        return fw.score_counts(y, scores[0]).interval("roc_auc")

    yield case("ScoreCounts", "roc_auc", y, scores[:1], of_counts)
    yield case(
        "ConfusionMatrix",
        "mcc",
        many,
        guesses[:1],
        lambda: fw.confusion(many, guesses[0]).interval("mcc"),
    )
