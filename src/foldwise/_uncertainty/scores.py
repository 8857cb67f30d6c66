"""Metrics of scores, over rows that may have groups, weights and folds."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._losses.sums import Losses
from foldwise._uncertainty import refusals
from foldwise._uncertainty.areas import Column, FoldIds, area_influences
from foldwise._uncertainty.findings import Finding
from foldwise._uncertainty.means import LOSSES, loss_influence
from foldwise._uncertainty.units import Units

INSTEAD_OF_AN_AREA = "'brier' or 'log_loss', which are means over all rows"


def of_areas(
    metric: str,
    classes: Array,
    columns: list[Column],
    average: str | None,
    units: Units,
    folds: FoldIds,
    needed: int,
) -> Finding:
    """The mean area of `columns`, which stand for `classes`. Each side needs `needed` rows."""
    models = area_influences(metric, columns, average == "weighted", units, folds)
    positives = np.array([np.count_nonzero(column.is_positive) for column in columns])
    is_small = positives < needed
    if len(columns) > 1:  # The mean leaves out a class without rows.
        is_small &= positives > 0
    refusal = None
    if is_small.any():
        refusal = refusals.small_classes(classes[is_small], needed, INSTEAD_OF_AN_AREA)
    elif (is_large := units.n_rows - positives < needed).any():
        refusal = refusals.few_negatives(classes[is_large], needed, INSTEAD_OF_AN_AREA)
    elif np.isnan(models[0].value[0]):
        refusal = refusals.TooLittleData(
            "no fold holds both a class and the rest", f"Use larger folds, or {INSTEAD_OF_AN_AREA}."
        )
    is_delong = metric == "roc_auc" and units.counts_rows and len(columns) == folds.n_folds == 1
    return Finding(models, refusal, is_delong=is_delong)


def of_columns(metric: str, columns: list[Column], names: list[str], units: Units) -> Finding:
    """The mean loss of probabilities that each stand for a class against the rest."""
    models = []
    for model, name in enumerate(names):
        losses: Any = sum(
            Losses(LOSSES[metric], truth, scores[model], ("y_true", name)).each_row()
            for truth, scores in columns
        )
        models.append(loss_influence(metric, losses / len(columns), columns[0].is_positive, units))
    return Finding(models)


def of_tables(metric: str, truth: Array, tables: dict[str, Array], units: Units) -> Finding:
    """The mean loss of rows of probabilities, whose columns `truth` indexes."""
    models = []
    for name, table in tables.items():
        losses = np.empty(len(table))
        total = Losses(LOSSES[metric], truth, table, ("y_true", name)).total(out=losses)
        if not total.rows_sum_to_one:
            _check_sums(table, name)
        models.append(loss_influence(metric, losses, truth, units, most=2))
    return Finding(models)


def _check_sums(table: Array, name: str) -> None:
    """Refuse rows of scores that are not probabilities, but let those pass that were rounded."""
    sums = table.sum(axis=1, dtype=np.float64)
    if (is_off := np.abs(sums - 1) > 0.02).any():
        row = int(is_off.argmax())
        raise ValueError(f"Row {row} of {name} adds up to {sums[row]:.4g}, but probabilities to 1.")
