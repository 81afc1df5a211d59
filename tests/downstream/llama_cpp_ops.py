"""Runs llama.cpp's test-backend-ops, which compares each operator on Metal with ggml's CPU code.

By default it takes a seeded sample that has every operator. Run it under `foil exec`."""

import argparse
import collections
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from claims import conclude

SLICE = 250  # cases for each process; their names must fit in one argument
RESULT = re.compile(r"  (\w+\(.*\)): (?:\x1b\[[\d;]*m)?(OK|FAIL|SUPPORTED|NOT SUPPORTED|not supp)")


def operator(case):
    return case.partition("(")[0]


def run(program, *arguments, **variables):
    """Gives each case's verdict, and the exit status."""
    command = ["stdbuf", "-oL", program, *arguments]
    # Otherwise some hundred more cases run whenever one of flash attention does.
    environment = {**os.environ, "LLAMA_TEST_FA_VEC_DISABLE": "1", **variables}
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    verdicts = {}
    for case, verdict in RESULT.findall(process.stdout):
        if verdicts.get(case) != "FAIL":  # a few cases are listed twice
            verdicts[case] = verdict
    if process.returncode != 0 and "LD_PRELOAD" not in variables:
        print(process.stdout[-2000:], process.stderr[-2000:], sep="\n", file=sys.stderr)
    return verdicts, process.returncode


def list_cases(program):
    """Every case that Metal may support. The program's own list leaves out the fused operators, so
    the names come from a run in which it is told that nothing is supported."""
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/refuse.so"
        source = b"_Bool ggml_backend_supports_op(void) { return 0; }"
        subprocess.run(["cc", "-shared", "-xc", "-", "-o", library], input=source, check=True)
        cases, _ = run(program, "test", "-b", "CPU", LD_PRELOAD=library)
    support, status = run(program, "support", "-b", "MTL0")
    if status != 0 or not cases:
        sys.exit("test-backend-ops cannot list its cases")
    return [case for case in cases if support.get(case) != "NOT SUPPORTED"]


def sample(cases, count, seed):
    """Two cases of each operator, then any. Some fused ones turn out to be unsupported."""
    shuffled = random.Random(seed).sample(cases, len(cases))
    seen = collections.Counter()
    first, rest = [], []
    for case in shuffled:
        seen[operator(case)] += 1
        (first if seen[operator(case)] <= 2 else rest).append(case)
    chosen = set(first + rest[: max(count - len(first), 0)])
    return [case for case in cases if case in chosen]


def run_slice(program, cases):
    """The cases run in their order, so a crash belongs to the first that has no verdict."""
    verdicts, status = run(program, "test", "-b", "MTL0", "-o", ",".join(cases))
    missing = [case for case in cases if case not in verdicts]
    if missing:
        verdicts[missing[0]] = f"ended with status {status}"
    elif status != 0 and "FAIL" not in verdicts.values() and "OK" in verdicts.values():
        verdicts[cases[-1]] = f"was followed by status {status}"
    return verdicts


def run_all(program, cases, journal):
    lines = journal.read_text().splitlines() if journal and journal.exists() else []
    verdicts = dict(line.split("\t") for line in lines)
    while waiting := [case for case in cases if case not in verdicts]:
        print(f"# {len(waiting)} cases to go", flush=True)
        fresh = run_slice(program, waiting[:SLICE])
        verdicts.update(fresh)
        if journal:
            with journal.open("a") as file:
                file.writelines(f"{case}\t{verdict}\n" for case, verdict in fresh.items())
    return {case: verdicts[case] for case in cases}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of test-backend-ops")
    parser.add_argument("--cases", type=int, default=520, help="the sample's size; 0 for all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--journal", type=Path, help="keeps the verdicts, so that a run can resume")
    options = parser.parse_args()
    cases = list_cases(options.program)
    chosen = sample(cases, options.cases, options.seed) if options.cases else cases
    verdicts = run_all(options.program, chosen, options.journal)

    passed = [case for case in chosen if verdicts[case] == "OK"]
    failed = [case for case in chosen if verdicts[case] not in ("OK", "not supp")]
    operators = set(map(operator, cases))
    untested = operators - set(map(operator, passed))
    claims = {f"{case}: {verdicts[case]}": False for case in failed}
    claims[f"{len(passed)} of {len(chosen)} cases pass, and {len(failed)} fail"] = (
        not failed and len(passed) >= 0.9 * len(chosen)
    )
    claims[f"they cover {len(operators)} operators {' '.join(sorted(untested))}"] = not untested
    return conclude(claims)


if __name__ == "__main__":
    sys.exit(main())
