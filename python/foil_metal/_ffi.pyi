# The module itself is made from the C headers, by make_ffi.py.
from typing import Any

ffi: Any
