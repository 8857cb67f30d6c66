"""No result depends on the number of threads, or on which build of the kernels runs."""

import json
import os
import subprocess
import sys

import battery
import pytest

import foldwise as fw


@pytest.fixture(scope="module")
def on_one_thread():
    with fw.threads(1):
        return battery.digests()


@pytest.mark.parametrize("n_threads", [2, 7])
def test_any_number_of_threads(on_one_thread, n_threads):
    with fw.threads(n_threads):
        assert battery.digests() == on_one_thread


def test_the_other_build(on_one_thread):
    environment = os.environ | {"FOLDWISE_BASELINE": str(int(fw._kernels.USES_V3))}
    other = json.loads(subprocess.check_output([sys.executable, battery.__file__], env=environment))
    if not fw._kernels.USES_V3 and not other["uses_v3"]:
        pytest.skip("this processor runs only the baseline")
    assert other == {"uses_v3": not fw._kernels.USES_V3, "digests": on_one_thread}
