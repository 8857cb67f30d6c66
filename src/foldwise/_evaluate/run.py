"""Fits and tests a classifier on each fold."""

import sys
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from foldwise._confusion.build import confusion_by
from foldwise._evaluate.result import Evaluation
from foldwise._evaluate.splits import plan_folds
from foldwise._folds import Folds
from foldwise._folds.take import take_parts
from foldwise._inputs.arrays import Array, check_same_length, is_instance, is_sparse
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.numeric.tables import as_table
from foldwise._inputs.seeds import Seed
from foldwise._scaling import ColumnRange, range_of_rows, scale_rows, training_ranges

_SECONDS_BEFORE_BAR = 2


def evaluate(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    groups: Any = None,
    scale: bool = True,
    random_state: Seed = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Evaluation:
    """Cross-validate a classifier, and count its out-of-fold predictions.

    Parameters
    ----------
    estimator
        A scikit-learn classifier. Each fold fits a fresh clone of it.
    X, y
        The features, and one label for each row. A data frame keeps its column names.
    cv
        A number of shuffled, stratified folds; a `Folds`; or a splitter that tests each row once.
    groups
        Each row's group, which a number of folds keeps whole. A splitter is given it.
    scale
        Whether to min-max scale each fold by the range of its training rows. Without it, `X` can
        be anything that the estimator takes.
    random_state
        What shuffles the rows when `cv` is a number. It does not seed the estimator.
    n_jobs
        How many folds run at once, on joblib's current backend.
    progress
        Whether to show a bar. By default, it appears on long runs in a terminal or notebook.
    """
    if isinstance(estimator, type) or not hasattr(estimator, "fit") or not is_classifier(estimator):
        raise TypeError(f"estimator must be an instance of a classifier, got {estimator!r:.80}.")
    check_same_length(X=X, y=y, groups=groups)
    if get_tags(estimator).input_tags.pairwise:
        X = _as_square(X, scale)
    classes, codes, _ = encode(y, "y")
    labels = classes[codes]
    folds, own_training_rows = plan_folds(cv, X, labels, groups, random_state)
    X, spans = _ranges(X, folds, own_training_rows) if scale else (X, [])

    tasks = (
        delayed(_predict_fold)(
            clone(estimator),
            X,
            labels,
            folds,
            fold,
            own_training_rows.get(fold),
            spans[fold] if scale else None,
        )
        for fold in range(len(folds))
    )
    with _progress_bar(len(folds), progress) as bar:
        in_fold_order = np.concatenate(_ParallelWithBar(bar, n_jobs)(tasks))
    predictions = np.empty_like(in_fold_order)
    predictions[folds.ids.argsort(kind="stable")] = in_fold_order
    return Evaluation(folds, confusion_by(folds.ids, labels, predictions), predictions)


def _as_square(X: Any, scale: bool) -> Any:
    if scale:
        raise ValueError("The estimator takes X as distances or a kernel. Pass scale=False.")
    matrix = X.tocsr() if is_sparse(X) else np.asarray(X)
    if matrix.shape[1:] != matrix.shape[:1]:
        raise ValueError(f"X should be a square kernel matrix, but has shape {matrix.shape}.")
    return matrix


def _ranges(
    X: Any, folds: Folds, own_training_rows: dict[int, Array]
) -> tuple[Any, list[ColumnRange]]:
    try:
        if is_instance(X, "pandas", "DataFrame"):
            for name in X.select_dtypes("category").columns[:1]:
                raise ValueError(f"Column {name!r} of X cannot be scaled: it holds categories.")
        table = as_table(X, "X")
        spans = training_ranges(table, folds.ids, len(folds))
    except (TypeError, ValueError) as error:
        error.add_note("To give X to the estimator as it is, pass scale=False.")
        raise
    for fold, rows in own_training_rows.items():
        spans[fold] = range_of_rows(table, rows)
    return table.parts[0] if isinstance(X, list | tuple) else X, spans


def _predict_fold(
    model: Any,
    X: Any,
    labels: Array,
    folds: Folds,
    fold: int,
    own_training_rows: Array | None,
    span: ColumnRange | None,
) -> Array:
    train, test = folds[fold]
    train = train if own_training_rows is None else own_training_rows

    def features(rows: Array) -> Any:
        if span is not None:
            return _named_like(X, scale_rows(X, rows, span), rows)
        if get_tags(model).input_tags.pairwise:
            return X[np.ix_(rows, train)]
        if rows is own_training_rows and isinstance(X, np.ndarray):
            return X[rows]  # These may repeat, which the threaded gather does not allow.
        return take_parts((X,), [rows.astype(np.uint32)])[0]

    step = "fit"
    try:
        model.fit(features(train), labels[train])
        step = "predict"
        return np.asarray(model.predict(features(test))).reshape(len(test))
    except MemoryError:
        raise
    except Exception as error:
        raise RuntimeError(
            f"{type(model).__name__} failed to {step} in fold {fold} (of 0 to {len(folds) - 1}). "
            f"{type(error).__name__}: {error}"
        ) from error


def _named_like(X: Any, values: Array, rows: Array) -> Any:
    if is_instance(X, "pandas", "DataFrame"):  # Its names need not be strings, and it has an index.
        return sys.modules["pandas"].DataFrame(values, X.index[rows], X.columns, copy=False)
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return nw.from_numpy(values, frame.columns, backend=frame.implementation).to_native()
    return values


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
