"""What happens at the limits of memory, of classes and of rows."""

import subprocess
import sys

import numpy as np
import pytest
from plain import peak_bytes

import foldwise as fw
from foldwise import metrics

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PRELUDE = """
import resource, numpy as np, foldwise as fw
from foldwise import metrics, model_selection, preprocessing

def megabytes(field):
    pages = open("/proc/self/statm").read().split()[["mapped", "resident"].index(field)]
    return int(pages) * resource.getpagesize() / 2**20
"""

SMALL_CALLS = """
y, X = np.arange(12) % 3, np.arange(24.0).reshape(12, 2)
words, scaler = np.array(list("abc"), object)[y], preprocessing.MinMaxScaler().fit(X)
often = [
    lambda: metrics.confusion_matrix(y, y),
    lambda: metrics.f1_score(y, y, average="macro"),
    lambda: scaler.transform(X),
    lambda: fw.permutation(9),
    lambda: fw.column_range([[1, 2.5]]),
]
seldom = [
    lambda: fw.confusion(words, words.tolist(), sample_weight=X[:, 0]).mcc(),
    lambda: metrics.roc_auc_score(y == 1, X[:, 0], sample_weight=X[:, 1]),
    lambda: metrics.hamming_loss(X > 5, X > 9),
    lambda: fw.split(words, words.tolist(), sizes=(6, 6), stratify=y, groups=X[:, 0]),
    lambda: next(model_selection.StratifiedGroupKFold(2).split(X, y, X[:, 0])),
]

def make_calls(n_rounds):
    for _ in range(n_rounds):
        for call in often * 20 + seldom:
            call()
    return megabytes("resident")

warm = make_calls(100)
print(make_calls(10_000) - warm)
"""

UNDER_A_CAP = """
ids, many = np.arange(30_000), np.broadcast_to(np.float32(1), (10**9, 2))
calls = [
    lambda: fw.confusion(ids, ids),
    lambda: fw.permutation(10**9),
    lambda: fw.assign_folds(2 * 10**9),
    lambda: fw.ColumnRange([0, 0], [1, 1]).scale(many),
    lambda: model_selection.train_test_split(many),
    lambda: metrics.roc_curve(many[: 10**8, 0], many[: 10**8, 1]),
]
cap = int((megabytes("mapped") + 400) * 2**20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for call in calls:
    try:
        call()
    except MemoryError:
        print(fw.confusion(ids % 2, ids % 2).accuracy())
"""


def printed_by(code):
    return subprocess.check_output([sys.executable, "-c", PRELUDE + code], text=True).split()


@on_linux
@pytest.mark.process_memory
def test_memory_is_flat_over_a_million_small_calls():
    (megabytes_gained,) = printed_by(SMALL_CALLS)
    assert float(megabytes_gained) < 0.5


@on_linux
@pytest.mark.process_memory
def test_a_call_that_does_not_fit_raises_and_the_process_lives():
    assert printed_by(UNDER_A_CAP) == ["1.0"] * 6


@pytest.mark.parametrize("spacing", [1, 10**9])
@pytest.mark.parametrize("count", [fw.confusion, metrics.confusion_matrix])
def test_too_many_classes_are_refused_before_any_table_is_built(count, spacing):
    ids = np.arange(3_000_000) * spacing

    def refuse():
        with pytest.raises(ValueError, match="Were ids or scores passed as labels"):
            count(ids, ids)

    assert peak_bytes(refuse) < 2 * ids.nbytes


@pytest.mark.parametrize("count", [fw.confusion, metrics.confusion_matrix])
def test_too_many_words_are_refused_from_the_first_rows(count):
    words = np.arange(999_999).astype("U6")

    def refuse():
        with pytest.raises(ValueError, match="at least 65,536 classes"):
            count(words, words)

    assert peak_bytes(refuse) < words.nbytes / 4


@pytest.mark.parametrize("call", [fw.permutation, fw.assign_folds])
def test_too_many_rows_are_refused(call):
    with pytest.raises(ValueError, match="At most 4,294,967,295 rows"):
        call(2**32)


@pytest.mark.huge
@pytest.mark.parametrize("label", [True, np.int8(9)])
def test_one_cell_counts_past_32_bits(label):
    labels = np.broadcast_to(label, 2**32 + 5)
    assert fw.confusion(labels, labels).counts.tolist() == [[2**32 + 5]]
    assert metrics.accuracy_score(labels, labels, normalize=False) == 2**32 + 5
