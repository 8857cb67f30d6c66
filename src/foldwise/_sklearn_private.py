"""Every private name of another library that foldwise relies on, so that a move breaks one file."""

from sklearn.utils.validation import _deprecate_positional_args as deprecate_positional_args

__all__ = [
    "deprecate_positional_args",
]
