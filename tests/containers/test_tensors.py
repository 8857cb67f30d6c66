"""Tensors as a training loop holds them."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import foldwise as fw
from foldwise import metrics
from foldwise._inputs.containers import bfloat16_bits
from foldwise.preprocessing import MinMaxScaler, minmax_scale

torch = pytest.importorskip("torch")

# Every float type holds these exactly.
Y = np.array([0.0, 1, 1, 0, 1, 0, 1, 0])
SCORES = np.array([1, 6, 4, 5, 7, 2, 3, 0.5]) / 8
TABLE = np.column_stack([1 - SCORES, SCORES])
WEIGHTS = np.arange(1.0, 9)

CALLS = {
    "labels": lambda t: fw.confusion(t(Y), Y[::-1]).counts,
    "logits": lambda t: fw.confusion(Y, t(TABLE), class_axis=1).counts,
    "weights": lambda t: metrics.f1_score(Y, SCORES > 0.5, sample_weight=t(WEIGHTS)),
    "scores": lambda t: metrics.roc_auc_score(Y, t(SCORES)),
    "multilabel": lambda t: metrics.hamming_loss(t(TABLE.round()), np.eye(2)[Y.astype(int)]),
    "groups": lambda t: fw.assign_folds(8, 2, groups=t(WEIGHTS // 2), random_state=0).ids,
    "strata": lambda t: fw.split(WEIGHTS, stratify=t(Y), random_state=0)[0],
    "split": lambda t: fw.split(t(TABLE), random_state=0)[0].tolist(),
    "range": lambda t: fw.column_range(t(TABLE)).max,
    "scaler": lambda t: MinMaxScaler().fit(t(TABLE)).data_max_,
    "list of rows": lambda t: fw.confusion(Y, list(t(TABLE)), class_axis=1).counts,
    "list of scalars": lambda t: metrics.roc_auc_score(Y, list(t(SCORES))),
}


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "float64"])
@pytest.mark.parametrize("call", CALLS)
def test_a_tensor_with_a_gradient_gives_what_an_array_gives(call, dtype):
    def tensor(values):
        return torch.tensor(values, dtype=getattr(torch, dtype), requires_grad=True) * 1

    assert_array_equal(CALLS[call](tensor), CALLS[call](np.asarray))


@pytest.mark.parametrize("call", CALLS)
def test_a_tensor_on_another_device_is_told_to_move(call):
    with pytest.raises(TypeError, match=r"device 'meta'.* Move it to the CPU"):
        CALLS[call](lambda values: torch.tensor(values, device="meta"))


@pytest.mark.parametrize(
    ("dtype", "scaled"), [("bfloat16", "f4"), ("float16", "f2"), ("float32", "f4"), ("int32", "f8")]
)
def test_scaling_keeps_the_precision_and_leaves_the_tensor_alone(dtype, scaled):
    X = torch.tensor([[0, 4], [1, 0], [4, 2]], dtype=getattr(torch, dtype))
    for result in minmax_scale(X, copy=False), fw.column_range(X).scale(X):
        assert (result.dtype, result.tolist()) == (scaled, [[0, 1], [0.25, 0], [1, 0.5]])
    assert X.tolist() == [[0, 4], [1, 0], [4, 2]]


def test_the_bits_of_bfloat16_are_a_view():
    logits = torch.tensor([[1.0, -2.0], [0.5, 3.0]], dtype=torch.bfloat16, requires_grad=True).T
    bits = bfloat16_bits(logits, "y_pred")
    assert bits.ctypes.data == logits.data_ptr()
    assert (bits.astype(np.uint32) << 16).view(np.float32).tolist() == logits.tolist()
    assert bfloat16_bits(logits.float(), "y_pred") is bfloat16_bits([1.0], "y_pred") is None


def test_a_sparse_tensor_is_refused_with_a_remedy():
    with pytest.raises(TypeError, match="to_dense"):
        fw.column_range(torch.eye(2).to_sparse())
