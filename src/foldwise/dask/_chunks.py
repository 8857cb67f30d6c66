"""Runs a function on the matching chunks of Dask collections, and merges what it returns."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import accumulate, count, pairwise
from math import isnan
from typing import Any, NamedTuple, TypeAlias

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.layers import ArrayBlockIdDep, ArraySliceDep

from foldwise._inputs.arrays import is_instance
from foldwise._threads import threads
from foldwise._tuning.evaluate import DASK_FAN_IN
from foldwise.dask import _private

Collection: TypeAlias = Any  # A Dask array, series or data frame.
Cuts: TypeAlias = tuple[Any, ...]  # The chunks' lengths along one axis, NaN where unknown.
Merge: TypeAlias = Callable[[list[Any]], Any]

REFUSALS = (ValueError, TypeError, OverflowError)

_HOW_TO_ALIGN = (
    "Chunks of unknown length are paired as they stand. Find their lengths first, with "
    "compute_chunk_sizes() for an array or to_dask_array(lengths=True) for a series or data frame."
)


class Input(NamedTuple):
    """A collection, and the axes along which it is paired. A task sees the others whole."""

    name: str
    data: Collection
    axes: tuple[int, ...]


class Place(NamedTuple):
    """Where a chunk lies along each paired axis. A start is NaN if it is unknown."""

    numbers: tuple[int, ...]
    starts: tuple[Any, ...]


def is_frame(data: object) -> bool:
    """Whether this is a Dask series or data frame. Arrays alone do not need pandas."""
    return is_instance(data, "dask.dataframe", "Series", "DataFrame")


def shape_of(data: Collection, name: str) -> tuple[Any, ...]:
    """The shape, with NaN for what only computing would tell. Refuses all but collections."""
    if is_frame(data):
        return (np.nan, *_private.without_rows(data).shape[1:])
    if not isinstance(data, da.Array):
        raise TypeError(
            f"{name} must be a Dask array, series or data frame, got {type(data).__name__}. Wrap "
            "data that is in memory with dask.array.from_array or dask.dataframe.from_pandas."
        )
    if not data.ndim:
        raise ValueError(f"{name} must have at least 1 dimension, but it is a scalar.")
    return tuple(data.shape)


def map_chunks(
    name: str,
    work: Callable[..., Any],
    inputs: Sequence[Input],
    shared: object = None,
    dtype: Any = object,
) -> da.Array:
    """An array whose every block is `work(place, shared, **chunks)`, run on one thread.

    `shared` may be Delayed. An error that `work` raises is told which chunk it came from.
    """
    _check_row_order(inputs)
    frames = [each for each in inputs if is_frame(each.data)]
    arrays = [each for each in inputs if not is_frame(each.data)]
    run = partial(
        _run, work, [each.name for each in arrays], {each.name: each.axes for each in inputs}
    )
    if frames:
        arrays.append(Input(frames[0].name, _partitions(frames), (0,)))
    grid = tuple(_common_cuts(arrays, position) for position in range(len(arrays[0].axes)))
    index = tuple(range(len(grid)))
    arguments: list[Any] = [ArrayBlockIdDep(grid), index, ArraySliceDep(grid), index, shared, None]
    unpaired = count(len(grid))
    for each in arrays:
        axes = range(each.data.ndim)
        symbols = [each.axes.index(axis) if axis in each.axes else next(unpaired) for axis in axes]
        arguments += [_recut(each, grid), tuple(symbols)]
    blocks: da.Array = da.blockwise(
        run,
        index,
        *arguments,
        token=name,
        align_arrays=False,
        adjust_chunks=dict(enumerate(grid)),
        meta=np.empty((0,) * len(grid), dtype),
    )
    return blocks


def merge_chunks(blocks: da.Array, merge: Merge, fan_in: int | None = DASK_FAN_IN) -> Delayed:
    """Merge the blocks in order, up a tree that joins `fan_in` at a time, or with None all."""
    leaves = _leaves(blocks)
    return _merged(leaves, merge, fan_in or len(leaves))


def merge_columns(blocks: da.Array, merge: Merge, join: Merge) -> Delayed:
    """Merge each column of blocks up a tree, and `join` the results."""
    leaves, width = _leaves(blocks), blocks.numblocks[-1] if blocks.ndim > 1 else 1
    columns = [_merged(leaves[left::width], merge, DASK_FAN_IN) for left in range(width)]
    return _merged(columns, join, width)


@contextmanager
def in_task(place: Place) -> Iterator[None]:
    """Work on one thread, since Dask runs a task on each core, and `locate` any refusal."""
    try:
        with threads(1):
            yield
    except REFUSALS as error:
        locate(error, place)
        raise


def locate(error: Exception, place: Place) -> None:
    """Add a note to the error that says which chunk its row and column numbers count from."""
    if any(map(isnan, place.starts)):
        chunk = f"chunk {_listed(place.numbers)}"
    elif any(place.starts):
        chunk = f"the chunk at {'index' if place.starts[1:] else 'row'} {_listed(place.starts)}"
    else:
        return
    error.add_note(f"This is in {chunk}, and positions count from its start.")


def _check_row_order(inputs: Sequence[Input]) -> None:
    """Refuse to pair rows whose order is not fixed, unless they are of one frame and share it."""
    if len(inputs) == 1:
        return
    steps = [_private.reordering_steps(each.data) for each in inputs]
    if all(is_frame(each.data) for each in inputs) and all(own == steps[0] for own in steps):
        return
    for each, own_steps in zip(inputs, steps, strict=True):
        if own_steps:
            raise ValueError(
                f"{describe_reordering(each.name, own_steps)} Its rows could be paired with the "
                "wrong ones. Pass columns of one data frame, or call persist() on the frame after "
                "that step and take every input from the result."
            )


def describe_reordering(name: str, steps: dict[str, str]) -> str:
    return (
        f"{name} has passed through {next(iter(steps.values()))}, after which Dask may give other "
        "rows, or another order, on each compute and for each choice of columns."
    )


def _run(
    work: Callable[..., Any],
    array_names: list[str],
    axes: dict[str, tuple[int, ...]],
    numbers: tuple[int, ...],
    slices: tuple[slice, ...],
    shared: object,
    *blocks: Any,
) -> Any:
    """`blocks` holds one of each array and then, if there are frames, one of `_partitions`."""
    place = Place(numbers, tuple(each.start for each in slices))
    chunks = dict(zip(array_names, map(_unnested, blocks), strict=False))
    chunks.update(*blocks[len(array_names) :])
    if len({tuple(chunks[name].shape[axis] for axis in axes[name]) for name in axes}) > 1:
        shapes = ", ".join(f"{name} has shape {chunks[name].shape}" for name in axes)
        raise ValueError(f"In chunk {_listed(numbers)}, {shapes}. {_HOW_TO_ALIGN}")
    with in_task(place):
        return work(place, shared, **chunks)


def _listed(numbers: tuple[int, ...]) -> str:
    return str(numbers[0] if len(numbers) == 1 else numbers)


def _unnested(block: Any) -> Any:
    """`blockwise` puts a block in a list for each axis that is not paired."""
    return _unnested(block[0]) if isinstance(block, list) else block


def _partitions(frames: list[Input]) -> da.Array:
    """An array whose blocks are dicts of the frames' partitions, so one read serves them all."""
    first, *others = (each.data for each in frames)
    others = [_divided_like(other, first) for other in others]
    counts = [frame.npartitions for frame in (first, *others)]
    _check_chunk_counts(frames, counts)
    pack = partial(_pack, [each.name for each in frames])
    packed = first.map_partitions(
        pack, *others, meta=(None, object), enforce_metadata=False, clear_divisions=True
    )
    return _private.as_blocks(packed)


def _pack(names: list[str], *partitions: Any) -> dict[str, Any]:
    return dict(zip(names, partitions, strict=True))


def _divided_like(frame: Collection, model: Collection) -> Collection:
    """The frame in the model's partitions, if their indexes tell how. Rows keep their order."""
    ours, theirs = frame.divisions, model.divisions
    if frame.known_divisions and ours != theirs and (ours[0], ours[-1]) == (theirs[0], theirs[-1]):
        return frame.repartition(divisions=theirs)
    return frame


def _common_cuts(arrays: list[Input], position: int) -> Cuts:
    """Cuts along one paired axis that split the arrays' chunks, and never join them."""
    cuts: list[Cuts] = [each.data.chunks[each.axes[position]] for each in arrays]
    if any(isnan(sum(lengths)) for lengths in cuts):
        _check_chunk_counts(arrays, [len(lengths) for lengths in cuts])
        return (np.nan,) * len(cuts[0])
    if len(set(cuts)) == 1:
        return cuts[0]
    edges = sorted({0, *(edge for lengths in cuts for edge in accumulate(lengths))})
    return tuple(stop - start for start, stop in pairwise(edges)) or (0,)


def _check_chunk_counts(inputs: list[Input], counts: list[int]) -> None:
    if len(set(counts)) > 1:
        listed = ", ".join(f"{each.name} has {n}" for each, n in zip(inputs, counts, strict=True))
        raise ValueError(f"The numbers of chunks differ: {listed}. {_HOW_TO_ALIGN}")


def _recut(each: Input, grid: tuple[Cuts, ...]) -> da.Array:
    array = each.data
    wanted = [cuts if len(cuts) == 1 else (sum(cuts),) for cuts in array.chunks]
    for axis, cuts in zip(each.axes, grid, strict=True):
        wanted[axis] = array.chunks[axis] if isnan(sum(cuts)) else cuts
    if not array.size:  # `rechunk` leaves an empty array as it is.
        array = da.empty(array.shape, dtype=array.dtype, chunks=tuple(wanted))
    recut: da.Array = array.rechunk(tuple(wanted))
    return recut


def _leaves(blocks: da.Array) -> list[Delayed]:
    # This fuses each block with the tasks that load its chunks, so chunks never pile up or travel.
    return list(blocks.to_delayed().flat)


def _merged(leaves: list[Any], merge: Merge, fan_in: int) -> Delayed:
    # Calling `delayed(merge)` would go through the whole graph again for each node of the tree.
    keys = [leaf.key for leaf in leaves]
    name = f"merge-{tokenize(keys, merge, fan_in)}"
    tasks: dict[Any, Any] = {}
    while len(keys) > fan_in:
        groups = [keys[first : first + fan_in] for first in range(0, len(keys), fan_in)]
        keys = [(name, len(tasks) + i) for i in range(len(groups))]
        tasks.update((key, (merge, group)) for key, group in zip(keys, groups, strict=True))
    tasks[name] = (merge, keys)
    return Delayed(name, HighLevelGraph.from_collections(name, tasks, leaves))
