"""ROC, precision-recall and calibration plots, with a line for each segment of tiers."""

from collections.abc import Iterator
from itertools import pairwise
from math import isnan
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from foldwise._inputs.arrays import Array
from foldwise._kernels import _tiers
from foldwise._scores import measures
from foldwise._scores.measures import Bins, Measure, ratio
from foldwise._scores.tiers import Tiers

# A long curve is drawn through enough of its points to be right to one part in this many.
_RESOLUTION = 1000
_MAX_INSIDE_LEGEND, _MAX_LEGEND = 8, 30
_STYLES = ("-", "--", ":", "-.")
# These mark lines, so that a later plot on the same axes finds them.
_DIAGONAL, _CURVE = "foldwise-diagonal", "foldwise-curve"


def roc(tiers: Tiers, names: list[str], ax: Axes | None) -> Axes:
    lines = [
        (np.append(0, ratio(fps, fps[-1:])), np.append(0, ratio(tps, tps[-1:])))
        for fps, tps in _running_totals(tiers)
    ]
    ax = _axes(ax, "False positive rate", "True positive rate", diagonal=True)
    return _draw(ax, lines, _legend(names, "AUC", measures.roc_auc(tiers)), "lower right")


def precision_recall(tiers: Tiers, names: list[str], ax: Axes | None) -> Axes:
    lines = []
    for fps, tps in _running_totals(tiers):
        recall, precision = ratio(tps, tps[-1:]), ratio(tps, tps + fps)
        lines.append((np.append(0 * recall[:1], recall), np.append(precision[:1], precision)))
    ax = _axes(ax, "Recall", "Precision", diagonal=False)
    areas = measures.average_precision(tiers)
    corner = (
        "upper right" if 2 * np.count_nonzero(areas.values < 0.5) > len(names) else "lower left"
    )
    return _draw(ax, lines, _legend(names, "AP", areas), corner, drawstyle="steps-pre")


def calibration(bins: Bins, names: list[str], ax: Axes | None) -> Axes:
    by_key = zip(*bins.calibration().values, bins.rows != 0, strict=True)
    lines = [(means[has_rows], shares[has_rows]) for means, shares, has_rows in by_key]
    ax = _axes(ax, "Mean score", "Share of positives", diagonal=True)
    texts = _legend(names, "error", bins.calibration_error())
    return _draw(ax, lines, texts, "best", marker="o", markersize=4)


def _running_totals(tiers: Tiers) -> Iterator[tuple[Array, Array]]:
    """Each segment's false and true positives, at those of its thresholds that a picture shows."""
    all_tps, all_fps = tiers.positives.astype(np.float64), tiers.negatives.astype(np.float64)
    _tiers.accumulate(tiers.offsets, all_tps, all_fps)
    for start, stop in pairwise(tiers.offsets.tolist()):
        fps, tps = all_fps[start:stop], all_tps[start:stop]
        if len(fps) > _RESOLUTION:
            # Even steps suit the rates. Precision changes fastest among the highest scores, where
            # steps that grow with the rows also serve a logarithmic axis.
            even = np.linspace(0, 1, _RESOLUTION)
            growing = np.geomspace(1, len(fps), int(_RESOLUTION * np.log(len(fps)))).astype(np.intp)
            reached = [growing, *(totals.searchsorted(even * totals[-1]) for totals in (fps, tps))]
            kept = np.unique(np.add.outer(np.concatenate(reached), [-1, 0]).clip(0, len(fps) - 1))
            fps, tps = fps[kept], tps[kept]
        yield fps, tps


def _legend(names: list[str], metric: str, measure: Measure) -> list[str]:
    values = np.where(measure.is_sure(), measure.values, np.nan).tolist()
    texts = [f"{metric} {'-' if isnan(value) else f'{value:.3f}'}" for value in values]
    return [f"{name} ({text})" if name else text for name, text in zip(names, texts, strict=True)]


def _axes(ax: Axes | None, xlabel: str, ylabel: str, diagonal: bool) -> Axes:
    if ax is None:
        _, ax = plt.subplots(layout="constrained")
    if diagonal and not any(line.get_gid() == _DIAGONAL for line in ax.lines):
        ax.axline((0.5, 0.5), (1, 1), color="0.75", linewidth=1, zorder=1, gid=_DIAGONAL)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if ax.get_xscale() == ax.get_yscale() == "linear":
        ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    return ax


def _draw(
    ax: Axes, lines: list[tuple[Array, Array]], texts: list[str], corner: str, **style: Any
) -> Axes:
    n_colors = len(plt.rcParams["axes.prop_cycle"])
    if len(lines) > _MAX_LEGEND:
        style |= {"linewidth": 0.7, "alpha": 0.5}
    for position, ((x, y), text) in enumerate(zip(lines, texts, strict=True)):
        if n_colors < len(lines) <= _MAX_LEGEND:  # The colours repeat, so the dashes must differ.
            style["linestyle"] = _STYLES[position // n_colors % len(_STYLES)]
        ax.plot(x, y, label=text, gid=_CURVE, **style)

    # Matplotlib would hide a key that starts with "_", and typeset one that holds two "$".
    ours = [line for line in ax.lines if line.get_gid() == _CURVE]
    if 0 < len(ours) <= _MAX_LEGEND:
        others = [item for item in ax.get_legend_handles_labels()[0] if item not in ours]
        place: dict[str, Any] = {"loc": corner, "fontsize": "small"}
        if len(ours) > _MAX_INSIDE_LEGEND:
            place = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "fontsize": "x-small"}
            place |= {"labelspacing": 0.3, "frameon": False}
        labels = [*(str(line.get_label()) for line in others), *["key"] * len(ours)]
        legend = ax.legend([*others, *ours], labels, **place)
        for tier, line in zip(legend.get_texts()[len(others) :], ours, strict=True):
            tier.set(text=line.get_label(), parse_math=False, usetex=False)
    return ax
