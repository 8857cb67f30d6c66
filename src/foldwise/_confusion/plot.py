"""A confusion matrix as a heat map."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from foldwise._confusion.display import count_text, label_text
from foldwise._inputs.arrays import Array

_MAX_ANNOTATED = 12
_MAX_TICKS = 20
_MAX_SQUARES = 200
_PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}


def heat_map(counts: Array, labels: Array, ax: Axes | None, normalize: str | None) -> Axes:
    n_classes = len(labels)
    if not n_classes:
        raise ValueError("This confusion matrix has no classes to plot.")
    if ax is None:
        _, ax = plt.subplots(layout="constrained")

    # With more cells than pixels, a square shows its largest count, or the diagonal would fade.
    cells_across = -(-n_classes // _MAX_SQUARES)
    edges = np.arange(0, n_classes, cells_across)
    squares = np.maximum.reduceat(np.maximum.reduceat(counts, edges, axis=0), edges, axis=1)
    end = len(edges) * cells_across - 0.5
    # On a square-root scale, a few errors still show beside many right answers.
    norm = PowerNorm(0.5, vmin=min(0, counts.min()), vmax=counts.max() or 1)
    image = ax.imshow(squares, "Blues", norm, extent=(-0.5, end, end, -0.5), interpolation="none")
    meaning = "Count" if cells_across == 1 else f"Largest count in {cells_across} x {cells_across}"
    ax.figure.colorbar(image, ax=ax, label=meaning)

    ticks = range(0, n_classes, -(-n_classes // _MAX_TICKS))
    texts = [label_text(labels[tick]) for tick in ticks]
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    is_crowded = len(texts) * max(map(len, texts)) > 36
    ax.set_xticks(ticks, texts, **_PLAIN_TEXT, **(slant if is_crowded else {}))
    ax.set_yticks(ticks, texts, **_PLAIN_TEXT)
    ax.set(xlabel="Predicted label", ylabel="True label")
    if n_classes <= _MAX_ANNOTATED:
        size = "medium" if n_classes <= _MAX_ANNOTATED // 2 else "x-small"
        for (row, column), count in np.ndenumerate(counts):
            color = "white" if norm(count) > 0.6 else "black"
            ax.text(column, row, count_text(count), ha="center", va="center", c=color, size=size)
    return ax
