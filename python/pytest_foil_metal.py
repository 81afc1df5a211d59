"""pytest's way in to foil_metal.pytest_plugin.

`foil exec` shows this module to whichever Python the command runs, which may be unable to import
foil_metal. That must not stop its tests.
"""

import sys
from importlib.util import find_spec

if sys.version_info[:2] >= (3, 10) and find_spec("_cffi_backend") and find_spec("numpy"):  # noqa: UP036
    pytest_plugins = ["foil_metal.pytest_plugin"]
else:

    def pytest_report_header() -> str:
        return "foil: the plugin is off, as it needs Python 3.10, cffi and NumPy"
