"""Draws each workload's speed-up beside its target and its best rival."""

import matplotlib
from matplotlib.figure import Figure
from ratios import times


def draw(rows, path):
    figure = Figure((9, 1.2 + 0.24 * len(rows)), layout="constrained")
    ax = figure.subplots()
    names = [row.name for row in rows]
    speedups = [row.speedup(row.baseline) for row in rows]
    rivals = [
        speedup / row.speedup(other) if (other := row.fastest_other()) else float("nan")
        for row, speedup in zip(rows, speedups, strict=True)
    ]
    ax.barh(names, [speedup - 1 for speedup in speedups], left=1, color="#9cc3e6", label="foldwise")
    ax.plot(rivals, names, "o", color="#c2410c", markersize=4, label="fastest other")
    ax.plot([row.target for row in rows], names, "|", color="black", markersize=9, label="target")
    beside = ax.secondary_yaxis("right")
    beside.set_yticks(range(len(rows)), map(times, speedups))
    ax.set(xscale="log", xlim=(1, None), ylim=(len(rows) - 0.4, -0.6))
    ax.set_xlabel("Speed-up over the baseline, which is mostly scikit-learn")
    ax.xaxis.set_major_formatter("{x:,g}x")
    ax.legend(loc="lower right", frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "foldwise"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None, "Type": None})
