"""SciPy's sparse arrays and matrices. The code that accepts them asks `is_sparse` first."""

from typing import Any

from foldwise._inputs.arrays import Array
from foldwise._inputs.containers import Container


class _Sparse(Container):
    def array(self) -> Array:
        raise TypeError(f"Sparse data was passed for {self.name}, but dense data is required.")

    def take(self, rows: Array) -> Any:
        return self.source.tocsr()[rows]


ADAPTERS = {"sparray": _Sparse, "spmatrix": _Sparse}
