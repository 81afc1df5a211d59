"""MSL's scalar operations for the random kernels: each one's spelling beside its meaning in NumPy.

The meanings are the specification's, and docs/fidelity.md's where that leaves a choice: `float`
results flush to zero, and conversions to integers saturate. Nothing here depends on what neither
fixes, such as a NaN's bits or the sign of `fmin(0.0, -0.0)`."""

import numpy as np
from model import DTYPES, pure

SIGNED = ["char", "short", "int", "long"]
INTEGERS = [*SIGNED, "uchar", "ushort", "uint", "ulong"]
FLOATS = ["half", "float"]


def width(type):
    return 8 * np.dtype(DTYPES[type]).itemsize


def unsigned(x):
    return x.view(f"u{x.itemsize}")


def constant(type, number):
    if type in FLOATS:
        value = DTYPES[type](number)
        return pure(type, f"{type}({float(value):.9e}f)", lambda: value)
    bits = number % 2 ** width(type)
    value = np.uint64(bits).astype(DTYPES[type])
    return pure(type, f"{bits}u" if type == "uint" else f"{type}({bits}ul)", lambda: value)


def flush(x):
    if x.dtype != np.float32:
        return x
    return np.where(np.abs(x) < np.finfo(np.float32).tiny, np.copysign(np.float32(0), x), x)


def fma(x, y, z):
    """The product is exact as a double. Rounding the sum to odd keeps the second rounding right."""
    product, addend = x.astype(np.float64) * y, z.astype(np.float64)
    total = product + addend
    part = total - product
    error = (product - (total - part)) + (addend - part)
    moves = np.isfinite(total) & (error != 0) & (total.view(np.int64) & 1 == 0)
    odd = np.where(moves, np.nextafter(total, np.copysign(np.inf, error)), total)
    return flush(odd.astype(np.float32))


def saturate(x, type):
    limits, whole = np.iinfo(DTYPES[type]), np.trunc(np.nan_to_num(x.astype(np.float64)))
    low, high = whole <= float(limits.min), whole >= float(limits.max)
    result = np.where(low | high, 0, whole).astype(DTYPES[type])
    result[low], result[high] = limits.min, limits.max
    return result


def convert(type, x):
    if x.type == type:
        return x
    if x.type in FLOATS and type in INTEGERS:
        return pure(type, f"{type}({{}})", lambda value: saturate(value, type), x)
    return pure(type, f"{type}({{}})", lambda value: value, x)


def bits(x):
    """A `uint` that depends on all of the value, with one answer for every NaN."""
    if x.type in FLOATS:
        return pure("uint", "bits({})", lambda v: np.where(v != v, 1, unsigned(v)), x)
    if width(x.type) == 64:
        return pure("uint", "bits(ulong({}))", lambda v: unsigned(v) ^ unsigned(v) >> 29, x)
    return convert("uint", x)


def count_bits(x):
    return np.unpackbits(np.ascontiguousarray(x).view(np.uint8)).reshape(len(x), -1).sum(axis=1)


def leading_zeros(x):
    return [8 * x.itemsize - int(each).bit_length() for each in unsigned(x)]


def shift_count(y):
    return y & y.dtype.type(8 * y.itemsize - 1)


def divisor(y):
    """Neither 0 nor -1."""
    return (y | 2) & ~y.dtype.type(1)


def quotient(x, y):
    return (x - np.fmod(x, y)) // y


# T stands for the type, and MASK for its width less one.
INTEGER_UNARY = [
    ("T(~{})", np.invert),
    ("T(-{})", np.negative),
    ("popcount({})", count_bits),
    ("clz({})", leading_zeros),
]
INTEGER_BINARY = [
    *[("T({} + {})", np.add)] * 3,
    ("T({} - {})", np.subtract),
    ("T({} * {})", np.multiply),
    ("T({} ^ {})", np.bitwise_xor),
    ("T({} & {})", np.bitwise_and),
    ("T({} | {})", np.bitwise_or),
    ("T({} << ({} & MASK))", lambda x, y: unsigned(x) << unsigned(shift_count(y))),
    ("T({} >> ({} & MASK))", lambda x, y: x >> shift_count(y)),
    ("T({} / T(({} | 2) & ~T(1)))", lambda x, y: quotient(x, divisor(y))),
    ("T({} % T(({} | 2) & ~T(1)))", lambda x, y: np.fmod(x, divisor(y))),
    ("min({}, {})", np.minimum),
    ("max({}, {})", np.maximum),
]
FLOAT_UNARY = [
    ("(-{})", np.negative),
    ("fabs({})", np.abs),
    ("floor({})", np.floor),
    ("ceil({})", np.ceil),
    ("trunc({})", np.trunc),
    ("rint({})", np.rint),
    ("sqrt(fabs({}))", lambda x: np.sqrt(np.abs(x))),
]
FLOAT_BINARY = [
    *[("({} + {})", lambda x, y: flush(x + y))] * 2,
    ("({} - {})", lambda x, y: flush(x - y)),
    *[("({} * {})", lambda x, y: flush(x * y))] * 2,
    ("({} / {})", lambda x, y: flush(x / y)),
    ("(fmin({}, {}) + T(0))", lambda x, y: smaller(x, y) + 0),
    ("(fmax({}, {}) + T(0))", lambda x, y: larger(x, y) + 0),
]
COMPARISONS = [
    *[("({} < {})", np.less)] * 2,
    ("({} <= {})", np.less_equal),
    ("({} > {})", np.greater),
    ("({} >= {})", np.greater_equal),
    ("({} != {})", np.not_equal),
]


def smaller(x, y):
    """A NaN loses, even a signalling one."""
    return np.where((y < x) | (x != x), y, x)


def larger(x, y):
    return np.where((y > x) | (x != x), y, x)


def apply(operation, *operands):
    """An entry of the tables above, on operands of one type."""
    (text, meaning), type = operation, operands[0].type
    return pure(
        type, text.replace("MASK", str(width(type) - 1)).replace("T", type), meaning, *operands
    )


def add(x, y):
    return apply((FLOAT_BINARY if x.type in FLOATS else INTEGER_BINARY)[0], x, y)


def masked(x, mask):
    return pure("uint", f"({{}} & {mask}u)", lambda v: v & mask, convert("uint", x))
