"""Other libraries' tensors as NumPy arrays over the same memory.

numpy.from_dlpack will not do: it has no bfloat16, and makes most tensors read-only.
"""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from ._dtypes import DType, NDArray, bfloat16
from ._native import ffi, items, lib

KINDS = {
    lib.DLPACK_INT: "i",
    lib.DLPACK_UINT: "u",
    lib.DLPACK_FLOAT: "f",
    lib.DLPACK_COMPLEX: "c",
    lib.DLPACK_BOOL: "b",
}

capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Borrowed:
    """Memory for NumPy to view, which lasts as long as its owner."""

    def __init__(self, owner: object, interface: dict[str, Any]) -> None:
        self.owner, self.__array_interface__ = owner, interface


def borrow(
    owner: object,
    pointer: Any,
    dtype: DType,
    shape: list[int],
    strides: list[int] | None,
    is_read_only: bool = False,
) -> NDArray:
    """Strides count elements."""
    if 0 in shape:
        return np.empty(shape, dtype)
    interface = {
        "version": 3,
        "data": (int(ffi.cast("uintptr_t", pointer)), is_read_only),
        "typestr": f"|V{dtype.itemsize}",
        "shape": tuple(shape),
        "strides": tuple(stride * dtype.itemsize for stride in strides) if strides else None,
    }
    return np.asarray(Borrowed(owner, interface)).view(dtype)


def tensor_dtype(tensor: Any) -> DType:
    if (tensor.code, tensor.bits, tensor.lanes) == (lib.DLPACK_BFLOAT, 16, 1):
        return bfloat16
    if tensor.code not in KINDS or tensor.bits % 8 or tensor.lanes != 1:
        raise BufferError(f"Metal has no type for DLPack's code {tensor.code}; view it as integers")
    return np.dtype(f"{KINDS[tensor.code]}{tensor.bits // 8}")


def view_tensor(source: Any) -> NDArray:
    """The capsule is never marked as used, so its own destructor frees the tensor."""
    try:
        capsule = source.__dlpack__(max_version=(lib.DLPACK_MAJOR_VERSION, 0))
    except TypeError:  # the protocol's way to tell a producer from before DLPack 1
        capsule = source.__dlpack__()
    name = capsule_name(capsule)
    is_versioned = name == b"dltensor_versioned"
    managed = ffi.cast(
        f"struct DLManagedTensor{'Versioned' if is_versioned else ''} *",
        capsule_pointer(capsule, name),
    )
    if is_versioned and managed.major != lib.DLPACK_MAJOR_VERSION:
        raise BufferError(f"it is a tensor of DLPack {managed.major}")
    tensor = managed.tensor
    if tensor.device_type != lib.DLPACK_CPU:
        raise BufferError("it is not in the host's memory")
    # Writes to a copy would be lost.
    flags = managed.flags if is_versioned else 0
    return borrow(
        capsule,
        ffi.cast("char *", tensor.data) + tensor.byte_offset,
        tensor_dtype(tensor),
        items(tensor.shape, tensor.rank),
        items(tensor.strides, tensor.rank) if tensor.strides else None,
        bool(flags & (lib.DLPACK_READ_ONLY | lib.DLPACK_IS_COPY)),
    )


def view_memory(source: Any) -> NDArray | None:
    """A view of a DLPack tensor or of anything with Python's buffer protocol, or else None."""
    if isinstance(source, np.ndarray):
        return np.asarray(source)
    if isinstance(source, np.generic):
        return None
    if hasattr(source, "__dlpack__"):
        return view_tensor(source)
    try:
        return np.asarray(memoryview(source))
    except TypeError:
        return None
