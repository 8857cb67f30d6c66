"""The minimum and maximum of each column, as a value that merges and scales."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from html import escape
from itertools import islice
from typing import Any, NoReturn, ParamSpec

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from foldwise._inputs.arrays import Array
from foldwise._inputs.containers import column_names
from foldwise._inputs.numeric.tables import FLOAT64, Table, as_numbers, as_table
from foldwise._kernels import _bounds, _plans
from foldwise._public import PublicName, shared_text
from foldwise._scaling.bounds import HIGH, LOW, finite_bounds, merged
from foldwise._scaling.mapping import (
    Limits,
    as_limits,
    as_result_dtype,
    check_out,
    map_into,
    map_to_new,
)
from foldwise._scaling.names import Names, are_text, contradict, misplaced
from foldwise._scaling.noise import TINY, noise_columns, warn_of_noise, without_noise

P = ParamSpec("P")

_MOST_SHOWN = 30  # Columns in the HTML listing.

_documented = shared_text(
    table="""
    X : array-like or data frame of shape (n_rows, n_columns)
        Numbers. NaN, nulls and masked entries are missing values, and an infinity is refused.
    """,
    result="""
    dtype : {float16, float32, float64}, optional
        The type of the result. By default floats keep theirs, and the rest becomes float64.
    out : ndarray of shape (n_rows, n_columns), optional
        Receives the result, and may be `X` itself. A call that fails does not write to it.
    """,
)


def _opening_pickles(init: Callable[P, None]) -> Callable[P, None]:
    """Make a stored range scale as it did when it was stored.

    A pickle passes two lists, a dtype's name and the names, all by position. One from 0.1.0 says no
    more, and that release took no column for noise. A later one then sets its noise columns.
    """

    @wraps(init)
    def opening(*args: P.args, **kwargs: P.kwargs) -> None:
        init(*args, **kwargs)
        if [*map(type, args[1:])] in ([list, list, str, tuple], [list, list, str, type(None)]):
            object.__setattr__(args[0], "_noise", ())

    return opening


class ColumnRange:
    """The minimum and maximum of each column of a table. `column_range` finds one.

    `left | right` is the range of both tables' rows. Integers stay exact, however large, and
    ranges that have the same bounds and scale alike are equal. The range of a data frame refuses to
    scale or merge with columns whose names contradict their positions.

    Parameters
    ----------
    min, max : array-like of shape (n_columns,)
        Known bounds. Both are NaN for a column without values.
    dtype : dtype, optional
        The type of the data, by default that of the bounds. Its precision decides which
        columns differ only by rounding noise, and so count as constant.
    names : sequence, optional
        The name of each column.

    Examples
    --------
    >>> import foldwise as fw
    >>> span = fw.ColumnRange([0, 10], [4, 20]) | fw.column_range([[8, 15]])
    >>> span.scale([[2, 20]]).tolist()
    [[0.25, 1.0]]
    """

    __slots__ = ("_bounds", "_dtype", "_names", "_noise")
    _bounds: Array
    _dtype: np.dtype[Any]
    _names: Names
    _noise: tuple[int, ...]

    @_opening_pickles
    def __init__(
        self,
        min: ArrayLike,
        max: ArrayLike,
        dtype: DTypeLike | None = None,
        names: Sequence[Hashable] | None = None,
    ) -> None:
        lows, highs = _one_row(min, "min"), _one_row(max, "max")
        if lows.shape != highs.shape:
            raise ValueError(f"min has {lows.shape[1]} columns, but max has {highs.shape[1]}.")
        low_bounds, high_bounds = finite_bounds(lows), finite_bounds(highs)
        bounds = np.hstack([low_bounds[:, :HIGH], high_bounds[:, HIGH:]])
        disordered = (bounds != merged(low_bounds, high_bounds)).any(axis=1)
        if disordered.any():
            raise ValueError(
                f"min must not exceed max, and neither may be NaN alone, as in column "
                f"{disordered.argmax()}."
            )
        dtype = np.result_type(lows.dtype, highs.dtype) if dtype is None else np.dtype(dtype)
        _check_holds(dtype, bounds)
        if names is not None and len(names) != len(bounds):
            raise ValueError(f"names has {len(names)} columns, but min has {len(bounds)}.")
        plain = (
            () if names is None else (n.item() if isinstance(n, np.generic) else n for n in names)
        )
        _fill(self, bounds, dtype, tuple(plain))

    @property
    def names(self) -> tuple[Any, ...] | None:
        """The columns' names if they are all strings, and otherwise None."""
        return self._names if are_text(self._names) else None

    @property
    def min(self) -> NDArray[Any]:
        """Each column's minimum, in the data's dtype. NaN marks a column without values."""
        return self._end(LOW)

    @property
    def max(self) -> NDArray[Any]:
        """Each column's maximum, in the data's dtype. NaN marks a column without values."""
        return self._end(HIGH)

    @_documented
    def scale(
        self,
        X: Any,
        *,
        feature_range: tuple[float, float] = (0, 1),
        clip: bool = False,
        dtype: DTypeLike | None = None,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]:
        """Map each column's minimum and maximum exactly on to the ends of `feature_range`.

        A constant column is shifted to the lower end. So is, with a warning, a column that looks
        like rounding noise around zero: it holds a negative value, its range is below ten machine
        epsilons, and another column's is 0.001 or more.

        Parameters
        ----------
        $table
        feature_range : (low, high), default (0, 1)
            Where each column's minimum and maximum land.
        clip : bool, default False
            Move results that fall outside `feature_range` to its nearer end.
        $result

        Returns
        -------
        ndarray of shape (n_rows, n_columns)
            The scaled table, with NaN for a missing value.

        Examples
        --------
        >>> import foldwise as fw
        >>> fw.ColumnRange([0], [4]).scale([[1], [8]], clip=True).tolist()
        [[0.25], [1.0]]
        """
        limits = as_limits(feature_range)
        return self._map(X, plan_of(self, limits), limits if clip else None, dtype, out)

    @_documented
    def unscale(
        self,
        X: Any,
        *,
        feature_range: tuple[float, float] = (0, 1),
        dtype: DTypeLike | None = None,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]:
        """Undo `scale`: map `feature_range` back to the data's units.

        Parameters
        ----------
        $table
        feature_range : (low, high), default (0, 1)
            The range that `X` was scaled to.
        $result

        Returns
        -------
        ndarray of shape (n_rows, n_columns)
            The table in its own units, with NaN for a missing value.

        Examples
        --------
        >>> import foldwise as fw
        >>> fw.ColumnRange([10], [20]).unscale([[0.5]]).tolist()
        [[15.0]]
        """
        return self._map(X, plan_of(self, as_limits(feature_range), inverse=True), None, dtype, out)

    def __or__(self, other: ColumnRange) -> ColumnRange:
        if not isinstance(other, ColumnRange):
            return NotImplemented
        if len(self._bounds) != len(other._bounds):
            raise ValueError(
                f"Cannot merge the ranges of {len(self._bounds)} and {len(other._bounds)} columns."
            )
        check_names(other._names, self, "the other range")
        names = self.names or other.names or self._names or other._names
        # The dtype of a table without values is often a guess.
        for kept, dropped in (self, other), (other, self):
            if _bounds.count_empty(dropped._bounds) == len(dropped._bounds):
                return from_bounds(kept._bounds, kept._dtype, names)
        dtype = np.promote_types(self._dtype, other._dtype)
        return from_bounds(merged(self._bounds, other._bounds), dtype, names)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ColumnRange):
            return NotImplemented
        return np.array_equal(self._bounds, other._bounds) and self._noise == other._noise

    def __hash__(self) -> int:
        return hash(self._bounds[:, [LOW, HIGH]].tobytes())

    def __repr__(self) -> str:
        low, high = (np.array2string(end, separator=", ") for end in (self.min, self.max))
        return f"ColumnRange(min={low}, max={high})"

    def _repr_html_(self) -> str:
        columns = zip(self._names or range(len(self._bounds)), self.min, self.max, strict=True)
        rows = [
            f"<tr><th>{escape(str(name))}</th><td>{low}</td><td>{high}</td></tr>"
            for name, low, high in islice(columns, _MOST_SHOWN)
        ]
        if (n_more := len(self._bounds) - _MOST_SHOWN) > 0:
            rows.append(f'<tr><td colspan="3">and {n_more} more columns</td></tr>')
        return f"<table><tr><th>column</th><th>min</th><th>max</th></tr>{''.join(rows)}</table>"

    def __reduce__(self) -> tuple[Any, ...]:
        ends = _exact(self._bounds, LOW), _exact(self._bounds, HIGH)
        kind = PublicName("foldwise:ColumnRange") if type(self) is ColumnRange else type(self)
        return kind, (*ends, self._dtype.name, self._names or None), {"noise": self._noise}

    def __setstate__(self, state: dict[str, Any]) -> None:
        object.__setattr__(self, "_noise", state["noise"])

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("A ColumnRange cannot be changed.")

    __delattr__ = __setattr__

    def _end(self, end: int) -> Array:
        heads = self._bounds[:, end]
        is_empty = np.isinf(heads)
        is_float = self._dtype.kind == "f" or is_empty.any()
        if is_float and self._bounds[:, end + 1].any():  # No float holds these integers.
            values = np.array(_exact(self._bounds, end), object)
        elif self._dtype.kind == "f":
            values = np.where(is_empty, np.nan, heads).astype(self._dtype)
        else:
            values = np.array(_exact(self._bounds, end), FLOAT64 if is_float else self._dtype)
        values.flags.writeable = False
        return values

    def _map(
        self, X: Any, plan: Array, clip: Limits | None, dtype: DTypeLike | None, out: Array | None
    ) -> Array:
        table = as_table(X, "X")
        check_width(table.shape[1], self)
        if self._names:
            check_names(_names_of(X), self, "X")
        if self._noise:
            warn_of_noise(self._noise, lambda j: f"Column {self._names[j] if self._names else j!r}")
        if out is None:
            return map_to_new(table, plan, clip, None if dtype is None else as_result_dtype(dtype))
        check_out(out, table, dtype)
        return map_into(table, plan, clip, out)


@_documented
def column_range(X: Any) -> ColumnRange:
    """Find the minimum and maximum of each column, in one pass.

    An array is not copied. A data frame may be, in bands of columns unless it is small or short.

    NaN, nulls and masked entries are skipped. A column without values has NaN bounds, which any
    other bounds replace in a merge, so a batch may have no rows. An infinity, or a column that
    does not hold numbers, is refused by name.

    Parameters
    ----------
    $table

    Returns
    -------
    ColumnRange

    Examples
    --------
    >>> import foldwise as fw
    >>> fw.column_range([[1.0, 50.0], [3.0, None], [2.0, 10.0]])
    ColumnRange(min=[ 1., 10.], max=[ 3., 50.])
    """
    table = as_table(X, "X")
    return from_bounds(finite_bounds(table), table.dtype, _names_of(X))


def from_bounds(bounds: Array, dtype: np.dtype[Any], names: Names = ()) -> ColumnRange:
    return _fill(object.__new__(ColumnRange), bounds, dtype, names)


def some_columns(span: ColumnRange, first: int, n_columns: int) -> ColumnRange:
    """Part of a range. Which columns are noise was decided over the whole, and stays so."""
    columns = range(first, first + n_columns)
    names = span._names[first : columns.stop] or tuple(columns)
    part = from_bounds(span._bounds[first : columns.stop], span._dtype, names)
    object.__setattr__(part, "_noise", tuple(j - first for j in span._noise if j in columns))
    return part


def side_by_side(spans: list[ColumnRange]) -> ColumnRange:
    """The range of a table whose columns are those of `spans`, from left to right."""
    if len(spans) == 1:
        return spans[0]
    dtype = np.result_type(*{span._dtype for span in spans})
    return from_bounds(np.concatenate([span._bounds for span in spans]), dtype)


def plan_of(span: ColumnRange, limits: Limits, *, inverse: bool = False) -> Array:
    bounds = without_noise(span._bounds, span._noise)
    return _plans.plan(bounds, _tiny(span._dtype), *limits, inverse)


def check_width(n_columns: int, span: ColumnRange) -> None:
    if n_columns != len(span._bounds):
        raise ValueError(f"X has {n_columns} columns, but the range has {len(span._bounds)}.")


def check_names(names: Names, span: ColumnRange, owner: str) -> None:
    if contradict(names, span._names):
        raise misplaced(names, span._names, owner, "the range")


def _names_of(X: Any) -> Names:
    return () if type(X) is np.ndarray else tuple(column_names(X) or ())


def _tiny(dtype: np.dtype[Any]) -> float:
    return TINY[dtype.itemsize] if dtype.kind == "f" else 0.0


def _fill(span: ColumnRange, bounds: Array, dtype: np.dtype[Any], names: Names) -> ColumnRange:
    object.__setattr__(span, "_names", names)
    object.__setattr__(span, "_bounds", bounds)
    object.__setattr__(span, "_dtype", dtype)
    object.__setattr__(span, "_noise", noise_columns(bounds, _tiny(dtype)))
    return span


def _exact(bounds: Array, end: int) -> list[float]:
    """One end of each column as a Python number."""
    heads, tails = bounds[:, end], bounds[:, end + 1]
    pairs = zip(np.where(np.isinf(heads), np.nan, heads).tolist(), tails.tolist(), strict=True)
    return [int(head) + int(tail) if tail else head for head, tail in pairs]


def _one_row(values: Any, name: str) -> Table:
    row = as_numbers(values, name)
    if row.ndim != 1:
        raise ValueError(f"{name} must have one value for each column, got shape {row.shape}.")
    return as_table(row[np.newaxis], name)


def _check_holds(dtype: np.dtype[Any], bounds: Array) -> None:
    if dtype.kind not in "iuf" or dtype.itemsize > 8 or not dtype.isnative:
        raise TypeError(f"dtype must be an integer or float type of at most 64 bits, got {dtype}.")
    if dtype.kind == "f":
        heads = bounds[:, [LOW, HIGH]]
        with np.errstate(over="ignore"):
            holds = np.array_equal(heads.astype(dtype), heads)
    else:
        info = np.iinfo(dtype)
        ends = [end for end in _exact(bounds, LOW) + _exact(bounds, HIGH) if end == end]
        holds = all(info.min <= end <= info.max and end == int(end) for end in ends)
    if not holds:
        raise ValueError(f"dtype {dtype} cannot hold min and max exactly.")
