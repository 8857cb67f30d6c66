"""scikit-learn's own `metrics.cluster`, so that importing it needs only the new package name."""

from foldwise._compat.fallback import other_names

__getattr__ = other_names(__name__)
