"""Runs seeded random kernels on each executor, compares them with the oracle, and prints TAP.

Kernels go to launcher.c many to a file. A crash or a hang fails the kernel that was running, and
the rest go on. A kernel that fails is kept in the working directory."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import memory
import numpy as np
from generator import Kernel
from model import GROUPS

HEADER = Path(__file__).with_name("random_kernels.h")
KERNELS_PER_FILE = 25
SECONDS_PER_FILE = 3600  # only so that a hang ends

# Each way to run: what Foil must say of it, and the device's options.
EXECUTORS = {
    "pocl": ("runs as machine code", ["executor=pocl", "checks=default"]),
    "interpreter": ("runs on the interpreter", ["executor=interpreter", "checks=default"]),
    # Not `overflow`: the kernels' integers wrap.
    "deep-checks": ("runs on the interpreter", ["checks=default,race,uninitialized,inactive-lane"]),
}


def source(kernels):
    return f'#include "{HEADER.name}"\n\n' + "\n".join(kernel.source() for kernel in kernels)


def launch(launcher, work, options, plan):
    """Gives the launcher's line for each kernel that it finished, its errors and its status."""
    command = [launcher, "random.metal", "inputs.bin", "contraction=off", "verbose=on", *options]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=work, text=True, start_new_session=True, **pipes) as child:
        try:
            output, errors = child.communicate("".join(plan), SECONDS_PER_FILE)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            output, errors = child.communicate()
    return output.splitlines(), errors, child.returncode


def difference(kernel, found, expected):
    wrong = np.flatnonzero(found != expected)
    if len(wrong) == 0:
        return None
    region, place = divmod(wrong[0], len(expected) // kernel.regions)
    return (
        f"{len(wrong)} words differ; word {place} of region {region} is {found[wrong[0]]:#x}, "
        f"and should be {expected[wrong[0]]:#x}"
    )


def problems(launcher, work, executor, kernels, expected):
    """Yields what is wrong with each kernel, or None."""
    notice, options = EXECUTORS[executor]
    plan = [
        f"{kernel.name} {GROUPS} {kernel.shape[0]} {kernel.shape[1]} {kernel.n} {words.nbytes}\n"
        for kernel, words in zip(kernels, expected, strict=True)
    ]
    done = 0
    while done < len(kernels):
        lines, errors, status = launch(launcher, work, options, plan[done:])
        for line in [*lines, f"the launcher ended with status {status}"][: len(kernels) - done]:
            kernel = kernels[done]
            if line != "ran":
                said = [each for each in errors.splitlines() if not each.startswith("foil: random")]
                yield "\n".join([line, *said])
            elif f"{kernel.name}: {notice}" not in errors:
                yield f"Foil does not say that it {notice}"
            else:
                yield difference(kernel, np.fromfile(work / kernel.name, np.uint32), expected[done])
            done += 1


def keep(kernel, executor, problem):
    Path(f"{kernel.name}.metal").write_text(source([kernel]))
    shutil.copy(HEADER, ".")
    seed = kernel.name.removeprefix("random")
    print(f"# {kernel.name}.metal, in groups of {kernel.shape} with n = {kernel.n}")
    print(f"# to repeat: random_kernels.py LAUNCHER --first {seed} --count 1 --executor {executor}")
    for line in problem.splitlines()[:12]:
        print("#", line)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("launcher", type=os.path.abspath)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000 if os.getenv("FOIL_TEST_FULL") else 20)
    parser.add_argument("--executor", action="append", choices=list(EXECUTORS))
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    os.environ["FOIL_VERIFY_IR"] = "1"
    inputs, failed = memory.inputs(), False
    for start in range(0, len(seeds), KERNELS_PER_FILE):
        kernels = [Kernel(seed) for seed in seeds[start : start + KERNELS_PER_FILE]]
        expected = [kernel.expected(inputs) for kernel in kernels]
        with tempfile.TemporaryDirectory() as directory:
            work = Path(directory)
            inputs.tofile(work / "inputs.bin")
            shutil.copy(HEADER, work)
            (work / "random.metal").write_text(source(kernels))
            for executor in arguments.executor or EXECUTORS:
                found = problems(arguments.launcher, work, executor, kernels, expected)
                for kernel, problem in zip(kernels, found, strict=True):
                    print("not ok" if problem else "ok", f"- {kernel.name}, {executor}", flush=True)
                    if problem:
                        keep(kernel, executor, problem)
                        failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
