"""Counting label pairs, and everything derived from the counts."""
