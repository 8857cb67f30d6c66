"""Columns of labels, and their numbering by class."""
