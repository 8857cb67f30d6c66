"""`fw.compare`, and the `Comparison` that it returns."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import foldwise as fw
from foldwise._kernels import _pulls
from foldwise._uncertainty.sample import input_of

Y = np.arange(200) % 2
NOISE = np.random.default_rng(0).random((2, 200))
WEAK, STRONG = 0.1 * Y + 0.9 * NOISE[0], 0.45 * Y + 0.55 * NOISE[1]
METRICS = ["accuracy", "error_rate", "mcc", "roc_auc", "average_precision", "log_loss", "brier"]
METRICS += ["mse", "rmse", "mae", "r2"]


def predictions(metric):
    return (WEAK > 0.5, STRONG > 0.5) if input_of(metric) == "labels" else (WEAK, STRONG)


def discordant(only_first, only_second, n_rows=100):
    rows = np.arange(n_rows)
    return np.ones(n_rows, bool), rows >= only_second, rows < n_rows - only_first


@given(st.integers(0, 2**32), st.integers(10, 25), st.integers(10, 25), st.sampled_from([0, 1, 9]))
def test_delong_against_the_plain_double_loop(seed, m, n, digits):
    y = np.repeat([1, 0], [m, n])
    models = np.random.default_rng(seed).normal(y / 2, size=(2, m + n)).round(digits)
    wins = np.zeros((2, m, n))
    for i in range(m):
        for j in range(n):
            wins[:, i, j] = (1 + np.sign(models[:, i] - models[:, m + j])) / 2
    gains = wins[1] - wins[0]
    error = np.sqrt(gains.mean(axis=1).var(ddof=1) / m + gains.mean(axis=0).var(ddof=1) / n)

    verdict = fw.compare("roc_auc", y, *models)
    assert (verdict.first, verdict.second) == pytest.approx(wins.mean(axis=(1, 2)))
    assert verdict.p_value == pytest.approx(2 * stats.norm.sf(abs(gains.mean()) / error))
    expected = np.clip(stats.norm(gains.mean(), error).interval(0.95), -1, 1)
    assert (verdict.low, verdict.high) == pytest.approx(expected)


def test_mcnemars_mid_p():
    assert fw.compare("accuracy", *discordant(1, 7)).p_value == pytest.approx(0.0390625)


@given(st.integers(0, 30), st.integers(0, 30))
def test_the_bounds_of_accuracy_agree_with_its_test(only_first, only_second):
    verdict = fw.compare("accuracy", *discordant(only_first, only_second))
    law, fewer = stats.binom(only_first + only_second, 0.5), min(only_first, only_second)
    assert verdict.p_value == pytest.approx(2 * law.cdf(fewer) - law.pmf(fewer))
    assert verdict.difference == pytest.approx((only_second - only_first) / 100)
    assert (verdict.low <= 0 <= verdict.high) == (verdict.p_value >= 0.05)


def test_groups_of_equal_size_give_the_paired_t_test_of_their_means():
    groups = np.arange(200) // 4
    gains = (np.abs(NOISE[1] - Y) - np.abs(NOISE[0] - Y)).reshape(50, 4).mean(axis=1)
    verdict = fw.compare("mae", Y, *NOISE, groups=groups)
    plain = stats.ttest_1samp(gains, 0).pvalue
    assert plain <= verdict.p_value < 1.1 * plain  # The gains are a little skewed.


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("groups", [None, np.arange(200) // 5], ids=["rows", "groups"])
def test_verdicts(metric, groups):
    weak, strong = predictions(metric)
    same = fw.compare(metric, Y, weak, weak, groups=groups)
    assert (same.difference, same.p_value) == (0, 1)
    assert same.low < 0 < same.high
    assert "cannot tell" in str(same)
    assert "equal" not in str(same)

    verdict = fw.compare(metric, Y, weak, strong, groups=groups)
    swapped = fw.compare(metric, Y, strong, weak, groups=groups)
    assert verdict.low < verdict.difference < verdict.high
    assert str(verdict).startswith("The second model is better")
    assert str(swapped) == str(verdict).replace("second", "first")
    assert (swapped.low, swapped.high) == pytest.approx((-verdict.high, -verdict.low))


def test_a_sure_difference_has_width_within_range():
    for metric in "accuracy", "roc_auc":
        verdict = fw.compare(metric, Y, 1 - Y, Y)
        assert 0.9 < verdict.low < verdict.difference == verdict.high == 1


def test_copies_of_rows_are_no_new_evidence():
    rows = np.arange(100).repeat(20)
    copies = [column[rows] for column in discordant(3, 6)]
    assert fw.compare("accuracy", *copies).p_value < 0.001
    assert fw.compare("accuracy", *copies, groups=rows).p_value > 0.2


def test_too_few_positives_are_refused():
    with pytest.raises(ValueError, match=r"class 1 has under 10 rows.*'brier'"):
        fw.compare("roc_auc", np.arange(200) < 9, WEAK, STRONG)


def test_a_rate_by_class_holds_arrays():
    weak, strong = predictions("f1")
    verdict = fw.compare("f1", Y, weak, strong)
    for label in 0, 1:
        alone = fw.compare("f1", Y, weak, strong, label=label)
        assert (verdict.low[label], verdict.p_value[label]) == (alone.low, alone.p_value)
        assert str(verdict).splitlines()[label] == str(alone)
    assert not verdict.low.flags.writeable
    refused = fw.compare("f1", Y, weak, strong, groups=np.arange(200) % 3)
    assert "too little data" in str(refused)
    assert refused == pickle.loads(pickle.dumps(refused))


def test_a_comparison_is_a_value():
    names = np.array(["<i>", "<b>"])
    truth, *models = (names[column * 1] for column in (Y, *predictions("f1")))
    verdict = fw.compare("f1", truth, *models, label="<b>")
    stored = pickle.dumps(verdict)
    assert b"_uncertainty" not in stored
    assert {pickle.loads(stored)} == {verdict}
    assert verdict != fw.compare("f1", truth, *models, label="<i>")
    assert "&lt;b&gt;" in verdict._repr_html_()
    with pytest.raises(AttributeError):
        verdict.p_value = 0


def test_the_kernels_check_their_indices():
    ones, flags = np.ones(2), np.ones(2, bool)
    with pytest.raises(IndexError):
        _pulls.by_score(True, np.array([0, 3]), ones, ones, 1)
    with pytest.raises(IndexError):
        _pulls.add_by_row(ones, np.array([0, 1]), flags, None, None, np.zeros(2))
    with pytest.raises(IndexError):
        _pulls.add_by_row(ones, np.array([0, 0]), flags, None, np.int32([0, -1]), np.zeros(2))


@pytest.mark.parametrize(
    ("numbers", "phrases"),
    [
        ((0.1, 0.8, 0.6962, 0.7038, 0.0), ["0.8 against 0.1", "between 0.696 and 0.704"]),
        (
            (11_020.0, 19_930.0, 6420.0, 11_400.0, 0.0),
            ["19,900 against 11,000", "6,400 and 11,000"],
        ),
        ((250.0, 260.0, -120.0, 140.0, 0.9), ["from 120 worse to 140 better"]),
        ((0.0, 0.0, -np.inf, np.inf, 1.0), ["too little data"]),
    ],
)
def test_the_sentence_has_plain_numbers_that_tell_the_bounds_apart(numbers, phrases):
    sentence = str(fw.Comparison("r2", *numbers))
    assert all(phrase in sentence for phrase in phrases), sentence


@pytest.mark.parametrize("metric", ["mae", "accuracy", "error_rate"])
def test_a_lead_is_doubted_if_the_leader_has_a_long_tail_of_failures(metric):
    groups, place = np.divmod(np.arange(1600), 40)
    truth, steady = np.zeros(1600, int), (place < 15) * 1
    tail = np.array([9] * 4 + [-1] * 36)
    fails_badly, excels = (
        fw.compare(metric, truth, steady, (place < rows[groups]) * 1, groups=groups)
        for rows in (13 + tail, 13 - tail)
    )
    # The two mirror each other, so a plain t interval would be as wide for both.
    assert fails_badly.high - fails_badly.low > 1.2 * (excels.high - excels.low)
    assert (fails_badly.p_value < 0.05) == (fails_badly.low * fails_badly.high > 0)
