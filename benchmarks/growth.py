"""Times jobs at two sizes, ten times apart, and the refusal of too many classes."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path
from timeit import repeat

import numpy as np
from ratios import duration

import foldwise as fw

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plain import peak_bytes
from sized_jobs import JOBS


def best_time(call):
    return min(repeat(call, number=1, repeat=3))


def refuse(ids):
    with suppress(ValueError):
        fw.confusion(ids, ids)
        sys.exit("Too many classes were not refused.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=500_000, help="the smaller size, in rows")
    sizes = [parser.parse_args().size * factor for factor in (1, 10)]
    print(f"From {sizes[0]:,} to {sizes[1]:,} rows, on one thread:")
    for name, make in JOBS.items():
        with fw.threads(1):
            small, large = ([best_time(call), peak_bytes(call, 1)] for call in map(make, sizes))
        time, memory = np.divide(large, small)
        print(f"{name:32} time {time:5.1f}x ({duration(large[0])}), memory {memory:4.1f}x")
    ids = np.random.default_rng(0).permutation(max(sizes[1], 40_000))
    for name, labels in {"ids": ids, "wide ids": ids * 10**9, "text": ids.astype("U8")}.items():
        seconds = best_time(lambda labels=labels: refuse(labels))
        print(f"{len(ids):,} distinct {name} as labels: refused in {duration(seconds)}")


if __name__ == "__main__":
    main()
