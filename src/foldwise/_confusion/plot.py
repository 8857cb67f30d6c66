"""A confusion matrix as a heat map."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from foldwise._confusion.display import count_text, label_texts
from foldwise._confusion.metrics import SHARE_AXES, shares
from foldwise._inputs.arrays import Array

# The most classes whose cells show their numbers, that are all named, and that each get a square.
_MAX_ANNOTATED, _MAX_NAMED, _MAX_SQUARES = 12, 40, 200
_MEANINGS = {
    None: "count",
    "true": "share of the true class",
    "pred": "share of the predicted class",
    "all": "share of all rows",
}
_PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}


def heat_map(counts: Array, labels: Array, ax: Axes | None, normalize: str | None) -> Axes:
    n_classes = len(labels)
    if normalize not in (None, *SHARE_AXES):
        raise ValueError(f"normalize must be one of {[*SHARE_AXES, None]}, got {normalize!r}.")
    if not n_classes:
        raise ValueError("This confusion matrix has no classes to plot.")
    if ax is None:
        # A new figure grows with the names that it has to show.
        growth = max(1, n_classes / 24) if n_classes <= _MAX_NAMED else 1
        size = growth * np.array(plt.rcParams["figure.figsize"])
        _, ax = plt.subplots(layout="constrained", figsize=size)
    values = counts if normalize is None else shares(counts, normalize, undefined=np.nan)

    # With more cells than pixels, a square shows its largest value, or the diagonal would fade.
    across = -(-n_classes // _MAX_SQUARES)
    edges = np.arange(0, n_classes, across)
    squares = np.fmax.reduceat(np.fmax.reduceat(values, edges, axis=0), edges, axis=1)
    end = len(edges) * across - 0.5
    top = np.nanmax(squares, initial=int(normalize in ("true", "pred"))) or 1
    # On a square-root scale, a few errors still show beside many right answers.
    norm = PowerNorm(0.5, vmin=np.nanmin(values, initial=0), vmax=top)
    image = ax.imshow(squares, "Blues", norm, extent=(-0.5, end, end, -0.5), interpolation="none")
    meaning = _MEANINGS[normalize]
    meaning = meaning.capitalize() if across == 1 else f"Largest {meaning} in {across} x {across}"
    ax.figure.colorbar(image, ax=ax, label=meaning)

    _name_classes(ax, labels)
    if n_classes <= _MAX_ANNOTATED:
        font = "medium" if n_classes <= _MAX_ANNOTATED // 2 else "x-small"
        for (row, column), value in np.ndenumerate(values):
            text = count_text(value) if normalize is None else _share_text(value)
            color = "white" if norm(value) > 0.6 else "black"
            ax.text(column, row, text, ha="center", va="center", c=color, size=font)
    return ax


def _name_classes(ax: Axes, labels: Array) -> None:
    step = 1 if len(labels) <= _MAX_NAMED else -(-2 * len(labels) // _MAX_NAMED)
    ticks = range(0, len(labels), step)
    texts = label_texts(labels, ticks)
    longest = max(map(len, texts))
    # The room for each name, in points. The layout will take about a fifth of the axes for margins.
    box = ax.get_window_extent()
    pitch = 0.8 * min(box.width, box.height) * 72 / ax.figure.dpi / len(texts)
    style: dict[str, Any] = _PLAIN_TEXT | {"fontsize": min(plt.rcParams["font.size"], 0.9 * pitch)}
    ax.set_yticks(ticks, texts, **style)
    if 0.6 * style["fontsize"] * longest > pitch:  # Side by side, they would touch.
        is_tight = pitch < 1.5 * style["fontsize"]
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        style |= {"rotation": 90} if is_tight else slant
    ax.set_xticks(ticks, texts, **style)
    ax.set(xlabel="Predicted label", ylabel="True label")


def _share_text(share: float) -> str:
    """Two decimals, which must not pass off a few rows as none."""
    if np.isnan(share):
        return "-"
    return "<.01" if 0 < share < 0.005 else f"{share:.2f}" if share else "0"
