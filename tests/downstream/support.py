"""What the downstream tests share."""

import contextlib
import subprocess
import tempfile


@contextlib.contextmanager
def preloadable(source):
    """Builds C source as a library for LD_PRELOAD, and gives its path."""
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/preload.so"
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", path]
        subprocess.run(command, input=source, text=True, check=True)
        yield path


def conclude(claims):
    """Prints each claim and whether it holds, and gives the exit status."""
    for claim, holds in claims.items():
        print("ok" if holds else "not ok", "-", claim)
    passed = sum(map(bool, claims.values()))
    print(f"{passed} passed, {len(claims) - passed} failed")
    return passed != len(claims)
