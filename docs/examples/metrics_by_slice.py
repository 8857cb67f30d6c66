"""Metrics by model and country, from a folder of Parquet predictions of any size.

Usage: python metrics_by_slice.py [FOLDER]

The files need the columns "model", "country", "churned" and "score". Without a folder, a sample is
made up.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.dataframe as dd
import numpy as np
import pandas as pd

import foldwise.dask as fwd


def by_model_and_country(folder):
    """A data frame with a row for each slice. The files are read once, and no row is shuffled."""
    rows = dd.read_parquet(folder)
    slices = rows[["model", "country"]]
    scores = fwd.score_counts_by(slices, rows["churned"], rows["score"]).compute()
    report = scores.report()
    flagged = [counts.at(0.5) for _, counts in scores.items()]
    report["precision"] = [matrix.precision(True) for matrix in flagged]
    report["recall"] = [matrix.recall(True) for matrix in flagged]
    return report


def write_sample(folder):
    """Three days of scores, a file a day. The new model is better everywhere but in Japan."""
    rng = np.random.default_rng(0)
    for day in range(1, 4):
        model = rng.choice(["old", "new"], 10_000)
        country = rng.choice(["BR", "DE", "JP"], len(model))
        churned = rng.random(len(model)) < 0.2
        skill = np.where(model == "old", 1.5, np.where(country == "JP", 1.0, 2.0))
        evidence = rng.normal(skill * churned)
        score = 1 / (1 + 4 * np.exp(skill**2 / 2 - skill * evidence))
        rows = {"model": model, "country": country, "churned": churned, "score": score}
        pd.DataFrame(rows).to_parquet(Path(folder) / f"day-{day}.parquet")


if __name__ == "__main__":
    with TemporaryDirectory() as sample:
        if len(sys.argv) == 1:
            write_sample(sample)
        print(by_model_and_country(sys.argv[1] if sys.argv[1:] else sample).round(3).to_string())
