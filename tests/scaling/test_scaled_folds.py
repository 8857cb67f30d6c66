import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import MinMaxScaler

import foldwise as fw
from foldwise._scaling import range_of_rows, scale_rows


@pytest.mark.parametrize("n_folds", [2, 5, 300])
@pytest.mark.parametrize("order", "CF")
def test_each_fold_is_what_a_scaler_fitted_on_its_training_rows_gives(order, n_folds):
    X = np.random.default_rng(0).normal(size=(300, 11)).copy(order)
    X[::7, 2] = np.nan
    folds = fw.assign_folds(len(X), n_folds, random_state=0)
    pairs = fw.scaled_folds(X, folds, feature_range=(-1, 2))
    for (train, test), (X_train, X_test) in zip(folds, pairs, strict=True):
        scaler = MinMaxScaler((-1, 2)).fit(X[train])
        assert_allclose(X_train, scaler.transform(X[train]), atol=1e-14)
        assert_allclose(X_test, scaler.transform(X[test]), atol=1e-14)


@pytest.mark.filterwarnings("ignore:.*rounding noise")
@given(st.data(), st.sampled_from(["f8", "f4", "f2", "i8", "u1"]), st.sampled_from("CF"))
def test_no_test_row_influences_a_range(data, dtype, order):
    tables = hnp.arrays(dtype, (12, 3), elements={"allow_infinity": False})
    X, others = data.draw(tables).copy(order), data.draw(tables)
    folds = fw.assign_folds(12, 3, random_state=data.draw(st.integers(0, 99)))
    for fold, (X_train, X_test) in enumerate(fw.scaled_folds(X, folds)):
        train, test = folds[fold]
        assert_array_equal(X_test, fw.column_range(X[train]).scale(X[test]), strict=True)
        changed = X.copy(order)
        changed[test] = others[test]
        assert_array_equal(list(fw.scaled_folds(changed, folds))[fold][0], X_train)


def test_bad_input_is_refused_before_the_first_fold():
    folds = fw.assign_folds(4, 2)
    with pytest.raises(ValueError, match="X has 5 rows, but the folds cover 4"):
        fw.scaled_folds(np.eye(5), folds)
    with pytest.raises(ValueError, match="Column 1 of X"):
        fw.scaled_folds([[0, np.inf]] * 4, folds)
    with pytest.raises(ValueError, match="feature_range"):
        fw.scaled_folds(np.eye(4), folds, feature_range=(1, 0))
    with pytest.raises(TypeError, match="folds must be a Folds"):
        fw.scaled_folds(np.eye(4), 2)


def test_any_rows_can_be_ranged_and_scaled():
    X = np.arange(10.0)[:, np.newaxis]
    span = range_of_rows(X, np.array([6, 2, 2]))
    assert span == fw.ColumnRange([2], [6])
    assert scale_rows(X, np.array([9, 3], np.int32), span).tolist() == [[1.75], [0.25]]
