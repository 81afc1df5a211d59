"""The element types of device arrays, and their form in host memory.

A structured dtype becomes a struct, and a masked array a union of `missing` and its dtype.
"""

from __future__ import annotations

import hashlib
import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ._dtypes import NUMBER_TYPES, DType, NDArray, bfloat16, dtype_name
from ._errors import ArgumentError, UnsupportedError, check
from ._native import Memory, ffi, items, lib, text


class Element(NamedTuple):
    dtype: DType
    selector: int | None = None  # of the member that holds a value, if it is a union


DTYPES: dict[int, DType] = {number: dtype for dtype, number in NUMBER_TYPES.items()}


def msl_name(element_type: int) -> str:
    return text(lib.foil_type_get_info(element_type).msl_name)


def struct_type(dtype: DType) -> int:
    """MSL lays the fields out by its own rules, and an expression compiles only if they agree."""
    memory, fields, members, inner = Memory(), [], [], []
    for name, (field, offset, *_) in (dtype.fields or {}).items():
        member = element_type(field.base)
        fields.append((memory.string(name), member, offset, field.itemsize))
        count = f"[{math.prod(field.shape)}]" if field.shape else ""
        members.append(f"{msl_name(member)} {name}{count};")
        inner.append(text(lib.foil_type_get_info(member).source))
    name = "record_" + hashlib.sha256(str(dtype).encode()).hexdigest()[:8]
    lines = [f"#ifndef {name}_", f"#define {name}_", *inner, f"struct {name} {{", *members, "};"]
    desc = {
        "name": memory.string(name),
        "source": memory.string("\n".join([*lines, "#endif\n"])),
        "size": dtype.itemsize,
        "fields": memory.new("foil_field[]", fields),
        "field_count": len(fields),
    }
    result = ffi.new("foil_type *")
    check(lib.foil_type_struct(memory.new("foil_struct_desc *", desc), result))
    DTYPES[result[0]] = dtype
    return int(result[0])


@cache
def element_type(dtype: DType, is_masked: bool = False) -> int:
    if is_masked:
        result = ffi.new("foil_type *")
        check(lib.foil_type_union([lib.FOIL_MISSING, element_type(dtype)], 2, result))
        return int(result[0])
    if dtype in NUMBER_TYPES:
        return NUMBER_TYPES[dtype]
    if dtype.names:
        return struct_type(dtype)
    advice = {"f": "; give dtype=np.float32", "c": "; give dtype=np.complex64"}.get(dtype.kind, "")
    raise ArgumentError(f"Metal has no {dtype_name(dtype)}{advice}")


@cache
def element_of(native: int) -> Element:
    info = lib.foil_type_get_info(native)
    members = items(info.members, info.member_count) or [native]
    full = [i for i, member in enumerate(members) if lib.foil_type_get_info(member).size]
    if len(full) != 1 or members[full[0]] not in DTYPES:
        raise UnsupportedError(f"NumPy has no dtype for {text(info.name)}; give one with dtype=")
    return Element(DTYPES[members[full[0]]], full[0] if info.member_count else None)


def converted(array: NDArray, dtype: DType) -> NDArray:
    """Floats may round. Any other change of a value is an error."""
    if array.dtype == dtype:
        return array
    values = np.ma.filled(array, 0)
    if dtype == bfloat16 and dtype.names:
        raise UnsupportedError("making bfloat16 on the host needs ml_dtypes; or use astype()")
    if dtype.names or array.dtype.names:
        raise ArgumentError(f"{array.dtype} cannot be converted to {dtype}")
    with np.errstate(all="ignore"):
        result = values.astype(dtype) if dtype.kind == "c" else values.real.astype(dtype)
    if dtype.kind in "biu":
        is_kept = result == values
    else:
        is_kept = np.isfinite(result) == np.isfinite(values)
        is_kept &= dtype.kind == "c" or values.imag == 0
    if not np.all(is_kept):
        raise ArgumentError(f"{dtype_name(dtype)} cannot hold {values[~is_kept].flat[0]}")
    return np.ma.masked_array(result, np.ma.getmask(array)) if np.ma.isMA(array) else result


def to_bytes(array: NDArray, native: int) -> NDArray:
    """A union's payloads come first, each in a slot, and then its selectors."""
    flat = np.ascontiguousarray(np.ma.getdata(array)).reshape(-1).view(np.uint8)
    if element_of(native).selector is None:
        return flat
    if array.dtype.names and array.dtype not in NUMBER_TYPES:
        raise ArgumentError("a masked array of records has a mask for each field, and no union has")
    return np.concatenate([flat, ~np.ma.getmaskarray(array).reshape(-1)], dtype=np.uint8)


def from_bytes(data: NDArray, native: int, shape: tuple[int, ...]) -> Any:
    dtype, selector = element_of(native)
    end = math.prod(shape) * dtype.itemsize
    values = data[:end].view(dtype).reshape(shape)
    if selector is None:
        return values
    return np.ma.masked_array(values, mask=(data[end:] != selector).reshape(shape))
