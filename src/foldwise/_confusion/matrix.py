"""The confusion matrix as a value."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, Self

from numpy.typing import ArrayLike

from foldwise._confusion import display
from foldwise._confusion.base import PLAIN, Traits, axis_of_sum, check_total
from foldwise._confusion.given import checked
from foldwise._confusion.methods import Formula, MetricMethods
from foldwise._inputs.arrays import Array
from foldwise._public import PublicName

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class ConfusionMatrix(MetricMethods[float], display.Printable):
    """How often each true label (row) was given each predicted label (column).

    `confusion` makes one from labels, and the constructor from counts that you already have.
    Matrices add up with `+` and `sum`, even if their classes differ.

    Parameters
    ----------
    counts : array-like of shape (n_classes, n_classes)
        The counts. A data frame is refused if the names of its rows or columns contradict each
        other or `labels`.
    labels : array-like of shape (n_classes,)
        The class of each row and column.
    weighted : bool, default False
        Whether the counts are sums of sample weights. Fractional counts always are.
    ignore : label or iterable of labels, optional
        Classes whose true rows were left out. Predicting one is a miss, and it has no rates.

    Examples
    --------
    >>> import foldwise as fw
    >>> matrix = fw.ConfusionMatrix([[6, 2], [1, 3]], ["healthy", "ill"])
    >>> matrix + fw.confusion(["ill"], ["ill"])
    Confusion matrix (classes: 2, rows: 13, accuracy: 0.769)
    true \\ predicted  healthy    ill  recall
    healthy                 6      2   0.750
    ill                     1      4   0.800
    precision           0.857  0.667
    """

    __slots__ = ()

    def __init__(
        self, counts: ArrayLike, labels: Any, weighted: bool = False, *, ignore: Any = None
    ) -> None:
        self._keep(*checked(counts, labels, weighted, ignore))

    @classmethod
    def _adopt(
        cls, counts: Array, labels: Array, weighted: bool = False, traits: Traits = PLAIN
    ) -> Self:
        """Wrap arrays that nobody else will change, without checks or copies."""
        matrix = cls.__new__(cls)
        matrix._keep(counts, labels, weighted, traits)
        return matrix

    def __add__(self, other: ConfusionMatrix) -> ConfusionMatrix:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        labels, weighted, traits = axis_of_sum(self, other)
        # A matrix without classes adds nothing, not even its dtype.
        parts = [part._counts_for(labels) for part in (self, other) if len(part._labels)]
        if len(parts) < 2:
            return ConfusionMatrix._adopt((*parts, other._counts)[0], labels, weighted, traits)
        if parts[0].dtype.kind == parts[1].dtype.kind == "i":
            check_total(*parts)
        return ConfusionMatrix._adopt(parts[0] + parts[1], labels, weighted, traits)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        return self._has_same_counts(other)

    def __hash__(self) -> int:
        return hash((self._counts.shape, tuple(self._counts.diagonal().tolist())))

    def __reduce__(self) -> tuple[Any, ...]:
        is_ours = type(self) is ConfusionMatrix
        make = PublicName("foldwise:ConfusionMatrix") if is_ours else type(self)
        return make, (self._counts, self._labels, self._weighted), self._state() or None

    def to_frame(self) -> pd.DataFrame:
        """The counts as a pandas data frame.

        Returns
        -------
        pandas.DataFrame
            A row for each true label and a column for each predicted one.

        Examples
        --------
        >>> import foldwise as fw
        >>> fw.confusion(["a", "b", "b"], ["a", "a", "b"]).to_frame().loc["b"].tolist()
        [1, 1]
        """
        import pandas as pd

        index, columns = (pd.Index(self._labels, name=name) for name in ("true", "predicted"))
        return pd.DataFrame(self._counts, index, columns, copy=True)

    def report(self) -> pd.DataFrame:
        """The size and every rate of each class, as a pandas data frame.

        Returns
        -------
        pandas.DataFrame
            A row for each class that is not ignored, indexed by label. "support" counts the rows
            for which the class is true, and "predicted" those that were given it. Each rate has a
            column named after its method: "precision" is the PPV, and "recall" the sensitivity.

        Examples
        --------
        >>> import foldwise as fw
        >>> matrix = fw.ConfusionMatrix([[6, 2], [1, 3]], ["healthy", "ill"])
        >>> matrix.report().loc["ill", ["support", "precision", "recall"]].tolist()
        [4.0, 0.6, 0.75]
        """
        import pandas as pd

        labels, columns = self._report_columns()
        return pd.DataFrame(columns, pd.Index(labels, name="label"))

    def plot(
        self, ax: Axes | None = None, *, normalize: Literal["true", "pred", "all"] | None = None
    ) -> Axes:
        """Draw the matrix as a heat map. It needs matplotlib, which the `plot` extra installs.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        normalize : {"true", "pred", "all"}, optional
            Show shares in place of counts: of each true class, so that the diagonal is the recall;
            of each predicted class, so that it is the precision; or of all rows.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on. They name every class, up to 40 of them.

        Examples
        --------
        >>> import foldwise as fw
        >>> from matplotlib.figure import Figure
        >>> matrix = fw.ConfusionMatrix([[6, 2], [1, 3]], ["healthy", "ill"])
        >>> matrix.plot(Figure().subplots(), normalize="true").get_ylabel()
        'True label'
        """
        from foldwise._confusion.plot import heat_map

        return heat_map(self._counts, self._labels, ax, normalize)

    def _apply(self, formula: Formula) -> Any:
        return formula(self._counts)

    def _listings(self) -> list[display.Listing]:
        return [display.matrix_listing(self)]
