"""Means of a loss that each row has by itself."""
