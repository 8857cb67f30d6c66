"""Every private name of another library that foldwise relies on, so that a move breaks one file."""

import runpy
from functools import lru_cache
from typing import Any

from joblib.parallel import BatchedCalls as JoblibBatch
from sklearn import get_config
from sklearn.utils._param_validation import InvalidParameterError
from sklearn.utils._set_output import _wrap_data_with_container
from sklearn.utils.validation import _deprecate_positional_args as deprecate_positional_args

__all__ = [
    "InvalidParameterError",
    "JoblibBatch",
    "check_added_parameters",
    "default_test_size",
    "deprecate_positional_args",
    "enable_set_output",
    "forget_fit",
    "has_callbacks",
    "overrides_split_hooks",
    "run_module_as_main",
    "swap_metric",
    "wrap_output",
]


def run_module_as_main(name: str) -> None:
    """Do what `python -m name` does, in the namespace of `__main__`."""
    runpy._run_module_as_main(name)  # type: ignore[attr-defined]


def forget_fit(scaler: Any) -> None:
    """Drop a scaler's fitted attributes, in the way that a subclass may extend."""
    scaler._reset()


def has_callbacks(estimator: Any) -> bool:
    """Whether `set_callbacks` gave it any, which only scikit-learn's own `fit` would call."""
    return "_skl_callbacks" in vars(estimator)


def check_added_parameters(estimator: Any, base: Any) -> None:
    """Apply the constraints of a subclass that has put its own in place of those of `base`."""
    is_own = estimator._parameter_constraints is not base._parameter_constraints
    if is_own and not get_config()["skip_parameter_validation"]:
        estimator._validate_params()


def enable_set_output(transformer_class: Any) -> None:
    """Offer `set_output` on a class that declined the wrapper, and calls `wrap_output` itself."""
    transformer_class._sklearn_auto_wrap_output_keys = {"transform"}


def wrap_output(transformer: Any, result: Any, X: Any) -> Any:
    """The `result` of transforming `X`, in the container that `set_output` asks for."""
    if (
        hasattr(transformer, "_sklearn_output_config")
        or get_config()["transform_output"] != "default"
    ):
        return _wrap_data_with_container("transform", result, X, transformer)
    return result


# What a splitter's `split` calls, and a subclass may therefore have overridden.
SPLIT_HOOKS = (
    "_iter_test_masks",
    "_iter_test_indices",
    "_make_test_folds",
    "_find_best_fold",
    "_iter_indices",
)


@lru_cache(maxsize=64)
def overrides_split_hooks(splitter: type, base: type) -> bool:
    """Whether `base.split` would run a subclass's code: a hook, or a later base's `split`."""
    behind = splitter.__mro__[splitter.__mro__.index(base) :]
    if any("split" in vars(mixin) for mixin in behind if mixin not in base.__mro__):
        return True
    return any(
        getattr(splitter, hook) is not getattr(base, hook)
        for hook in SPLIT_HOOKS
        if hasattr(base, hook)
    )


def default_test_size(splitter: Any) -> float:
    return float(splitter._default_test_size)


def swap_metric(scorer: Any, metrics: dict[str, Any]) -> Any:
    """Make `scorer` call the function in `metrics` that is named like its own, if there is one."""
    scorer._score_func = metrics.get(scorer._score_func.__name__, scorer._score_func)
    return scorer
