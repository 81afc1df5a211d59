#!/bin/sh
# foil-mslc's flags for the IR, and that no pass goes without a test.
set -u
mslc=${top_builddir:?}/emulator/compiler/foil-mslc
work=$(mktemp -d) || exit 99
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 99

failed=0
# check NAME COMMAND...
check() {
    name=$1
    shift
    if "$@"; then echo "ok - $name"; else echo "not ok - $name" && failed=1; fi
}

"$mslc" --ir --list-passes | sort >passes
sed -n 's/^--- passes //p' "${top_srcdir:?}"/tests/ir/*.ir | tr , '\n' | sort -u >tested
check "every pass has a test" diff passes tested

cat >k.metal <<'END'
#include <metal_stdlib>
kernel void k(device float *out, uint i [[thread_position_in_grid]]) {
    float sum = 0;
    for (uint j = 0; j < i; j++)
        sum += out[2 * j];
    out[i] = metal::simd_sum(sum);
}
END
dump() {
    "$mslc" --data "$top_srcdir/emulator" --cache "${FOIL_CACHE_DIR:-$work}" k.metal --kernel k \
        --variant '{"row": 32}' --verify --dump-after "$1" --emit program 2>"$2" >/dev/null
}
dump import imported.ir
"$mslc" --ir imported.ir --passes replace_scalars,simplify >alone.ir
check "a dump is in memory form after import" grep -q "declare \$sum" imported.ir
check "and parses, so that passes can run on it alone" grep -q "= phi @" alone.ir

dump simplify:2,spill two.ir
check "a list chooses passes, and runs of them" \
    test "$(grep '^; after' two.ir | tr '\n' ' ')" = "; after simplify:2 ; after spill:1 "
sed -n '/^; after spill/,$p' two.ir | grep -v '^ *;' | grep . >last.ir
"$mslc" --ir last.ir >again.ir
check "the vectoriser's result parses" grep -q '^kernel vectorised' again.ir
check "back to the same text" diff last.ir again.ir

"$mslc" --ir last.ir --passes simplify,polish 2>message
check "an unknown pass is a usage error" test $? = 2
check "which names it" grep -q "no pass is named 'polish'" message
exit $failed
