"""records.py LIBRARY: structs and unions between Foil's .npy files and NumPy."""

import ctypes
import sys
import tempfile
from pathlib import Path

import numpy as np

I16, BF16, F32, MISSING = 4, 11, 12, 18
foil = ctypes.CDLL(sys.argv[1])
foil.foil_last_error.restype = ctypes.c_char_p


class Field(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("type", ctypes.c_int32),
        ("offset", ctypes.c_int64),
        ("size", ctypes.c_int64),
    )


class StructDesc(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("source", ctypes.c_char_p),
        ("size", ctypes.c_int64),
        ("alignment", ctypes.c_int64),
        ("fields", ctypes.POINTER(Field)),
        ("field_count", ctypes.c_int64),
        ("reserved", ctypes.c_uint64 * 8),
    )


def made(function, *arguments, kind=ctypes.c_void_p):
    result = kind()
    if function(*arguments, ctypes.byref(result)) != 0:
        raise ValueError(foil.foil_last_error().decode())
    return result


def struct(name, size, *fields):
    desc = StructDesc(name, None, size, 4, (Field * len(fields))(*fields), len(fields))
    return made(foil.foil_type_struct, ctypes.byref(desc), kind=ctypes.c_int32).value


def union(*members):
    listed = (ctypes.c_int32 * len(members))(*members)
    return made(foil.foil_type_union, listed, ctypes.c_int64(len(members)), kind=ctypes.c_int32)


def through_foil(records, element_type):
    """Gives the bytes that Foil loads from NumPy's file, and what NumPy loads from Foil's."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "a.npy"
        np.save(path, records)
        array = made(foil.foil_array_load, device, bytes(path), element_type)
        data = ctypes.create_string_buffer(foil.foil_array_bytes(array))
        assert foil.foil_array_to_host(array, data, ctypes.c_int64(len(data))) == 0
        assert foil.foil_array_save(array, bytes(path)) == 0
        foil.foil_array_release(array)
        return data.raw, np.load(path)


device = made(foil.foil_device_open, None)

# NumPy's own habits: packed, float64, another order, big-endian, and a field to spare.
point = struct(b"point", 8, Field(b"xy", F32, 0, 8))
body = struct(b"body", 20, Field(b"ends", point, 4, 16), Field(b"id", I16, 0, 2))
fields = [("ends", [("xy", ">f8", (2,))], (2,)), ("spare", "u1"), ("id", "i8")]
bodies = np.array([([([1, 2],), ([3, 4],)], 9, -7)], fields)
data, saved = through_foil(bodies, body)
assert data == np.int16([-7, 0]).tobytes() + np.float32([1, 2, 3, 4]).tobytes()
assert saved.dtype.names == ("id", "ends")
assert saved["id"].tolist() == [-7]
assert saved["ends"]["xy"].tolist() == [[[1, 2], [3, 4]]]
assert through_foil(np.frombuffer(data, "V20"), body)[0] == data

bodies["id"] = 40000
try:
    through_foil(bodies, body)
    raise AssertionError("40000 became an int16")
except ValueError as error:
    assert "field id" in str(error), error

column = np.ma.array([1.5, 0, 3], mask=[False, True, False])
names = "is_missing,is_float32,float32"
data, saved = through_foil(np.rec.fromarrays([column.mask, ~column.mask, column], names=names), 0)
assert data == np.float32([1.5, 0, 3]).tobytes() + bytes([1, 0, 1])
assert np.ma.array(saved["float32"], mask=saved["is_missing"]).tolist() == [1.5, None, 3]

names = "is_missing,is_bfloat16,bfloat16"
records = np.rec.fromarrays([column.mask, ~column.mask, column], names=names)
assert through_foil(records, union(BF16, MISSING))[1]["bfloat16"].tolist() == [1.5, 0, 3]
foil.foil_device_close(device)
