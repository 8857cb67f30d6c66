"""A quick part of the simulation in benchmarks/honesty.py, judged by its own rules."""

import sys
from pathlib import Path

import pytest

from foldwise._uncertainty import bounds

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import honesty
from honesty import EVERY_AVERAGE, EVERY_KIND, OF_AMOUNTS, OF_SCORES, Study
from populations import Amounts, Labels, Layout, Scores

CLUSTERED = Layout(600, 20, skewed=True, correlation=0.5)
STUDIES = [
    Study(Labels(100, "even", 0.2), Layout(2000), [("f1", "macro"), ("precision", "weighted")]),
    Study(Labels(10, "Zipf", 0.005), Layout(500), EVERY_AVERAGE),
    Study(Labels(2, 0.1, 0.05), Layout(500), EVERY_AVERAGE),
    Study(Scores(0.1, 1.5), Layout(400), OF_SCORES),
    Study(Labels(2, 0.5, 0.2), CLUSTERED, EVERY_KIND[::2]),
    Study(Scores(0.5, 1.5), CLUSTERED, OF_SCORES[:3]),
    Study(Amounts("normal"), Layout(30), OF_AMOUNTS[::3]),
    Study(Labels(2, 0.5, 0.2), CLUSTERED, EVERY_KIND[:1], compares=True),
    Study(Scores(0.5, 1.5), CLUSTERED, OF_SCORES[:1], compares=True),
]


@pytest.fixture(autouse=True)
def _few_rounds(monkeypatch):
    monkeypatch.setattr(honesty, "MAX_ROUNDS", 2)


@pytest.mark.parametrize("study", STUDIES, ids=str)
def test_promises_hold(study):
    results = study.run(100)
    assert len(results) > len(study.metrics)
    assert not [result for result in results if result.is_miss]


def test_single_rates_cover_on_average():
    assert not [result for result in honesty.single_rates() if result.is_miss]


def test_a_missed_heavy_negative_is_allowed_for():
    assert not [result for result in honesty.thinned_negatives(50) if result.is_miss]


def test_the_simulation_notices_intervals_that_are_too_narrow(monkeypatch):
    def shrunk(influence, moves, spread=bounds._spread):
        return spread(influence, moves / 2)

    monkeypatch.setattr(bounds, "_spread", shrunk)
    assert any(result.is_miss for result in STUDIES[2].run(100))
