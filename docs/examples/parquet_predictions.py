"""Evaluate a folder of Parquet predictions, however large, without loading it all.

Usage: python parquet_predictions.py [FOLDER]

The files need the columns "truth" and "prediction". Without a folder, a sample is made up.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.dataframe as dd
import numpy as np
import pandas as pd

import foldwise.dask as fwd


def evaluate(folder):
    predictions = dd.read_parquet(folder)
    return fwd.confusion(predictions["truth"], predictions["prediction"]).compute()


def write_sample(folder):
    """A week of sorted mail, a file a day. Phishing first turns up on the fifth day."""
    rng = np.random.default_rng(0)
    for day in range(1, 8):
        kinds = ["mail", "spam", "phishing"][: 2 if day < 5 else 3]
        truth, guess = rng.choice(kinds, (2, 10_000))
        prediction = np.where(rng.random(len(truth)) < 0.9, truth, guess)
        table = pd.DataFrame({"truth": truth, "prediction": prediction})
        table.to_parquet(Path(folder) / f"day-{day}.parquet")


def report(matrix):
    low, high = matrix.interval("f1", average="macro")
    print(matrix, end="\n\n")
    print(f"macro F1 {matrix.f1(average='macro'):.3f}, 95% interval {low:.3f} to {high:.3f}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        report(evaluate(sys.argv[1]))
    else:
        with TemporaryDirectory() as sample:
            write_sample(sample)
            report(evaluate(sample))
