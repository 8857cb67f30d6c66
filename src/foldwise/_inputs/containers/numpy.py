"""NumPy's arrays and their subclasses."""

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.containers import Container


class _Masked(Container):
    def array(self) -> Array:
        masked = self.source
        if not np.ma.is_masked(masked):
            return np.asarray(masked)
        return np.where(np.ma.getmaskarray(masked), np.array(None), np.ma.getdata(masked))


class _Matrix(Container):
    def array(self) -> Array:
        raise TypeError(f"np.matrix is not supported. Pass np.asarray({self.name}) instead.")


ADAPTERS = {"MaskedArray": _Masked, "matrix": _Matrix, "ndarray": Container}
