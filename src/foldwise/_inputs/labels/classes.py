"""Short vectors of classes: sorting and joining them, and finding one in another."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from numbers import Number
from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array, exact_array, is_missing
from foldwise._inputs.labels.column import as_labels

_FEW_CLASSES = 100  # Python finds a label among so few sooner than NumPy starts.
_FAMILIES = {"U": "string", "S": "bytes", "M": "date", "m": "duration"}
_OBJECT_FAMILIES = (str, "string"), (Number, "number"), (date, "date"), (timedelta, "duration")


def as_classes(obj: Any, name: str) -> Array:
    """The labels that the user listed, in their order."""
    return as_labels(obj, name).values()


def check_comparable(vectors: Sequence[Array], names: str) -> None:
    """Refuse to compare text with numbers, say: no label would ever match."""
    families = {_family(vector) for vector in vectors if vector.size} - {None}
    if len(families) > 1:
        listed = " and ".join(sorted(map(str, families), reverse=True))
        raise ValueError(f"Mix of label input types ({listed}) in {names}.")


def joined(vectors: Sequence[Array], names: str) -> Array:
    """The vectors end to end, in a dtype that changes no label."""
    kinds = {vector.dtype.kind for vector in vectors}
    if len(kinds) == 1 and kinds.isdisjoint("OmM"):
        return np.concatenate(vectors)
    check_comparable(vectors, names)
    vectors = _with_one_kind_of_time([vector for vector in vectors if vector.size] or vectors[:1])
    kinds = {vector.dtype.kind for vector in vectors}
    if len(kinds) > 1:
        return exact_array([label for vector in vectors for label in vector.tolist()])
    together = np.concatenate(vectors)
    if kinds <= {"m", "M"}:
        for vector in vectors:
            if (vector.astype(together.dtype).astype(vector.dtype) != vector).any():
                raise ValueError(f"A label in {names} is out of range for {together.dtype}.")
    return together


def sort_classes(labels: Array, names: str) -> tuple[Array, Array]:
    """The distinct labels in order, and each given label's position among them."""
    try:
        with np.errstate(invalid="ignore"):  # Comparing a NaN inside an object sets the flag.
            order = labels.argsort(kind="stable" if labels.dtype.kind in "OU" else None)
            ordered = labels[order]
            differs = ordered[1:] != ordered[:-1]
            if labels.dtype.kind == "O":
                _check_total_order(ordered, differs, names)
    except TypeError as error:
        kinds = sorted({type(label).__name__ for label in labels})
        mix = f"Mix of label input types ({' and '.join(kinds)})"
        cause = mix if len(kinds) > 1 else f"Labels of type {kinds[0]} cannot be sorted"
        raise ValueError(f"{cause} in {names}.") from error
    is_new, positions = np.zeros(len(ordered), bool), np.empty(len(ordered), np.int32)
    is_new[1:] = differs
    positions[order] = np.add.accumulate(is_new.astype(np.int32), 0, np.int32)
    is_new[:1] = True
    return ordered[is_new], positions


def _check_total_order(ordered: Array, differs: Array, names: str) -> None:
    """Sorting brings equal labels together only if each new label is greater than the last.

    Sets compare by inclusion, for one, so Python sorts them without an error and without an order.
    """
    for label in ordered:
        if isinstance(label, tuple | frozenset) and _holds_nan(label):
            raise ValueError(
                f"The label {label!r} in {names} holds NaN or another missing value, which equals "
                "nothing. Fill it in, or leave out such rows."
            )
    (unordered,) = (differs & ~(ordered[:-1] < ordered[1:])).nonzero()
    if len(unordered):
        left, right = ordered[unordered[0] : unordered[0] + 2]
        raise ValueError(
            f"The labels in {names} cannot be sorted: {left!r} and {right!r} differ, yet neither "
            "comes first. Turn them into text or sorted tuples. If each is a set of labels, pass "
            "an indicator matrix instead."
        )


def _holds_nan(label: Any) -> bool:
    if isinstance(label, tuple | frozenset):
        return any(map(_holds_nan, label))
    return label is not None and is_missing(label)


def positions_in(classes: Array, wanted: Array, names: str) -> Array:
    """The last position of each wanted label among `classes`, or -1."""
    if classes.dtype.kind != wanted.dtype.kind:
        check_comparable([classes, wanted], names)
        classes, wanted = _with_one_kind_of_time([classes, wanted])
    if classes.dtype.kind == wanted.dtype.kind and classes.dtype.kind in "mM":
        classes, wanted = np.split(joined([classes, wanted], names), [len(classes)])
    if classes.dtype.kind == wanted.dtype.kind != "O" and len(classes) > _FEW_CLASSES:
        order = classes.argsort(kind="stable")
        found = order[classes.searchsorted(wanted, "right", order) - 1]
        return np.where(classes[found] == wanted, found, -1)
    positions = {label: position for position, label in enumerate(classes.tolist())}
    return np.array([positions.get(label, -1) for label in wanted.tolist()], np.intp)


def position_of(classes: Array, label: Any) -> int:
    """The position of one label of any type, or -1."""
    if classes.dtype.kind in "mM":
        time = np.array(label, classes.dtype.kind) if isinstance(label, str) else as_time(label)
        return -1 if np.ndim(time) else int(next(iter(np.flatnonzero(classes == time)), -1))
    label = label.item() if isinstance(label, np.generic) else label
    if len(classes) <= _FEW_CLASSES or classes.dtype.kind == "O":
        listed = classes.tolist()
        return int(listed.index(label)) if label in listed else -1
    # NumPy narrows down the search, but it may round before it compares.
    near = [] if np.ndim(label) else np.flatnonzero(classes == label).tolist()
    return next((position for position in near if classes[position].item() == label), -1)


def _with_one_kind_of_time(vectors: Sequence[Array]) -> Sequence[Array]:
    """If some hold NumPy's dates or durations, those that hold Python's are converted."""
    if not any(vector.dtype.kind in "mM" for vector in vectors):
        return vectors
    return [
        exact_array([as_time(item) for item in vector]) if vector.dtype.kind == "O" else vector
        for vector in vectors
    ]


def as_time(label: Any) -> Any:
    """A date or duration as NumPy's, in UTC if it has a time zone. Anything else is unchanged."""
    if isinstance(label, date | timedelta) and hasattr(label, "to_numpy"):  # It has nanoseconds.
        return label.to_numpy()
    if isinstance(label, datetime) and label.tzinfo:
        label = label.astimezone(UTC).replace(tzinfo=None)
    if isinstance(label, date):
        return np.datetime64(label)
    return np.timedelta64(label) if isinstance(label, timedelta) else label


def _family(vector: Array) -> str | None:
    if vector.dtype.kind != "O":
        return _FAMILIES.get(vector.dtype.kind, "number")
    first = vector.flat[0]
    return next((name for kind, name in _OBJECT_FAMILIES if isinstance(first, kind)), None)
