"""Usage: divergence.py [FIRST_SEED [COUNT]]

Runs seeded random kernels in the general and the tuned case, compares them with the lane-mask
interpreter, and prints TAP. A kernel that fails is kept in the working directory."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import generator
import numpy as np
from programs import LANES, WORD, Group

GROUPS = 3
SHAPES = [(64, 1), (69, 1), (29, 1), (96, 1), (16, 4), (8, 9), (32, 2), (5, 11)]


def interpret(kernel, shape, table, n):
    count = shape[0] * shape[1]
    results = np.zeros(generator.RESULT_ROWS * GROUPS * count, WORD)
    for index in range(GROUPS):
        tid = np.arange(count, dtype=WORD)
        gid = tid + index * count
        names = {
            "tid": tid,
            "gid": gid,
            "x": tid % shape[0],
            "y": tid // shape[0],
            "lane": tid % LANES,
            "simd": tid // LANES,
            "group": index,
            "n": n,
            "threads": GROUPS * count,
            "a": table[gid],
            "b": tid % LANES,
            "c": n,
            "d": 0,
        }
        builtins = {key: np.broadcast_to(value, count).astype(WORD) for key, value in names.items()}
        kernel.run(Group(builtins, table, results), np.ones(count, bool))
    return results


def check(seed, work):
    rng = random.Random(seed)
    kernel = generator.Generator(rng).kernel()
    shape, n = rng.choice(SHAPES), rng.choice([1, 5, 32, 100])
    table = np.random.default_rng(seed).integers(0, 2**32, generator.TABLE_WORDS, WORD)
    expected = interpret(kernel, shape, table, n)
    (work / "random.metal").write_text(generator.source(kernel))
    np.save(work / "table.npy", table)
    np.save(work / "expected.npy", expected)
    passed = True
    for case, tuned in [("general", "off"), ("tuned", "on")]:
        command = (
            f"run random.metal random --groups {GROUPS} --group-size {shape[0]},{shape[1]} "
            f"--option tuned={tuned} --checks default --arg table=@table.npy --arg n={n} "
            f"--arg results=zeros:{len(expected)} --expect results=expected.npy"
        )
        run = subprocess.run(
            [os.environ["FOIL"], *command.split()],
            cwd=work,
            capture_output=True,
            text=True,
            check=False,
        )
        print("not ok" if run.returncode else "ok", f"- seed {seed}, {case} case", flush=True)
        if run.returncode:
            Path(f"random-{seed}.metal").write_text(generator.source(kernel))
            for line in [command, *(run.stdout + run.stderr).splitlines()[:8]]:
                print("#", line)
            passed = False
    return passed


def main():
    first = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    count = (
        int(sys.argv[2]) if len(sys.argv) > 2 else 400 if os.environ.get("FOIL_TEST_FULL") else 16
    )
    with tempfile.TemporaryDirectory() as work:
        results = [check(seed, Path(work)) for seed in range(first, first + count)]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
