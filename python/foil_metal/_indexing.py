"""`array[key]`: views for integers and slices, and copies for one array of indices or a mask."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _array, _operations
from ._native import lib
from ._operands import Call

if TYPE_CHECKING:
    from ._array import Array


class Selection(NamedTuple):
    view: Array
    indices: Array | None = None  # still to be applied, at `axis` of the view
    axis: int = 0


def is_array(part: Any) -> bool:
    return isinstance(part, _array.Array | np.ndarray | list)


def checked_indices(array: Array, part: Any) -> Array:
    is_empty_list = isinstance(part, list) and not part
    indices = Call(array).array(np.zeros(0, np.int64) if is_empty_list else part)
    if indices.dtype.kind not in "biu" or indices.is_masked:
        raise IndexError("an array of indices must hold integers or bools")
    return indices


def select(array: Array, key: Any) -> Selection:
    parts: list[Any] = [
        checked_indices(array, part) if is_array(part) else part
        for part in (key if isinstance(key, tuple) else [key])
    ]
    arrays = [i for i, part in enumerate(parts) if is_array(part)]
    # NumPy moves the axes of an index array that a slice parts from an integer.
    advanced = [i for i, part in enumerate(parts) if i in arrays or hasattr(part, "__index__")]
    if len(arrays) > 1 or (arrays and advanced[-1] - advanced[0] >= len(advanced)):
        raise IndexError("a device array takes one array of indices, with any integers next to it")
    widths = [
        part.ndim if is_array(part) and part.dtype == bool else part is not None and part is not ...
        for part in parts
    ]
    if sum(widths) > array.ndim or sum(part is ... for part in parts) > 1:
        raise IndexError(f"too many indices for an array with {array.ndim} axes")

    view, axis, pending = array, 0, None
    for part, width in zip(parts, widths, strict=True):
        if part is ...:
            axis += array.ndim - sum(widths)
        elif part is None:
            view, axis = view.reshape((*view.shape[:axis], 1, *view.shape[axis:])), axis + 1
        elif isinstance(part, slice):
            steps = range(*part.indices(view.shape[axis])) or range(0)
            view = view._derive(lib.foil_array_slice, axis, steps.start, steps.stop, steps.step)
            axis += 1
        elif is_array(part):
            pending, axis = (part, axis), axis + width
        else:
            index, length = operator.index(part), view.shape[axis]
            if isinstance(part, bool) or not -length <= index < length:
                raise IndexError(f"index {part} is outside an axis of length {length}")
            view = view._derive(lib.foil_array_select, axis, index % length)
    return Selection(view) if pending is None else as_positions(view, *pending)


def as_positions(view: Array, indices: Array, axis: int) -> Selection:
    """Leaves only a mask of the leading axes, or indices that count from 0."""
    if indices.dtype != bool:
        length = view.shape[axis]
        if _operations.reduce(
            "any", expression="i < -n || i >= n", i=indices.astype("i8"), n=length
        ):
            raise IndexError(f"an index is outside an axis of length {length}")
        return Selection(
            view, _operations.map("i < 0 ? long(i) + n : long(i)", i=indices, n=length), axis
        )
    if indices.shape != view.shape[axis : axis + indices.ndim] or (axis and indices.ndim != 1):
        raise IndexError(
            f"a mask of shape {indices.shape} does not fit axis {axis} of {view.shape}"
        )
    return Selection(view, indices._derive(lib.foil_findall) if axis else indices, axis)


def get(array: Array, key: Any) -> Array:
    view, indices, axis = select(array, key)
    if indices is None:
        return view
    if indices.dtype == bool:
        return view._derive(lib.foil_gather_mask, indices._handle)
    call = Call(view)
    return call.run(lib.foil_gather, call.output(), view._handle, axis, indices._handle)


def assign(array: Array, key: Any, value: Any) -> None:
    view, indices, axis = select(array, key)
    call = Call(view)
    if isinstance(value, np.ndarray | list | tuple) and value is not np.ma.masked:
        value = _array.upload(call.session, value, view.dtype)
    if indices is None:
        call.run_for_all(lib.foil_fill, view._handle, call.value(value))
    elif indices.dtype == bool:
        call.run_for_all(lib.foil_scatter_mask, view._handle, indices._handle, call.value(value))
    else:
        call.run_for_all(lib.foil_scatter, view._handle, axis, indices._handle, call.value(value))
