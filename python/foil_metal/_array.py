"""Arrays in device memory: making them, viewing them, and moving them to and from NumPy."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ._device import Device, Session, default_device
from ._dlpack import borrow, view_memory
from ._dtypes import DType, NDArray, as_dtype, dtype_name, narrowed
from ._elements import converted, element_of, element_type, from_bytes, to_bytes
from ._errors import ArgumentError, choose
from ._native import Memory, enumerators, ffi, items, lib

Shape = SupportsIndex | Sequence[SupportsIndex]
Axes = int | Sequence[int] | None

STORAGE = enumerators("foil_storage", "FOIL_STORAGE_")


def c_list(values: Any) -> tuple[int, list[int]]:
    """A foil_shape or a foil_indices."""
    listed = list(map(operator.index, values if hasattr(values, "__len__") else [values]))
    if len(listed) > lib.FOIL_MAX_RANK:
        raise ArgumentError(f"an array has at most {lib.FOIL_MAX_RANK} axes, not {len(listed)}")
    return len(listed), listed


def numpy_method(function: Any) -> Callable[..., Array]:
    def method(self: Array, *arguments: Any, **options: Any) -> Array:
        result: Array = function(self, *arguments, **options)
        return result

    method.__doc__ = f"As numpy.{function.__name__}."
    return method


class Array(NDArrayOperatorsMixin):
    """An array on a device. Make one with `asarray`, `empty` or `zeros`, and read it with `numpy`.

    Python's operators and NumPy's functions run on the device, and give arrays there.
    """

    def __init__(self, session: Session, handle: Any, owner: object = None) -> None:
        self._session, self._handle, self._owner = session, handle, owner
        self._type: int = lib.foil_array_type(handle)
        shape = lib.foil_array_shape(handle)
        self.shape: tuple[int, ...] = tuple(items(shape.size, shape.rank))
        self.dtype: DType = element_of(self._type).dtype

    @staticmethod
    def _wrap(session: Session, data: NDArray) -> Array:
        memory = Memory([ffi.from_buffer(data)])
        desc = memory.new("foil_wrap_desc *", {"data": memory[0]})
        arguments = session.handle, element_type(data.dtype), c_list(data.shape), desc
        return Array(session, session.make("array", lib.foil_array_wrap, *arguments), memory)

    def _derive(self, function: Any, *arguments: Any) -> Array:
        handle = self._session.make("array", function, self._handle, *arguments)
        return Array(self._session, handle, self._owner)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_masked(self) -> bool:
        """Whether its elements are a union, which NumPy sees as a masked array."""
        return element_of(self._type).selector is not None

    @property
    def is_contiguous(self) -> bool:
        return bool(lib.foil_array_is_contiguous(self._handle))

    @property
    def is_shared(self) -> bool:
        """Whether NumPy can view its memory."""
        return bool(lib.foil_array_storage(self._handle) == lib.FOIL_STORAGE_SHARED)

    def numpy(self) -> NDArray:
        """A copy on the host, which is a masked array if this is."""
        data = np.empty(lib.foil_array_bytes(self._handle), np.uint8)
        self._session.call(lib.foil_array_to_host, self._handle, ffi.from_buffer(data), data.size)
        result: NDArray = from_bytes(data, self._type, self.shape)
        return result

    def item(self) -> Any:
        return self.numpy().reshape(()).tolist()

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def copy(self) -> Array:
        return self._derive(lib.foil_array_clone)

    def astype(self, dtype: Any) -> Array:
        """A copy, with each number converted as by a cast in MSL."""
        if as_dtype(dtype) == self.dtype:
            return self.copy()
        if self.is_masked:
            return _ufuncs.evaluate("a", {"a": self}, self.dtype, as_dtype(dtype))
        return self._derive(lib.foil_array_as_type, element_type(as_dtype(dtype)))

    def view(self, dtype: Any) -> Array:
        """The same bytes as another dtype."""
        return self._derive(lib.foil_array_reinterpret, element_type(as_dtype(dtype)))

    def reshape(self, *shape: Any) -> Array:
        """A view, or else a copy if the strides allow none."""
        sizes = c_list(shape[0] if len(shape) == 1 else shape)
        try:
            return self._derive(lib.foil_array_reshape, sizes)
        except ArgumentError:
            if self.is_contiguous:
                raise
            return self.copy().reshape(*shape)

    def ravel(self) -> Array:
        return self.reshape(-1)

    def transpose(self, *axes: Any) -> Array:
        order = axes[0] if len(axes) == 1 else axes
        return self._derive(lib.foil_array_permute, c_list(() if order is None else order))

    @property
    def T(self) -> Array:
        return self.transpose()

    def broadcast_to(self, shape: Shape) -> Array:
        return self._derive(lib.foil_array_broadcast, c_list(shape))

    sum = numpy_method(np.sum)
    prod = numpy_method(np.prod)
    min = numpy_method(np.min)
    max = numpy_method(np.max)
    any = numpy_method(np.any)
    all = numpy_method(np.all)
    mean = numpy_method(np.mean)
    var = numpy_method(np.var)
    std = numpy_method(np.std)
    argmin = numpy_method(np.argmin)
    argmax = numpy_method(np.argmax)
    cumsum = numpy_method(np.cumsum)
    cumprod = numpy_method(np.cumprod)
    argsort = numpy_method(np.argsort)

    def filled(self, value: Any) -> Array:
        """A plain array, with `value` where this one is masked."""
        return _operations.filled(self, value)

    def compressed(self) -> Array:
        """A vector of the elements that are not masked."""
        return self._derive(lib.foil_drop_empty)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of an array with no axes")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, key: Any) -> Array:
        return _indexing.get(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _indexing.assign(self, key, value)

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        if self.is_masked:
            raise ArgumentError("this would lose the array's mask; use its numpy() or filled()")
        if self.is_shared and not copy:
            pointer, strides = ffi.new("void **"), lib.foil_array_strides(self._handle)
            self._session.call(lib.foil_array_host_pointer, self._handle, pointer)
            array = borrow(
                self, pointer[0], self.dtype, [*self.shape], items(strides.at, self.ndim)
            )
        elif copy is False:
            raise ValueError("NumPy can view only an array that was made with storage='shared'")
        else:
            array = self.numpy()
        return array if dtype is None else array.astype(dtype, copy=False)

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        if copy is False and not self.is_shared:
            raise BufferError("only an array that was made with storage='shared' has a view")
        return self.__array__(copy=copy).__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return lib.DLPACK_CPU, 0

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _ufuncs.apply(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return _functions.apply(function, arguments, options)

    def __reduce__(self) -> tuple[Any, ...]:
        return asarray, (self.numpy(),)

    def __repr__(self) -> str:
        values = self._session.ending or str(self.numpy()).replace("\n", "\n      ")
        return f"Array({values}, dtype={dtype_name(self.dtype)})"


def create(session: Session, native: int, shape: Shape, storage: str, data: Any = None) -> Array:
    desc = ffi.new("foil_array_desc *", {"type": native, "shape": c_list(shape)})
    desc.storage = choose("storage", storage, STORAGE)
    if data is not None:
        desc.data = data
    # A buffer can track its unwritten bytes only if it is made while that check is on.
    checks = b"default,uninitialized" if data is None else None
    arguments = lib.foil_array_create_with, session.handle, desc
    return Array(session, session.make("array", *arguments, checks=checks))


def upload(session: Session, values: Any, dtype: Any = None, storage: str = "default") -> Array:
    if isinstance(values, Array):
        values = values.numpy()
    host = values if isinstance(values, np.ma.MaskedArray) else view_memory(values)
    if host is None:
        host = np.asarray(values)
        # Python's own floats name no width.
        dtype = narrowed(host.dtype) if dtype is None else dtype
    if dtype is not None:
        host = converted(host, as_dtype(dtype))
    native = element_type(host.dtype, isinstance(host, np.ma.MaskedArray))
    return create(session, native, host.shape, storage, ffi.from_buffer(to_bytes(host, native)))


def poisoned(session: Session, shape: Shape, dtype: Any) -> Array:
    array = create(session, element_type(as_dtype(dtype)), shape, "private")
    if array.size:
        buffer = lib.foil_array_buffer(array._handle)
        session.call(lib.foil_buffer_poison, buffer, 0, lib.foil_buffer_length(buffer), ffi.NULL)
    return array


def asarray(
    values: Any, dtype: Any = None, *, storage: str = "default", device: Device | None = None
) -> Array:
    """Copies a NumPy array, a masked array, a DLPack tensor or lists to a device.

    `storage` is "private" or "shared". A float64 array needs a `dtype`, since Metal has none.
    """
    session = (device or default_device())._session
    if isinstance(values, Array) and values._session is session and storage == "default":
        return values if dtype is None or as_dtype(dtype) == values.dtype else values.astype(dtype)
    return upload(session, values, dtype, storage)


def empty(shape: Shape, dtype: Any = np.float32, *, device: Device | None = None) -> Array:
    """An array for a kernel's output, which shows the elements that the kernel leaves out.

    Each byte is 0xff, which is NaN in every float type, and the check `uninitialized` reports a
    kernel that uses one.
    """
    return poisoned((device or default_device())._session, shape, dtype)


def full(
    shape: Shape,
    value: Any,
    dtype: Any = np.float32,
    *,
    storage: str = "default",
    device: Device | None = None,
) -> Array:
    return asarray(
        np.full(c_list(shape)[1], converted(np.asarray(value), as_dtype(dtype))),
        storage=storage,
        device=device,
    )


def zeros(
    shape: Shape, dtype: Any = np.float32, *, storage: str = "default", device: Device | None = None
) -> Array:
    return asarray(np.zeros(c_list(shape)[1], as_dtype(dtype)), storage=storage, device=device)


def ones(
    shape: Shape, dtype: Any = np.float32, *, storage: str = "default", device: Device | None = None
) -> Array:
    return full(shape, 1, dtype, storage=storage, device=device)


# These build on Array.
from . import _functions, _indexing, _operations, _ufuncs  # noqa: E402
