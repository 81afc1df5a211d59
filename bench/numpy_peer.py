"""numpy_peer.py OPERATION OUT IN...: saves NumPy's result, and prints its best time in seconds.

It prints 0 if the operation needs SciPy, and that is missing.
"""

import importlib
import importlib.util
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Each operation gives the work to time, which gives one array or several.
Work = Callable[[], Any]


def total(values: Array) -> Work:
    out = values[:1].copy()
    return lambda: np.sum(values, keepdims=True, out=out)


def scan(values: Array) -> Work:
    out = values.copy()
    return lambda: np.cumsum(values, out=out)


def sort(values: Array) -> Work:
    out = values.copy()

    def work() -> Array:
        out[:] = values
        out.sort(kind="stable")
        return out

    return work


def scatter_add(values: Array, indices: Array) -> Work:
    out = np.zeros(indices.max() + 1, np.float32)

    def work() -> Array:
        out[:] = 0
        np.add.at(out, indices, values)
        return out

    return work


def histogram(values: Array) -> Work:
    return lambda: np.histogram(values, 1024, (-1, 1))[0]


def unique(values: Array) -> Work:
    return lambda: np.unique(values, return_counts=True)


def sparse_product(x: Array, values: Array, columns: Array, offsets: Array) -> Work:
    if not importlib.util.find_spec("scipy"):
        print(0)
        sys.exit()
    sparse = importlib.import_module("scipy.sparse")
    matrix = sparse.csr_array((values, columns, offsets), shape=(len(x), len(x)))
    return lambda: matrix @ x


OPERATIONS: dict[str, Callable[..., Work]] = {
    "sum": total,
    "scan": scan,
    "sort": sort,
    "scatter_add": scatter_add,
    "histogram": histogram,
    "unique": unique,
    "sparse_product": sparse_product,
}


def main() -> None:
    name, target, *sources = sys.argv[1:]
    work = OPERATIONS[name](*map(np.load, sources))
    times: list[float] = []
    while sum(times) < 0.2:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    np.save(target, np.ravel(result).astype(np.float32))
    print(min(times))


if __name__ == "__main__":
    main()
