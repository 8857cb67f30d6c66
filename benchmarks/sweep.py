"""Times every function on many kinds of input, and lists the smallest speed-ups first.

Example: python benchmarks/sweep.py --rows 100 10000 --match f1_score
"""

import argparse
import pkgutil
import re
import warnings
from functools import partial
from importlib import import_module
from timeit import Timer

import sklearn
import sweeps
from ratios import duration, times

import foldwise


def best_time(call, budget):
    """A first call may pay for imports and fresh memory, so only a very slow one stands alone."""
    timer = Timer(call)
    best = spent = timer.timeit(1)
    limit = spent + budget if spent < 10 * budget else 0
    while spent < limit:
        seconds = timer.timeit(1)
        best, spent = min(best, seconds), spent + seconds
    return best


def timings(case, budget, patched):
    """scikit-learn's time, and foldwise's through each interface."""
    theirs = best_time(partial(case.call, sklearn), budget)
    ours = {"import": best_time(partial(case.call, foldwise), budget)}
    if case.native:
        ours["native"] = best_time(case.native, budget)
    if patched and case.has_twin:
        with foldwise.patch():
            ours["patched"] = best_time(partial(case.call, sklearn), budget)
    return theirs, ours


def main():
    families = [part.name for part in pkgutil.iter_modules(sweeps.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 10**4, 10**6, 10**7])
    parser.add_argument("--families", nargs="+", choices=families, default=families)
    parser.add_argument("--match", default="", help="a regular expression for the cases' names")
    parser.add_argument("--seconds", type=float, default=0.05, help="time spent on each timing")
    parser.add_argument("--patched", action="store_true", help="also time through patch()")
    parser.add_argument("--show", type=int, default=30, help="how many cases to list")
    options = parser.parse_args()

    warnings.simplefilter("ignore")
    results = []
    for family in options.families:
        for n_rows in options.rows:
            for case in import_module(f"sweeps.{family}").cases(n_rows):
                if re.search(options.match, case.name):
                    theirs, ours = timings(case, options.seconds, options.patched)
                    speedups = ", ".join(f"{way} {times(theirs / ours[way])}" for way in ours)
                    line = f"{case.name}, {n_rows:,} rows: {duration(ours['import'])}; {speedups}"
                    margin = theirs / max(ours.values()) / case.floor
                    results.append((margin, f"{line} (floor {case.floor:g}x)"))
    for _, line in sorted(results)[: options.show]:
        print(line)
    print(f"{sum(margin < 1 for margin, _ in results)} of {len(results)} cases are under the floor")


if __name__ == "__main__":
    main()
