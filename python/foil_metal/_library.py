"""Compiling."""

from __future__ import annotations

import os
import re
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ._device import Device, Session, default_device, parse_checks
from ._errors import ArgumentError, check, choose, hint, warn
from ._kernel import Kernel
from ._native import Memory, Path, enumerators, ffi, items, lib, text

MATH_MODES = enumerators("foil_math_mode", "FOIL_MATH_")
MATH_FUNCTIONS = enumerators("foil_math_functions", "FOIL_FUNCTIONS_")


class Library:
    """Compiled sources. Its attributes are its kernels, as are its items, and it has no others.

    Unless it was compiled for a device, it follows the default one. It can be pickled.
    """

    def __init__(self, handle: Any, session: Session, device: Device | None, checks: bytes | None):
        self._original, self._device, self._checks = handle, device, checks
        self._handles = weakref.WeakKeyDictionary({session: handle})
        info = lib.foil_library_get_info(handle)
        self._infos = {text(each.name): each for each in items(info.kernels, info.kernel_count)}
        self._kernels: dict[str, Kernel] = {}

    def _handle_on(self, session: Session) -> Any:
        if session not in self._handles:
            desc = lib.foil_library_get_info(self._original).desc
            handle = session.make("library", lib.foil_library_create, session.handle, desc)
            self._handles[session] = handle
        return self._handles[session]

    def _lacks(self, name: str) -> str:
        return f"the library has no kernel '{name}'{hint(name, self)}"

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            if name not in self._infos:
                raise KeyError(self._lacks(name))
            self._kernels[name] = Kernel(self, name, {})
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if name not in self._infos:
            raise AttributeError(self._lacks(name))
        kernel = self.__dict__[name] = self[name]
        return kernel

    def __iter__(self) -> Iterator[str]:
        return iter(self._infos)

    def __len__(self) -> int:
        return len(self._infos)

    def __contains__(self, name: object) -> bool:
        return name in self._infos

    def __dir__(self) -> list[str]:
        return list(self)

    def __reduce__(self) -> tuple[Any, ...]:
        data, length = ffi.new("void **"), ffi.new("int64_t *")
        handle = self._handle_on((self._device or default_device())._session)
        check(lib.foil_library_serialize(handle, data, length))
        saved = ffi.buffer(ffi.gc(data[0], lib.foil_free), length[0])[:]
        return restore, (saved, self._device, self._checks)

    def __repr__(self) -> str:
        return f"<Library of {len(self)} kernel{'' if len(self) == 1 else 's'}>"


def restore(saved: bytes, device: Device | None, checks: bytes | None) -> Library:
    session = (device or default_device())._session
    arguments = session.handle, saved, len(saved)
    handle = session.make("library", lib.foil_library_deserialize, *arguments)
    return Library(handle, session, device, checks)


def language_version(std: str | float | None) -> int:
    if std is None:
        return 0
    version = re.fullmatch(r"(?:metal)?([1-9])(?:\.(\d))?", str(std))
    if not version:
        raise ArgumentError(f"std takes a version such as '3.1' or 'metal3.1', not {std!r}")
    return 100 * int(version[1]) + 10 * int(version[2] or 0)


def macros(defines: Mapping[str, object] | Sequence[str]) -> dict[str, str]:
    if not isinstance(defines, Mapping):
        parts = [each.partition("=") for each in listed(defines)]
        defines = {name: value if equals else None for name, equals, value in parts}
    return {
        name: "1" if value is None else str(int(value) if isinstance(value, bool) else value)
        for name, value in defines.items()
    }


def listed(paths: Path | Sequence[Path]) -> list[str]:
    return [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def compile(
    path: Path | None = None,
    *,
    source: str | None = None,
    defines: Mapping[str, object] | Sequence[str] = (),
    include_dirs: Path | Sequence[Path] = (),
    link: Path | Sequence[Path] = (),
    math: str = "fast",
    math_functions: str | None = None,
    std: str | float | None = None,
    strict: bool = False,
    checks: str | None = None,
    device: Device | None = None,
) -> Library:
    """Compiles the file at `path`, or else `source`, which `path` then only names in reports.

    `link` has more files for the same library. `math` is "fast", "relaxed" or "safe", and
    `math_functions` is "fast" or, as with safe math, "precise". `checks` applies to this library's
    launches, in place of the device's. A compile error raises CompileError.
    """
    __tracebackhide__ = True
    if path is None and source is None:
        raise ArgumentError("compile() needs a path, or source=TEXT")
    if source is None and path is not None:
        if re.search(r"[\n{]", os.fspath(path)) and not os.path.exists(path):
            raise ArgumentError("compile() takes a path first; give MSL text as source=TEXT")
        os.stat(path)
    own_checks = None if checks is None else parse_checks(checks)
    functions = math_functions or ("precise" if math == "safe" else "fast")

    memory, defined, folders = Memory(), macros(defines), listed(include_dirs)
    options = {
        "macros": memory.options(defined),
        "macro_count": len(defined),
        "include_dirs": memory.strings(folders),
        "include_dir_count": len(folders),
        "language_version": language_version(std),
        "math_mode": choose("math", math, MATH_MODES),
        "math_functions": choose("math_functions", functions, MATH_FUNCTIONS),
        "is_strict": strict,
    }
    others = [{**options, "path": memory.string(other)} for other in listed(link)]
    desc = memory.new("foil_library_desc *", options)
    desc.path, desc.is_complete = memory.string(path), True
    desc.linked, desc.linked_count = memory.new("foil_library_desc[]", others), len(others)
    if source is not None:
        encoded = source.encode(errors="surrogateescape")
        desc.source, desc.source_length = memory.new("char[]", encoded), len(encoded)

    session = (device or default_device())._session
    handle = session.make("library", lib.foil_library_create, session.handle, desc)
    if diagnostics := text(lib.foil_library_get_info(handle).warnings):
        warn(diagnostics.rstrip())
    return Library(handle, session, device, own_checks)
