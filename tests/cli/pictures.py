"""PNG files for textures.sh, written and read by the specification and not by libpng.

pictures.py make            writes each kind as NAME.png, with its RGBA pixels as NAME.npy
pictures.py same A B [MOST] fails unless two PNG or .npy files differ by at most MOST
pictures.py page FILE       saves the pictures of an HTML page as shown-N.png
"""

import base64
import re
import struct
import sys
import zlib
from pathlib import Path

import numpy as np

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
# The first x and y of each of Adam7's passes, and its steps.
ADAM7 = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def header(width, height, bits=8, kind=RGBA, interlaced=False):
    return SIGNATURE + chunk(
        b"IHDR", struct.pack(">IIBBBBB", width, height, bits, kind, 0, 0, interlaced)
    )


def pack(row, bits):
    if bits == 16:
        return row.astype(">u2").tobytes()
    return np.packbits(
        np.unpackbits(row.astype("u1").reshape(-1, 1), axis=1)[:, 8 - bits :]
    ).tobytes()


def encode(samples, bits, kind, extra=b"", interlaced=False):
    parts = [samples[y::dy, x::dx] for x, y, dx, dy in ADAM7] if interlaced else [samples]
    rows = b"".join(b"\0" + pack(row, bits) for part in parts if part.size for row in part)
    start = header(samples.shape[1], samples.shape[0], bits, kind, interlaced)
    return start + extra + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def predict(kind, left, up, corner):
    paeth = min((left, up, corner), key=lambda value: abs(left + up - corner - value))
    return (0, left, up, (left + up) // 2, paeth)[kind]


def decode(data):
    width, height, bits, kind = struct.unpack(">IIBB", data[16:26])
    at, packed = len(SIGNATURE), b""
    while at < len(data):
        size, name = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    step = {GREY: 1, RGB: 3, RGBA: 4}[kind] * bits // 8
    rows = np.frombuffer(zlib.decompress(packed), "u1").reshape(height, -1).tolist()
    done = [[0] * (step + width * step)]
    for method, *row in rows:
        above, line = done[-1], [0] * step
        for i, byte in enumerate(row):
            line.append((byte + predict(method, line[i], above[i + step], above[i])) % 256)
        done.append(line)
    pixels = np.array(done, "u1")[1:, step:].copy()
    return pixels.view(">u2" if bits == 16 else "u1").reshape(height, width, -1)


def thumbnail(photo):
    small = photo.reshape(5, 2, 6, 2, 4).mean(axis=(1, 3))
    around = np.pad(small, ((1, 1), (1, 1), (0, 0)), "edge")
    mean = sum(around[y : y + 5, x : x + 6] for y in range(3) for x in range(3)) / 9
    return np.dstack([(small + (small - mean) / 2)[..., :3], small[..., 3]]).clip(0, 255)


def make():
    random = np.random.default_rng(1)
    a, deep = random.integers(0, 256, (10, 12, 4)), random.integers(0, 65536, (10, 12, 4))
    grey, opaque, colours = a[..., 0], np.full((10, 12), 255), a[0]
    palette = chunk(b"PLTE", pack(colours[:, :3], 8)) + chunk(b"tRNS", pack(colours[:, 3], 8))
    notes = chunk(b"gAMA", struct.pack(">I", 100000)) + chunk(b"iCCP", b"broken\0\0")
    key = chunk(b"tRNS", struct.pack(">H", grey[0, 0]))
    kinds = {
        "rgba": (encode(a, 8, RGBA), a),
        "rgb": (encode(a[..., :3], 8, RGB), np.dstack([a[..., :3], opaque])),
        "grey": (encode(grey, 8, GREY), np.dstack([grey] * 3 + [opaque])),
        "grey2": (encode(grey % 4, 2, GREY), np.dstack([grey % 4 * 85] * 3 + [opaque])),
        "grey_alpha": (encode(a[..., :2], 8, GREY_ALPHA), a[..., [0, 0, 0, 1]]),
        "keyed": (encode(grey, 8, GREY, key), np.dstack([grey] * 3 + [255 * (grey != grey[0, 0])])),
        "palette": (encode(grey % 12, 4, PALETTE, palette), colours[grey % 12]),
        "interlaced": (encode(a, 8, RGBA, notes, interlaced=True), a),
        "rgba16": (encode(deep, 16, RGBA), deep),
        "grey16": (encode(deep[..., 0], 16, GREY), np.dstack([deep[..., 0]] * 3 + [opaque * 257])),
    }
    for name, (data, pixels) in kinds.items():
        Path(f"{name}.png").write_bytes(data)
        np.save(f"{name}.npy", pixels)
    whole = kinds["rgba"][0]
    little = chunk(b"IDAT", zlib.compress(bytes(100))) + chunk(b"IEND", b"")
    Path("cut.png").write_bytes(whole[:200])
    Path("flipped.png").write_bytes(whole[:99] + bytes([whole[99] ^ 1]) + whole[100:])
    Path("huge.png").write_bytes(header(100000, 2000000) + little)
    Path("hollow.png").write_bytes(header(16384, 16384, 16) + little)
    np.save("red.npy", grey.astype("u1"))
    np.save("three.npy", a[..., :3] / 255)
    np.save("thumbnail.npy", thumbnail(a))
    a[3, 7, 1] ^= 1
    Path("edited.png").write_bytes(encode(a, 8, RGBA))
    np.save("edited_rgb.npy", a[..., :3])
    np.save("rgba_rgb.npy", kinds["rgb"][1][..., :3])
    heat = np.zeros((10, 12, 3))
    heat[3, 7] = 255, 255, 0
    np.save("heat.npy", heat)


def read(path):
    pixels = np.load(path) if path.endswith(".npy") else decode(Path(path).read_bytes())
    return pixels.astype(float).squeeze()


def same(first, second, most=0):
    a, b = read(first), read(second)
    assert a.shape == b.shape, (a.shape, b.shape)
    assert np.abs(a - b).max() <= float(most), np.abs(a - b).max()


def page(path):
    for i, text in enumerate(
        re.findall('src="data:image/png;base64,([^"]*)"', Path(path).read_text())
    ):
        Path(f"shown-{i}.png").write_bytes(base64.b64decode(text, validate=True))


if __name__ == "__main__":
    {"make": make, "same": same, "page": page}[sys.argv[1]](*sys.argv[2:])
