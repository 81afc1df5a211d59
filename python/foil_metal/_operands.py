"""One call of the C array API: its inputs as foil_values, and its results as arrays."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _array
from ._device import default_device
from ._dtypes import as_dtype
from ._elements import element_type
from ._errors import ArgumentError
from ._native import Memory, ffi, lib


def c_axes(axis: _array.Axes) -> tuple[int, list[int]]:
    if axis is None:
        return 0, []
    axes = _array.c_list(axis)
    if not axes[0]:
        raise ArgumentError("axis must name at least one axis, or be None for all")
    return axes


def address(pointer: Any) -> int:
    return int(ffi.cast("intptr_t", pointer))


class Call(Memory):
    """It runs on the device of the first array among `operands`, to which the others are copied."""

    def __init__(self, *operands: Any) -> None:
        sessions = (each._session for each in operands if isinstance(each, _array.Array))
        self.session = next(sessions, None) or default_device()._session
        self.made: list[Any] = []

    def array(self, value: Any) -> _array.Array:
        if not isinstance(value, _array.Array):
            value = _array.upload(self.session, value)
        elif value._session is not self.session:
            raise ArgumentError(value._session.ending or "the arrays are on different devices")
        self.append(value)
        array: _array.Array = value
        return array

    def handle(self, value: Any) -> Any:
        return ffi.NULL if value is None else self.array(value)._handle

    def value(self, value: Any, name: str | None = None) -> dict[str, Any]:
        """A Python float adapts to the arrays beside it."""
        if value is None:
            return {}
        if value is np.ma.masked:
            fields = lib.FOIL_VALUE_ELEMENT, lib.FOIL_MISSING, 0
        elif isinstance(value, bool):
            fields = lib.FOIL_VALUE_INTEGER, lib.FOIL_BOOL, value
        elif isinstance(value, int):
            if not -(2**63) <= value < 2**64:
                raise ArgumentError(f"{value} does not fit in 64 bits")
            width = lib.FOIL_I32 if abs(value) < 2**31 else lib.FOIL_I64
            wrapped = value if value < 2**63 else value - 2**64
            fields = lib.FOIL_VALUE_INTEGER, width if wrapped == value else lib.FOIL_U64, wrapped
        elif isinstance(value, float):
            fields = lib.FOIL_VALUE_REAL, lib.FOIL_F64, *struct.unpack("q", struct.pack("d", value))
        elif isinstance(value, complex | np.generic):
            scalar = np.complex64(value) if isinstance(value, complex) else value
            element = self.new("char[]", scalar.tobytes())
            fields = lib.FOIL_VALUE_ELEMENT, element_type(scalar.dtype), address(element)
        else:
            fields = lib.FOIL_VALUE_ARRAY, 0, address(self.handle(value))
        return dict(zip(("kind", "type", "bits"), fields, strict=True), name=self.string(name))

    def inputs(self, named: Mapping[str, Any]) -> dict[str, Any]:
        values = [self.value(value, name) for name, value in named.items()]
        return {"count": len(values), "values": self.new("foil_value[]", values)}

    def result(self) -> Any:
        """The address at which the call stores a new array."""
        self.made.append(ffi.new("foil_array **"))
        return self.made[-1]

    def output(self, dtype: Any = None, is_masked: bool = False, out: Any = None) -> Any:
        """An output argument: `out`, or else a new array of the dtype or of the call's choice."""
        if out is not None:
            if not isinstance(out, _array.Array):
                raise ArgumentError(f"out must be a device array, not {type(out).__name__}")
            self.made.append(out)
            return self.handle(out)
        native = 0 if dtype is None else element_type(as_dtype(dtype), is_masked)
        return lib.foil_destination_array(self.new("foil_destination *"), native, self.result())

    def run_for_all(self, function: Any, *arguments: Any) -> tuple[_array.Array, ...]:
        """Gives the outputs, in order."""
        try:
            self.session.call(function, *arguments)
        finally:
            owned = [
                each if isinstance(each, _array.Array) else ffi.gc(each[0], lib.foil_array_release)
                for each in self.made
            ]
            self.made = []
        return tuple(
            each if isinstance(each, _array.Array) else _array.Array(self.session, each)
            for each in owned
        )

    def run(self, function: Any, *arguments: Any) -> _array.Array:
        return self.run_for_all(function, *arguments)[0]
