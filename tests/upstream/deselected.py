"""scikit-learn's tests that cannot pass under the patch, each with the reason."""

DESELECTED = {
    "sklearn.metrics.tests.test_classification::test_confusion_matrix_dtype": (
        "It expects int64 weights to wrap around to a count of -2. foldwise raises OverflowError."
    ),
    "sklearn.metrics.tests.test_regression::test_pinball_loss_relation_with_mae[42]": (
        "It compares the mean absolute error with == to a sum that is added in another order."
    ),
}
