"""Any container as a NumPy array, and any array as clean blocks."""

from collections.abc import Sequence
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from foldwise._inputs.containers import Frame, container, is_in_memory
from foldwise._inputs.containers import is_instance as is_instance
from foldwise._inputs.containers import only_column as only_column
from foldwise._kernels import _numbers

Array: TypeAlias = NDArray[Any]

EXACT_IN_FLOAT = np.float64(2**53)

_RAGGED_LABELS = (
    "Sequence of sequences are no longer supported as a legacy multi-label data representation, "
    "so pass an indicator matrix"
)
_LONGEST_PADDED = 64  # NumPy pads every string to the longest, so longer ones stay objects.


def is_sparse(obj: object) -> bool:
    return is_instance(obj, "scipy.sparse", "sparray", "spmatrix")


def is_array_like(obj: object) -> bool:
    """Whether `obj` is a dense or sparse collection of rows."""
    if isinstance(obj, np.ndarray | list):
        return True
    if isinstance(obj, str | bytes | np.generic):
        return False
    signs = ("__len__", "shape", "__array__", "__arrow_c_stream__", "__arrow_c_array__")
    # A lazy one passes, so that reading it can say what to do.
    return any(hasattr(obj, sign) for sign in signs) or not is_in_memory(obj)


def row_count(obj: Any, name: str) -> int:
    """The length of the first axis, without reading the values if they can say it."""
    if type(obj) is not np.ndarray:
        if isinstance(obj, list):
            return len(obj)
        held = container(obj, name)
        held.check_in_memory()
        if isinstance(held, Frame):  # The length of its source may count columns.
            return held.shape[0]
        obj = held.source
    shape = getattr(obj, "shape", None)
    if shape is None and hasattr(obj, "__len__"):
        return len(obj)
    if shape is None and (hasattr(obj, "__array__") or hasattr(obj, "__dlpack__")):
        shape = container(obj, name).array().shape
    if shape is None:
        raise TypeError(f"Expected sequence or array-like for {name}, got {type(obj)}.")
    if not shape:
        raise TypeError(
            f"Input should have at least 1 dimension, but {name} is the scalar {obj!r}, which "
            "cannot be considered a valid collection."
        )
    return shape[0] if isinstance(shape[0], int) else len(obj)


def shape_of(obj: Any, name: str) -> tuple[int, ...]:
    """The shape of any container, for which at most its first row is converted."""
    n_rows = row_count(obj, name)
    held = container(obj, name)
    if isinstance(held, Frame):
        return held.shape
    if hasattr(held.source, "shape"):
        return tuple(held.source.shape)
    first = held.take(np.zeros(min(n_rows, 1), np.int64))
    return (n_rows, *as_array_with_gaps(first, name).shape[1:])


def check_same_length(**named: Any) -> int:
    """The number of rows that the arguments share. Those that are None do not count."""
    lengths = {name: row_count(obj, name) for name, obj in named.items() if obj is not None}
    if len(set(lengths.values())) > 1:
        raise ValueError(
            f"Found input variables with inconsistent numbers of samples: {[*lengths.values()]}. "
            f"{', '.join(lengths)} must have the same number of rows."
        )
    return next(iter(lengths.values()), 0)


def as_array(obj: Any, name: str) -> Array:
    """`obj` as an array, with integers exact and without a copy where there need be none."""
    if type(obj) is np.ndarray:
        return obj
    array = as_array_with_gaps(obj, name)
    if array.dtype.kind == "O":
        for row, item in enumerate(array.flat):
            if is_missing(item):
                raise missing_value(name, row, array.shape)
    return array


def as_array_with_gaps(obj: Any, name: str) -> Array:
    """As `as_array`, but a null or masked entry is kept, as an object that `is_missing`."""
    if type(obj) is np.ndarray:
        return obj
    if isinstance(obj := only_column(obj, name), list | tuple):
        return from_list(obj, name, _RAGGED_LABELS)
    return container(obj, name).array()


def from_list(items: list[Any] | tuple[Any, ...], name: str, if_ragged: str) -> Array:
    """A list of any depth as an array that changes no value. `if_ragged` explains that error."""
    if items and isinstance(items[0], str):  # NumPy's own strings would spell out a NaN.
        return np.fromiter(items, object, len(items))
    if (plain := _numbers.from_list(items)) is not None:
        return plain
    # NumPy would drop the mask of a masked row, and cannot read every kind of tensor.
    if any(hasattr(kind, "__dlpack__") for kind in set(map(type, items)) - {np.ndarray}):
        items = [as_array_with_gaps(item, name) for item in items]
    try:
        array = np.array(items)
    except ValueError as error:
        raise ValueError(f"The rows of {name} differ in length: {if_ragged}.") from error
    if array.dtype.kind == "U":
        return np.array(items, object)
    return unboxed(np.array(items, object)) if may_be_rounded(array) else array


def side_by_side(columns: list[Array], n_rows: int) -> Array:
    """Vectors as the columns of a matrix, of objects if no other dtype holds them all exactly."""
    kinds = {column.dtype.kind for column in columns}
    if any(column.ndim != 1 for column in columns):
        columns, kinds = [np.fromiter(column, object, n_rows) for column in columns], {"O"}
    if len(kinds) == 1 or kinds <= set("biuf"):
        matrix = np.array(columns).reshape(len(columns), n_rows).T
        if kinds == {"f"} or not may_be_rounded(matrix):
            return matrix
    # Casting would turn the finest dates into bare integers, so they are boxed one by one.
    boxed = [np.fromiter(c, object) if c.dtype.kind in "mM" else c.astype(object) for c in columns]
    return np.array(boxed).T


def unnested(obj: Any, name: str) -> Any:
    """A column with a list of scores in each cell as a matrix, and anything else unchanged."""
    column = only_column(obj, name)
    if (matrix := container(column, name).matrix_of_lists()) is not None:
        return matrix
    if getattr(column, "ndim", 1) != 1 or not hasattr(column, "__array__"):
        return obj
    if not row_count(column, name):
        return obj
    head = as_array_with_gaps(container(column, name).take(np.zeros(1, np.int64)), name)
    if head.dtype != object or not isinstance(head[0], list | tuple | np.ndarray):
        return obj
    cells = as_array_with_gaps(column, name).tolist()
    return from_list(cells, name, "each needs a score, or a 0 or 1, for every class")


def is_missing(item: Any) -> bool:
    try:
        return item is None or bool(item != item)
    except TypeError:  # pandas.NA has no truth value.
        return True
    except ValueError:  # Neither has a nested array.
        return False


def missing_value(name: str, index: int, shape: tuple[int, ...]) -> ValueError:
    return ValueError(f"Input {name} contains NaN or another missing value {at(index, shape)}.")


def not_finite(value: Any, name: str, index: int, shape: tuple[int, ...]) -> ValueError:
    """The error for a NaN or an infinity at this flat index."""
    if np.isnan(value):
        return missing_value(name, index, shape)
    return ValueError(f"Input {name} contains infinity {at(index, shape)}.")


def at(index: int, shape: tuple[int, ...]) -> str:
    """Where the item with this flat index stands, for an error message."""
    if prod(shape[1:]) == 1:
        return f"at row {index}"
    return f"at index {tuple(map(int, np.unravel_index(index, shape)))}"


def block(array: Array, start: int, stop: int, dtype: DTypeLike | None = None) -> Array:
    """Rows `start` to `stop`: contiguous, aligned and in native byte order."""
    return clean(array[start:stop], dtype)


def clean(array: Array, dtype: DTypeLike | None = None) -> Array:
    if dtype is None and not array.dtype.isnative:
        dtype = array.dtype.newbyteorder()
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.aligned else array.copy()


def flat_rows(array: Array, start: int, stop: int, n_axes: int) -> Array:
    """Rows of `array` as if its first `n_axes` axes were one, copying little more than those."""
    if n_axes == 1:
        return array[start:stop]
    inner = prod(array.shape[1:n_axes])
    first, last = start // inner, (stop - 1) // inner
    if inner <= stop - start:
        covering = array[first : last + 1].reshape(-1, *array.shape[n_axes:])
        return covering[start - first * inner : stop - first * inner]
    parts = [
        flat_rows(array[i], max(start - i * inner, 0), min(stop - i * inner, inner), n_axes - 1)
        for i in range(first, last + 1)
    ]
    return parts[0] if first == last else np.concatenate(parts)


def exact_array(items: Sequence[Any]) -> Array:
    """Scalars as a vector of the plainest dtype that changes none of them."""
    if set(map(type, items)) == {str}:
        is_plain = max(map(len, items)) <= _LONGEST_PADDED and "\0" not in "".join(items)
        return np.array(items, None if is_plain else object)
    plain = [item.item() if _is_numpy_number(item) else item for item in items]
    if all(map(_has_dtype, plain)):
        for dtype in (None, np.int64, np.uint64):
            try:
                array = np.array(plain, dtype)
            except (OverflowError, TypeError, ValueError):
                continue
            if array.dtype.kind in "mM" or _same_items(array.tolist(), plain):
                return array
    return np.fromiter(plain, object, len(plain))


def unboxed(array: Array) -> Array:
    """An array of objects as an `exact_array` of the same shape; any other unchanged."""
    if array.dtype.kind != "O":
        return array
    return exact_array(array.ravel().tolist()).reshape(array.shape)


def as_reals(array: Array, name: str, kinds: str = "biuf") -> Array:
    """`array` in a dtype of one of these kinds."""
    array = unboxed(array)
    if array.dtype.kind in kinds:
        return array
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must be real.")
    if array.dtype.kind != "O":
        raise ValueError(f"{name} must hold numbers, not {array.dtype}.")
    try:  # Decimals, fractions and very long integers.
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from error


def _is_numpy_number(item: Any) -> bool:
    return isinstance(item, np.number | np.bool) and not isinstance(item, np.timedelta64)


def _has_dtype(item: Any) -> bool:
    if isinstance(item, str | bytes):
        return len(item) <= _LONGEST_PADDED
    return isinstance(item, int | float | complex | np.generic)


def _same_items(left: list[Any], right: list[Any]) -> bool:
    return left == right or all(
        a == b or (a != a and b != b) for a, b in zip(left, right, strict=True)
    )


def may_be_rounded(array: Array) -> bool:
    """Whether integers could have lost digits on their way into this array."""
    return array.dtype.kind == "f" and bool(np.count_nonzero(np.abs(array) >= EXACT_IN_FLOAT))
