"""Counting labels by score, and everything derived from those counts."""

from foldwise._scores.build import score_counts, score_counts_by
from foldwise._scores.by_label import score_counts_by_label
from foldwise._scores.thresholds import confusion_at_thresholds
from foldwise._scores.values import ScoreCounts, ScoreStack

__all__ = [
    "ScoreCounts",
    "ScoreStack",
    "confusion_at_thresholds",
    "score_counts",
    "score_counts_by",
    "score_counts_by_label",
]
