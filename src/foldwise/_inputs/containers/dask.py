"""Dask's lazy collections, which belong to `foldwise.dask`.

Computing them here could exhaust the memory. It could also pair the wrong rows, because two
columns of a shuffled frame need not come out in one order when each is computed on its own.
"""

from foldwise._inputs.containers import Container


class _Lazy(Container):
    def remedy(self) -> str:
        return (
            f"{self.name} is a lazy Dask collection, and this function works in memory. Use "
            "foldwise.dask. Or, if the data fits, compute it first: select the columns after "
            "frame.compute(), so that their rows stay paired."
        )


ADAPTERS = {"DaskMethodsMixin": _Lazy}
