"""Prints a TAP line for each test, and skips what the back end or the run has no use for."""

import os

import foil_metal as foil
import pytest

pytest_plugins = ["pytester"]
lines = []


def pytest_configure(config):
    config.addinivalue_line("markers", "emulator: needs the emulator's checks")
    config.addinivalue_line("markers", "full: runs only under `make check-full`")
    config.addinivalue_line("filterwarnings", "error::foil_metal.KernelWarning")


def pytest_collection_modifyitems(items):
    if not os.environ.get("FOIL_TEST_FULL"):
        items[:] = [item for item in items if not item.get_closest_marker("full")]
    if not foil.default_device().has_checks:
        items[:] = [item for item in items if not item.get_closest_marker("emulator")]


def pytest_runtest_logreport(report):
    if report.failed:
        lines.append(f"not ok - {report.nodeid}")
        lines.extend(f"# {line}" for line in report.longreprtext.splitlines()[-25:])
    elif report.skipped:
        lines.append(f"ok - {report.nodeid} # SKIP {report.longrepr[2]}")
    elif report.when == "call":
        lines.append(f"ok - {report.nodeid}")


def pytest_terminal_summary(terminalreporter):
    terminalreporter.line("\n".join(["", *lines]))


@pytest.fixture(scope="session")
def kernels():
    return os.path.join(os.path.dirname(__file__), "kernels.metal")


@pytest.fixture(scope="session")
def lib(kernels):
    return foil.compile(kernels)
