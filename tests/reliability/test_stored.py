"""Whatever a release pickled must load, whole and unchanged, in every later one.

To add a release's file, run this module as a script. Never rewrite an existing one.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import foldwise as fw
from foldwise.metrics import f1_score
from foldwise.model_selection import StratifiedKFold
from foldwise.preprocessing import MinMaxScaler, StandardScaler

STORED = Path(__file__).with_name("stored")

TRUTH, PRED = list("aabbbccc"), list("abbbcccc")
TABLE = np.array([[1, 2**60], [6, 2**60 + 3], [2, 2**60 + 1]])
FEATURES = np.array([[0.0], [1], [5], [6], [2], [9], [8], [9]])
CHANCES = np.linspace(0.01, 0.99, 40)
IS_POSITIVE = np.random.RandomState(0).random(40) < CHANCES


def evaluation():
    return fw.evaluate(GaussianNB(), FEATURES, TRUTH, cv=2, scale=True, random_state=0)


def values_since_0_1():
    result = evaluation()
    return {
        "matrix": fw.confusion(TRUTH, PRED),
        "weighted matrix": fw.confusion([0, 1], [1, 1], sample_weight=[0.5, 2]),
        "slices": fw.confusion_by([1, 2] * 4, TRUTH, PRED),
        "thresholds": fw.confusion_at_thresholds([0, 1, 1], [0.2, 0.1, 0.7]),
        "folds": fw.assign_folds(8, 2, stratify=TRUTH, random_state=0),
        "many folds": fw.assign_folds(300, 300, random_state=0),
        "integer range": fw.column_range(TABLE),
        "float range": fw.column_range(np.float32([[0.1, np.nan], [7, np.nan]])),
        "named range": fw.ColumnRange([0], [2.5], names=["dose"]),
        # That release kept nothing else of an evaluation.
        "evaluation": fw.Evaluation(result.folds, result.by_fold, result.predictions),
    }


def values_since_0_2():
    """Their floats are the same bits on any machine, so no model's scores are among them."""
    keys = [(row % 2, "xy"[row % 3 == 0]) for row in range(40)]
    by_groups = {"cv": 2, "groups": np.arange(8) // 2, "random_state": 0}
    return {
        "ignoring matrix": fw.confusion(TRUTH, PRED, ignore="c"),
        "tuple slices": fw.confusion_by(keys, IS_POSITIVE, CHANCES > 0.5),
        "by label": fw.confusion_by_label(np.eye(3), np.tri(3), labels=list("xyz")),
        "score counts": fw.score_counts(IS_POSITIVE, CHANCES),
        "bounded score counts": fw.score_counts(CHANCES > 0.5, CHANCES, max_size=16),
        "score slices": fw.score_counts_by(keys, IS_POSITIVE, CHANCES, sample_weight=CHANCES),
        "time folds": fw.time_folds(np.arange(8).astype("M8[D]"), 2, gap=np.timedelta64(1, "D")),
        "classification": fw.evaluate(KNeighborsClassifier(1), FEATURES, TRUTH, **by_groups),
        "regression": fw.evaluate(DummyRegressor(), FEATURES, range(8), **by_groups),
    }


def values(release):
    return values_since_0_1() | (values_since_0_2() if release != "0.1.0" else {})


def comparison():
    return fw.compare("accuracy", IS_POSITIVE, CHANCES > 0.9, CHANCES > 0.5)


def estimators():
    return {
        "scaler": MinMaxScaler((-1, 1)).partial_fit(TABLE[:2]),
        "splitter": StratifiedKFold(2, shuffle=True, random_state=0),
        "metric": f1_score,
        "standard scaler": StandardScaler().partial_fit(FEATURES[:4] + 1e9),
        "comparison": comparison(),
    }


def everything():
    return values(fw.__version__) | estimators()


@pytest.fixture(params=sorted(path.stem for path in STORED.glob("*.pickle")))
def release(request):
    return request.param


@pytest.fixture
def stored(release):
    return (STORED / f"{release}.pickle").read_bytes()


pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def test_values(stored, release):
    loaded = pickle.loads(stored)
    for name, value in values(release).items():
        assert loaded[name] == value
        assert repr(loaded[name]) == repr(value)
    assert loaded["named range"].names == ("dose",)


def test_the_scaler_keeps_its_exact_range_and_goes_on_fitting(stored):
    scaler = pickle.loads(stored)["scaler"]
    assert type(scaler) is MinMaxScaler
    assert_array_equal(scaler.transform(TABLE[:2]), [[-1, -1], [1, 1]])
    scaler.partial_fit([[11, 2**60 + 6]])
    assert_array_equal(scaler.transform(TABLE[:2]), [[-1, -1], [0, 0]])


def test_the_standard_scaler_goes_on_fitting_and_a_comparison_keeps_its_numbers():
    loaded = pickle.loads((STORED / "0.2.0.pickle").read_bytes())
    scaler = loaded["standard scaler"].partial_fit(FEATURES[4:] + 1e9)
    assert_allclose(scaler.transform(FEATURES + 1e9), (FEATURES - 5) / FEATURES.std(), atol=1e-12)
    for name in "first", "second", "low", "high", "p_value":
        assert getattr(loaded["comparison"], name) == pytest.approx(getattr(comparison(), name))


def test_the_splitter_gives_the_stored_folds(stored):
    loaded = pickle.loads(stored)
    for split, expected in zip(
        loaded["splitter"].split(TRUTH, TRUTH), loaded["folds"], strict=True
    ):
        assert_array_equal(split[1], expected[1])


def test_a_scorer_finds_its_metric(stored):
    assert pickle.loads(stored)["metric"] is f1_score


def test_no_private_module_is_named():
    assert b"._" not in pickle.dumps(everything(), 0).replace(b"numpy._core", b"")


if __name__ == "__main__":
    with (STORED / f"{fw.__version__}.pickle").open("xb") as file:
        pickle.dump(everything(), file, protocol=4)
