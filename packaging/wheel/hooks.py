"""Hatchling's hooks, which turn `make install` into a wheel.

The module goes to the top, and the rest of the installation into the package foil_metal_prefix,
where Foil's parts find each other as in any moved installation. FOIL_BUILD_DIR names a configured
build to install from; without it, as under `pip install`, the sources are built first.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

PREFIX = "foil_metal_prefix"
MODULES = ["foil_metal", "pytest_foil_metal.py"]
# Of no use inside site-packages.
LEFT_OUT = ["pkgconfig", "cmake", "aclocal", "man", "bash-completion", "*.dist-info"]


def run(folder: Path, *command: str | Path) -> None:
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def configure(sources: Path, work: Path) -> Path:
    """In a copy, since libtool cannot build under a path with a space."""
    copy = work / "source"
    builds = [path.name for path in sources.glob("build*") if path.name != "build-aux"]
    shutil.copytree(
        sources, copy, ignore=lambda at, _: [".git", ".venv", *builds] if at == str(sources) else []
    )
    run(copy, "autoreconf", "-i")
    (copy / "build").mkdir()
    run(copy / "build", "../configure", "--quiet", f"CFFI_PYTHON={sys.executable}")
    return copy / "build"


def install(build: Path, staging: Path) -> Path:
    """Gives the installation's prefix."""
    run(build, "make", "-s", f"-j{os.cpu_count()}", "install-strip", f"DESTDIR={staging}")
    return next(staging.rglob("bin/foil")).parent.parent


def lay_out(installed: Path, wheel: Path) -> None:
    library = next(installed.rglob("libfoil.so")).parent
    # A wheel has no links. A library keeps its soname, and a linker script stands for `-lNAME`.
    for link in library.glob("*.so"):
        real = link.resolve()
        soname = link.with_name(f"{link.name}.0")
        real.replace(soname)
        link.unlink()
        link.write_text(f"INPUT({soname.name})\n")
    wheel.mkdir()
    for name in MODULES:
        shutil.move(library / "foil/python" / name, wheel)
    shutil.copytree(installed, wheel / PREFIX, ignore=shutil.ignore_patterns(*LEFT_OUT))
    runpath = f"$ORIGIN/../{PREFIX}/{library.relative_to(installed)}"
    run(wheel, "patchelf", "--set-rpath", runpath, "foil_metal/libbridge.so")


class Version(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        header = Path(self.root, "include/foil/base.h").read_text()
        metadata["version"] = ".".join(re.findall(r"#define FOIL_VERSION_\w+ (\d+)", header))


class Installation(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if sys.platform != "linux" or version == "editable":
            sys.exit("Foil's wheel is for Linux, and is not editable; see docs/python.md")
        self.work = tempfile.TemporaryDirectory(prefix="foil-wheel-")
        work = Path(self.work.name)
        build = Path(os.environ.get("FOIL_BUILD_DIR") or configure(Path(self.root), work))
        lay_out(install(build, work / "staging"), work / "wheel")
        build_data["force_include"] = {str(p): p.name for p in (work / "wheel").iterdir()}
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.work.cleanup()
