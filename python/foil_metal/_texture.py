"""Textures and samplers."""

from __future__ import annotations

from typing import Any

from ._array import Array, upload
from ._device import Device, Session, default_device
from ._dtypes import NDArray
from ._errors import ArgumentError, check, choose
from ._native import Memory, enumerators, ffi, lib, text

TYPES = {
    text(lib.foil_texture_type_name(number)): number
    for number in enumerators("foil_texture_type", "").values()
    if number != lib.FOIL_TEXTURE_DEFAULT
}


class Texture:
    """An image on a device, made from the numbers that its format stores.

    The axes are slices or depth, height, width and channels, less any that the `type` lacks; one
    channel needs no axis. `format` is Metal's name, such as "rgba8unorm", and by default follows
    the dtype and the channels. With `mipmaps`, the smaller levels are generated.
    """

    def __init__(
        self,
        pixels: Any,
        format: str | None = None,
        *,
        type: str = "texture2d",
        mipmaps: bool = False,
        device: Device | None = None,
    ) -> None:
        desc = ffi.new("foil_texture_desc *", {"type": choose("type", type, TYPES)})
        desc.levels = lib.FOIL_ALL_LEVELS if mipmaps else 1
        if format and lib.foil_format_from_name(format.encode(), ffi.addressof(desc, "format")):
            raise ArgumentError(text(lib.foil_last_error()))
        self._create((device or default_device())._session, pixels, desc)
        if mipmaps:
            self._session.call(lib.foil_texture_generate_mipmaps, self._handle, ffi.NULL)

    def _create(self, session: Session, pixels: Any, desc: Any) -> None:
        array = upload(session, pixels)
        self._session = session
        self._handle = session.make("texture", lib.foil_texture_from_array, array._handle, desc)

    @staticmethod
    def _for_signature(session: Session, pixels: NDArray, signature: Any) -> Texture:
        """The texture that a bare array stands for, as the argument of this parameter."""
        desc = ffi.new("foil_texture_desc *", {"type": signature.type})
        size = pixels.dtype.itemsize
        if signature.is_depth:
            desc.format = (
                lib.FOIL_FORMAT_DEPTH16UNORM if size == 2 else lib.FOIL_FORMAT_DEPTH32FLOAT
            )
        texture = object.__new__(Texture)
        texture._create(session, pixels, desc)
        # Bytes are unorm channels by default, and a kernel that reads integers wants them whole.
        reads_floats = signature.scalar in (lib.FOIL_SCALAR_FLOAT, lib.FOIL_SCALAR_HALF)
        if not reads_floats and texture.format.endswith("unorm"):
            name = texture.format.replace("unorm", "uint").encode()
            check(lib.foil_format_from_name(name, ffi.addressof(desc, "format")))
            texture._create(session, pixels, desc)
        return texture

    @property
    def format(self) -> str:
        return text(lib.foil_format_get_info(lib.foil_texture_get_info(self._handle).format).name)

    @property
    def size(self) -> tuple[int, int, int]:
        """Its width, height and depth, as a grid of threads takes them."""
        info = lib.foil_texture_get_info(self._handle)
        return info.width, info.height, info.depth

    @property
    def levels(self) -> int:
        return int(lib.foil_texture_get_info(self._handle).levels)

    def numpy(self, level: int = 0) -> NDArray:
        """A copy of a level's stored numbers."""
        handle = self._session.make("array", lib.foil_texture_to_array, self._handle, level)
        return Array(self._session, handle).numpy()

    def __repr__(self) -> str:
        return f"<Texture {self.format} {'x'.join(map(str, self.size))}>"


class Sampler:
    """A sampler, in MSL's words: `Sampler(filter="linear", address="repeat")`."""

    def __init__(self, *, device: Device | None = None, **state: object) -> None:
        self._text = ",".join(
            f"{key}={':'.join(map(str, value)) if isinstance(value, tuple) else value}"
            for key, value in state.items()
        )
        memory, self._session = Memory(), (device or default_device())._session
        desc = memory.new("foil_sampler_desc *")
        check(lib.foil_sampler_parse(memory.string(self._text), desc))
        arguments = lib.foil_sampler_create, self._session.handle, desc
        self._handle = self._session.make("sampler", *arguments)

    def __repr__(self) -> str:
        return f"<Sampler {self._text}>"
