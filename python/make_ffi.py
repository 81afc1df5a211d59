"""Writes cffi's module of declarations from the preprocessed headers, so the two cannot disagree.

Usage: cc -E -dD python/bridge.h | make_ffi.py OUTPUT
"""

import contextlib
import io
import re
import sys

import cffi
from pycparser import c_ast, c_generator, c_parser

LINE_MARKER = re.compile(r'# \d+ "(.*)"')
OWN_HEADER = re.compile(r"(include/foil/\w+|python/bridge|support/dlpack)\.h$")
INTEGER_MACRO = re.compile(r"#define (FOIL_\w+) \(?(-?\d+)\)?$")

# cffi knows these, and the parser must only be told that they are types.
STANDARD_TYPES = ["FILE", "bool", "size_t"] + [
    f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)
]


def own_lines(preprocessed: str) -> list[str]:
    lines, is_own = [], False
    for line in preprocessed.splitlines():
        if marker := LINE_MARKER.match(line):
            is_own = OWN_HEADER.search(marker[1]) is not None
        elif is_own:
            lines.append(line)
    return lines


def declarations(lines: list[str]) -> str:
    types = "".join(f"typedef int {name};" for name in STANDARD_TYPES)
    code = "\n".join(line for line in lines if not line.startswith("#"))
    nodes = c_parser.CParser().parse(types + code).ext[len(STANDARD_TYPES) :]
    exported = [node for node in nodes if not isinstance(node, c_ast.FuncDef)]
    text: str = c_generator.CGenerator().visit(c_ast.FileAST(exported))
    # libffi cannot pass a union by value, so a foil_value's becomes the word that it is.
    text = re.sub(r"union\s*{[^}]*}\s*as;", "int64_t bits;", text)
    macros = filter(None, map(INTEGER_MACRO.match, lines))
    return "".join(f"#define {macro[1]} {macro[2]}\n" for macro in macros) + text


def main() -> None:
    ffi = cffi.FFI()
    ffi.cdef(declarations(own_lines(sys.stdin.read())))
    ffi.set_source("foil_metal._ffi", None)
    with contextlib.redirect_stdout(io.StringIO()):
        ffi.emit_python_code(sys.argv[1])


if __name__ == "__main__":
    main()
