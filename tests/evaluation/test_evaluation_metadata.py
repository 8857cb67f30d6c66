"""Weights, groups and `params` reach the parts of an estimator that need them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import SKLEARN
from sklearn import config_context
from sklearn import model_selection as ms
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import AdaBoostClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFECV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, RidgeClassifier, RidgeClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

import foldwise as fw

RNG = np.random.default_rng(0)
ROWS = np.arange(120)
GROUPS, Y, WEIGHTS = ROWS % 20 + 100, ROWS % 3 // 2, RNG.uniform(0.1, 3, 120)
X = np.c_[GROUPS, Y + RNG.normal(size=120)]  # A splitter can read the true groups from X.
FOLDS = fw.assign_folds(120, 2, groups=GROUPS, random_state=0)
SPLIT_CALLS = []


@pytest.fixture(params=[False, True], ids=["routing off", "routing on"])
def routing(request):
    SPLIT_CALLS.clear()
    with config_context(enable_metadata_routing=request.param):
        yield request.param


class Watched(ms.GroupKFold):
    def split(self, X, y=None, groups=None):
        assert_array_equal(groups, X[:, 0])
        SPLIT_CALLS.append(len(X))
        return super().split(X, y, groups)


class Homemade:
    """A splitter that knows nothing of metadata routing."""

    def __init__(self, splitter):
        self.splitter = splitter

    def split(self, X, y=None, groups=None):
        return self.splitter.split(X, y, groups if isinstance(self.splitter, Watched) else None)

    def get_n_splits(self, X=None, y=None, groups=None):
        return 2


def search(cv, model=None):
    return ms.GridSearchCV(model or GaussianNB(), {}, cv=cv, error_score="raise")


NESTINGS = {
    "alone": search,
    "last step": lambda cv: make_pipeline(FunctionTransformer(), make_pipeline(search(cv))),
    "selector": lambda cv: make_pipeline(RFECV(RidgeClassifier(), cv=cv), GaussianNB()),
    "search of a selector": lambda cv: search(Watched(2), NESTINGS["selector"](cv)),
    "vote": lambda cv: VotingClassifier([("search", search(cv))]),
    "one against the rest": lambda cv: OneVsRestClassifier(search(cv)),
    "calibration": lambda cv: CalibratedClassifierCV(GaussianNB(), cv=cv),
    "own cv": lambda cv: make_pipeline(RidgeClassifierCV(cv=cv)),
}


@pytest.mark.parametrize("nesting", NESTINGS)
def test_groups_reach_an_inner_search(nesting, routing):
    if nesting == "search of a selector" and routing and SKLEARN < (1, 8):
        pytest.skip("RFECV drops the groups that are routed to it.")
    fw.evaluate(NESTINGS[nesting](Watched(2)), X, Y, cv=FOLDS, groups=GROUPS)
    assert len(SPLIT_CALLS) >= 2
    assert max(SPLIT_CALLS) == 60


@pytest.mark.parametrize("cv", [None, 2, ms.KFold(2), ms.TimeSeriesSplit(2), list(FOLDS)], ids=type)
@pytest.mark.parametrize("nesting", NESTINGS)
def test_an_inner_search_that_ignores_groups_is_refused(nesting, cv, routing):
    with pytest.raises(ValueError, match=r"(?s)ignores groups.*GroupKFold"):
        fw.evaluate(NESTINGS[nesting](cv), X, Y, groups=GROUPS)


def test_a_search_among_the_candidates_of_another_is_found():
    outer = ms.GridSearchCV(Pipeline([("m", GaussianNB())]), {"m": [search(2)]}, cv=Watched(2))
    with pytest.raises(ValueError, match="ignores groups"):
        fw.evaluate(outer, X, Y, groups=GROUPS)


def test_a_homemade_inner_splitter_is_judged_by_its_folds(routing):
    fw.evaluate(search(Homemade(Watched(2))), X, Y, cv=FOLDS, groups=GROUPS)
    assert SPLIT_CALLS == [120, 60, 60]
    with pytest.raises(ValueError, match=r"group 100 in several.*\n.*cv of the GridSearchCV"):
        fw.evaluate(search(Homemade(ms.KFold(2))), X, Y, cv=FOLDS, groups=GROUPS)


def test_what_needs_no_groups_runs_without_them(routing):
    frozen = FrozenEstimator(search(2).fit(X, Y))
    for model, cv in [
        (StackingClassifier([("bayes", GaussianNB())], cv=2), FOLDS),
        (frozen, FOLDS),
        (search(ms.TimeSeriesSplit(2)), ms.TimeSeriesSplit(2)),
    ]:
        result = fw.evaluate(model, X, Y, cv=cv, groups=GROUPS)
        assert_array_equal(result.scores, fw.evaluate(model, X, Y, cv=cv).scores)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: model,
        lambda model: make_pipeline(StandardScaler(with_mean=False, with_std=False), model),
        lambda model: search(Watched(2), make_pipeline(make_pipeline(model))),
        lambda model: make_pipeline(search(Watched(2), model)),
        lambda model: VotingClassifier([("only", model)], voting="soft"),
    ],
)
def test_weights_reach_the_last_step(wrap, routing):
    result = fw.evaluate(wrap(GaussianNB()), X, Y, cv=FOLDS, groups=GROUPS, sample_weight=WEIGHTS)
    for train, test in FOLDS:
        model = GaussianNB().fit(X[train], Y[train], sample_weight=WEIGHTS[train])
        assert_allclose(result.scores[test], model.predict_proba(X[test]))


def test_weights_reach_wrapped_regressors_and_models_that_refuse_routing(routing):
    for model in TransformedTargetRegressor(LinearRegression()), AdaBoostClassifier(n_estimators=3):
        result = fw.evaluate(model, X, Y, cv=FOLDS, sample_weight=WEIGHTS)
        train, test = FOLDS[0]
        with config_context(enable_metadata_routing=False):
            model.fit(X[train], Y[train], sample_weight=WEIGHTS[train])
        assert_allclose(result.predictions[test], model.predict(X[test]))


def test_requests_for_weights_are_honoured():
    with config_context(enable_metadata_routing=True):
        steps = [step.set_fit_request(sample_weight=True) for step in (StandardScaler(), SVC())]
        model, params = make_pipeline(*steps), {"sample_weight": WEIGHTS}
        result = fw.evaluate(model, X, Y, cv=FOLDS, sample_weight=WEIGHTS)
        values = ms.cross_val_predict(
            model, X, Y, cv=FOLDS, params=params, method="decision_function"
        )
    assert_allclose(result.scores[:, 1], values)


def test_weights_are_not_lost_to_an_earlier_step_that_asks_for_them():
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler(with_mean=False, with_std=False).set_fit_request(sample_weight=True)
        model = make_pipeline(scaler, GaussianNB().set_fit_request(sample_weight=False))
        result = fw.evaluate(model, X, Y, cv=FOLDS, sample_weight=WEIGHTS)
    assert result == fw.evaluate(GaussianNB(), X, Y, cv=FOLDS, sample_weight=WEIGHTS)


class Lenient(ClassifierMixin, BaseEstimator):
    """Takes any keywords, and shows them to `look`."""

    def __init__(self, look=None):
        self.look = look

    def fit(self, X, y, **keywords):
        self.look(X, keywords)
        return self

    def predict(self, X):
        return np.zeros(len(X), int)


@pytest.mark.parametrize(
    "wrap", [lambda m: m, make_pipeline, lambda m: search(2, m), CalibratedClassifierCV]
)
@pytest.mark.parametrize("model", [KNeighborsClassifier(), Lenient()])
def test_an_estimator_that_takes_no_weights_is_refused(model, wrap, routing):
    with pytest.raises(TypeError, match=f"{type(model).__name__}.fit takes no sample_weight"):
        fw.evaluate(wrap(model), X, Y, sample_weight=WEIGHTS)


@pytest.mark.parametrize(
    "wrap",
    [
        OneVsRestClassifier,
        lambda model: CalibratedClassifierCV(make_pipeline(model), cv=2),
        lambda model: CalibratedClassifierCV(model, cv=Watched(2)),
    ],
)
def test_weights_are_routed_where_no_keyword_reaches(wrap, routing):
    model = GaussianNB()
    groups = GROUPS if isinstance(getattr(wrap(model), "cv", None), Watched) else None
    result = fw.evaluate(wrap(model), X, Y, cv=FOLDS, groups=groups, sample_weight=WEIGHTS)
    with config_context(enable_metadata_routing=True):
        assert not model.get_metadata_routing().consumes("fit", ["sample_weight"])
        asking = wrap(model.set_fit_request(sample_weight=True))
        for train, test in FOLDS:
            keywords = {} if groups is None else {"groups": groups[train]}
            asking.fit(X[train], Y[train], sample_weight=WEIGHTS[train], **keywords)
            assert_allclose(result.scores[test], asking.predict_proba(X[test]))


def test_other_steps_decline_weights_that_are_routed_for_the_last(routing):
    model = make_pipeline(StandardScaler(), OneVsRestClassifier(SVC()))
    result = fw.evaluate(model, X, Y, cv=FOLDS, sample_weight=WEIGHTS)
    expected = fw.evaluate(
        make_pipeline(StandardScaler(), SVC()), X, Y, cv=FOLDS, sample_weight=WEIGHTS
    )
    assert_allclose(result.scores, expected.scores)


def test_params_keep_the_users_setting_of_routing():
    with pytest.raises(ValueError, match=r"groups cannot reach.*enable_metadata_routing"):
        fw.evaluate(NESTINGS["vote"](Watched(2)), X, Y, groups=GROUPS, params={"verbose": 1})


def test_params_as_long_as_x_are_cut_to_the_training_rows():
    seen, words = [], [f"row {row}" for row in ROWS]
    params = {"array": X, "list": words, "short": [1, 2], "text": "x" * 120, "number": np.int8(3)}
    own_rows = [(np.r_[train[::-1], train[:3]], test) for train, test in FOLDS]
    fw.evaluate(Lenient(lambda *given: seen.append(given)), X, Y, cv=own_rows, params=params)
    for (features, keywords), (train, _) in zip(seen, own_rows, strict=True):
        assert_array_equal(keywords.pop("array"), features)
        assert keywords.pop("list") == [words[row] for row in train]
        assert keywords == {"short": [1, 2], "text": "x" * 120, "number": 3}


def test_weights_in_params_only_fit():
    params = {"sample_weight": WEIGHTS}
    result = fw.evaluate(GaussianNB(), X, Y, cv=FOLDS, params=params)
    assert_array_equal(result.scores, fw.evaluate(GaussianNB(), X, Y, cv=FOLDS, **params).scores)
    assert not result.confusion.weighted
    with pytest.raises(ValueError, match="Pass only one"):
        fw.evaluate(GaussianNB(), X, Y, params=params, **params)


def test_a_kernel_with_weights_and_folds_in_time():
    features, options = X[:, 1:], {"cv": ms.TimeSeriesSplit(2), "sample_weight": WEIGHTS}
    result = fw.evaluate(SVC(kernel="precomputed"), features @ features.T, Y, **options)
    expected = fw.evaluate(SVC(kernel="linear"), features, Y, **options)
    assert_allclose(result.scores, expected.scores, atol=1e-6)
