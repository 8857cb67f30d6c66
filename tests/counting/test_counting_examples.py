import runpy
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def test_screening_test():
    rates = runpy.run_path(EXAMPLES / "screening_test.py")["rates"]
    assert [*rates.values()] == [
        150 / 165,
        15 / 165,
        100 / 110,
        100 / 105,
        50 / 60,
        10 / 60,
        5 / 105,
    ]


def test_learning_rate():
    runs = runpy.run_path(EXAMPLES / "learning_rate.py")["runs"]
    losses, matrix = runs[0.1]
    assert losses[-1] < losses[0] / 5
    assert matrix.accuracy() == 1
    assert not np.isfinite(runs[10][0][-1])
    losses, _ = runs[1e-5]
    assert 0.7 * losses[0] < losses[-1] < losses[0]
