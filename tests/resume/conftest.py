import os

import pytest

from tests.follow_up.conftest import start  # noqa: F401
from tests.resume.sweep import Sweep

points = []


@pytest.fixture
def sweep(world, record_property):
    world.write({"README.md": "# Edited\n", "notes.txt": "mine\n"})
    sweep = Sweep(world, record_property)
    yield sweep
    assert not sweep.failures, "\n".join(sweep.failures)


def pytest_runtest_logreport(report):
    if report.when == "call":
        points.extend(value for name, value in report.user_properties if name == "points")


def kill_points():
    return sum(count for fault, _, count in points if fault == "SIGKILL")


def pytest_sessionfinish(session):
    """SWEEP is the fewest kill points that the run has to survive."""
    if kill_points() < int(os.environ.get("SWEEP") or 0):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    for fault, scenario, count in points:
        terminalreporter.line(f"{count:4}  {fault}: {scenario}")
    if needed := os.environ.get("SWEEP"):
        terminalreporter.line(f"{kill_points():4}  distinct kill points; {needed} are required")
