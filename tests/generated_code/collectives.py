"""SIMD-group and quad-group functions for the random kernels, with their meanings.

A meaning sees one row for each SIMD-group or quad, and which of its lanes are active. Floats are
joined in the order that docs/fidelity.md gives. No result comes from an inactive lane."""

import numpy as np
from arithmetic import FLOATS, flush, fma, larger, smaller
from model import DTYPES, LANES, Expression

WIDTHS = {"simd": LANES, "quad": 4}


def by_rows(type, text, width, function, *operands):
    def meaning(launch, mask, *values):
        rows = [array.reshape(-1, width) for array in (mask, *values)]
        return np.broadcast_to(function(*rows), rows[0].shape).ravel()

    return Expression(type, text, meaning, *operands)


def operators(type):
    """Each name's way to join two values, and its identity."""
    joins = {"sum": lambda x, y: flush(x + y), "product": lambda x, y: flush(x * y)}
    if type in FLOATS:
        return {
            "sum": (joins["sum"], -0.0),
            "product": (joins["product"], 1),
            "min": (smaller, np.nan),
            "max": (larger, np.nan),
        }
    limits = np.iinfo(DTYPES[type])
    return {
        "sum": (joins["sum"], 0),
        "product": (joins["product"], 1),
        "min": (np.minimum, limits.max),
        "max": (np.maximum, limits.min),
        "and": (np.bitwise_and, ~DTYPES[type](0)),
        "or": (np.bitwise_or, 0),
        "xor": (np.bitwise_xor, 0),
    }


def reduction(scope, name, x):
    join, identity = operators(x.type)[name]

    def function(active, values):
        values = np.where(active, values, values.dtype.type(identity))
        while values.shape[1] > 1:
            values = join(values[:, 0::2], values[:, 1::2])
        return values + values.dtype.type(0)

    text = f"{x.type}({scope}_{name}({{}}) + {x.type}(0))"
    return by_rows(x.type, text, WIDTHS[scope], function, x)


def prefix_sum(scope, kind, x):
    join, identity = operators(x.type)["sum"]

    def function(active, values):
        values = np.where(active, values, values.dtype.type(identity))
        for step in range(WIDTHS[scope].bit_length() - 1):
            values[:, 2**step :] = join(values[:, : -(2**step)], values[:, 2**step :])
        if kind == "exclusive":
            values = np.pad(values[:, :-1], [(0, 0), (1, 0)])
        return values + values.dtype.type(0)

    text = f"{x.type}({scope}_prefix_{kind}_sum({{}}) + {x.type}(0))"
    return by_rows(x.type, text, WIDTHS[scope], function, x)


def pick(values, lanes):
    return np.take_along_axis(values, lanes.astype(np.int64), axis=1)


def broadcast_first(x):
    def function(active, values):
        return pick(values, active.argmax(axis=1)[:, None])

    return by_rows(x.type, "simd_broadcast_first({})", LANES, function, x)


def shuffle(x, source):
    """The value of lane `source`, or the lane's own if that one is inactive."""

    def function(active, values, lanes):
        return np.where(pick(active, lanes % LANES), pick(values, lanes % LANES), values)

    return by_rows(x.type, "exchange({}, {})", LANES, function, x, source)


VOTES = {
    "votes({})": lambda active, v: ((active & v) << np.arange(LANES)).sum(axis=1, keepdims=True),
    "uint(simd_any({}))": lambda active, v: (active & v).any(axis=1, keepdims=True),
    "uint(simd_all({}))": lambda active, v: (~active | v).all(axis=1, keepdims=True),
}


def vote(text, condition):
    return by_rows("uint", text, LANES, VOTES[text], condition)


def matrix_product(*elements):
    """The difference of a lane's two elements of a * b + c, given its two of each."""
    lane = np.arange(LANES)
    row, column = (lane >> 2 & 4) | (lane >> 1 & 3), (lane >> 1 & 4) | (lane << 1 & 2)

    def matrices(first, second):
        whole = np.zeros((len(first), 8, 8), np.float32)
        whole[:, row, column], whole[:, row, column + 1] = first, second
        return whole

    def function(active, *values):
        a, b, c = (matrices(*values[i : i + 2]) for i in (0, 2, 4))
        for k in range(8):
            c = fma(a[:, :, k, None], b[:, None, k, :], c)
        return flush(c[:, row, column] - c[:, row, column + 1])

    text = "product(float2({}, {}), float2({}, {}), float2({}, {}))"
    return by_rows("float", text, LANES, function, *elements)
