"""The rates of a screening test on 165 patients, from its table of counts."""

import foldwise as fw

matrix = fw.ConfusionMatrix([[50, 10], [5, 100]], labels=["N", "Y"])
rates = {
    "accuracy": matrix.accuracy(),
    "error rate": matrix.error_rate(),
    "precision": matrix.precision("Y"),
    "recall": matrix.recall("Y"),
    "specificity": matrix.specificity("Y"),
    "false positive rate": matrix.false_positive_rate("Y"),
    "false negative rate": matrix.false_negative_rate("Y"),
}

print(matrix, end="\n\n")
for name, rate in rates.items():
    print(f"{name:20}{rate:.3f}")
