"""Values, dtypes, warnings and exception classes are scikit-learn's."""

import inspect

import numpy as np
import pytest
import sklearn
import sklearn.metrics
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from reference import assert_matches, handed_over, outcome_of
from scipy import sparse

from foldwise import metrics

POOLS = [
    np.arange(2),
    np.arange(5, dtype="u1"),
    np.array([False, True]),
    np.array([-1, 1], "i1"),
    np.array([-(10**12), 1, 40, 10**15]),
    np.arange(4.0),
    np.array(["cat", "dog", "eel"]),
    np.array(["no", "yes"], object),
]
AVERAGES = st.sampled_from([None, "binary", "micro", "macro", "weighted", "samples"])
OPTIONS = {
    "average": AVERAGES,
    "zero_division": st.sampled_from(["warn", 0, 1.0]),
    "beta": st.sampled_from([0, 0.5, 1, 2, np.inf]),
    "normalize": st.booleans(),
    "samplewise": st.booleans(),
    "weights": st.sampled_from([None, "linear", "quadratic"]),
    "replace_undefined_by": st.sampled_from([np.nan, 1.0]),
    "digits": st.integers(0, 14),
    "warn_for": st.sampled_from([(), ("recall",), ("precision", "f-score")]),
}
NAMES = [
    *("accuracy_score", "balanced_accuracy_score", "zero_one_loss", "hamming_loss"),
    *("confusion_matrix", "multilabel_confusion_matrix", "classification_report"),
    *("precision_score", "recall_score", "f1_score", "fbeta_score", "jaccard_score"),
    *("precision_recall_fscore_support", "matthews_corrcoef", "cohen_kappa_score"),
    "class_likelihood_ratios",
]


def draw_targets(draw, n_rows, multilabel):
    if multilabel:
        width = draw(st.integers(2, 4))
        dtype = draw(st.sampled_from(["i8", "f4", "?"]))
        holders = st.sampled_from(
            [np.asarray, np.asfortranarray, sparse.csr_array, sparse.coo_matrix]
        )
        flags = arrays(bool, (n_rows, width), fill=st.nothing())
        return [draw(holders)(draw(flags).astype(dtype)) for _ in "tp"], np.arange(width)
    pool = draw(st.sampled_from(POOLS))
    codes = arrays(int, n_rows, elements=st.integers(0, len(pool) - 1), fill=st.nothing())
    holders = st.sampled_from([np.asarray, np.asarray, np.ndarray.tolist])
    return [draw(holders)(pool[draw(codes)]) for _ in "tp"], pool


@st.composite
def calls(draw, name):
    parameters = inspect.signature(getattr(metrics, name)).parameters
    n_rows = draw(st.integers(1, 12))
    takes_matrices = "average" in parameters or name.startswith(("acc", "zero", "ham", "multi"))
    multilabel = (takes_matrices or name == "classification_report") and draw(st.booleans())
    targets, pool = draw_targets(draw, n_rows, multilabel)
    # Weights are multiples of a quarter, so that every sum is exact in both libraries.
    amounts = arrays(int, n_rows, elements=st.integers(0, 9), fill=st.nothing())
    options = OPTIONS | {
        "sample_weight": st.none() | amounts | amounts.map(lambda weights: weights / 4),
        "labels": st.none() | st.lists(st.sampled_from(pool.tolist()), min_size=1, max_size=4),
        "pos_label": st.sampled_from(pool.tolist()),
        "output_dict": st.booleans(),
    }
    if name == "confusion_matrix":
        options["normalize"] = st.sampled_from([None, "true", "pred", "all"])
    if name != "jaccard_score":
        options["zero_division"] |= st.just(np.nan)
    if name == "classification_report":  # A digit that stands on a rounding tie may differ.
        options["digits"] = st.integers(9, 11)
    return targets, {key: draw(options[key]) for key in parameters if key in options}


def quietly(metric, targets, options):
    """NumPy's own warnings about 0/0 are an accident, and not part of the answer."""
    with np.errstate(all="ignore"):
        value = metric(*targets, **options)
    return float(value) if isinstance(value, np.floating) else value


@pytest.mark.parametrize("name", NAMES)
@given(data=st.data())
def test_same_as_sklearn(name, data):
    targets, options = data.draw(calls(name))
    shows_counts = name.endswith(("_matrix", "_report", "_support"))
    if shows_counts and options["sample_weight"] is not None and np.ndim(targets[0]) == 2:
        assume(targets[0].sum(axis=0).all())  # Otherwise scikit-learn's dtype hangs on the data.
    assert_matches(
        lambda: quietly(getattr(metrics, name), targets, options),
        lambda: quietly(getattr(sklearn.metrics, name), targets, options),
    )


@pytest.mark.parametrize("n_classes", [3, 70, 700, 2500])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.filterwarnings("ignore")
def test_many_classes(n_classes, weighted):
    rng = np.random.default_rng(n_classes)
    truth, noise = rng.integers(0, n_classes, (2, 6000)) * 3
    pred = np.where(rng.random(6000) < 0.6, truth, noise)
    some = [*np.unique(truth)[::-2], 1]
    for name, options in [
        ("confusion_matrix", {"labels": some[-40:]}),
        ("multilabel_confusion_matrix", {}),
        ("precision_recall_fscore_support", {"labels": some}),
        ("matthews_corrcoef", {}),
        ("balanced_accuracy_score", {"adjusted": True}),
        ("cohen_kappa_score", {"labels": some}),
        ("cohen_kappa_score", {"weights": "linear"}),
        ("cohen_kappa_score", {"weights": "quadratic", "labels": some}),
    ]:
        options["sample_weight"] = rng.random(6000) if weighted else None
        assert_matches(
            lambda: getattr(metrics, name)(truth, pred, **options),  # noqa: B023
            lambda: getattr(sklearn.metrics, name)(truth, pred, **options),  # noqa: B023
            rtol=1e-9,
            atol=1e-10,
        )


@pytest.mark.parametrize("hold", [np.asarray, sparse.csr_array])
def test_threaded_multilabel(hold):
    rng = np.random.default_rng(0)
    truth, pred = (hold(rng.random((120_000, 6)) < 0.3) for _ in "tp")
    for name, options in [
        ("accuracy_score", {"sample_weight": rng.random(120_000)}),
        ("multilabel_confusion_matrix", {}),
        ("f1_score", {"average": "samples", "zero_division": 1}),
    ]:
        expected = getattr(sklearn.metrics, name)(truth, pred, **options)
        assert getattr(metrics, name)(truth, pred, **options) == pytest.approx(expected, rel=1e-9)


def test_report_text_and_keys():
    truth, pred = [0, 1, 2, 2, 1], [0.0, 2.0, 2.0, 1.0, 1.0]
    for options in ({}, {"output_dict": True}, {"target_names": ["a", "b", "a very long name"]}):
        expected = sklearn.metrics.classification_report(truth, pred, **options)
        assert metrics.classification_report(truth, pred, **options) == expected


@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("f1_score", ([0], [0]), {"average": "mean"}),
        ("fbeta_score", ([0], [0]), {"beta": -1}),
        ("jaccard_score", ([0], [0]), {"zero_division": np.nan}),
        ("accuracy_score", (0, 0), {}),
        ("accuracy_score", (np.ones(1), np.ones(1)), {"sample_weight": 2.0}),
        ("confusion_matrix", (sparse.eye(2), sparse.eye(2)), {}),
    ],
)
def test_invalid_parameters_get_sklearns_error(name, arguments, options):
    with handed_over() as messages:
        ours = outcome_of(lambda: getattr(metrics, name)(*arguments, **options))
    theirs = outcome_of(lambda: getattr(sklearn.metrics, name)(*arguments, **options))
    assert theirs.error is not None
    assert repr(ours.error) == repr(theirs.error)
    assert messages == [f"{name} was handed to scikit-learn: invalid parameters"]


def test_warnings_point_at_the_caller():
    with pytest.warns(UserWarning, match="ill-defined") as caught:
        metrics.precision_score([1, 0], [0, 0])
    assert caught[0].filename == __file__


def test_listing_the_labels_changes_no_bit_of_kappa():
    first, second = np.random.default_rng(0).integers(0, 3, (2, 100))
    kappa = metrics.cohen_kappa_score(first, second)
    assert metrics.cohen_kappa_score(first, second, labels=[2, 0, 1]) == kappa
    assert metrics.cohen_kappa_score([*first, 7], [*second, 7], labels=[0, 1, 2]) == kappa


@pytest.mark.parametrize("name", ["confusion_matrix", "cohen_kappa_score"])
def test_labels_of_another_kind_are_refused_as_absent(name):
    with pytest.raises(ValueError, match=r"At least one label .* Mix of label input types"):
        getattr(metrics, name)(["a", "b"], ["a", "b"], labels=[1, 2])
