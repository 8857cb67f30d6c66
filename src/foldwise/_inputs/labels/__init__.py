"""Columns of labels, and their numbering by class.

`column.read_column` turns any container into `Labels`, the one type of column. `encoding` finds its
classes and codes, and `winners` makes a column from scores along a class axis.
"""
