"""Finding the range of each column, and scaling by it."""
