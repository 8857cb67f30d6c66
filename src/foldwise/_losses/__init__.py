"""Means of a loss that each row has by itself."""

from foldwise._losses.sums import Losses, Total, total_of_counts

__all__ = ["Losses", "Total", "total_of_counts"]
