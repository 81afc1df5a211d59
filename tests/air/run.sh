#!/bin/sh
# Usage: run.sh FILE.ll
# Packs a module of AIR as a library, and runs it as a kernel test whose lines start with `;`.
set -u
name=$(basename "$1" .ll)
work=$(mktemp -d) || exit 99
trap 'rm -rf "$work"' EXIT
python3 "${top_srcdir:?}/tests/air/pack.py" "$1" "$work/$name.metallib" || exit 99
sed 's,^;,//,' "$1" >"$work/$name.metal"
for file in "${1%.ll}".*; do cp "$file" "$work"; done
sh "$top_srcdir/tests/kernels/run.sh" "$work/$name.metal" "$name.metallib"
