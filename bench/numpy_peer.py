"""numpy_peer.py OPERATION IN OUT: saves NumPy's result, and prints its best time in seconds."""

import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def sort(values: Floats, out: Floats) -> Floats:
    out[:] = values
    out.sort(kind="stable")
    return out


OPERATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "sum": lambda values, out: np.sum(values, keepdims=True, out=out[:1]),
    "scan": lambda values, out: np.cumsum(values, out=out),
    "sort": sort,
}


def main() -> None:
    name, source, target = sys.argv[1:]
    values = np.load(source)
    out = values.copy()
    times: list[float] = []
    while sum(times) < 0.2:
        start = time.perf_counter()
        result = OPERATIONS[name](values, out)
        times.append(time.perf_counter() - start)
    np.save(target, result)
    print(min(times))


if __name__ == "__main__":
    main()
