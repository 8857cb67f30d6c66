"""Shuffling rows into folds and parts."""
