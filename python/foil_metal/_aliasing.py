"""Where arrays' elements are, so that copying an argument in and out loses no write."""

from __future__ import annotations

import numpy as np

from ._array import Array
from ._dtypes import NDArray
from ._native import items, lib

# Enough for any later parameter that is given the same array.
COPY_ALIGNMENT = 256


def byte_strides(array: NDArray | Array) -> tuple[int, ...]:
    if not isinstance(array, Array):
        return array.strides
    strides = lib.foil_array_strides(array._handle)
    return tuple(stride * array.dtype.itemsize for stride in items(strides.at, array.ndim))


def identity(array: NDArray | Array) -> tuple[object, ...]:
    """Equal for two views of the same elements in the same order."""
    start = (
        (lib.foil_array_buffer(array._handle), lib.foil_array_offset(array._handle))
        if isinstance(array, Array)
        else array.ctypes.data
    )
    return start, array.shape, byte_strides(array), array.dtype.itemsize


def aligned_copy(array: NDArray, alignment: int) -> NDArray:
    """NumPy's own copies are aligned to 16 bytes, which is too little for a long4."""
    alignment = max(alignment, COPY_ALIGNMENT)
    memory = np.empty(array.nbytes + alignment, np.uint8)
    copy: NDArray = np.ndarray(array.shape, array.dtype, memory, -memory.ctypes.data % alignment)
    np.copyto(copy, array)
    return copy


def may_repeat_elements(array: NDArray | Array) -> bool:
    """True of a broadcast or of sliding windows, and never of slices or transposes."""
    span = array.dtype.itemsize
    for stride, size in sorted(zip(map(abs, byte_strides(array)), array.shape, strict=True)):
        if size > 1 and stride < span:
            return True
        span += stride * (size - 1)
    return False


def share_elements(a: NDArray | Array, b: NDArray | Array) -> bool:
    if isinstance(a, Array) and isinstance(b, Array):
        if not lib.foil_array_overlaps(a._handle, b._handle):
            return False
        # Their ranges meet, but they may interleave. NumPy can tell from views that nothing reads.
        memory = np.empty(lib.foil_buffer_length(lib.foil_array_buffer(a._handle)), np.uint8)
        a, b = (
            np.ndarray(x.shape, x.dtype, memory, lib.foil_array_offset(x._handle), byte_strides(x))
            for x in (a, b)
        )
    elif any(isinstance(x, Array) and not x.is_shared for x in (a, b)):
        return False
    return bool(np.shares_memory(np.asarray(a), np.asarray(b)))
