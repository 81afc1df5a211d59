"""Recording, replaying and comparing traces."""

from __future__ import annotations

import json
from typing import Any

from ._device import Device, Option, default_device
from ._errors import check
from ._native import NULL, Memory, Path, ffi, lib, taken_text


class Comparison:
    """The outcome of a replay or a diff. It is true when the two sides agree."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle

    @property
    def agrees(self) -> bool:
        return bool(lib.foil_comparison_agrees(self._handle))

    def _report(self, form: int) -> str:
        result = ffi.new("char **")
        check(lib.foil_comparison_report(self._handle, form, result))
        return taken_text(result[0])

    def to_dict(self) -> dict[str, Any]:
        """What `foil diff --json` writes."""
        return dict(json.loads(self._report(lib.FOIL_COMPARISON_JSON)))

    def to_html(self) -> str:
        return self._report(lib.FOIL_COMPARISON_HTML)

    def __bool__(self) -> bool:
        return self.agrees

    def __repr__(self) -> str:
        return self._report(lib.FOIL_COMPARISON_TEXT)


def rules(
    memory: Memory,
    ulp: int | None,
    rtol: float | None,
    atol: float | None,
    allow_cut_short: bool,
    allow_empty: bool,
) -> dict[str, Any]:
    tolerance = memory.new("foil_tolerance *", (ulp or 0, rtol or 0, atol or 0))
    return {
        "tolerance": NULL if (ulp, rtol, atol) == (None, None, None) else tolerance,
        "allow": allow_cut_short * lib.FOIL_ALLOW_CUT_SHORT | allow_empty * lib.FOIL_ALLOW_EMPTY,
    }


def record(
    directory: Path, backend: str | None = None, *, checks: str | None = None, **options: Option
) -> Device:
    """A device that records into a missing or empty directory: `with foil.record("trace"): ...`"""
    return Device(backend, checks=checks, record=directory, **options)


def replay(
    trace: Path,
    *,
    source_root: Path | None = None,
    kernel: str | None = None,
    dispatch: int | None = None,
    explain: bool = False,
    export: Path | None = None,
    ulp: int | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    allow_cut_short: bool = False,
    allow_empty: bool = False,
    device: Device | None = None,
) -> Comparison:
    """Runs each dispatch from its recorded inputs, as `foil replay` does with these flags.

    A kernel's bug counts as a difference, and its report is a KernelWarning.
    """
    __tracebackhide__ = True
    memory, session = Memory(), (device or default_device())._session
    desc = rules(memory, ulp, rtol, atol, allow_cut_short, allow_empty) | {
        "trace": memory.string(trace),
        "source_root": memory.string(source_root),
        "kernel": memory.string(kernel),
        "only_one": dispatch is not None,
        "dispatch": dispatch or 0,
        "explain": explain,
        "export_directory": memory.string(export),
    }
    arguments = session.handle, memory.new("foil_replay_desc *", desc)
    return Comparison(session.make("comparison", lib.foil_replay, *arguments))


def diff(
    a: Path,
    b: Path,
    *,
    ulp: int | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    allow_cut_short: bool = False,
    allow_empty: bool = False,
) -> Comparison:
    """Compares two traces, or two .npy files, as `foil diff` does."""
    memory, result = Memory(), ffi.new("foil_comparison **")
    desc = rules(memory, ulp, rtol, atol, allow_cut_short, allow_empty)
    desc |= {"a": memory.string(a), "b": memory.string(b)}
    check(lib.foil_diff(memory.new("foil_diff_desc *", desc), result))
    return Comparison(ffi.gc(result[0], lib.foil_comparison_release))
