"""What differs among the versions of scikit-learn. foldwise itself always follows 1.9."""

import sklearn

TESTED = ("1.6", "1.7", "1.8", "1.9", "1.10")

_SIGNATURE, _FOLDS = "its parameters differ", "its folds differ"

# The names whose signature or seeded split is not ours, and in which versions. The patch leaves
# them alone there, and no call of ours is handed to them.
_DIFFERENCES = {
    "GroupKFold": (_FOLDS, ("1.6", "1.7", "1.8")),
    "StratifiedGroupKFold": (_FOLDS, ("1.6", "1.7")),
    "brier_score_loss": (_SIGNATURE, ("1.6",)),
    "class_likelihood_ratios": (_SIGNATURE, ("1.6", "1.7", "1.8")),
    "cohen_kappa_score": (_SIGNATURE, ("1.6", "1.7", "1.8")),
    "confusion_matrix_at_thresholds": (f"it is absent, or {_SIGNATURE}", ("1.6", "1.7", "1.8")),
    "det_curve": (_SIGNATURE, ("1.6",)),
    "log_loss": (_SIGNATURE, ("1.6", "1.7", "1.8")),
    "precision_recall_curve": (_SIGNATURE, ("1.6",)),
    "precision_recall_fscore_support": ("its default average differs", ("1.10",)),
}


def installed_version() -> str:
    """scikit-learn's major and minor version, such as "1.9"."""
    return ".".join(sklearn.__version__.split(".")[:2])


def differing_names() -> dict[str, str]:
    """The names that differ from ours in the installed version, each with how."""
    installed = installed_version()
    return {name: how for name, (how, versions) in _DIFFERENCES.items() if installed in versions}
