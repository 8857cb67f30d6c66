"""The loss metrics over dtypes, layouts, labels, widths and containers."""

from importlib.util import find_spec

import numpy as np
import sklearn.metrics  # noqa: F401

import foldwise.metrics  # noqa: F401
from sweeps import Case

PROBABILITY_FLOOR, REGRESSION_FLOOR = 10, 2
MOST_CELLS = 20_000_000
MOST_OBJECTS = 1_000_000


def held(y_true, y_pred, rng):
    """The same two inputs in several dtypes and containers, each with its keywords."""
    yield "float64", y_true, y_pred, {}
    yield "float32", y_true.astype("f4"), y_pred.astype("f4"), {}
    yield "weighted", y_true, y_pred, {"sample_weight": rng.random(len(y_true))}
    if y_pred.ndim == 1:
        yield "strided", y_true, np.column_stack([y_pred, y_pred])[:, 1], {}
    else:
        yield "F order", y_true, np.asfortranarray(y_pred), {}
    if y_pred.size <= MOST_OBJECTS:
        yield "lists", y_true.tolist(), y_pred.tolist(), {}
    for name in filter(find_spec, ("pandas", "polars")):
        library = __import__(name)
        pair = ((library.Series if a.ndim == 1 else library.DataFrame)(a) for a in (y_true, y_pred))
        yield name, *pair, {}


def scored(n_rows, rng):
    for n_classes in 2, 3, 10, 100, 1000:
        if n_classes > n_rows or n_classes * n_rows > MOST_CELLS:
            continue
        y_true = rng.permutation(n_rows) % n_classes
        scores = rng.dirichlet(np.ones(n_classes), n_rows)
        scores = scores[:, 1].copy() if n_classes == 2 else scores
        forms = [*held(y_true, scores, rng), ("labels from 1", y_true + 1, scores, {})]
        forms.append(("labels given", y_true, scores, {"labels": np.arange(n_classes)}))
        if n_classes > 2 and n_rows <= MOST_OBJECTS:
            forms.append(("text", np.char.add("c", y_true.astype(str)), scores, {}))
            forms.append(("one-hot", np.eye(n_classes)[y_true], scores, {}))
        yield from ((f"{n_classes} classes, {name}", *rest) for name, *rest in forms)


def amounts(n_rows, rng):
    for outputs in (), (3,), (100,):
        if n_rows * np.prod(outputs) <= MOST_CELLS:
            y_true, y_pred = rng.normal(100, 15, (2, n_rows, *outputs))
            forms = [*held(y_true, y_pred, rng), ("int64", y_true.astype(int), y_pred, {})]
            yield from ((f"{max(outputs, default=1)} outputs, {n}", *rest) for n, *rest in forms)


def case(metric, floor, name, y_true, y_pred, keywords):
    def call(library):
        return getattr(library.metrics, metric)(y_true, y_pred, **keywords)

    return Case(f"{metric}, {name}", floor, call)


def cases(n_rows):
    rng = np.random.default_rng(0)
    for name, y_true, scores, keywords in scored(n_rows, rng):
        for metric in "log_loss", "brier_score_loss":
            yield case(metric, PROBABILITY_FLOOR, name, y_true, scores, keywords)
        if "one-hot" not in name:
            keywords = keywords | {"k": 1 if name.startswith("2 ") else 2}
            yield case("top_k_accuracy_score", PROBABILITY_FLOOR, name, y_true, scores, keywords)
    for form in amounts(n_rows, rng):
        for error in "mean_squared_error", "root_mean_squared_error", "mean_absolute_error":
            yield case(error, REGRESSION_FLOOR, *form)
        yield case("r2_score", REGRESSION_FLOOR, *form)
