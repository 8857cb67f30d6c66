"""Rows whose order Dask does not fix are neither dealt into folds nor paired by position."""

import numpy as np
import pytest
from chunking import da, dask, dd, fwd, parquet, partitioned, pd

import foldwise as fw

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"id": range(120), "key": RNG.integers(30, size=120), "x": RNG.random(120)})
TABLE = TABLE.assign(y=(TABLE.x > 0.5).astype(int), **{name: RNG.random(120) for name in "abcde"})
FRAME, SMALL = dd.from_pandas(TABLE, 4), dd.from_pandas(TABLE[["id"]], 1)


def numbers(bag):
    return bag.map(lambda item: {"y": hash(item) % 2}).to_dataframe(meta={"y": int}).y


def bag():
    return pytest.importorskip("dask.bag").from_sequence(range(9), npartitions=3)


def chain_of_steps(frame):
    """So many steps in one fused task that its name leaves the middle ones out."""
    return (frame.assign(z=1).merge(SMALL, on="id").dropna().abs() + 1).y


REORDERED = {
    "merge": lambda: FRAME.merge(FRAME[["id"]], on="id").y,
    "merge, p2p": lambda: FRAME.merge(FRAME[["id"]], on="id", shuffle_method="p2p").y,
    "merge, broadcast": lambda: (
        FRAME.merge(
            SMALL.repartition(npartitions=2), on="id", broadcast=True, shuffle_method="tasks"
        ).y
    ),
    "merge, one partition": lambda: chain_of_steps(FRAME),
    "merge, index": lambda: FRAME.join(SMALL, rsuffix="2").y,
    "merge, asof": lambda: dd.merge_asof(FRAME, SMALL, left_index=True, right_index=True).y,
    "shuffle, disk": lambda: FRAME.shuffle("key", shuffle_method="disk").y,
    "shuffle, tasks": lambda: FRAME.shuffle("key", shuffle_method="tasks").y,
    "shuffle, tasks in stages": lambda: (
        FRAME.shuffle("key", shuffle_method="tasks", max_branch=2).y
    ),
    "shuffle, p2p": lambda: FRAME.shuffle("key", shuffle_method="p2p").y,
    "shuffle, to align": lambda: FRAME.clear_divisions().assign(y=partitioned(TABLE.y, [50, 70])).y,
    "shuffle, behind delayed": lambda: dd.from_delayed(FRAME.shuffle("key").to_delayed(), TABLE).y,
    "shuffle, behind an array": lambda: dd.from_dask_array(FRAME.shuffle("key").y.values + 0),
    "shuffle, of a bag": lambda: numbers(bag().groupby(bool, shuffle="disk").pluck(0)),
    "shuffle, of a bag by tasks": lambda: numbers(bag().groupby(bool, shuffle="tasks").pluck(0)),
    "sort": lambda: FRAME.sort_values("key").y,
    "sort, one partition": lambda: dd.from_pandas(TABLE, 1).sort_values("key").y,
    "set_index": lambda: FRAME.set_index("key", shuffle_method="tasks").y,
    "set_index, one partition": lambda: dd.from_pandas(TABLE, 1).set_index("key").y,
    "drop_duplicates": lambda: FRAME.drop_duplicates("id").y,
    "drop_duplicates, tree": lambda: FRAME.drop_duplicates("id", split_out=1).y,
    "unique": lambda: FRAME.key.unique(),
    "unique, tree": lambda: FRAME.key.unique(split_out=1),
    "unique, of a bag": lambda: numbers(bag().distinct()),
    "value_counts": lambda: FRAME.key.value_counts(),
    "value_counts, tree": lambda: FRAME.key.value_counts(split_out=1),
    "mode": lambda: FRAME.key.mode(),
    "nlargest": lambda: FRAME.key.nlargest(9),
    "nsmallest": lambda: FRAME.key.nsmallest(9),
    "groupby": lambda: FRAME.groupby("key").y.max(),
    "groupby, mean": lambda: FRAME.groupby("key").y.mean(),
    "groupby, agg": lambda: FRAME.groupby("key").agg({"y": "first"}).y,
    "groupby, transform": lambda: FRAME.groupby("key").y.transform("max", meta=("y", int)),
    "pivot_table": lambda: FRAME.categorize("y").pivot_table("key", "y", "x")[0],
    "resample": lambda: dask.datasets.timeseries(freq="12h").x.resample("2D").sum().optimize(),
    "sample": lambda: FRAME.sample(frac=0.5).y,
    "random_split": lambda: FRAME.random_split([0.5, 0.5], shuffle=True)[0].y,
    "concat": lambda: dd.concat([FRAME, FRAME], interleave_partitions=True).y,
}


@pytest.mark.parametrize("step", REORDERED)
def test_each_reordering_step_is_refused_also_behind_an_array(step):
    if "p2p" in step:
        pytest.importorskip("distributed")
    series = REORDERED[step]()
    array = series.to_dask_array().map_blocks(np.abs)
    cause = f"has passed through [^,]*{step.partition(',')[0]}"
    for y in series, array:
        with pytest.raises(ValueError, match=f"^y {cause}.*fold_ids_by_key.*persist"):
            fwd.fold_ids(y)
        with pytest.raises(ValueError, match=f"^y_pred {cause}.*persist"):
            fwd.confusion(FRAME.y, y)
    with pytest.raises(ValueError, match=cause):
        fwd.confusion(series, array)


def merge_chunk(rows):
    """A user's function with the name of one of Dask's."""
    return rows


IN_ORDER = {
    "arithmetic": lambda: (np.log(FRAME.x + 1) > FRAME.x.mean()).astype(int),
    "filter": lambda: FRAME[FRAME.key.isin(range(20))].query("x > 0.1").dropna().reset_index().y,
    "repartition": lambda: FRAME.repartition(npartitions=2).y,
    "concat": lambda: dd.concat([FRAME, FRAME]).y,
    "windows": lambda: FRAME.y.rolling(2).max().shift(1).ffill().fillna(0).cummax(),
    "cumulative by group": lambda: FRAME.groupby("key").y.cumsum(),
    "sorted index": lambda: FRAME.set_index("id", sorted=True).y,
    "lookups": lambda: FRAME.y.map({0: 1, 1: 0}, meta=("y", int)).apply(abs, meta=("y", int)),
    "from_map": lambda: dd.from_map(merge_chunk, [TABLE, TABLE], meta=TABLE[:0]).y,
    "from_delayed": lambda: (
        dd.from_delayed([dask.delayed(merge_chunk)(dask.delayed(TABLE.copy)())], TABLE).y
    ),
    "map_blocks": lambda: dd.from_dask_array(da.arange(9, chunks=3).map_blocks(merge_chunk)),
    "a bag": lambda: numbers(bag()),
    "our own functions": lambda: fwd.fold_ids(fwd.scale(FRAME, fwd.column_range(FRAME)).y),
    "persisted": lambda: FRAME.shuffle("key").map_partitions(merge_chunk).persist().y,
    "persisted shuffle": lambda: FRAME.shuffle("key", shuffle_method="tasks").persist().y,
}


@pytest.mark.parametrize("step", IN_ORDER)
def test_steps_that_keep_the_order_are_trusted(step):
    series = IN_ORDER[step]()
    array = series.to_dask_array(lengths=True).map_blocks(merge_chunk)
    assert fwd.confusion(series, array).compute().accuracy() == 1
    assert (
        fwd.fold_ids(array, random_state=0).compute()
        == fwd.fold_ids(series, random_state=0).compute()
    ).all()


@pytest.mark.parametrize(
    "apply",
    [
        lambda: FRAME.map_partitions(merge_chunk).y,
        lambda: FRAME.y[FRAME.y.map(merge_chunk, meta=("y", int)) > 0],
        lambda: FRAME.y.apply(merge_chunk, meta=("y", int)),
        lambda: FRAME.apply(merge_chunk, axis=1, meta=TABLE[:0].astype(float)).y,
        lambda: FRAME.map_partitions(merge_chunk, enforce_metadata=False).y,
        lambda: FRAME.y.map_overlap(merge_chunk, 1, 1),
        lambda: FRAME.y.map_overlap(merge_chunk, 1, 1, enforce_metadata=False),
        lambda: dd.from_dask_array(da.arange(9, chunks=3) % 2).map_partitions(merge_chunk),
    ],
)
def test_a_users_function_on_a_frame_is_paired_but_not_dealt(apply):
    series = apply()
    array = series.to_dask_array()
    assert fwd.confusion(series, array).compute().accuracy() == 1
    for y in series, array:
        with pytest.raises(ValueError, match="the function merge_chunk"):
            fwd.fold_ids(y)


def predict(partition):
    return (partition.x > 0.5).astype(int)


STEPS = {
    "merge": lambda frame: frame.merge(frame[["key"]].drop_duplicates(), on="key"),
    "sort": lambda frame: frame.sort_values("key"),
    "set_index": lambda frame: frame.set_index("key"),
    "drop_duplicates": lambda frame: frame.drop_duplicates("id"),
}


@pytest.mark.parametrize("method", ["disk", "tasks"])
@pytest.mark.parametrize("step", STEPS)
def test_columns_of_one_frame_still_pair(step, method, tmp_path):
    with dask.config.set({"dataframe.shuffle.method": method}, scheduler="threads"):
        frame = STEPS[step](parquet(TABLE, tmp_path, 6))
        # Dask's optimiser would shuffle twice for the second: all the columns, and y alone.
        for pred in (frame.x > 0.5).astype(int), frame.map_partitions(predict, meta=("x", int)):
            assert fwd.confusion(frame.y, pred).compute() == fw.confusion(TABLE.y, TABLE.y)


def test_columns_of_two_reorderings_do_not_pair():
    with pytest.raises(ValueError, match="y_true has passed through a shuffle"):
        fwd.confusion(FRAME.shuffle("key").y, FRAME.shuffle("id").y)


def assert_no_leak(frame, ids):
    frame = frame.assign(fold=ids)
    train, test = frame[frame.fold != 0].compute(), frame[frame.fold == 0][["id"]].compute()
    assert sorted([*train.id, *test.id]) == list(TABLE.id)


@pytest.mark.parametrize("columns", ["id", ["key", "id"], list(TABLE)], ids=len)
@pytest.mark.parametrize("assign", [fwd.fold_ids, fwd.fold_ids_by_key])
def test_ids_filter_the_right_rows_after_reset_index(assign, columns, tmp_path):
    frame = parquet(TABLE, tmp_path, 6).dropna().reset_index(drop=True)
    ids = assign(frame[columns], random_state=0)
    expected = TABLE.id[ids.compute().to_numpy() != 0].tolist()
    for train in frame.id[ids != 0], frame[ids != 0].id:
        assert train.compute().tolist() == expected
    assert frame[ids != 0].compute().id.tolist() == expected


@pytest.mark.parametrize("columns", ["id", ["id"], ["id", "y"], ["y", "id"]], ids=str)
@pytest.mark.parametrize("assign", [fwd.fold_ids, fwd.fold_ids_by_key])
def test_a_column_that_was_the_index(assign, columns):
    table = TABLE.assign(id=TABLE.id * 2)
    frame = dd.from_pandas(table.set_index("id"), 4).reset_index()
    if assign is fwd.fold_ids_by_key and "y" in columns:
        with pytest.raises(ValueError, match=r"reset_index made 'id' of an index.*persist"):
            assign(frame[columns])
        frame = frame.persist()
    ids = assign(frame[columns], random_state=0)
    expected = TABLE.x[ids.compute().to_numpy() != 0].tolist()
    assert frame[ids != 0].x.compute().tolist() == expected
    assert frame[ids != 0].compute().x.tolist() == expected


def test_a_filter_that_moves_below_set_index_keeps_its_keys():
    keys = FRAME.set_index("key")[["id", "y"]]
    train = keys[fwd.fold_ids_by_key(keys) != 0].compute()
    assert sorted(train.id) == TABLE.id[fw.fold_ids_by_key(TABLE[["id", "y"]]) != 0].tolist()


@pytest.mark.parametrize("on_cluster", [False, True])
@pytest.mark.parametrize("step", STEPS)
def test_the_remedies_work(step, on_cluster, request, tmp_path):
    scheduler = request.getfixturevalue("client") if on_cluster else "threads"
    method = "p2p" if on_cluster else "disk"
    with dask.config.set({"dataframe.shuffle.method": method}, scheduler=scheduler):
        frame = STEPS[step](parquet(TABLE, tmp_path, 6))
        assert fwd.confusion(frame.y, frame.x > 0.5).compute().accuracy() == 1
        assert_no_leak(frame, fwd.fold_ids_by_key(frame.id))
        assert_no_leak(frame, fwd.fold_ids_by_key(frame))
        frame = frame.persist()
        assert_no_leak(frame, fwd.fold_ids(frame.y, stratify=True))
        arrays = (each.to_dask_array(lengths=True) for each in (frame.y, frame.x > 0.5))
        assert fwd.confusion(*arrays).compute().accuracy() == 1
