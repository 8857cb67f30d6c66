"""Counting labels by score, and everything derived from those counts."""

from foldwise._scores.thresholds import confusion_at_thresholds

__all__ = ["confusion_at_thresholds"]
