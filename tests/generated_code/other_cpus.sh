#!/bin/sh
# The runtime has code for CPUs that this machine is not. It must at least compile for each.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$top_builddir/emulator/compiler/foil-mslc" --data "$top_srcdir/emulator" --cache "$work" \
    "$top_srcdir/tests/generated_code/vector_operations.metal" --kernel everything --variant '{"row": 32}' \
    --emit source >"$work/program.cl"
clang=$(sed -n 's/^#define FOIL_CLANG "\(.*\)"$/\1/p' "$top_builddir/config.h")

status=0
for target in "x86_64-linux-gnu -march=x86-64" "x86_64-linux-gnu -march=haswell" \
    "x86_64-linux-gnu -march=skylake-avx512" aarch64-linux-gnu; do
    # shellcheck disable=SC2086 # the target is two words
    if "$clang" -x cl -cl-std=CL1.2 -Xclang -cl-ext=+cl_khr_fp64 -w -O1 -S -target $target \
        -o "$work/program.s" "$work/program.cl"; then
        echo "ok - generated code compiles for $target"
    else
        echo "not ok - generated code compiles for $target"
        status=1
    fi
done
exit $status
