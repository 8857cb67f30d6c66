import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import foldwise as fw


@pytest.fixture(scope="module")
def example():
    return runpy.run_path(Path(__file__).parents[2] / "docs" / "examples" / "why_scale.py")


def test_raw_prices_diverge_and_scaled_ones_do_not(example):
    prices = example["PRICES"]
    assert np.isnan(example["descend"](prices)[0][-1])
    losses, _ = example["descend"](fw.column_range(prices).scale(prices))
    assert np.isfinite(losses).all()
    assert (np.diff(losses) < 0).all()


def test_scaled_table_is_the_textbook_one_and_unscales(example):
    prices = example["PRICES"]
    span = fw.column_range(prices)
    textbook = (prices - prices.min(0)) / (np.ptp(prices, axis=0) + 1e-7)
    assert_allclose(span.scale(prices), textbook, rtol=0, atol=1e-7)
    assert_allclose(span.unscale(span.scale(prices)), prices, rtol=1e-15)


def test_program_prints_prices(example, capsys):
    example["main"]()
    raw, scaled, closes = capsys.readouterr().out.splitlines()
    assert raw.endswith("nan")
    assert "nan" not in scaled
    assert all(750 < float(close) < 900 for close in closes.split("[")[1].strip("]").split())
