"""Times every contender on every workload, and checks that their answers agree."""

import pkgutil
import time
from functools import lru_cache
from importlib import import_module

import pytest
import workloads
from workload import LIMIT, OURS

SECONDS_PER_CONTENDER = 0.5
SECONDS_PER_ROUND = 0.002

WORKLOADS = {
    workload.name: workload
    for part in pkgutil.iter_modules(workloads.__path__)
    for workload in import_module(f"workloads.{part.name}").WORKLOADS
}
ENTRIES = [(name, entrant) for name in WORKLOADS for entrant in WORKLOADS[name].contenders]

pytestmark = pytest.mark.filterwarnings("ignore")


def timed(run, arguments):
    started = time.perf_counter()
    return run(*arguments), time.perf_counter() - started


@lru_cache(maxsize=1)
def baseline_run(name):
    workload = WORKLOADS[name]
    arguments = workload.make()
    return arguments, *timed(workload.contenders[workload.baseline], arguments)


@pytest.mark.parametrize(("name", "contender"), ENTRIES)
def test_speed(benchmark, name, contender):
    workload = WORKLOADS[name]
    run = workload.contenders[contender]
    arguments, expected, seconds = baseline_run(name)
    if contender != workload.baseline:
        answer, seconds = timed(run, arguments)
        if contender != LIMIT:
            workload.agree(answer, expected)
        del answer
    if benchmark.disabled:
        return

    if seconds < SECONDS_PER_CONTENDER or contender not in (workload.baseline, "NumPy"):
        seconds = timed(run, arguments)[1]  # The first call may have compiled or imported.
    calls = max(1, int(SECONDS_PER_ROUND / seconds))
    rounds = max(3 if contender == OURS else 1, int(SECONDS_PER_CONTENDER / (seconds * calls)))
    benchmark.group, benchmark.name = name, contender
    benchmark.extra_info.update(
        contender=contender, baseline=workload.baseline, target=workload.target
    )
    benchmark.pedantic(run, arguments, rounds=rounds, iterations=calls)
