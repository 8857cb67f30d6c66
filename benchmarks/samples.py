"""Seeded inputs that several benchmarks share."""

import numpy as np


def label_pairs(n_rows, n_classes, dtype="int64"):
    """Uniform true labels, and predictions that copy 80% of them and guess the rest."""
    rng = np.random.default_rng(0)
    truth, guess = rng.integers(0, n_classes, (2, n_rows))
    pred = np.where(rng.random(n_rows) < 0.8, truth, guess)
    return truth.astype(dtype), pred.astype(dtype)


def words_for(codes):
    return np.array([f"class_{code}" for code in range(codes.max() + 1)])[codes]
