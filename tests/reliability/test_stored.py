"""Whatever a release pickled must load, whole and unchanged, in every later one.

To add a release's file, run this module as a script. Never rewrite an existing one.
"""

import pickle
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.naive_bayes import GaussianNB

import foldwise as fw
from foldwise.metrics import f1_score
from foldwise.model_selection import StratifiedKFold
from foldwise.preprocessing import MinMaxScaler

STORED = Path(__file__).with_name("stored")

TRUTH, PRED = list("aabbbccc"), list("abbbcccc")
TABLE = np.array([[1, 2**60], [6, 2**60 + 3], [2, 2**60 + 1]])


def values():
    features = np.array([[0.0], [1], [5], [6], [2], [9], [8], [9]])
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
        "evaluation": fw.evaluate(GaussianNB(), features, TRUTH, cv=2, random_state=0),
    }


def estimators():
    return {
        "scaler": MinMaxScaler((-1, 1)).partial_fit(TABLE[:2]),
        "splitter": StratifiedKFold(2, shuffle=True, random_state=0),
        "metric": f1_score,
    }


@pytest.fixture(params=["0.1.0"])
def stored(request):
    return (STORED / f"{request.param}.pickle").read_bytes()


pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def test_values(stored):
    loaded = pickle.loads(stored)
    for name, value in values().items():
        assert loaded[name] == value
        assert repr(loaded[name]) == repr(value)
    assert loaded["named range"].names == ("dose",)


def test_the_scaler_keeps_its_exact_range_and_goes_on_fitting(stored):
    scaler = pickle.loads(stored)["scaler"]
    assert type(scaler) is MinMaxScaler
    assert_array_equal(scaler.transform(TABLE[:2]), [[-1, -1], [1, 1]])
    scaler.partial_fit([[11, 2**60 + 6]])
    assert_array_equal(scaler.transform(TABLE[:2]), [[-1, -1], [0, 0]])


def test_the_splitter_gives_the_stored_folds(stored):
    loaded = pickle.loads(stored)
    for split, expected in zip(
        loaded["splitter"].split(TRUTH, TRUTH), loaded["folds"], strict=True
    ):
        assert_array_equal(split[1], expected[1])


def test_a_scorer_finds_its_metric(stored):
    assert pickle.loads(stored)["metric"] is f1_score


def test_no_private_module_is_named():
    assert b"._" not in pickle.dumps(values() | estimators(), 0).replace(b"numpy._core", b"")


if __name__ == "__main__":
    with (STORED / f"{version('foldwise')}.pickle").open("xb") as file:
        pickle.dump(values() | estimators(), file, protocol=4)
