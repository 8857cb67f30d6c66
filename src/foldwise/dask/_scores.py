"""Score counts for each chunk, added up."""

from __future__ import annotations

from functools import partial
from typing import Any

from dask.delayed import Delayed

from foldwise._confusion.given import ignored_labels
from foldwise._public import shared_text
from foldwise._scores import build as in_memory
from foldwise._tuning.evaluate import DASK_SCORES_FAN_IN
from foldwise.dask._chunks import Collection, Place, map_chunks, merge_chunks
from foldwise.dask._pairing import GROUPS, PAIRING, check_not_lazy, paired

_documented = shared_text(
    pairing=PAIRING,
    groups=GROUPS,
    parameters="""
    y_true, y_score : Dask array, series or data frame
        Labels, and a finite score for each, in any equal shape. A chunk may hold one class.
    pos_label : label, optional
        The positive class. It is 1 by default if the labels are 0 and 1, or -1 and 1.
    sample_weight : Dask array or series, optional
        What each row counts for, in place of one.
    ignore : label or iterable of labels, optional
        Rows with such a true label are left out.
    max_size : int or None, default=2**18
        Keep at most this many scores, for each key of a stack, by merging neighbours. The result
        is the same for any chunks. An answer that the merging could have moved by more than 0.001
        is refused. With None it is exact, and one worker must hold every distinct score.
    """,
)


@_documented
def score_counts(
    y_true: Collection,
    y_score: Collection,
    *,
    pos_label: Any = None,
    sample_weight: Collection | None = None,
    ignore: Any = None,
    max_size: int | None = 2**18,
) -> Delayed:
    """`foldwise.score_counts` of Dask collections, in memory that does not grow with the rows.

    $pairing

    Parameters
    ----------
    $parameters

    Returns
    -------
    Delayed
        It computes to a `ScoreCounts`.

    Examples
    --------
    >>> import dask.array as da
    >>> import foldwise.dask as fwd
    >>> truth, scores = da.from_array([0, 0, 1, 1], 2), da.from_array([0.1, 0.6, 0.4, 0.9], 2)
    >>> fwd.score_counts(truth, scores).compute().roc_auc()
    0.75
    """
    return _counted(None, y_true, y_score, pos_label, sample_weight, ignore, max_size)


@_documented
def score_counts_by(
    groups: Collection,
    y_true: Collection,
    y_score: Collection,
    *,
    pos_label: Any = None,
    sample_weight: Collection | None = None,
    ignore: Any = None,
    max_size: int | None = 2**18,
) -> Delayed:
    """`foldwise.score_counts_by` of Dask collections: counts for each slice, without a shuffle.

    $pairing

    Parameters
    ----------
    $groups
    $parameters

    Returns
    -------
    Delayed
        It computes to a `ScoreStack`.

    Examples
    --------
    >>> import dask.array as da
    >>> import foldwise.dask as fwd
    >>> site = da.from_array(["north", "south", "south", "north"], 2)
    >>> truth, scores = da.from_array([0, 0, 1, 1], 2), da.from_array([0.1, 0.6, 0.4, 0.9], 2)
    >>> fwd.score_counts_by(site, truth, scores).compute().roc_auc()
    array([1., 0.])
    """
    if groups is None:
        raise ValueError("groups is None. For the counts of all the rows, use score_counts.")
    return _counted(groups, y_true, y_score, pos_label, sample_weight, ignore, max_size)


def _counted(
    groups: Collection | None,
    y_true: Collection,
    y_score: Collection,
    pos_label: Any,
    sample_weight: Collection | None,
    ignore: Any,
    max_size: int | None,
) -> Delayed:
    check_not_lazy(pos_label=pos_label, ignore=ignore)
    ignore = None if ignore is None else ignored_labels(ignore)
    options = {"pos_label": pos_label, "ignore": ignore, "max_size": max_size}
    in_memory.score_counts([], [], **options)  # This refuses bad ones now.
    inputs = paired({"y_true": y_true, "y_score": y_score}, sample_weight, groups)
    counts = map_chunks("score-counts", partial(_count_chunk, options), inputs)
    return merge_chunks(counts, _add, DASK_SCORES_FAN_IN)


def _count_chunk(options: dict[str, Any], place: Place, shared: None, **chunks: Any) -> Any:
    count: Any = in_memory.score_counts_by if "groups" in chunks else in_memory.score_counts
    return count(**chunks, **options)


def _add(parts: list[Any]) -> Any:
    total: Any = sum(parts)
    _ = total._tiers  # A sum holds all its parts until it is first read.
    return total
