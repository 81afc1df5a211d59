"""The array operations that take MSL text, or that NumPy has no name for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _array
from ._device import Device, default_device
from ._dtypes import as_dtype
from ._elements import element_type
from ._errors import ArgumentError, choose
from ._native import enumerators, ffi, lib
from ._operands import Call, c_axes

if TYPE_CHECKING:
    from ._array import Array, Axes, Shape

OPERATORS = enumerators("foil_op", "FOIL_OP_")
TRIANGLES = enumerators("foil_triangle", "FOIL_")


def map(
    expression: str,
    /,
    *,
    out: Array | None = None,
    dtype: Any = None,
    masked: bool = False,
    preamble: str | None = None,
    fast_math: bool = False,
    **inputs: Any,
) -> Array:
    """One fused kernel over arrays that broadcast, and numbers: `map("a * x + y", a=2, x=x, y=y)`.

    The result has the expression's type unless `out` or `dtype` is given. With `masked` and a
    `dtype`, the expression may also give `foil::missing()`.
    """
    call = Call(out, *inputs.values())
    desc = {
        "expression": call.string(expression),
        "inputs": call.inputs(inputs),
        "preamble": call.string(preamble),
        "fast_math": fast_math,
    }
    output = call.output(dtype, masked, out)
    return call.run(lib.foil_map_with, output, call.new("foil_map_desc *", desc))


def fold(function: Any, operator: str, array: Any, options: dict[str, Any]) -> Array:
    named = options["inputs"] | ({} if array is None else {"a": array})
    call = Call(options["out"], *named.values())
    desc = {
        "expression": call.string(options["expression"]),
        "inputs": call.inputs(named),
        "axes": c_axes(options["axis"]),
        "op": OPERATORS.get(operator, 0),
        "combine": call.string(None if operator in OPERATORS else operator),
        "init": call.value(options["initial"]),
        "exclusive": options.get("exclusive", False),
        "preamble": call.string(options["preamble"]),
    }
    output = call.output(options["dtype"], out=options["out"])
    return call.run(function, output, call.new("foil_reduce_desc *", desc))


def reduce(
    operator: str,
    array: Any = None,
    /,
    axis: Axes = None,
    *,
    expression: str | None = None,
    initial: Any = None,
    dtype: Any = None,
    out: Array | None = None,
    preamble: str | None = None,
    **inputs: Any,
) -> Array:
    """Combines an array's elements, or the values of an `expression` in named inputs.

    The operator is sum, product, min, max, and, or, xor, any, all or count, or else an associative
    MSL expression in `a` and `b`.
    """
    return fold(lib.foil_reduce_with, operator, array, locals())


def scan(
    operator: str,
    array: Any = None,
    /,
    axis: Axes = None,
    *,
    expression: str | None = None,
    initial: Any = None,
    exclusive: bool = False,
    dtype: Any = None,
    out: Array | None = None,
    preamble: str | None = None,
    **inputs: Any,
) -> Array:
    """The running results of `reduce`, in the input's shape."""
    return fold(lib.foil_scan_with, operator, array, locals())


def order(call: Call, axis: Axes, descending: bool, key: str | None, less: str | None) -> Any:
    texts = {"key": call.string(key), "less": call.string(less)}
    return call.new("foil_sort_desc *", {"axes": c_axes(axis), "descending": descending, **texts})


def sort(
    array: Any,
    axis: Axes = -1,
    *,
    descending: bool = False,
    key: str | None = None,
    less: str | None = None,
) -> Array:
    """A stable sort. `key` is MSL in the element `a`, and `less` in `a` and `b`."""
    call = Call(array)
    desc = order(call, axis, descending, key, less)
    return call.run(lib.foil_sort, call.output(), call.handle(array), desc)


def argsort(
    array: Any,
    axis: Axes = -1,
    *,
    descending: bool = False,
    key: str | None = None,
    less: str | None = None,
) -> Array:
    """Where each element of that sort came from."""
    call = Call(array)
    desc = order(call, axis, descending, key, less)
    return call.run(lib.foil_argsort, call.output(np.int64), call.handle(array), desc)


def top_k(array: Any, k: int, axis: int = -1, *, largest: bool = True) -> tuple[Array, ...]:
    """The `k` largest or smallest values along an axis, and their positions."""
    call, function = Call(array), lib.foil_top_k if largest else lib.foil_bottom_k
    outputs = call.output(), call.output(np.int64)
    return call.run_for_all(function, *outputs, call.handle(array), k, axis)


def reduce_by_key(operator: str, keys: Any, values: Any) -> tuple[Array, ...]:
    """The distinct keys in rising order, and the total of each one's values."""
    call, op = Call(keys, values), choose("operator", operator, OPERATORS)
    arguments = call.handle(keys), call.handle(values), call.result(), call.result()
    return call.run_for_all(lib.foil_reduce_by_key, op, *arguments)


def solve_triangular(a: Any, b: Any, triangle: str = "lower") -> Array:
    """Solves `a @ x == b`. The triangle is lower, upper, unit_lower or unit_upper."""
    call, part = Call(a, b), choose("triangle", triangle, TRIANGLES)
    return call.run(lib.foil_solve_triangular, call.output(), call.handle(a), call.handle(b), part)


def parallel_for(shape: Shape, body: str, /, *, preamble: str | None = None, **inputs: Any) -> None:
    """Runs MSL statements at each position `i`, `j`, `k`. They index an array as `a(i, j)`."""
    for name, value in inputs.items():
        if not isinstance(value, _array.Array | int | float | complex | np.generic):
            raise ArgumentError(f"'{name}' must be a device array, or writes to it would be lost")
    call = Call(*inputs.values())
    desc = {
        "range": _array.c_list(shape),
        "body": call.string(body),
        "inputs": call.inputs(inputs),
        "preamble": call.string(preamble),
    }
    arguments = call.session.handle, call.new("foil_parallel_desc *", desc)
    call.run_for_all(lib.foil_parallel_for_with, *arguments)


def filled(array: Array, value: Any) -> Array:
    call = Call(array)
    return call.run(lib.foil_coalesce, call.output(array.dtype), array._handle, call.value(value))


class Random:
    """A stream of Philox4x32-10, which is the same on every device."""

    def __init__(self, seed: int = 0, *, device: Device | None = None) -> None:
        self._state, self._device = ffi.new("foil_random *", {"seed": seed}), device

    def _draw(self, function: Any, shape: Shape, dtype: Any) -> Array:
        session = (self._device or default_device())._session
        out = _array.create(session, element_type(as_dtype(dtype)), shape, "default")
        session.call(function, out._handle, self._state)
        return out

    def uniform(self, shape: Shape, dtype: Any = np.float32) -> Array:
        """Floats in [0, 1), or integers over all their values."""
        return self._draw(lib.foil_random_uniform, shape, dtype)

    def normal(self, shape: Shape, dtype: Any = np.float32) -> Array:
        return self._draw(lib.foil_random_normal, shape, dtype)
