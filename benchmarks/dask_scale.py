"""Count generated rows on a local Dask cluster: labels beside `dask.array.bincount`, and an AUC.

Each contender gets new workers, and its answer is checked.

For labels, each worker generates a pool once, larger than its cache, and a chunk is a window on it.
Three timed runs, of which the best counts, read the windows in place, so generating costs them
nothing. The runs that measure memory copy every window, as loading would.

For the AUC, each chunk draws its own float64 scores, so nearly all of them are distinct. A score is
uniform, and is its row's chance of being positive, which makes the true AUC 5/6. The time includes
the drawing.
"""

import argparse
import resource
import sys
from contextlib import contextmanager
from functools import cache
from time import perf_counter

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import foldwise.dask as fwd

N_CLASSES = 10
CHUNK_ROWS = 8_000_000
N_WINDOWS, WINDOW_STEP = 7, 100_000
TARGET = 3
SCORE_CHUNK_ROWS = 4_000_000
TRUE_AUC, MOST_BETWEEN_BOUNDS = 5 / 6, 1e-4
HEADINGS = f"{'':20}{'million rows/s':>16}{'peak MB, a tenth':>18}{'peak MB, all':>14}"


@cache
def pool():
    rng = np.random.default_rng(0)
    truth, pred = rng.integers(N_CLASSES, size=(2, CHUNK_ROWS + N_WINDOWS * WINDOW_STEP))
    np.copyto(pred, truth, where=rng.integers(10, size=len(truth), dtype=np.uint8) < 8)
    return truth, pred


def fill_pool():
    pool()


def window(column, number, n_rows):
    return pool()[column][number % N_WINDOWS * WINDOW_STEP :][:n_rows]


def load(column, copy, block_info=None):
    (number,), (n_rows,) = block_info[None]["chunk-location"], block_info[None]["chunk-shape"]
    return np.array(window(column, number, n_rows), copy=copy)


def chunk_lengths(n_rows, longest=CHUNK_ROWS):
    return tuple(min(longest, n_rows - start) for start in range(0, n_rows, longest))


def columns(n_rows, copy):
    chunks, meta = (chunk_lengths(n_rows),), np.empty(0, np.int64)
    return [da.map_blocks(load, column, copy, chunks=chunks, meta=meta) for column in (0, 1)]


def expected_counts(n_rows):
    @cache
    def count(number, length):
        table = np.zeros((N_CLASSES, N_CLASSES), np.int64)
        np.add.at(table, (window(0, number, length), window(1, number, length)), 1)
        return table

    return sum(count(i % N_WINDOWS, length) for i, length in enumerate(chunk_lengths(n_rows)))


def with_foldwise(truth, pred):
    return fwd.confusion(truth, pred, labels=np.arange(N_CLASSES)).compute().counts


def with_bincount(truth, pred):
    cells = da.bincount(truth * N_CLASSES + pred, minlength=N_CLASSES**2)
    return cells.compute().reshape(N_CLASSES, N_CLASSES)


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


@contextmanager
def new_cluster(n_workers):
    with (
        LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            memory_limit="1GB",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def measure(contender, n_rows, n_workers):
    """Rows per second, and the largest worker's peak memory after a tenth and after all rows."""
    with new_cluster(n_workers) as client:

        def run(n_rows, copy):
            labels = columns(n_rows, copy)
            start = perf_counter()
            counts = contender(*labels)
            seconds = perf_counter() - start
            np.testing.assert_array_equal(counts, client.submit(expected_counts, n_rows).result())
            return seconds

        client.run(fill_pool)
        peaks = []
        for rows in max(n_rows // 10, 1), n_rows:
            run(rows, copy=True)
            peaks.append(max(client.run(peak_megabytes).values()))
        return n_rows / min(run(n_rows, copy=False) for _ in range(3)), *peaks


def report_labels(n_rows, n_workers):
    print(f"{n_rows:,} rows of int64, {N_CLASSES} classes, {n_workers} workers of 1 GB")
    print(HEADINGS)
    rates = []
    for name, contender in ("foldwise", with_foldwise), ("dask.array.bincount", with_bincount):
        rate, early_peak, peak = measure(contender, n_rows, n_workers)
        print(f"{name:20}{rate / 1e6:16,.0f}{early_peak:18,.0f}{peak:14,.0f}")
        rates.append(rate)
    print(f"foldwise is {rates[0] / rates[1]:.1f} times as fast. The target is {TARGET}.")


def draw_scores(block_info=None):
    (number,), (n_rows,) = block_info[None]["chunk-location"], block_info[None]["chunk-shape"]
    return np.random.default_rng([0, number]).random(n_rows)


def draw_truth(scores, block_id=None):
    return np.random.default_rng([1, *block_id]).random(len(scores)) < scores


def report_auc(n_rows, n_workers):
    peaks = []
    with new_cluster(n_workers) as client:
        for rows in max(n_rows // 10, 1), n_rows:
            chunks = (chunk_lengths(rows, SCORE_CHUNK_ROWS),)
            scores = da.map_blocks(draw_scores, chunks=chunks, meta=np.empty(0))
            truth = scores.map_blocks(draw_truth, meta=np.empty(0, bool))
            start = perf_counter()
            counts = fwd.score_counts(truth, scores).compute()
            seconds = perf_counter() - start
            peaks.append(max(client.run(peak_megabytes).values()))
    low, high = counts.roc_auc_bounds()
    assert counts.positives.sum() + counts.negatives.sum() == n_rows
    assert abs(counts.roc_auc() - TRUE_AUC) < 3 / n_rows**0.5  # About seven standard errors.
    print(f"The AUC of {n_rows:,} float64 scores, {n_workers} workers of 1 GB")
    print(HEADINGS)
    print(f"{'foldwise':20}{n_rows / seconds / 1e6:16,.0f}{peaks[0]:18,.0f}{peaks[1]:14,.0f}")
    print(
        f"It is {counts.roc_auc():.6f}, after {seconds:.1f} s, with bounds {high - low:.1e} apart. "
        f"The target is under {MOST_BETWEEN_BOUNDS:.0e}."
    )


def main():
    jobs = {"labels": (report_labels, 2_000_000_000), "auc": (report_auc, 1_000_000_000)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=jobs)
    parser.add_argument("--rows", type=int, help="by default 2 billion labels and a billion scores")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    if options.workers < 1 or (options.rows is not None and options.rows < 1):
        parser.error("--rows and --workers must be at least 1")
    for name, (report, n_rows) in jobs.items():
        if options.only in (None, name):
            report(options.rows or n_rows, options.workers)


if __name__ == "__main__":
    main()
