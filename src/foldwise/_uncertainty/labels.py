"""Metrics of predicted labels, over rows that may have groups and weights."""

from functools import partial
from typing import Any

import numpy as np

from foldwise._confusion import metrics
from foldwise._confusion.formulas import TN, Rate
from foldwise._inputs.arrays import Array
from foldwise._uncertainty.choices import Choice, code_of
from foldwise._uncertainty.counts import class_influence, overall_influence, summed_form
from foldwise._uncertainty.findings import Finding
from foldwise._uncertainty.matrices import rate_bounds
from foldwise._uncertainty.refusals import TooLittleData
from foldwise._uncertainty.tallies import Tally, tally_indicators, tally_labels
from foldwise._uncertainty.units import Units


def of_labels(
    choice: Choice, classes: Array, truth: Any, models: list[Any], units: Units, needed: int
) -> Finding:
    """`truth` and each model are codes, or CSR indicators. Classes need `needed` rows."""
    is_multilabel = truth.ndim == 2
    if formula := choice.share_of_rows(with_other_names=not is_multilabel):
        wrong = [truth != pred for pred in models]
        if is_multilabel:
            wrong = [np.diff(cells.indptr) > 0 for cells in wrong]
        return _of_wrong_rows(formula, wrong, units)
    if not is_multilabel:
        tallies = tally_labels(truth, models, len(classes), units)
    elif choice.metric in metrics.RATES:
        tallies = tally_indicators(truth, models, units)
    else:
        raise ValueError(
            f"{choice.metric} needs one label for each row. For a multilabel target, use "
            "'accuracy', or a rate such as 'f1' with a label or an average."
        )

    if choice.is_by_class:
        finding = _of_each_class(metrics.RATES[choice.metric], tallies)
        if choice.label is None:
            return finding._replace(classes=classes)
        return finding._replace(slot=code_of(classes, choice.label))
    form = summed_form(choice.metric, choice.average)
    finding = Finding([overall_influence(form, tally) for tally in tallies])
    rows = np.bincount(truth.indices if is_multilabel else truth, minlength=len(classes))
    is_seen = np.any([tally.totals[0, :TN].any(axis=0) for tally in tallies], axis=0)
    try:
        choice.check_classes(classes, rows, is_seen, needed)
    except TooLittleData as refusal:
        return finding._replace(refusal=refusal)
    return finding


def _of_each_class(formula: Rate, tallies: list[Tally]) -> Finding:
    exact = partial(rate_bounds, formula, tallies[0].totals[0]) if tallies[0].counts_rows else None
    return Finding([class_influence(formula, tally) for tally in tallies], exact_bounds=exact)


def _of_wrong_rows(formula: Rate, wrong: list[Array], units: Units) -> Finding:
    """Accuracy is the recall of one class that holds every row, and is missed by the wrong ones."""
    codes = [is_wrong.view(np.uint8) for is_wrong in wrong]
    finding = _of_each_class(formula, tally_labels(np.zeros_like(codes[0]), codes, 2, units))
    if len(wrong) == 2 and units.counts_rows:
        only_first, only_second = (int(np.count_nonzero(a < b)) for a, b in (wrong, wrong[::-1]))
        return finding._replace(discordant=(only_first, only_second))
    return finding
