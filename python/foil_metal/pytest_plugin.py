"""The pytest plugin: Foil's options as flags, and its reports as test failures.

It works through the environment alone. So it also sees the kernels of tinygrad, of MLX and of child
processes, and xdist's workers inherit it. Every process writes its reports to the folder that
FOIL_REPORT_DIR names, and the plugin empties that after each phase of a test.
"""

from __future__ import annotations

import os
import shutil
import tempfile
import warnings
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any

import pytest

from ._device import parse_checks
from ._errors import Error, KernelWarning, Report, check, fetch_reports, observers
from ._native import ffi, lib, taken_text, version

# Each is a flag --foil-NAME, a key foil_NAME in pytest's settings, and the variable FOIL_NAME.
SETTINGS = {
    "checks": ("LIST", "the checks to make: default, all, none, or kinds separated by commas"),
    "backend": ("NAME", "emulator or metal"),
    "seed": ("N", "shuffle the order of threadgroups and SIMD-groups"),
    "record": ("DIR", "record a trace, in which each dispatch has its test's name"),
    "coverage": ("FILE", "write the kernels' line coverage, in lcov's format"),
}
PATHS = ("record", "coverage")

# Where `foil exec` expects the reports. A worker cannot tell from the variable that it inherits.
OUTER_REPORTS = "foil_outer_reports"
STRAYS = "foil_strays"
NOTICE = "foil: kernels are interpreted"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("foil", "Metal kernels on Foil")
    for name, (metavar, explanation) in SETTINGS.items():
        group.addoption(f"--foil-{name}", metavar=metavar, help=explanation)
        parser.addini(f"foil_{name}", f"the default for --foil-{name}")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "foil_reports(*kinds): the test is meant to cause reports of these kinds"
    )
    # pytest only warns of an exception that ends a thread.
    config.addinivalue_line(
        "filterwarnings",
        r"error:(?s).*\nfoil_metal\.Fault\b:pytest.PytestUnhandledThreadExceptionWarning",
    )
    try:
        config.pluginmanager.register(Reporter(config), "foil-reporter")
    except Error as error:
        raise pytest.UsageError(f"foil: {error}") from None


def site(report: Report) -> tuple[object, ...]:
    return report.kind, report.kernel, report.frames


def joined(reports: Iterable[Report]) -> str:
    return "\n\n".join(report.text for report in reports)


def failure(message: str) -> pytest.ExceptionInfo[BaseException]:
    try:
        pytest.fail(message, pytrace=False)
    except pytest.fail.Exception:
        return pytest.ExceptionInfo.from_current()


def record_warning(item: pytest.Item, report: Report) -> None:
    warning = KernelWarning(report.text)
    message = warnings.WarningMessage(warning, KernelWarning, report.file, report.line)
    details = {"warning_message": message, "when": "runtest", "nodeid": item.nodeid}
    item.ihook.pytest_warning_recorded.call_historic(kwargs={**details, "location": None})


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        worker = getattr(config, "workerinput", None)
        self.environment = pytest.MonkeyPatch()
        config.add_cleanup(self.environment.undo)
        self.settings = {} if worker else self.apply_settings(config)
        self.outer = worker[OUTER_REPORTS] if worker else os.environ.get("FOIL_REPORT_DIR")

        self.root = Path(tempfile.mkdtemp(prefix="foil-pytest-"))
        config.add_cleanup(lambda: shutil.rmtree(self.root, ignore_errors=True))
        self.inbox, self.batch = self.root / "inbox", self.root / "batch"
        self.inbox.mkdir()
        self.batch.mkdir()
        self.environment.setenv("FOIL_REPORT_DIR", str(self.inbox))
        self.forwarded = 0

        self.delivered: set[tuple[object, ...]] = set()  # the test has had these from the module
        observers.append(self.note_delivery)
        config.add_cleanup(lambda: observers.remove(self.note_delivery))
        self.strays: list[str] = []  # errors that came from no test
        self.notices: dict[str, None] = {}

    def apply_settings(self, config: pytest.Config) -> dict[str, str]:
        settings = {}
        for name in SETTINGS:
            variable, flag = f"FOIL_{name.upper()}", config.getoption(f"foil_{name}")
            value = flag or (variable not in os.environ and config.getini(f"foil_{name}"))
            if value:
                base = config.invocation_params.dir if flag else config.rootpath
                settings[name] = str(base / value) if name in PATHS else value
                self.environment.setenv(variable, settings[name])
        if "checks" in settings:
            parse_checks(settings["checks"])
        # A conftest.py may have used Foil already. Otherwise it may yet set variables of its own.
        if settings:
            check(lib.foil_preferences_reload())
        if "record" in settings:
            check(lib.foil_recording_begin(os.fsencode(settings["record"])))
        if "coverage" in settings:
            check(lib.foil_coverage_begin(os.fsencode(settings["coverage"])))
        return settings

    def note_delivery(self, reports: Iterable[Report]) -> None:
        self.delivered.update(map(site, reports))

    def take(self) -> list[Report]:
        """Moves the reports so far to `batch`, where they wait for `pass_on`."""
        names = os.listdir(self.inbox)
        for name in names:
            (self.inbox / name).rename(self.batch / name)
        return fetch_reports(lib.foil_reports_gather, os.fsencode(self.batch)) if names else []

    def pass_on(self, were_expected: bool) -> None:
        """Hands the batch to `foil exec`, unless a passing test has asked for those reports."""
        for path in list(self.batch.iterdir()):
            if self.outer and path.suffix != ".reports":  # such as the mark that a watch was hit
                shutil.move(path, Path(self.outer, path.name))
            elif self.outer and not were_expected:
                self.forwarded += 1
                name = f"{self.root.name}-{self.forwarded:06}-{path.name}"
                shutil.move(path, Path(self.outer, name))
            else:
                path.unlink()
        self.delivered.clear()

    def take_strays(self) -> None:
        errors = [report for report in self.take() if not report.is_warning]
        unhandled = [report.text for report in errors if site(report) not in self.delivered]
        self.strays += unhandled
        self.pass_on(were_expected=bool(errors) and not unhandled)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self) -> None:
        self.take_strays()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        """The failure goes in before other plugins look, so that xfail works as for any other."""
        reports = self.take()
        wanted = {kind for mark in item.iter_markers("foil_reports") for kind in mark.args}
        news = [r for r in reports if r.kind not in wanted and site(r) not in self.delivered]
        errors = joined(report for report in news if not report.is_warning)
        absent = wanted - {report.kind for report in reports} if call.when == "call" else set()
        has_failed = call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception)
        if errors and not has_failed:
            call.excinfo = failure(errors)
        elif absent and not call.excinfo:
            call.excinfo = failure(f"there was no report of the kind {', '.join(sorted(absent))}")
        for report in news:
            if report.is_warning:
                record_warning(item, report)

        result = (yield).get_result()
        if errors and has_failed:
            result.sections.append(("Foil's reports", errors))
        has_errors = any(not report.is_warning or report.kind in wanted for report in reports)
        self.pass_on(were_expected=has_errors and not result.failed)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[OUTER_REPORTS] = self.outer

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.strays += getattr(node, "workeroutput", {}).get(STRAYS, [])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """pytest hides a passing test's output, but the user should hear that PoCL is missing."""
        lines = report.capstderr.splitlines() if report.passed else []
        self.notices.update(dict.fromkeys(line for line in lines if line.startswith(NOTICE)))

    def pytest_report_header(self) -> str:
        return ", ".join([f"foil: {version}", *(f"{k}={v}" for k, v in self.settings.items())])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.take_strays()
        getattr(session.config, "workeroutput", {})[STRAYS] = self.strays
        if self.strays and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if "record" in self.settings and session.exitstatus == pytest.ExitCode.OK:
            check(lib.foil_recording_end(os.fsencode(self.settings["record"])))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for notice in self.notices:
            terminalreporter.line(notice, yellow=True)
        if self.strays:
            terminalreporter.section("Foil's reports from outside any test", red=True)
            terminalreporter.line("\n\n".join(dict.fromkeys(self.strays)))
        if os.path.exists(path := self.settings.get("coverage", "")):
            summary = ffi.new("char **")
            check(lib.foil_coverage_finish(os.fsencode(path), summary))
            terminalreporter.section("coverage of kernels")
            terminalreporter.line(taken_text(summary[0]).rstrip())
