"""narwhals' own frames and series, and through them any other frame that narwhals knows."""

from typing import Any

from foldwise._inputs.arrays import Array
from foldwise._inputs.containers import Container, Frame


class _Series(Container):
    def inner(self) -> Any:
        return self.source.to_native()


class _DataFrame(Frame):
    def column_names(self) -> list[Any]:
        return list(self.source.columns)

    def column(self, position: int) -> Any:
        return self.source[:, position].to_native()

    def take(self, rows: Array) -> Any:
        return self.source[rows]

    def with_values(self, values: Array, rows: Array) -> Any:
        import narwhals.stable.v2 as nw

        return nw.from_numpy(values, self.source.columns, backend=self.source.implementation)


class _Native(_DataFrame):
    """A frame that the user did not wrap in narwhals, and so does not get back in it."""

    def take(self, rows: Array) -> Any:
        return super().take(rows).to_native()

    def with_values(self, values: Array, rows: Array) -> Any:
        return super().with_values(values, rows).to_native()


class _LazyFrame(Container):
    def remedy(self) -> str:
        return f"{self.name} is a lazy frame. Call .collect() first."


def from_native(obj: Any, name: str) -> Frame | None:
    """`obj` behind an adapter, if narwhals knows it as a frame in memory."""
    import narwhals.stable.v2 as nw

    frame = nw.from_native(obj, eager_only=True, pass_through=True)
    return _Native(frame, name) if isinstance(frame, nw.DataFrame) else None


ADAPTERS = {"DataFrame": _DataFrame, "Series": _Series, "LazyFrame": _LazyFrame}
