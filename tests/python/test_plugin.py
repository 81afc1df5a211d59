"""The pytest plugin, in runs of its own under `foil exec`."""

import json
import os
import subprocess
import sys

import foil_metal as foil
import pytest

pytestmark = pytest.mark.emulator

PRELUDE = """
import os, subprocess, threading, numpy as np, pytest, foil_metal as foil
KERNELS = {!r}
lib, x = foil.compile(KERNELS), np.zeros(1, np.int32)

def other_host(kernel, threads):
    "A program that knows nothing of the module, and whose failure is ignored."
    subprocess.run([os.environ["FOIL"], "run", KERNELS, kernel, "--threads", threads,
                    "--arg", "x=zeros:1", *["--arg", "y=zeros:2"] * (kernel == "both")])
"""

PASSING = """
def test_clean(): lib.racy(x, threads=1)

def test_raises():
    with pytest.raises(foil.Fault):
        lib.racy(x, threads=64)

@pytest.mark.foil_reports("out-of-bounds")
def test_marked(): other_host("both", "2")

@pytest.mark.xfail(strict=True)
def test_known(): other_host("both", "2")

def test_seed(): assert "seed = 5" in foil.default_device().describe()
"""

FAILING = """
def test_module(): lib.racy(x, threads=64)
def test_other_host(): other_host("both", "2")

def test_thread():
    thread = threading.Thread(target=lambda: lib.racy(x, threads=64))
    thread.start()
    thread.join()

@pytest.mark.foil_reports("race")
def test_marked_in_vain(): pass
"""


def run(pytester, kernels, tests, *flags):
    pytester.makepyfile(test_inner=PRELUDE.format(kernels) + tests)
    command = os.environ["FOIL"], "exec", "--sarif", "out.sarif", "--", sys.executable, "-m"
    result = pytester.run(*command, "pytest", "--foil-checks=all", "--foil-seed=5", *flags)
    findings = json.loads((pytester.path / "out.sarif").read_text())["runs"][0]["results"]
    return result, sorted(finding["ruleId"] for finding in findings)


def test_expected_reports_fail_nothing(pytester, kernels):
    result, findings = run(
        pytester, kernels, PASSING, "--foil-record=trace", "--foil-coverage=lcov"
    )
    result.assert_outcomes(passed=4, xfailed=1)
    assert (result.ret, findings) == (0, [])
    result.stdout.fnmatch_lines(["*coverage of kernels*", "*kernels.metal*"])
    assert "\nDA:53," in (pytester.path / "lcov").read_text()
    listing = subprocess.check_output([os.environ["FOIL"], "show", "trace"], text=True)
    assert "test_inner.py::test_clean" in listing and "test_inner.py::test_marked" in listing
    assert foil.diff("trace", "trace")


def test_reports_fail_their_own_tests_under_xdist(pytester, kernels):
    pytest.importorskip("xdist")
    result, findings = run(pytester, kernels, PASSING + FAILING, "-n2", "--foil-record=trace")
    result.assert_outcomes(passed=4, xfailed=1, failed=4)
    assert (result.ret, findings) == (1, ["out-of-bounds", "race"])
    result.stdout.fnmatch_lines(["*_ test_module _*", "*kernels.metal:53:*[[]race]*"])
    result.stdout.fnmatch_lines(["*_ test_thread _*", "*kernels.metal:53:*[[]race]*"])
    result.stdout.fnmatch_lines(["*_ test_other_host _*", "*11 |*x[[]i] += 1;"])
    result.stdout.fnmatch_lines(["*_ test_marked_in_vain _*", "*no report of the kind race"])


def test_report_outside_any_test(pytester, kernels):
    result, findings = run(pytester, kernels, "other_host('both', '2')\ndef test_nothing(): pass")
    result.stdout.fnmatch_lines(["*from outside any test*", "*kernels.metal:11:*"])
    assert "the command exited with status 1" in result.stderr.str() and findings


def test_bad_flag(pytester):
    result = pytester.runpytest_subprocess("--foil-checks=rcae")
    assert result.ret == pytest.ExitCode.USAGE_ERROR and "rcae" in result.stderr.str()
