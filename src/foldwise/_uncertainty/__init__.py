"""Intervals for metrics, and paired comparisons of two models."""

from foldwise._uncertainty.comparison import Comparison
from foldwise._uncertainty.public import compare, interval

__all__ = ["Comparison", "compare", "interval"]
