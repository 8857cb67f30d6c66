import pytest


@pytest.fixture(autouse=True)
def _in_this_thread():
    """Small graphs run fastest so. A test that wants another scheduler names it."""
    with pytest.importorskip("dask").config.set(scheduler="synchronous"):
        yield


@pytest.fixture(scope="session")
def client():
    """Two worker processes on this machine."""
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            # The scheduler serves health checks even so, by default on a fixed port.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client
