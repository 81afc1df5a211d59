"""Exchanges tensors with NumPy, so that DLPack's layout is tested against a second reading of it.

The one argument is libfoil. NumPy has versioned tensors from 2.1, and bools from 1.25.
"""

import ctypes
import sys
import weakref
from ctypes import byref, c_char_p, c_int, c_int64, c_void_p

import numpy as np

RELEASE = np.lib.NumpyVersion(np.__version__)
TYPES = {"i1": 2, "u1": 3, "i2": 4, "u2": 5, "i4": 6, "u4": 7, "i8": 8, "u8": 9}
TYPES |= {"f2": 10, "f4": 12, "c8": 14} | ({"?": 1} if RELEASE >= "1.25.0" else {})
SUFFIXES = ["", "_versioned"] if RELEASE >= "2.1.0" else [""]

# A capsule keeps the pointer to its name.
NAMES = {suffix: f"dltensor{suffix}".encode() for suffix in SUFFIXES}
USED_NAMES = {suffix: b"used_" + name for suffix, name in NAMES.items()}

foil = ctypes.CDLL(sys.argv[1])
foil.foil_last_error.restype = c_char_p
foil.foil_device_allocated_bytes.restype = c_int64
python = ctypes.pythonapi
python.PyCapsule_New.restype = ctypes.py_object
python.PyCapsule_GetPointer.restype = c_void_p


class Shape(ctypes.Structure):
    """foil_shape, and also foil_indices."""

    _fields_ = [("rank", c_int), ("size", c_int64 * 8)]


foil.foil_array_shape.restype = Shape


def call(name, *arguments):
    assert getattr(foil, name)(*arguments) == 0, foil.foil_last_error().decode()


def make(name, *arguments):
    result = c_void_p()
    call(name, *arguments, byref(result))
    return result


def sample(code):
    values = np.arange(24).reshape(2, 3, 4) * 5 % 7
    return (values + 2j if code == "c8" else values).astype(code)


def adopt(device, view, suffix):
    capsule = view.__dlpack__(max_version=(1, 0)) if suffix else view.__dlpack__()
    tensor = python.PyCapsule_GetPointer(ctypes.py_object(capsule), NAMES[suffix])
    array = make(f"foil_array_from_dlpack{suffix}", device, c_void_p(tensor))
    python.PyCapsule_SetName(ctypes.py_object(capsule), USED_NAMES[suffix])
    return array


def check_import(device, code, suffix, pick):
    view = pick(sample(code))
    array = adopt(device, view, suffix)
    shape = foil.foil_array_shape(array)
    assert foil.foil_array_type(array) == TYPES[code]
    assert tuple(shape.size[: shape.rank]) == view.shape
    seen = ctypes.create_string_buffer(view.nbytes)
    call("foil_array_to_host", array, seen, c_int64(view.nbytes))
    assert seen.raw == view.tobytes()

    written = (view == 0).astype(code)
    call("foil_array_write", array, written.tobytes(), c_int64(view.nbytes))
    call("foil_device_wait", device)
    assert np.array_equal(view, written), "the memory is not shared"

    is_empty, owner = view.size == 0, weakref.ref(view)
    del view
    assert is_empty or owner() is not None, "the tensor was deleted early"
    foil.foil_array_release(array)
    assert owner() is None, "the tensor was never deleted"


class Exported:
    def __init__(self, array, suffix):
        self.array, self.suffix = array, suffix

    def __dlpack__(self, **_):
        tensor = make(f"foil_array_to_dlpack{self.suffix}", self.array)
        return python.PyCapsule_New(tensor, NAMES[self.suffix], None)

    def __dlpack_device__(self):
        return (1, 0)


def check_export(device, code, suffix):
    values = sample(code)
    shape = Shape(values.ndim, (c_int64 * 8)(*values.shape))
    whole = make("foil_array_from_host", device, TYPES[code], shape, values.tobytes())
    part = make("foil_array_slice", whole, 2, c_int64(3), c_int64(0), c_int64(-2))
    turned = make("foil_array_permute", part, Shape())
    seen = np.from_dlpack(Exported(turned, suffix))
    for array in (whole, part, turned):
        foil.foil_array_release(array)
    assert seen.dtype == values.dtype and np.array_equal(seen, values[:, :, 3:0:-2].T)

    held = foil.foil_device_allocated_bytes(device)
    del seen
    assert foil.foil_device_allocated_bytes(device) < held, "the deleter freed nothing"


PICKS = [
    lambda a: a,
    lambda a: a[::-1, 1:, ::2].T,
    lambda a: a[1, 2, 3, ...],
    lambda a: a[:, :0],
]

gpu = make("foil_device_open", None)
for suffix in SUFFIXES:
    for code in TYPES:
        for pick in PICKS:
            check_import(gpu, code, suffix, pick)
        for storage in (b"private", b"shared"):
            call("foil_device_set_option", gpu, b"storage", storage)
            check_export(gpu, code, suffix)
    print(f"ok - every type goes both ways as a dltensor{suffix}, with NumPy {np.__version__}")
foil.foil_device_close(gpu)
