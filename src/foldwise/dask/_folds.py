"""Fold ids by key, or by row order in two passes: one tallies the chunks, and one deals them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from math import isnan
from typing import Any

import dask.array as da
import numpy as np

from foldwise._folds import by_key
from foldwise._folds.chunked import Dealer, Layout, Tally, draw_seed
from foldwise._folds.indices import new_ids
from foldwise._folds.rows import check_enough
from foldwise._folds.shuffling import as_count
from foldwise._inputs.arrays import Array
from foldwise._inputs.seeds import Seed
from foldwise._threads import threads
from foldwise.dask import _private
from foldwise.dask._chunks import (
    REFUSALS,
    Collection,
    Input,
    Place,
    describe_reordering,
    in_task,
    is_frame,
    locate,
    map_chunks,
    merge_chunks,
    shape_of,
)

_Choose = Callable[[Any], Array]

_MAX_FOLDS = 2**31 - 1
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

    The ids follow the order of the rows, so a `y` is refused if, since it was last persisted, it
    has passed through a merge, sort, shuffle or other step that reorders rows, or through a
    function of yours on a data frame. `fold_ids_by_key` needs no order.

    Parameters
    ----------
    y : Dask array, series or data frame
        Only its length matters, unless `stratify` is set.
    n_folds : int, default=5
        At least 2, and at most the number of rows.
    stratify : bool, default=False
        Whether `y` holds classes, of which every fold is to get an even share.
    random_state : int, RandomState or Generator, optional
        By default, the one that `np.random.seed` seeds. It is drawn from once, during this call.

    Returns
    -------
    Dask array or series
        An array with the row chunks of `y`, or a series named "fold" with its index and
        partitions. The ids are uint8 up to 256 folds, and int32 beyond.

    Examples
    --------
    >>> import dask.array as da
    >>> import foldwise.dask as fwd
    >>> y = da.from_array([0, 0, 0, 0, 1, 1], chunks=4)
    >>> fwd.fold_ids(y, 2, stratify=True, random_state=0).compute()
    array([0, 1, 1, 0, 0, 1], dtype=uint8)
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
    dealer = Dealer(n_folds, bool(stratify), draw_seed(random_state))
    return _series_of_ids(dealer, y) if is_frame(y) else _array_of_ids(dealer, y)


def fold_ids_by_key(keys: Collection, n_folds: int = 5, *, random_state: int = 0) -> Collection:
    """Each row's fold, from the value of its key and the seed alone.

    The ids are those of `foldwise.fold_ids_by_key`. They take one pass, and hold through merges,
    sorts and shuffles. Equal keys share a fold, and the folds are even only on average.

    Parameters
    ----------
    keys : Dask array, series or data frame
        One key for each row. Several columns are one tuple. A missing value is refused.
    n_folds : int, default=5
        At least 2.
    random_state : int, default=0
        The seed, from 0 to 2**32 - 1.

    Returns
    -------
    Dask array or series
        An array with the row chunks of `keys`, or a series named "fold" with its index and
        partitions. The ids are uint8 up to 256 folds, and int32 beyond.

    Examples
    --------
    >>> import dask.array as da
    >>> import foldwise.dask as fwd
    >>> fwd.fold_ids_by_key(da.from_array(["ann", "bob", "cy", "ann"], chunks=2)).compute()
    array([1, 0, 3, 1], dtype=uint8)
    """
    shape = shape_of(keys, "keys")
    if len(shape) > 2 or 0 in shape[1:]:
        raise ValueError(f"keys must be a column or several, got shape {shape}.")
    choose = partial(by_key.fold_ids_by_key, n_folds=n_folds, random_state=random_state)
    dtype = choose([]).dtype  # This also refuses bad arguments now.
    if not is_frame(keys):
        work = partial(_choose_for_block, choose)
        return map_chunks("fold-ids-by-key", work, [Input("keys", keys, (0,))], dtype=dtype)
    if shape[1:] > (1,) and (names := _private.former_indexes(keys)):
        raise ValueError(
            f"keys has several columns, and reset_index made {names[0]!r} of an index. Dask may "
            "filter such a column apart from the others, and test rows would leak into training. "
            "Call persist() on the frame after reset_index, and go on from the result."
        )
    work = partial(_choose_for_partition, choose)
    first, *others = _private.shielded_columns(keys)
    return first.map_partitions(work, *others, meta=("fold", dtype), token="fold-ids-by-key")


def _choose_for_block(choose: _Choose, place: Place, shared: None, keys: Array) -> Array:
    return choose(keys)


def _choose_for_partition(choose: _Choose, *columns: Any, partition_info: Any = None) -> Any:
    import pandas as pd

    keys = pd.DataFrame({place: column.array for place, column in enumerate(columns)}, copy=False)
    with in_task(Place((partition_info["number"],), (np.nan,))):
        return pd.Series(choose(keys), columns[0].index, name="fold", copy=False)


def _check_row_order(y: Collection) -> None:
    if steps := _private.reordering_steps(y):
        cause = describe_reordering("y", steps)
    elif function := _private.user_function_on_frame(y):
        cause = (
            f"y has passed through the function {function}, which may give a data frame other "
            "rows, or another order, on each compute."
        )
    else:
        return
    raise ValueError(
        f"{cause} Test rows would then leak into training. Use fold_ids_by_key with a column that "
        "identifies the rows, or call persist() on the frame after that step and go on from the "
        "result."
    )


def _array_of_ids(dealer: Dealer, y: da.Array) -> da.Array:
    if not dealer.stratify:  # Read no more of y than it takes to learn its lengths.
        if isnan(y.shape[0]):
            y = y.blocks[(slice(None), *[0] * (y.ndim - 1))]
        else:
            y = da.empty(y.shape[:1], dtype=bool, chunks=y.chunks[:1])
    inputs = [Input("y", y, (0,))]
    tallies = map_chunks("tally", partial(_tally_block, dealer), inputs)
    layout = merge_chunks(tallies, partial(_lay_out, dealer), fan_in=None)
    dtype = new_ids(0, dealer.n_folds).dtype
    return map_chunks("fold-ids", partial(_deal_block, dealer), inputs, layout, dtype)


def _series_of_ids(dealer: Dealer, y: Collection) -> Collection:
    # Dask decides on a frame's partitions only when it computes. So both passes and the partitions'
    # numbers derive from y within one expression, which also keeps the ids aligned with y's frame.
    y = _private.shielded_columns(y)[0]
    layout = y.reduction(
        partial(_tally, dealer), partial(_lay_out, dealer), meta=0, split_every=False
    )
    ordinals = y.map_partitions(_one, meta=(None, "int64"), clear_divisions=True).cumsum()
    work = partial(_deal_partition, dealer, y.npartitions)
    meta = "fold", new_ids(0, dealer.n_folds).dtype
    return y.map_partitions(work, ordinals, layout, meta=meta, token="fold-ids")


def _tally(dealer: Dealer, y: Any) -> Tally | Exception:
    try:
        with threads(1):
            return dealer.tally(y)
    except REFUSALS as error:
        return error  # Only the layout knows at which row this chunk starts.


def _tally_block(dealer: Dealer, place: object, shared: None, y: Array) -> Tally | Exception:
    return _tally(dealer, y)


def _lay_out(dealer: Dealer, findings: Iterable[Tally | Exception]) -> Layout:
    tallies: list[Tally] = []
    for finding in findings:
        if isinstance(finding, Exception):
            start = sum(int(tally.counts.sum()) for tally in tallies)
            locate(finding, Place((len(tallies),), (start,)))
            raise finding
        tallies.append(finding)
    return dealer.lay_out(tallies)


def _deal_block(dealer: Dealer, place: Place, layout: Layout, y: Array) -> Array:
    if (ids := dealer.deal(y, place.numbers[0], layout)) is None:
        raise ValueError("y changed between two reads. If it is random, call persist() on it.")
    return ids


def _one(partition: Any) -> Any:
    import pandas as pd

    return pd.Series([1])


def _deal_partition(
    dealer: Dealer,
    n_partitions: int,
    y: Any,
    ordinal: Any,
    layout: Layout,
    partition_info: Any = None,
) -> Any:
    import pandas as pd

    chunk = ordinal.item() - 1
    were_merged = len(layout.edges) - 1 != n_partitions
    were_picked = partition_info["number"] != chunk
    with threads(1):
        ids = dealer.deal(y, chunk, layout)
    if ids is None or (were_merged and were_picked):
        raise ValueError(f"A partition of y is not the one that was tallied. {_MERGED_FILES}")
    return pd.Series(ids, y.index, name="fold", copy=False)
