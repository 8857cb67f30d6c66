"""What every splitter shares: docstring text, its name in pickles, and when it hands over."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, SupportsIndex, TypeVar, cast

from foldwise._compat.delegate import ARRAY_API, hand_over, wants_array_api
from foldwise._compat.private import overrides_split_hooks
from foldwise._compat.versions import differing_names
from foldwise._folds.indices import Split
from foldwise._folds.texts import TEXTS
from foldwise._public import PublicName, shared_text

Method = TypeVar("Method", bound=Callable[..., Iterator[Split]])

_FACE = "foldwise.model_selection"
_SEED = """
    random_state : int, RandomState or Generator, optional
        The source of randomness. An integer repeats the splits on every call."""
_X = """
    X : array-like
        The data, of which only the number of rows matters."""
_UNUSED_Y = """
    y : array-like, optional
        Only its length is checked."""
_CLASSES = """
    y : array-like
        Each row's class."""
_UNUSED_GROUPS = """
    groups : array-like, optional
        Ignored, with a warning."""
_GROUPS = """
    groups : array-like
        Each row's group. It is required."""

documented = shared_text(
    **TEXTS,
    k_fold="""
    n_splits : int, default=5
        The number of folds, at least 2.
    shuffle : bool, default=False
        Whether to assign at random. Without it, `random_state` must be left out."""
    + _SEED,
    repeats="""
    n_splits : int, default=5
        The number of folds in a round, at least 2.
    n_repeats : int, default=10
        The number of rounds."""
    + _SEED,
    holdout="""
    n_splits : int, default=10
        The number of pairs.
    test_size, train_size : float or int, optional
        A fraction of the rows, or a count. One that is left out takes the remaining rows. If both
        are, a tenth is tested."""
    + _SEED,
    seed=_SEED,
    plain_data=_X + _UNUSED_Y + _UNUSED_GROUPS,
    stratified_data=_X + _CLASSES + _UNUSED_GROUPS,
    grouped_data=_X + _UNUSED_Y + _GROUPS,
    stratified_grouped_data=_X + _CLASSES + _GROUPS,
)


class PublicSplitter:
    """The first base of each splitter, ahead of scikit-learn's class of the same name."""

    @documented
    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits.

        Parameters
        ----------
        $unused_data

        Returns
        -------
        int
            How many pairs `split` gives.

        Examples
        --------
        >>> from foldwise.model_selection import KFold
        >>> KFold(3).get_n_splits()
        3
        """
        return super().get_n_splits(X, y, groups)  # type: ignore[misc, no-any-return]

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if not type(self).__module__.startswith(f"{_FACE}."):  # It is the user's subclass.
            return super().__reduce_ex__(protocol)
        return PublicName(f"{_FACE}:{type(self).__name__}"), (), vars(self)


def unless_customised(base: Any) -> Callable[[Method], Method]:
    """Use `base.split` for subclasses that override what it calls, and for array API input."""
    has_our_folds = base.__name__ not in differing_names()

    def decorate(ours: Method) -> Method:
        @wraps(ours)
        def split(self: Any, *args: Any, **kwargs: Any) -> Any:
            if overrides_split_hooks(self.__class__, base):
                reason = "a subclass overrides a step"
            elif has_our_folds and wants_array_api(*args, *kwargs.values()):
                reason = ARRAY_API
            else:
                return ours(self, *args, **kwargs)
            return hand_over(base, "split", reason, self, *args, **kwargs)

        return cast(Method, split)

    return decorate
