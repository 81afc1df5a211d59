"""Writes files/ with NumPy itself, so that the reader is tested on what users have."""

from pathlib import Path

import ml_dtypes
import numpy as np

FILES = Path(__file__).parent / "files"
cube = np.arange(24).reshape(2, 3, 4)


def save(name, array, version=None):
    with open(FILES / f"{name}.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)


for major in (1, 2, 3):
    save(f"version{major}", cube.astype("<f4"), (major, 0))
save("fortran", np.asfortranarray(cube.astype("<i8")))
save("big_endian", cube.astype(">f8"))
save("big_endian_fortran", np.asfortranarray(cube.astype(">i2")))
save("half", cube.astype("<f2"))
save("bfloat", cube.astype(ml_dtypes.bfloat16))
save("bytes", cube.astype("u1"))
save("scalar", np.array(2.5))
save("empty", np.zeros((3, 0, 2), "<f4"))
save("complex", np.array([1 + 2j, 3 - 4j], ">c16"))
save("strings", np.array(["a", "bc"]))
save("objects", np.array([{}, None]))
save("dates", np.array(["2020-01-01"], "M8[D]"))
inner = np.dtype([("tag", "u1"), ("v", ">f4", (2,))], align=True)
record = np.dtype([("\N{GREEK SMALL LETTER PI}", ">i2"), ("inner", inner, (2,))], align=True)
save("record", np.array([(-2, [(1, (1.5, 2.5)), (2, (3.5, 4.5))])], record), (3, 0))
