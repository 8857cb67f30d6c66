"""Gets weights, groups and the user's `params` to the parts of an estimator that need them.

scikit-learn has two ways. Without metadata routing, a name such as `step__sample_weight` says where
a value goes, which works through pipelines and searches. With it, each part asks for what it wants,
which works through any estimator. The user's setting holds unless only the other way can deliver.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from inspect import Parameter, signature
from typing import Any, NamedTuple

from sklearn import config_context, get_config
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from foldwise._evaluate.splits import asks_for_groups, follows_time, from_pairs, ignores_groups
from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.column import Labels

_ROUTING = "sklearn.set_config(enable_metadata_routing=True)"
_HAND_ON = {"BaseSearchCV", "RFE", "TransformedTargetRegressor", "RegressorChain"}


class Metadata(NamedTuple):
    """The keywords of `fit`, for all the rows, and whether to route them."""

    params: dict[str, Any]
    is_routed: bool


class Search(NamedTuple):
    """A part of the estimator that cross-validates, and the keyword that gives it the groups."""

    estimator: Any
    keyword: str | None  # None if only routing can reach it.


def metadata_for(
    estimator: Any,
    params: Mapping[str, Any] | None,
    weights: Array | None,
    groups: Labels | None,
    searches: list[Search],
) -> Metadata:
    """`estimator` must be a clone, since its final model may be made to ask for the weights."""
    if params is not None and not isinstance(params, Mapping):
        raise TypeError(f"params must be a dict of keywords for fit, got {params!r:.80}.")
    params = dict(params or {})
    model, weight_keyword = (None, None) if weights is None else _final_model(estimator)

    def can_deliver(is_routed: bool) -> bool:
        if is_routed:
            return _can_route(estimator, searches, model)
        return all(each.keyword for each in searches) and (weights is None or bool(weight_keyword))

    if model is not None and not can_deliver(is_routed=False):
        _request_weights(estimator, model)
    is_routed = get_config()["enable_metadata_routing"]
    if not params and not can_deliver(is_routed):  # `params` are written for the user's setting.
        is_routed = not is_routed
    if not can_deliver(is_routed):
        wanted = " and ".join(
            ["groups"] * bool(searches) + ["sample_weight"] * (weights is not None)
        )
        raise ValueError(
            f"{wanted} cannot reach every part of {type(estimator).__name__} that needs them. Call "
            f"{_ROUTING}, and let those parts ask, as with set_fit_request(sample_weight=True)."
        )

    added: dict[str, Any] = {}
    if groups is not None:
        keywords = [str(search.keyword) for search in searches]
        if is_routed:
            keywords = ["groups"] if _asks_for(estimator, "groups") else []
        added = dict.fromkeys(keywords, groups.values()) if keywords else {}
    if weights is not None:
        keyword = "sample_weight" if is_routed else str(weight_keyword)
        if keyword in params:
            raise ValueError(f"params has {keyword!r}, which sample_weight sets. Pass only one.")
        added[keyword] = weights
    return Metadata(added | params, is_routed)


def grouped_searches(estimator: Any, cv: Any, X: Any, y: Any, groups: Labels) -> list[Search]:
    """The inner searches that need the groups. One that would cut them is refused."""
    searches = []
    for search in _searches(estimator, ""):
        name, inner = type(search.estimator).__name__, search.estimator.cv
        if follows_time(inner) and follows_time(cv):
            continue
        if ignores_groups(inner):
            raise ValueError(
                f"The {name} in the estimator has cv={inner!r:.80}, which ignores groups, so it "
                "would tune the model on groups that it has trained on. Give it a splitter that "
                "keeps them whole, such as GroupKFold."
            )
        if not asks_for_groups(inner):
            try:  # A copy leaves the splitter's random state as it was.
                from_pairs(deepcopy(inner).split(X, y, groups.values()), groups.size, groups)
            except ValueError as error:
                error.add_note(f"This is the cv of the {name} in the estimator.")
                raise
        searches.append(search)
    return searches


def _searches(part: Any, prefix: str | None) -> Iterator[Search]:
    """Every search within `part`, which gets the keywords that start with `prefix`, if any."""
    if isinstance(part, Pipeline):
        for name, step in part.steps:
            yield from _searches(step, None if prefix is None else f"{prefix}{name}__")
    elif isinstance(part, list | tuple | dict):
        for item in part.values() if isinstance(part, dict) else part:
            yield from _searches(item, None)
    elif hasattr(part, "get_params") and not isinstance(part, type | FrozenEstimator):
        settings = part.get_params(deep=False)
        if "cv" in settings and _is_search(part):
            is_reached = prefix is not None and _takes_groups(part)
            yield Search(part, f"{prefix}groups" if is_reached else None)
        for name, setting in settings.items():
            # A search keeps `groups` for itself, but hands `step__groups` on to its pipeline.
            is_handed_on = name == "estimator" and isinstance(setting, Pipeline)
            yield from _searches(setting, prefix if is_handed_on and _takes_groups(part) else None)


def _takes_groups(part: Any) -> bool:
    """Whether `fit` takes `groups` without routing, by name or among its other keywords."""
    return bool(_class_names(part) & {"BaseSearchCV", "RFECV"} or has_fit_parameter(part, "groups"))


def _is_search(part: Any) -> bool:
    """Whether `part` tunes a model by its `cv`. A stack or a target encoder only fits by it."""
    if isinstance(part.cv, str):  # "prefit"
        return False
    is_named_so = any(name.endswith("CV") for name in _class_names(part))
    is_selector = isinstance(part, SequentialFeatureSelector)
    return is_named_so or is_selector or _takes_groups(part)


def _final_model(estimator: Any) -> tuple[Any, str | None]:
    """The part that is to get the weights, and the keyword that does so without routing."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        model, keyword = _final_model(last)
        return model, keyword and f"{name}__{keyword}"
    inner = getattr(estimator, "estimator", getattr(estimator, "regressor", None))
    is_wrapper = hasattr(inner, "fit") and not isinstance(inner, FrozenEstimator)
    if is_wrapper and isinstance(estimator, CalibratedClassifierCV):
        model, keyword = _final_model(inner)  # It only warns if its model cannot take them.
        return model, keyword if keyword == "sample_weight" else None
    if has_fit_parameter(estimator, "sample_weight") or isinstance(estimator, FrozenEstimator):
        return estimator, "sample_weight"
    kinds = [each.kind for each in signature(estimator.fit).parameters.values()]
    if Parameter.VAR_KEYWORD in kinds and is_wrapper:
        model, keyword = _final_model(inner)
        # Most of scikit-learn's wrappers hand keywords on only under routing.
        is_theirs = estimator.fit.__module__.startswith("sklearn.")
        return model, None if is_theirs and not _class_names(estimator) & _HAND_ON else keyword
    if Parameter.VAR_KEYWORD in kinds and hasattr(estimator, "estimators"):
        return estimator, "sample_weight"  # Votes and stacks check their own members.
    raise TypeError(
        f"{type(estimator).__name__}.fit takes no sample_weight, so the model would be scored with "
        "weights that it was not trained with. Leave them out, or choose another estimator."
    )


def _class_names(part: Any) -> set[str]:
    return {kind.__name__ for kind in type(part).__mro__}


def _request_weights(estimator: Any, model: Any) -> None:
    """Make `model` ask for weights, and other parts decline them unless they have been told."""
    parts = [estimator, *estimator.get_params().values()]
    fitted = [part.estimator for part in parts if isinstance(part, FrozenEstimator)]
    # Since scikit-learn 1.10, parts ask by themselves. That counts only if the user chose routing.
    config = get_config()
    unasked = {key: False for key in config if key == "enable_metadata_auto_requests"}
    options = {} if config["enable_metadata_routing"] else unasked
    with config_context(enable_metadata_routing=True, **options):
        for part in parts:
            routing = _routing_of(part) if hasattr(part, "set_fit_request") else None
            is_users_own = isinstance(part, FrozenEstimator) or any(part is own for own in fitted)
            if is_users_own or routing is None or not has_fit_parameter(part, "sample_weight"):
                continue
            wraps_others = any(hasattr(inner, "fit") for inner in part.get_params().values())
            hands_on = wraps_others and isinstance(routing, MetadataRouter)
            if part is model:
                part.set_fit_request(sample_weight=True)
            elif not hands_on and not _has_requested(part, "sample_weight"):
                part.set_fit_request(sample_weight=False)


def _can_route(estimator: Any, searches: list[Search], weighted_model: Any) -> bool:
    if searches and not _asks_for(estimator, "groups"):
        return False
    if not all(asks_for_groups(search.estimator.cv) for search in searches):
        return False
    return weighted_model is None or (
        _asks_for(estimator, "sample_weight")
        and (weighted_model is estimator or _has_requested(weighted_model, "sample_weight"))
    )


def _asks_for(estimator: Any, name: str) -> bool:
    """Whether a value of this name would be used, if `fit` were given it under routing."""
    is_router = isinstance(_routing_of(estimator), MetadataRouter | None)
    return _has_requested(estimator, name) if is_router else has_fit_parameter(estimator, name)


def _has_requested(part: Any, name: str) -> bool:
    return (routing := _routing_of(part)) is not None and bool(routing.consumes("fit", [name]))


def _routing_of(part: Any) -> Any:
    try:
        with config_context(enable_metadata_routing=True):  # Without it, RidgeCV recurses.
            return get_routing_for_object(part)
    except NotImplementedError:  # Some estimators, such as AdaBoost, refuse all routing.
        return None
