"""All that foldwise assumes of Dask's internals, so that a change there breaks one file.

Dask has no public way to ask how a collection was made. A data frame that became an array has lost
its expression, and only its tasks are left. So the steps are told apart by the functions that the
tasks call, which also keeps a user's function that is named "merge" from being taken for Dask's.
tests/dask_layer/test_dask_order.py runs every step that is named here.
"""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from dask.blockwise import Blockwise
from dask.optimization import cull
from dask.utils import methodcaller

Graph = Mapping[Any, Any]

# Each kind of step that reorders rows or draws them at random. A pattern is sought in the step's
# name, a space, and the full name of a function that one of its tasks calls.
_REORDERING = {
    "a merge or join": r" \S*(merge_chunk|merge_asof|merge_unpack)",
    "a sort or set_index": r" \S*(sort_values|sort_index|SortValuesBlockwise|set_partitions_pre)",
    "drop_duplicates or unique": r" \S*(drop_duplicates|\.unique$|Unique\.|chunk_distinct)",
    "value_counts or mode": r" \S*(value_counts|ValueCounts\.|Mode\.)",
    "nlargest or nsmallest": r" \S*\.N(Largest|Smallest|First|Last)\.",
    "a groupby": r" \S*\._?groupby\.(?!_cum_|groupby_get_group|_apply_chunk)",
    "pivot_table or resample": r" \S*\.(pivot_|_resample_)",
    "sample or random_split": r" \S*\.(sample|pd_split)$",
    "an interleaving concat": r"^stackpartitioninterleaved",
    "a shuffle": r" \S*(\.collect|(Simple|Task)Shuffle\.\w+|shuffle_unpack|\.make_group)$",
}
_OWN_PACKAGES = ("dask", "distributed", "foldwise")
# Dask's steps also call these libraries directly, as `a + b` calls `operator.add`.
_LIBRARIES = (
    *_OWN_PACKAGES,
    "ufunc",
    "numpy",
    "pandas",
    "_operator",
    "builtins",
    "toolz",
    "cytoolz",
)
_CONVERSIONS_TO_FRAME = ("io._partition_from_array", "bag.core.to_dataframe")


class _Call(NamedTuple):
    """What a task calls, and the name that the tasks of its step share."""

    step: str
    function: str
    has_inputs: bool
    is_wrapped: bool  # Whether `map_partitions` or `map_overlap` calls it through a wrapper.


def without_rows(frame: Any) -> Any:
    """A pandas object with the columns and dtypes of a Dask series or data frame."""
    return frame._meta


def shielded_columns(frame: Any) -> list[Any]:
    """The columns of a frame, series or index, safe to give to a function that makes a new one.

    Dask's optimiser takes the columns that a step gives for those that it reads. It then shuffles a
    frame twice for its two readers, or moves a filter below `reset_index` and leaves the mask above
    it, and the rows no longer match. Single columns, each through a step that gives just what it
    reads, do not mislead it.
    """
    if frame.ndim == 2 and len(frame.columns):
        names = list(frame.columns)
        while type(frame.expr).__name__ == "Projection":  # `d[["a"]]["a"]` would mislead it too.
            frame = type(frame)(frame.expr.frame)
        columns = [frame[name] for name in names]
    else:
        columns = [frame if hasattr(frame._meta, "iloc") else frame.to_series()]
    return [each.map_partitions(_same, meta=each._meta, enforce_metadata=False) for each in columns]


def former_indexes(frame: Any) -> list[Any]:
    """The frame's columns that `reset_index` made of an index, since the last `persist`."""
    resets = [step for step in frame.expr.walk() if type(step).__name__ == "ResetIndex"]
    made = {name for step in resets for name in set(step.columns) - set(step.frame.columns)}
    return [name for name in frame.columns if name in made]


def reordering_steps(collection: Any) -> dict[str, str]:
    """The name and kind of each step that reorders rows, since the last `persist`."""
    calls = {call[:2] for graph in _graphs(collection) for call in _calls(graph)}
    return {
        step: kind
        for kind, pattern in _REORDERING.items()
        for step, function in calls
        if function.startswith(("dask.", "distributed.", "pandas."))
        and re.search(pattern, f"{step} {function}")
    }


def user_function_on_frame(collection: Any) -> str | None:
    """The name of a user's function that a series or data frame passes through, if there is one."""
    for graph in _graphs(collection):
        calls = list(_calls(graph))
        conversions = {each.step for each in calls if each.function.endswith(_CONVERSIONS_TO_FRAME)}
        before_frames = _steps_up_to(conversions, graph)
        for step, function, has_inputs, is_wrapped in calls:
            trusted = (*_OWN_PACKAGES, "ufunc") if is_wrapped else _LIBRARIES
            is_on_frame = has_inputs and (is_wrapped or step not in before_frames)
            if is_on_frame and function.partition(".")[0] not in trusted:
                return function.rpartition(".")[2]
    return None


def as_blocks(packed: Any) -> da.Array:
    """The partitions of a `map_partitions` of several inputs, which go on sharing their steps.

    Dask's optimiser may give each input its own copy of a shuffle, to read fewer columns in each.
    The copies can order their rows differently, so such a graph is used as the user wrote it.
    """
    # Tuning merges Parquet files, and errors would then not number the partitions as the user does.
    with dask.config.set({"optimization.tune.active": False}):
        has_copies = False
        if shared := reordering_steps(packed):
            first, *others = map(reordering_steps, packed.optimize(fuse=False).expr.dependencies())
            has_copies = len(first) > len(shared) or any(own != first for own in others)
        chosen = packed if has_copies else packed.optimize()
    keys = chosen.__dask_keys__()
    chunks = ((np.nan,) * len(keys),)
    return da.Array(dict(chosen.__dask_graph__()), keys[0][0], chunks, meta=np.empty(0, object))


def _same(partition: Any) -> Any:
    # The optimiser may put the index in place of a column that `reset_index` made of it.
    return partition if hasattr(partition, "iloc") else partition.to_series()


def _graphs(collection: Any) -> list[Graph]:
    """The collection's tasks, less any blockwise layers, which may be huge and keep the order."""
    graph = collection.__dask_graph__()
    layers = graph.layers.values() if hasattr(graph, "layers") else [graph]
    return [layer for layer in layers if not isinstance(layer, Blockwise)]


def _calls(graph: Graph) -> Iterator[_Call]:
    """The calls in one task of each step. Persisted partitions and aliases make none."""
    # Keys that are plain strings belong to `delayed`, or to a step that has other tasks too.
    tasks = {(key[0], len(key)): task for key, task in graph.items() if isinstance(key, tuple)}
    for (step, _), task in tasks.items():
        yield from _calls_of(task, step)


def _calls_of(task: Any, step: str) -> Iterator[_Call]:
    if isinstance(task, tuple) and task and callable(task[0]):  # The older form of a task.
        function, args, kwargs, has_inputs = task[0], task[1:], {}, False
    elif hasattr(type(task), "func") and hasattr(type(task), "dependencies"):
        function, args, kwargs = task.func, task.args, task.kwargs
        has_inputs = bool(task.dependencies)
    else:
        return
    # `map_partitions` checks a function's results in a wrapper, and `map_overlap` adds another.
    name, is_wrapped = _full_name(kwargs.get("_func", function)), "_func" in kwargs
    if name.endswith("._overlap_chunk"):
        name, is_wrapped = _full_name(args[1]), True
    yield _Call(step, name, has_inputs, is_wrapped)
    for argument in args:
        if isinstance(argument, dict):  # A fused task holds the graph of its parts.
            yield from _calls(argument)
        elif _is_function(argument):  # As in `apply(merge_chunk, ...)` or `Series.map(function)`.
            maps_values = has_inputs and name.startswith("dask.method.")
            yield _Call(step, _full_name(argument), maps_values, False)
        else:
            yield from _calls_of(argument, step)


def _steps_up_to(steps: set[str], graph: Graph) -> set[str]:
    """These steps and all that they rest on."""
    keys = [
        key
        for key, task in (graph.items() if steps else ())
        if isinstance(key, tuple) and any(call.step in steps for call in _calls_of(task, key[0]))
    ]
    return {call.step for call in _calls(cull(dict(graph), keys)[0])} if keys else set()


def _is_function(argument: Any) -> bool:
    """Tasks can be called too, and a class is an argument such as the `int` of `astype`."""
    is_task = hasattr(type(argument), "dependencies")
    return callable(argument) and not is_task and not isinstance(argument, type)


def _full_name(function: Any) -> str:
    if isinstance(function, partial):
        return _full_name(function.func)
    if isinstance(function, methodcaller):
        return f"dask.method.{function.method}"
    if isinstance(function, np.ufunc):
        return f"ufunc.{function.__name__}"
    owner = getattr(function, "__self__", None)
    if isinstance(owner, type):  # A class method is named for the subclass that it was taken from.
        return f"{owner.__module__}.{owner.__name__}.{function.__name__}"
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', None) or 'builtins'}.{named.__qualname__}"
