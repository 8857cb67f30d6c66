"""Stacks of confusion matrices, each against the obvious pandas, polars or NumPy line."""

import numpy as np
import pandas as pd
import polars as pl
import sklearn.metrics
from samples import label_pairs, words_for
from scipy import sparse

import foldwise as fw
from sweeps import Case


def case(name, obvious, ours, floor=1):
    return Case(name, floor, lambda library: ours() if library is fw else obvious(), has_twin=False)


def grouped(description, columns, truth, pred):
    names = list(columns)
    in_polars = pl.DataFrame({**columns, "truth": truth, "pred": pred})
    in_pandas = in_polars.to_pandas()
    for library, frame, obvious in (
        ("pandas", in_pandas, lambda: in_pandas.groupby([*names, "truth", "pred"]).size()),
        (
            "polars",
            in_polars,
            lambda: in_polars.group_by([*names, "truth", "pred"]).len().sort(names),
        ),
    ):
        yield case(
            f"confusion_by, {library}, {description}",
            obvious,
            lambda frame=frame: fw.confusion_by(frame[names], frame["truth"], frame["pred"]),
        )


def by_image(n_rows, side):
    shape = n_rows // side**2, side, side
    masks = [y.repeat(16).reshape(shape) for y in label_pairs(np.prod(shape) // 16, 19, np.uint8)]
    return case(
        f"confusion_by, an id for each image of {side} x {side}",
        lambda: [np.bincount((t * np.intp(19) + p).ravel()) for t, p in zip(*masks, strict=True)],
        lambda: fw.confusion_by(np.arange(shape[0]), *masks),
    )


def stack_cases(n_keys):
    keys = np.arange(n_keys).repeat(4)
    stack, other = (fw.confusion_by(keys + shift, *label_pairs(len(keys), 2)) for shift in (0, 1))
    frames = stack.to_frame(), other.to_frame()
    some = stack.keys[:: 1 + n_keys // 1000]
    yield case(
        "stack[key], for every key or a thousand",
        lambda: [frames[0].loc[key] for key in some],
        lambda: [stack[key] for key in some],
    )
    yield case(
        "stack + other", lambda: frames[0].add(frames[1], fill_value=0), lambda: stack + other
    )
    yield case("stack.total", lambda: frames[0].groupby("true").sum(), stack.total)
    yield case(
        "stack metrics",
        lambda: np.einsum("gii->gi", stack.counts) / np.maximum(stack.counts.sum(axis=2), 1),
        stack.recall,
    )
    yield case(
        "stack.negative_predictive_value",
        lambda: stack.counts[:, 0, 0] / np.maximum(stack.counts[:, :, 0].sum(axis=1), 1),
        lambda: stack.negative_predictive_value(1),
    )

    def rates_in_pandas():
        counts = frames[0]
        hits = pd.Series(np.einsum("gii->gi", stack.counts).ravel(), counts.index)
        support, predicted = counts.sum(axis=1), counts.groupby("key").sum().stack().to_numpy()
        return pd.DataFrame(
            {"support": support, "precision": hits / predicted, "recall": hits / support}
        )

    yield case("stack.report", rates_in_pandas, stack.report)


def cases(n_rows):
    rng, pair = np.random.default_rng(0), label_pairs(n_rows, 2)
    few, skewed = rng.integers(0, 3, n_rows), rng.zipf(1.5, n_rows) % 50
    yield from grouped("two integer columns", {"a": few, "b": skewed}, *pair)
    yield from grouped("two text columns", {"a": words_for(few), "b": words_for(skewed)}, *pair)
    many = {name: rng.integers(0, 100, n_rows) for name in "abc"}
    yield from grouped("three columns of 100 values", many, *pair)
    yield from (by_image(n_rows, side) for side in (16, 256) if n_rows >= 4 * side**2)
    yield from stack_cases(n_rows // 10)

    if n_rows <= 10**6:
        dense = [(y == 0).reshape(n_rows, 8) for y in label_pairs(8 * n_rows, 4)]
        for name, rows in ("dense", dense), ("sparse", [*map(sparse.csr_array, dense)]):
            yield case(
                f"confusion_by_label, {name}",
                lambda rows=rows: sklearn.metrics.multilabel_confusion_matrix(*rows),
                lambda rows=rows: fw.confusion_by_label(*rows),
                floor=10,
            )
