"""Times every contender on every workload, and checks that their answers agree."""

import pkgutil
import time
from functools import lru_cache
from importlib import import_module

import pytest
import workloads
from workload import LIMIT

SECONDS_PER_CONTENDER = 0.5
SECONDS_PER_ROUND = 0.002

WORKLOADS = {
    workload.name: workload
    for part in pkgutil.iter_modules(workloads.__path__)
    for workload in import_module(f"workloads.{part.name}").WORKLOADS
}
ENTRIES = [(name, entrant) for name in WORKLOADS for entrant in WORKLOADS[name].contenders]

pytestmark = pytest.mark.filterwarnings("ignore")


@lru_cache(maxsize=1)
def arguments_and_answer(name):
    workload = WORKLOADS[name]
    arguments = workload.make()
    return arguments, workload.contenders[workload.baseline](*arguments)


@pytest.mark.parametrize(("name", "contender"), ENTRIES)
def test_speed(benchmark, name, contender):
    workload = WORKLOADS[name]
    arguments, expected = arguments_and_answer(name)
    run = workload.contenders[contender]
    answer = run(*arguments)
    if contender != LIMIT:
        workload.agree(answer, expected)
    del answer
    if benchmark.disabled:
        return

    started = time.perf_counter()
    run(*arguments)
    seconds = time.perf_counter() - started
    calls = max(1, int(SECONDS_PER_ROUND / seconds))
    rounds = max(2, int(SECONDS_PER_CONTENDER / (seconds * calls)))
    benchmark.group, benchmark.name = name, contender
    benchmark.extra_info.update(
        contender=contender, baseline=workload.baseline, target=workload.target
    )
    benchmark.pedantic(run, arguments, rounds=rounds, iterations=calls)
