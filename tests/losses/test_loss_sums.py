"""The reduction behind every loss, against plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import foldwise as fw
from foldwise._losses import Losses, total_of_counts

rng = np.random.default_rng(0)


def plain(loss, truth, predicted, k=2):
    eps = float(np.finfo(predicted.dtype).eps)
    predicted = predicted.astype(float)
    if loss in ("squared", "absolute"):
        return np.abs(truth - predicted) ** (2 if loss == "squared" else 1)
    if predicted.ndim == 1:
        if loss == "brier":
            return (truth - predicted) ** 2
        predicted = np.column_stack([1 - predicted, predicted])
    is_true = truth[:, None] == np.arange(predicted.shape[1])
    if loss == "top_k":
        return (predicted.argsort(kind="stable")[:, -k:] == truth[:, None]).any(axis=1)
    if loss == "log":
        return -np.log(predicted[is_true].clip(eps, 1 - eps))
    return ((is_true - predicted) ** 2).sum(axis=1)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f8"])
@pytest.mark.parametrize("n_rows", [1, 17, 1300])
@pytest.mark.parametrize(
    ("loss", "width"),
    [(loss, 1) for loss in ("squared", "absolute", "log", "brier")]
    + [(loss, width) for loss in ("log", "brier", "top_k") for width in (2, 11, 600)],
)
def test_rows_and_totals(loss, width, n_rows, dtype):
    predicted = rng.dirichlet(np.full(max(width, 2), 0.05), n_rows).astype(dtype)
    predicted = predicted[:, 1] if width == 1 else predicted
    truth, weights = rng.integers(max(width, 2), size=n_rows), rng.integers(1, 9, n_rows)
    losses, expected = Losses(loss, truth, predicted, k=2), plain(loss, truth, predicted)
    assert_allclose(losses.each_row(), expected, rtol=1e-14)
    assert_allclose(losses.total().mean(), expected.mean(), rtol=1e-13)
    assert_allclose(losses.total(weights).mean(), np.average(expected, weights=weights), rtol=1e-13)


@pytest.mark.parametrize("loss", ["log", "brier", "top_k"])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f8"])
@pytest.mark.parametrize("shape", [(1, 3), (1300, 2), (1300, 11), (1000, 600)])
def test_scores_that_lie_by_column_give_the_same_bits(loss, dtype, shape):
    table = np.asfortranarray(rng.dirichlet(np.ones(shape[1]), 2 * shape[0]), dtype)
    truth, half = rng.integers(shape[1], size=shape[0]), table[shape[0] :]
    repeated = np.broadcast_to(half[:, :1], shape)
    for scores in half.copy("F"), half, half[:, ::-1], half[::-1], table[::2], repeated:
        assert Losses(loss, truth, scores).total() == Losses(loss, truth, scores.copy("C")).total()
    half[-1, -1] = np.inf
    with pytest.raises(ValueError, match=rf"infinity at index \({shape[0] - 1}, {shape[1] - 1}\)"):
        Losses(loss, truth, half).total()


def test_the_logarithm_is_within_three_units_in_the_last_place():
    p = np.concatenate([rng.random(50_000), 2 ** -rng.uniform(0, 52, 50_000)])
    p = np.concatenate([p, 1 - p]).clip(2**-52, 1 - 2**-52)
    ours, exact = Losses("log", np.ones(len(p), bool), p).each_row(), -np.log(p)
    assert (np.abs(ours - exact) <= 3 * np.spacing(exact)).all()


@pytest.mark.parametrize("width", [2, 7, 1100])
@pytest.mark.parametrize("order", "CF")
def test_columns_of_amounts(width, order):
    truth, predicted, weights = *rng.normal(size=(2, 600, width)), rng.random(600)
    total = Losses("squared", truth, predicted.copy(order)).total(weights)
    assert_allclose(total.loss, weights @ (truth - predicted) ** 2)


@pytest.mark.parametrize("miss", [1e-2, 1e-3, 1e-8, 1e-13])
def test_a_nearly_perfect_models_log_loss_keeps_its_digits(miss):
    p = 1 - miss * (1 + rng.random(5000))
    assert_allclose(Losses("log", np.ones(5000, bool), p).total().loss, -np.log(p).sum(), 1e-13)


def test_certain_mistakes_do_not_underflow():
    assert_allclose(
        Losses("log", np.ones(999), np.zeros(999)).total().mean(), 52 * np.log(2), 1e-14
    )


def test_threads_change_no_bit():
    losses = Losses("log", rng.random(1_100_000) < 0.3, rng.random(1_100_000))
    with fw.threads(1):
        alone = losses.total()
    with fw.threads(3):
        assert losses.total() == alone
        assert_array_equal(
            losses.each_row()[-5:], Losses("log", *(a[-5:] for a in losses[1:3])).each_row()
        )


@pytest.mark.parametrize("loss", ["log", "brier"])
@pytest.mark.parametrize("size", [0, 9, 600_000])
def test_counts_by_segment(loss, size):
    scores, (positives, negatives) = rng.random(size), rng.integers(4, size=(2, size))
    edges = np.sort([0, 0, size // 2, size // 2, size, size, *rng.integers(size + 1, size=6)])
    terms = positives * plain(loss, np.ones(size), scores)
    terms += negatives * plain(loss, np.zeros(size), scores)
    expected = [part.sum() for part in np.split(terms, edges[1:-1])]
    assert_allclose(total_of_counts(loss, scores, positives, negatives, edges), expected)
    assert_allclose(total_of_counts(loss, scores, positives, negatives), terms.sum())


@pytest.mark.parametrize(
    ("loss", "truth", "predicted", "message"),
    [
        ("log", [0, 1], [0.5, np.nan], "y_pred contains NaN .* row 1"),
        ("log", [0, 1], [0.5, 1.5], "greater than 1: 1.5 at row 1"),
        ("brier", [0, 1], [[0.5, 0.5], [-1, 1]], r"lower than 0: -1.0 at index \(1, 0\)"),
        ("brier", [0, 2], [0.5, 0.5], "row 1 has no column"),
        ("top_k", [0, 1], [[1, 2], [np.inf, 1]], "y_pred contains infinity"),
        ("squared", [np.inf, 1], [0, 0], "y_true contains infinity at row 0"),
        ("absolute", [[0, 1]], [[0, np.nan]], "y_pred contains NaN"),
    ],
)
def test_bad_rows_are_named(loss, truth, predicted, message):
    with pytest.raises(ValueError, match=message):
        Losses(loss, np.array(truth), np.array(predicted)).total()
