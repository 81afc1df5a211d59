"""The C API. The bridge beside this file links libfoil, so one handle reaches both."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._ffi import ffi

__all__ = ["NULL", "Path", "ffi", "lib"]

lib: Any = ffi.dlopen(os.path.join(os.path.dirname(os.path.realpath(__file__)), "libbridge.so"))
NULL: Any = ffi.NULL
Path = str | os.PathLike[str]


def text(pointer: Any) -> str:
    return os.fsdecode(ffi.string(pointer)) if pointer else ""


version = text(lib.foil_version())


def taken_text(pointer: Any) -> str:
    """Text that the C API has handed over."""
    return text(ffi.gc(pointer, lib.foil_free))


def items(pointer: Any, count: int) -> list[Any]:
    return [pointer[i] for i in range(count)]


def enumerators(enum: str, prefix: str) -> dict[str, int]:
    """The values of a C enumeration, by the rest of their names in lower case."""
    values = ffi.typeof(enum).relements
    return {name.removeprefix(prefix).lower(): value for name, value in values.items()}


class Memory(list[Any]):
    """Owns what a descriptor points to, which cffi would otherwise free at once."""

    def new(self, c_type: str, value: object = None) -> Any:
        self.append(ffi.new(c_type, value))
        return self[-1]

    def string(self, value: Path | None) -> Any:
        if value is None:
            return NULL
        encoded = os.fsencode(value)
        if b"\0" in encoded:
            raise ValueError(f"embedded null byte in {value!r}")
        return self.new("char[]", encoded)

    def strings(self, values: Iterable[Path]) -> Any:
        return self.new("char *[]", [self.string(value) for value in values])

    def options(self, values: Mapping[str, str]) -> Any:
        pairs = [(self.string(name), self.string(value)) for name, value in values.items()]
        return self.new("foil_option[]", pairs)
