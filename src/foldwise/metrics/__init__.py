"""scikit-learn's label, probability and regression metrics, on foldwise's kernels."""

from foldwise._compat.fallback import other_names
from foldwise.metrics._accuracy import (
    accuracy_score,
    balanced_accuracy_score,
    hamming_loss,
    zero_one_loss,
)
from foldwise.metrics._agreement import (
    class_likelihood_ratios,
    cohen_kappa_score,
    matthews_corrcoef,
)
from foldwise.metrics._areas import average_precision_score, roc_auc_score
from foldwise.metrics._curves import (
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from foldwise.metrics._matrices import confusion_matrix, multilabel_confusion_matrix
from foldwise.metrics._probabilities import brier_score_loss, log_loss
from foldwise.metrics._rates import (
    f1_score,
    fbeta_score,
    jaccard_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
    specificity_score,
)
from foldwise.metrics._regression import (
    mean_absolute_error,
    mean_squared_error,
    r2_score,
    root_mean_squared_error,
)
from foldwise.metrics._report import classification_report
from foldwise.metrics._top_k import top_k_accuracy_score

__all__ = [
    "accuracy_score",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "confusion_matrix_at_thresholds",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "hamming_loss",
    "jaccard_score",
    "log_loss",
    "matthews_corrcoef",
    "mean_absolute_error",
    "mean_squared_error",
    "multilabel_confusion_matrix",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "r2_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "root_mean_squared_error",
    "specificity_score",
    "top_k_accuracy_score",
    "zero_one_loss",
]
__getattr__ = other_names(__name__)

# Pickles then name this module, and survive any move among the private ones.
for _name in __all__:
    globals()[_name].__module__ = __name__
