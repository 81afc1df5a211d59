"""`foil sdk --pretend python`: tells a project's own code, such as setup.py, that this is a Mac.

Python and the installed packages still get the truth, because they choose real files and system
calls by it. So each answer depends on which file the question comes from.
"""

import os
import platform
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

HERE = os.path.dirname(__file__)
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def is_asked_by_project() -> bool:
    """Looks at the caller's caller."""
    path = sys._getframe(2).f_code.co_filename
    return not path.startswith((STANDARD_LIBRARY, "<frozen")) and "-packages/" not in path


def answering(real: Callable[..., Any], answer: object) -> Callable[..., Any]:
    return lambda *arguments: answer if is_asked_by_project() else real(*arguments)


def keep_hook(event: str, arguments: tuple[Any, ...]) -> None:
    """pip builds in a process with a PYTHONPATH of its own, which would leave this folder out."""
    if event == "subprocess.Popen" and isinstance(environment := arguments[3], dict):
        others = environment.get("PYTHONPATH")
        if others and HERE not in others.split(os.pathsep):
            environment["PYTHONPATH"] = HERE + os.pathsep + others


def install(macos: str, is_arm: bool) -> None:
    machine = "arm64" if is_arm else platform.machine()
    answers = {"system": "Darwin", "machine": machine, "mac_ver": (macos, ("", "", ""), machine)}
    if is_arm:
        answers["processor"] = "arm"
    for name, answer in answers.items():
        setattr(platform, name, answering(getattr(platform, name), answer))

    def change(module: ModuleType, value: str) -> None:
        vars(module)["platform"] = value

    asked = property(answering(lambda module: vars(module)["platform"], "darwin"), change)
    sys.__class__ = type("module", (ModuleType,), {"platform": asked})
    sys.addaudithook(keep_hook)
