"""The earlier home of these names, until their callers have moved."""

from foldwise._inputs.labels.limits import TooManyClasses, check_first_rows

__all__ = ["TooManyClasses", "check_first_rows"]
