"""Counting labels by score, and everything derived from those counts."""
