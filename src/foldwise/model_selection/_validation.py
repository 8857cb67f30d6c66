"""scikit-learn's cross-validation driver, given foldwise's splitters and scorers."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
from sklearn import model_selection as sk
from sklearn.base import is_classifier
from sklearn.metrics import get_scorer, get_scorer_names

from foldwise import metrics
from foldwise._compat.private import swap_metric
from foldwise._inputs.labels.column import as_labels
from foldwise._public import shared_text
from foldwise.model_selection._kfold import KFold, StratifiedKFold

_METRICS = {name: getattr(metrics, name) for name in metrics.__all__}

_documented = shared_text(
    common="""
    estimator : estimator
        The model, of which each split fits a clone.
    X : array-like
        The data, with one row for each sample.
    y : array-like, optional
        What the model predicts.
    groups : array-like, optional
        Each row's group, for a `cv` that keeps groups together.
    cv : int, splitter or iterable of (train, test), optional
        A number of unshuffled folds, by default 5, which are stratified for a classifier.
    n_jobs : int, optional
        How many splits joblib works on at once.
    verbose : int, default=0
        How much progress to print.
    params : dict, optional
        Keywords for `fit` or, with metadata routing, also for the scorer and the splitter.
    pre_dispatch : int or str, default="2*n_jobs"
        How many splits are queued at a time, which bounds their memory.
    error_score : float or "raise", default=nan
        What stands for the metric where a fit fails, unless the error is to be raised.""",
)


@_documented
def cross_validate(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    scoring: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str = "2*n_jobs",
    return_train_score: bool = False,
    return_estimator: bool = False,
    return_indices: bool = False,
    error_score: float | str = np.nan,
) -> dict[str, Any]:
    """Fit and score a clone of `estimator` on each split, and return metrics and times by name.

    This is `sklearn.model_selection.cross_validate`, with the same parameters. A `cv` that is None
    or an integer uses foldwise's splitters, and names in `scoring` use its metrics where it has
    them. Splitter and scorer objects are used as they are.

    Parameters
    ----------
    $common
    scoring : str, scorer, or a list, tuple or dict of them, optional
        The metrics. By default, the estimator's own `score`.
    return_train_score : bool, default=False
        Whether to compute the metrics on the training rows too.
    return_estimator : bool, default=False
        Whether to keep the fitted models.
    return_indices : bool, default=False
        Whether to keep each split's row numbers.

    Returns
    -------
    dict
        With an entry for each split: "fit_time", "score_time", "test_score" or "test_" and the name
        of each metric, and whatever else was asked for.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from foldwise.model_selection import cross_validate
    >>> X, y = [[0], [1], [2], [3], [7], [8], [9], [10]], [0, 0, 0, 0, 1, 1, 1, 1]
    >>> cross_validate(GaussianNB(), X, y, cv=2, scoring=["f1", "roc_auc"])["test_f1"]
    array([1., 1.])
    """
    return sk.cross_validate(  # type: ignore[no-any-return]
        estimator,
        X,
        y,
        groups=groups,
        scoring=_our_scoring(scoring),
        cv=_our_cv(cv, estimator, y),
        n_jobs=n_jobs,
        verbose=verbose,
        params=params,
        pre_dispatch=pre_dispatch,
        return_train_score=return_train_score,
        return_estimator=return_estimator,
        return_indices=return_indices,
        error_score=error_score,
    )


@_documented
def cross_val_score(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    scoring: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str | None = "2*n_jobs",
    error_score: float | str = np.nan,
) -> Any:
    """As `cross_validate` for one metric, returning only its values on the test rows.

    Parameters
    ----------
    $common
    scoring : str or scorer, optional
        The metric. By default, the estimator's own `score`.

    Returns
    -------
    ndarray
        The metric of each split.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from foldwise.model_selection import cross_val_score
    >>> X, y = [[0], [1], [2], [3], [7], [8], [9], [10]], [0, 0, 0, 0, 1, 1, 1, 1]
    >>> cross_val_score(GaussianNB(), X, y, cv=2, scoring="f1")
    array([1., 1.])
    """
    return sk.cross_val_score(
        estimator,
        X,
        y,
        groups=groups,
        scoring=_our_scorer(scoring),
        cv=_our_cv(cv, estimator, y),
        n_jobs=n_jobs,
        verbose=verbose,
        params=params,
        pre_dispatch=pre_dispatch,
        error_score=error_score,
    )


def _holds_classes(y: Any) -> bool:
    try:
        as_labels(y, "y").bounds()
    except (TypeError, ValueError):  # It may be another kind of target, or no valid one at all.
        return isinstance(sk.check_cv(2, y, classifier=True), sk.StratifiedKFold)
    return True


def _our_cv(cv: Any, estimator: Any, y: Any) -> Any:
    is_count = cv is None or (isinstance(cv, Integral) and int(cv) >= 2)
    if is_count and hasattr(estimator, "fit"):
        is_stratified = is_classifier(estimator) and y is not None and _holds_classes(y)
        return (StratifiedKFold if is_stratified else KFold)(5 if cv is None else cv)
    return cv  # The driver takes the rest, or says what is wrong with it.


def _our_scoring(scoring: Any) -> Any:
    if isinstance(scoring, dict):
        return {key: _our_scorer(scorer) for key, scorer in scoring.items()}
    if isinstance(scoring, list | tuple) and scoring:
        scorers = {name: _our_scorer(name) for name in scoring if isinstance(name, str)}
        return scorers if len(scorers) == len(scoring) else scoring
    return _our_scorer(scoring)


def _our_scorer(scoring: Any) -> Any:
    if isinstance(scoring, str) and scoring in get_scorer_names():
        return swap_metric(get_scorer(scoring), _METRICS)
    if any(scoring is metric for metric in _METRICS.values()):
        raise ValueError(
            f"scoring value {scoring!r} looks like it is a metric function rather than a scorer. "
            "Wrap it in sklearn.metrics.make_scorer."
        )
    return scoring
