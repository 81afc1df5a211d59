"""Python's start-up hook under `foil exec` and `foil sdk`, which put this folder on PYTHONPATH."""

import importlib.machinery
import importlib.util
import os
import sys

import foil_tinygrad


def run_shadowed_hook() -> None:
    """Runs the sitecustomize that Python would have found without Foil."""
    here = os.path.dirname(os.path.realpath(__file__))
    others = [entry for entry in sys.path if os.path.realpath(entry) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        module = importlib.util.module_from_spec(spec)
        sys.modules["sitecustomize"] = module
        spec.loader.exec_module(module)


if framework := os.environ.get("FOIL_METAL_LIBRARY"):
    foil_tinygrad.install(framework)
if "python" in (pretences := os.environ.get("FOIL_SDK_PRETEND", "").split(",")):
    import foil_mac

    foil_mac.install(os.environ["FOIL_SDK_MACOS"], is_arm="arm64" in pretences)
run_shadowed_hook()
