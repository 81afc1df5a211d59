"""Foil's installation inside the wheel, and the `foil` command's way in to it."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the commands that foil runs would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "bin", "foil")
    os.execv(program, [program, *sys.argv[1:]])
