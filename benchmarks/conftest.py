import chart
import pytest
import ratios
from workload import OURS

ROWS = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--chart", metavar="FILE.svg", help="draw the speed-ups in this file")


def pytest_configure(config):
    config.stash[ROWS] = {}


@pytest.fixture(autouse=True)
def keep_best_time(request, benchmark):
    yield
    if benchmark.stats:
        info = benchmark.extra_info
        row = ratios.Row(benchmark.group, info["baseline"], info["target"])
        row = request.config.stash[ROWS].setdefault(row.name, row)
        row.seconds[info["contender"]] = benchmark.stats.stats.min


@pytest.hookimpl(wrapper=True)
def pytest_terminal_summary(terminalreporter, config):
    result = yield
    rows = [row for row in config.stash[ROWS].values() if {OURS, row.baseline} <= set(row.seconds)]
    if rows:
        terminalreporter.section("ratios of best times")
        terminalreporter.write_line(ratios.table(rows))
        if path := config.getoption("chart"):
            chart.draw(rows, path)
    return result
