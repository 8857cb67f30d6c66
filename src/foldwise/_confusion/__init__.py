"""Counting label pairs, and everything derived from the counts."""

from foldwise._confusion.build import confusion, confusion_by
from foldwise._confusion.by_label import confusion_by_label
from foldwise._confusion.matrix import ConfusionMatrix
from foldwise._confusion.stack import ConfusionStack

__all__ = ["ConfusionMatrix", "ConfusionStack", "confusion", "confusion_by", "confusion_by_label"]
