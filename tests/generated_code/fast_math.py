"""Runs random formulas under fast math, and prints TAP.

On small whole numbers no order of operations rounds, so every rewrite must give the exact answer.
On other numbers the rewrites show, and must be the same on both executors and under the checks."""

import operator
import os
import random
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

THREADS = 8
FORMULAS = 150
DIGITS = {"float": 24, "half": 11}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
WHOLE, POWERS = range(-3, 4), (-2, -1, 1, 2)
INPUTS = [WHOLE] * 4 + [POWERS] * 2


@dataclass
class Formula:
    text: str
    values: list  # by thread
    size: Fraction  # bounds the sum of its terms' magnitudes, once it is multiplied out
    unit: Fraction  # every term is a multiple of this
    is_power: bool  # of two, so that dividing by it is exact


def combine(symbol, x, y):
    values = [OPERATORS[symbol](a, b) for a, b in zip(x.values, y.values, strict=True)]
    if symbol == "*":
        bounds = x.size * y.size, x.unit * y.unit
    elif symbol == "/":
        bounds = x.size / y.unit, x.unit / y.size
    else:
        bounds = x.size + y.size, min(x.unit, y.unit)
    is_power = symbol in "*/" and x.is_power and y.is_power
    return Formula(f"({x.text} {symbol} {y.text})", values, *bounds, is_power)


def constant(value):
    unit = Fraction(1, value.denominator)
    is_power = abs(value.numerator) in (1, 2)
    return Formula(f"T({float(value)})", [value] * THREADS, max(abs(value), unit), unit, is_power)


def grow(rng, leaves, depth):
    if depth == 0 or rng.random() < 0.1:
        if rng.random() < 0.25:
            return constant(Fraction(rng.choice([0, 1, 1, -1, 2, 3, -3]), rng.choice([1, 1, 2])))
        return rng.choice(leaves)
    x, y = grow(rng, leaves, depth - 1), grow(rng, leaves, rng.randrange(depth))
    x, y = rng.choice([(x, y), (y, x)])
    if rng.random() < 0.05:
        product = combine("*", x, y)
        product.text = f"(V({x.text}) * V({y.text})).y"
        return product
    if rng.random() < 0.1:
        x = Formula(f"-({x.text})", [-v for v in x.values], x.size, x.unit, x.is_power)
    return combine(rng.choice("++--**//" if y.is_power else "++--***"), x, y)


def make_kernel(rng, kind):
    """Gives the source, the inputs and the exact results. Formulas may use earlier ones."""
    columns = [[Fraction(rng.choice(choices)) for _ in range(THREADS)] for choices in INPUTS]
    inputs = [
        Formula(
            f"x[{n * THREADS} + i]", column, Fraction(max(choices)), Fraction(1), 0 not in choices
        )
        for n, (column, choices) in enumerate(zip(columns, INPUTS, strict=True))
    ]
    lines, named, results = [], [], []
    while len(results) < FORMULAS * THREADS:
        formula = grow(rng, rng.sample(inputs, 3) + named[-1:], rng.randint(2, 5))
        if formula.size / formula.unit >= 2 ** (DIGITS[kind] - 1):
            continue
        lines.append(f"    const T v{len(lines)} = {formula.text};")
        formula.text = f"v{len(lines) - 1}"
        named.append(formula)
        if rng.random() < 0.7:
            lines.append(f"    out[{len(results)} + i] = {formula.text};")
            results += formula.values
    head = "kernel void k(device const T *x, device T *out, uint i [[thread_position_in_grid]]) {"
    source = "\n".join([f"using T = {kind};", f"using V = {kind}2;", head, *lines, "}\n"])
    return source, [float(v) for column in columns for v in column], [float(v) for v in results]


def run(foil, path, inputs, *flags):
    command = [foil, "run", path, "k", f"--threads={THREADS}", "--print=out", *flags]
    command += ["--arg=x=" + ",".join(map(str, inputs)), f"--arg=out=zeros:{FORMULAS * THREADS}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout.split()[2:], done.stderr


def parse(text, kind):
    """A number is printed with only the digits that its type needs."""
    code = "e" if kind == "half" else "f"
    return struct.unpack(code, struct.pack(code, float(text)))[0]


def check(foil, path, seed, kind):
    """Gives what must hold, by name."""
    rng = random.Random(seed)
    source, whole, exact = make_kernel(rng, kind)
    path.write_text(source)
    found, reports = run(foil, path, whole, "--checks=all,nan")
    yield "exact on whole numbers", [parse(text, kind) for text in found] == exact
    yield "with nothing to report", reports == ""
    inputs = [rng.uniform(-2, 2) for _ in whole]
    plain, _ = run(foil, path, inputs, "--option=executor=interpreter")
    yield "not as written", plain != run(foil, path, inputs, "--option=fast_math=ieee")[0]
    yield "the same under the checks", plain == run(foil, path, inputs, "--checks=all,nan")[0]
    yield "the same as machine code", plain == run(foil, path, inputs, "--option=executor=pocl")[0]


def main():
    failed = False
    with tempfile.TemporaryDirectory() as work:
        for seed in range(40 if os.environ.get("FOIL_TEST_FULL") else 2):
            kind = list(DIGITS)[seed % 2]
            for name, holds in check(sys.argv[1], Path(work, "formulas.metal"), seed, kind):
                print(f"{'ok' if holds else 'not ok'} - seed {seed}, {kind}: {name}")
                failed |= not holds
    return failed


if __name__ == "__main__":
    sys.exit(main())
