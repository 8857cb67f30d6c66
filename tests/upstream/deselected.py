"""scikit-learn's tests that cannot pass under the patch, each with the reason."""

DESELECTED = {
    "sklearn.metrics.tests.test_classification::test_confusion_matrix_dtype": (
        "It expects int64 weights to wrap around to a count of -2. foldwise raises OverflowError."
    ),
}
