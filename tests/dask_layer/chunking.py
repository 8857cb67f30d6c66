"""Cuts data that is in memory into Dask collections. Importing this skips a test without Dask."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import strategies as st

pd = pytest.importorskip("pandas")
dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
fwd = pytest.importorskip("foldwise.dask")


def cuts(length):
    """A strategy for the lengths of chunks, which may be empty."""
    edges = st.lists(st.integers(0, length), max_size=3)
    return edges.map(lambda inner: tuple(np.diff([0, *sorted(inner), length]).tolist()))


def cut_anyhow(data, array):
    return da.from_array(array, tuple(data.draw(cuts(length)) for length in array.shape))


def unknown(array, chunks):
    """A Dask array that does not know how many rows its chunks have."""
    known = da.from_array(array, chunks)
    return known[da.ones(len(array), dtype=bool, chunks=known.chunks[:1])]


def partitioned(table, lengths):
    """A Dask series or data frame with unknown divisions, and the dtypes of `table`."""
    parts = [table.iloc[start:stop] for start, stop in pairwise(np.cumsum([0, *lengths]))]
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(lambda part: part, parts, meta=table.iloc[:0])


def parquet(table, folder, n_files):
    """The table read back from files, in each of which the index starts again."""
    for number, rows in enumerate(np.array_split(np.arange(len(table)), n_files)):
        table.iloc[rows].to_parquet(folder / f"{number:02}.parquet", index=False)
    return dd.read_parquet(folder)
