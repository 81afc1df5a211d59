"""Foil's element types as NumPy's dtypes."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

from ._native import lib, text

DType = np.dtype[Any]
NDArray = np.ndarray[Any, DType]

# NumPy has no such type. Without ml_dtypes it is a record that holds the bits.
try:
    bfloat16: DType = np.dtype(importlib.import_module("ml_dtypes").bfloat16)
except ImportError:
    bfloat16 = np.dtype([("bfloat16", np.uint16)])

# A dtype, and the ends of its foil_scalar's and its foil_type's names.
NUMBERS: list[tuple[DType, str | None, str]] = [
    (np.dtype(np.bool_), "BOOL", "BOOL"),
    (np.dtype(np.int8), "CHAR", "I8"),
    (np.dtype(np.uint8), "UCHAR", "U8"),
    (np.dtype(np.int16), "SHORT", "I16"),
    (np.dtype(np.uint16), "USHORT", "U16"),
    (np.dtype(np.int32), "INT", "I32"),
    (np.dtype(np.uint32), "UINT", "U32"),
    (np.dtype(np.int64), "LONG", "I64"),
    (np.dtype(np.uint64), "ULONG", "U64"),
    (np.dtype(np.float16), "HALF", "F16"),
    (bfloat16, "BFLOAT", "BF16"),
    (np.dtype(np.float32), "FLOAT", "F32"),
    (np.dtype(np.complex64), None, "C64"),
]

SCALARS: dict[DType, int] = {
    dtype: getattr(lib, f"FOIL_SCALAR_{scalar}") for dtype, scalar, _ in NUMBERS if scalar
}
SCALAR_DTYPES = {
    scalar: (text(lib.foil_scalar_name(scalar)), dtype) for dtype, scalar in SCALARS.items()
}
NUMBER_TYPES: dict[DType, int] = {dtype: getattr(lib, f"FOIL_{name}") for dtype, _, name in NUMBERS}


def as_dtype(like: Any) -> DType:
    return bfloat16 if isinstance(like, str) and like == "bfloat16" else np.dtype(like)


def dtype_name(dtype: DType) -> str:
    return "bfloat16" if dtype == bfloat16 else str(dtype)


def narrowed(dtype: DType) -> DType:
    wide = {np.dtype(np.float64): np.float32, np.dtype(np.complex128): np.complex64}
    return np.dtype(wide.get(dtype, dtype))
