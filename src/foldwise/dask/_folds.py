"""Fold ids in two passes: one tallies the chunks, and one deals them by a plan of the tallies."""

from collections.abc import Iterable
from functools import partial
from math import isnan
from typing import Any

import dask.array as da
import numpy as np
from dask.utils import key_split

from foldwise._folds.indices import new_ids
from foldwise._folds.keyed import Dealer, Plan, Tally, draw_key
from foldwise._folds.rows import check_enough
from foldwise._folds.shuffling import as_count
from foldwise._inputs.arrays import Array, is_instance
from foldwise._inputs.seeds import Seed
from foldwise._threads import threads
from foldwise.dask._chunks import (
    REFUSALS,
    Collection,
    Input,
    Place,
    is_frame,
    locate,
    map_chunks,
    merge_chunks,
    shape_of,
)

_MAX_FOLDS = 2**31 - 1
_DISK_SHUFFLE = "zpartd"  # The task that opens its store.
_MERGED_FILES = (
    "Dask merges Parquet files into larger partitions, so some cannot be picked by number. Call "
    "persist() or optimize() on the frame that holds the ids, before picking them."
)


def fold_ids(
    y: Collection, n_folds: int = 5, *, stratify: bool = False, random_state: Seed = None
) -> Collection:
    """A random fold for each row of `y`, without moving any row.

    Fold sizes differ by at most one, overall and, if stratified, in each class. A seed gives the
    same ids for any chunks, workers and container. They are not scikit-learn's folds, nor those
    of `foldwise.assign_folds`.

    Parameters
    ----------
    y
        A Dask array, series or data frame. Only its length matters, unless `stratify` is set.
    n_folds : int
        At least 2, and at most the number of rows.
    stratify : bool
        Whether `y` holds classes, of which every fold is to get an even share.
    random_state : int, RandomState or Generator, optional
        By default, the one that `np.random.seed` seeds. It is drawn from once, during this call.

    Returns
    -------
    An array with the row chunks of `y`, or a series named "fold" with its index and partitions.
    """
    shape, n_folds = shape_of(y, "y"), as_count(n_folds, "n_folds", 2)
    if n_folds > _MAX_FOLDS:
        raise ValueError(f"n_folds must be at most {_MAX_FOLDS}, got {n_folds}.")
    if not isinstance(stratify, bool | np.bool):
        raise TypeError(
            f"stratify must be True or False, got a {type(stratify).__name__}. Pass classes as y."
        )
    if stratify and shape[1:] not in ((), (1,)):
        raise ValueError(f"To stratify, y must be one column of classes, but has shape {shape}.")
    check_enough(shape[0], "samples", n_folds, "n_folds")
    _check_row_order(y)
    dealer = Dealer(n_folds, bool(stratify), draw_key(random_state))
    return _series_of_ids(dealer, y) if is_frame(y) else _array_of_ids(dealer, y)


def _check_row_order(y: Collection) -> None:
    if any(key_split(key) == _DISK_SHUFFLE for key in y.__dask_graph__()):
        raise ValueError(
            "y comes from a shuffle on disk, as in a merge, sort or set_index, which orders the "
            "rows anew on every compute. Test rows would leak into training. Call persist() first."
        )


def _array_of_ids(dealer: Dealer, y: da.Array) -> da.Array:
    if not dealer.stratify:  # Read no more of y than it takes to learn its lengths.
        if isnan(y.shape[0]):
            y = y.blocks[(slice(None), *[0] * (y.ndim - 1))]
        else:
            y = da.empty(y.shape[:1], dtype=bool, chunks=y.chunks[:1])
    inputs = [Input("y", y, (0,))]
    tallies = map_chunks("tally", partial(_tally_block, dealer), inputs)
    plan = merge_chunks(tallies, partial(_plan, dealer), at_once=True)
    dtype = new_ids(0, dealer.n_folds).dtype
    return map_chunks("fold-ids", partial(_deal_block, dealer), inputs, plan, dtype)


def _series_of_ids(dealer: Dealer, y: Collection) -> Collection:
    # Dask settles a frame's partitions only when it computes. So both passes and the partitions'
    # numbers derive from y within one expression, which also keeps the ids aligned with y's frame.
    if is_instance(y, "dask.dataframe", "Index"):
        y = y.to_series()
    plan = y.reduction(partial(_tally, dealer), partial(_plan, dealer), meta=0, split_every=False)
    ordinals = y.map_partitions(_one, meta=(None, "int64"), clear_divisions=True).cumsum()
    work = partial(_deal_partition, dealer, y.npartitions)
    meta = "fold", new_ids(0, dealer.n_folds).dtype
    return y.map_partitions(work, ordinals, plan, meta=meta, token="fold-ids")


def _tally(dealer: Dealer, y: Any) -> Tally | Exception:
    try:
        with threads(1):
            return dealer.tally(y)
    except REFUSALS as error:
        return error  # Only the plan knows at which row this chunk starts.


def _tally_block(dealer: Dealer, place: object, shared: None, y: Array) -> Tally | Exception:
    return _tally(dealer, y)


def _plan(dealer: Dealer, findings: Iterable[Tally | Exception]) -> Plan:
    tallies: list[Tally] = []
    for finding in findings:
        if isinstance(finding, Exception):
            start = sum(int(tally.counts.sum()) for tally in tallies)
            locate(finding, Place((len(tallies),), (start,)))
            raise finding
        tallies.append(finding)
    return dealer.plan(tallies)


def _deal_block(dealer: Dealer, place: Place, plan: Plan, y: Array) -> Array:
    if (ids := dealer.deal(y, place.numbers[0], plan)) is None:
        raise ValueError("y changed between two reads. If it is random, call persist() on it.")
    return ids


def _one(partition: Any) -> Any:
    import pandas as pd

    return pd.Series([1])


def _deal_partition(
    dealer: Dealer, n_partitions: int, y: Any, ordinal: Any, plan: Plan, partition_info: Any = None
) -> Any:
    import pandas as pd

    chunk = ordinal.item() - 1
    were_merged = len(plan.edges) - 1 != n_partitions
    were_picked = partition_info["number"] != chunk
    with threads(1):
        ids = dealer.deal(y, chunk, plan)
    if ids is None or (were_merged and were_picked):
        raise ValueError(f"A partition of y is not the one that was tallied. {_MERGED_FILES}")
    return pd.Series(ids, y.index, name="fold", copy=False)
