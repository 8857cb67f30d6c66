"""A pytest plugin that runs scikit-learn's own tests under `foldwise.patch()`."""

from contextlib import ExitStack

import pytest
from deselected import DESELECTED

import foldwise
from foldwise._backend import swaps, tally

MOST_DESELECTED = 15
LEAST_NATIVE_SHARE = 0.95

CALLS = pytest.StashKey()


def pytest_configure(config):
    stack = ExitStack()
    config.add_cleanup(stack.close)
    stack.enter_context(foldwise.patch())
    config.stash[CALLS] = stack.enter_context(tally.recording())


def pytest_collection_modifyitems(config, items):
    dropped = [item for item in items if f"{item.module.__name__}::{item.name}" in DESELECTED]
    if len(DESELECTED) > MOST_DESELECTED:
        raise pytest.UsageError(f"At most {MOST_DESELECTED} tests may be deselected.")
    config.hook.pytest_deselected(items=dropped)
    items[:] = [item for item in items if item not in dropped]


def native_share(calls):
    returned = sum(count for call, count in calls.items() if call.returned)
    native = sum(count for call, count in calls.items() if call.returned and not call.reason)
    return native / max(returned, 1)


def pytest_sessionfinish(session):
    if native_share(session.config.stash[CALLS]) < LEAST_NATIVE_SHARE:
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    calls = config.stash[CALLS]
    share = native_share(calls)
    terminalreporter.section("calls under the patch")
    terminalreporter.write_line(tally.summary(calls, swaps.left_alone))
    terminalreporter.write_line(
        f"{share:.2%} of the calls that returned ran natively; {LEAST_NATIVE_SHARE:.0%} must.",
        red=share < LEAST_NATIVE_SHARE,
    )
