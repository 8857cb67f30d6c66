"""Score counts are immutable, comparable and picklable, and can be printed and plotted."""

import copy
import io
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import foldwise as fw

RNG = np.random.default_rng(0)
Y, SCORES, GROUPS = RNG.integers(0, 2, 200), RNG.random(200), RNG.choice(["a", "b"], 200)
VALUES = {
    "empty": lambda: fw.score_counts([], []),
    "exact": lambda: fw.score_counts(Y, SCORES),
    "logits": lambda: fw.score_counts(Y, SCORES - 0.5, sample_weight=SCORES),
    "dates": lambda: fw.score_counts(Y, (SCORES * 99).astype("M8[D]"), max_size=9),
    "named": lambda: fw.score_counts(GROUPS, SCORES, pos_label="a", sample_weight=Y - 2),
    "merged": lambda: fw.score_counts(Y, SCORES, max_size=9),
    "pending": lambda: fw.score_counts(Y, SCORES) + fw.score_counts(Y, 1 - SCORES),
    "no keys": lambda: fw.score_counts_by([], [], []),
    "slices": lambda: fw.score_counts_by(list(zip(GROUPS, Y, strict=True)), Y, SCORES, max_size=9),
    "mixed": lambda: fw.score_counts_by(Y, Y, SCORES + Y, max_size=9),
    "labels": lambda: fw.score_counts_by_label(GROUPS, np.c_[SCORES, 1 - SCORES]),
}


class OwnCounts(fw.ScoreCounts):
    pass


@pytest.mark.parametrize("name", VALUES)
def test_a_value_survives_a_pickle_that_names_nothing_private(name):
    value = VALUES[name]()
    stored = pickle.dumps(value)
    assert b"foldwise._" not in stored
    for twin in pickle.loads(stored), copy.copy(value), copy.deepcopy(value):
        assert twin == value
        assert hash(twin) == hash(value)
        assert (repr(twin), twin._repr_html_()) == (repr(value), value._repr_html_())
        assert twin + twin == value + value
    assert all(value != make() for other, make in VALUES.items() if other != name)


def test_a_pickle_is_compact():
    counts = fw.score_counts(np.arange(10_000) % 2, np.arange(10_000, dtype=np.float32))
    assert len(pickle.dumps(counts)) < 6 * 10_000 + 1000


def test_a_subclass_pickles_as_itself():
    assert type(pickle.loads(pickle.dumps(OwnCounts([0.5], [1], [2])))) is OwnCounts


def test_nothing_changes_a_value():
    scores = SCORES.copy()
    counts = fw.score_counts(Y, scores)
    scores[:] = 0
    counts.best_threshold("f1"), counts + counts
    for array in counts.scores, counts.positives, counts.negatives:
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    with pytest.raises(AttributeError):
        counts.scores = scores
    assert counts == fw.score_counts(Y, SCORES)


def test_the_constructor_takes_counts_by_score():
    made = fw.ScoreCounts([0.2, 0.9, 0.2, 0.5], [1, 2.0, 0, 0], [1, 0, 1, 0])
    assert made == fw.score_counts([1, 0, 0, 1, 1], [0.2, 0.2, 0.2, 0.9, 0.9])
    assert fw.ScoreCounts([0.2], [0.5], [1]).weighted
    assert fw.ScoreCounts([0.2], np.array([2**60 + 1], "u8"), [1]).positives == 2**60 + 1


def test_dependent_rows_stay_marked():
    plain = fw.score_counts_by(GROUPS, Y, SCORES)
    stack = pickle.loads(pickle.dumps(plain + plain._with_dependent_rows()))
    assert stack == plain + plain
    for value in stack, stack["a"], stack.total(), plain["a"] + stack["b"]:
        with pytest.raises(ValueError, match="not independent"):
            value.interval("roc_auc")
        with pytest.raises(ValueError, match="not independent"):
            value.at(0.5).interval("accuracy")


def test_a_stack_of_thirty_prints_whole_and_as_text():
    keys = [f"<b>{i:02}" for i in range(30)]
    stack = fw.score_counts_by(np.resize(keys, 200), Y, SCORES)
    assert all(key in repr(stack) for key in keys)
    assert "<b>" not in stack._repr_html_()


def test_a_report_leaves_out_what_would_be_refused():
    pytest.importorskip("pandas")
    report = VALUES["mixed"]().report()
    assert report["log_loss"].isna().tolist() == [False, True]
    assert_allclose(report["log_loss"][0], fw.score_counts(Y[Y == 0], SCORES[Y == 0]).log_loss())
    report = VALUES["merged"]().report()
    assert np.isnan(report["roc_auc"][0])
    assert (report["roc_auc_low"][0], report["roc_auc_high"][0]) == VALUES[
        "merged"
    ]().roc_auc_bounds()


@pytest.fixture
def ax():
    return pytest.importorskip("matplotlib.figure").Figure().subplots()


@pytest.mark.parametrize("plot", ["plot_roc", "plot_precision_recall", "plot_calibration"])
def test_plots_have_a_line_for_each_key_in_plain_text(ax, plot):
    keys = [r"$\broken$", "_hidden", "one class"]
    groups = np.append(np.resize(keys[:2], 199), keys[2])
    assert getattr(fw.score_counts_by(groups, Y, SCORES), plot)(ax) is ax
    getattr(fw.score_counts([], []), plot)(ax, name="later")
    ax.figure.savefig(io.BytesIO(), format="png")
    texts = [text.get_text() for text in ax.get_legend().get_texts()]
    assert [text.partition(" (")[0] for text in texts] == [*keys, "later"]


def test_a_long_curve_is_drawn_through_few_points_with_the_same_area(ax):
    y = RNG.random(300_000) < 0.05
    counts = fw.score_counts(y, RNG.normal(y))
    fpr, tpr = counts.plot_roc(ax).lines[-1].get_data()
    recall, precision = counts.plot_precision_recall(ax).lines[-1].get_data()
    assert max(len(fpr), len(recall)) < 20_000
    assert_allclose(np.trapezoid(tpr, fpr), counts.roc_auc(), atol=1e-4)
    assert_allclose(np.diff(recall) @ precision[1:], counts.average_precision(), atol=1e-3)
