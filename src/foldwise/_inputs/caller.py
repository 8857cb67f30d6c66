"""Attributes a warning to the user's own line, however deep in foldwise it was raised."""

import inspect
import warnings


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn from the line that called into foldwise."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("foldwise."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
