"""Ten times the rows, classes or groups take about ten times the memory at most."""

import pytest
from plain import peak_bytes
from sized_jobs import JOBS


@pytest.mark.parametrize("name", JOBS)
def test_peak_memory(name):
    small, large = (peak_bytes(JOBS[name](size), n_threads=1) for size in (10_000, 100_000))
    assert large < 13 * small
