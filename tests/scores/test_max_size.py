"""With `max_size`, every answer is within its promise of the exact one, or is refused."""

from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from plain import peak_bytes
from scipy.special import expit

import foldwise as fw

KINDS = {
    "ordinary": expit,
    "overconfident": lambda logits: expit(12 * logits),
    "overconfident float32": lambda logits: expit(12 * logits).astype(np.float32),
    "nearly constant": lambda logits: 0.3 + 1e-9 * logits,
    "rare": lambda logits: expit(logits - 12),
    "clipped": lambda logits: expit(logits).clip(0.2345, 0.6789),
    "with a default": lambda logits: np.where(abs(logits) < 0.3, 0.3, expit(logits)),
    "logits": lambda logits: logits,
    "integers": lambda logits: (logits * 2**58).astype(np.int64),
}


def make(kind, n, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, n)
    return y, KINDS[kind](rng.normal(y - 0.5))


cases = given(
    kind=st.sampled_from(list(KINDS)),
    n=st.sampled_from([5, 40, 300, 6000]),
    max_size=st.sampled_from([1, 2, 3, 4, 10, 100, 1000, 4000]),
    seed=st.integers(0, 2**32),
)


@cases
def test_the_result_does_not_depend_on_the_batches(kind, n, max_size, seed):
    y, scores = make(kind, n, seed)
    whole = fw.score_counts(y, scores, max_size=max_size)
    assert len(whole.scores) <= max_size
    assert whole.exact == (len(np.unique(scores)) <= max_size)
    rng = np.random.default_rng(seed)
    order = scores.argsort() if seed % 2 else np.arange(n)
    parts = [
        fw.score_counts(y[order[a:b]], scores[order[a:b]], max_size=rng.choice([max_size, None]))
        for a, b in pairwise([0, *np.sort(rng.integers(0, n, 6)), n])
    ]
    total = sum(parts[:3]) + sum(parts[3:], fw.score_counts([], [], max_size=max_size))
    assert total == whole
    assert_allclose(total.roc_auc_bounds(), whole.roc_auc_bounds(), rtol=0)


@cases
def test_answers_are_close_or_refused(kind, n, max_size, seed):
    y, scores = make(kind, n, seed)
    weights = np.random.default_rng(seed).random(n) if seed % 2 else None
    exact = fw.score_counts(y, scores, sample_weight=weights)
    bounded = fw.score_counts(y, scores, sample_weight=weights, max_size=max_size)
    low, high = bounded.roc_auc_bounds()
    assert y.min() == y.max() or low - 1e-12 <= exact.roc_auc() <= high + 1e-12

    def rates(counts):
        matrix = counts.at(scores[0])
        return [matrix.precision(), matrix.recall()]

    answers = [
        fw.ScoreCounts.roc_auc,
        fw.ScoreCounts.average_precision,
        rates,
        lambda counts: np.nan_to_num(exact.at(counts.best_threshold("f1")).f1(1)),
    ]
    if kind not in ("logits", "integers"):
        assert_allclose([bounded.log_loss(), bounded.brier()], [exact.log_loss(), exact.brier()])
        for bins in 7, 10:
            answers.append(lambda counts, bins=bins: counts.calibration(bins)[:2])
            answers.append(lambda counts, bins=bins: counts.calibration_error(bins))
    for answer in answers:
        try:
            found = answer(bounded)
        except ValueError as error:
            assert "larger max_size" in str(error)  # noqa: PT017
        else:
            assert_allclose(found, answer(exact), atol=0.001, rtol=0)


@pytest.mark.parametrize("kind", KINDS)
def test_an_ordinary_size_answers_everything(kind):
    y, scores = make(kind, 200_000)
    counts = fw.score_counts(y, scores, max_size=2**15)
    low, high = counts.roc_auc_bounds()
    assert not counts.exact
    assert 0 < high - low < 2e-4
    assert_allclose(counts.roc_auc(), fw.metrics.roc_auc_score(y, scores), atol=1e-5)
    assert_allclose(
        counts.average_precision(), fw.score_counts(y, scores).average_precision(), 1e-3
    )
    if kind not in ("logits", "integers"):
        for threshold in 0.01, 0.3, 0.5, 0.95:
            assert counts.at(threshold) == fw.confusion(y, scores >= threshold, labels=[0, 1])
        assert counts.calibration()[2].sum() == len(y)


def test_true_ties_do_not_widen_the_bounds():
    y, scores = [0, 1, 0, 1, 0, 1, 1], [0.123, 0.123, 0.456, 0.456, 0.789, 0.7891, 0.7892]
    counts = fw.score_counts([*y, 0, 0], [*scores, 0.1230001, 0.1230002], max_size=6)
    assert not counts.exact
    assert len(set(counts.roc_auc_bounds())) == 1


def test_a_coarse_value_refuses_but_still_prints_its_bounds():
    counts = fw.score_counts(*make("ordinary", 1000), max_size=8)
    for call in (
        counts.roc_auc,
        counts.average_precision,
        counts.calibration,
        lambda: counts.at(0.41),
    ):
        with pytest.raises(ValueError, match=r"max_size=8 .* larger max_size"):
            call()
    low, high = counts.roc_auc_bounds()
    assert f"{low:.4f}"[:-1] in repr(counts)
    assert f"{high:.4f}"[:-1] in repr(counts)


def test_negative_weights_are_refused():
    options = {"y_true": [0, 1], "y_score": [0.1, 0.2], "sample_weight": [-1, 2]}
    with pytest.raises(ValueError, match="must not be negative"):
        fw.score_counts(**options, max_size=9)
    with pytest.raises(ValueError, match="must not be negative"):
        fw.score_counts(**options) + fw.score_counts([1], [0.5], max_size=9)


def test_memory_does_not_grow_with_the_rows(monkeypatch):
    monkeypatch.setattr("foldwise._scores.rows.BOUNDED_CHUNK_ROWS", 5000)
    monkeypatch.setattr("foldwise._inputs.numeric.scores.CHECK_GRAIN", 5000)
    peaks = []
    for n in 80_000, 640_000:
        y, scores = make("ordinary", n)
        count = partial(fw.score_counts, y, scores, max_size=1000)
        # The whole process is traced, so one run can catch what another test left at work.
        peaks.append(min(peak_bytes(count, n_threads=1) for _ in range(3)))
    assert peaks[1] < 1.5 * peaks[0]


def test_chunks_of_masks_with_groups_weights_and_ignored_pixels(monkeypatch):
    y, scores = (
        column.reshape(6, 50, 100).transpose(0, 2, 1) for column in make("ordinary", 30_000)
    )
    y = np.where(scores < 0.1, 255, y)
    options = {"sample_weight": (scores * 1e6).astype(int) % 3, "ignore": 255, "max_size": 300}
    count = partial(fw.score_counts_by, [3, 1, 3, 2, 1, 1], y, scores, **options)
    whole = count()
    monkeypatch.setattr("foldwise._scores.rows.BOUNDED_CHUNK_ROWS", 700)
    assert count() == whole
    assert_allclose(count().log_loss(), count(max_size=None).log_loss())
    with fw.threads(1):
        alone = count().log_loss()
    assert alone.tolist() == count().log_loss().tolist()
