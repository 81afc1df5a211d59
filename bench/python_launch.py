"""Usage: python_launch.py foil|numpy. Prints the seconds that one warm saxpy takes."""

import sys
import timeit
from pathlib import Path

import foil_metal as foil
import numpy as np

CALLS, ROUNDS = 100, 50

lib = foil.compile(Path(__file__).parent.parent / "examples/kernels/saxpy.metal")
x, y = np.ones(32, np.float32), np.zeros(32, np.float32)
sides = {
    "foil": lambda: lib.saxpy(a=2.0, x=x, y=y, threads=len(x)),
    "numpy": lambda: np.add(y, 2.0 * x, out=y),
}
print(min(timeit.repeat(sides[sys.argv[1]], number=CALLS, repeat=ROUNDS)) / CALLS)
np.testing.assert_array_equal(y, 2 * CALLS * ROUNDS)
