"""Slow, obvious ways to get the answers that the kernels give."""

import tracemalloc

import numpy as np

import foldwise as fw


def plain_table(truth, pred, weights=None):
    classes, codes = np.unique(np.r_[np.ravel(truth), np.ravel(pred)], return_inverse=True)
    table = np.zeros((len(classes),) * 2, np.int64 if weights is None else np.float64)
    np.add.at(table, tuple(codes.reshape(2, -1)), 1 if weights is None else np.ravel(weights))
    return table


def peak_bytes(call, n_threads=2):
    tracemalloc.start()
    try:
        with fw.threads(n_threads):
            call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
