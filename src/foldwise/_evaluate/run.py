"""Fits and tests a model on each fold."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from foldwise._evaluate import features
from foldwise._evaluate.metadata import Metadata, grouped_searches, metadata_for
from foldwise._evaluate.record import Record
from foldwise._evaluate.result import Evaluation
from foldwise._evaluate.splits import Splits, follows_time, read_splits
from foldwise._evaluate.targets import Classes, Multilabel, Output, Target, read_target
from foldwise._folds import TimeFolds
from foldwise._folds.groups import read_groups
from foldwise._inputs.arrays import Array, check_same_length
from foldwise._inputs.labels.codes import code_dtype
from foldwise._inputs.labels.column import Labels
from foldwise._inputs.numeric.weights import as_weights
from foldwise._inputs.seeds import Seed
from foldwise._scaling import ColumnRange

_SECONDS_BEFORE_BAR = 2


def evaluate(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    cv: Any = 5,
    groups: ArrayLike | None = None,
    scale: bool = False,
    sample_weight: ArrayLike | None = None,
    params: Mapping[str, Any] | None = None,
    pos_label: Any = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Evaluation:
    """Cross-validate a classifier or regressor, and keep what it says of each test row.

    Parameters
    ----------
    estimator : scikit-learn classifier or regressor
        Each fold fits a fresh clone of it.
    X : array-like, sparse matrix or data frame
        Anything that the estimator takes. A data frame keeps its column names.
    y : array-like, sparse matrix or data frame
        Each row's label or amount, several amounts, or a column of 0 and 1 for each label. Rows
        pair with those of `X` by position, never by a pandas index.
    cv : int, Folds, splitter or iterable of (train, test), default=5
        A number means shuffled folds, which share out a classifier's classes or labels. A splitter
        need not test each row once. After `time_folds` or `TimeSeriesSplit` without groups, the
        test rows form about 20 runs of time, which count as groups in intervals. `time_folds` keeps
        equal times in one run.
    groups : array-like, optional
        Each row's group. No fold may both train on and test a group, unless `cv` is `time_folds` or
        `TimeSeriesSplit`. A search within the estimator is given the groups, and is refused if its
        splitter would ignore them. Intervals and comparisons allow for them.
    scale : bool, default=False
        Whether to min-max scale each fold by the range of its training rows.
    sample_weight : array-like, optional
        Each row's weight, in fitting and in every metric. A pipeline's last step gets it, and so
        do other steps that ask for it under metadata routing. A model that takes none is refused.
    params : dict, optional
        Keywords for the estimator's `fit`. A value that is as long as `X` is cut to each fold's
        training rows.
    pos_label : label, optional
        The positive one of two classes. By default 1 or True, or else the rarer class.
    random_state : int, RandomState or Generator, optional
        What shuffles the rows when `cv` is a number. It does not seed the estimator.
    n_jobs : int, optional
        How many folds run at once, on joblib's current backend.
    progress : bool, optional
        Whether to show a bar. By default, it appears on long runs in a terminal or notebook.

    Returns
    -------
    Evaluation
        Print it for a report, or ask it for a metric, an interval or a comparison.

    Examples
    --------
    >>> import foldwise as fw
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> result = fw.evaluate(KNeighborsClassifier(), X, y, scale=True, random_state=0)
    >>> round(result.metric("accuracy"), 2)
    0.97
    """
    X = features.readable(X)
    n_rows = check_same_length(X=X, y=y, groups=groups)
    target = read_target(estimator, y, pos_label)
    estimator = clone(estimator)
    weights = as_weights(sample_weight, n_rows)
    if weights is not None and (weights < 0).any():
        raise ValueError(f"sample_weight is negative at row {np.argmax(weights < 0)}.")
    members = None if groups is None else read_groups(groups)
    if get_tags(estimator).input_tags.pairwise:
        X = features.as_square(X, scale)
    searches = [] if members is None else grouped_searches(estimator, cv, X, target.y, members)
    metadata = metadata_for(estimator, params, weights, members, searches)
    splits = read_splits(cv, X, target, members, random_state)
    X, spans = features.with_ranges(X, splits) if scale else (X, [])

    n_folds = len(splits.tests)
    tasks = (
        delayed(_run_fold)(
            clone(estimator),
            X,
            target,
            metadata,
            splits.training_rows(fold),
            test,
            spans[fold] if scale else None,
            f"fold {fold} (of 0 to {n_folds - 1})",
        )
        for fold, test in enumerate(splits.tests)
    )
    with _progress_bar(n_folds, progress) as bar:
        outputs = _ParallelWithBar(bar, n_jobs)(tasks)
    return _gathered(outputs, splits, target, members, weights, bool(scale), cv)


def _run_fold(
    model: Any,
    X: Any,
    target: Target,
    metadata: Metadata,
    train: Array,
    test: Array,
    span: ColumnRange | None,
    fold_name: str,
) -> Output:
    def features_of(rows: Array) -> Any:
        if span is not None:
            return features.scaled(X, rows, span)
        return X[np.ix_(rows, train)] if is_pairwise else features.take(X, rows)

    is_pairwise = get_tags(model).input_tags.pairwise
    params = features.params_of_rows(metadata.params, train, len(target.truth))
    is_switched_on = metadata.is_routed and not get_config()["enable_metadata_routing"]
    step = "fit"
    try:
        with config_context(enable_metadata_routing=metadata.is_routed):
            model.fit(features_of(train), features.take(target.y, train), **params)
            step = "predict"
            return target.output(model, features_of(test), train, len(test))
    except MemoryError:
        raise
    except Exception as error:
        how = ", with metadata routing on to deliver weights or groups" * is_switched_on
        raise RuntimeError(
            f"{type(model).__name__} failed to {step} in {fold_name}{how}. "
            f"{type(error).__name__}: {error}"
        ) from error


def _gathered(
    outputs: list[Output],
    splits: Splits,
    target: Target,
    groups: Labels | None,
    weights: Array | None,
    is_scaled: bool,
    cv: Any,
) -> Evaluation:
    """The folds' outputs as one result: in row order if each row has one, or else fold by fold."""
    rows, order = np.concatenate(splits.tests), None
    if splits.folds is not None:
        order, each_row = np.empty_like(rows), np.arange(len(rows))
        order[rows] = each_row
        rows = each_row

    def joined(parts: list[Array]) -> Array:
        together = np.concatenate(parts)
        return together if order is None else together.take(order, axis=0)

    dtype = code_dtype(len(outputs))
    fold_ids = joined([np.full(len(test), fold, dtype) for fold, test in enumerate(splits.tests)])
    predictions = joined([output.predictions for output in outputs])
    by_fold = [output.scores for output in outputs if output.scores is not None]
    scores = joined(by_fold) if len(by_fold) == len(outputs) else None
    are_probabilities = all(output.are_probabilities for output in outputs)
    truth, weights = target.truth[rows], None if weights is None else weights[rows]

    counts = None
    if isinstance(target, Multilabel):
        counts = target.count(truth, predictions, weights)
    elif isinstance(target, Classes):
        counts = target.count(fold_ids, truth, predictions, weights)
    periods = cv._periods if isinstance(cv, TimeFolds) else None
    record = Record(
        task=target.task,
        rows=rows,
        fold_ids=fold_ids,
        truth=truth,
        groups=None if groups is None else groups.codes[rows],
        weights=weights,
        classes=target.classes,
        scores=scores,
        are_probabilities=are_probabilities,
        positive=target.positive,
        is_scaled=is_scaled,
        follows_time=follows_time(cv),
        time_ids=None if periods is None else periods[rows],
    )
    return Evaluation(splits.folds, counts, predictions, record.as_dict())


def _progress_bar(n_folds: int, progress: bool | None) -> Any:
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(
        total=n_folds,
        unit="fold",
        leave=False,
        disable=not (is_watched if progress is None else progress),
        delay=0 if progress else _SECONDS_BEFORE_BAR,
    )


class _ParallelWithBar(Parallel):  # type: ignore[misc]
    """Every joblib backend reports progress here, while only some can return a generator."""

    def __init__(self, bar: Any, n_jobs: int | None) -> None:
        super().__init__(n_jobs)
        self._bar = bar

    def print_progress(self) -> None:
        self._bar.update(self.n_completed_tasks - self._bar.n)
