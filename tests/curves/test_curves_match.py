"""The threshold metrics give scikit-learn's values, dtypes, warnings and exception classes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import SKLEARN, assert_matches, handed_over
from sklearn import metrics as theirs

from foldwise import metrics as ours

CURVES = ["roc_curve", "precision_recall_curve", "det_curve"]
FUNCTIONS = [*CURVES, "confusion_matrix_at_thresholds", "roc_auc_score", "average_precision_score"]
SCORE_DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g"]
CLASS_SETS = [[0, 1], [0, 1], [-1, 1], [False, True], [0.0, 1.0], [1, 2], ["no", "yes"], [0, 1, 7]]

generators = st.integers(0, 2**32).map(np.random.default_rng)
weightings = st.sampled_from([None, None, "whole", "fractional", "float32", "signed"])
averages = st.sampled_from(["macro", "micro", "weighted", "samples", None])


def compare(name, *args, **kwargs):
    if SKLEARN < (1, 9) and not name.endswith("_score"):
        pytest.skip("older versions draw other curves")
    function = getattr(theirs, name)
    y_true, y_score, *others = args
    if SKLEARN > (1, 9) and getattr(y_score, "dtype", None) in ("f2", "f4"):
        args = y_true, y_score.astype(float), *others  # It would count in the narrow dtype.
    if name == "average_precision_score":  # Weights that cancel make it divide by zero needlessly.
        function = np.errstate(divide="ignore", invalid="ignore")(function)
    assert_matches(
        lambda: getattr(ours, name)(*args, **kwargs),
        lambda: function(*args, **kwargs),
        rtol=1e-10,
        atol=1e-12,
    )


def make_weights(rng, n_rows, weighting):
    if weighting is None:
        return None
    if weighting in ("fractional", "float32"):
        return rng.uniform(0.1, 3, n_rows).astype("f4" if weighting == "float32" else "f8")
    weights = rng.integers(-1 if weighting == "signed" else 0, 4, n_rows)
    weights[0] = 1
    return weights


def make_scores(rng, shape, dtype):
    """Drawn from a pool, so that some tie."""
    dtype, n_distinct = np.dtype(dtype), rng.integers(1, 50)
    if dtype.kind == "f":
        pool = np.append(rng.normal(rng.integers(-3, 4), 2, n_distinct), [0.0, -0.0]).astype(dtype)
    elif dtype.kind == "b":
        pool = np.array([False, True])
    else:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        pool = rng.integers(low, high, n_distinct + 3, dtype)
        pool[:3] = low, high, 0
    return rng.choice(pool, shape)


@st.composite
def binary_problems(draw):
    rng, n_rows = draw(generators), draw(st.sampled_from([1, 2, 3, 8, 20, 70]))
    classes = draw(st.sampled_from(CLASS_SETS))
    scores = make_scores(rng, n_rows, draw(st.sampled_from(SCORE_DTYPES)))
    weights = make_weights(rng, n_rows, draw(weightings))
    return rng.choice(classes, n_rows), scores, weights, draw(st.sampled_from([*classes, 1, 5]))


@pytest.mark.parametrize("name", CURVES)
@given(binary_problems(), st.booleans(), st.booleans())
def test_curves(name, problem, names_positive, drop):
    y_true, y_score, weights, pos_label = problem
    options = {"pos_label": pos_label if names_positive else None, "drop_intermediate": drop}
    compare(name, y_true, y_score, sample_weight=weights, **options)


@given(binary_problems(), st.booleans())
def test_counts_at_thresholds(problem, names_positive):
    y_true, y_score, weights, pos_label = problem
    options = {"pos_label": pos_label if names_positive else None, "sample_weight": weights}
    compare("confusion_matrix_at_thresholds", y_true, y_score, **options)


@given(binary_problems(), st.sampled_from([None, None, 1, 0.5, 0.3, 0.01]))
def test_binary_roc_area(problem, max_fpr):
    y_true, y_score, weights, _ = problem
    if max_fpr and weights is not None:
        weights = abs(weights)  # A curve that turns back crosses the limit more than once.
    compare("roc_auc_score", y_true, y_score, sample_weight=weights, max_fpr=max_fpr)


@given(binary_problems())
def test_binary_average_precision(problem):
    y_true, y_score, weights, pos_label = problem
    compare("average_precision_score", y_true, y_score, sample_weight=weights, pos_label=pos_label)


@given(generators, weightings, averages, st.sampled_from(["ovr", "ovo", "raise"]), st.booleans())
def test_multiclass_areas(rng, weighting, average, multi_class, names_labels):
    classes = [[0, 1, 2], [-4, 0, 9, 10**12], ["a", "b", "c"]][rng.integers(3)]
    n_rows = rng.integers(2, 25)
    y_true = rng.choice(classes, n_rows)
    y_true[:2] = classes[:2]
    votes = rng.integers(1, 5, (n_rows, len(classes)))
    y_score = votes / votes.sum(axis=1, keepdims=True)
    weights = make_weights(rng, n_rows, "whole" if weighting == "float32" else weighting)
    options = {"average": average, "sample_weight": weights}
    compare("average_precision_score", y_true, y_score, **options)
    labels = classes if names_labels else None
    compare("roc_auc_score", y_true, y_score, multi_class=multi_class, labels=labels, **options)


@given(generators, st.sampled_from([None, "whole", "fractional"]), averages, st.booleans())
def test_multilabel_areas(rng, weighting, average, is_partial):
    shape = rng.integers(1, 8), rng.integers(2, 5)
    y_true = (rng.random(shape) < rng.random()).astype(rng.choice(["?", "i8", "f4"]))
    y_score = make_scores(rng, shape, rng.choice(["f4", "f8", "i2"]))
    options = {"average": average, "sample_weight": make_weights(rng, shape[0], weighting)}
    compare("average_precision_score", y_true, y_score, **options)
    compare("roc_auc_score", y_true, y_score, max_fpr=0.4 if is_partial else None, **options)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize(
    ("y_true", "y_score", "weights"),
    [
        ([[0], [1], [1]], [[0.3], [0.1], [0.7]], [[1], [2], [3]]),
        ((0, 1, 1), range(3), (1, 0, 2)),
        ([0, 1, 1], np.array([5, 1, 9], "M8[s]"), None),
        ([0, 1], [0.1, 0.2, 0.3], None),
        ([0, 1], [0.1, 0.2], [1, 2, 3]),
        ([0, 1], [0.1, 0.2], [0, 0]),
        ([0, 1], [0.1, 0.2], [1, np.nan]),
        ([0, 1], [0.1, np.nan], [1, 0]),
        ([0, 1], [-np.inf, 0], None),
        ([0, np.nan], [0.1, 0.2], None),
        ([0, 0.5], [0.1, 0.2], None),
        ([0, 1], [1j, 2j], None),
        ([b"a", b"b"], [0.1, 0.2], None),
        ([0, 1], [[0.9, 0.1], [0.2, 0.8]], None),
        ([[0, 1], [2, 0]], [[0.9, 0.1], [0.2, 0.8]], None),
        ([0, 1], np.zeros((2, 1, 1)), None),
    ],
)
def test_odd_and_refused_input(name, y_true, y_score, weights):
    compare(name, y_true, y_score, sample_weight=weights)


@pytest.mark.parametrize("labels", [[0, 2, 1], [0, 1, 1], [0, 1], [0, 1, 3], ["0", "1", "2"]])
def test_labels_that_do_not_fit(labels):
    with pytest.raises(ValueError, match="labels"):
        ours.roc_auc_score([0, 1, 2], np.eye(3), multi_class="ovr", labels=labels)


def test_multiclass_scores_must_be_probabilities():
    with pytest.raises(ValueError, match=r"Row 1 of y_score sums to 2\.0"):
        ours.roc_auc_score([0, 1, 2], np.diag([1.0, 2, 1]), multi_class="ovr")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("roc_auc_score", {"max_fpr": 0}),
        ("roc_auc_score", {"average": "binary"}),
        ("roc_auc_score", {"multi_class": None}),
        ("roc_auc_score", {"labels": 3}),
        ("average_precision_score", {"pos_label": None}),
        ("roc_curve", {"drop_intermediate": 1}),
        ("det_curve", {"pos_label": [1]}),
        ("precision_recall_curve", {"sample_weight": 2.0}),
        ("confusion_matrix_at_thresholds", {"sample_weight": "heavy"}),
    ],
)
def test_invalid_parameters_get_scikit_learns_error(name, options):
    with handed_over() as messages, pytest.raises(ValueError, match=f"parameter of {name} "):
        getattr(ours, name)([0, 1], [0.1, 0.2], **options)
    assert len(messages) == 1 or SKLEARN < (1, 9)  # Older versions lack some parameters.


def test_positional_options_are_deprecated():
    compare("confusion_matrix_at_thresholds", [1, 2], [0.1, 0.2], 2)


@pytest.mark.parametrize("name", FUNCTIONS)
@given(generators, weightings, st.sampled_from([1, 9]), st.booleans(), st.sampled_from([1, -1]))
def test_scores_that_are_already_ranked(name, rng, weighting, digits, sorts_labels, step):
    y, scores = rng.permutation(80) % 2, np.sort(rng.normal(size=80).round(digits))[::step]
    weights = make_weights(rng, 80, "whole" if weighting == "signed" else weighting)
    weights = None if weights is None else weights.astype(float)
    compare(name, np.sort(y) if sorts_labels else y, scores, sample_weight=weights)
