"""NumPy's ufuncs, and so Python's operators, as MSL expressions.

NumPy itself picks each result's dtype, with float32 standing in for float64.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _array, _indexing, _operations
from ._dtypes import DType, bfloat16, narrowed
from ._elements import element_type, msl_name
from ._errors import ArgumentError, UnsupportedError
from ._native import lib
from ._operands import Call

if TYPE_CHECKING:
    from ._array import Array

PREAMBLE = """
template <typename T> T np_power(T a, T b) {
    ulong base = ulong(a), power = 1;
    for (; b > 0; b >>= 1, base *= base)
        power *= b & 1 ? base : 1;
    return T(power);
}
template <typename T> T np_remainder(T a, T b) {
    const T rest = b == 0 || (b < 0 && b == T(-1)) ? T(0) : T(a % b);
    return rest != 0 && (rest < 0) != (b < 0) ? T(rest + b) : rest;
}
template <typename T> T np_floor_divide(T a, T b) {
    if (b == 0 || (b < 0 && b == T(-1)))
        return b == 0 ? T(0) : T(0 - ulong(a));
    return a / b - T(a % b != 0 && (a < 0) != (b < 0));
}
inline float np_remainder(float a, float b) {
    const float rest = fmod(a, b);
    return rest == 0 ? copysign(0.0f, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}
inline float np_floor_divide(float a, float b) {
    const float rest = fmod(a, b);
    return b == 0 ? a / b : rint((a - rest) / b) - float(rest != 0 && (rest < 0) != (b < 0));
}
"""

SAME_NAME = "sqrt exp exp2 log log2 log10 sin cos tan sinh cosh tanh rint"

# For each ufunc, the expression in `a` and `b` for the kinds of dtype that it covers.
EXPRESSIONS: dict[str, dict[str, str]] = {
    "add": {"biufc": "a + b"},
    "subtract": {"iufc": "a - b"},
    "multiply": {"biufc": "a * b"},
    "divide": {"fc": "a / b"},
    "floor_divide": {"iuf": "np_floor_divide(a, b)"},
    "remainder": {"iuf": "np_remainder(a, b)"},
    "power": {"iu": "np_power(a, b)", "f": "pow(a, b)"},
    "negative": {"iuf": "-a", "c": "T(-a.re, -a.im)"},
    "positive": {"iufc": "a"},
    "absolute": {"bu": "a", "i": "a < 0 ? -a : a", "f": "fabs(a)", "c": "foil::abs(a)"},
    "sign": {"iuf": "a != a ? a : T((a > 0) - (a < 0))"},
    "square": {"iufc": "a * a"},
    "reciprocal": {"fc": "T(1) / a"},
    "conjugate": {"iuf": "a", "c": "foil::conj(a)"},
    "maximum": {"biuf": "a > b || a != a ? a : b"},
    "minimum": {"biuf": "a < b || a != a ? a : b"},
    "fmax": {"biuf": "a > b || b != b ? a : b"},
    "fmin": {"biuf": "a < b || b != b ? a : b"},
    "copysign": {"f": "copysign(a, b)"},
    "arctan2": {"f": "atan2(a, b)"},
    **{name: {"f": f"{name}(a)"} for name in SAME_NAME.split()},
    **{name: {"f": f"{name}(a)", "biu": "a"} for name in ("floor", "ceil", "trunc")},
    **{f"arc{f}": {"f": f"a{f}(a)"} for f in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "isnan": {"biuf": "a != a", "c": "foil::isnan(a)"},
    "isinf": {"biuf": "isinf(float(a))"},
    "isfinite": {"biuf": "isfinite(float(a))"},
    "signbit": {"f": "signbit(a)"},
    "equal": {"biuf": "a == b", "c": "a.re == b.re && a.im == b.im"},
    "not_equal": {"biuf": "a != b", "c": "a.re != b.re || a.im != b.im"},
    "less": {"biuf": "a < b"},
    "less_equal": {"biuf": "a <= b"},
    "greater": {"biuf": "a > b"},
    "greater_equal": {"biuf": "a >= b"},
    "logical_and": {"biuf": "a != 0 && b != 0"},
    "logical_or": {"biuf": "a != 0 || b != 0"},
    "logical_xor": {"biuf": "(a != 0) != (b != 0)"},
    "logical_not": {"biuf": "a == 0"},
    "bitwise_and": {"biu": "a & b"},
    "bitwise_or": {"biu": "a | b"},
    "bitwise_xor": {"biu": "a ^ b"},
    "invert": {"b": "!a", "iu": "~a"},
    "left_shift": {"iu": "ulong(b) < 8 * sizeof a ? T(ulong(a) << b) : T(0)"},
    "right_shift": {"iu": "ulong(b) < 8 * sizeof a ? T(a >> b) : T(-(a < 0))"},
}

COMPARISONS = np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal

REDUCTIONS = {
    "add": "sum",
    "multiply": "product",
    "minimum": "min",
    "maximum": "max",
    "bitwise_and": "and",
    "bitwise_or": "or",
    "bitwise_xor": "xor",
    "logical_or": "any",
    "logical_and": "all",
}


def unsupported(name: str) -> UnsupportedError:
    return UnsupportedError(f"device arrays lack {name}; use foil.map, or the array's numpy()")


def sample(operand: Any) -> Any:
    """What makes NumPy pick the same dtype as the operand would, with no work."""
    if not isinstance(operand, _array.Array):
        return operand
    return np.ones(1, np.float16 if operand.dtype == bfloat16 else operand.dtype)


def result_dtype(function: Any, *operands: Any, **options: Any) -> DType:
    with np.errstate(all="ignore"):
        dtype = narrowed(function(*map(sample, operands), **options).dtype)
    has_bfloat = any(getattr(operand, "dtype", None) is bfloat16 for operand in operands)
    has_half = any(getattr(operand, "dtype", None) == np.dtype("f2") for operand in operands)
    if dtype == np.float16 and has_bfloat:
        return np.dtype(np.float32) if has_half else bfloat16
    return dtype


def on_device(*operands: Any) -> list[Any]:
    call = Call(*operands)
    is_scalar = int | float | complex | np.generic
    return [each if isinstance(each, is_scalar) else call.array(each) for each in operands]


def evaluate(
    expression: str, inputs: dict[str, Any], working: DType, dtype: DType, out: Array | None = None
) -> Array:
    """The expression sees each input as the working type, `T`. A masked input masks the result."""
    name = (
        "float" if working.kind == "f" or working == bfloat16 else msl_name(element_type(working))
    )
    masked = [key for key, value in inputs.items() if getattr(value, "is_masked", False)]
    lines = [f"using T = {name};"]
    lines += [f"if ({key}_.is_empty()) return result(foil::missing());" for key in masked]
    for key, value in inputs.items():
        held = f".get<{msl_name(element_type(value.dtype))}>()" if key in masked else ""
        given = f"{key}_{held}"
        if name == "float" and not isinstance(value, _array.Array):
            # A number takes the arrays' precision first, so that a half can equal 0.1.
            given = f"{msl_name(element_type(working))}(float({given}))"
        lines.append(f"const T {key} = T({given});")
    if out is not None and masked and not out.is_masked:
        raise ArgumentError("out must be a masked array, as an input is")
    lines.append(f"return result({msl_name(element_type(dtype))}({expression}));")
    named = {f"{key}_": value for key, value in inputs.items()}
    preamble = PREAMBLE if "np_" in expression else None
    return _operations.map(
        "\n".join(lines), out=out, dtype=dtype, masked=bool(masked), preamble=preamble, **named
    )


def signed_beside_uint64(operands: list[Any]) -> int | None:
    """Which of two integers is signed, if no integer type holds them both."""
    dtypes = [np.asarray(sample(operand)).dtype for operand in operands]
    signed = [i for i, dtype in enumerate(dtypes) if dtype.kind == "i"]
    return signed[0] if signed and np.dtype(np.uint64) in dtypes else None


def elementwise(ufunc: np.ufunc, operands: list[Any], out: Array | None) -> Array:
    dtype = result_dtype(ufunc, *operands)
    common = result_dtype(lambda *samples: np.empty(0, np.result_type(*samples)), *operands)
    working = common if dtype.kind == "b" or common.kind == "c" else dtype
    if dtype.kind == "b" and common.kind in "iu" and common.itemsize < 8:
        working = np.dtype(np.int64)  # a Python int need not fit the array's dtype
    signed = signed_beside_uint64(operands) if dtype.kind == "b" else None
    if signed is not None:
        working = np.dtype(np.uint64)
    kind = "f" if working == bfloat16 else working.kind
    forms = EXPRESSIONS.get(ufunc.__name__, {})
    expression = next((form for kinds, form in forms.items() if kind in kinds), None)
    if expression is None:
        raise unsupported(f"numpy.{ufunc.__name__} of {working}")
    if signed is not None and ufunc in COMPARISONS:
        if_negative = ufunc(0, -1) if signed else ufunc(-1, 0)
        expression = f"long({'ab'[signed]}) < 0 ? {int(if_negative)} : {expression}"
    if isinstance(out, _array.Array):
        ufunc(*map(sample, operands), out=sample(out))  # raises if NumPy would refuse the cast
    return evaluate(expression, dict(zip("ab", operands, strict=False)), working, dtype, out)


def matmul(a: Any, b: Any, out: Array | None = None) -> Array:
    call = Call(a, b, out)
    a, b = call.array(a), call.array(b)
    output = call.output(result_dtype(np.multiply, a, b), out=out)
    return call.run(lib.foil_matmul, output, a._handle, b._handle)


def scatter_reduce(operator: str, array: Array, key: Any, values: Any) -> None:
    view, indices, axis = _indexing.select(array, key)
    if indices is None or indices.dtype == bool:
        raise unsupported("ufunc.at without an array of integers")
    call, op = Call(view), _operations.OPERATORS[operator]
    arguments = view._handle, op, axis, indices._handle, call.value(values)
    call.run_for_all(lib.foil_scatter_reduce, *arguments)


def apply(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    (out,) = options.pop("out", [None])[:1]
    operator = REDUCTIONS.get(ufunc.__name__)
    if method == "__call__" and not options:
        if ufunc is np.matmul:
            return matmul(inputs[0], inputs[1], out)
        return elementwise(ufunc, on_device(*inputs), out)
    if method == "at" and operator and isinstance(inputs[0], _array.Array):
        return scatter_reduce(operator, *inputs)
    if method in ("reduce", "accumulate") and operator and options.keys() <= {"axis", "dtype"}:
        fold = _operations.reduce if method == "reduce" else _operations.scan
        dtype = options.get("dtype") or result_dtype(getattr(ufunc, method), inputs[0])
        return fold(operator, inputs[0], options.get("axis", 0), dtype=dtype, out=out)
    raise unsupported(f"numpy.{ufunc.__name__}.{method}({', '.join(options)})")
