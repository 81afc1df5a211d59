"""NumPy's functions on device arrays. Each has NumPy's name, and those of its parameters that it
supports. Any other function is refused, so that nothing moves to the host unasked.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _array, _indexing, _operations
from ._errors import ArgumentError, choose
from ._native import enumerators, ffi, lib
from ._operands import Call, c_axes
from ._ufuncs import evaluate, matmul, on_device, result_dtype, unsupported

if TYPE_CHECKING:
    from ._array import Array, Axes

Function = Callable[..., Any]
FUNCTIONS: dict[Any, Function] = {}


def implements(*originals: Any) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        FUNCTIONS.update(dict.fromkeys(originals, function))
        return function

    return register


def apply(original: Any, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
    if original not in FUNCTIONS:
        raise unsupported(f"numpy.{original.__name__}")
    try:
        inspect.signature(FUNCTIONS[original]).bind(*arguments, **options)
    except TypeError as error:
        raise unsupported(f"this form of numpy.{original.__name__} ({error})") from None
    return FUNCTIONS[original](*arguments, **options)


def listed_axes(a: Array, axis: Axes) -> list[int]:
    axes = c_axes(axis)[1] or list(range(a.ndim))
    if not all(-a.ndim <= each < a.ndim for each in axes):
        raise ArgumentError(f"axis {axis} is outside an array with {a.ndim} axes")
    return [each % a.ndim for each in axes]


def reduced(result: Array, a: Array, axis: Axes, keepdims: bool, masks: bool = True) -> Array:
    """As in numpy.ma, a result that no element went into is masked."""
    if a.is_masked and masks:
        has = _operations.reduce("any", a, axis, expression="!a.is_empty()")
        result = masked_unless("has", result, has=has)
    axes = listed_axes(a, axis)
    kept = [1 if i in axes else size for i, size in enumerate(a.shape)]
    return result.reshape(kept) if keepdims else result


def masked_unless(condition: str, values: Array, **inputs: Any) -> Array:
    expression = f"{condition} ? result(values) : result(foil::missing())"
    return _operations.map(expression, dtype=values.dtype, masked=True, values=values, **inputs)


def total(
    operator: str,
    original: Any,
    a: Array,
    axis: Axes = None,
    *,
    dtype: Any = None,
    keepdims: bool = False,
    initial: Any = None,
) -> Array:
    dtype = dtype or result_dtype(original, a)
    result = _operations.reduce(operator, a, axis, dtype=dtype, initial=initial)
    return reduced(result, a, axis, keepdims)


def running(operator: str, a: Array, axis: int | None = None, dtype: Any = None) -> Array:
    a = a.ravel() if axis is None else a
    result = _operations.scan(operator, a, axis, dtype=dtype or result_dtype(np.sum, a))
    return masked_unless("!a.is_empty()", result, a=a) if a.is_masked else result


def position(function: Any, a: Array, axis: int | None = None, *, keepdims: bool = False) -> Array:
    call = Call(a)
    result = call.run(function, call.output(np.int64), a._handle, c_axes(axis))
    return reduced(result, a, axis, keepdims, masks=False)


def statistic(function: Any, a: Array, axis: Axes = None, *, keepdims: bool = False) -> Array:
    call = Call(a)
    result = call.run(function, call.output(result_dtype(np.mean, a)), a._handle, c_axes(axis))
    return reduced(result, a, axis, keepdims)


def spread(
    function: Any, a: Array, axis: Axes = None, *, ddof: int = 0, keepdims: bool = False
) -> Array:
    call = Call(a)
    result = call.run(function, call.output(result_dtype(np.var, a)), a._handle, c_axes(axis), ddof)
    return reduced(result, a, axis, keepdims)


TOTALS: dict[str, list[Any]] = {
    "sum": [np.sum],
    "product": [np.prod],
    "min": [np.min, np.amin],
    "max": [np.max, np.amax],
    "any": [np.any],
    "all": [np.all],
}
FUNCTIONS |= {f: partial(total, name, f) for name, group in TOTALS.items() for f in group}
FUNCTIONS |= {
    np.count_nonzero: partial(total, "count", np.argmax),
    np.cumsum: partial(running, "sum"),
    np.cumprod: partial(running, "product"),
    np.argmin: partial(position, lib.foil_argmin),
    np.argmax: partial(position, lib.foil_argmax),
    np.mean: partial(statistic, lib.foil_mean),
    np.median: partial(statistic, lib.foil_median),
    np.var: partial(spread, lib.foil_variance),
    np.std: partial(spread, lib.foil_standard_deviation),
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.size: lambda a: a.size,
    np.copy: lambda a: a.copy(),
    np.ravel: lambda a: a.ravel(),
    np.reshape: lambda a, shape: a.reshape(shape),
    np.transpose: lambda a, axes=None: a.transpose(axes),
    np.broadcast_to: lambda array, shape: array.broadcast_to(shape),
    np.flatnonzero: lambda a: a._derive(lib.foil_findall),
    np.result_type: lambda *each: np.result_type(*(getattr(x, "dtype", x) for x in each)),
}


@implements(np.zeros_like)
def zeros_like(a: Array, dtype: Any = None) -> Array:
    return _array.upload(a._session, np.zeros(a.shape, dtype or a.dtype))


@implements(np.ones_like)
def ones_like(a: Array, dtype: Any = None) -> Array:
    return _array.upload(a._session, np.ones(a.shape, dtype or a.dtype))


@implements(np.empty_like)
def empty_like(a: Array, dtype: Any = None) -> Array:
    return _array.poisoned(a._session, a.shape, dtype or a.dtype)


@implements(np.quantile)
def quantile(a: Array, q: Any, axis: Axes = None) -> Array:
    call = Call(a)
    return call.run(lib.foil_quantile, call.output(), a._handle, call.value(q), c_axes(axis))


@implements(np.sort)
def sort(a: Array, axis: int | None = -1, kind: str | None = None) -> Array:
    return _operations.sort(a.ravel() if axis is None else a, axis)


@implements(np.argsort)
def argsort(a: Array, axis: int | None = -1, kind: str | None = None) -> Array:
    return _operations.argsort(a.ravel() if axis is None else a, axis)


@implements(np.searchsorted)
def searchsorted(a: Any, v: Any, side: str = "left") -> Array:
    call, end = Call(a, v), choose("side", side, enumerators("foil_side", "FOIL_SIDE_"))
    arguments = call.output(np.int64), call.handle(a), call.handle(v), end, ffi.NULL
    return call.run(lib.foil_searchsorted, *arguments)


@implements(np.unique)
def unique(ar: Array, *, return_counts: bool = False) -> Any:
    call = Call(ar)
    results = call.run_for_all(lib.foil_unique, ar._handle, call.result(), call.result())
    return results if return_counts else results[0]


@implements(np.bincount)
def bincount(x: Any, weights: Any = None) -> Array:
    call = Call(x, weights)
    output = call.output(np.int64 if weights is None else np.float32)
    return call.run(lib.foil_bincount, output, call.handle(x), call.handle(weights))


@implements(np.histogram)
def histogram(a: Any, bins: Any = 10, range: Any = None, *, weights: Any = None) -> Any:
    call = Call(a, bins, weights)
    a = call.array(a)
    if isinstance(bins, int):
        ends = range or ([a.min().item(), a.max().item()] if a.size else [0, 1])
        bins = np.histogram_bin_edges(np.asarray(ends, np.float32), bins)
    edges = _array.upload(call.session, bins, np.float32)
    desc = call.new("foil_histogram_desc *", {"edges": edges._handle})
    desc.weights = call.handle(weights)
    output = call.output(np.int64 if weights is None else None)
    return call.run(lib.foil_histogram_with, output, a._handle, desc), edges


@implements(np.nonzero)
def nonzero(a: Array) -> tuple[Array, ...]:
    call = Call(a)
    desc = call.new("foil_find_desc *", {"inputs": call.inputs({"a": a}), "cartesian": True})
    return tuple(call.run(lib.foil_findall_with, desc, call.result()).T)


@implements(np.where)
def where(condition: Any, x: Any, y: Any) -> Array:
    condition, x, y = on_device(condition, x, y)
    if any(getattr(each, "is_masked", False) for each in (condition, x, y)):
        raise unsupported("numpy.where of masked arrays")
    dtype = result_dtype(np.add, x, y)
    return _operations.map("c != 0 ? result(x) : result(y)", dtype=dtype, c=condition, x=x, y=y)


@implements(np.clip)
def clip(a: Array, a_min: Any, a_max: Any) -> Any:
    raised = a if a_min is None else np.maximum(a, a_min)
    return np.positive(raised) if a_max is None else np.minimum(raised, a_max)


@implements(np.isclose)
def isclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    a, b = on_device(a, b)
    if any(np.iscomplexobj(np.ones(1, getattr(x, "dtype", type(x)))) for x in (a, b)):
        raise unsupported("numpy.isclose of complex numbers")
    near = "a == b || (isfinite(b) && fabs(a - b) <= atol + rtol * fabs(b))"
    expression = near + (" || (a != a && b != b)" if equal_nan else "")
    inputs = {"a": a, "b": b, "rtol": rtol, "atol": atol}
    return evaluate(expression, inputs, np.dtype(np.float32), np.dtype(bool))


@implements(np.allclose)
def allclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    return bool(_operations.reduce("all", isclose(a, b, rtol, atol, equal_nan)))


@implements(np.array_equal)
def array_equal(a1: Any, a2: Any) -> bool:
    call, result = Call(a1, a2), ffi.new("bool *")
    call.run_for_all(lib.foil_equal, call.handle(a1), call.handle(a2), result)
    return bool(result[0])


@implements(np.concatenate)
def concatenate(arrays: Sequence[Any], axis: int = 0) -> Array:
    call = Call(*arrays)
    parts = [call.array(each) for each in arrays]
    if len({part.ndim for part in parts}) > 1:
        raise ArgumentError("the arrays to concatenate must have the same number of axes")
    dtype = result_dtype(lambda *samples: np.concatenate(samples), *parts)
    output = call.output(dtype, any(part.is_masked for part in parts))
    return call.run(lib.foil_concatenate, output, [p._handle for p in parts], len(parts), axis)


@implements(np.expand_dims)
def expand_dims(a: Array, axis: Any) -> Array:
    return a.reshape(np.expand_dims(np.broadcast_to(0, a.shape), axis).shape)


@implements(np.squeeze)
def squeeze(a: Array, axis: Any = None) -> Array:
    return a.reshape(np.squeeze(np.broadcast_to(0, a.shape), axis).shape)


@implements(np.stack)
def stack(arrays: Sequence[Any], axis: int = 0) -> Any:
    return concatenate([expand_dims(each, axis) for each in on_device(*arrays)], axis)


@implements(np.swapaxes)
def swapaxes(a: Array, axis1: int, axis2: int) -> Array:
    order = list(range(a.ndim))
    order[axis1], order[axis2] = order[axis2], order[axis1]
    return a.transpose(order)


@implements(np.flip)
def flip(m: Array, axis: Axes = None) -> Array:
    axes = listed_axes(m, axis)
    return m[tuple(slice(None, None, -1 if i in axes else 1) for i in range(m.ndim))]


def along(a: Array, axis: Axes, amounts: Any, others: int) -> tuple[int, list[int]]:
    """A foil_indices with the amounts at those axes."""
    axes, values = listed_axes(a, axis), [others] * a.ndim
    for each, amount in zip(axes, np.broadcast_to(amounts, len(axes)), strict=True):
        values[each] = int(amount) + (0 if others else values[each])
    return _array.c_list(values)


@implements(np.roll)
def roll(a: Array, shift: Any, axis: Axes = None) -> Array:
    call, source = Call(a), a.ravel() if axis is None else a
    shifts = along(source, axis, shift, 0)
    return call.run(lib.foil_circshift, call.output(), source._handle, shifts).reshape(a.shape)


@implements(np.repeat)
def repeat(a: Array, repeats: int, axis: int | None = None) -> Array:
    call, source = Call(a), a.ravel() if axis is None else a
    inner = along(source, axis, repeats, 1)
    return call.run(lib.foil_repeat, call.output(), source._handle, inner, (0, []))


@implements(np.tile)
def tile(a: Array, reps: Any) -> Array:
    call, counts = Call(a), _array.c_list(reps)[1]
    outer = _array.c_list([1] * (a.ndim - len(counts)) + counts)
    return call.run(lib.foil_repeat, call.output(), a._handle, (0, []), outer)


@implements(np.take)
def take(a: Array, indices: Any, axis: int | None = None) -> Array:
    indices = _indexing.checked_indices(a, indices)
    if indices.dtype == bool:  # here they are the indices 0 and 1, and no mask
        indices = indices.astype(np.int32)
    if axis is None:
        return a.ravel()[indices]
    return a[(slice(None),) * listed_axes(a, axis)[0] + (indices,)]


@implements(np.dot)
def dot(a: Any, b: Any) -> Array:
    if not (1 <= np.ndim(a) <= 2 and 1 <= np.ndim(b) <= 2):
        raise unsupported("numpy.dot of anything but vectors and matrices")
    return matmul(a, b)


@implements(np.vdot)
def vdot(a: Any, b: Any) -> Array:
    call = Call(a, b)
    a, b = call.array(a).ravel(), call.array(b).ravel()
    output = call.output(result_dtype(np.multiply, a, b))
    return call.run(lib.foil_dot, output, a._handle, b._handle)


@implements(np.linalg.norm)
def norm(x: Array, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Array:
    if ord is not None and (len(listed_axes(x, axis)) != 1 or not 0 < ord <= math.inf):
        raise unsupported(f"numpy.linalg.norm with ord={ord} over these axes")
    call = Call(x)
    output = call.output(result_dtype(np.linalg.norm, x))
    result = call.run(lib.foil_norm, output, x._handle, ord or 2, c_axes(axis))
    return reduced(result, x, axis, keepdims)
