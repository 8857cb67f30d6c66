"""The true labels that scores are ranked against: one class at a time, against the rest."""

from typing import Any, NamedTuple

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.labels.classes import position_of
from foldwise._inputs.labels.column import GRAIN, Labels, UnsupportedTarget, read_column
from foldwise._inputs.labels.encoding import encode
from foldwise._inputs.labels.indicators import as_coded
from foldwise._threads import for_chunks

_SELF_EXPLANATORY = ([0, 1], [-1, 1], [0], [-1], [1])


class Truth(NamedTuple):
    """A row belongs to `classes[i]` if its key is `first_key + i`."""

    classes: Array
    keys: Array
    first_key: int

    def rows_of(self, position: int | None) -> Array:
        """Whether each row belongs to the class at `position`. None is a class without rows."""
        if position is None:
            return np.zeros(len(self.keys), bool)
        key, mask = self.keys.dtype.type(self.first_key + position), np.empty(len(self.keys), bool)

        def compare(start: int, stop: int) -> None:
            np.equal(self.keys[start:stop], key, out=mask[start:stop])

        for_chunks(compare, len(mask), GRAIN)
        return mask

    def position(self, pos_label: Any) -> int | None:
        """Where `pos_label` is among the classes. Labels 0 and 1, or -1 and 1, need not name it."""
        if pos_label is None:
            if not self.is_self_explanatory():
                raise ValueError(
                    f"y_true takes value in {{{', '.join(map(repr, self.classes.tolist()))}}} and "
                    "pos_label is not specified: either make y_true take value in {0, 1} or "
                    "{-1, 1} or pass pos_label explicitly."
                )
            pos_label = 1
        position = position_of(self.classes, pos_label)
        return None if position < 0 else position

    def is_self_explanatory(self) -> bool:
        return self.classes.dtype.kind not in "mM" and self.classes.tolist() in _SELF_EXPLANATORY


def as_truth(y_true: Any) -> Truth | Array:
    """A column of labels as a `Truth`, and a multilabel table as a boolean array."""
    try:
        return _read(y_true)
    except UnsupportedTarget as error:  # scikit-learn's curves word this refusal differently.
        raise ValueError(str(error).replace(error.kind, f"{error.kind} format", 1)) from None


def _read(y_true: Any) -> Truth | Array:
    labels = read_column(y_true, "y_true", any_shape=True)
    if not labels.size:
        raise ValueError(f"Found array with 0 sample(s): y_true has shape {labels.shape}.")
    if labels.shape[1:] == (1,):
        labels = Labels(labels.name, labels.keys.reshape(-1), labels.words)
    elif len(labels.shape) > 1:
        table = labels.keys.reshape(labels.shape) if labels.words is None else y_true
        return np.asarray(as_coded(table, "y_true").indicator() > 0)

    if labels.words is None and labels.keys.dtype.kind in "biuf":
        low, high = labels.bounds()
        if high - low <= 1:  # No class can lie between these, so the rows need no codes.
            classes = np.array(range(low, high + 1), labels.keys.dtype.type)
            return Truth(classes, labels.keys, low)
    encoded = encode(labels, "y_true")
    return Truth(encoded.classes, encoded.codes, 0)
