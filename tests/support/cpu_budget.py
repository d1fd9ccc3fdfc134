"""A pytest plugin: `--cpu-budget` prints each folder's CPU seconds, and fails one that overspends.

CPU time, unlike wall time, barely depends on what else the machine is doing.
"""

import os
from collections import Counter
from contextlib import suppress
from pathlib import PurePosixPath

import psutil
import pytest

# About three times what each folder takes, since machines differ.
BUDGET_SECONDS = {
    "tests": 450,
    "tests/gate": 650,
    "tests/install": 380,
    "tests/prove": 180,
    "tests/review": 350,
    "tests/server": 900,
    "tests/stress": 350,
}
DEFAULT_BUDGET_SECONDS = 240

_PROPERTY = "cpu_seconds"


def pytest_addoption(parser):
    parser.addoption(
        "--cpu-budget", action="store_true", help="Fail if a test folder passes its CPU budget."
    )


def pytest_configure(config):
    if config.getoption("--cpu-budget"):
        config.pluginmanager.register(Meter())
        if not hasattr(config, "workerinput"):
            config.pluginmanager.register(Totals())


def folder_of(node_id):
    return "/".join(PurePosixPath(node_id.partition("::")[0]).parent.parts[:2])


def budget_of(folder):
    return BUDGET_SECONDS.get(folder, DEFAULT_BUDGET_SECONDS)


def cpu_seconds():
    """Of this process and its descendants, even those that a shared fixture keeps running."""
    seconds = sum(os.times()[:4])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return seconds


class Meter:
    """Runs beside the tests. A folder's last test carries the reading in its report."""

    def pytest_collection_finish(self):
        self._reading = cpu_seconds()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item, nextitem):
        try:
            return (yield)
        finally:
            if nextitem is None or folder_of(nextitem.nodeid) != folder_of(item.nodeid):
                previous, self._reading = self._reading, cpu_seconds()
                # A descendant that ends as an orphan takes its seconds out of the count.
                item.user_properties.append((_PROPERTY, max(0, self._reading - previous)))


class Totals:
    """Adds up the readings of all workers."""

    def __init__(self):
        self._seconds = Counter()

    def pytest_runtest_logreport(self, report):
        self._seconds[folder_of(report.nodeid)] += dict(report.user_properties).get(_PROPERTY, 0)

    def pytest_sessionfinish(self, session):
        if self._overspent() and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        terminalreporter.section("CPU seconds")
        for folder, seconds in self._seconds.most_common():
            terminalreporter.line(f"{seconds:6.0f} of {budget_of(folder):4}  {folder}")
        terminalreporter.line(f"{self._seconds.total():6.0f} in all")
        for folder in self._overspent():
            terminalreporter.line(
                f"{folder} is over its CPU budget. Share its set-up, or raise the budget in "
                "tests/support/cpu_budget.py.",
                red=True,
            )

    def _overspent(self):
        return [folder for folder, seconds in self._seconds.items() if seconds > budget_of(folder)]
