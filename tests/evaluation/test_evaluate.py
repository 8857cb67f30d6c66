import pickle
import runpy
import subprocess
import sys
import warnings
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from plain import peak_bytes
from scipy import sparse
from sklearn import model_selection
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_wine
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import foldwise as fw

X, CODES = load_wine(return_X_y=True)
Y = np.array(["barolo", "grignolino", "barbera"])[CODES]
ROWS = np.arange(len(Y))
GROUPS = ROWS // 4
HALVES = ROWS[::2], ROWS[1::2]
# Each fold trains on some of the other rows, out of order and repeated.
OWN_ROWS = [(np.r_[train[:5:-1], train[20:60]], test) for train, test in (HALVES, HALVES[::-1])]


class Spy(ClassifierMixin, BaseEstimator):
    """Shows each X that it is given to `look`."""

    def __init__(self, look=None):
        self.look = look

    def fit(self, X, y):
        assert not hasattr(self, "classes_")
        self.classes_ = np.unique(y)
        self.look(X)
        return self

    def predict(self, X):
        self.look(X)
        return np.full(len(X), self.classes_[0])


@pytest.mark.parametrize(
    "cv",
    [
        fw.assign_folds(len(Y), 4, groups=GROUPS, random_state=1),
        model_selection.GroupKFold(3),
        OWN_ROWS,
    ],
)
@pytest.mark.parametrize("scale", [True, False])
def test_predictions_are_cross_val_predicts(cv, scale):
    model, groups = KNeighborsClassifier(3), None if cv is OWN_ROWS else GROUPS
    result = fw.evaluate(model, np.asfortranarray(X), Y, cv=cv, groups=groups, scale=scale)
    pipeline = make_pipeline(MinMaxScaler(), model) if scale else model
    expected = model_selection.cross_val_predict(pipeline, X, Y, cv=cv, groups=GROUPS)
    assert_array_equal(result.predictions, expected, strict=True)
    assert result.confusion == fw.confusion(Y, expected)
    for fold, (_, test) in enumerate(result.folds):
        assert result.by_fold[fold] == fw.confusion(Y[test], expected[test], labels=np.unique(Y))
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize("groups", [None, GROUPS])
def test_a_number_means_shuffled_stratified_folds(groups):
    result = fw.evaluate(DummyClassifier(), X, Y, cv=3, groups=groups, random_state=7)
    assert result.folds == fw.assign_folds(len(Y), 3, stratify=Y, groups=groups, random_state=7)


def test_the_model_gets_the_data_as_it_is_by_default():
    seen = []
    result = fw.evaluate(Spy(lambda X: seen.append(X)), X, Y, cv=2)
    assert_array_equal(seen[0], X[result.folds[0][0]], strict=True)
    assert "scaled" not in repr(result)


@pytest.mark.parametrize("scale", [False, True])
def test_tensors_of_a_training_loop(scale):
    torch, seen = pytest.importorskip("torch"), []
    features = torch.tensor(X, dtype=torch.float32)
    for tensor in features.bfloat16(), features.requires_grad_():
        fw.evaluate(Spy(lambda X: seen.append(np.asarray(X).dtype)), tensor, Y, scale=scale)
    assert set(seen) == {np.dtype(np.float32)}


def test_a_mixin_that_comes_last_gets_a_hint():
    class Backwards(BaseEstimator, ClassifierMixin):
        def fit(self, X, y):
            return self

    for model in Backwards(), make_pipeline(MinMaxScaler(), Backwards()):
        with pytest.raises(TypeError, match=r"class Backwards\(ClassifierMixin, BaseEstimator\)"):
            fw.evaluate(model, X, Y)


def test_a_test_row_never_sets_the_range():
    seen, column = [], np.array([[0.0], [1], [2], [100]])
    fw.evaluate(
        Spy(lambda X: seen.append(X.ravel().tolist())),
        column,
        [0] * 4,
        cv=fw.Folds([0, 0, 1, 1], 2),
        scale=True,
    )
    assert seen[2:] == [[0, 1], [2, 100]]


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    ("library", "maker"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")]
)
def test_frames_keep_their_column_names(library, maker, scale):
    frame = getattr(pytest.importorskip(library), maker)({"a": X[:, 0], "b": ROWS})
    seen = []
    fw.evaluate(Spy(lambda X: seen.append(X)), frame, Y, scale=scale)
    assert len(seen) == 10
    for part in seen:
        assert type(part) is type(frame)
        assert (np.max(np.asarray(part["b"])) < 2) == scale


def test_unscaled_input_is_anything_that_the_estimator_takes():
    text_model = make_pipeline(CountVectorizer(), MultinomialNB())
    for model, data in [
        (text_model, Y.tolist()),
        (MultinomialNB(), sparse.coo_array(X)),
        (SVC(kernel="precomputed"), np.corrcoef(X)),
        (GaussianNB(), X.tolist()),
    ]:
        result = fw.evaluate(model, data, Y, scale=False, random_state=0)
        expected = model_selection.cross_val_predict(model, data, Y, cv=result.folds)
        assert_array_equal(result.predictions, expected)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"cv": model_selection.KFold(3), "groups": ROWS % 5}, ValueError, "group 0 in several"),
        ({"cv": model_selection.ShuffleSplit(1), "groups": GROUPS}, ValueError, "in several"),
        ({"cv": iter([])}, ValueError, "no folds"),
        ({"cv": [(ROWS, [])]}, ValueError, "none to test"),
        ({"pos_label": "barolo"}, ValueError, "two classes"),
        ({"y": CODES > 0, "pos_label": 2}, ValueError, "not one of the classes"),
        ({"sample_weight": ROWS - 1}, ValueError, "negative at row 0"),
        ({"params": [1]}, TypeError, "params must be a dict"),
        ({"y": np.c_[CODES, CODES]}, ValueError, "multilabel target holds 0 and 1"),
        ({"estimator": LinearRegression(), "y": X[:, 0] * np.nan}, ValueError, "NaN.* row 0"),
        ({"cv": [(ROWS, half) for half in HALVES]}, ValueError, "leaks"),
        ({"cv": fw.assign_folds(10)}, ValueError, "made for 10"),
        ({"cv": fw.Folds(ROWS % 2, 2), "groups": GROUPS}, ValueError, "in several folds"),
        ({"cv": 1}, ValueError, "cv must be at least 2"),
        ({"cv": "five"}, TypeError, "cv must be"),
        ({"y": Y[1:]}, ValueError, "inconsistent"),
        ({"y": X[:, 0]}, ValueError, r"continuous.*\n.*pass a regressor"),
        ({"X": sparse.csr_array(X), "scale": True}, TypeError, "Sparse"),
        ({"estimator": MinMaxScaler()}, TypeError, "classifier or regressor"),
        ({"estimator": GaussianNB}, TypeError, "an instance"),
        ({"estimator": SVC(kernel="precomputed"), "scale": True}, ValueError, "scale=False"),
    ],
)
def test_refusals(options, error, cause):
    with pytest.raises(error, match=cause):
        fw.evaluate(**{"estimator": GaussianNB(), "X": X, "y": Y} | options)


def test_a_column_that_cannot_be_scaled_is_named():
    frame = pytest.importorskip("pandas").DataFrame({"alcohol": X[:, 0], "grape": Y})
    with pytest.raises(ValueError, match="'grape'"):
        fw.evaluate(GaussianNB(), frame, Y, scale=True)


def test_a_failing_fit_names_its_fold_and_keeps_the_cause():
    outcomes = iter([1, 1, 1, 1, 0])
    with pytest.raises(RuntimeError, match=r"fit in fold 2 .* ZeroDivisionError") as raised:
        fw.evaluate(Spy(lambda X: 1 / next(outcomes)), X, Y)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_workers_give_the_same_result(backend):
    with joblib.parallel_config(backend):
        result = fw.evaluate(GaussianNB(), X, Y, random_state=0, n_jobs=2)
    assert result == fw.evaluate(GaussianNB(), X, Y, random_state=0)
    assert result == pickle.loads(pickle.dumps(result))
    assert result != fw.evaluate(GaussianNB(), X, Y, random_state=1)


def test_the_bar_shows_only_when_watched_or_asked_for(capsys, monkeypatch):
    monkeypatch.setattr("foldwise._evaluate.run._SECONDS_BEFORE_BAR", 0)

    def shows_bar(**options):
        fw.evaluate(GaussianNB(), X, Y, **options)
        return "/5 [" in capsys.readouterr().err

    assert (shows_bar(), shows_bar(progress=True)) == (False, True)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert (shows_bar(), shows_bar(progress=False)) == (True, False)


@pytest.mark.parametrize("scale", [False, True])
def test_one_fold_is_held_at_a_time(scale):
    table, labels = np.random.default_rng(0).random((40_000, 100)), np.arange(40_000) % 2
    assert (
        peak_bytes(lambda: fw.evaluate(DummyClassifier(), table, labels, scale=scale))
        < table.nbytes
    )


def test_report_escapes_labels():
    result = fw.evaluate(GaussianNB(), X, np.char.add("<b>", Y))
    assert "<b>" not in result._repr_html_()
    assert "&lt;b&gt;barolo" in result._repr_html_()


def test_quickstart(capsys):
    script = Path(__file__).parents[2] / "docs" / "examples" / "quickstart.py"
    accuracy = runpy.run_path(script)["result"].confusion.accuracy()
    printed = capsys.readouterr().out
    assert accuracy > 0.9
    for part in ("class_2", "Rates by class", "min-max scaled", f"{accuracy:.3f}"):
        assert part in printed


def test_the_native_api_does_not_import_sklearn():
    code = "import sys, foldwise; foldwise.confusion([0], [0]); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_list_of_splits_may_not_cut_a_group():
    rows = np.arange(40)
    splits = list(fw.assign_folds(40, random_state=0))
    with pytest.raises(ValueError, match="in several folds"):
        fw.evaluate(DummyClassifier(), rows[:, None], rows % 2, cv=splits, groups=rows // 4)


def test_categories_are_not_scaled_even_if_they_are_numbers():
    pd, codes = pytest.importorskip("pandas"), np.arange(40) % 5
    with pytest.raises(ValueError, match=r"(?s)Column 'z' .* holds categories.*scale=False"):
        fw.evaluate(
            DummyClassifier(), pd.DataFrame({"z": pd.Categorical(codes)}), codes % 2, scale=True
        )


def test_distances_must_be_square_and_may_be_sparse():
    model, labels = KNeighborsClassifier(1, metric="precomputed"), np.arange(20) % 2
    distances = 1.0 + (labels != labels[:, None])
    with pytest.raises(ValueError, match="square kernel matrix"):
        fw.evaluate(model, np.c_[labels, distances], labels, scale=False)
    with warnings.catch_warnings(action="ignore"):
        result = fw.evaluate(model, sparse.coo_matrix(distances), labels, scale=False)
    assert result.confusion.accuracy() == 1


@pytest.mark.parametrize("cv", [np.arange(20) % 2, fw.Folds, 2.0])
def test_what_is_no_cv(cv):
    with pytest.raises(TypeError, match="cv must be a number of folds"):
        fw.evaluate(DummyClassifier(), np.eye(20), np.arange(20) % 2, cv=cv)
