import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from chunking import cut_anyhow, da, fwd, parquet, partitioned, pd
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import foldwise as fw

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"kind": np.repeat(["ant", "bee", "cat"], 20), "score": RNG.random(60)})
TABLE = TABLE.assign(site=RNG.choice(["north", "south"], 60), day=RNG.integers(3, size=60))


@settings(max_examples=30)
@given(st.data(), st.sampled_from([(0,), (30,), (8, 3)]), st.sampled_from([None, 8]), st.booleans())
def test_any_chunks_give_the_counts_of_the_whole(data, shape, max_size, weighted):
    rng = np.random.default_rng(data.draw(st.integers(0, 9)))
    arrays = {"y_true": rng.integers(3, size=shape), "y_score": rng.random(shape).round(2)}
    if weighted:
        arrays["sample_weight"] = rng.integers(4, size=shape)
    groups, options = rng.integers(3, size=shape[:1]), {"ignore": 2, "max_size": max_size}
    lazy = {name: cut_anyhow(data, array) for name, array in arrays.items()}
    assert fwd.score_counts(**lazy, **options).compute() == fw.score_counts(**arrays, **options)
    stack = fwd.score_counts_by(cut_anyhow(data, groups), **lazy, **options).compute()
    assert stack == fw.score_counts_by(groups, **arrays, **options)


@pytest.mark.parametrize("lengths", [[0, 5, 0, 35, 20], [20, 20, 20]])
def test_partitions_that_lack_the_positive_class(lengths):
    frame, options = partitioned(TABLE, lengths), {"pos_label": "cat", "max_size": None}
    counts = fwd.score_counts(frame.kind, frame.score, **options).compute()
    assert counts == fw.score_counts(TABLE.kind, TABLE.score, **options)
    stack = fwd.score_counts_by(frame[["site", "day"]], frame.kind, frame.score, **options)
    expected = fw.score_counts_by(TABLE[["site", "day"]], TABLE.kind, TABLE.score, **options)
    pd.testing.assert_frame_equal(stack.compute().report(), expected.report())


def test_the_size_is_bounded_by_default():
    rng = np.random.default_rng(0)
    scores = rng.random(400_000)
    truth = rng.random(len(scores)) < scores
    counts = fwd.score_counts(*(da.from_array(a, 50_000) for a in (truth, scores))).compute()
    assert len(counts.scores) <= counts.max_size == 2**18
    low, high = counts.roc_auc_bounds()
    assert low <= fw.score_counts(truth, scores).roc_auc() <= high < low + 1e-4


def test_on_a_cluster(client, tmp_path):
    frame = parquet(TABLE, tmp_path, 20).sort_values("day", shuffle_method="p2p")
    stack = fwd.score_counts_by(frame.site, frame.kind == "cat", frame.score)
    expected = fw.score_counts_by(TABLE.site, TABLE.kind == "cat", TABLE.score, max_size=2**18)
    assert stack.compute(scheduler=client) == expected


def test_bad_input_is_refused():
    truth, scores = da.from_array([0, 0, 1, 1], 2), da.from_array([0.1, 0.6, 0.4, np.nan], 2)
    with pytest.raises(ValueError, match=r"NaN.* at row 1.*\n.*chunk at row 2"):
        fwd.score_counts(truth, scores).compute()
    with pytest.raises(ValueError, match="pos_label"):
        fwd.score_counts(truth + 1, truth).compute()
    with pytest.raises(ValueError, match=r"y_score has shape \(4, 2\)"):
        fwd.score_counts(truth, da.ones((4, 2)))
    with pytest.raises(ValueError, match="max_size"):
        fwd.score_counts(truth, truth, max_size=0)
    with pytest.raises(ValueError, match="groups has passed through a shuffle"):
        fwd.score_counts_by(partitioned(TABLE, [30, 30]).shuffle("day").day, *[da.ones(60)] * 2)


def test_the_example_by_model_and_country(tmp_path, monkeypatch, capsys):
    path = str(Path(__file__).parents[2] / "docs" / "examples" / "metrics_by_slice.py")
    example = runpy.run_path(path)
    example["write_sample"](tmp_path)
    report = example["by_model_and_country"](tmp_path)
    assert len(report) == 6
    for key, rows in pd.read_parquet(tmp_path).groupby(["model", "country"]):
        area = metrics.roc_auc_score(rows.churned, rows.score)
        recall = metrics.recall_score(rows.churned, rows.score >= 0.5)
        assert report.loc[key, ["roc_auc", "recall"]].tolist() == pytest.approx([area, recall])
    monkeypatch.setattr(sys, "argv", [path])
    runpy.run_path(path, run_name="__main__")
    assert f"{area:.3f}" in capsys.readouterr().out
