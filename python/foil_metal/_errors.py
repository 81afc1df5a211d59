"""Reports of kernel bugs, and the exceptions that the C API's statuses become."""

from __future__ import annotations

import difflib
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any, TypeVar

from ._native import ffi, items, lib, text

T = TypeVar("T")


@dataclass(frozen=True)
class Frame:
    """A place in a kernel's source. Lines and columns count from 1, and are 0 when unknown."""

    file: str
    line: int
    column: int
    function: str


@dataclass(frozen=True)
class Report:
    """Everything that one site did wrong. The details are those of the first time."""

    kind: str  # such as "out-of-bounds"
    file: str
    line: int
    column: int
    message: str
    kernel: str
    is_warning: bool
    count: int
    thread: tuple[int, ...] | None
    group: tuple[int, ...] | None
    frames: tuple[Frame, ...]  # the innermost line first, then its callers
    note: str  # the other side of a race, or a value's origin
    note_frames: tuple[Frame, ...]
    text: str  # all of it as Foil prints it, with source lines

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Report {self.file}:{self.line}: [{self.kind}] {self.message}>"


class Error(Exception):
    """The base of Foil's exceptions."""


class ArgumentError(Error, TypeError, ValueError):
    """An argument is wrong, or Metal would refuse the call."""


class CompileError(Error):
    """A source does not compile. The message holds the compiler's diagnostics."""


class UnsupportedError(Error):
    """The call is valid, but beyond this device or this installation."""


class FileError(Error, OSError):
    """A file is missing, damaged, or cannot be written."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device has no more memory."""


class Cancelled(Error):
    """SIGINT stopped the work, and raised no KeyboardInterrupt in this thread."""


class Fault(Error):
    """A check caught a bug in a kernel. `reports` has the errors, and then any warnings."""

    def __init__(self, message: str, reports: Sequence[Report] = ()) -> None:
        super().__init__(message)
        self.reports = list(reports)
        note_delivery(self.reports)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, (str(self), self.reports)


class KernelWarning(UserWarning):
    """A compiler's warning, or a report that does not stop the program."""


# The pytest plugin leaves a report to the test once the test has been told of it.
observers: list[Callable[[Sequence[Report]], None]] = []


def note_delivery(reports: Sequence[Report]) -> None:
    for observe in observers:
        observe(reports)


EXCEPTIONS: dict[int, type[Error]] = {
    lib.FOIL_ERROR_INVALID: ArgumentError,
    lib.FOIL_ERROR_NOT_FOUND: FileError,
    lib.FOIL_ERROR_COMPILE: CompileError,
    lib.FOIL_ERROR_UNSUPPORTED: UnsupportedError,
    lib.FOIL_ERROR_UNAVAILABLE: UnsupportedError,
    lib.FOIL_ERROR_MEMORY: OutOfMemoryError,
    lib.FOIL_ERROR_IO: FileError,
    lib.FOIL_ERROR_FORMAT: FileError,
    lib.FOIL_ERROR_CANCELLED: Cancelled,
}


def last_error(status: int, reports: Sequence[Report] = ()) -> Error:
    message = text(lib.foil_last_error())
    if status != lib.FOIL_ERROR_FAULT:
        return EXCEPTIONS.get(status, Error)(message)
    ordered = sorted(reports, key=lambda report: report.is_warning)
    return Fault("\n".join(map(str, ordered)) or message, ordered)


def check(status: int) -> None:
    if status:
        raise last_error(status)


def warn(message: str) -> None:
    """Attributes the warning to the nearest caller outside this package."""
    level, package = 1, os.path.dirname(__file__)
    frame: FrameType | None = sys._getframe()
    while frame and os.path.dirname(frame.f_code.co_filename) == package:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, KernelWarning, stacklevel=level)


def hint(name: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    names = list(known)
    if close := difflib.get_close_matches(str(name), names, 1):
        return f"; did you mean '{close[0]}'?"
    more = f" and {len(names) - 20} more" if len(names) > 20 else ""
    return f"; it has {', '.join(names[:20]) or 'none'}{more}"


def choose(what: str, name: str, choices: Mapping[str, T]) -> T:
    if name not in choices:
        raise ArgumentError(f"{what} must be one of {', '.join(choices)}, not {name!r}")
    return choices[name]


def read_frames(frames: Any, count: int) -> tuple[Frame, ...]:
    return tuple(
        Frame(text(each.file), each.line, each.column, text(each.function))
        for each in items(frames, count)
    )


def read_report(report: Any) -> Report:
    frames = read_frames(report.frames, report.frame_count)
    place = frames[0] if frames else Frame("", 0, 0, "")
    return Report(
        kind=text(lib.foil_check_name(report.kind)),
        file=place.file,
        line=place.line,
        column=place.column,
        message=text(report.message),
        kernel=text(report.kernel),
        is_warning=report.is_warning,
        count=report.count,
        thread=tuple(report.thread) if report.has_thread else None,
        group=tuple(report.group) if report.has_thread else None,
        frames=frames,
        note=text(report.note),
        note_frames=read_frames(report.note_frames, report.note_frame_count),
        text=text(report.text),
    )


def fetch_reports(function: Any, source: Any) -> list[Report]:
    """Calls foil_device_take_reports or foil_reports_gather."""
    result = ffi.new("foil_reports **")
    check(function(source, result))
    reports = ffi.gc(result[0], lib.foil_reports_release)
    count = lib.foil_reports_count(reports)
    return [read_report(lib.foil_reports_get(reports, i)) for i in range(count)]
