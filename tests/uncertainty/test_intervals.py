import numpy as np
import pytest
from scipy import stats

import foldwise as fw
from foldwise._confusion import intervals
from foldwise._confusion.metrics import OVERALL, RATES

SCREENING = fw.ConfusionMatrix([[50, 10], [5, 100]], ["N", "Y"])


SHARES = {
    "two": np.array([1, 2]),
    "ten": np.linspace(1, 2, 10),
    "ten, falling": 0.6 ** np.arange(10),
    "ten, nine rare": np.array([91] + [1] * 9),
}


def population(shares):
    n_classes = len(shares)
    cells = shares[:, None] * (0.8 * np.eye(n_classes) + 0.2 / n_classes)
    return cells / cells.sum()


@pytest.mark.parametrize("shares", SHARES)
@pytest.mark.parametrize(
    ("metric", "options"),
    [("accuracy", {}), ("mcc", {}), ("f1", {"average": "macro"}), ("recall", {"label": 0})],
)
def test_intervals_cover_the_truth(shares, metric, options, monkeypatch):
    monkeypatch.setattr(intervals, "N_DRAWS", 600)
    cells, rng = population(SHARES[shares]), np.random.default_rng(0)
    labels = range(len(cells))
    truth = getattr(fw.ConfusionMatrix(cells, labels), metric)(**options)
    samples = rng.multinomial(500, cells.ravel(), 500).reshape(-1, *cells.shape)
    stack = fw.ConfusionStack(samples, labels, range(len(samples)))
    low, high = stack.interval(metric, **options, random_state=rng)
    assert 0.92 <= np.mean((low <= truth) & (truth <= high)) <= 0.98


@pytest.mark.parametrize("labels", [[0, 1] * 5, [1] * 10, list(range(10))])
def test_a_perfect_sample_leaves_room_for_errors(labels):
    low, high = fw.confusion(labels, labels).interval("accuracy", random_state=0)
    assert 0.6 < low < 0.85
    assert high == 1


def test_one_recall_gets_jeffreys_interval():
    bounds = SCREENING.interval("recall", label="Y", level=0.9, random_state=0)
    assert bounds == pytest.approx(stats.beta(100.5, 5.5).interval(0.9), abs=0.004)


@pytest.mark.parametrize("metric", [*OVERALL, *RATES])
def test_every_metric_has_an_interval_shaped_like_it(metric):
    for options in [{}] if metric in OVERALL else [{}, {"label": "N"}, {"average": "weighted"}]:
        value = getattr(SCREENING, metric)(**options)
        low, high = SCREENING.interval(metric, **options, random_state=0)
        assert type(low) is type(high) is type(value)
        assert np.all((low < value) & (value < high) & (high - low < 0.3))


@pytest.mark.parametrize("seed", [int, np.random.RandomState, np.random.default_rng])
def test_a_seed_fixes_the_interval(seed):
    first, again, other = (SCREENING.interval("mcc", random_state=seed(n)) for n in (1, 1, 2))
    assert first == again != other


def test_classes_without_rows_do_not_move_an_interval():
    padded = SCREENING + fw.confusion([], [], labels=["Z"])
    assert padded.interval("f1", average="macro", random_state=0) == SCREENING.interval(
        "f1", average="macro", random_state=0
    )
    assert np.isnan(padded.interval("recall", label="Z")).all()
    assert np.isnan(fw.confusion([], []).interval("accuracy")).all()


def test_refusals():
    weighted = fw.confusion([0, 1], [0, 1], sample_weight=[2, 3])
    with pytest.raises(ValueError, match="how many rows"):
        (weighted + fw.confusion([0], [0])).interval("accuracy")
    for metric, options, cause in [
        ("auc", {}, "metric must be"),
        ("mcc", {"label": "Y"}, "no label"),
        ("f1", {"level": 95}, "level"),
    ]:
        with pytest.raises(ValueError, match=cause):
            SCREENING.interval(metric, **options)
