"""scikit-learn's label and threshold metrics, on foldwise's kernels."""
