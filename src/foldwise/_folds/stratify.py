"""Reads `stratify` as what `balance` says that it holds."""

from typing import Any, Literal, TypeAlias, get_args

from foldwise._folds.balancing import LabelSets, read_label_sets
from foldwise._folds.quantiles import Ranking, read_ranking
from foldwise._inputs.arrays import is_sparse
from foldwise._inputs.labels.column import Labels, UnsupportedTarget
from foldwise._inputs.labels.strata import read_strata

Balance: TypeAlias = Literal["classes", "labels", "quantiles"]
Strata: TypeAlias = Labels | LabelSets | Ranking | None


def read_stratify(stratify: Any, balance: Balance) -> Strata:
    if not isinstance(balance, str) or balance not in get_args(Balance):
        raise ValueError(f"balance must be one of {get_args(Balance)}, got {balance!r:.80}.")
    if stratify is None:
        if balance != "classes":
            raise ValueError(f"balance={balance!r} needs stratify, which holds what to balance.")
        return None
    if balance == "labels":
        return read_label_sets(stratify)
    if balance == "quantiles":
        return read_ranking(stratify)
    if is_sparse(stratify):
        raise TypeError('stratify is sparse. For a multilabel target, pass balance="labels".')
    try:
        return read_strata(stratify, "stratify", strict=True)
    except UnsupportedTarget as error:
        remedy = 'To give each fold or part the same spread of a number, pass balance="quantiles".'
        raise UnsupportedTarget(error.kind, f"{error.detail} {remedy}") from None
