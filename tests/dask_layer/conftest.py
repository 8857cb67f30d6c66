import pytest


@pytest.fixture(autouse=True)
def _in_this_thread():
    """Small graphs run fastest so. A test that wants another scheduler names it."""
    with pytest.importorskip("dask").config.set(scheduler="synchronous"):
        yield
